"""The log's one exception: erasing an event's free text."""

import json
import re
from collections.abc import Iterable

from floor_contract.event import KNOWN_VALUES, Event, Multiturn
from floor_contract.json.values import load
from floor_contract.records.redaction import Redaction
from floor_store.database import Connection
from floor_store.deliveries import Reject
from floor_store.excerpts import excerpt_of

# A model can make up the name of a tool or an argument, so those are free text too.
_ERASED = {"fail_detail", "replay_bundle", "called_tool", "wrong_argument"}
_KEPT = set(Event.__struct_fields__) - _ERASED
_FREE = ("applied_repairs", *KNOWN_VALUES)
_PLAIN = "|".join(sorted(_KEPT.difference(_FREE)))
_VALUE = r'"(?:[^"\\]|\\.)*+"|[-+.\w]++'
# An object's first members, as far as each is null or a known field with one plain value.
_HARMLESS_START = re.compile(
    rf'(?:\s*\{{(?:\s*"(?:(?:{_PLAIN})"\s*:\s*(?:{_VALUE})|\w+"\s*:\s*null)\s*[,}}])*+)?'
)


def erased(raw: bytes) -> bytes:
    """The event without its free text and unknown fields, at any depth.

    Each `audit_reason` is left empty, since a repair must have one.
    """
    event = {
        key: value
        for key, value in load(raw).items()
        if key in _KEPT and value in KNOWN_VALUES.get(key, [value])
    }
    if chain := event.get("multiturn"):
        event["multiturn"] = {k: chain[k] for k in Multiturn.__struct_fields__ if k in chain}
    if repairs := event.get("applied_repairs"):
        event["applied_repairs"] = [{"rule_id": r["rule_id"], "audit_reason": ""} for r in repairs]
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


async def carry_out(connection: Connection, redactions: list[Redaction]) -> None:
    """Runs in the transaction that appends the records, so neither happens without the other."""
    for each in redactions:
        await _erase(connection, bytes.fromhex(each.event_id))
    rows = await connection.fetch(
        "SELECT id, code, field, message, repo, excerpt FROM floor.rejects WHERE body IS NULL"
    )
    kept = [Reject(*row[1:]) for row in rows]
    await cut_short(connection, kept)
    await connection.executemany(
        "UPDATE floor.rejects SET message = $2, excerpt = $3 WHERE id = $1",
        [
            (row["id"], reject.message, reject.excerpt)
            for row, reject in zip(rows, kept, strict=True)
            if (reject.message, reject.excerpt) != (row["message"], row["excerpt"])
        ],
    )


async def _erase(connection: Connection, identity: bytes) -> None:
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


async def cut_short(connection: Connection, rejects: Iterable[Reject]) -> None:
    """Takes the free text out of each reject that could be a copy of a redacted event.

    A reject has no identity, and may differ from its event in any field. So that goes for all of
    a repo that has a redaction, and for those whose repo is not known.
    """
    rows = await connection.fetch(
        "SELECT DISTINCT (SELECT repo FROM floor.log WHERE identity = redacted.identity) "
        "FROM floor.redacted"
    )
    repos = {row[0] for row in rows}  # None is for an event that has yet to arrive, from any repo.
    for reject in rejects if repos else ():
        if reject.body is None and (reject.repo is None or {None, reject.repo} & repos):
            start = _HARMLESS_START.match(reject.excerpt)
            if start and start[0] != reject.excerpt:
                reject.excerpt = f"{start[0]}…"
            if (reject.field or "").startswith(_FREE):
                reject.message = reject.message.partition("; got ")[0]
