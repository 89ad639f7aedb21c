"""Views of single cases: those that flip, and each one's last results."""

from asyncio import to_thread
from collections.abc import Iterable
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from floor_contract.event import Outcome, Persona
from floor_contract.times import format_time
from floor_projections.items import Case, mark_passed, mark_position, mark_time
from floor_projections.rules.flaky import WINDOW, flips, is_confirmed, window_of
from floor_projections.rules.main_line import MainRun
from floor_projections.views.histories import History, fills_the_window, histories
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, in_order, page, page_by_repo
from floor_store.database import Connection


class CaseNames(Struct, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    model: str


def named(repo: str, case: Case) -> dict[str, Any]:
    return dict(
        zip(
            ("repo", "model", "tool", "target_host", "case_id", "persona"),
            (repo, *case),
            strict=True,
        )
    )


def case_order(row: CaseNames) -> tuple[Any, ...]:
    return in_order((row.repo, row.tool, row.target_host, row.case_id, row.persona, row.model))


def of_ci(query: Filters) -> Filters:
    return replace(query, mode=query.mode or "ci")


def picked(cases: Iterable[Case], query: Filters) -> set[Case]:
    return {
        case
        for case in (cases if query.mode != "wild" else ())
        if query.tool in (None, case[1])
        and query.target_host in (None, case[2])
        and query.is_of_kind(case[2])
        and query.persona in (None, case[4])
    }


def covered(found: dict[Case, History], query: Filters) -> Iterable[tuple[Case, History]]:
    """`since` and `until` go by a case's latest result."""
    return (pair for pair in found.items() if query.covers(mark_time(pair[1][-1][0])))


def streak_of(history: History) -> list[bytes]:
    """The marks of the fails since the last pass, the latest first."""
    return list(takewhile(lambda mark: not mark_passed(mark), (m for m, _ in reversed(history))))


class FlakyCase(CaseNames, kw_only=True):
    """`total` and `pass_rate` are of the results looked at, which are 20 at most."""

    flips: int
    total: int
    pass_rate: float
    confirmed: bool  # It had both outcomes on one commit, or flipped four times.


class Flaky(Struct):
    flaky: list[FlakyCase]
    next_cursor: str | None


async def flaky(connection: Connection, query: Filters) -> Flaky:
    """Cases whose outcome changed twice or more in their last 20 results, most flips first."""
    parts = per_repo(connection, _flipping, of_ci(query), only=query.repo)
    rows = [row async for _, part in parts for row in part]
    return Flaky(*page(rows, lambda row: (-row.flips, *case_order(row)), query))


async def _flipping(connection: Connection, repo: str, query: Filters) -> list[FlakyCase]:
    def pick(runs: list[MainRun]) -> set[Case]:
        return picked({case for run in runs for case in run.fails}, query)

    rows = []
    found = await histories(connection, repo, query.model, pick, fills_the_window)
    for case, history in covered(found, query):
        outcomes, commits = window_of(history)
        if flips(outcomes) >= 2:
            row = FlakyCase(
                flips=flips(outcomes),
                total=len(outcomes),
                pass_rate=sum(outcomes) / len(outcomes),
                confirmed=is_confirmed(outcomes, commits),
                **named(repo, case),
            )
            rows.append(row)
    return rows


class CaseResult(Struct):
    position: int
    outcome: Outcome
    timestamp: str  # capped at the time of receipt


class CaseRow(CaseNames, kw_only=True):
    streak: int
    flips: int
    results: list[CaseResult]  # the latest last


class Cases(Struct):
    cases: list[CaseRow]
    next_cursor: str | None


async def cases(connection: Connection, query: Filters) -> Cases:
    """Each case's last 20 main-line `ci` results."""
    shown, cursor = await page_by_repo(connection, _seen, lambda seen: seen.order, of_ci(query))
    return Cases(await to_thread(list, map(_case_row, shown)), cursor)


class _Seen(NamedTuple):
    names: dict[str, Any]
    order: tuple[Any, ...]
    streak: int
    marks: list[bytes]


async def _seen(connection: Connection, repo: str, query: Filters) -> list[_Seen]:
    def pick(runs: list[MainRun]) -> set[Case]:
        return picked({case for roster in {r.roster for r in runs} for case in roster.proof}, query)

    def seen(case: Case, history: History) -> _Seen:
        names, marks = named(repo, case), [mark for mark, _ in history[-WINDOW:]]
        return _Seen(names, case_order(CaseNames(**names)), len(streak_of(history)), marks)

    found = await histories(connection, repo, query.model, pick, lambda n, ok: n >= WINDOW and ok)
    return await to_thread(list, (seen(*pair) for pair in covered(found, query)))


def _case_row(seen: _Seen) -> CaseRow:
    flipped, results = flips(bytes(map(mark_passed, seen.marks))), list(map(_result, seen.marks))
    return CaseRow(streak=seen.streak, flips=flipped, results=results, **seen.names)


def _result(mark: bytes) -> CaseResult:
    outcome: Outcome = "pass" if mark_passed(mark) else "fail"
    return CaseResult(mark_position(mark), outcome, format_time(mark_time(mark)))
