"""Finds each case of a run a baseline among the main line's runs, and says what changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from floor_projections.items import Case
from floor_projections.rules.main_line import MainRun


class Baseline(NamedTuple):
    run_id: str
    passed: bool


class Precedent(NamedTuple):
    """What a run is held against."""

    baselines: dict[Case, Baseline]
    peer: MainRun | None  # The run whose cases it should still have.


class Changes(NamedTuple):
    bases: Counter[str]  # How many baselines each run gave.
    regressed: set[Case]
    fixed: set[Case]
    new_failing: set[Case]
    removed: set[Case]
    removed_passing: bool
    perhaps_renamed: bool  # The new failing cases may be passing ones under other names.


def from_base(head: MainRun, base: MainRun) -> Precedent:
    baselines = {case: Baseline(base.run_id, case not in base.fails) for case in base.roster.proof}
    return Precedent(baselines, base if head.is_full else None)


def from_main_line(head: MainRun, runs: Sequence[MainRun]) -> Precedent:
    """`runs` are the repo's main-line runs in order of time, with `head` if it is one of them."""
    on_main_line = any(run.run_id == head.run_id for run in runs)
    baselines: dict[Case, Baseline] = {}
    peer, best_fit = None, (-1, 0, False)
    case_ids = {case[3:] for case in head.roster.proof}
    seen = set()
    for run in reversed(_earlier(head, runs)):
        is_own = on_main_line and run.commit == head.commit
        if not is_own and run.roster in seen:
            continue
        seen |= set() if is_own else {run.roster}
        cases = run.roster.proof.keys()
        for case in cases - baselines.keys() - (run.fails.keys() if is_own else set()):
            baselines[case] = Baseline(run.run_id, case not in run.fails)
        shared = len(cases & head.roster.proof.keys())
        # The first try of this very job would show nothing as removed, and so hide a rename.
        is_first_try = is_own and shared == len(cases)
        # A job whose tools were all renamed is known by its case ids. A run that was cancelled
        # lacks cases, so it gives way to one that ended.
        namesakes = 0 if shared else len(case_ids & {case[3:] for case in cases})
        fit = (shared, namesakes, run.met_plan)
        if head.is_full and run.is_full and cases and not is_first_try and fit > best_fit:
            peer, best_fit = run, fit
    return Precedent(baselines, peer)


def start_of(head: MainRun, runs: Sequence[MainRun]) -> tuple[int, int]:
    """When the head's commit was first run: by the clock, and by the order of the log."""
    own = [head, *(run for run in runs if run.commit == head.commit)]
    return min(run.began for run in own), min(run.first_position for run in own)


def _earlier(head: MainRun, runs: Sequence[MainRun]) -> list[MainRun]:
    """The runs that may give a baseline, in the order of their commits' first runs."""

    def is_before(run: MainRun, began: int, position: int) -> bool:
        return run.began < began or run.first_position < position

    start = start_of(head, runs)
    places = {run.commit: run.latest for run in reversed(runs)}
    commits = {head.commit} | {run.commit for run in runs if is_before(run, *start)}
    earlier = [
        run
        for run in runs
        if run.commit in commits
        and run.run_id != head.run_id
        and is_before(run, head.began, head.first_position)
    ]
    return sorted(earlier, key=lambda run: places[run.commit])


def changes(head: MainRun, precedent: Precedent) -> Changes:
    known, peer = precedent
    cases = head.roster.proof.keys()
    removed = peer.roster.proof.keys() - cases if peer else set()
    passing = {case for case in removed if case in known and known[case].passed}
    namesakes: defaultdict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in removed:
        namesakes[case[3:]].append(case)
    # A new case with the case_id and persona of just one removed case is that case, moved.
    moved = {
        case: namesakes[case[3:]][0]
        for case in cases - known.keys()
        if len(namesakes[case[3:]]) == 1
    }
    baselines = {case: known[was] for case in cases if (was := moved.get(case, case)) in known}
    new_failing = head.fails.keys() - baselines.keys()
    # Where the old tool is still there, a namesake under another one may be chance.
    lost = passing - {was for was in moved.values() if was[:3] not in head.roster.cases_of}
    lost_failing = removed - passing - set(moved.values())
    # Where several new cases take one failure for their baseline, none is known to fix it.
    takers = Counter(moved.values())
    fixed = {case for case, was in baselines.items() if not (was.passed or case in head.fails)}
    return Changes(
        bases=Counter(baseline.run_id for baseline in baselines.values()),
        regressed={case for case, was in baselines.items() if was.passed and case in head.fails},
        fixed={case for case in fixed if takers[moved.get(case, case)] < 2},
        new_failing=new_failing,
        removed=removed,
        removed_passing=bool(passing),
        perhaps_renamed=bool(lost) and len(new_failing) > len(lost_failing),
    )
