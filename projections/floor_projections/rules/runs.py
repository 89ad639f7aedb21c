"""What a run counts for: whether it is finished, and whether it is on the main line."""

from collections.abc import Sequence

from msgspec import Struct

from floor_contract.times import DAY
from floor_projections.items import (
    CATEGORY,
    MARK,
    PASSED_POST_REPAIR,
    PASSED_RAW,
    POSITION,
    TIME,
    Results,
    key_of,
    time_of,
)

FORTNIGHT = 14 * DAY


class Slice(Struct, eq=False, gc=False):
    """The results of a run that share a job, model, mode, branch, scope and commit. Usually all."""

    id: int  # The position of the first to arrive.
    run_id: str
    repo: str
    job: str
    model: str
    mode: str
    branch: str
    scope: str
    commit: str
    line: int  # The key of its repo and model,
    series: int  # and of those with its job.
    commit_key: int

    total: int = 0
    passed: int = 0
    passed_raw: int = 0
    passed_post_repair: int = 0
    planned: int | None = None
    commit_time: int | None = None
    first: bytes = b"\xff"  # The mark of its earliest result.
    started_at: int = 2**62
    ended_at: int = 0
    received_at: int = 0
    day: int = 0  # Of `first`. The milestone's history counts all of it from that day.
    last_day: int = 0

    retracted: bool = False
    is_main: bool = False  # By its branch and scope.
    due: int | None = None  # How many results its job needs in this run.
    finished: bool = True
    place: bytes | None = None  # Sorts the commits of the main line. Null off it.
    on_line: bool = False  # It has a place, and is not retracted.
    is_whole: bool = False  # It is on the line, full, and has met a plan.
    # The place and day of the first whole run of its job on a later commit.
    superseded_by: bytes | None = None
    superseded_on: int | None = None

    @property
    def began(self) -> int:
        return time_of(self.first)

    @property
    def rank(self) -> bytes:
        """The one order of the main line's runs."""
        return (self.place or b"") + self.first

    @property
    def is_finished_and_full(self) -> bool:
        return self.finished and self.scope == "full"


def new_slice(results: Results) -> Slice:
    sent = results.sent
    line, series = key_of(sent.repo, sent.model), key_of(sent.repo, sent.model, sent.job)
    commit = key_of(sent.repo, sent.commit, "" if sent.commit else sent.run_id)
    return Slice(results.rows[0][POSITION], *sent, line, series, commit)


def add(run: Slice, results: Results) -> None:
    rows = results.rows
    times = [row[TIME] for row in rows]
    run.total += len(rows)
    run.passed += [row[CATEGORY] for row in rows].count(None)
    run.passed_raw += [row[PASSED_RAW] for row in rows].count(True)
    run.passed_post_repair += [row[PASSED_POST_REPAIR] for row in rows].count(True)
    if results.planned is not None:
        run.planned = max(run.planned or 0, results.planned)
    run.commit_time = least(run.commit_time, results.commit_time)
    run.first = min(run.first, *[row[MARK] for row in rows])
    run.started_at, run.ended_at = min(run.started_at, *times), max(run.ended_at, *times)
    run.received_at = max(run.received_at, results.received_at)
    run.day, run.last_day = run.began // DAY, run.ended_at // DAY


def judge(job: Sequence[Slice], retracted: bool, main_branch: str | None) -> None:
    """Takes the slices of one run, repo and job."""
    total = sum(run.total for run in job)
    due = max((run.planned for run in job if run.planned is not None), default=None)
    if due is not None and (total > due or job[0].job):  # Each model had the plan.
        due = min(due * len({run.model for run in job}), 2**62)
    branches = ("", main_branch) if main_branch else ("", "main", "master")
    for run in job:
        run.due, run.finished, run.retracted = due, total >= (due or 0), retracted
        run.is_main = run.scope in ("full", "partial") and run.branch in branches


def put(run: Slice, place: bytes | None) -> None:
    run.place = place
    run.on_line = place is not None and not run.retracted
    run.is_whole = run.on_line and run.is_finished_and_full and run.due is not None
    if not run.on_line:
        run.superseded_by = run.superseded_on = None


def least(one: int | None, other: int | None) -> int | None:
    return other if one is None else one if other is None else min(one, other)
