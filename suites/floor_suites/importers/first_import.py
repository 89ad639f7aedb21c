"""What a second import must say as the first did, or its events would be conflicts.

The files give no commit or branch, and some give no time. The server knows what the first import
said; for when it cannot be asked, notes beside the spool remember it.
"""

import json
from contextlib import suppress
from pathlib import Path

from floor_contract.errors import FloorError
from floor_contract.times import format_time, now, parse_time
from floor_emitter import Client
from floor_emitter.spool import default_root
from floor_suites.importers.results import ImportedRun, default_run_id, digest, identities

Tested = tuple[str | None, str | None]  # A commit and its branch.
Stored = list[tuple[str, Tested] | None]  # For each result, its timestamp and what it tested.


def stored_results(client: Client | None, run: ImportedRun, run_id: str) -> Stored | None:
    """What the floor has of each of the run's results. None if it cannot be asked."""
    if client is None:
        return None
    try:
        found = {
            (e["repo"], e["tool"], e["case_id"], e["model"], e.get("trial") or 1): (
                e["timestamp"],
                (e.get("commit"), e.get("branch")),
            )
            for e in (row["event"] for row in client.rows("events", run_id=run_id))
        }
    except FloorError:
        return None
    return [found.get(identity) for identity in identities(run)]


def stand_in_time(
    run: ImportedRun, run_id: str, asked: str | None, stored: Stored | None, *, is_sent: bool
) -> str:
    """The first import's time if there was one, else the time asked for, else now."""
    current = format_time(now())
    untimed = next((n for n, result in enumerate(run.results) if result.timestamp is None), None)
    if untimed is None:
        return current
    note = _note(run_id)
    # Only a time that went to a floor binds; one from an import that sent nothing gives way.
    sent_note = note.with_suffix(".sent")
    time = None
    if stored is not None:
        time = first[0] if (first := stored[untimed]) else asked or current
    elif is_sent:
        time = _recall_time(sent_note)
    time = time or asked or _recall_time(note) or current
    _write(note, time)
    if is_sent:
        _write(sent_note, time)
    return time


def first_tested(
    run: ImportedRun, run_id: str, tested: Tested, stored: Stored | None
) -> list[Tested]:
    """For each result, the commit and branch that it was first sent with.

    A new result gets `tested`, so a pull request that reuses a run id never borrows main's name.
    """
    note = _note(run_id, default_run_id(run, None, None))
    if stored is None:
        with suppress(OSError, ValueError, TypeError):
            commit, branch = json.loads(note.read_text())
            tested = commit, branch
    each = [first[1] if first else tested for first in stored or [None] * len(run.results)]
    _write(note, json.dumps(each[0]))
    return each


def _note(*names: str) -> Path:
    return Path(default_root(), "imports-v1", digest(names)[:32])


def _write(note: Path, text: str) -> None:
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(text)


def _recall_time(note: Path) -> str | None:
    with suppress(OSError):
        return None if parse_time(time := note.read_text(errors="replace")) is None else time
    return None
