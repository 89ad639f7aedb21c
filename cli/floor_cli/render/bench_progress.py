"""A benchmark's progress and time left: a bar on a terminal, else a line a minute."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
    estimate, started = Estimate(total), time.monotonic()
    with _bar(total) if sys.stderr.isatty() else _lines() as show, ExitStack() as on_exit:
        # A CI job that is cancelled keeps what it had, as Ctrl-C does.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        on_exit.callback(signal.signal, signal.SIGTERM, before)

        def advance(effort: float, asked: bool) -> None:
            estimate.advance(effort, asked)
            show(estimate.done, estimate.words(time.monotonic() - started))

        yield advance


@contextmanager
def _bar(total: float) -> Iterator[Callable[[float, str], None]]:
    columns = ("bench", BarColumn(), TimeElapsedColumn(), "{task.description}")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, words: bar.update(task, completed=done, description=words)


@contextmanager
def _lines() -> Iterator[Callable[[float, str], None]]:
    last = time.monotonic()

    def show(_: float, words: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            warn(f"bench: {words}")

    yield show
