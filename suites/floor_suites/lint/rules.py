"""Every rule of `lint`. A new one is a name in `LintRule`, and a `found` where it applies."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from floor_contract.calls.limits import children
from floor_contract.calls.names import LONGEST_NAME, plain_name
from floor_contract.errors import BadInput
from floor_contract.proof import CASES_TO_PROVE
from floor_suites.clipping import shown, some
from floor_suites.lint import llama_cpp, ollama
from floor_suites.lint.answerable import untold
from floor_suites.plugin.config import USUAL_CAP
from floor_suites.plugin.dates import date_format, day_of
from floor_suites.plugin.look_alikes import look_alikes
from floor_suites.plugin.opening import Plugin
from floor_suites.plugin.plan import Job, cut
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import is_deprecated, stems
from floor_suites.runtimes import Tool
from floor_suites.toolcalls.proof import at_best, provable

# In the order in which their findings are shown.
LintRule = Literal[
    "bad-name",
    "breaks-runtime",
    "dropped-keyword",
    "decoy",
    "look-alike",
    "no-description",
    "no-format",
    "crowded",
    "unanswerable",
    "leaked-case",
    "thin",
]
_ERRORS = ("bad-name", "breaks-runtime")


@dataclass(frozen=True)
class Finding:
    rule: LintRule
    severity: Literal["error", "warning"]
    tool: str | None
    path: str | None  # An argument of the tool, or the place of a case.
    message: str
    fix: str


def found(rule: LintRule, tool: str | None, path: str | None, message: str, fix: str) -> Finding:
    return Finding(rule, "error" if rule in _ERRORS else "warning", tool, path, message, fix)


def of_listing(offers: Sequence[Offer], runtime: str) -> Iterator[Finding]:
    """For tools with no config, which a host would offer all at once."""
    yield from _of_offers(offers, runtime)
    yield from _of_context([offer.tool for offer in offers], USUAL_CAP)


def of_plugin(plugin: Plugin, runtime: str) -> Iterator[Finding]:
    box, policy = plugin.box, plugin.config.policy
    offers = [*box.offers, *box.spare]
    yield from _of_offers(offers, runtime)
    # Without a chain, a case's context is its tool's chunk.
    jobs = plugin.plan().jobs if box.tests else []
    try:
        contexts = {chunk.offers: None for chunk in cut(box.offers, policy)}
    except ValueError as error:
        raise BadInput(f"{plugin.path}: {error}") from None
    for context in contexts | {job.context.offers: None for job in jobs}:
        yield from _of_context([o.tool for o in context], policy.cap if policy else USUAL_CAP)
    decoys = {offer.name for offer in offers if is_deprecated(offer.tool)}
    lone = {chunk[0].name for chunk in contexts if len(chunk) == 1 < len(box.catalog)}
    yield from _of_cases(plugin, jobs, decoys, lone)


def _of_offers(offers: Sequence[Offer], runtime: str) -> Iterator[Finding]:
    """A host hands on the server's own name and schema, so those are what is judged."""
    served = [replace(offer.tool, name=offer.served_as or offer.name) for offer in offers]
    names = {tool.name: offer.name for tool, offer in zip(served, offers, strict=True)}
    yield from (replace(each, tool=names[each.tool or ""]) for each in _of_each(served))
    for offer in offers:
        yield from _of_schema(offer, runtime)
        if not offer.implied:  # Otherwise we made the schema, from its cases.
            yield from _of_dates(offer.name, offer.tool.parameters)


def _of_dates(tool: str, node: Any, place: str = "") -> Iterator[Finding]:
    if not isinstance(node, dict):
        return
    options = [o for o in (node, *children(node.get("anyOf"))) if isinstance(o, dict)]
    kind = date_format(place.rpartition(".")[2], node)
    if kind in ("date", "date-time") and not any({"format", "pattern"} & o.keys() for o in options):
        message = "it seems to be a date, but has no format, so any spelling passes the schema"
        fix = "give it format: date or date-time, and an example in its description"
        yield found("no-format", tool, place, message, fix)
    for option in options:
        yield from _of_dates(tool, option.get("items"), place)
        for name, part in option.get("properties", {}).items():
            yield from _of_dates(tool, part, f"{place}.{name}".removeprefix("."))


def _of_schema(offer: Offer, runtime: str) -> Iterator[Finding]:
    breaks = [] if runtime == "ollama" else list(llama_cpp.breaks(offer.written))
    for place, problem, fix, is_current in breaks:
        server = "llama.cpp" if is_current else "older builds of llama.cpp"
        message = f"{server} cannot make a grammar of {problem}, which can fail every request"
        finding = found("breaks-runtime", offer.name, place.removeprefix(".") or None, message, fix)
        yield finding if is_current else replace(finding, severity="warning")
    if offer.problem and not any(each.is_current for each in breaks):
        message = f"its schema cannot be used: {offer.problem}"
        yield found("breaks-runtime", offer.name, None, message, "correct the schema")
    if runtime != "llama.cpp" and (
        lost := list(ollama.lost(offer.written, offer.tool.description))
    ):
        hidden = some([f"{place or 'arguments'}: {what}" for place, what in lost])
        fix = "say it in the argument's description; write a $ref out, and use anyOf for oneOf"
        yield found(
            "dropped-keyword", offer.name, lost[0][0] or None, f"Ollama hides {hidden}", fix
        )


