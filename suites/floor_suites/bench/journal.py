"""Every raw reply, on disk before it is used. A run resumes from it, and is compared by it."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Literal

import msgspec

from floor_contract.errors import BadInput
from floor_contract.records.reports.bench import Agreement
from floor_contract.times import format_time, now
from floor_suites.files.writing import write_atomically, writing_to
from floor_suites.runtimes import Message, Reply

REPLIES: Final = "replies.jsonl"
REPORT: Final = "report.json"
_EARLIER: Final = "earlier"
_ADVICE: Final = "; give another --out"


class Header(msgspec.Struct, frozen=True):
    """The first line. Replies from runs whose `conditions` differ are never mixed."""

    journal_version: Literal[1]
    started_at: str
    conditions: dict[str, Any]


class Request(msgspec.Struct, frozen=True):
    """`by` is empty for the model under test; for a judge, it tells that judge from others."""

    role: Literal["model", "judge", "yardstick"]
    by: str
    label: str
    messages: list[Message]
    temperature: float
    seed: int
    max_tokens: int

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(msgspec.to_builtins(self)).encode()).hexdigest()


class Exchange(msgspec.Struct, frozen=True):
    at: str
    request: Request
    reply: Reply


@dataclass
class Journal:
    """Of two entries for one request, the later stands."""

    path: Path
    header: Header
    entries: dict[str, Exchange] = field(default_factory=dict)
    is_on_disk: bool = False

    @property
    def updated_at(self) -> str:
        return max((entry.at for entry in self.entries.values()), default=self.header.started_at)

    def find(self, request: Request) -> Reply | None:
        entry = self.entries.get(request.key)
        return entry.reply if entry else None

    def add(self, request: Request, reply: Reply) -> None:
        entry = Exchange(format_time(now()), request, reply)
        lines: list[object] = [entry]
        with writing_to(self.path, _ADVICE):
            if not self.is_on_disk:
                _set_aside(self.path.parent)
                lines.insert(0, self.header)
            with self.path.open("a", encoding="ascii") as file:
                file.writelines(f"{json.dumps(msgspec.to_builtins(line))}\n" for line in lines)
                file.flush()
                os.fsync(file.fileno())
        self.is_on_disk = True
        self.entries[request.key] = entry

    def compared_with(self, earlier: "Journal") -> Agreement:
        ours, theirs = self.header.conditions, earlier.header.conditions
        pairs = [
            (entry, earlier.entries[key])
            for key, entry in self.entries.items()
            if entry.request.role != "yardstick"
            and key in earlier.entries
            and not (entry.reply.overflow or earlier.entries[key].reply.overflow)
        ]
        return Agreement(
            earlier_started_at=earlier.header.started_at,
            changed=[name for name in ours if ours[name] != theirs.get(name)],
            compared=len(pairs),
            differing=[new.request.label for new, old in pairs if new.reply.text != old.reply.text],
        )


def folder_name(model: str) -> str:
    """A name that stays inside its parent and is no other model's, even where case is ignored."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", model.lower()).strip(".-")[:80]
    if plain == model and not model.endswith(".md"):
        return plain
    return f"{plain or 'model'}-{hashlib.sha256(model.encode(errors='replace')).hexdigest()[:6]}"


@contextmanager
def open_journal(folder: Path, conditions: Mapping[str, Any], *, resume: bool) -> Iterator[Journal]:
    """Without `resume`, a run already in the folder moves aside when the first reply comes."""
    with writing_to(folder, _ADVICE):
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / ".lock").open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"another run is writing to {folder}; give another --out") from None
        kept = _resumed(folder / REPLIES, conditions) if resume else None
        yield kept or Journal(folder / REPLIES, Header(1, format_time(now()), dict(conditions)))


def read_journal(path: Path) -> Journal | None:
    """None if there is none. A last line that a crash cut short is left out."""
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    journal = None
    for number, line in enumerate(lines, 1):
        try:
            if journal is None:
                journal = Journal(path, msgspec.convert(json.loads(line), Header), is_on_disk=True)
            elif line.strip():
                entry = msgspec.convert(json.loads(line), Exchange)
                journal.entries[entry.request.key] = entry
        except (ValueError, msgspec.ValidationError) as error:
            raise BadInput(
                f"{path}:{number}: this is no line of a benchmark's replies that this version "
                f"reads ({error}); remove it, or start afresh"
            ) from None
    return journal


def previous_run(folder: Path) -> Journal | None:
    """The run that last moved aside in this folder, if it can be read."""
    latest = max(folder.glob(f"{_EARLIER}/*/{REPLIES}"), default=None)
    try:
        return read_journal(latest) if latest else None
    except BadInput:
        return None


def save(path: Path, content: bytes) -> None:
    """Writes a report or the summary into a run's folder."""
    with writing_to(path, _ADVICE):
        write_atomically(path, content)


def _resumed(path: Path, conditions: Mapping[str, Any]) -> Journal | None:
    journal = read_journal(path)
    if journal is None:
        return None
    was = journal.header.conditions
    if changes := [
        f"{k} was {was.get(k)}, is {v}" for k, v in conditions.items() if was.get(k) != v
    ]:
        raise BadInput(
            f"{path} cannot be resumed, as its replies would not be comparable: "
            f"{'; '.join(changes)}. Restore that, or leave out --resume."
        )
    with writing_to(path, _ADVICE):
        os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
    return journal


def _set_aside(folder: Path) -> None:
    if files := [folder / name for name in (REPORT, REPLIES) if (folder / name).exists()]:
        taken = (int(run.name) for run in folder.glob(f"{_EARLIER}/*") if run.name.isdecimal())
        target = folder / _EARLIER / f"{max(taken, default=0) + 1:04}"
        target.mkdir(parents=True)
        for file in files:
            file.rename(target / file.name)
