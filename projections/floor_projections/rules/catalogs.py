"""Which of a repo's catalogs are in force, and which branch they name."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from floor_projections.items import time_of
from floor_projections.rules.runs import FORTNIGHT


class Listing(NamedTuple):
    repo: str
    rank: bytes
    position: int
    job: str
    commit_time: int | None
    sets_branch: bool
    branch: str | None


def in_force(catalogs: Iterable[Listing]) -> tuple[list[Listing], str | None]:
    """The latest comes last. They go by their commits, in the order of the main line."""
    placed, newest = [], 0
    for each in sorted(catalogs, key=attrgetter("rank")):
        newest = max(newest, each.commit_time or 0)
        placed.append((newest if each.commit_time is None else each.commit_time, each))
    jobs: dict[str, Listing] = {}
    branch = None
    for _, each in sorted(placed):
        jobs = {job: its for job, its in jobs.items() if each.job and job != each.job}
        jobs[each.job] = latest = each
        branch = each.branch if each.sets_branch else branch
    return [each for each in jobs.values() if _behind(each, latest) < FORTNIGHT], branch


def _behind(one: Listing, latest: Listing) -> int:
    if one.commit_time is None or latest.commit_time is None:
        return time_of(latest.rank) - time_of(one.rank)
    return latest.commit_time - one.commit_time
