"""The one way into the log."""

from collections.abc import Sequence
from typing import Any

import asyncpg

from floor_contract.event import EVENT_KIND
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.json.values import same_value
from floor_contract.records.parsing import Entry, parse_record
from floor_contract.records.record import record_line
from floor_contract.records.redaction import Redaction
from floor_contract.sighting import sighting_of
from floor_store import receipts, redaction, rejects, sightings
from floor_store.database import REFUSED_DATA, Connection
from floor_store.deliveries import Appended, Delivery, Source, Verdict

_COLUMNS = {
    "position": "bigint",
    "received_at": "bigint",
    "recorded_at": "bigint",
    "identity": "bytea",
    "kind": "text",
    "record_id": "text",
    "run_id": "text",
    "repo": "text",
    "tool": "text",
    "target_host": "text",
    "case_id": "text",
    "model": "text",
    "persona": "text",
    "mode": "text",
    "fail_category": "text",
    "body": "bytea",
}
_EXPRESS_MOST = 256
_RETRIED_AT_ONCE = 200

# The usual case in one round trip. It stores nothing unless every event is new. Should another
# append get in between this statement's snapshot and its lock, the unique index or `revision`
# tells.
_EXPRESS = f"""
    WITH head AS (
        UPDATE floor.head SET position = position + cardinality($4::bigint[])
        WHERE revision = (SELECT revision FROM floor.head)
          AND NOT EXISTS (SELECT FROM floor.log WHERE identity = ANY($7::bytea[]))
          AND NOT EXISTS (SELECT FROM floor.redacted WHERE identity = ANY($7::bytea[]))
        RETURNING position
    ), noted AS (
        {receipts.note_sql("EXISTS (SELECT FROM head)")}
    ), logged AS (
        INSERT INTO floor.log ({", ".join(_COLUMNS)})
        SELECT head.position + new.position, {", ".join(list(_COLUMNS)[1:])}
        FROM head, unnest(
            {", ".join(f"${n}::{type_}[]" for n, type_ in enumerate(_COLUMNS.values(), 4))}
        ) AS new ({", ".join(_COLUMNS)})
    )
    SELECT position FROM head
"""


async def append(connection: Connection, deliveries: Sequence[Delivery], now: int) -> Appended:
    """Commits the deliveries together: new records, counters, rejects and receipts."""
    entries = [entry for delivery in deliveries for entry in delivery.entries]
    for entry in entries:
        if entry.received_at is None:
            entry.received_at = now
    if _may_go_express(deliveries, entries):
        columns = zip(*log_rows(entries, -len(entries)), strict=True)
        try:
            head = await connection.fetchval(_EXPRESS, *receipts.ranges(deliveries), *columns)
        except REFUSED_DATA:
            head = None
        if head is not None:
            return Appended(["stored"] * len(entries), entries, head)
    async with connection.transaction():
        return await _append(connection, deliveries, entries, now)


async def retry_set_aside(connection: Connection, now: int) -> Appended | None:
    """Offers the log the records that it refused. Those it refuses again go to the back."""
    if not await connection.fetchval("SELECT EXISTS (SELECT FROM floor.set_aside)"):
        return None
    async with connection.transaction():
        rows = await connection.fetch(
            "DELETE FROM floor.set_aside WHERE id IN "
            "(SELECT id FROM floor.set_aside ORDER BY id LIMIT $1) RETURNING id, source, record",
            _RETRIED_AT_ONCE,
        )
        deliveries = [
            Delivery(source, None, [parse_record(record)], [])
            for _, source, record in sorted(map(tuple, rows))
        ]
        return await _append(connection, deliveries, [d.entries[0] for d in deliveries], now)


def _may_go_express(deliveries: Sequence[Delivery], entries: list[Entry]) -> bool:
    return (
        0 < len(entries) <= _EXPRESS_MOST
        and all(isinstance(entry, ParsedEvent) and not entry.namesakes for entry in entries)
        and not any(map(sighting_of, entries))
        and not any(delivery.rejects for delivery in deliveries)
        and len({entry.identity for entry in entries}) == len(entries)
    )


