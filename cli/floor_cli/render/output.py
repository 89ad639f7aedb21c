"""What commands print. Users' text stays text, on a terminal and in Markdown.

Results go to standard output; warnings and progress go to standard error.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

import msgspec
from rich import progress as bars
from rich.cells import cell_len
from rich.console import Console

from floor_contract.text import printable

_MARKUP = r"[\\`*_\[\]<>|~&$!#@:]|(?<=www)\."
_FIGURE = r"-|[-+]?[\d.,]+( ?(%|ms|s))?( to [\d.]+%)?|\d+/\d+"


def say(text: str = "") -> None:
    """Prints one line."""
    _write(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def caution(warning: str) -> None:
    warn(f"warning: {warning}")


def print_json(value: object) -> None:
    """Prints plain values or msgspec structs on one line, in ASCII."""
    print(json.dumps(msgspec.to_builtins(value)))


def print_lines(lines: Iterable[str]) -> None:
    """Prints lines that `table` or `Page` has already made safe."""
    for line in lines:
        _write(line)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, markdown: bool = False
) -> None:
    print_lines(table(header, rows, markdown=markdown))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, markdown: bool = False
) -> list[str]:
    """A table's lines. None shows as a dash, figures align right, and no cell is ever cut."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    is_figure = re.compile(_FIGURE).fullmatch
    right = [all(is_figure(row[column]) for row in cells) for column in range(len(header))]
    escape = markdown_text if markdown else printable
    grid = [[escape(cell) for cell in row] for row in [list(header), *cells]]
    if markdown:
        grid.insert(1, ["---:" if to_right else "---" for to_right in right])
        return [f"| {' | '.join(row)} |" for row in grid]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]

    def pad(cell: str, width: int, to_right: bool) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if to_right else cell + space

    return ["  ".join(map(pad, row, widths, right)).rstrip() for row in grid]


class Block(NamedTuple):
    """A part of a page. Only a table has a header, and rows of more than one cell."""

    kind: Literal["heading", "text", "bullets", "table"]
    rows: Sequence[Sequence[object]]
    header: Sequence[str] = ()


class Page:
    """Headings, sentences and tables. `lines` has them as plain text or as Markdown."""

    def __init__(self, markdown: bool = False) -> None:
        self._markdown = markdown
        self.blocks: list[Block] = []

    def heading(self, text: str) -> None:
        self.blocks.append(Block("heading", [[text]]))

    def text(self, text: str) -> None:
        self.blocks.append(Block("text", [[text]]))

    def bullets(self, items: Iterable[str]) -> None:
        if rows := [[item] for item in items]:
            self.blocks.append(Block("bullets", rows))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.blocks.append(Block("table", list(rows), header))

    @property
    def lines(self) -> list[str]:
        return lines_of(self.blocks, self._markdown)


def lines_of(blocks: Iterable[Block], markdown: bool) -> list[str]:
    escape = markdown_text if markdown else printable
    marks = {"heading": "### " if markdown else "", "text": "", "bullets": "- "}
    lines: list[str] = []
    for kind, rows, header in blocks:
        lines.append("")
        if kind == "table":
            lines += table(header, rows, markdown=markdown)
        else:
            lines += [marks[kind] + escape(str(text)) for (text,) in rows]
    return lines[1:]


def markdown_text(text: str) -> str:
    """The text on one line, where it can start no markup, link, mention or table cell."""

    def defuse(found: re.Match[str]) -> str:
        mark, after = found[0], found.string[found.end() : found.end() + 1]
        if mark in "@#":
            # GitHub links mentions and issue numbers after it has undone backslashes.
            return f"\\{mark}&#8203;"
        return mark if mark == ":" and after in ("", " ") else f"\\{mark}"

    return re.sub(_MARKUP, defuse, printable(text))


def percent(rate: float | None) -> str:
    """To one decimal, except that only all is 100.0% and only none is 0.0%."""
    if rate is None:
        return "-"
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(steps)`. Shows a bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda steps: None
        return
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda steps: bar.advance(task, steps)


def _write(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))
