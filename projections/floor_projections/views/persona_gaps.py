"""Persona gaps in which like is compared with like: one model, on the main line, as it is now."""

from asyncio import to_thread
from collections.abc import Iterator

from msgspec import Struct

from floor_contract.statistics import fisher, wilson
from floor_projections.rules.main_line import MainLine
from floor_projections.views.main_runs import last_runs
from floor_projections.views.milestone import current_tools
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import ByRepoAndModel, Filters, in_order, page
from floor_store.database import Connection


class PersonaCases(Struct):
    """A case passes if all its results in its latest run do."""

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


class Gaps(Struct):
    gaps: list[Gap]
    next_cursor: str | None


async def persona_gaps(connection: Connection, query: ByRepoAndModel) -> Gaps:
    """Each model's gaps, widest first. Rates and p alike count each case's latest main-line run."""
    parts = per_repo(connection, _gaps, Filters(mode="ci", model=query.model), only=query.repo)
    rows = [row async for _, part in parts for row in part]

    def order(row: Gap) -> tuple[object, ...]:
        return -abs(row.gap), *in_order((row.repo, row.tool, row.target_host, row.model))

    return Gaps(*page(rows, order, query))


async def _gaps(connection: Connection, repo: str, query: Filters) -> list[Gap]:
    current = await current_tools(connection, repo)
    runs = await last_runs(connection, repo, query.model, 1)

    def gaps() -> Iterator[Gap]:
        line = MainLine(runs)
        for tool in line.tools:
            latest = line.cases(tool).items() if tool[1:] in current else ()
            outcomes = [
                [case not in run.fails for case, run in latest if case[4] == persona]
                for persona in ("user", "admin")
            ]
            if all(outcomes):
                user, admin = map(_side, outcomes)
                p_value = fisher(*[(s.passed, s.cases - s.passed) for s in (user, admin)])
                yield Gap(repo, *tool, user, admin, admin.pass_rate - user.pass_rate, p_value)

    return await to_thread(list, gaps())


def _side(outcomes: list[bool]) -> PersonaCases:
    cases, passed = len(outcomes), sum(outcomes)
    return PersonaCases(cases, passed, passed / cases, *wilson(passed, cases))
