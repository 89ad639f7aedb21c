"""Tools that work better for an admin than for a user, or the reverse."""

from asyncio import to_thread

from msgspec import Struct
from msgspec.structs import replace

from floor_contract.statistics import fisher
from floor_projections.folds.rollups import Cell, decode_cell, merged_cells
from floor_projections.items import mark_passed
from floor_projections.tally import Stats, stats
from floor_projections.views.cells import Group, read_groups
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, page
from floor_store.database import Connection


class PersonaGap(Struct):
    repo: str
    tool: str
    user: Stats
    admin: Stats
    gap: float  # admin's rate less user's
    p_value: float


class Personas(Struct):
    personas: list[PersonaGap]
    next_cursor: str | None


async def personas(connection: Connection, query: Filters) -> Personas:
    """Tools tested as both, widest gap first, with Fisher's test on each case's latest result."""
    both = replace(query, persona=None)  # Every row is about both.
    parts = per_repo(connection, _gaps, both, only=query.repo)
    rows = [row async for _, part in parts for row in part]
    return Personas(*page(rows, lambda row: (-abs(row.gap), row.repo, row.tool), query))


async def _gaps(connection: Connection, repo: str, query: Filters) -> list[PersonaGap]:
    groups = {g.key: g for g in await read_groups(connection, repo, query, ["tool", "persona"])}
    gaps = (
        _gap(repo, tool, group, groups[tool, "admin"])
        for (tool, persona), group in groups.items()
        if persona == "user" and (tool, "admin") in groups
    )
    return await to_thread(list, gaps)


def _gap(repo: str, tool: str, *groups: Group) -> PersonaGap:
    user, admin = (merged_cells(map(decode_cell, group.cells)) for group in groups)
    gap = admin.passed / admin.total - user.passed / user.total
    p_value = fisher(_latest(user), _latest(admin))
    return PersonaGap(repo, tool, Stats(**stats(user)), Stats(**stats(admin)), gap, p_value)


def _latest(cell: Cell) -> tuple[int, int]:
    """How many cases passed, and how many failed, in their latest result."""
    passed = sum(map(mark_passed, cell.latest.values()))
    return passed, len(cell.latest) - passed
