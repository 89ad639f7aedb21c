"""Views of single cases: those that fail, those that flip, and each one's last results."""

from asyncio import to_thread
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from floor_contract.event import Event, FailCategory, Outcome, Persona
from floor_contract.event_parsing import stored_event
from floor_contract.limits import MAX_NAME
from floor_contract.text import storable
from floor_contract.times import format_time
from floor_projections.items import Case, mark_passed, mark_position, mark_time
from floor_projections.rules.flaky import WINDOW, flips, is_confirmed, window_of
from floor_projections.rules.main_line import MainLine, MainRun
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.histories import History, ends_the_streak, fills_the_window, histories
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, in_order, page, page_by_repo
from floor_store.database import Connection
from floor_store.read import read_at

_BODIES_AT_ONCE = 200


class CaseNames(Struct, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    model: str


def _named(repo: str, case: Case) -> dict[str, Any]:
    return dict(
        zip(
            ("repo", "model", "tool", "target_host", "case_id", "persona"),
            (repo, *case),
            strict=True,
        )
    )


def _in_order(row: CaseNames) -> tuple[Any, ...]:
    return in_order((row.repo, row.tool, row.target_host, row.case_id, row.persona, row.model))


def _of_ci(query: Filters) -> Filters:
    return replace(query, mode=query.mode or "ci")


def _picked(cases: Iterable[Case], query: Filters) -> set[Case]:
    return {
        case
        for case in (cases if query.mode != "wild" else ())
        if query.tool in (None, case[1])
        and query.target_host in (None, case[2])
        and query.persona in (None, case[4])
    }


def _covered(found: dict[Case, History], query: Filters) -> Iterable[tuple[Case, History]]:
    """`since` and `until` go by a case's latest result."""
    return (pair for pair in found.items() if query.covers(mark_time(pair[1][-1][0])))


def _streak(history: History) -> list[bytes]:
    """The marks of the fails since the last pass, the latest first."""
    return list(takewhile(lambda mark: not mark_passed(mark), (m for m, _ in reversed(history))))


class Failure(CaseNames, kw_only=True):
    fail_category: FailCategory | None
    fail_sub_category: str | None
    fail_detail: str | None
    failing_since: str
    streak: int
    position: int


class Failures(Struct):
    failures: list[Failure]
    next_cursor: str | None


class _Failing(NamedTuple):
    names: dict[str, Any]
    order: tuple[Any, ...]
    streak: int
    since: int
    position: int
    has_passed: bool


async def failures(connection: Connection, query: Filters) -> Failures:
    """Cases of current tools with a fail in their latest main-line run, longest streak first."""
    parts = per_repo(connection, _failing, _of_ci(query), only=query.repo)
    shown, cursor = page([f async for _, part in parts for f in part], lambda f: f.order, query)
    return Failures([_failure(*pair) async for pair in _with_events(connection, shown)], cursor)


async def regressed_tools(
    connection: Connection, model: str
) -> dict[tuple[str, str, str | None], list[int]]:
    """By repo, tool and host: since when each case has failed, of those that once passed."""
    found: dict[tuple[str, str, str | None], list[int]] = {}
    async for repo, part in per_repo(connection, _failing, Filters(mode="ci", model=model)):
        for case in (case for case in part if case.has_passed):
            tool = repo, case.names["tool"], case.names["target_host"]
            found.setdefault(tool, []).append(case.since)
    return found


async def _with_events(
    connection: Connection, cases: list[_Failing]
) -> AsyncIterator[tuple[_Failing, Event]]:
    """What went wrong is read from the log, and kept nowhere else, so a redaction reaches it."""
    for start in range(0, len(cases), _BODIES_AT_ONCE):
        some = cases[start : start + _BODIES_AT_ONCE]
        logged = await read_at(connection, [failing.position for failing in some])
        for failing in some:
            yield failing, stored_event(logged[failing.position].body)


async def _failing(connection: Connection, repo: str, query: Filters) -> list[_Failing]:
    catalog = (await read_catalogs(connection, repo)).get(repo)
    listed = set(catalog.tools) if catalog else None
    fails: dict[Case, list[bytes]] = {}  # The marks of the fails in each case's latest run.

    def pick(runs: list[MainRun]) -> set[Case]:
        line = MainLine(runs)
        for tool in {case[:3] for run in runs for case in run.fails}:
            if listed is None or tool[1:] in listed:
                for case, run in line.cases(tool).items():
                    if case in run.fails:
                        fails[case] = [sample.mark for sample in run.fails[case]]
        return _picked(fails, query)

    rows = []
    found = await histories(connection, repo, query.model, pick, ends_the_streak)
    for case, history in _covered(found, query):
        # Where the last of a run's trials passed, the streak is that run's other trials.
        streak, names = _streak(history) or fails[case], _named(repo, case)
        order = (-len(streak), *_in_order(CaseNames(**names)))
        since, position = mark_time(min(streak)), mark_position(max(fails[case]))
        has_passed = any(mark_passed(mark) for mark, _ in history)
        rows.append(_Failing(names, order, len(streak), since, position, has_passed))
    return rows


def _failure(failing: _Failing, event: Event) -> Failure:
    return Failure(
        fail_category=event.fail_category,
        fail_sub_category=event.fail_sub_category,
        fail_detail=event.fail_detail,
        failing_since=format_time(failing.since),
        streak=failing.streak,
        position=failing.position,
        **failing.names,
    )


class Confusion(Struct, frozen=True):
    repo: str
    tool: str
    model: str
    called_tool: str | None
    wrong_argument: str | None
    cases: int


class Confusions(Struct):
    confusions: list[Confusion]
    next_cursor: str | None


async def confusions(connection: Connection, query: Filters) -> Confusions:
    """Of the failing cases, how many went to each other tool or had each argument wrong."""
    counts: Counter[tuple[str, str, str, str | None, str | None]] = Counter()
    async for repo, part in per_repo(connection, _failing, _of_ci(query), only=query.repo):
        async for failing, event in _with_events(connection, part):
            if any(cause := (_as_name(event.called_tool), _as_name(event.wrong_argument))):
                counts[repo, failing.names["tool"], failing.names["model"], *cause] += 1
    rows = [Confusion(*key, count) for key, count in counts.items()]
    return Confusions(*page(rows, lambda row: (-row.cases, *in_order(astuple(row)[:-1])), query))


def _as_name(value: object) -> str | None:
    return storable(value[:MAX_NAME]) if value and isinstance(value, str) else None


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
    parts = per_repo(connection, _flipping, _of_ci(query), only=query.repo)
    rows = [row async for _, part in parts for row in part]
    return Flaky(*page(rows, lambda row: (-row.flips, *_in_order(row)), query))


async def _flipping(connection: Connection, repo: str, query: Filters) -> list[FlakyCase]:
    def pick(runs: list[MainRun]) -> set[Case]:
        return _picked({case for run in runs for case in run.fails}, query)

    rows = []
    found = await histories(connection, repo, query.model, pick, fills_the_window)
    for case, history in _covered(found, query):
        outcomes, commits = window_of(history)
        if flips(outcomes) >= 2:
            row = FlakyCase(
                flips=flips(outcomes),
                total=len(outcomes),
                pass_rate=sum(outcomes) / len(outcomes),
                confirmed=is_confirmed(outcomes, commits),
                **_named(repo, case),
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
    shown, cursor = await page_by_repo(connection, _seen, lambda seen: seen.order, _of_ci(query))
    return Cases(await to_thread(list, map(_case_row, shown)), cursor)


class _Seen(NamedTuple):
    names: dict[str, Any]
    order: tuple[Any, ...]
    streak: int
    marks: list[bytes]


async def _seen(connection: Connection, repo: str, query: Filters) -> list[_Seen]:
    def pick(runs: list[MainRun]) -> set[Case]:
        return _picked(
            {case for roster in {r.roster for r in runs} for case in roster.proof}, query
        )

    def seen(case: Case, history: History) -> _Seen:
        names, marks = _named(repo, case), [mark for mark, _ in history[-WINDOW:]]
        return _Seen(names, _in_order(CaseNames(**names)), len(_streak(history)), marks)

    found = await histories(connection, repo, query.model, pick, lambda n, ok: n >= WINDOW and ok)
    return await to_thread(list, (seen(*pair) for pair in _covered(found, query)))


def _case_row(seen: _Seen) -> CaseRow:
    flipped, results = flips(bytes(map(mark_passed, seen.marks))), list(map(_result, seen.marks))
    return CaseRow(streak=seen.streak, flips=flipped, results=results, **seen.names)


def _result(mark: bytes) -> CaseResult:
    outcome: Outcome = "pass" if mark_passed(mark) else "fail"
    return CaseResult(mark_position(mark), outcome, format_time(mark_time(mark)))
