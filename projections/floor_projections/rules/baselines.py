"""Picks each case's baseline among earlier results, and says what has changed since."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from floor_contract.event import Persona
from floor_projections.items import time_of
from floor_projections.rules.runs import FORTNIGHT, Slice


class Outcome(Struct, gc=False):
    """One result, as the gate sees it."""

    run: Slice
    case: int
    position: int
    passed: bool
    mark: bytes
    prompt_hash: str | None
    expect_hash: str | None
    tool: str
    target_host: str
    case_id: str
    persona: Persona


ByCase = Mapping[int, list[Outcome]]


class Pair(NamedTuple):
    """A case's results in the job where it changed, and the result that stands for its baseline."""

    now: list[Outcome]
    before: Outcome | None
    renamed: Outcome | None = None  # Of a removed case: the new one that took its baseline.


@dataclass
class Changes:
    """Of one repo and model, over the jobs of a run. Cases go by their keys."""

    baselines: dict[int, Outcome] = field(default_factory=dict)  # One result stands for each.
    series: set[tuple[int, int, bool]] = field(default_factory=set)  # With whether it regressed.
    regressed: dict[int, Pair] = field(default_factory=dict)
    fixed: dict[int, Pair] = field(default_factory=dict)
    changed: dict[int, Pair] = field(default_factory=dict)
    new_failing: dict[int, Pair] = field(default_factory=dict)
    unchecked: dict[int, str] = field(default_factory=dict)  # Of those, with a run that passed it.
    removed: dict[int, Pair] = field(default_factory=dict)
    removed_passing: bool = False
    weakened: int = 0  # How many of the changed ones passed before.
    # Prompts: passing ones that were removed, new ones that pass, and those with a baseline.
    lost: set[object] = field(default_factory=set)
    passing: set[object] = field(default_factory=set)
    kept: set[object] = field(default_factory=set)
    merged: int = 0  # Those that were lost because several cases now ask the same.
    jobs_not_run: set[str] = field(default_factory=set)  # Of those under the peer's run id.
    not_run: int = 0  # Of the `peer_cases` of a partial run.
    peer_cases: int = 0
    age: int = 0  # Of the oldest baseline.
    has_newer_baseline: bool = False


def by_case(outcomes: Iterable[Outcome]) -> dict[int, list[Outcome]]:
    found = defaultdict(list)
    for each in outcomes:
        found[each.case].append(each)
    return dict(found)


def of_job(latest: list[Outcome], job: str) -> list[Outcome]:
    """Takes each job's latest commit. The job's own counts, or else the latest of all."""
    its = [each for each in latest if each.run.job == job] or latest
    place = max((each.run.place or b"" for each in its), default=b"")
    return [each for each in its if (each.run.place or b"") == place]


def may_be_a_pull_requests(baseline: list[Outcome]) -> bool:
    return any(not (each.passed or each.run.branch) for each in baseline)


def has_passed_lately(baseline: list[Outcome], head: Slice) -> bool:
    return any(each.passed and head.began - time_of(each.mark) < FORTNIGHT for each in baseline)


def with_own_commit(
    earlier: list[Outcome], own: list[Outcome], now: list[Outcome], job: str
) -> list[Outcome]:
    """A retry must fail again, so its commit's own runs count only by what they passed."""
    if earlier and earlier[0].run.job == job != own[0].run.job:
        return earlier
    if not _all_pass(now) and (clean := _clean_runs(own)):
        return [each for each in own if each.run in clean]
    return earlier or (own if _any_passes(own) else [])


def likeliest_peer(baselines: ByCase) -> Slice | None:
    """The run that gives the most of these baselines."""
    counts = Counter(run for its in baselines.values() for run in {each.run for each in its})
    return max(counts, key=lambda run: (counts[run], run.rank), default=None)


