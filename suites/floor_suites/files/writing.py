"""Writes the files that a suite leaves behind. A failure is the user's to fix: `BadInput`."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from floor_contract.errors import BadInput


@contextmanager
def writing_to(path: Path | str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}{advice}") from None


def check_outputs(inputs: Iterable[Path | None], *outputs: Path | None) -> None:
    """Finds out now, and not after an hour of cases, that a file cannot be written."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise BadInput(f"{path} is named twice; each file that is written needs its own name")
        taken.add(path.resolve())
        nearest = nearest_existing(path)
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise BadInput(f"{path} cannot be written; name a file in a folder that you may write")


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())


def write(path: Path, content: bytes) -> None:
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, with a final line end. Raises `OSError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content + b"\n")
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
