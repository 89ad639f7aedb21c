"""Batches that wait on disk for their server.

Each server has a folder, and each batch a file in it: a header line, then one event or record a
line. A file appears by rename, whole and synced, and goes only once the server has confirmed it.
A crash in between sends it twice, which the log takes as duplicates.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from floor_emitter.receipt import Line, Route

VERSION = 1


class _Header(msgspec.Struct):
    spool_version: int
    server: str
    route: Route
    count: int


class _Versioned(msgspec.Struct):
    spool_version: int


class Batch(NamedTuple):
    route: Route
    lines: list[Line]


class Unreadable(Exception):
    """A file that this release must not send."""


def default_root() -> Path:
    if chosen := os.environ.get("GRANITE_FLOOR_SPOOL_DIR"):
        return Path(chosen)
    # State, not cache: nothing here can be made again.
    state = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME")
    return Path(state or os.path.expanduser("~/.local/state"), "granite-floor", "spool")  # noqa: PTH111


class Spool:
    def __init__(self, server: str, root: str | os.PathLike[str] | None = None) -> None:
        self._server = server
        self._root = Path(root or default_root()).absolute()
        self.folder = self._root / blake2b(server.encode(), digest_size=12).hexdigest()

    def keep(self, batch: Batch) -> Path:
        """Returns the file's path once the batch would survive a power cut."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / f"{time.time_ns():020}-{os.urandom(6).hex()}.jsonl"
        partial = path.with_suffix(".partial")
        header = _Header(VERSION, self._server, batch.route, len(batch.lines))
        try:
            with partial.open("xb") as file:
                file.write(msgspec.json.encode(header) + b"\n")
                file.writelines(line.raw + b"\n" for line in batch.lines)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _sync(self.folder)
        _sync(self._root)
        return path

    def waiting(self) -> list[Path]:
        """The files, oldest first."""
        return _files(self.folder, "*.jsonl")

    def other_servers(self) -> list[str]:
        """The other servers for which something waits."""
        servers = set()
        for path in _files(self._root, "*/*.jsonl"):
            with suppress(OSError, ValueError), path.open("rb") as file:
                servers.add(msgspec.json.decode(file.readline(), type=_Header).server)
        return sorted(servers - {self._server})

    @contextmanager
    def claim(self, path: Path) -> Iterator[Batch | None]:
        """The file's batch, which no other process sends meanwhile; None if another has sent it."""
        try:
            file = path.open("rb")
        except FileNotFoundError:
            yield None
            return
        with file:
            if not _lock(file) or not path.exists():
                yield None
                return
            content = file.read()
            if sys.platform == "win32":
                file.close()  # An open file cannot be removed there.
            yield self._read(path, content)

    def _read(self, path: Path, content: bytes) -> Batch:
        first, *rest = content.split(b"\n")
        try:
            version = msgspec.json.decode(first, type=_Versioned).spool_version
            if version != VERSION:
                raise Unreadable(f"{path} is in spool format {version}; a newer release sends it")
            header = msgspec.json.decode(first, type=_Header)
        except ValueError:
            header = None
        if header and header.server != self._server:
            raise Unreadable(f"{path} is meant for {header.server}, and was left where it is")
        if header is None or len(rest) != header.count + 1 or rest.pop():
            aside = path.replace(f"{path}.damaged")
            raise Unreadable(f"{aside} is damaged; `granite-floor emit` sends its whole lines")
        return Batch(header.route, [Line(raw, f"{path}:{n}") for n, raw in enumerate(rest, 2)])


def _files(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def _lock(file: BinaryIO) -> bool:
    """The lock ends with its process. It only spares work, so we go on where there are none."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass
    return True


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Not every system can sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
