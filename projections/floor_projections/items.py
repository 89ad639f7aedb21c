"""What folds are fed: results, and the other records."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from struct import Struct as Layout
from typing import Any, NamedTuple

from msgspec import Struct, msgpack

from floor_contract.event import EVENT_KIND, Repair
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.limits import MAX_NAME
from floor_contract.proof import worth
from floor_contract.records.kinds import decode_body
from floor_contract.records.parsing import Entry, ParsedRecord
from floor_contract.times import parse_time
from floor_store.read import Row

# A mark sorts results from earliest to latest: by the time capped at the time of receipt, the time
# itself, and part of the identity. The cap keeps a wrong clock from staying latest for ever.
_MARK = Layout(">QQ8s")

OTHER_RULES = "(other)"
"""Stands for the repair rules whose names are empty, redacted, too long or too many."""


class Sent(NamedTuple):
    """What the results of one slice share."""

    run_id: str
    repo: str
    job: str
    model: str
    mode: str
    branch: str
    scope: str
    commit: str


class Results(Struct, gc=False):
    """Results that say the same of their run."""

    sent: Sent
    planned: int | None
    commit_time: int | None
    received_at: int
    rows: list[tuple[Any, ...]] = []  # Of the table `results`, from `position` on.


# Where some of the columns are in such a row.
POSITION, TIME, PASSED_RAW, PASSED_POST_REPAIR, CATEGORY, MARK = 0, 3, 8, 9, 11, 12


class Record(NamedTuple):
    """A record in the log that is not an event. `rank` sorts records as they take effect."""

    kind: str
    body: object
    position: int
    received_at: int
    rank: bytes
    record_id: str


class Batch(NamedTuple):
    """A stretch of the log. It holds no event's text, and so takes little memory."""

    after: int  # The position before its first.
    end: int
    results: list[Results]
    records: list[Record]


def batch_of(after: int, entries: Iterable[Entry]) -> Batch:
    found: dict[object, Results] = {}
    records: list[Record] = []
    position = after
    for position, entry in enumerate(entries, after + 1):
        received_at, time = entry.received_at or 0, entry.time
        at = time if time < received_at else received_at
        if not isinstance(entry, ParsedEvent):
            rank = _MARK.pack(at, time, b"") + entry.record_id.encode(errors="replace")
            records.append(
                Record(entry.kind, entry.body, position, received_at, rank, entry.record_id)
            )
            continue
        e = entry.event
        shared = (
            e.run_id, e.repo, e.job or "", e.model, e.mode, e.branch or "", e.run_scope or "full",
            e.commit or "", e.run_planned, e.commit_time, received_at,
        )  # fmt: skip
        if (results := found.get(shared)) is None:
            made = capped(e.commit_time, received_at)
            results = found[shared] = Results(Sent(*shared[:8]), e.run_planned, made, received_at)
        host = e.target_host or ""
        results.rows.append(
            (
                position,
                key_of(e.repo, e.tool, host, e.model, e.mode),
                key_of(e.repo, e.tool, host, e.case_id, e.persona),
                time,
                None if e.latency_unmeasured else e.latency_ms,
                -1 if e.tools_in_context is None else e.tools_in_context,
                -1 if e.chunk_size is None else e.chunk_size,
                worth(e),
                (e.outcome_raw or e.outcome) == "pass",
                (e.outcome_post_repair or e.outcome) == "pass",
                e.fail_sub_category == "unknown-cause",
                e.fail_category,
                _MARK.pack(at, time, entry.identity[4:12]),
                e.tool,
                host,
                e.case_id,
                e.persona,
                e.chunk_id or "",
                e.prompt_hash or None,
                e.expect_hash or None,
                _rules(e.applied_repairs) if e.applied_repairs else None,
            )
        )
    return Batch(after, position, list(found.values()), records)


def read_batch(rows: list[Row]) -> Batch:
    """Takes rows that follow each other in the log."""
    return batch_of(rows[0].position - 1, map(_entry, rows))


def capped(commit_time: str | None, received_at: int) -> int | None:
    made = parse_time(commit_time) if commit_time else None
    return None if made is None else min(made, received_at)


@lru_cache(maxsize=8_192)
def key_of(*names: object) -> int:
    """63 bits, which PostgreSQL's bigint holds."""
    return int.from_bytes(blake2b(msgpack.encode(names), digest_size=8).digest()) >> 1


def time_of(mark: bytes) -> int:
    """The capped time of a mark, or of a record's rank."""
    return int.from_bytes(mark[:8])


def _rules(repairs: list[Repair]) -> list[str]:
    return sorted({r.rule_id if 0 < len(r.rule_id) <= MAX_NAME else OTHER_RULES for r in repairs})


def _entry(row: Row) -> Entry:
    _, received_at, time, identity, kind, record_id, raw = row
    if kind == EVENT_KIND:
        return ParsedEvent(stored_event(raw), raw, identity, time, received_at)
    body = decode_body(kind, raw)
    return ParsedRecord(kind, record_id or "", body, raw, identity, time, received_at)
