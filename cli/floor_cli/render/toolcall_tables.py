"""What `granite-floor test` prints: its plan, or its results."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any

from floor_cli.render.output import Page, percent, plural, print_json, print_lines
from floor_contract.event import persona_label
from floor_contract.proof import CASES_TO_PROVE
from floor_contract.statistics import by_case
from floor_suites.clipping import some
from floor_suites.toolcalls.suite import ToolcallRun

Event = dict[str, Any]

_MOST_NAMES = 15
_CASES_TO_TUNE = 40  # About as many as leave it enough to hold out.


def _show_plan(ran: ToolcallRun, as_json: bool, markdown: bool) -> None:
    path, plan = ran.config, ran.plan
    counts = dict.fromkeys(plan.chunks, 0) | Counter(job.chunk for job in ran.jobs)
    chunks: list[dict[str, Any]] = [
        {
            "chunk_id": chunk.id,
            "chunk_size": len(chunk.offers),
            "planned": planned,
            "tools": [offer.name for offer in chunk.offers],
        }
        for chunk, planned in counts.items()
    ]
    if as_json:
        planned = {"config": str(path), "planned": len(ran.jobs), "chunks": chunks}
        print_json(planned | {"errors": _errors(ran)})
        return
    page = Page(markdown)
    page.table(
        ["chunk", "size", "results", "tools"],
        [[c["chunk_id"], c["chunk_size"], c["planned"], " ".join(c["tools"])] for c in chunks],
    )
    state = "has errors" if ran.errors else "is fine"
    page.text(f"{path} {state}: {plural(len(ran.jobs), 'result')} planned. No model was called.")
    print_lines(page.lines)


def show(ran: ToolcallRun, not_stored: str | None, as_json: bool, markdown: bool) -> None:
    """`not_stored` says why the floor that was named does not hold these results."""
    run, events = ran.fields, list(ran.events.values())
    if run is None:
        _show_plan(ran, as_json, markdown)
        return
    why_not = "it is a sweep" if ran.settings.sweep else ran.off_main_line or not_stored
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
                "job": run.job,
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
                "draws": _draws(events),
                "errors": _errors(ran),
                "evidence": ran.evidence,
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
            [tool, persona_label(persona), _passed(group), _median(group)]
            for (tool, persona), group in _grouped(events, "tool", "persona").items()
        ],
    )
    page.bullets(
        _failure(event, bool(ran.settings.sweep)) for event in events if event["outcome"] == "fail"
    )
    if draws := _draws(events):
        page.table(
            ["tool that draws others' calls", "cases", "from"],
            [[each["tool"], each["cases"], _names(each["from"])] for each in draws],
        )
    if ran.settings.sweep:
        page.table(
            ["tools in context", "passed", "rate", "95% interval", "median"],
            [
                [size, _passed(group), _rate(group), _interval(group), _median(group)]
                for (size,), group in by_size.items()
            ],
        )
    short = len(ran.jobs) - len(events)
    page.text(
        f"{_passed(events)} passed ({_rate(events)}) with {run.model}"
        + (f"; {short} more were not measured" if short else "")
        + f". Over {plural(_figures(events)['cases'], 'case')}, the 95% interval is "
        + f"{_interval(events)}. Run {run.run_id} of {run.repo}."
    )
    page.text(f"It {'does not count' if why_not else 'counts'} for the main line: {why}.")
    if unparsed := _unparsed(events):
        page.text(
            f"In {plural(unparsed, 'result')} the server did not parse the model's call, so no "
            "host would run it. Check the server's chat template and its tool-call parser."
        )
    if run.run_scope == "full" and len(ran.jobs) < run.run_planned:
        page.text(
            f"This shard has {len(ran.jobs)} of the run's {run.run_planned} results, so it cannot "
            "tell which tools are proven. Next: granite-floor gate, once all shards have ended."
        )
    elif run.run_scope == "full":
        _add_proof(page, ran)
    elif ran.settings.overlay:
        page.text(
            "An overlay can fit these cases and still do worse on new ones. "
            f"Next: granite-floor tune --try {ran.settings.overlay} says whether its gain is real."
        )
    else:
        flag = "--sweep" if run.run_scope == "sweep" else "--only"
        page.text(f"A run with {flag} cannot tell which tools are proven. Next: run without it.")
    print_lines(page.lines)


def _add_proof(page: Page, ran: ToolcallRun) -> None:
    jobs, events, evidence = ran.plan.jobs, ran.events.values(), ran.evidence
    rule = f"{CASES_TO_PROVE} passing cases with distinct prompts, and no failing one"
    unproven = sum(not each.is_enough for each in evidence)
    if not unproven:
        page.text(
            f"Every tool has what proof takes: {rule}. "
            "Next: granite-floor milestone shows whether that holds over the main line's runs."
        )
        return
    alone = _names(job.test.entry.tool for job in jobs if job.alone)
    needed = {each.tool: each.cases_needed for each in evidence if each.cases_needed}
    thin = _names(f"{tool} ({count})" for tool, count in needed.items())
    starters = len({j.test for j in jobs if j.test.entry.tool in needed and j.source == "starter"})
    failing = _names(event["tool"] for event in events if event["outcome"] == "fail")
    unmeasured = len(jobs) - len(events)
    add_cases = "add cases in your users' own words; granite-floor cases --writer MODEL drafts them"
    improve = "granite-floor lint checks the definitions, and granite-floor tune finds better ones"
    is_too_few = len({j.test for j in jobs if j.source != "starter"}) < _CASES_TO_TUNE
    # Each gap with the step that closes it, the most pressing first.
    gaps = [
        (unmeasured, "Results not measured", "fix what stopped them, and run again"),
        (_unparsed(events), "Calls not parsed", "fix the server's chat template, and run again"),
        (failing, "With a failing case", add_cases if is_too_few else improve),
        (
            alone,
            "Offered alone though there are other tools, so their passes do not count",
            "list more tools in the config, or change toolCountPolicy, to give each a rival",
        ),
        (starters, "Starter cases, which spell out their answers and do not count", add_cases),
        (
            _names(
                e["tool"]
                for e in events
                if e["outcome"] == "pass" and "called_tool" in e and e["tool"] in needed
            ),
            "With passes that called another tool, and do not count",
            add_cases,
        ),
        (thin, "More passing cases needed", add_cases),
    ]
    found = [gap for gap in gaps if gap[0]]
    page.text(f"Not proven yet: {unproven} of {plural(len(evidence), 'tool')}. Each takes {rule}.")
    page.bullets(f"{label}: {what}" for what, label, _ in found)
    page.text(f"Next: {found[0][2]}.")


def _unparsed(events: Iterable[Event]) -> int:
    return sum(event.get("fail_sub_category") == "unparsed-call" for event in events)


def _draws(events: Sequence[Event]) -> list[dict[str, Any]]:
    """The tools that were called in place of others, with the most cases first."""
    drawn: dict[str, dict[tuple[str, str, str], str]] = {}
    for event in events:
        if event["outcome"] == "fail" and event.get("called_tool", event["tool"]) != event["tool"]:
            case = event["tool"], event["case_id"], event["persona"]
            drawn.setdefault(event["called_tool"], {})[case] = event["tool"]
    return [
        {"tool": tool, "cases": len(cases), "from": sorted(set(cases.values()))}
        for tool, cases in sorted(drawn.items(), key=lambda pair: -len(pair[1]))
    ]


def _names(names: Iterable[str]) -> str:
    return some(list(dict.fromkeys(names)), _MOST_NAMES)


def _errors(ran: ToolcallRun) -> list[dict[str, str]]:
    return [
        {"tool": job.test.entry.tool, "case_id": job.test.case.case_id, "error": str(error)}
        for job, error in ran.errors.items()
    ]


def _failure(event: Event, is_swept: bool) -> str:
    marks = [
        event["persona"] != "any" and f"as {event['persona']}",
        is_swept and f"among {event['tools_in_context']}",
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
    cases = len({(e["tool"], e.get("target_host"), e["case_id"], e["persona"]) for e in events})
    case_low, case_high = by_case(passed, total, cases) if total else (None, None)
    return {
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": passed / total if total else None,
        "cases": cases,
        "by_case_low": case_low,
        "by_case_high": case_high,
        "fail_categories": dict(Counter(filter(None, (e["fail_category"] for e in events)))),
    }


def _passed(events: Sequence[Event]) -> str:
    return "{passed}/{total}".format_map(_figures(events))


def _rate(events: Sequence[Event]) -> str:
    return percent(_figures(events)["pass_rate"])


def _interval(events: Sequence[Event]) -> str:
    figures = _figures(events)
    return f"{percent(figures['by_case_low'])} to {percent(figures['by_case_high'])}"


def _median(events: Sequence[Event]) -> str:
    return f"{median_low(event['latency_ms'] for event in events):,} ms"
