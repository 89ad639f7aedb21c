"""A benchmark's progress and time left: a bar on a terminal, else a line a minute."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn

from floor_cli.render.output import warn
from floor_suites.bench.measure import Advance

_SECONDS_BETWEEN_LINES = 60


@dataclass
class Estimate:
    """Replies kept from an earlier run count as done, but say nothing of the pace."""

    total: float
    done: float = 0
    timed: float = 0

    def advance(self, effort: float, asked: bool) -> None:
        self.done += effort
        self.timed += effort if asked else 0

    def words(self, elapsed: float) -> str:
        share = f"{self.done / self.total:.0%} done"
        if not self.timed:
            return share
        seconds = round((self.total - self.done) * elapsed / self.timed)
        hours, minutes = divmod(round(seconds / 60), 60)
        left = f"{hours} h {minutes} min" if hours else f"{minutes} min"
        return f"{share}, about {f'{seconds} s' if seconds < 90 else left} left"


@contextmanager
def progress(total: float) -> Iterator[Advance]:
    estimate, on_terminal = Estimate(total), sys.stderr.isatty()
    started = last_line = time.monotonic()
    columns = ("bench", BarColumn(), TimeElapsedColumn(), "{task.description}")
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("", total=total)

    def advance(effort: float, asked: bool) -> None:
        nonlocal last_line
        estimate.advance(effort, asked)
        words = estimate.words((now := time.monotonic()) - started)
        bar.update(task, completed=estimate.done, description=words)
        if not on_terminal and now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            warn(f"bench: {words}")

    with bar if on_terminal else nullcontext():
        yield advance
