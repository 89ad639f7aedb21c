"""What `granite-floor test` shows people, as one page for text, Markdown and HTML alike."""

from collections.abc import Collection, Mapping
from statistics import median_low
from typing import Any

from floor_cli.render.output import Page, percent, plural
from floor_cli.render.toolcall_advice import add_advice, names
from floor_cli.render.toolcall_comparison import add_comparison, case_name
from floor_suites.clipping import clipped, shown
from floor_suites.plugin.plan import Job
from floor_suites.toolcalls.comparing import trials
from floor_suites.toolcalls.results import (
    EventData,
    ModelRun,
    by_tag,
    draws,
    figures,
    grouped,
    repairs,
    untaught,
)
from floor_suites.toolcalls.suite import Tested

_LONGEST_QUOTE = 300


def plan(planned: dict[str, Any], markdown: bool) -> Page:
    """`planned` is what a dry run's --json has."""
    page = Page(markdown)
    page.table(
        ["chunk", "size", "results", "tools"],
        (
            [chunk["chunk_id"], chunk["chunk_size"], chunk["planned"], " ".join(chunk["tools"])]
            for chunk in planned["chunks"]
        ),
    )
    state = "has errors" if planned["errors"] else "is fine"
    results = plural(planned["planned"], "result")
    page.text(f"{planned['config']} {state}: {results} planned. No model was called.")
    return page


def title(tested: Tested) -> str:
    return f"{tested.runs[0].fields.repo}: {'; '.join(map(_headline, tested.runs))}"


def summary(tested: Tested, not_stored: str | None, markdown: bool) -> Page:
    page, is_compared = Page(markdown), len(tested.runs) > 1
    main_line, why = tested.counts(not_stored)
    for ran in tested.runs:
        if is_compared:
            page.heading(ran.fields.model)
        if not ran.events:
            page.text(f"Nothing was measured with {ran.fields.model}.")
            continue
        _add_tables(page, tested, ran)
        if ran.before:
            add_comparison(page, {"the config": ran.before, "the overlay": ran})
        said, found = f"{_headline(ran)}.", figures(untaught(ran.events.values()))
        if found["total"]:
            cases = plural(found["cases"], "untaught case" if ran.taught_cases else "case")
            said += f" Over {cases}, the 95% interval is {_interval(found)}."
        page.text(f"{said} Run {ran.fields.run_id} of {ran.fields.repo}.")
        page.text(f"It {'counts' if main_line else 'does not count'} for the main line: {why}.")
        _add_notes(page, tested, ran)
        add_advice(page, tested, ran)
    if is_compared:
        page.heading("The models compared")
        add_comparison(page, {ran.fields.model: ran for ran in tested.runs})
    return page


def every_result(tested: Tested) -> Page:
    page = Page()
    for ran in tested.runs:
        page.heading(f"Every result with {ran.fields.model}")
        page.table(
            ["case", "result", "prompt", "reply"],
            (
                [_name(job, tested), _result(ran, job), job.test.case.prompt, ran.replies.get(job)]
                for job in ran.jobs
            ),
        )
    return page


def _add_tables(page: Page, tested: Tested, ran: ModelRun) -> None:
    events = ran.events.values()
    _add_groups(page, ["tool", "persona"], grouped(events, "tool", "persona"), is_rated=False)
    page.bullets(
        f"{_name(job, tested)}: {_result(ran, job)}. "
        f"Prompt: {shown(job.test.case.prompt, _LONGEST_QUOTE)}. "
        f"Reply: {clipped(ran.replies[job], _LONGEST_QUOTE) or '(empty)'}"
        for job in ran.failures
    )
    if drawn := draws(events):
        page.table(
            ["tool that draws others' calls", "cases", "from"],
            ([each["tool"], each["cases"], names(each["from"])] for each in drawn),
        )
    if fired := repairs(events):
        page.table(["repaired tool", "rule", "results"], ([*each.values()] for each in fired))
    if tags := by_tag(events):
        _add_groups(page, ["tag"], {(tag,): own for tag, own in tags.items()})
    if tested.settings.sweep:
        _add_groups(page, ["tools in context"], grouped(events, "tools_in_context"))


