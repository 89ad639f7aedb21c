"""A rollup for each day."""

from collections import Counter, defaultdict

from msgspec import Struct

from floor_contract.times import DAY, format_day
from floor_projections.tally import Stats, Tally, add, stats
from floor_projections.views.cells import cells_of, summed
from floor_projections.views.queries import Filters, page
from floor_store.database import Connection

# Most cases ran on the same days as many others.
_CASES = """
    SELECT days, count(*) FROM (
        SELECT range_agg(span) AS days FROM cell_totals, LATERAL (
            SELECT case_key, unnest(days) AS span FROM cell_cases WHERE cell = cell_totals.cell
        ) AS cases WHERE {} GROUP BY case_key
    ) AS cases GROUP BY days
"""


class TrendPoint(Stats, kw_only=True):
    day: str


class Trend(Struct):
    points: list[TrendPoint]
    next_cursor: str | None


async def trend(connection: Connection, query: Filters) -> Trend:
    """A rollup for each UTC day that has results."""
    if query.tool or query.target_host or query.target_kind or query.persona:
        table, where = cells_of(query, by_day=True)
    else:
        table, where = "repo_days", query.on("repo", "model", "mode")
        for bound, time in zip(("day >= ?", "day < ?"), query.span(), strict=True):
            where.add(bound, time and time // DAY)
    days: defaultdict[int, Tally] = defaultdict(Tally)
    cases: Counter[int] = Counter()
    for (day, mode), its in (await summed(connection, "day, mode", table, where)).items():
        add(days[day], its)
        cases[day] += its.total * (mode == "wild")
    where = query.on(*query.names())
    for spans, number in await connection.fetch(_CASES.format(where), *where.values):
        cases.update({day: number for span in spans for day in range(span.lower, span.upper)})
    shown, cursor = page(days, lambda day: (day,), query)
    points = [TrendPoint(day=format_day(day), **stats(days[day], cases[day])) for day in shown]
    return Trend(points, cursor)
