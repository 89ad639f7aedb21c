"""Persona gaps in which like is compared with like: one model, on the main line, as it is now."""

from msgspec import Struct

from floor_contract.statistics import SIGNIFICANT, fisher, wilson
from floor_projections.views.cases import IS_CURRENT
from floor_projections.views.queries import FindingsQuery, in_order, page
from floor_store.database import Connection
from floor_store.where import Where


class PersonaCases(Struct):
    """A case passes unless it is failing."""

    cases: int
    passed: int
    pass_rate: float
    by_case_low: float
    by_case_high: float


class Gap(Struct):
    repo: str
    model: str
    tool: str
    target_host: str | None
    user: PersonaCases
    admin: PersonaCases
    gap: float  # admin's rate less user's
    p_value: float
    clear: bool  # It is unlikely to be chance.


class Gaps(Struct):
    gaps: list[Gap]
    next_cursor: str | None


async def persona_gaps(connection: Connection, query: FindingsQuery) -> Gaps:
    """Each model's gaps, widest first. Rates and p alike count each case once, as it is now."""
    where = Where("is_shown AND NOT is_gone AND last_at > 0")
    where.equal(repo=query.repo, model=query.model)
    found = await connection.fetch(
        f"""
        SELECT * FROM (
            SELECT repo, model, tool, target_host,
                array_agg(NOT is_failing) FILTER (WHERE persona = 'user') AS users,
                array_agg(NOT is_failing) FILTER (WHERE persona = 'admin') AS admins
            FROM cases WHERE {where} GROUP BY 1, 2, 3, 4
        ) AS cases WHERE users IS NOT NULL AND admins IS NOT NULL AND {IS_CURRENT}
        """,
        *where.values,
    )
    rows = []
    for repo, model, tool, host, *outcomes in found:
        user, admin = map(_side, outcomes)
        p_value = fisher(*[(each.passed, each.cases - each.passed) for each in (user, admin)])
        gap = admin.pass_rate - user.pass_rate
        if query.clear in (None, is_clear := p_value < SIGNIFICANT):
            rows.append(Gap(repo, model, tool, host or None, user, admin, gap, p_value, is_clear))

    def order(row: Gap) -> tuple[object, ...]:
        return -abs(row.gap), *in_order((row.repo, row.tool, row.target_host, row.model))

    return Gaps(*page(rows, order, query))


def _side(outcomes: list[bool]) -> PersonaCases:
    cases, passed = len(outcomes), sum(outcomes)
    return PersonaCases(cases, passed, passed / cases, *wilson(passed, cases))
