"""The folder `--out`. Work in progress stays hidden in it, until the model has its verdict."""

import fcntl
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from floor_contract.errors import BadInput
from floor_suites.files.writing import check_outputs, write, write_atomically, writing_to
from floor_suites.forge.lessons import Row

CARD = "README.md"
_WORK = ".forge"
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
        with writing_to(target := self.out / path.name):
            if target.is_dir():  # From a start that was killed at this point.
                shutil.rmtree(target)
            path.replace(target)


def check_out(out: Path) -> None:
    check_outputs([], out / CARD)
    names = sorted(each.name for each in out.iterdir()) if out.is_dir() else []
    if CARD in names or (names and _WORK not in names):
        raise BadInput(
            f"{out} already holds {', '.join(names[:5])}; give --out a new or empty folder"
        )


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