def compare(found: Changes, head: Slice, cases: ByCase, missing: ByCase, baselines: ByCase) -> None:
    """Adds one job of the run. `missing` are the cases of its peer that the run lacks."""
    moved = _moves([case for case in cases.items() if not baselines.get(case[0])], missing)
    takers = Counter(moved.values())
    asked, asks = set(), set()
    for case, now in cases.items():
        if not (before := baselines.get(moved.get(case, case))):
            if _all_pass(now):
                found.passing.add(_prompt(now[0]))
            else:
                found.new_failing[case] = Pair(now, None)
            continue
        found.kept.add(_prompt(now[0]))
        best = found.baselines[case] = _best(before)
        if best.passed and best.prompt_hash and now[0].prompt_hash:
            asked.add(_prompt(best))
            asks.add(_prompt(now[0]))
        found.age = max(found.age, head.began - best.run.began)
        expected = [{each.expect_hash for each in its} - {None} for its in (now, before)]
        if all(expected) and (
            expected[0] - expected[1] or best.expect_hash not in {None, *expected[0]}
        ):
            found.changed[case] = Pair(now, best)
            found.weakened += best.passed
            found.has_newer_baseline |= _is_newer(best.run, head)
        elif _all_pass(now) and not best.passed and takers[moved.get(case, case)] < 2:
            found.fixed[case] = Pair(now, best)
        broke = not _all_pass(now) and bool(
            _clean_runs(before) or (best.passed and not _any_passes(now))
        )
        found.series.add((case, best.run.series, broke))
        if broke:
            found.regressed[case] = Pair(now, best)
            found.has_newer_baseline |= _is_newer(best.run, head)
    passing = [case for case in missing if _any_passes(baselines.get(case, ()))]
    for case in found.regressed:  # In another job.
        found.fixed.pop(case, None)
    found.has_newer_baseline |= any(_is_newer(missing[case][0].run, head) for case in passing)
    found.merged = max(found.merged, len(asked) - len(asks))
    heirs = {old: cases[new][0] for new, old in moved.items()}
    for case, its in missing.items():
        found.removed[case] = Pair([], _best(baselines.get(case) or its), heirs.get(case))
    found.removed_passing |= bool(passing)
    found.lost |= {_prompt(missing[case][0]) for case in passing if case not in takers}


def compare_stand_in(
    found: Changes, head: Slice, cases: ByCase, had: ByCase, whole_run: ByCase | None
) -> None:
    """`had` is no baseline, but shows what a job with no peer has broken, removed or changed."""
    broken = [case for case in cases.keys() & found.new_failing if _any_passes(had.get(case, ()))]
    found.unchecked |= {case: had[case][0].run.run_id for case in broken}
    other = next(iter(had.values()))[0].run
    # With no job named, it may be another suite's. And a branch is free to edit its own cases.
    is_its_own = head.job or (not other.on_line and had.keys() & cases)
    if whole_run is None or head.is_main or not is_its_own or other.branch == head.branch:
        return
    its = Changes()
    compare(its, head, cases, {case: had[case] for case in had.keys() - whole_run.keys()}, had)
    found.removed |= its.removed
    found.changed |= its.changed
    found.lost |= its.lost
    found.kept |= its.kept
    found.merged = max(found.merged, its.merged)
    found.weakened += its.weakened


def _best(baseline: list[Outcome]) -> Outcome:
    clean = _clean_runs(baseline)
    return max(baseline, key=lambda e: (e.run in clean, e.passed, e.run.rank, e.mark))


def _is_newer(run: Slice, head: Slice) -> bool:
    return head.commit_time is not None and (run.commit_time or 0) > head.commit_time


def _moves(new: Collection[tuple[int, list[Outcome]]], missing: ByCase) -> dict[int, int]:
    """Each new case that is a missing one under another name, with that one."""
    known: defaultdict[object, set[int]] = defaultdict(set)
    for case, its in missing.items():
        for sign in _signs(its[0]):
            known[sign].add(case)
    moves = {}
    for case, its in new:
        if alone := next((known[sign] for sign in _signs(its[0]) if len(known[sign]) == 1), None):
            [moves[case]] = alone
    return moves


def _signs(outcome: Outcome) -> list[object]:
    asks, persona = outcome.prompt_hash, outcome.persona
    return [*([asks, (asks, persona, None)] if asks else []), (outcome.case_id, persona)]


def _prompt(outcome: Outcome) -> object:
    return (
        outcome.tool,
        outcome.target_host,
        outcome.persona,
        outcome.prompt_hash or outcome.case_id,
    )


def _clean_runs(outcomes: list[Outcome]) -> set[Slice]:
    return {each.run for each in outcomes} - {each.run for each in outcomes if not each.passed}


def _all_pass(outcomes: Iterable[Outcome]) -> bool:
    return all(each.passed for each in outcomes)


def _any_passes(outcomes: Iterable[Outcome]) -> bool:
    return any(each.passed for each in outcomes)
