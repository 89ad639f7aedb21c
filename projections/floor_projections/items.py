"""What folds are fed: results, and the other records."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from struct import Struct as Layout
from typing import NamedTuple

from msgspec import Struct, msgpack

from floor_contract.event import EVENT_KIND, MAIN_BRANCHES, Event, Persona
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.records.kinds import decode_body
from floor_contract.records.parsing import Entry, ParsedRecord
from floor_contract.times import DAY
from floor_store.read import Row

# A mark stands for one result: its time, part of its identity, its position and its outcome.
# As bytes, marks sort from earliest to latest, with ties going by identity.
_MARK = Layout(">Q8sQ")
MARK_BYTES = _MARK.size
_SIDE_SCOPES = ("sweep", "benchmark")

Case = tuple[str, str, str | None, str, Persona]  # model, tool, target_host, case_id, persona

# What a pass proves. The model had no choosing to do for a tool that was offered alone.
NO_PROOF, ALONE, AMONG_RIVALS = range(3)


class Rules(NamedTuple):
    """What other records have decided about events."""

    retracted: frozenset[tuple[str, str | None]] = frozenset()  # run and repo; None for all
    restored: frozenset[tuple[str, str]] = frozenset()  # exceptions to a retraction for all
    branches: frozenset[tuple[str, str]] = frozenset()  # a repo and its catalog's branch

    def is_retracted(self, run_id: str, repo: str) -> bool:
        run = (run_id, repo)
        return run in self.retracted or (
            (run_id, None) in self.retracted and run not in self.restored
        )

    def is_main_line(self, repo: str, branch: str | None, scope: str | None) -> bool:
        return scope not in _SIDE_SCOPES and (
            branch in MAIN_BRANCHES or (repo, branch) in self.branches
        )


class Sample(Struct, array_like=True, gc=False):
    """What the figures need of one result, small enough to be kept."""

    case: Case
    case_hash: int | None  # Of its repo and case, under any model. None for a `wild` result.
    mark: bytes
    time: int
    category: str | None  # None for a pass.
    unknown_cause: bool
    passed_raw: bool
    passed_post_repair: bool
    latency: int | None
    proof: int


class Result(Struct, gc=False):
    """An event in the log, with what several folds need of it worked out once."""

    event: Event
    sample: Sample
    position: int
    received_at: int
    time: int
    day: int
    passed: bool
    mark: bytes
    counted: bool  # its run is not retracted
    judged: bool  # counted, `ci`, and on the main line


class Record(NamedTuple):
    """A record in the log that is not an event. `order` sorts records as they take effect."""

    kind: str
    body: object
    position: int
    received_at: int
    order: tuple[int, str]


def items_of(
    entries: Iterable[tuple[int, Entry]], rules: Rules
) -> tuple[list[Result], list[Record]]:
    """Takes entries with their positions."""
    results: list[Result] = []
    records: list[Record] = []
    for position, entry in entries:
        received_at, time = entry.received_at or 0, entry.time
        if not isinstance(entry, ParsedEvent):
            order = (time, entry.record_id)
            records.append(Record(entry.kind, entry.body, position, received_at, order))
            continue
        event = entry.event
        passed = event.outcome == "pass"
        counted = not (rules.retracted and rules.is_retracted(event.run_id, event.repo))
        judged = (
            counted
            and event.mode == "ci"
            and rules.is_main_line(event.repo, event.branch, event.run_scope)
        )
        # Capped, so that a runner with a wrong clock cannot stay latest for ever.
        at = time if time < received_at else received_at
        mark = _MARK.pack(at, entry.identity[4:12], position << 8 | passed)
        sample, day = _sample(event, mark, time), time // DAY
        results.append(
            Result(event, sample, position, received_at, time, day, passed, mark, counted, judged)
        )
    return results, records


def case_of(event: Event) -> Case:
    return event.model, event.tool, event.target_host, event.case_id, event.persona


def _sample(e: Event, mark: bytes, time: int) -> Sample:
    if e.case_source == "starter" or e.expect == "no-call":
        proof = NO_PROOF
    else:
        proof = ALONE if e.tools_in_context == 1 else AMONG_RIVALS
    case = (e.repo, e.tool, e.target_host, e.case_id, e.persona)
    return Sample(
        case_of(e),
        short_hash(case) if e.mode == "ci" else None,
        mark,
        time,
        e.fail_category,
        e.fail_sub_category == "unknown-cause",
        (e.outcome_raw or e.outcome) == "pass",
        (e.outcome_post_repair or e.outcome) == "pass",
        None if e.latency_unmeasured else e.latency_ms,
        proof,
    )


@lru_cache(maxsize=16_384)
def short_hash(names: tuple[object, ...]) -> int:
    """63 bits, which PostgreSQL's bigint holds."""
    return int.from_bytes(blake2b(msgpack.encode(names), digest_size=8).digest()) >> 1


def commit_key(repo: str, commit: str | None, run_id: str) -> int:
    """Runs that name no commit never share one."""
    return short_hash((repo, commit) if commit else (repo, None, run_id))


def bundles(results: Iterable[Result]) -> list[list[Result]]:
    """A run's results for one tool. Most projections need work out a key only once for them."""
    found: defaultdict[object, list[Result]] = defaultdict(list)
    for result in results:
        e = result.event
        found[
            e.run_id, e.repo, e.tool, e.target_host, e.persona, e.mode, e.model,
            e.tools_in_context, e.chunk_id, e.chunk_size, result.day, result.judged,
        ].append(result)  # fmt: skip
    return list(found.values())


def entries_of(rows: Iterable[Row]) -> list[tuple[int, Entry]]:
    return [(row.position, _entry(row)) for row in rows]


def results_of(rows: Iterable[Row], rules: Rules) -> list[Result]:
    return items_of(entries_of(rows), rules)[0]


def _entry(row: Row) -> Entry:
    _, received_at, time, identity, kind, record_id, raw = row
    if kind == EVENT_KIND:
        return ParsedEvent(stored_event(raw), raw, identity, time, received_at)
    body = decode_body(kind, raw)
    return ParsedRecord(kind, record_id or "", body, raw, identity, time, received_at)


def mark_time(mark: bytes) -> int:
    return int.from_bytes(mark[:8])


def mark_position(mark: bytes) -> int:
    return int.from_bytes(mark[16:-1])


def mark_passed(mark: bytes) -> bool:
    return mark[-1] == 1
