"""The cases that fail now: one by one, and summed up by what went wrong."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from itertools import takewhile
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, astuple

from floor_contract.event import Event, FailCategory
from floor_contract.event_parsing import stored_event
from floor_contract.times import format_time
from floor_projections.items import Case, mark_passed, mark_position, mark_time
from floor_projections.rules.diagnosis import Cause, Remedy, cause_of, remedy_for
from floor_projections.rules.main_line import MainLine, MainRun
from floor_projections.views.cases import (
    CaseNames,
    case_order,
    covered,
    named,
    of_ci,
    picked,
    streak_of,
)
from floor_projections.views.catalog import read_catalogs
from floor_projections.views.histories import ends_the_streak, histories
from floor_projections.views.per_repo import per_repo
from floor_projections.views.queries import Filters, in_order, page
from floor_store import redaction
from floor_store.database import Connection
from floor_store.read import read_at

_BODIES_AT_ONCE = 200


class Failure(CaseNames, kw_only=True):
    fail_category: FailCategory | None
    fail_sub_category: str | None
    fail_detail: str | None
    failing_since: str
    streak: int
    position: int
    redacted: bool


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
    began: bytes  # The mark of its first fail since a run in which all its trials passed.
    is_new: bool  # That was the run before the latest.


async def failures(connection: Connection, query: Filters) -> Failures:
    """Cases of current tools with a fail in their latest main-line run, longest streak first."""
    parts = per_repo(connection, _failing, of_ci(query), only=query.repo)
    shown, cursor = page([f async for _, part in parts for f in part], lambda f: f.order, query)
    rows = {
        identity: _failure(failing, event)
        async for failing, event, identity in _with_events(connection, shown)
    }
    for identity in await redaction.among(connection, list(rows)):
        rows[identity].redacted = True
    return Failures(list(rows.values()), cursor)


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
) -> AsyncIterator[tuple[_Failing, Event, bytes]]:
    """Each case with its event, and that event's identity.

    What went wrong is read from the log, and kept nowhere else, so a redaction reaches it.
    """
    for start in range(0, len(cases), _BODIES_AT_ONCE):
        some = cases[start : start + _BODIES_AT_ONCE]
        logged = await read_at(connection, [failing.position for failing in some])
        for failing in some:
            row = logged[failing.position]
            yield failing, stored_event(row.body), row.identity


async def _failing(connection: Connection, repo: str, query: Filters) -> list[_Failing]:
    catalog = (await read_catalogs(connection, repo)).get(repo)
    listed = set(catalog.tools) if catalog else None
    fails: dict[Case, list[bytes]] = {}  # The marks of the fails in each case's latest run.
    onsets: dict[Case, tuple[bytes, bool]] = {}

    def pick(runs: list[MainRun]) -> set[Case]:
        line = MainLine(runs)
        for tool in {case[:3] for run in runs for case in run.fails}:
            if listed is None or tool[1:] in listed:
                for case, run in line.cases(tool).items():
                    if case in run.fails:
                        fails[case] = [sample.mark for sample in run.fails[case]]
                        onsets[case] = _onset(case, line.tools[tool].runs)
        return picked(fails, query)

    rows = []
    found = await histories(connection, repo, query.model, pick, ends_the_streak)
    for case, history in covered(found, query):
        # Where the last of a run's trials passed, the streak is that run's other trials.
        streak, names = streak_of(history) or fails[case], named(repo, case)
        order = (-len(streak), *case_order(CaseNames(**names)))
        since, position = mark_time(min(streak)), mark_position(max(fails[case]))
        has_passed = any(mark_passed(mark) for mark, _ in history)
        rows.append(_Failing(names, order, len(streak), since, position, has_passed, *onsets[case]))
    return rows


def _onset(case: Case, runs: list[MainRun]) -> tuple[bytes, bool]:
    its = [run for run in reversed(runs) if case in run.roster]
    failed = list(takewhile(lambda run: case in run.fails, its))
    return failed[-1].fails[case][0].mark, len(failed) == 1 < len(its)


def _failure(failing: _Failing, event: Event) -> Failure:
    return Failure(
        fail_category=event.fail_category,
        fail_sub_category=event.fail_sub_category,
        fail_detail=event.fail_detail,
        failing_since=format_time(failing.since),
        streak=failing.streak,
        position=failing.position,
        redacted=False,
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
    async for repo, part in per_repo(connection, _failing, of_ci(query), only=query.repo):
        async for failing, event, _ in _with_events(connection, part):
            found = cause_of(event)
            if any(cause := (found.called_tool, found.wrong_argument)):
                counts[repo, failing.names["tool"], failing.names["model"], *cause] += 1
    rows = [Confusion(*key, count) for key, count in counts.items()]
    return Confusions(*page(rows, lambda row: (-row.cases, *in_order(astuple(row)[:-1])), query))


class CauseRow(Cause, frozen=True):
    cases: int
    position: int  # of one of them


class Diagnosis(Struct, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    model: str
    cases: int
    newly_failing: int  # cases that passed until their latest run
    failing_since: str  # These three are of the fail that began it, going by whole runs.
    commit: str | None
    run_id: str
    causes: list[CauseRow]  # the commonest first
    next: Remedy


class Diagnoses(Struct):
    diagnoses: list[Diagnosis]
    next_cursor: str | None


async def diagnoses(connection: Connection, query: Filters) -> Diagnoses:
    """For each tool and model in `failures`: since when, why now, and the command to run next."""
    tools: defaultdict[tuple[Any, ...], list[_Failing]] = defaultdict(list)
    whose = itemgetter("repo", "tool", "target_host", "model")
    async for _, part in per_repo(connection, _failing, of_ci(query), only=query.repo):
        for case in sorted(part, key=lambda each: each.order):
            tools[whose(case.names)].append(case)
    shown, cursor = page(tools, lambda key: (-len(tools[key]), *in_order(key)), query)

    positions: defaultdict[tuple[Any, ...], dict[Cause, list[int]]] = defaultdict(dict)
    async for case, event, _ in _with_events(connection, [c for k in shown for c in tools[k]]):
        positions[whose(case.names)].setdefault(cause_of(event), []).append(case.position)
    oldest = [min(tools[key], key=lambda each: each.began) for key in shown]
    began = [case._replace(position=mark_position(case.began)) for case in oldest]
    rows = []
    async for case, event, _ in _with_events(connection, began):
        repo, tool, host, model = key = whose(case.names)
        causes = [
            CauseRow(**asdict(c), cases=len(at), position=at[0]) for c, at in positions[key].items()
        ]
        causes.sort(key=lambda cause: -cause.cases)
        row = Diagnosis(
            repo=repo,
            tool=tool,
            target_host=host,
            model=model,
            cases=len(tools[key]),
            newly_failing=sum(each.is_new for each in tools[key]),
            failing_since=format_time(mark_time(case.began)),
            commit=event.commit,
            run_id=event.run_id,
            causes=causes,
            next=remedy_for(causes[0]),
        )
        rows.append(row)
    return Diagnoses(rows, cursor)
