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
Logged = (
    Row | tuple[int, Entry]
)  # A record with its position, from the log or straight from its append.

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


class Result(Struct, gc=False):
    """An event in the log, with what several folds need of it worked out once."""

    event: Event
    sample: Sample
    cell: CellKey
    position: int
    received_at: int
    day: int
    counted: bool  # its run is not retracted
    judged: bool  # counted, `ci`, and on the main line


Order = tuple[int, int, str]  # Its time capped at the time of receipt, its own time, and its id.
BEFORE_ALL: Order = (-1, -1, "")


class Record(NamedTuple):
    """A record in the log that is not an event. `order` sorts records as they take effect."""

    kind: str
    body: object
    position: int
    received_at: int
    order: Order


def bundles(batch: Iterable[Logged], rules: Rules) -> tuple[list[list[Result]], list[list[Record]]]:
    """The batch's results and its other records, in lists whose items no projection's key parts."""
    results: defaultdict[object, list[Result]] = defaultdict(list)
    records: list[list[Record]] = []
    for logged in batch:
        position, entry = logged[0], logged[1] if len(logged) == 2 else _entry(logged)
        received_at, time = entry.received_at or 0, entry.time
        at = time if time < received_at else received_at
        if not isinstance(entry, ParsedEvent):
            order = (at, time, entry.record_id)
            records.append([Record(entry.kind, entry.body, position, received_at, order)])
            continue
        e = entry.event
        counted = not (rules.retracted and rules.is_retracted(e.run_id, e.repo))
        judged = counted and e.mode == "ci" and rules.is_main_line(e.repo, e.branch, e.run_scope)
        mark = _MARK.pack(at, time, entry.identity[4:12], position << 8 | (e.outcome == "pass"))
        cell = (
            e.tool,
            e.target_host,
            e.persona,
            e.model,
            e.tools_in_context,
            e.chunk_id,
            e.chunk_size,
        )
        day = time // DAY
        results[e.run_id, e.repo, e.mode, day, position // BLOCK, judged].append(
            Result(e, _sample(e, mark, time), cell, position, received_at, day, counted, judged)
        )
    return list(results.values()), records


def case_of(event: Event) -> Case:
    return event.model, event.tool, event.target_host, event.case_id, event.persona


def _sample(e: Event, mark: bytes, time: int) -> Sample:
    if e.case_source == "starter" or e.expect == "no-call":
        proof = NO_PROOF
    else:
        proof = ALONE if e.tools_in_context == 1 else AMONG_RIVALS
    return Sample(
        case_of(e),
        short_hash((e.repo, e.tool, e.target_host, e.case_id, e.persona)),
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


@lru_cache(maxsize=16_384)
def short_hash(names: tuple[object, ...]) -> int:
    """63 bits, which PostgreSQL's bigint holds."""
    return int.from_bytes(blake2b(msgpack.encode(names), digest_size=8).digest()) >> 1


def commit_key(repo: str, commit: str | None, run_id: str) -> int:
    """Runs that name no commit never share one."""
    return short_hash((repo, commit) if commit else (repo, None, run_id))


def results_of(rows: Iterable[Row]) -> list[Result]:
    """The rows' results, as if no run were retracted."""
    return [result for bundle in bundles(rows, Rules())[0] for result in bundle]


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