async def _append(
    connection: Connection, deliveries: Sequence[Delivery], entries: list[Entry], now: int
) -> Appended:
    # Held until commit, so positions become visible in order and a follower never skips one.
    head: int = await connection.fetchval("SELECT position FROM floor.head FOR UPDATE")
    identities = [entry.identity for entry in entries]
    known = await connection.fetch(
        "SELECT identity, kind, body FROM floor.log WHERE identity = ANY($1)",
        identities + [other for entry in entries for other in entry.namesakes],
    )
    redacted = await redaction.among(connection, identities)
    repeats = await sightings.repeats(connection, entries)
    taken = {row[0]: (row[1], row[2]) for row in known}
    verdicts, fresh = _judge(entries, taken, redacted, repeats)

    refused: dict[bytes, str] = {}
    stored = await _copy(connection, fresh, head, refused)
    if refused:
        await _set_aside(connection, deliveries, verdicts, refused)
    revised = bool(refused)
    if len(fresh) < len(entries) or any(delivery.rejects for delivery in deliveries):
        counted = await receipts.already_counted(connection, deliveries)
        found = rejects.turned_away(deliveries, verdicts, counted)
        if found.rejects:
            await redaction.cut_short(connection, (reject for _, reject in found.rejects))
        await rejects.keep(connection, found, now)
        revised = True
    bodies = (entry.body for entry in stored if not isinstance(entry, ParsedEvent))
    if redactions := [body for body in bodies if isinstance(body, Redaction)]:
        await redaction.carry_out(connection, redactions)
        revised = True

    head += len(stored)
    await connection.execute(
        f"WITH noted AS ({receipts.note_sql('true')}) "
        "UPDATE floor.head SET position = $4, revision = revision + $5",
        *receipts.ranges(deliveries),
        head,
        int(revised),
    )
    return Appended(verdicts, stored, head)


def _judge(
    entries: list[Entry],
    known: dict[bytes, tuple[str, bytes]],
    redacted: set[bytes],
    repeats: set[int],
) -> tuple[list[Verdict], list[Entry]]:
    """The first with an identity stands. Gives the verdicts, and the entries to store.

    `known` has the kind and body of each identity that is taken. `repeats` has the indexes of the
    traced calls that are counted already, whatever their identity.
    """
    verdicts: list[Verdict] = []
    fresh: list[Entry] = []
    for index, entry in enumerate(entries):
        kind = EVENT_KIND if isinstance(entry, ParsedEvent) else entry.kind
        is_redacted = kind == EVENT_KIND and entry.identity in redacted
        if is_redacted and isinstance(entry, ParsedEvent):
            entry.raw = redaction.erased(entry.raw)
            entry.event = stored_event(entry.raw)  # The projections are handed this.
        if index in repeats:
            verdicts.append("duplicate")
        elif first := known.get(entry.identity):
            same = is_redacted or (first[0] == kind and same_value(first[1], entry.raw))
            verdicts.append("duplicate" if same else "conflict")
        elif entry.namesakes and not known.keys().isdisjoint(entry.namesakes):
            verdicts.append("conflict")
        else:
            known[entry.identity] = (kind, entry.raw)
            fresh.append(entry)
            verdicts.append("stored")
    return verdicts, fresh


async def _copy(
    connection: Connection, entries: list[Entry], head: int, refused: dict[bytes, str]
) -> list[Entry]:
    """Gives the entries that went in. One that the database refuses is found by halving."""
    if not entries:
        return []
    try:
        async with connection.transaction():
            await connection.copy_records_to_table(
                "log", schema_name="floor", columns=list(_COLUMNS), records=log_rows(entries, head)
            )
    except REFUSED_DATA as error:
        if len(entries) == 1:
            refused[entries[0].identity] = _first_line(error)
            return []
        half = len(entries) // 2
        first = await _copy(connection, entries[:half], head, refused)
        return first + await _copy(connection, entries[half:], head + len(first), refused)
    return entries


async def _set_aside(
    connection: Connection,
    deliveries: Sequence[Delivery],
    verdicts: list[Verdict],
    refused: dict[bytes, str],
) -> None:
    rows: list[tuple[Source, str, bytes]] = []
    entries = ((delivery, entry) for delivery in deliveries for entry in delivery.entries)
    for index, (delivery, entry) in enumerate(entries):
        if entry.identity in refused and verdicts[index] == "stored":
            verdicts[index] = "queued"
            _, received_at, time, identity, kind, record_id, *_ = log_rows([entry], 0)[0]
            line = record_line(kind, record_id or identity.hex(), time, received_at, entry.raw)
            rows.append((delivery.source, refused[entry.identity], line))
    await connection.executemany(
        "INSERT INTO floor.set_aside (source, error, record) VALUES ($1, $2, $3)", rows
    )


def log_rows(entries: list[Entry], head: int) -> list[tuple[Any, ...]]:
    """The log's rows, in the order of `_COLUMNS`, for the positions after `head`."""
    rows: list[tuple[Any, ...]] = []
    for position, entry in enumerate(entries, head + 1):
        if isinstance(entry, ParsedEvent):
            e = entry.event
            rows.append(
                (position, entry.received_at, entry.time, entry.identity, EVENT_KIND, None,
                 e.run_id, e.repo, e.tool, e.target_host, e.case_id, e.model, e.persona, e.mode,
                 e.fail_category, entry.raw)
            )  # fmt: skip
        else:
            start = (position, entry.received_at, entry.time, entry.identity, entry.kind)
            rows.append((*start, entry.record_id, *[None] * 9, entry.raw))
    return rows


def _first_line(error: asyncpg.PostgresError) -> str:
    return str(error).partition("\n")[0]
