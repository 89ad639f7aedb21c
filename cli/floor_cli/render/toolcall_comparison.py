"""The part of `test`'s summary that sets runs side by side: models, or before and after."""

from collections.abc import Mapping

from floor_cli.render.output import Page, percent, plural
from floor_suites.plugin.toolbox import BoundCase
from floor_suites.toolcalls.comparing import Comparison, compare, trials
from floor_suites.toolcalls.results import ModelRun, by_tag, figures, grouped


def add_comparison(page: Page, runs: Mapping[str, ModelRun]) -> None:
    """`runs` go by their labels. Each of the later ones is weighed against the first."""
    outcomes = [trials(ran) for ran in runs.values()]
    shared = [test for test in outcomes[0] if all(test in each for each in outcomes)]
    if differing := [test for test in shared if len({each[test] for each in outcomes}) > 1]:
        page.table(
            ["case that differs", *runs],
            ([case_name(t), *("{}/{}".format(*each[t]) for each in outcomes)] for t in differing),
        )
    taught = {test for ran in runs.values() for test in ran.taught_cases}
    columns = [_rates(ran, taught) for ran in runs.values()]
    rows = dict.fromkeys(row for column in columns for row in column)
    page.table(["passed", *runs], ([row, *(each.get(row) for each in columns)] for row in rows))
    (base, first), *others = runs.items()
    for head, ran in others:
        page.text(_in_words(base, head, compare(first, ran)))


def case_name(test: BoundCase) -> str:
    entry = test.entry
    host = f" (host {entry.target_host})" if entry.target_host else ""
    persona = "" if entry.persona == "any" else f" as {entry.persona}"
    return f"{entry.tool}{host} {test.case.case_id}{persona}"


def _rates(ran: ModelRun, taught: set[BoundCase]) -> dict[str, str]:
    events = list(ran.events.values())
    fresh = [event for job, event in ran.events.items() if job.test not in taught]
    groups = {"cases not taught": fresh} if taught else {}
    groups |= {f"tool {tool}": own for (tool,), own in grouped(events, "tool").items()}
    groups |= {f"tag {tag}": own for tag, own in by_tag(events).items()}
    rates = {}
    for row, own in (groups | {"all": events}).items():
        found = figures(own)
        rates[row] = f"{found['passed']}/{found['total']} ({percent(found['pass_rate'])})"
        if found["passed_raw"] != found["passed"]:
            rates[row] += f", raw {percent(found['pass_rate_raw'])}"
    return rates


def _in_words(base: str, head: str, found: Comparison) -> str:
    fixed, regressed = len(found.fixed), len(found.regressed)
    if not found.compared:
        said = f"No case can be compared between {base} and {head}."
    else:
        winner = head if fixed > regressed else base
        reading = f"That favours {winner} by more than chance explains"
        said = (
            f"Of {plural(found.compared, 'case')}, {regressed:,} passed only for {base} and "
            f"{fixed:,} only for {head}. "
            f"{reading if found.is_significant else 'Chance alone could explain that'} "
            f"(McNemar's exact p = {found.p_value:.2g})."
        )
    if found.quoted:
        said += f" This leaves out {plural(found.quoted, 'case')} that the overlay quotes."
    if found.taught:
        said += f" This leaves out {plural(found.taught, 'taught case')}."
    return said
