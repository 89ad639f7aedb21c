"""The log itself, and what it turned away."""

from typing import Literal

from msgspec import Raw, Struct
from msgspec.structs import asdict

from floor_contract.errors import Code, Refused
from floor_contract.event import CaseId, Count, FailCategory, Name, Ordinal, Outcome
from floor_contract.event_parsing import stored_event
from floor_contract.times import format_time
from floor_projections.tally import CauseName, cause_name
from floor_projections.views.queries import Filters, Paged, Search, numbered_cursor, searching
from floor_projections.views.retractions import Retracted, retractions_of
from floor_store import redaction
from floor_store.database import Connection
from floor_store.deliveries import Source
from floor_store.read import PAGE_BYTES, Row, events_where, is_full, read_at, read_page
from floor_store.where import Where


class EventsQuery(Filters, kw_only=True):
    run_id: Name | None = None
    case_id: CaseId | None = None
    outcome: Outcome | None = None
    fail_category: FailCategory | None = None
    after: Count = 0
    order: Literal["asc", "desc"] = "asc"
    format: Literal["json", "ndjson"] = "json"

    def where(self) -> Where:
        """The events that match, from the cursor on."""
        start, end = self.span()
        where = events_where(
            run_id=self.run_id,
            case_id=self.case_id,
            outcome=self.outcome,
            fail_category=self.fail_category,
            **self.names(),
        )
        if self.target_kind:
            where.always(f"target_host IS {'NOT ' * (self.target_kind == 'host-tool')}NULL")
        where.add("recorded_at >= ?", start).add("recorded_at < ?", end)
        where.add(f"position {'<' if self.order == 'desc' else '>'} ?", numbered_cursor(self))
        return where.add("position > ?", self.after or None)


class LoggedEvent(Struct):
    position: int
    recorded_at: str  # its timestamp, in UTC
    received_at: str
    record_id: str
    event: Raw


class MarkedEvent(LoggedEvent):
    cause: CauseName | None
    retracted: bool  # Its run is.
    retraction: Retracted | None
    redacted: bool


class Events(Struct):
    events: list[MarkedEvent]
    next_cursor: str | None


def logged_event(row: Row) -> LoggedEvent:
    times = format_time(row.recorded_at), format_time(row.received_at)
    return LoggedEvent(row.position, *times, row.identity.hex(), Raw(row.body))


async def _marked(connection: Connection, rows: list[Row]) -> list[MarkedEvent]:
    sent = [stored_event(row.body) for row in rows]
    retracted = await retractions_of(connection, [(e.run_id, e.repo) for e in sent])
    redacted = await redaction.among(connection, [row.identity for row in rows])
    return [
        MarkedEvent(
            **asdict(logged_event(row)),
            cause=cause_name(e),
            retracted=(e.run_id, e.repo) in retracted,
            retraction=retracted.get((e.run_id, e.repo)),
            redacted=row.identity in redacted,
        )
        for row, e in zip(rows, sent, strict=True)
    ]


async def events(connection: Connection, query: EventsQuery) -> Events:
    """Events in log order, as they were sent. A page also ends once it holds 8 MiB."""
    limit = query.limit
    rows = await read_page(connection, query.where(), limit + 1, descending=query.order == "desc")
    cursor = str(rows[:limit][-1].position) if is_full(rows, limit + 1) else None
    return Events(await _marked(connection, rows[:limit]), cursor)


class EventQuery(Struct):
    position: Ordinal


async def event(connection: Connection, query: EventQuery) -> MarkedEvent:
    """The event at one position."""
    row = (await read_at(connection, [query.position])).get(query.position)
    if row is None or row.record_id is not None:
        raise Refused("not-found", f"there is no event at position {query.position}", "position")
    return (await _marked(connection, [row]))[0]


class RejectsQuery(Paged, kw_only=True):
    repo: Name | None = None
    code: Code | None = None
    source: Source | None = None
    search: Search | None = None


class RejectRow(Struct):
    received_at: str
    source: Source
    code: Code
    field: str | None
    message: str
    repo: str | None
    excerpt: str
    event: Raw  # the whole of a conflict, and null for the rest


class Rejects(Struct):
    rejects: list[RejectRow]
    next_cursor: str | None


async def rejects(connection: Connection, query: RejectsQuery) -> Rejects:
    """The latest rejects and conflicts, latest first."""
    where = Where().equal(repo=query.repo, code=query.code, source=query.source)
    where.add("id < ?", numbered_cursor(query))
    where.always(searching(where, query.search, "code, message, repo, source, excerpt") or "true")
    rows = await connection.fetch(
        f"""
        SELECT * FROM (
            SELECT id, received_at, source, code, field, message, repo, excerpt, body,
                lead(id) OVER latest_first IS NOT NULL AS more,
                coalesce(sum(octet_length(body)) OVER latest_first, 0) AS bytes
            FROM floor.rejects WHERE {where} WINDOW latest_first AS (ORDER BY id DESC)
            ORDER BY id DESC LIMIT {query.limit:d}
        ) AS sized WHERE bytes < {PAGE_BYTES}
        """,
        *where.values,
    )
    listed = [
        RejectRow(format_time(row["received_at"]), *row[2:8], Raw(row["body"] or b"null"))  # type: ignore[call-arg]
        for row in rows
    ]
    return Rejects(listed, str(rows[-1]["id"]) if rows and rows[-1]["more"] else None)
