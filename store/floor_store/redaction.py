"""The log's one exception: erasing an event's free text."""

import json
import re
from collections.abc import Iterable

from floor_contract.declared import DECLARED, UNNAMED_TOOL, without_misfits
from floor_contract.event import EVENT_KIND, Event, Multiturn
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.json.values import load
from floor_contract.proof import called_another
from floor_contract.records.parsing import parse_record
from floor_contract.records.record import record_line
from floor_contract.records.redaction import Redaction
from floor_store.database import Connection
from floor_store.deliveries import Reject
from floor_store.excerpts import excerpt_of
from floor_store.read import events_where

# A sender's own words stay only where the identity or a figure needs them. The rest are free text.
_ERASED = {
    "fail_detail", "fail_sub_categories", "replay_bundle", "called_tool", "wrong_argument",
    "prompt_version_hash", "pass_predecessor_event_id", "domain_kind",
    "strengthen_recipes_applied", "runtime", "tags",
}  # fmt: skip
_KEPT = set(Event.__struct_fields__) - _ERASED
_FREE = ("applied_repairs", "multiturn", "fail_sub_category", *DECLARED, *_ERASED)
_PLAIN = "|".join(sorted(_KEPT.difference(_FREE)))
_VALUE = r'"(?:[^"\\]|\\.)*+"|[-+.\w]++'
# An object's first members, as far as each is null or a known field with one plain value.
_HARMLESS_START = re.compile(
    rf'(?:\s*\{{(?:\s*"(?:(?:{_PLAIN})"\s*:\s*(?:{_VALUE})|\w+"\s*:\s*null)\s*[,}}])*+)?'
)
_BODIES_AT_ONCE = 500


def erased(raw: bytes) -> bytes:
    """The event without its free text and unknown fields, at any depth.

    What a chain or a repair must have is left empty, so that the event stays valid.
    """
    event = {
        key: value
        for key, value in without_misfits(load(raw)).items()
        if key in _KEPT and (key != "fail_sub_category" or value == "unknown-cause")
    }
    if event["outcome"] == "pass" and called_another(stored_event(raw)):
        event["called_tool"] = UNNAMED_TOOL
    if chain := event.get("multiturn"):
        known = {key: chain[key] for key in Multiturn.__struct_fields__ if key in chain}
        event["multiturn"] = known | {"expected_tools": []}
    if repairs := event.get("applied_repairs"):
        event["applied_repairs"] = [{"rule_id": "", "audit_reason": ""}] * len(repairs)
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


async def of_case(connection: Connection, like: Event) -> set[bytes]:
    """The results of this event's case, whether logged, set aside or kept as a conflict.

    Those under another persona or host are among them, since they repeat the prompt too.
    """
    where = events_where(repo=like.repo, tool=like.tool, case_id=like.case_id)
    logged = await connection.fetch(f"SELECT identity FROM floor.log WHERE {where}", *where.values)
    conflicts = await connection.fetch(
        "SELECT identity, body FROM floor.rejects AS r WHERE repo = $1 AND identity IS NOT NULL "
        "AND NOT EXISTS (SELECT FROM floor.log WHERE identity = r.identity)",
        like.repo,
    )
    others = [(identity, stored_event(body)) for identity, body in conflicts]
    for (record,) in await connection.fetch("SELECT record FROM floor.set_aside"):
        if isinstance(entry := parse_record(record), ParsedEvent):
            others.append((entry.identity, entry.event))
    return {row[0] for row in logged} | {
        identity
        for identity, e in others
        if (e.repo, e.tool, e.case_id) == (like.repo, like.tool, like.case_id)
    }


async def carry_out(connection: Connection, redactions: list[Redaction]) -> None:
    """Runs in the transaction that appends the records, so neither happens without the other."""
    identities = [bytes.fromhex(each.event_id) for each in redactions]
    await connection.execute(
        "INSERT INTO floor.redacted SELECT unnest($1::bytea[]) ON CONFLICT DO NOTHING", identities
    )
    await _erase(connection, identities)


async def carry_out_again(connection: Connection) -> None:
    """Erases what earlier releases left of the events that they redacted."""
    if rows := await connection.fetch("SELECT identity FROM floor.redacted"):
        await connection.execute("UPDATE floor.head SET revision = revision + 1")
        await _erase(connection, [row[0] for row in rows])


async def _erase(connection: Connection, identities: list[bytes]) -> None:
    for start in range(0, len(identities), _BODIES_AT_ONCE):
        some = identities[start : start + _BODIES_AT_ONCE]
        rows = await connection.fetch(
            "SELECT position, body FROM floor.log WHERE identity = ANY($1) AND record_id IS NULL",
            some,
        )
        await connection.executemany(
            "UPDATE floor.log SET body = $2 WHERE position = $1 AND body <> $2",
            [(position, erased(body)) for position, body in rows],
        )
        rows = await connection.fetch(
            "SELECT id, body FROM floor.rejects WHERE identity = ANY($1)", some
        )
        conflicts = {number: erased(body) for number, body in rows}
        await connection.executemany(
            "UPDATE floor.rejects SET body = $2, excerpt = $3 WHERE id = $1",
            [(number, body, excerpt_of(body, ci=False)) for number, body in conflicts.items()],
        )
    await _erase_set_aside(connection, set(identities))
    await _cut_kept_rejects(connection)


async def _erase_set_aside(connection: Connection, identities: set[bytes]) -> None:
    # A locked row is on its way to the log. That append waits for this one, and then erases it.
    sql = "SELECT id, record FROM floor.set_aside FOR UPDATE SKIP LOCKED"
    for number, record in await connection.fetch(sql):
        e = parse_record(record)
        if isinstance(e, ParsedEvent) and e.identity in identities:
            await connection.execute(
                "UPDATE floor.set_aside SET record = $2 WHERE id = $1",
                number,
                record_line(
                    EVENT_KIND, e.identity.hex(), e.time, e.received_at or 0, erased(e.raw)
                ),
            )


async def _cut_kept_rejects(connection: Connection) -> None:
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


async def cut_short(connection: Connection, rejects: Iterable[Reject]) -> None:
    """Takes the free text out of each reject that could be a copy of a redacted event.

    A reject has no identity, and may differ from its event in any field. So that goes for all of
    a repo that has a redaction, and for those whose repo is not known.
    """
    rejects = [reject for reject in rejects if reject.body is None]
    await connection.execute(
        "UPDATE floor.redacted SET repo = log.repo FROM floor.log WHERE redacted.repo IS NULL "
        "AND log.identity = redacted.identity AND log.record_id IS NULL"
    )
    # An event that has yet to arrive may be from any repo.
    rows = await connection.fetch(
        "SELECT name FROM unnest($1::text[]) AS name "
        "WHERE (SELECT true FROM floor.redacted WHERE repo = name LIMIT 1) "
        "OR EXISTS (SELECT FROM floor.redacted WHERE repo IS NULL) "
        "OR (name IS NULL AND EXISTS (SELECT FROM floor.redacted))",
        list({reject.repo for reject in rejects}),
    )
    repos = {row[0] for row in rows}
    for reject in rejects:
        if reject.repo in repos:
            start = _HARMLESS_START.match(reject.excerpt)
            if start and start[0] != reject.excerpt:
                reject.excerpt = f"{start[0]}…"
            if (reject.field or "").startswith(_FREE):
                reject.message = reject.message.partition("; got ")[0]
