"""The views that are tallies, grouped one way or another."""

from asyncio import to_thread
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from msgspec import Struct

from floor_contract.event import Mode, Persona, persona_label
from floor_contract.times import format_day
from floor_projections.folds.rollups import WHOLE_DAYS
from floor_projections.rules.saturation import Saturation, saturation
from floor_projections.tally import Stats, Tally, stats
from floor_projections.views.cells import across_repos, all_groups, page_of, read_groups
from floor_projections.views.queries import Filters, page_by_repo
from floor_store.database import Connection

_TOOL_KEY = ("repo", "tool", "persona", "mode")


class ToolRow(Stats, kw_only=True):
    repo: str
    tool: str
    persona: Persona
    persona_label: str
    mode: Mode
    models: list[str]


class Tools(Struct):
    tools_summary: list[ToolRow]
    next_cursor: str | None


def tool_row(key: tuple[Any, ...], models: Iterable[str], tally: Tally) -> ToolRow:
    repo, tool, persona, mode = key
    return ToolRow(
        repo=repo,
        tool=tool,
        persona=persona,
        persona_label=persona_label(persona),
        mode=mode,
        models=sorted(models),
        **stats(tally),
    )


async def tools(connection: Connection, query: Filters) -> Tools:
    """Rollups by repo, tool, persona and mode."""
    return Tools(*await page_by_repo(connection, _tools_of, attrgetter(*_TOOL_KEY), query))


async def _tools_of(connection: Connection, repo: str, query: Filters) -> list[ToolRow]:
    groups = await read_groups(connection, repo, query, _TOOL_KEY)
    return await to_thread(list, (tool_row(g.key, g.blended, g.tally()) for g in groups))


class HostToolRow(Stats, kw_only=True):
    target_host: str
    tool: str
    repos: list[str]


class HostTools(Struct):
    host_tools: list[HostToolRow]
    next_cursor: str | None


async def host_tools(connection: Connection, query: Filters) -> HostTools:
    """One rollup for each host tool, however many repos test it."""
    shown, cursor = await across_repos(
        connection, query, ["target_host", "tool"], "target_host", "repo"
    )
    rows = [
        HostToolRow(target_host=g.key[0], tool=g.key[1], repos=sorted(g.blended), **g.stats())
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
    shown, cursor = await across_repos(connection, query, ["model"])
    return Models([ModelRow(model=g.key[0], **g.stats()) for g in shown], cursor)


class ToolCountPoint(Stats, kw_only=True):
    tools_in_context: int


class ToolCount(Struct):
    points: list[ToolCountPoint]
    next_cursor: str | None
    saturation: Saturation | None  # null until two counts have enough cases


async def tool_count(connection: Connection, query: Filters) -> ToolCount:
    """A rollup for each number of tools in context, and where the pass rate drops."""
    groups = await all_groups(connection, query, ["tools_in_context"], "tools_in_context")
    points = {g.key[0]: ToolCountPoint(tools_in_context=g.key[0], **g.stats()) for g in groups}
    shown, cursor = page_of(groups, query)
    return ToolCount([points[group.key[0]] for group in shown], cursor, saturation(points))


class ChunkRow(Stats, kw_only=True):
    repo: str
    chunk_id: str
    chunk_size: int | None


class Chunks(Struct):
    chunks: list[ChunkRow]
    next_cursor: str | None


async def chunks(connection: Connection, query: Filters) -> Chunks:
    """A rollup for each chunk of tools that shared a context, at each size that it has had."""

    def order(row: ChunkRow) -> tuple[Any, ...]:
        return row.repo, row.chunk_id, -1 if row.chunk_size is None else row.chunk_size

    return Chunks(*await page_by_repo(connection, _chunks_of, order, query))


async def _chunks_of(connection: Connection, repo: str, query: Filters) -> list[ChunkRow]:
    groups = await read_groups(connection, repo, query, ["chunk_id", "chunk_size"], "chunk_id")
    return [
        ChunkRow(repo=repo, chunk_id=g.key[0], chunk_size=g.key[1], **g.stats()) for g in groups
    ]


class TrendPoint(Stats, kw_only=True):
    day: str


class Trend(Struct):
    points: list[TrendPoint]
    next_cursor: str | None


async def trend(connection: Connection, query: Filters) -> Trend:
    """A rollup for each UTC day that has results."""
    if query.repo or query.tool or query.target_host or query.target_kind:
        shown, cursor = await across_repos(connection, query, ["day"])
    else:
        groups = await read_groups(connection, None, query, ["day"], source=WHOLE_DAYS)
        shown, cursor = page_of(groups, query)
    points = (TrendPoint(day=format_day(group.key[0]), **group.stats()) for group in shown)
    return Trend(await to_thread(list, points), cursor)
