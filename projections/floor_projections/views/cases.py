"""Views of single cases: those that fail, those that flip, and each one's last results."""

from typing import Any, NamedTuple

from msgspec import Struct

from floor_contract.event import FailCategory, Outcome, Persona
from floor_contract.event_parsing import stored_event
from floor_contract.times import format_time
from floor_projections.folds.cases import CASES, CaseHistory, commits_of, marks_of, outcomes_of
from floor_projections.items import Sample, mark_passed, mark_position, mark_time
from floor_projections.projection import key_hash
from floor_projections.rules.flaky import is_confirmed
from floor_projections.rules.main_line import MainLine
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.main_runs import last_runs
from floor_projections.views.queries import Filters, in_order, page
from floor_store.database import Connection
from floor_store.read import read_at
from floor_store.where import Where

_NAMES = ("repo", "tool", "target_host", "case_id", "persona", "model")
_BODIES_AT_ONCE = 200


class CaseNames(Struct, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    case_id: str
    persona: Persona
    model: str


def _named(key: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(_NAMES, key, strict=True))


class _Found(Struct):
    key: tuple[Any, ...]
    case: CaseHistory
    flips: int

    @property
    def last(self) -> bytes:
        return marks_of(self.case.window)[-1]


async def _read(connection: Connection, query: Filters, where: Where) -> list[_Found]:
    """Cases with judged results. `since` and `until` go by the latest of those."""
    where.always("mode = 'ci'")
    rows = await connection.fetch(
        f"SELECT state, flips, {', '.join(_NAMES)} FROM {CASES.table} WHERE {where}", *where.values
    )
    found = (_Found(row[2:], CASES.decode(row[0]), row[1]) for row in rows)
    return [each for each in found if each.case.window and query.covers(mark_time(each.last))]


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
    key: tuple[Any, ...]
    streak: int
    first: bytes  # The marks of the streak's first fail, and of the fail to show.
    shown: bytes


async def failures(connection: Connection, query: Filters) -> Failures:
    """Cases of current tools with a fail in their latest main-line run, longest streak first."""
    fails = await _latest_fails(connection, query.repo, query.model)
    where = query.where().add("key = ANY(?)", [key_hash((*key, "ci")) for key in fails])
    failing = []
    for found in await _read(connection, query, where):
        marks = [sample.mark for sample in fails[found.key]]
        # Where the last of a run's trials passed, the streak is that run's other trials.
        streak, first = found.case.streak or len(marks), found.case.first_fail or min(marks)
        failing.append(_Failing(found.key, streak, first, max(marks)))
    shown, cursor = page(failing, lambda each: (-each.streak, *in_order(each.key)), query)
    rows = []
    for start in range(0, len(shown), _BODIES_AT_ONCE):
        some = {mark_position(f.shown): f for f in shown[start : start + _BODIES_AT_ONCE]}
        # The detail is read from the log, and kept nowhere else, so a redaction reaches it.
        logged = await read_at(connection, list(some))
        rows += [_failure(each, at, logged[at].body) for at, each in some.items()]
    return Failures(rows, cursor)


async def _latest_fails(
    connection: Connection, only_repo: str | None, only_model: str | None
) -> dict[tuple[Any, ...], list[Sample]]:
    """The fails in each current case's latest run, by the case's `_NAMES`."""
    catalogs = await read_catalogs(connection, only_repo)
    fails = {}
    for repo, runs in (await last_runs(connection, only_repo, only_model, 1)).items():
        line = MainLine(runs)
        listed = set(catalogs[repo].tools) if repo in catalogs else None
        for tool in {case[:3] for run in runs for case in run.fails}:
            if listed is None or tool[1:] in listed:
                for case, run in line.cases(tool).items():
                    if case in run.fails:
                        fails[repo, *case[1:], case[0]] = run.fails[case]
    return fails


def _failure(failing: _Failing, position: int, body: bytes) -> Failure:
    event = stored_event(body)
    return Failure(
        fail_category=event.fail_category,
        fail_sub_category=event.fail_sub_category,
        fail_detail=event.fail_detail,
        failing_since=format_time(mark_time(failing.first)),
        streak=failing.streak,
        position=position,
        **_named(failing.key),
    )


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
    flipping = await _read(connection, query, query.where().always("flips >= 2"))
    shown, cursor = page(flipping, lambda found: (-found.flips, *in_order(found.key)), query)
    rows = []
    for found in shown:
        outcomes = outcomes_of(found.case.window)
        row = FlakyCase(
            flips=found.flips,
            total=len(outcomes),
            pass_rate=sum(outcomes) / len(outcomes),
            confirmed=is_confirmed(outcomes, commits_of(found.case.window)),
            **_named(found.key),
        )
        rows.append(row)
    return Flaky(rows, cursor)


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
    every = await _read(connection, query, query.where())
    shown, cursor = page(every, lambda found: in_order(found.key), query)
    rows = [
        CaseRow(
            streak=found.case.streak or 0,
            flips=found.flips,
            results=[_result(mark) for mark in marks_of(found.case.window)],
            **_named(found.key),
        )
        for found in shown
    ]
    return Cases(rows, cursor)


def _result(mark: bytes) -> CaseResult:
    outcome: Outcome = "pass" if mark_passed(mark) else "fail"
    return CaseResult(mark_position(mark), outcome, format_time(mark_time(mark)))
