"""The log's one exception: erasing an event's free text."""

import json

from floor_contract.event import KNOWN_VALUES, Event, Multiturn, Repair
from floor_contract.json.values import load
from floor_contract.records.parsing import ParsedRecord
from floor_contract.records.redaction import Redaction
from floor_store.database import Connection
from floor_store.excerpts import excerpt_of

_KEPT = set(Event.__struct_fields__) - {"fail_detail", "replay_bundle"}


def erased(raw: bytes) -> bytes:
    """The event without `fail_detail`, `replay_bundle` and unknown fields, at any depth."""
    event = {
        key: value
        for key, value in load(raw).items()
        if key in _KEPT and value in KNOWN_VALUES.get(key, [value])
    }
    if chain := event.get("multiturn"):
        event["multiturn"] = {k: chain[k] for k in Multiturn.__struct_fields__ if k in chain}
    if repairs := event.get("applied_repairs"):
        event["applied_repairs"] = [{k: r[k] for k in Repair.__struct_fields__} for r in repairs]
    text = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")


async def among(connection: Connection, identities: list[bytes]) -> set[bytes]:
    """Which of these events are redacted."""
    if not await connection.fetchval("SELECT EXISTS (SELECT FROM floor.redacted)"):
        return set()
    rows = await connection.fetch(
        "SELECT identity FROM floor.redacted WHERE identity = ANY($1)", identities
    )
    return {row["identity"] for row in rows}


async def carry_out(connection: Connection, record: ParsedRecord) -> None:
    """Runs in the transaction that appends the record, so neither happens without the other."""
    assert isinstance(record.body, Redaction)
    identity = bytes.fromhex(record.body.event_id)
    await connection.execute(
        "INSERT INTO floor.redacted VALUES ($1) ON CONFLICT DO NOTHING", identity
    )
    body = await connection.fetchval(
        "SELECT body FROM floor.log WHERE identity = $1 AND record_id IS NULL", identity
    )
    if body is not None:
        await connection.execute(
            "UPDATE floor.log SET body = $2 WHERE identity = $1", identity, erased(body)
        )
        # An earlier try that was rejected has no identity, so all of its run's excerpts go.
        await connection.execute(
            "UPDATE floor.rejects SET excerpt = '' FROM floor.log WHERE log.identity = $1 "
            "AND rejects.identity IS NULL AND rejects.repo = log.repo "
            "AND strpos(excerpt, log.run_id) > 0",
            identity,
        )
    for conflict in await connection.fetch(
        "SELECT id, body FROM floor.rejects WHERE identity = $1", identity
    ):
        body = erased(conflict["body"])
        await connection.execute(
            "UPDATE floor.rejects SET body = $2, excerpt = $3 WHERE id = $1",
            conflict["id"],
            body,
            excerpt_of(body, ci=False),
        )
