"""The summary that GitHub Actions shows for a step."""

import os
from collections.abc import Iterator
from pathlib import Path

from floor_cli.render.output import Block, Page, lines_of, warn

_MOST_BYTES = 1024 * 1024  # GitHub drops all of a step's summary if it is longer.


def add_to_job_summary(page: Page) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as summary:
                summary.write(_fitted(page, _MOST_BYTES - summary.tell()))
        except OSError as error:
            warn(f"{path}: the job's summary cannot be written: {error.strerror}")


def _fitted(page: Page, room: int) -> bytes:
    """Shortens the longest lists and tables, so that the verdict after them is kept."""
    most = max(len(block.rows) for block in page.blocks)
    while most:
        text = "\n".join(["", *lines_of(_shortened(page, most), markdown=True), ""]).encode()
        if len(text) <= room:
            return text
        most //= 2
    warn("the job's summary is full, so nothing was added to it")
    return b""


def _shortened(page: Page, most: int) -> Iterator[Block]:
    for block in page.blocks:
        yield block._replace(rows=block.rows[:most])
        if (more := len(block.rows) - most) > 0:
            yield Block("text", [[f"And {more:,} more, which the step's log has."]])
