"""Tools that work better for an admin than for a user, or the reverse."""

from collections import Counter
from typing import Any

from asyncpg import Range
from msgspec import Struct
from msgspec.structs import replace

from floor_contract.limits import MAX_COUNT
from floor_contract.statistics import fisher
from floor_contract.times import DAY
from floor_projections.tables import fetch_each
from floor_projections.tally import Stats
from floor_projections.views.cells import groups
from floor_projections.views.queries import Filters, page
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
    found, _ = await groups(connection, both, "repo, tool, persona", "persona <> 'any'")
    sides: dict[Any, Stats] = {group.key: Stats(**group.stats) for group in found}
    rows = [
        PersonaGap(repo, tool, user, admin, (admin.pass_rate or 0) - (user.pass_rate or 0), 1)
        for (repo, tool, persona), user in sides.items()
        if persona == "user" and (admin := sides.get((repo, tool, "admin")))
    ]
    shown, cursor = page(rows, lambda row: (-abs(row.gap), row.repo, row.tool), query)
    where = query.on()
    where.values = [None] * 3
    sql = _LATEST.format(
        where.equal(target_host=query.target_host, mode=query.mode, model=query.model)
    )
    days = Range(*(None if time is None else time // DAY for time in query.span()))
    asked = [(row.repo, row.tool) for row in shown]
    latest = Counter(map(tuple, await fetch_each(connection, sql, asked, days, *where.values[3:])))
    for row in shown:
        user_side, admin_side = (
            (latest[row.repo, row.tool, who, True], latest[row.repo, row.tool, who, False])
            for who in ("user", "admin")
        )
        row.p_value = fisher(user_side, admin_side)
    return Personas(shown, cursor)
