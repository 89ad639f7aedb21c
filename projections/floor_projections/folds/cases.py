"""Bounded state for each case under each model: its last results, and its streak of fails."""

from typing import Any

from msgspec import Struct

from floor_projections.items import MARK_BYTES, Result, Rules, commit_key, results_of
from floor_projections.projection import Key, Projection
from floor_projections.rules.flaky import WINDOW, flips
from floor_store.database import Connection
from floor_store.read import events_where, read_pages

_KEPT_BYTES = MARK_BYTES + 8

_KEY = {
    "repo": "text",
    "tool": "text",
    "target_host": "text",
    "case_id": "text",
    "persona": "text",
    "model": "text",
    "mode": "text",
}


class CaseHistory(Struct, array_like=True, gc=False):
    """All but `latest` is about judged results: `ci`, on the main line."""

    latest: bytes = b""
    window: bytes = b""  # The last results, in order, end to end: each a mark and its commit.
    last_pass: bytes = b""
    streak: int | None = 0  # The fails since then. None until `recount` has run.
    first_fail: bytes = b""


def _kept(window: bytes) -> list[bytes]:
    return [window[at : at + _KEPT_BYTES] for at in range(0, len(window), _KEPT_BYTES)]


def marks_of(window: bytes) -> list[bytes]:
    return [each[:MARK_BYTES] for each in _kept(window)]


def outcomes_of(window: bytes) -> bytes:
    """A byte for each result: 1 for a pass."""
    return window[MARK_BYTES - 1 :: _KEPT_BYTES]


def commits_of(window: bytes) -> list[bytes]:
    return [each[MARK_BYTES:] for each in _kept(window)]


def _key(result: Result) -> Key | None:
    if not result.counted:
        return None
    e = result.event
    return (e.repo, e.tool, e.target_host, e.case_id, e.persona, e.model, e.mode)


def _fold(case: CaseHistory, results: list[Result]) -> None:
    for result in results:
        mark = result.mark
        if mark > case.latest:
            case.latest = mark
        if not result.judged:
            continue
        if mark > case.last_pass:
            if result.passed:
                _end_streak(case, mark)
            elif case.streak is not None:
                case.first_fail = min(case.first_fail, mark) if case.streak else mark
                case.streak += 1
        e = result.event
        kept = mark + commit_key(e.repo, e.commit, e.run_id).to_bytes(8)
        if kept > case.window[-_KEPT_BYTES:]:
            window = case.window + kept
        else:
            window = b"".join(sorted([*_kept(case.window), kept]))
        case.window = window[-WINDOW * _KEPT_BYTES :]


def _end_streak(case: CaseHistory, passed: bytes) -> None:
    """Takes out of the streak the fails before this pass, which may have come late."""
    case.last_pass = passed
    if case.streak == 0 or (case.streak is not None and passed < case.first_fail):
        return
    if passed < case.window[:MARK_BYTES]:
        case.streak = None  # It falls among fails that have left the window.
    else:
        _start_streak(case, [mark for mark in marks_of(case.window) if mark > passed])


def _start_streak(case: CaseHistory, fails: list[bytes]) -> None:
    case.streak, case.first_fail = len(fails), min(fails, default=b"")


async def recount(
    connection: Connection, key: Key, case: CaseHistory, rules: Rules, upto: int
) -> None:
    """Counts the streak from the case's events in the log, up to that position."""
    where = events_where(**dict(zip(_KEY, key, strict=True))).add("position <= ?", upto)
    fails: list[bytes] = []
    async for rows in read_pages(connection, where):
        results = [r for r in results_of(rows, rules) if r.judged and _key(r) == key]
        fails += [result.mark for result in results if result.mark > case.last_pass]
    _start_streak(case, fails)


def _derive(key: Key, case: CaseHistory) -> tuple[Any, ...]:
    return case.latest, flips(outcomes_of(case.window))


CASES = Projection(
    "cases",
    _KEY,
    _key,
    CaseHistory,
    _fold,
    columns={"latest": "bytea", "flips": "int"},
    derive=_derive,
    indexes=["repo, tool"],
    finer_than_bundles=True,
)
