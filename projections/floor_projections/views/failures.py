"""The cases that fail now: one by one, and summed up by what went wrong."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from floor_contract.event import Event, FailCategory, Name
from floor_contract.event_parsing import stored_event
from floor_contract.times import format_time
from floor_projections.rules.diagnosis import cause_of
from floor_projections.tally import CauseName, cause_name
from floor_projections.views.cases import IS_CURRENT, CaseNames, named, page_of_cases, where_cases
from floor_projections.views.queries import Filters, cut, in_order, page
from floor_store import redaction
from floor_store.database import Connection
from floor_store.read import read_at

FAILING = f"is_failing AND is_shown AND NOT is_gone AND {IS_CURRENT}"

_BODIES_AT_ONCE = 200


class Failure(CaseNames, kw_only=True):
    cause: CauseName | None
    fail_category: FailCategory | None
    fail_sub_category: str | None
    fail_detail: str | None
    failing_since: str
    streak: int
    new: bool  # It passed until its latest run.
    flaky: bool  # It is confirmed so.
    position: int
    tags: list[str]
    redacted: bool


class Failures(Struct):
    failures: list[Failure]
    next_cursor: str | None


class FailuresQuery(Filters, kw_only=True):
    tag: Name | None = None
    new: bool | None = None


async def count_failures(connection: Connection, query: FailuresQuery) -> int | None:
    """None where only reading them all can tell."""
    where = where_cases(query).always(FAILING).equal(is_new=query.new)
    sql = f"SELECT count(*) FROM cases WHERE {where}"
    return None if query.tag else int(await connection.fetchval(sql, *where.values))


async def failures(connection: Connection, query: FailuresQuery) -> Failures:
    """The cases of current tools that are failing, longest streak first."""
    found: list[Failure] = []
    # Only the log has a fail's tags, so cases are read until the page is full.
    scan = replace(query, limit=max(query.limit + 1, _BODIES_AT_ONCE if query.tag else 0))
    while len(found) <= query.limit:
        cases, scan.cursor = await page_of_cases(
            connection, scan, FAILING, "streak", is_new=query.new
        )
        async for case, event, is_redacted in with_events(connection, cases):
            if query.tag is None or query.tag in (event.tags or ()):
                found.append(_failure(case, event, is_redacted))
        if scan.cursor is None:
            break
    return Failures(*cut(found, _place, query))


def _failure(case: Any, event: Event, is_redacted: bool) -> Failure:
    return Failure(
        cause=cause_name(event),
        fail_category=event.fail_category,
        fail_sub_category=event.fail_sub_category,
        fail_detail=event.fail_detail,
        failing_since=format_time(case["failing_since"]),
        streak=case["streak"],
        new=case["is_new"],
        flaky=case["confirmed"],
        position=case["position"],
        tags=event.tags or [],
        redacted=is_redacted,
        **named(case),
    )


def _place(row: Failure) -> tuple[Any, ...]:
    """As `page_of_cases` orders it."""
    return -row.streak, *in_order(getattr(row, name) for name in CaseNames.__struct_fields__)


async def with_events(
    connection: Connection, rows: list[Any]
) -> AsyncIterator[tuple[Any, Event, bool]]:
    """Each row with the event at its position, and whether that is redacted.

    What went wrong is read from the log, and kept nowhere else, so a redaction reaches it.
    """
    for start in range(0, len(rows), _BODIES_AT_ONCE):
        some = rows[start : start + _BODIES_AT_ONCE]
        logged = await read_at(connection, [row["position"] for row in some])
        redacted = await redaction.among(connection, [each.identity for each in logged.values()])
        for row in some:
            found = logged[row["position"]]
            yield row, stored_event(found.body), found.identity in redacted


async def _latest_fails(connection: Connection, query: Filters) -> AsyncIterator[Event]:
    where = where_cases(query).always(FAILING)
    failing = await connection.fetch(f"SELECT position FROM cases WHERE {where}", *where.values)
    async for _, event, _ in with_events(connection, failing):
        yield event


class Tag(Struct):
    tag: str
    cases: int


class Tags(Struct):
    tags: list[Tag]
    next_cursor: str | None


async def tags(connection: Connection, query: Filters) -> Tags:
    """Of the failing cases, how many have each tag."""
    found = [tag async for fail in _latest_fails(connection, query) for tag in {*(fail.tags or ())}]
    return Tags(*page([Tag(*pair) for pair in Counter(found).items()], lambda t: (t.tag,), query))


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
    async for event in _latest_fails(connection, query):
        found = cause_of(event)
        if any(cause := (found.called_tool, found.wrong_argument)):
            counts[event.repo, event.tool, event.model, *cause] += 1
    rows = [Confusion(*key, count) for key, count in counts.items()]
    return Confusions(*page(rows, lambda row: (-row.cases, *in_order(astuple(row)[:-1])), query))
