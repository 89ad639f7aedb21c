"""The cases that fail now: one by one, and summed up by what went wrong."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from floor_contract.event import Event, FailCategory, Name
from floor_contract.event_parsing import stored_event
from floor_contract.times import format_time
from floor_projections.items import time_of
from floor_projections.rules.diagnosis import Cause, Remedy, cause_of, remedy_for
from floor_projections.views.cases import IS_CURRENT, CaseNames, named, page_of_cases, where_cases
from floor_projections.views.queries import Filters, after_cursor, cut, in_order, page
from floor_store import redaction
from floor_store.database import Connection
from floor_store.read import read_at

FAILING = f"is_failing AND is_shown AND NOT is_gone AND {IS_CURRENT}"

_BODIES_AT_ONCE = 200


class Failure(CaseNames, kw_only=True):
    fail_category: FailCategory | None
    fail_sub_category: str | None
    fail_detail: str | None
    failing_since: str
    streak: int
    position: int
    tags: list[str]
    redacted: bool


class Failures(Struct):
    failures: list[Failure]
    next_cursor: str | None


class FailuresQuery(Filters, kw_only=True):
    tag: Name | None = None


async def failures(connection: Connection, query: FailuresQuery) -> Failures:
    """The cases of current tools that are failing, longest streak first."""
    found: list[tuple[bytes, Failure]] = []
    # Only the log has a fail's tags, so cases are read until the page is full.
    scan = replace(query, limit=max(query.limit + 1, _BODIES_AT_ONCE if query.tag else 0))
    while len(found) <= query.limit:
        cases, scan.cursor = await page_of_cases(connection, scan, FAILING, "streak")
        async for case, event, identity in _with_events(connection, cases):
            if query.tag is None or query.tag in (event.tags or ()):
                found.append((identity, _failure(case, event)))
        if scan.cursor is None:
            break
    shown, cursor = cut(found, lambda pair: _place(pair[1]), query)
    rows = dict(shown)
    for identity in await redaction.among(connection, list(rows)):
        rows[identity].redacted = True
    return Failures(list(rows.values()), cursor)


def _failure(case: Any, event: Event) -> Failure:
    return Failure(
        fail_category=event.fail_category,
        fail_sub_category=event.fail_sub_category,
        fail_detail=event.fail_detail,
        failing_since=format_time(case["failing_since"]),
        streak=case["streak"],
        position=case["position"],
        tags=event.tags or [],
        redacted=False,
        **named(case),
    )


def _place(row: Failure) -> tuple[Any, ...]:
    """As `page_of_cases` orders it."""
    return -row.streak, *in_order(getattr(row, name) for name in CaseNames.__struct_fields__)


async def _with_events(
    connection: Connection, rows: list[Any]
) -> AsyncIterator[tuple[Any, Event, bytes]]:
    """Each row with the event at its position, and that event's identity.

    What went wrong is read from the log, and kept nowhere else, so a redaction reaches it.
    """
    for start in range(0, len(rows), _BODIES_AT_ONCE):
        some = rows[start : start + _BODIES_AT_ONCE]
        logged = await read_at(connection, [row["position"] for row in some])
        for row in some:
            found = logged[row["position"]]
            yield row, stored_event(found.body), found.identity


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
    where = where_cases(query).always(FAILING)
    failing = await connection.fetch(f"SELECT position FROM cases WHERE {where}", *where.values)
    async for _, event, _ in _with_events(connection, failing):
        found = cause_of(event)
        if any(cause := (found.called_tool, found.wrong_argument)):
            counts[event.repo, event.tool, event.model, *cause] += 1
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
    where = where_cases(query).always(FAILING)
    later = where.beside()
    order = {"-cases": "bigint"} | dict.fromkeys(("repo", "tool", "target_host", "model"), "text")
    rest = after_cursor(later, order, query)
    found = await connection.fetch(
        f"""
        SELECT * FROM (
            SELECT count(*) AS cases, repo, tool, target_host, model,
                count(*) FILTER (WHERE is_new) AS newly_failing,
                (array_agg(onset ORDER BY onset))[1] AS onset,
                (array_agg(onset_position ORDER BY onset))[1] AS position,
                array_agg(position ORDER BY streak DESC, case_id, persona) AS positions
            FROM cases WHERE {where} GROUP BY 2, 3, 4, 5
        ) AS tools WHERE {later} {rest}
        """,
        *later.values,
    )
    shown, cursor = cut(found, lambda tool: (-tool[0], *tool[1:5]), query)
    positions: defaultdict[int, dict[Cause, list[int]]] = defaultdict(dict)
    latest = [{"position": at, "of": tool["position"]} for tool in shown for at in tool[-1]]
    async for case, event, _ in _with_events(connection, latest):
        positions[case["of"]].setdefault(cause_of(event), []).append(case["position"])
    rows = []
    async for tool, event, _ in _with_events(connection, shown):
        its = positions[tool["position"]].items()
        causes = [CauseRow(**asdict(c), cases=len(at), position=at[0]) for c, at in its]
        causes.sort(key=lambda cause: -cause.cases)
        row = Diagnosis(
            repo=event.repo,
            tool=event.tool,
            target_host=event.target_host,
            model=event.model,
            cases=tool["cases"],
            newly_failing=tool["newly_failing"],
            failing_since=format_time(time_of(tool["onset"][-24:])),
            commit=event.commit,
            run_id=event.run_id,
            causes=causes,
            next=remedy_for(causes[0]),
        )
        rows.append(row)
    return Diagnoses(rows, cursor)
