"""What a case's results on the main line say of it."""

from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile
from operator import attrgetter

from msgspec import Struct

from floor_projections.items import time_of
from floor_projections.rules.runs import FORTNIGHT, Slice

WINDOW = 20
KEPT_RUNS = 5


class Result(Struct, order=True, gc=False):
    """Results sort in the order of the main line."""

    rank: bytes
    mark: bytes
    position: int
    passed: bool
    worth: int
    prompt_hash: str | None
    run: Slice


class Case(Struct, gc=False):
    tool_key: int
    case_key: int
    series: int
    repo: str
    tool: str
    target_host: str
    case_id: str
    persona: str
    model: str
    job: str

    # What its tool's standing needs. These and the next go by the results that count.
    runs: list[int] = []  # Its last runs, the latest first, and its last finished full one.
    last_at: int = 0
    is_failing: bool = False
    worth: int = 0
    prompt_hash: str | None = None

    streak: int = 0
    failing_since: int | None = None
    position: int | None = None  # Of its latest fail.
    onset: bytes | None = None  # Its first fail since a run in which all its trials passed.
    onset_position: int | None = None
    is_new: bool = False  # That was the run before its last fail's.
    has_passed: bool = False  # In a run before that of its latest fail.

    recent: list[int] = []  # The positions of its last results, and a byte for each: 1 for a pass.
    outcomes: bytes = b""
    flips: int = 0
    confirmed: bool = False
    seen_at: int = 0

    is_gone: bool = False
    worth_now: int = 0  # Its worth, unless later runs have left it behind.
    is_shown: bool = False  # It stands for its namesakes in the other jobs.


def counting(results: Iterable[Result]) -> list[Result]:
    """A pass in an unfinished run cures nothing and proves nothing."""
    return [each for each in results if each.run.finished or not each.passed]


def judge(case: Case, counted: Sequence[Result], most_runs: int) -> None:
    """Sets what its tool's standing needs."""
    runs: list[int] = []
    run, has_full, worth, last = None, False, 0, counted[-1]
    for each in reversed(counted):
        if each.run is not run:
            if has_full and len(runs) >= most_runs:
                break
            run = each.run
            has_full = has_full or run.is_finished_and_full
            if len(runs) < most_runs or has_full:
                runs.append(run.id)
        if run is last.run and each.worth > worth:
            worth = each.worth
    case.runs, case.worth, case.is_failing = runs, worth, bool(_standing_fails(counted))
    case.last_at, case.prompt_hash = time_of(last.mark), last.prompt_hash


def describe(case: Case, results: Sequence[Result]) -> None:
    """Sets what the lists of cases show."""
    recent, counted = results[-WINDOW:], counting(results)
    case.recent, case.seen_at = [each.position for each in recent], time_of(results[-1].mark)
    case.outcomes = bytes([each.passed for each in recent])
    case.flips, case.confirmed = flakiness(recent)
    if fails := _standing_fails(counted):
        streak = list(takewhile(lambda each: not each.passed, reversed(counted))) or fails
        case.streak, case.failing_since = len(streak), time_of(streak[-1].mark)
        runs = _runs_until(counted, fails[0])
        failed = list(takewhile(lambda run: not _is_clean(run), runs))
        onset = next(each for each in failed[-1] if not each.passed)
        case.position, case.onset_position = fails[0].position, onset.position
        case.onset, case.is_new = onset.rank + onset.mark, len(failed) == 1 < len(runs)
        case.has_passed = any(each.passed for run in runs[1:] for each in run)


def is_enough(results: Sequence[Result], day: int | None, most_runs: int) -> bool:
    """Whether older results could change nothing that is said of the case from that day on.

    With no day, only its flakiness is asked.
    """
    if day is None or len(results) < WINDOW:
        return len(results) >= WINDOW
    counted = counting(results)
    runs = {each.run for each in counted if each.run.day <= day}
    fails = _standing_fails(counted)
    return (
        len(runs) >= most_runs
        and any(run.is_finished_and_full for run in runs)
        and (not fails or any(map(_is_clean, _runs_until(counted, fails[0]))))
    )


def flakiness(results: Sequence[Result]) -> tuple[int, bool]:
    """How often the outcome flips, and whether that is more than breaking once and being fixed."""
    outcomes = bytes([each.passed for each in results])
    flips = outcomes.count(b"\0\1") + outcomes.count(b"\1\0")
    seen = {(each.run.place, each.passed) for each in results} if flips >= 2 else set()
    return flips, flips >= 4 or len(seen) > len({place for place, _ in seen})


def _standing_fails(counted: Sequence[Result]) -> list[Result]:
    """Its fails on its latest commit, the latest first. Only two weeks of passes outlive one."""
    fails = []
    for each in reversed(counted):
        last = counted[-1]
        if each.run.place != last.run.place:
            break
        if not each.passed and (
            each.run is last.run or time_of(last.mark) - time_of(each.mark) < FORTNIGHT
        ):
            fails.append(each)
    return fails


def _runs_until(counted: Sequence[Result], last: Result) -> list[list[Result]]:
    """The results by run, from the run of `last` backwards."""
    earlier = (each for each in counted if each.rank <= last.rank)
    return [list(run) for _, run in groupby(earlier, attrgetter("run"))][::-1]


def _is_clean(run: Iterable[Result]) -> bool:
    return all(each.passed for each in run)
