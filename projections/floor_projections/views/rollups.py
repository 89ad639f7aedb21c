"""The views that are tallies, grouped one way or another."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from floor_contract.event import Mode, Persona
from floor_projections.rules.saturation import Saturation, ToolCountPoint
from floor_projections.tally import Stats
from floor_projections.views.cells import groups
from floor_projections.views.queries import Filters
from floor_projections.views.sweeps import latest_saturation
from floor_store.database import Connection


class ToolRow(Stats, kw_only=True):
    repo: str
    tool: str
    persona: Persona
    persona_label: str  # the same as `persona`
    mode: Mode
    models: list[str]


class Tools(Struct):
    tools_summary: list[ToolRow]
    next_cursor: str | None


def tool_names(key: tuple[Any, ...], models: Iterable[str]) -> dict[str, Any]:
    names = dict(zip(("repo", "tool", "persona", "mode"), key, strict=True))
    return names | {"persona_label": key[2], "models": sorted(models)}


async def tools(connection: Connection, query: Filters) -> Tools:
    """Rollups by repo, tool, persona and mode."""
    shown, cursor = await groups(connection, query, "repo, tool, persona, mode")
    return Tools([ToolRow(**tool_names(g.key, g.blended), **g.stats) for g in shown], cursor)


class HostToolRow(Stats, kw_only=True):
    target_host: str
    tool: str
    repos: list[str]


class HostTools(Struct):
    host_tools: list[HostToolRow]
    next_cursor: str | None


async def host_tools(connection: Connection, query: Filters) -> HostTools:
    """One rollup for each host tool, however many repos test it."""
    shown, cursor = await groups(
        connection, query, "target_host, tool", "target_host <> ''", "repo"
    )
    rows = [
        HostToolRow(target_host=g.key[0], tool=g.key[1], repos=sorted(g.blended), **g.stats)
        for g in shown
    ]
    return HostTools(rows, cursor)


class ModelRow(Stats, kw_only=True):
    model: str


class Models(Struct):
    models: list[ModelRow]
    next_cursor: str | None


async def models(connection: Connection, query: Filters) -> Models:
    """A rollup for each model."""
    shown, cursor = await groups(connection, query, "model")
    return Models([ModelRow(model=g.key[0], **g.stats) for g in shown], cursor)


class ToolCount(Struct):
    points: list[ToolCountPoint]
    next_cursor: str | None
    saturation: Saturation | None  # null without a sweep


async def tool_count(connection: Connection, query: Filters) -> ToolCount:
    """A rollup for each number of tools in context, and where the pass rate drops."""
    shown, cursor = await groups(connection, query, "tools_in_context", "tools_in_context >= 0")
    points = [ToolCountPoint(tools_in_context=g.key[0], **g.stats) for g in shown]
    return ToolCount(points, cursor, await latest_saturation(connection, query))


class ChunkRow(Stats, kw_only=True):
    repo: str
    chunk_id: str
    chunk_size: int | None


class Chunks(Struct):
    chunks: list[ChunkRow]
    next_cursor: str | None


async def chunks(connection: Connection, query: Filters) -> Chunks:
    """A rollup for each chunk of tools that shared a context, at each size that it has had."""
    shown, cursor = await groups(connection, query, "repo, chunk_id, chunk_size", "chunk_id <> ''")
    rows = [
        ChunkRow(repo=repo, chunk_id=name, chunk_size=None if size < 0 else size, **stats)
        for (repo, name, size), _, stats in shown
    ]
    return Chunks(rows, cursor)