def _add_groups(
    page: Page,
    keys: list[str],
    groups: Mapping[tuple[Any, ...], list[EventData]],
    is_rated: bool = True,
) -> None:
    found = {key: figures(own) for key, own in groups.items()}
    is_repaired = any(each["passed_raw"] != each["passed"] for each in found.values())
    is_taught = any(untaught(own) != own for own in groups.values())
    rows = []
    for key, each in found.items():
        cells = {}
        if is_taught:
            cells["not taught"] = "{passed}/{total}".format_map(figures(untaught(groups[key])))
        cells["passed"] = "{passed}/{total}".format_map(each)
        if is_repaired:
            cells["before repairs"] = "{passed_raw}/{total}".format_map(each)
        if is_rated:
            cells |= {"rate": percent(each["pass_rate"]), "95% interval": _interval(each)}
        cells["median"] = _median(groups[key])
        rows.append([*key, *cells.values()])
    page.table([*keys, *cells], rows)


def _add_notes(page: Page, tested: Tested, ran: ModelRun) -> None:
    if tested.settings.repeat > 1:
        cases = trials(ran).values()
        always, never = sum(c.all_passed for c in cases), sum(not c.passed for c in cases)
        page.text(
            f"{always:,} of {plural(len(cases), 'case')} passed every trial, "
            f"{len(cases) - always - never:,} some, and {never:,} none."
        )
    if ran.failures and tested.plugin.config.repair is None:
        cured = f"{ran.curable:,} of {plural(len(ran.failures), 'failure')}"
        page.text(f"Repairs are off. With --repair, a rule would have cured {cured}.")
    if unparsed := sum(e["fail_sub_category"] == "unparsed-call" for e in ran.failures.values()):
        page.text(
            f"In {plural(unparsed, 'result')} the server did not parse the model's call, so no "
            "host would run it. Check the server's chat template and its tool-call parser."
        )


def _headline(ran: ModelRun) -> str:
    events, model = ran.events.values(), ran.fields.model
    if not ran.taught_cases:
        said = _passed(events, f" with {model}")
    elif fresh := untaught(events):
        said = _passed(fresh, f" with {model} on cases that it was not taught")
        said += f"; with the taught ones, {_passed(events)}"
    else:
        said = f"{model} was taught every case, so this proves nothing: {_passed(events)}"
    return said + (f"; {ran.unmeasured} more were not measured" if ran.unmeasured else "")


def _passed(events: Collection[EventData], how: str = "") -> str:
    found = figures(events)
    said = f"{found['passed']}/{found['total']} passed ({percent(found['pass_rate'])}){how}"
    if found["passed_raw"] != found["passed"]:
        raw = f"{found['passed_raw']}/{found['total']} ({percent(found['pass_rate_raw'])})"
        said += f" after repairs, and {raw} before them"
    return said


def _name(job: Job, tested: Tested) -> str:
    among = f" among {len(job.context.offers)}" if tested.settings.sweep else ""
    return case_name(job.test) + among + (f" trial {job.trial}" if job.trial else "")


def _result(ran: ModelRun, job: Job) -> str:
    if not (event := ran.events.get(job)):
        return f"not measured: {ran.errors.get(job, 'the run ended')}"
    if event["outcome"] == "fail":
        return "{fail_category} ({fail_sub_category}): {fail_detail}".format_map(event)
    rules = names(each["rule_id"] for each in event.get("applied_repairs", ()))
    said = f"pass after {rules}" if rules else "pass"
    return f"{said} (taught)" if event.get("case_source") == "trained" else said


def _interval(found: Mapping[str, Any]) -> str:
    return f"{percent(found['by_case_low'])} to {percent(found['by_case_high'])}"


def _median(events: Collection[EventData]) -> str:
    return f"{median_low(event['latency_ms'] for event in events):,} ms"
