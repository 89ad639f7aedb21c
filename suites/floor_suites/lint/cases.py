"""What is wrong with a plugin's cases."""

import json
import re
from collections.abc import Iterator, Sequence

from floor_contract.proof import CASES_TO_PROVE
from floor_suites.clipping import shown
from floor_suites.lint.finding import Finding, found
from floor_suites.plugin.matching import readings
from floor_suites.plugin.opening import Plugin
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import texts_in, words
from floor_suites.plugin.wording import free_texts
from floor_suites.toolcalls.proof import at_best

# A time, a date or a time zone, which a model is expected to work out from other words.
_WORKED_OUT = re.compile(r"\d\d?:\d\d.*|\d{4}-\d\d-\d\d.*|[A-Z][a-z]+(/[A-Z][\w+-]+)+|UTC")


def of_cases(plugin: Plugin, jobs: Sequence[Job], decoys: set[str]) -> Iterator[Finding]:
    for job in jobs:
        test = job.test
        case, tool = test.case, test.entry.tool
        if job.source != case.source:
            message = f"a definition quotes the prompt of {case.case_id}, so it proves nothing"
            yield found("leaked-case", tool, test.place, message, "reword the prompt")
        if missing := _unsaid(job):
            message = f"{case.case_id} expects {shown(missing)}, which nothing tells the model"
            fix = "put it in the prompt or in tool_results, or match it with $regex"
            yield found("unanswerable", tool, test.place, message, fix)
    for each in at_best(plugin.box.catalog, jobs):
        if each.cases_needed and each.tool not in decoys:
            have = CASES_TO_PROVE - each.cases_needed
            message = f"it has {have} of the {CASES_TO_PROVE} cases that proof takes"
            fix = "list it in the config beside another tool, and run granite-floor cases"
            yield found("thin", each.tool, None, message, fix)


def _unsaid(job: Job) -> str | None:
    """A text that the call must hold however the case is read, and that the model is never told."""
    case = job.test.case
    step = next((step for step in job.test.steps if step.expected is not None), None)
    if step is None:
        return None
    tool = step.offer.tool
    results = json.dumps(case.tool_results, ensure_ascii=False)
    known = [case.prompt, results, *texts_in(case.tool_results), job.context.system]
    told = words(" ".join([*known, tool.description, *texts_in(tool.parameters)]))
    unsaid = [
        [t for t in free_texts(way, tool.parameters) if not _is_told(t, told)]
        for way in readings(step.expected)
    ]
    return unsaid[0][0] if all(unsaid) else None


def _is_told(text: str, told: str) -> bool:
    return words(text) in told or bool(_WORKED_OUT.fullmatch(text))
