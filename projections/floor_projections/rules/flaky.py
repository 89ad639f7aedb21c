"""Whether a case that changed its outcome is flaky, or only broke once and was fixed."""

from collections.abc import Hashable, Sequence

from floor_projections.items import mark_passed

WINDOW = 20


def flips(outcomes: bytes) -> int:
    """`outcomes` has a byte for each result, in order: 1 for a pass."""
    return outcomes.count(b"\0\1") + outcomes.count(b"\1\0")


def is_confirmed(outcomes: bytes, commits: Sequence[Hashable]) -> bool:
    """Takes a case's last `WINDOW` results, and the commit of each."""
    both_on_one_commit = len(set(zip(outcomes, commits, strict=True))) > len(set(commits))
    return flips(outcomes) >= (2 if both_on_one_commit else 4)


def window_of(history: Sequence[tuple[bytes, int]]) -> tuple[bytes, list[int]]:
    """The outcomes and commits of the last results, given each one's mark and commit."""
    last = history[-WINDOW:]
    return bytes([mark_passed(mark) for mark, _ in last]), [commit for _, commit in last]