def _of_each(tools: Sequence[Tool]) -> Iterator[Finding]:
    aliased: defaultdict[str, list[str]] = defaultdict(list)
    for tool in tools:
        name, twins = tool.name, aliased[plain_name(tool.name)]
        rename = f"give it a name of its own, of 1 to {LONGEST_NAME} letters, digits, _, - and ."
        if not re.fullmatch("[A-Za-z0-9_.-]+", name):
            yield found(
                "bad-name", name, None, f"MCP does not allow the name {shown(name)}", rename
            )
        elif len(name) > LONGEST_NAME:
            yield found("bad-name", name, None, f"its name has {len(name)} characters", rename)
        elif twins:
            message = f"it and {twins[0]} are both offered to the model as {plain_name(name)}"
            yield found("bad-name", name, None, message, rename)
        twins.append(name)
        if is_deprecated(tool):
            message = "it calls itself deprecated, but is on offer, and so draws other tools' calls"
            yield found(
                "decoy", name, None, message, "stop listing it; try hide: true in an overlay"
            )
        elif stems(tool.description) <= stems(f"{name} tool function"):
            message = "its description only repeats its name"
            message = message if tool.description.strip() else "it has no description"
            yield found("no-description", name, None, message, "say when a user would want it")


def _of_context(tools: Sequence[Tool], cap: int | None) -> Iterator[Finding]:
    """For tools that are offered together."""
    if cap is not None and len(tools) > cap:
        message = f"{len(tools)} tools are offered at once, and the cap is {cap}"
        fix = "offer fewer at once, and set toolCountPolicy to match; test --sweep finds the cap"
        yield found("crowded", None, None, f"{message}: {some([t.name for t in tools])}", fix)
    alike: defaultdict[str, list[str]] = defaultdict(list)
    paired = set()
    for one, other in look_alikes(tools):
        if one.name not in paired or other.name not in paired:
            alike[one.name].append(other.name)
            paired.add(other.name)
    for name, others in alike.items():
        message = f"its name and description hardly tell it from {some(others)}"
        fix = "name and begin each with what only that tool does; try it first in an overlay"
        yield found("look-alike", name, None, message, fix)


def _of_cases(
    plugin: Plugin, jobs: Sequence[Job], decoys: set[str], lone: set[str]
) -> Iterator[Finding]:
    for job in jobs:
        test = job.test
        case, tool = test.case, test.entry.tool
        if job.source != case.source:
            message = f"a definition quotes the prompt of {case.case_id}, so it proves nothing"
            yield found("leaked-case", tool, test.place, message, "reword the prompt")
        if missing := untold(job):
            message = f"{case.case_id} expects {shown(missing)}, which nothing tells the model"
            fix = "put it in the prompt, history or tool_results, or match it with $regex"
            if day_of(missing):
                fix = "put the date in the prompt, or name a day such as yesterday and set now"
            yield found("unanswerable", tool, test.place, message, fix)
    for each in at_best(plugin.box.catalog, jobs):
        if each.cases_needed and each.tool not in decoys:
            have = CASES_TO_PROVE - each.cases_needed
            why, fix = _thin(each.tool, plugin, jobs, lone)
            message = f"it has {have} of the {CASES_TO_PROVE} cases that proof takes"
            yield found("thin", each.tool, None, f"{message}: {why}" if why else message, fix)


def _thin(tool: str, plugin: Plugin, jobs: Sequence[Job], lone: set[str]) -> tuple[str, str]:
    """Why the tool lacks cases that prove it, and the fix for that cause."""
    offer = next((offer for offer in plugin.box.offers if offer.name == tool), None)
    if offer is None:
        return "the config does not list it", "list it under tools, and run granite-floor cases"
    if offer.problem:
        return "its schema cannot be used", "correct the schema, and run granite-floor cases"
    if tool in lone and len(plugin.box.offers) == 1:
        return "it is offered alone", "list the server's other tools in the config too"
    if tool in lone:
        fix = "change toolCountPolicy so that it has a rival, as with chunkBy: flat-batch"
        return "toolCountPolicy leaves it alone in its chunk", fix
    own = [job for job in jobs if job.test.entry.tool == tool]
    idle = "starters, quoted or repeated prompts and no-call cases do not count"
    fix = "add cases in your users' own words, or run granite-floor cases"
    return idle if len(own) > provable(own) else "", fix
