"""What did not enter the log: exact counts, and the latest rejects themselves."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from floor_contract.event import Event
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.identity import run_prefix
from floor_contract.json.shapes import shown
from floor_contract.limits import KEPT_REJECTS
from floor_contract.records.catalog import Catalog
from floor_contract.records.parsing import Entry
from floor_contract.records.retraction import Retraction
from floor_store.database import Connection
from floor_store.deliveries import Delivery, Receipt, Reject, Source, Verdict
from floor_store.excerpts import excerpt_of

_CONFLICT = (
    "a different event with this identity came first, and stands; "
    "give a repeat its own run_id or trial"
)


class TurnedAway(NamedTuple):
    counts: Counter[tuple[str, str]]  # by code and repo
    rejects: list[tuple[Source, Reject]]


class Count(NamedTuple):
    code: str  # an error code, "duplicate", or "refused" for a write that got 401 or 403
    repo: str | None
    total: int
    last_at: int


def turned_away(
    deliveries: Sequence[Delivery], verdicts: list[Verdict], counted: set[Receipt]
) -> TurnedAway:
    """The duplicates, conflicts and rejects of the deliveries whose receipt is new."""
    found = TurnedAway(Counter(), [])
    seen, end = set(counted), 0
    for delivery in deliveries:
        start, end = end, end + len(delivery.entries)
        if delivery.receipt in seen:
            continue
        if delivery.receipt:
            seen.add(delivery.receipt)
        rejects = list(delivery.rejects)
        for entry, verdict in zip(delivery.entries, verdicts[start:end], strict=True):
            if isinstance(entry, ParsedEvent) and verdict == "duplicate":
                found.counts["duplicate", entry.event.repo] += 1
            elif verdict == "conflict":
                rejects.append(_conflict(entry))
        for reject in rejects:
            # A token that may not write for a repo may not add to its count of rejects either.
            repo = None if reject.code == "forbidden" else reject.repo
            found.counts[reject.code, repo or ""] += 1
            found.rejects.append((delivery.source, reject))
    return found


def _conflict(entry: Entry) -> Reject:
    raw = entry.raw
    if isinstance(entry, ParsedEvent):
        message = f"{_CONFLICT}, and its own record_id" if entry.namesakes else _CONFLICT
        excerpt = excerpt_of(raw, ci=entry.event.mode == "ci")
        return Reject("conflict", None, message, entry.event.repo, excerpt, entry.identity, raw)
    message = (
        f"a different record with the id {shown(entry.record_id)} came first, and stands; "
        f"give this {entry.kind} its own record_id"
    )
    repo = entry.body.repo if isinstance(entry.body, Catalog | Retraction) else None
    return Reject("conflict", "record_id", message, repo, excerpt_of(raw, ci=False), body=raw)


async def keep(connection: Connection, found: TurnedAway, now: int) -> None:
    await connection.executemany(
        """
        INSERT INTO floor.turned_away VALUES ($1, $2, $3, $4) ON CONFLICT (code, repo)
        DO UPDATE SET total = turned_away.total + excluded.total, last_at = excluded.last_at
        """,
        [(code, repo, total, now) for (code, repo), total in found.counts.items()],
    )
    if not found.rejects:
        return
    await connection.copy_records_to_table(
        "rejects",
        schema_name="floor",
        columns=["received_at", "source", *Reject.__struct_fields__],
        records=[
            (now, source, r.code, r.field, r.message, r.repo, r.excerpt, r.identity, r.body)
            for source, r in found.rejects[-KEPT_REJECTS:]
        ],
    )
    await connection.execute(
        "DELETE FROM floor.rejects "
        "WHERE id <= (SELECT id FROM floor.rejects ORDER BY id DESC OFFSET $1 LIMIT 1)",
        KEPT_REJECTS,
    )


async def count_refused(connection: Connection, writes: int, now: int) -> None:
    async with connection.transaction():
        await connection.execute("UPDATE floor.head SET revision = revision + 1")
        await keep(connection, TurnedAway(Counter({("refused", ""): writes}), []), now)


async def conflicting_events(connection: Connection, run_id: str, repo: str) -> list[Event]:
    """The run's events that lost to an earlier one of their identity, while they are kept."""
    rows = await connection.fetch(
        "SELECT body FROM floor.rejects WHERE position($1 IN identity) = 1", run_prefix(run_id)
    )
    events = [stored_event(row[0]) for row in rows]
    return [event for event in events if (event.run_id, event.repo) == (run_id, repo)]


async def counts(connection: Connection) -> list[Count]:
    rows = await connection.fetch(
        "SELECT code, nullif(repo, ''), total, last_at FROM floor.turned_away"
    )
    return [Count(*row) for row in rows]
