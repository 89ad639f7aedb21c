"""What `granite-floor test` prints: its plan, or its results."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median_low
from typing import Any

from floor_cli.output import Page, percent, plural, print_json, print_lines
from floor_contract.statistics import wilson
from floor_suites.toolcalls.events import Run
from floor_suites.toolcalls.plan import Job, Plan

Event = dict[str, Any]


def show_plan(path: Path, plan: Plan, *, as_json: bool, markdown: bool) -> None:
    chunks: list[dict[str, Any]] = [
        {
            "chunk_id": chunk.id,
            "chunk_size": len(chunk.offers),
            "planned": planned,
            "tools": [offer.name for offer in chunk.offers],
        }
        for chunk, planned in (
            dict.fromkeys(plan.chunks, 0) | Counter(job.chunk for job in plan.jobs)
        ).items()
    ]
    if as_json:
        print_json({"config": str(path), "planned": len(plan.jobs), "chunks": chunks})
        return
    page = Page(markdown)
    page.table(
        ["chunk", "size", "results", "tools"],
        [[c["chunk_id"], c["chunk_size"], c["planned"], " ".join(c["tools"])] for c in chunks],
    )
    page.text(f"{path} is fine: {plural(len(plan.jobs), 'result')} planned. No model was called.")
    print_lines(page.lines)


def show_run(
    run: Run,
    events: Sequence[Event],
    errors: dict[Job, str],
    off_main_line: str | None,
    *,
    as_json: bool,
    markdown: bool,
) -> None:
    """`off_main_line` is the reason why the code under test is not the main line's."""
    why_not = "it is a sweep" if run.run_scope == "sweep" else off_main_line
    why = why_not or (f"its branch is {run.branch}" if run.branch else "it names no branch")
    by_size = _grouped(events, "tools_in_context")
    if as_json:
        print_json(
            {
                "run_id": run.run_id,
                "repo": run.repo,
                "model": run.model,
                "runtime": run.runtime,
                "scope": run.run_scope,
                "commit": run.commit,
                "branch": run.branch,
                "main_line": why_not is None,
                "why": why,
                "planned": run.run_planned,
                "complete": len(events) == run.run_planned,
                **_figures(events),
                "tool_count": [
                    {"tools_in_context": size, **_figures(group)}
                    for (size,), group in by_size.items()
                ],
                "errors": [
                    {"tool": job.test.entry.tool, "case_id": job.test.case.case_id, "error": error}
                    for job, error in errors.items()
                ],
                "events": events,
            }
        )
        return
    if not events:
        return
    page = Page(markdown)
    page.table(
        ["tool", "persona", "passed", "median"],
        [
            [tool, persona, _passed(group), _median(group)]
            for (tool, persona), group in _grouped(events, "tool", "persona").items()
        ],
    )
    page.bullets(_failure(event, run) for event in events if event["outcome"] == "fail")
    if run.run_scope == "sweep":
        page.table(
            ["tools in context", "passed", "rate", "95% interval", "median"],
            [
                [size, _passed(group), _rate(group), _interval(group), _median(group)]
                for (size,), group in by_size.items()
            ],
        )
    short = run.run_planned - len(events)
    page.text(
        f"{_passed(events)} passed ({_rate(events)}) with {run.model}"
        + (f"; {short} more were not measured" if short else "")
        + f". Run {run.run_id} of {run.repo}."
    )
    page.text(f"It {'does not count' if why_not else 'counts'} for the main line: {why}.")
    print_lines(page.lines)


def _failure(event: Event, run: Run) -> str:
    marks = [
        event["persona"] != "any" and f"as {event['persona']}",
        run.run_scope == "sweep" and f"among {event['tools_in_context']}",
        "trial" in event and f"trial {event['trial']}",
    ]
    case = " ".join([event["tool"], event["case_id"], *(mark for mark in marks if mark)])
    return f"{case}: {event['fail_category']}: {event['fail_detail']}"


def _grouped(events: Sequence[Event], *keys: str) -> dict[tuple[Any, ...], list[Event]]:
    groups: dict[tuple[Any, ...], list[Event]] = {}
    for event in events:
        groups.setdefault(tuple(event[key] for key in keys), []).append(event)
    return dict(sorted(groups.items()))


def _figures(events: Sequence[Event]) -> dict[str, Any]:
    total, passed = len(events), sum(event["outcome"] == "pass" for event in events)
    low, high = wilson(passed, total) if total else (None, None)
    return {
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": passed / total if total else None,
        "pass_rate_low": low,
        "pass_rate_high": high,
        "fail_categories": dict(Counter(filter(None, (e["fail_category"] for e in events)))),
    }


def _passed(events: Sequence[Event]) -> str:
    return "{passed}/{total}".format_map(_figures(events))


def _rate(events: Sequence[Event]) -> str:
    return percent(_figures(events)["pass_rate"])


def _interval(events: Sequence[Event]) -> str:
    figures = _figures(events)
    return f"{percent(figures['pass_rate_low'])} to {percent(figures['pass_rate_high'])}"


def _median(events: Sequence[Event]) -> str:
    return f"{median_low(event['latency_ms'] for event in events):,} ms"
