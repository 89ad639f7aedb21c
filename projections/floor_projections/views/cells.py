"""Adds up the rollups' cells into whatever groups a view asks for."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Raw

from floor_contract.times import day_number
from floor_projections.folds.rollups import ALL_TIME, CELL_COLUMNS, DAYS, decode_tally
from floor_projections.projection import AnyProjection, Key, encode
from floor_projections.tally import Tally, merged, stats
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, in_order, page
from floor_store.database import Connection
from floor_store.where import Where

_COLUMNS = ("repo", "mode", "day", *CELL_COLUMNS)


class Group(NamedTuple):
    key: Key
    cells: list[Raw]
    blended: set[str]

    def tally(self) -> Tally:
        return merged(map(decode_tally, self.cells))

    def stats(self) -> dict[str, Any]:
        return stats(self.tally())


async def read_groups(
    connection: Connection,
    repo: str | None,
    query: Filters,
    by: Sequence[str],
    having: str = "mode",
    blending: str = "model",
    source: AnyProjection | None = None,
) -> list[Group]:
    """A repo's cells that have a `having`, grouped `by` these columns, in order.

    Each group notes its cells' values of `blending`.
    """
    source = source or (DAYS if query.since or query.until or "day" in by else ALL_TIME)
    where = Where().equal(repo=repo, mode=query.mode)
    where.add("day >= ?", query.since and day_number(query.since))
    where.add("day <= ?", query.until and day_number(query.until))
    columns = ", ".join(name if name in source.key_columns else "NULL" for name in _COLUMNS[:3])
    sql = f"SELECT state, {columns} FROM {source.table} WHERE {where}"
    rows = await connection.fetch(sql, *where.values)
    wanted = [
        (_COLUMNS.index(name), value)
        for name, value in query.names().items()
        if value is not None and name in CELL_COLUMNS
    ]
    *places, needed, blend = map(_COLUMNS.index, (*by, having, blending))

    def cells() -> Iterable[Group]:
        for row in rows:
            for key, raw in source.decode(row[0]).cells.items():
                names = row[1:] + key
                is_wanted = query.is_of_kind(key[1]) and all(names[at] == v for at, v in wanted)
                if is_wanted and names[needed] is not None:
                    yield Group(tuple([names[at] for at in places]), [raw], {names[blend]})

    return await asyncio.to_thread(_joined, cells())


async def across_repos(
    connection: Connection, query: Filters, *grouping: Any
) -> tuple[list[Group], str | None]:
    """A page of `all_groups`."""
    return page_of(await all_groups(connection, query, *grouping), query)


async def all_groups(connection: Connection, query: Filters, *grouping: Any) -> list[Group]:
    """Groups that span repos. `grouping` is as for `read_groups`."""
    parts = per_repo(connection, _summed, query, grouping, only=query.repo)
    return _joined([group async for _, part in parts for group in part])


def page_of(groups: list[Group], query: Filters) -> tuple[list[Group], str | None]:
    return page(groups, lambda group: in_order(group.key), query)


async def _summed(
    connection: Connection, repo: str, query: Filters, grouping: tuple[Any, ...]
) -> list[Group]:
    groups = await read_groups(connection, repo, query, *grouping)
    summed = (group._replace(cells=[Raw(encode(group.tally()))]) for group in groups)
    return await asyncio.to_thread(list, summed)


def _joined(groups: Iterable[Group]) -> list[Group]:
    cells: defaultdict[Key, list[Raw]] = defaultdict(list)
    blended: defaultdict[Key, set[str]] = defaultdict(set)
    for key, some, values in groups:
        cells[key] += some
        blended[key] |= values
    return [Group(key, found, blended[key]) for key, found in cells.items()]
