"""The lists of cases that `compare` and `gate` print."""

from collections.abc import Sequence
from typing import Any

from floor_cli.render.output import Page

_MOST = 100  # A pull request's comment and a job's summary both have a size limit.


def add_cases(page: Page, heading: str, cases: Sequence[dict[str, Any]]) -> None:
    if not cases:
        return
    page.heading(f"{heading} ({len(cases):,})")
    page.table(
        ["repo", "tool", "case", "persona"],
        ([c["repo"], tool_name(c), c["case_id"], c["persona"]] for c in cases[:_MOST]),
    )
    if len(cases) > _MOST:
        page.text(f"And {len(cases) - _MOST:,} more; --json lists them all.")


def tool_name(row: dict[str, Any]) -> str:
    host = row.get("target_host")
    return f"{row['tool']} (host {host})" if host else str(row["tool"])
