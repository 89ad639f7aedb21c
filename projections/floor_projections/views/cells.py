"""Adds up the rollups' cells into whatever groups a view asks for."""

from asyncio import to_thread
from typing import Any, NamedTuple

from floor_contract.times import day_number
from floor_projections.tables import Key
from floor_projections.tally import Tally, add, decode, stats
from floor_projections.views.queries import Filters, after_cursor, cut
from floor_store.database import Connection
from floor_store.where import Where

_NUMBERS = ("tools_in_context", "chunk_size")
_CELLS_AT_ONCE = 2_000


class Group(NamedTuple):
    key: Key
    blended: list[str]
    stats: dict[str, Any]


def cells_of(query: Filters, by_day: bool = False) -> tuple[str, Where]:
    """The table to read, with `day` only where it matters, and the filters on it."""
    where = query.on(*query.names())
    if not (query.since or query.until or by_day):
        return "(SELECT *, NULL::int AS day FROM cell_totals) AS cells", where
    days = where.beside("cell = cell_totals.cell")
    days.add("day >= ?", query.since and day_number(query.since))
    days.add("day <= ?", query.until and day_number(query.until))
    table = f"""(
        SELECT tool_key, repo, tool, target_host, model, mode, persona, tools_in_context,
            chunk_id, chunk_size, days.*
        FROM cell_totals, LATERAL (SELECT * FROM cell_days WHERE {days} OFFSET 0) AS days
    ) AS cells"""
    return table, where


async def groups(
    connection: Connection,
    query: Filters,
    by: str,
    having: str = "true",
    blending: str = "model",
) -> tuple[list[Group], str | None]:
    """A page of the cells that meet `having`, grouped `by` columns, with their `blending`s."""
    table, where = cells_of(query)
    order = {name: "bigint" if name in _NUMBERS else "text" for name in by.split(", ")}
    rest = after_cursor(where.always(having), order, query)
    rows = await connection.fetch(
        f"""
        SELECT {by}, blended, wild + (
            SELECT count(DISTINCT case_key) FROM cell_cases WHERE cell = ANY(cells) AND days && span
        ) FROM (
            SELECT {by}, array_agg(DISTINCT {blending}) AS blended, array_agg(cell) AS cells,
                int4range(min(day), max(day), '[]') AS span,
                coalesce(sum(total) FILTER (WHERE mode = 'wild'), 0)::bigint AS wild
            FROM {table} WHERE {where} GROUP BY {by} {rest}
        ) AS page
        """,
        *where.values,
    )
    shown, cursor = cut(rows, lambda row: row[:-2], query)
    if cursor:
        last = map("{}::{}".format, map(where.parameter, shown[-1][:-2]), order.values())
        where.always(f"({by}) <= ({', '.join(last)})")
    found = await summed(connection, by, table, where)
    made = (Group(row[:-2], row[-2], stats(found[row[:-2]], row[-1])) for row in shown)
    return await to_thread(list, made), cursor


async def tallies(connection: Connection, query: Filters, by: str) -> dict[Key, Tally]:
    return await summed(connection, by, *cells_of(query))


async def summed(connection: Connection, by: str, table: str, where: Where) -> dict[Key, Tally]:
    found: dict[Key, Tally] = {}

    def add_up(rows: list[Any]) -> None:
        for row in rows:
            if (whole := found.get(key := row[1:])) is None:
                found[key] = decode(row[0])
            else:
                add(whole, decode(row[0]))

    cursor = await connection.cursor(
        f"SELECT tally, {by} FROM {table} WHERE {where}", *where.values
    )
    while rows := await cursor.fetch(_CELLS_AT_ONCE):
        await to_thread(add_up, rows)
    return found
