"""The changes that are worth trying on one tool, in order. Each may build on those kept before."""

from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse, islice

from floor_suites.clipping import clipped
from floor_suites.plugin.overlay import Change, Overlay
from floor_suites.plugin.toolbox import BoundCase, Offer
from floor_suites.plugin.wording import is_deprecated
from floor_suites.runtimes import Message, Reply
from floor_suites.tune.search import Search

_LONGEST_EXAMPLE = 200
_LONGEST_DESCRIPTION = 400
_DESCRIPTIONS = 2
_SHOWN = 5
_INSTRUCTION = (
    "A small language model picks among tools by their descriptions, and gets this one wrong. "
    "Write a better description: one or two short sentences in the words that users use, which "
    "say what this tool does and the others do not. Do not quote the requests or their values. "
    "Answer with the description alone."
)
_EXAMPLE_TURNS = (
    Message(
        "user",
        "Tool: void_order\nDescription: Sets an order's state to void\nOther tools:\n"
        "- refund_order: Creates a refund\nRequests that should call it, and did not:\n"
        "- Call off order 31, we don't want it any more.",
    ),
    Message(
        "assistant", "Cancel or call off an order that is no longer wanted. It pays nothing back."
    ),
)


def candidates(
    offer: Offer,
    search: Search,
    given: Sequence[Overlay],
    writer: Callable[..., Reply] | None,
    leaks: Callable[[str], bool],
) -> Iterator[Change]:
    name = offer.name
    yield from (overlay.tools[name] for overlay in given if name in overlay.tools)
    if is_deprecated(offer.tool):
        yield Change(hide=True)
    own = [test for test in search.faults if test.entry.tool == name and _is_a_request(test)]
    own.sort(key=lambda test: not search.faults[test])
    prompts = [test.case.prompt for test in own if len(test.case.prompt) <= _LONGEST_EXAMPLE]
    for examples in (prompts[:2], prompts[:1], prompts[1:2]):
        if examples and search.confusion()[name]:
            yield Change(examples=examples)
    for seed in range(1, _DESCRIPTIONS + 1):
        if writer and search.confusion()[name] and not search.overlay.hides(name):
            asked = Message("user", _failures_of(offer, search, leaks))
            reply = writer([Message("system", _INSTRUCTION), *_EXAMPLE_TURNS, asked], seed=seed)
            text = " ".join(reply.text.split())
            if 0 < len(text) <= _LONGEST_DESCRIPTION and text.isprintable() and not reply.cut_off:
                yield Change(description=text)


def _is_a_request(test: BoundCase) -> bool:
    case = test.case
    return case.source != "starter" and not (case.expect or case.history) and len(test.steps) == 1


def _failures_of(offer: Offer, search: Search, leaks: Callable[[str], bool]) -> str:
    """`leaks` tells a text that quotes a held-out prompt."""
    missed, drawn, rivals = [], [], set()
    for test, fault in search.faults.items():
        if fault and test.entry.tool == offer.name and not test.case.expect:
            missed.append(f"{test.case.prompt} ({fault.detail})")
            rivals.add(fault.called_tool)
        elif fault and fault.called_tool == offer.name:
            drawn.append(test.case.prompt)
            rivals.add(test.entry.tool)
    others = [o for o in search.plugin.box.offers if o.name in rivals - {offer.name}]
    lists = {
        "Other tools": [f"{other.name}: {other.tool.description}" for other in others],
        "Requests that should call it, and did not": missed,
        "Requests that called it, and should not": drawn,
    }
    lines = [f"Tool: {offer.name}", f"Description: {offer.tool.description}"]
    for heading, items in lists.items():
        if shown := list(islice(filterfalse(leaks, items), _SHOWN)):
            lines += [f"{heading}:", *(f"- {clipped(item, 400)}" for item in shown)]
    return "\n".join(lines)
