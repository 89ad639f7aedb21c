"""Judges a model's replies to one case. Pure: the replies so far come in, a grade goes out."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Final

from floor_contract.calls.violations import argument_at_fault
from floor_contract.event import FailCategory
from floor_suites.clipping import shown
from floor_suites.plugin.matching import differences
from floor_suites.plugin.pairing import pairs
from floor_suites.plugin.plan import Job
from floor_suites.plugin.schemas import describe
from floor_suites.plugin.toolbox import Offer, Step
from floor_suites.runtimes import Reply, ToolCall
from floor_suites.runtimes.tool_wire import Aliases

# Each kind of fault with its category. Where several are found, the earliest here stands.
KINDS: Final[dict[str, FailCategory]] = {
    "context-overflow": "length-exceeded",
    "token-loop": "length-exceeded",
    "cut-off": "length-exceeded",
    "unparsed-call": "silent-fail",
    "call-in-reasoning": "silent-fail",
    "refused": "silent-fail",
    "no-call": "silent-fail",
    "empty-reply": "silent-fail",
    "unwanted-call": "hallucination",
    "unknown-tool": "hallucination",
    "wrong-tool": "hallucination",
    "invalid-json": "schema-issue",
    "double-encoded": "schema-issue",
    "schema-violation": "schema-issue",
    "wrong-value": "hallucination",
    "missing-value": "hallucination",
    "extra-key": "hallucination",
    "extra-call": "hallucination",
    "missing-call": "silent-fail",
    "prose": "text-leak",
    "too-slow": "latency-spike",
}
# The marks with which families of models open a call.
_CALL_MARKS = (
    r"<[|\uff5c]?(tool.call|python_tag|function[=_ ]|invoke )|\[TOOL_(CALLS|REQUEST)\]"
    r"|to=functions\.|Action Input:"
)
_JSON_CALL = r"""["']name["']\s*:.{0,500}?["'](arguments|parameters)["']\s*:"""
# A tool's name in a call that is written as Python, JSON, XML or YAML, and not in a sentence.
_NAMED_CALL = (
    r"""(?<!\w)(NAME)(?:\((?!s\))| \(\w+ ?=|(?:["']\s*:)?\s*\{|\[ARGS\]|\s*<arg_key>"""
    r"""|\s*(?:arguments|parameters|args):)|["']\s*:\s*["'](NAME)["']\s*[,}]|</(NAME)>"""
)


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str
    step: int  # from 1
    called_tool: str | None = None  # The tool that was called instead.
    wrong_argument: str | None = None

    @property
    def category(self) -> FailCategory:
        category = KINDS[self.kind]
        # A call that the server did not parse says nothing of what the model remembers.
        is_later = self.step > 1 and self.kind != "unparsed-call"
        if is_later and category in ("silent-fail", "hallucination"):
            return "multiturn-state-loss"
        return category


def grade(job: Job, replies: Sequence[Reply]) -> tuple[Fault | None, bool]:
    """The worst fault, and whether a chain that is right so far is owed another turn.

    Raises `Unchecked` where a schema or a pattern takes too long, or a pattern cannot be read.
    """
    steps = () if job.test.case.expect else job.test.steps
    wrong: list[Fault] = []
    # These leave the calls right, so a chain goes on, and may yet fail in a worse way.
    untidy: list[Fault] = []
    done = 0
    for reply in replies:
        if not steps:
            wrong += _of_words(reply, job)
            continue
        wrong += _of_reply(reply, job, done + 1)
        if reply.calls and reply.text.strip() and not job.test.case.permit_prose:
            detail = f"prose beside the call: {shown(reply.text.strip())}"
            untidy.append(Fault("prose", detail, done + 1))
        if job.test.is_parallel:
            wrong += [] if wrong else _of_parallel(reply.calls, job)
            done = len(steps)
            continue
        # Several calls in one reply are that many steps.
        for call in reply.calls:
            if wrong and done < len(steps):
                break
            if done < len(steps):
                wrong += _of_step(call, steps[done], job, done + 1)
                done += 1
            else:
                wrong += _of_surplus(call, job)
    latency = sum(reply.latency_ms for reply in replies)
    if job.latency_limit_ms is not None and latency > job.latency_limit_ms:
        detail = f"took {latency} ms; the limit is {job.latency_limit_ms:.10g} ms"
        untidy.append(Fault("too-slow", detail, 1 if job.test.is_parallel else max(done, 1)))
    return min(wrong + untidy, key=_rank, default=None), not wrong and done < len(steps)


def called_instead(job: Job, replies: Sequence[Reply]) -> str | None:
    """In replies that passed, the other tool that `also_right` let the model call."""
    called = [_name_of(call, job) for reply in replies for call in reply.calls]
    made = zip(called, job.test.steps, strict=False)
    return next((name for name, step in made if step.also_right and name != step.offer.name), None)


def _rank(fault: Fault) -> tuple[bool, bool, int]:
    return (
        fault.category != "length-exceeded",
        fault.category != "multiturn-state-loss",
        list(KINDS).index(fault.kind),
    )


def _of_reply(reply: Reply, job: Job, step: int) -> Iterator[Fault]:
    if reply.overflow:
        detail = "the prompt does not fit the context; offer fewer tools, or enlarge the context"
        yield Fault("context-overflow", detail, step)
    elif reply.garbled:
        yield Fault("unparsed-call", f"the server could not parse the call: {reply.garbled}", step)
    elif reply.looped:
        yield Fault("token-loop", "the server stopped the model for repeating one token", step)
    elif reply.cut_off:
        spent = f" after {reply.completion_tokens} tokens" if reply.completion_tokens else ""
        yield Fault("cut-off", f"the reply was cut off{spent}", step)
    elif reply.discarded_call:
        detail = (
            f"Ollama returned nothing for {reply.completion_tokens} tokens, as it does when "
            "the model calls a tool that does not exist, or garbles the call"
        )
        yield Fault("unknown-tool", detail, step)
    elif _leaves_a_call_in_text(reply, job):
        detail = "the server's chat template left a call as text, which no host would run"
        yield Fault("unparsed-call", f"{detail}: {shown(reply.content.strip())}", step)
    elif not reply.calls:
        text = reply.text.strip()
        if reply.refused:
            yield Fault("refused", f"the model refused: {shown(text)}", step)
        elif _looks_like_a_call(reply.thinking, job):
            detail = "the call never left the model's reasoning, so no host would run it"
            yield Fault("call-in-reasoning", detail, step)
        else:
            said = f"the model said {shown(text)}" if text else "the reply was empty"
            yield Fault("no-call", f"no tool was called; {said}", step)


def _of_words(reply: Reply, job: Job) -> Iterator[Fault]:
    """Where no call is wanted. A call is unwanted even if it is too broken for a host to run."""
    text = reply.text.strip()
    if reply.overflow or reply.looped or (reply.cut_off and not reply.garbled):
        yield from _of_reply(reply, job, 1)
    elif reply.calls:
        name = _name_of(reply.calls[0], job)
        yield Fault("unwanted-call", f"called {shown(name)}; expected no call", 1, name)
    elif reply.garbled or reply.discarded_call or _looks_like_a_call(text, job):
        yield Fault("unwanted-call", f"tried to call a tool: {shown(reply.garbled or text)}", 1)
    elif not any(map(str.isalnum, text)):
        yield Fault("empty-reply", "expected a reply in words, but it has none", 1)


def _leaves_a_call_in_text(reply: Reply, job: Job) -> bool:
    if any(call.from_text for call in reply.calls):
        return True
    if not reply.calls:
        return not reply.refused and _looks_like_a_call(reply.text, job)
    # Prose may repeat a call that the server did parse, so only another tool's is sure.
    others = _written_calls(reply.text, job) - {_name_of(call, job) for call in reply.calls}
    return bool(others or re.search(_CALL_MARKS, reply.text))


def _looks_like_a_call(text: str, job: Job) -> bool:
    return bool(re.search(f"{_CALL_MARKS}|{_JSON_CALL}", text, re.S) or _written_calls(text, job))


def _written_calls(text: str, job: Job) -> set[str]:
    """The offered tools whose name stands in the text as it would before arguments."""
    aliases = Aliases([offer.tool for offer in job.context.offers])
    names = {
        name: offer.name
        for offer in job.context.offers
        for name in (aliases.alias(offer.tool.name), offer.tool.name)
    }
    named = _NAMED_CALL.replace("NAME", "|".join(map(re.escape, names)))
    return {names["".join(found)] for found in re.findall(named, text)}


def _holds_an_object(arguments: object) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(arguments, str) and isinstance(json.loads(arguments), dict)
    return False


def _of_step(call: ToolCall, step: Step, job: Job, number: int) -> list[Fault]:
    """None if the call is right by any alternative; else those of the first for the tool called."""
    ways = [way for way in (step, *step.also_right) if way.offer.name == _name_of(call, job)]
    found = [list(_of_call(call, way, job, number)) for way in ways or [step]]
    if not all(found):
        return []
    if ways and ways[0].offer is not step.offer:  # The arguments at fault are another tool's.
        name = ways[0].offer.name
        return [Fault(f.kind, f"called {name}: {f.detail}", number, name) for f in found[0]]
    return found[0]


def _of_call(call: ToolCall, step: Step, job: Job, number: int) -> Iterator[Fault]:
    called = _called(call, job)
    if called is None:
        detail = f"called {shown(call.name)}, which does not exist; expected {step.offer.name}"
        yield Fault("unknown-tool", detail, number, call.name)
    elif called.name != step.offer.name:
        detail = f"called {called.name}; expected {step.offer.name}"
        yield Fault("wrong-tool", detail, number, called.name)
    elif call.malformed:
        yield Fault("invalid-json", f"the arguments are not JSON: {shown(call.arguments)}", number)
    elif _holds_an_object(call.arguments):
        detail = f"the arguments were encoded as JSON twice: {shown(call.arguments)}"
        yield Fault("double-encoded", detail, number)
    elif not isinstance(call.arguments, dict):
        detail = f"the arguments are not an object: {shown(call.arguments)}"
        yield Fault("schema-violation", detail, number)
    else:
        yield from _of_arguments(call.arguments, called, step, job, number)


def _of_arguments(
    arguments: dict[str, Any], called: Offer, step: Step, job: Job, number: int
) -> Iterator[Fault]:
    """One fault at most, whose detail names each argument at fault."""
    violations = called.schema.violations(arguments)
    blamed = list(map(argument_at_fault, violations))
    exact = job.test.case.match_mode == "exact"
    found = [] if step.expected is None else list(differences(step.expected, arguments, exact))
    details = [*map(describe, violations), *(str(m) for m in found if m.place not in blamed)]
    if details:
        kind, argument = ("schema-violation", blamed[0]) if violations else found[0][:2]
        yield Fault(kind, "; ".join(details), number, wrong_argument=argument)


def _of_parallel(calls: Sequence[ToolCall], job: Job) -> list[Fault]:
    """Each expected call needs a call of its own. One fault at most, which tells of all."""
    steps = job.test.steps
    faults = [[list(_of_call(call, step, job, 1)) for call in calls] for step in steps]
    paired = pairs([[at for at, found in enumerate(row) if not found] for row in faults])
    unmet = [index for index in range(len(steps)) if index not in paired.values()]
    names = {at: _name_of(call, job) for at, call in enumerate(calls) if at not in paired}
    wrong = []
    # A call that is left over is held against an unmet one of its own tool, or else of any.
    for at in sorted(names, key=lambda at: all(steps[n].offer.name != names[at] for n in unmet)):
        name = names[at]
        if own := [index for index in unmet if steps[index].offer.name == name]:
            index = min(own, key=lambda index: faults[index][at][0].detail.count("; "))
            fault = faults[index][at][0]
            argument = fault.wrong_argument if name == job.test.entry.tool else None
            wrong.append(replace(fault, detail=f"{name}: {fault.detail}", wrong_argument=argument))
            unmet.remove(index)
        elif unmet:
            wrong += faults[unmet.pop(0)][at]
        elif any(step.offer.name == name for step in steps):
            detail = f"called {name} once more, with {shown(calls[at].arguments)}"
            wrong.append(Fault("extra-call", detail, 1))
        else:
            wrong.append(replace(faults[0][at][0], detail=f"also called {shown(name)}"))
    for step in (steps[index] for index in unmet):
        detail = f"the reply lacks a call of {step.offer.name} with {shown(step.expected or {})}"
        wrong.append(Fault("missing-call", detail, 1))
    wrong.sort(key=_rank)
    return [replace(wrong[0], detail="; ".join(f.detail for f in wrong))] if wrong else []


def _of_surplus(call: ToolCall, job: Job) -> Iterator[Fault]:
    """A call after the last step. A host would run it too, so even a repeat is a fault."""
    number, last = len(job.test.steps), job.test.steps[-1]
    if (called := _called(call, job)) and called.name == last.offer.name:
        detail = f"called {last.offer.name} once more, with {shown(call.arguments)}"
        yield Fault("extra-call", detail, number)
    else:
        for fault in _of_call(call, last, job, number):
            yield replace(fault, detail=f"also {fault.detail} alone")


def _called(call: ToolCall, job: Job) -> Offer | None:
    offers = job.context.offers
    by_served_name = (offer for offer in offers if offer.served_as == call.name)
    return next((o for o in offers if o.tool.name == call.name), next(by_served_name, None))


def _name_of(call: ToolCall, job: Job) -> str:
    """The config's name for the tool called, if it is on offer."""
    return called.name if (called := _called(call, job)) else call.name
