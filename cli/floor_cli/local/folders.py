"""Where data lives, and the lock that gives a data folder to one process."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from floor_contract.errors import BadInput

_NAME = "granite-floor"


class FolderInUse(BadInput):
    """Another live process holds the data folder."""


def default_data_dir() -> Path:
    if os.geteuid() == 0 and not os.environ.get("XDG_DATA_HOME"):
        return Path("/var/lib", _NAME)
    return platformdirs.user_data_path(_NAME)


def open_private(path: Path, flags: int) -> int:
    """Opens a file, making it for its owner's eyes only if it is new."""
    return os.open(path, flags | os.O_CREAT, 0o600)


def try_lock(descriptor: int) -> bool:
    """Takes a lock that the kernel frees when the last process that shares it ends."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(data_dir: Path) -> Iterator[None]:
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        descriptor = open_private(data_dir / "lock", os.O_RDWR)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise BadInput(
            f"cannot keep data in {data_dir}: {cause}; give another --data-dir"
        ) from None
    try:
        if not try_lock(descriptor):
            holder = os.read(descriptor, 20).decode(errors="replace").strip() or "unknown"
            raise FolderInUse(
                f"the data folder {data_dir} is in use by another granite-floor "
                f"(process {holder}); stop that one, or give another --data-dir"
            )
        os.ftruncate(descriptor, 0)
        os.write(descriptor, b"%d\n" % os.getpid())
        yield
    finally:
        os.close(descriptor)
