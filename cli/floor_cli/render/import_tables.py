"""What `import` prints: each run's totals, and what became of the events."""

import argparse
from pathlib import Path

from floor_cli.render.output import Page, percent, print_json, print_lines
from floor_emitter import Receipt
from floor_suites.ending import Ending
from floor_suites.importers.suite import Summary
from floor_suites.reporting import Reporter


def show(reporter: Reporter, ending: Ending[list[Summary]], args: argparse.Namespace) -> None:
    runs = ending.found
    if why := reporter.not_stored:
        runs = [one | {"main_line": False, "why": why} if one["main_line"] else one for one in runs]
    if args.json:
        _show_json(runs, reporter.url, reporter.receipt)
    else:
        _show_text(runs, reporter.url, reporter.receipt, args.events)


def _show_json(summaries: list[Summary], url: str | None, receipt: Receipt) -> None:
    totals = {k: sum(s[k] for s in summaries) for k in ("total", "passed", "failed", "skipped")}
    counts = ("stored", "duplicates", "conflicts", "queued", "spooled", "rejected")
    sent = {name: getattr(receipt, name) for name in counts}
    print_json({**totals, "runs": summaries, "url": url, **sent})


def _show_text(
    summaries: list[Summary], url: str | None, receipt: Receipt, events: Path | None
) -> None:
    page = Page()
    for one in summaries:
        page.heading(
            f"Run {one['run_id']} of {one['model']}: "
            f"{one['passed']:,} passed, {one['failed']:,} failed, {one['skipped']:,} skipped"
        )
        page.table(
            ["repo", "passed", "total", "rate"],
            (
                [r["repo"], r["passed"], r["total"], percent(r["passed"] / r["total"])]
                for r in one["repos"]
            ),
        )
        page.bullets(one["notes"])
        counts = ("counts" if url else "would count") if one["main_line"] else "does not count"
        page.text(f"It {counts} for the main line: {one['why']}.")
    written = f"The events are in {events}. " if events else ""
    unsent = f"{written}Nothing was sent: --url or GRANITE_FLOOR_URL names a floor to send to."
    page.text(unsent if url is None else f"{url}: {receipt}")
    print_lines(page.lines)
