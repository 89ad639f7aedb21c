"""What `granite-floor tune` prints: each change, and the verdict."""

import argparse
import json
from collections.abc import Iterator

from floor_cli.render.output import Page, print_json, print_lines
from floor_contract.records.reports.tune import ToolChange
from floor_suites.ending import Ending
from floor_suites.tune.suite import Tuned


def show(ending: Ending[Tuned], args: argparse.Namespace) -> None:
    report, out, is_cut_short = ending.found
    if args.json:
        print_json(report)
        return
    page, held, tuning = Page(), report.held_out, report.tuning
    for change in report.changes:
        page.heading(change.tool)
        page.bullets(_lines(change))
    page.table(
        ["cases", "before", "after"],
        [
            [label, f"{each.before}/{each.total}", f"{each.after}/{each.total}"]
            for label, each in (("seen by the search", tuning), ("held out", held))
        ],
    )
    counted = f"{held.fixed} held-out cases were fixed and {held.broken} broken"
    counted = f"{report.verdict}: {counted} (p = {held.p_value:.2g})."
    if report.verdict == "BETTER":
        page.text(f"{counted} Wrote {out}. Next: make these changes in the server, and test it.")
    elif report.verdict == "UNPROVEN":
        page.text(
            f"{counted} That could be chance; about {report.cases_to_settle:,} held-out cases "
            f"would settle it. Wrote {out}. Next: get more with granite-floor cases --per-tool."
        )
    else:
        why = counted if report.changes else "NO_GAIN: no change fixed more cases than it broke."
        step = "raise --budget" if is_cut_short else "--try your own changes, or a larger --writer"
        page.text(f"{why} No overlay was written. Next: {step}.")
    print_lines(page.lines)


def _lines(change: ToolChange) -> Iterator[str]:
    before, after = change.before, change.after
    if after is None:
        yield "stop listing this tool"
    else:
        pairs = [("name", before.name, after.name)]
        pairs.append(("description", before.description, after.description))
        pairs += [(key, before.arguments[key], text) for key, text in after.arguments.items()]
        for what, old, new in pairs:
            if old != new:  # As JSON, which is a string literal in most languages.
                yield f"{what} before: {json.dumps(old, ensure_ascii=False)}"
                yield f"{what} after:  {json.dumps(new, ensure_ascii=False)}"
    for label, cases in (("fixed", change.fixed), ("broke", change.broken)):
        if cases:
            yield f"{label}: {', '.join(cases)}"
