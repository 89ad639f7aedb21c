"""The folder `--out`. Work in progress stays hidden in it, until the model has its verdict."""

import fcntl
import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.clipping import some
from floor_suites.files.writing import check_outputs, write, write_atomically, writing_to
from floor_suites.forge.lessons import Row

CARD = "README.md"
_WORK, _OURS = ".forge", "published"
_DATA = ("train.jsonl", "held-out.jsonl")


class Workshop:
    def __init__(self, out: Path) -> None:
        self.out, self.work = out, out / _WORK

    def begin(self, recipe: str) -> Path:
        """The folder of this recipe's progress. Any other recipe's is given up."""
        own = self.work / f"run-{recipe}"
        with writing_to(own):
            for other in set(self.work.glob("run-*")) - {own}:
                shutil.rmtree(other)
            own.mkdir(exist_ok=True)
        return own

    def write_data(self, train: Iterable[Row], held_out: Iterable[Row]) -> None:
        """First goes what an earlier start left in sight, which was made from other data."""
        with writing_to(self.out):
            for path in filter(_is_ours, _in_sight(self.out)):
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        for name, rows in zip(_DATA, (train, held_out), strict=True):
            write(self.work / name, "".join(f"{json.dumps(row)}\n" for row in rows).encode())
            self._publish(self.work / name)

    def finish(self, made: Iterable[Path], card: str) -> None:
        """Each file appears whole. The card comes last, and says that all are there."""
        for path in made:
            self._publish(path)
        with writing_to(self.out / CARD):
            write_atomically(self.out / CARD, card.encode())
            shutil.rmtree(self.work)

    def _publish(self, path: Path) -> None:
        write(self.work / _OURS / digest(path), b"")
        with writing_to(target := self.out / path.name):
            path.replace(target)


def digest(path: Path) -> str:
    """Of a file, or of all that is in a folder."""
    if path.is_dir():
        return hashlib.sha256(" ".join(map(digest, sorted(path.iterdir()))).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_out(out: Path) -> None:
    check_outputs([], out / CARD)
    with writing_to(out):
        if others := [path.name for path in _in_sight(out) if not _is_ours(path)]:
            raise BadInput(f"{out} already holds {some(others)}; give --out a new or empty folder")


def _in_sight(out: Path) -> list[Path]:
    return sorted(out.glob("[!.]*"))


def _is_ours(path: Path) -> bool:
    """An unfinished run wrote it, and nobody has changed it since."""
    ours = path.with_name(_WORK) / _OURS
    return ours.is_dir() and (ours / digest(path)).exists()


@contextmanager
def workshop(out: Path) -> Iterator[Workshop]:
    shop = Workshop(out)
    write(shop.work / ".gitignore", b"*\n")
    with (shop.work / ".gitignore").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"another forge is at work in {out}") from None
        check_out(out)
        yield shop
