"""Tools that work better for an admin than for a user, or the reverse."""

from collections import Counter

from asyncpg import Range
from msgspec import Struct
from msgspec.structs import replace

from floor_contract.limits import MAX_COUNT
from floor_contract.statistics import fisher
from floor_contract.times import DAY
from floor_projections.tables import fetch_each
from floor_projections.tally import Stats
from floor_projections.views.cells import cells_of, groups
from floor_projections.views.queries import Filters, after_cursor, cut
from floor_store.database import Connection

# A `ci` case's latest result is on the last of its days, which spares reading its history.
_LATEST = f"""
    SELECT DISTINCT ON (case_key) repo, tool, persona, category IS NULL AS passed
    FROM unnest($1::text[], $2::text[]) AS asked (its_repo, its_tool), LATERAL (
        SELECT tool_key, repo, model, mode, coalesce(min((
            SELECT min(upper(days * int4multirange($3::int4range))) - 1 FROM cell_cases
            WHERE cell = cell_totals.cell
        )), 0) AS since
        FROM cell_totals WHERE repo = its_repo AND tool = its_tool AND {{}} GROUP BY 1, 2, 3, 4
    ) AS tested, LATERAL (
        SELECT id FROM slices WHERE repo = tested.repo AND model = tested.model
            AND mode = tested.mode AND last_day >= since AND NOT retracted OFFSET 0
    ) AS run, LATERAL (
        SELECT * FROM results WHERE slice = run.id AND tool_key = tested.tool_key
            AND $3::int4range @> (time / {DAY})::int OFFSET 0
    ) AS results ORDER BY case_key, mark DESC
"""
_KEYS = """
    SELECT DISTINCT tool_key FROM unnest($1::text[], $2::text[]) AS asked (its_repo, its_tool),
    LATERAL (SELECT * FROM cell_totals WHERE repo = its_repo AND tool = its_tool OFFSET 0) AS cells
"""
_RATE = """
    sum(passed::float8) FILTER (WHERE persona = '{0}')
    / sum(total::float8) FILTER (WHERE persona = '{0}')
"""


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
    both = replace(query, persona=None, cursor=None, limit=MAX_COUNT)  # Every row is about both.
    table, where = cells_of(both)
    later = where.beside("gap IS NOT NULL")
    rest = after_cursor(later, {"-abs(gap)": "float8", "repo": "text", "tool": "text"}, query)
    found = await connection.fetch(
        f"""
        SELECT -abs(gap), * FROM (
            SELECT repo, tool, {_RATE.format("admin")} - {_RATE.format("user")} AS gap
            FROM {table} WHERE {where} GROUP BY 1, 2
        ) AS tools WHERE {later} {rest}
        """,
        *where.values,
    )
    shown, cursor = cut(found, lambda row: row[:3], query)
    where = query.on()
    where.values = [None] * 3
    where.equal(target_host=query.target_host, mode=query.mode, model=query.model)
    days = Range(*(None if time is None else time // DAY for time in query.span()))
    asked = [row[1:3] for row in shown]
    found = await fetch_each(connection, _LATEST.format(where), asked, days, *where.values[3:])
    latest = Counter(map(tuple, found))
    keys = [row[0] for row in await fetch_each(connection, _KEYS, asked)]
    sides, _ = await groups(connection, both, "repo, tool, persona", tools=keys)
    stats = {side.key: Stats(**side.stats) for side in sides}
    rows = []
    for _, repo, tool, gap in shown:
        user, admin = ((repo, tool, who) for who in ("user", "admin"))
        p_value = fisher(*[(latest[*who, True], latest[*who, False]) for who in (user, admin)])
        rows.append(PersonaGap(repo, tool, stats[user], stats[admin], gap, p_value))
    return Personas(rows, cursor)
