"""How `test`'s summary ends: what the run proves, and the step that is most likely to help."""

from collections import Counter
from collections.abc import Iterable

from floor_cli.render.output import Page, plural
from floor_contract.cures import CURES
from floor_contract.errors import BadInput
from floor_contract.proof import CASES_TO_PROVE, STEADY_RATE
from floor_suites.clipping import some
from floor_suites.toolcalls.comparing import compare
from floor_suites.toolcalls.results import EventData, ModelRun, draws
from floor_suites.toolcalls.runner import config_errors
from floor_suites.toolcalls.suite import Tested
from floor_suites.tune.sides import divide

_MOST_NAMES = 15
_ADD_CASES = "add cases in your users' own words; granite-floor cases --writer MODEL drafts them"
_TRY_IT = "granite-floor lint checks the definitions, and test --overlay FILE tries a change"


def add_advice(page: Page, tested: Tested, ran: ModelRun) -> None:
    run = ran.fields
    if run.run_scope == "full" and len(ran.jobs) < run.run_planned:
        page.text(
            f"This shard has {len(ran.jobs)} of the run's {run.run_planned} results, so it cannot "
            "tell which tools are proven. Next: granite-floor gate, once all shards have ended."
        )
    elif run.run_scope == "full":
        _add_proof(page, tested, ran)
    elif tested.settings.overlay:
        step = _after_overlay(tested, ran)
        page.text(f"An overlay can fit these cases and still do worse on new ones. Next: {step}.")
    else:
        flag = "--sweep" if run.run_scope == "sweep" else "--only"
        step = _cure(tested, ran) if ran.failures and flag == "--only" else "run without it"
        page.text(f"A run with {flag} cannot tell which tools are proven. Next: {step}.")


def names(given: Iterable[str]) -> str:
    return some(list(dict.fromkeys(given)), _MOST_NAMES)


def _add_proof(page: Page, tested: Tested, ran: ModelRun) -> None:
    jobs, events, evidence = ran.jobs, ran.events.values(), ran.evidence
    rule = f"{CASES_TO_PROVE} passing cases with distinct prompts, and no failing one"
    unproven = len(evidence) - len(ran.proven)
    if not unproven:
        page.text(
            f"Every tool has what proof takes: {rule}. "
            "Next: granite-floor milestone shows whether that holds over the main line's runs."
        )
        return
    needed = {each.tool: each.cases_needed for each in evidence if each.cases_needed}
    starters = len({j.test for j in jobs if j.test.entry.tool in needed and j.source == "starter"})
    taught = sum(test.entry.tool in needed for test in ran.taught_cases)
    failing = [event["tool"] for event in ran.failures.values()]
    diverted = (e["tool"] for e in events if e["outcome"] == "pass" and "called_tool" in e)
    # Each gap with the step that closes it, the most pressing first.
    gaps = [
        (ran.unmeasured, "Results not measured", "fix what stopped them, and run again"),
        (names(failing), "With a failing case", failing and _cure(tested, ran)),
        (
            names(tool for tool, _ in ran.unsteady if tool not in failing),
            f"With under {STEADY_RATE:.0%} of their results passing before repairs",
            f"describe the arguments that the rules above had to repair; {_TRY_IT}",
        ),
        (
            names(job.test.entry.tool for job in jobs if job.alone),
            "Offered alone though there are other tools, so their passes do not count",
            "list more tools in the config, or change toolCountPolicy, to give each a rival",
        ),
        (taught, "Cases that the model was taught, which do not count", _ADD_CASES),
        (starters, "Starter cases, which spell out their answers and do not count", _ADD_CASES),
        (
            names(tool for tool in diverted if tool in needed),
            "With passes that called another tool, and do not count",
            _ADD_CASES,
        ),
        (
            names(f"{tool} ({count})" for tool, count in needed.items()),
            "More passing cases needed",
            _ADD_CASES,
        ),
    ]
    found = [gap for gap in gaps if gap[0]]
    page.text(f"Not proven yet: {unproven} of {plural(len(evidence), 'tool')}. Each takes {rule}.")
    page.bullets(f"{label}: {what}" for what, label, _ in found)
    page.text(f"Next: {found[0][2]}.")


def _after_overlay(tested: Tested, ran: ModelRun) -> str:
    if ran.before is None:
        return "fix what stopped the run, and run again"
    found = compare(ran.before, ran)
    if len(found.fixed) < len(found.regressed):
        return "this one breaks more cases than it fixes, so drop it"
    if len(found.fixed) == len(found.regressed):
        return f"this one gains nothing, so {_cure(tested, ran) if ran.failures else 'drop it'}"
    if _can_tune(tested, ran):
        return f"granite-floor tune --try {tested.settings.overlay} says whether its gain is real"
    return "make these changes in the server, and check them on cases that you write afresh"


def _cure(tested: Tested, ran: ModelRun) -> str:
    """For the cause that explains the most failures."""
    by_cause: dict[str, list[EventData]] = {}
    for event in ran.failures.values():
        kind = event["fail_sub_category"]
        if event.get("curable"):
            cause = "curable"
        elif kind == "wrong-tool":
            cause = "look-alike"
        elif "wrong_argument" in event:
            cause = "argument"
        else:
            cause = kind if kind in CURES else "purpose"
        by_cause.setdefault(cause, []).append(event)
    cause, events = max(by_cause.items(), key=lambda pair: len(pair[1]))
    share = f"{len(events):,} of {plural(len(ran.failures), 'failure')}"
    if cause in CURES:
        return f"{CURES[cause]} ({share})"
    if cause == "curable":
        return f"run with --repair ({share}); granite-floor guard repairs the same in production"
    if cause == "look-alike" and (drawn := draws(events)):
        others = some(drawn[0]["from"], 3)
        step = f"say in their descriptions what tells {drawn[0]['tool']} from {others}"
    elif cause == "argument":
        arguments = _most("{wrong_argument} of {tool}".format_map(event) for event in events)
        step = f"say in the descriptions what to give as {arguments}"
    else:
        step = f"say in your users' words when to call {_most(e['tool'] for e in events)}"
    search = "; granite-floor tune searches for one" if _can_tune(tested, ran) else ""
    return f"{step}; {_TRY_IT}{search}"


def _most(given: Iterable[str]) -> str:
    return some([name for name, _ in Counter(given).most_common()], 3)


def _can_tune(tested: Tested, ran: ModelRun) -> bool:
    try:
        jobs = tested.plugin.plan().jobs
    except BadInput:  # A sweep ignores a policy that cannot be met.
        return False
    return not (config_errors(jobs) or divide(jobs, None, ran.taught).lack)
