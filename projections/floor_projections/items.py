"""What folds are fed: results, and the other records."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from struct import Struct as Layout
from typing import NamedTuple

from msgspec import Struct, msgpack

from floor_contract.event import EVENT_KIND, MAIN_BRANCHES, Event, Persona, Scope
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.records.kinds import decode_body
from floor_contract.records.parsing import Entry, ParsedRecord
from floor_contract.times import DAY
from floor_projections.projection import BLOCK
from floor_store.read import Row

# A mark stands for one result: its time capped at the time of receipt, its own time, part of its
# identity, its position and its outcome. As bytes, marks sort from earliest to latest. The cap
# keeps a runner with a wrong clock from staying latest for ever.
_MARK = Layout(">QQ8sQ")
_SIDE_SCOPES = ("sweep", "benchmark")

Case = tuple[str, str, str | None, str, Persona]  # model, tool, target_host, case_id, persona
# As `folds.rollups.CELL_COLUMNS` names them. A sum over tools has None for the tool.
CellKey = tuple[str | None, str | None, str, str, int | None, str | None, int | None]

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

    def apply_to(self, batch: list["Results"]) -> list["Results"]:
        for results in batch:
            results.counted = not self.is_retracted(results.run_id, results.repo)
            is_main_line = self.is_main_line(results.repo, results.branch, results.scope)
            results.judged = results.counted and results.mode == "ci" and is_main_line
        return batch


class Sample(Struct, array_like=True, gc=False):
    """What the figures need of one result, small enough to be kept."""

    case: Case
    case_hash: int  # Of its repo and case, under any model.
    is_wild: bool
    mark: bytes
    time: int
    category: str | None  # None for a pass.
    unknown_cause: bool
    passed_raw: bool
    passed_post_repair: bool
    latency: int | None
    proof: int


class Results(Struct, gc=False):
    """Some results of one run that neither a rule nor a projection's key tells apart."""

    run_id: str
    repo: str
    mode: str
    branch: str | None
    scope: Scope | None
    commit: str | None
    planned: int | None
    day: int
    block: int
    first_position: int
    received_at: int = 0  # The latest.
    samples: list[Sample] = []
    cells: dict[CellKey, list[Sample]] = {}  # The same samples.
    counted: bool = True  # Its run is not retracted.
    judged: bool = False  # It is counted, `ci`, and on the main line.


Order = tuple[int, int, str]  # Its time capped at the time of receipt, its own time, and its id.
BEFORE_ALL: Order = (-1, -1, "")


class Record(NamedTuple):
    """A record in the log that is not an event. `order` sorts records as they take effect."""

    kind: str
    body: object
    position: int
    received_at: int
    order: Order


class Batch(NamedTuple):
    """A stretch of the log. It holds no event's text, and so takes little memory."""

    end: int  # Its last position.
    results: list[Results]
    records: list[Record]


def batch_of(entries: Iterable[tuple[int, Entry]]) -> Batch:
    """Takes each entry with its position, in the order of the log."""
    found: dict[object, Results] = {}
    records: list[Record] = []
    position = 0
    for position, entry in entries:
        received_at, time = entry.received_at or 0, entry.time
        at = time if time < received_at else received_at
        if not isinstance(entry, ParsedEvent):
            order = (at, time, entry.record_id)
            records.append(Record(entry.kind, entry.body, position, received_at, order))
            continue
        e = entry.event
        shared = (
            e.run_id, e.repo, e.mode, e.branch, e.run_scope, e.commit, e.run_planned,
            time // DAY, position // BLOCK,
        )  # fmt: skip
        if (results := found.get(shared)) is None:
            results = found[shared] = Results(*shared, position)
        if received_at > results.received_at:
            results.received_at = received_at
        mark = _MARK.pack(at, time, entry.identity[4:12], position << 8 | (e.outcome == "pass"))
        sample = _sample(e, mark, time)
        model, tool, host, _, persona = sample.case
        cell = tool, host, persona, model, e.tools_in_context, e.chunk_id, e.chunk_size
        results.samples.append(sample)
        results.cells.setdefault(cell, []).append(sample)
    return Batch(position, list(found.values()), records)


def read_batch(rows: Iterable[Row]) -> Batch:
    return batch_of((row.position, _entry(row)) for row in rows)


def case_of(event: Event) -> Case:
    return event.model, event.tool, event.target_host, event.case_id, event.persona


@lru_cache(maxsize=16_384)
def _known(repo: str, case: Case) -> tuple[Case, int]:
    """The case as first seen, so that its samples share their names, and its hash."""
    return case, short_hash((repo, *case[1:]))


def _sample(e: Event, mark: bytes, time: int) -> Sample:
    if e.case_source == "starter" or e.expect == "no-call":
        proof = NO_PROOF
    else:
        proof = ALONE if e.tools_in_context == 1 else AMONG_RIVALS
    case, case_hash = _known(e.repo, case_of(e))
    return Sample(
        case,
        case_hash,
        e.mode == "wild",
        mark,
        time,
        e.fail_category,
        e.fail_sub_category == "unknown-cause",
        (e.outcome_raw or e.outcome) == "pass",
        (e.outcome_post_repair or e.outcome) == "pass",
        None if e.latency_unmeasured else e.latency_ms,
        proof,
    )


def short_hash(names: tuple[object, ...]) -> int:
    """63 bits, which PostgreSQL's bigint holds."""
    return int.from_bytes(blake2b(msgpack.encode(names), digest_size=8).digest()) >> 1


def commit_key(repo: str, commit: str | None, run_id: str) -> int:
    """Runs that name no commit never share one."""
    return short_hash((repo, commit) if commit else (repo, None, run_id))


def _entry(row: Row) -> Entry:
    _, received_at, time, identity, kind, record_id, raw = row
    if kind == EVENT_KIND:
        return ParsedEvent(stored_event(raw), raw, identity, time, received_at)
    body = decode_body(kind, raw)
    return ParsedRecord(kind, record_id or "", body, raw, identity, time, received_at)


def mark_time(mark: bytes) -> int:
    return int.from_bytes(mark[:8])


def mark_position(mark: bytes) -> int:
    return int.from_bytes(mark[24:-1])


def mark_passed(mark: bytes) -> bool:
    return mark[-1] == 1
