"""What is wrong with tools' names and descriptions, whichever server runs the model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from floor_contract.calls.names import LONGEST_NAME, plain_name
from floor_suites.clipping import shown
from floor_suites.lint.finding import Finding, found, some
from floor_suites.plugin.wording import is_deprecated, stems
from floor_suites.runtimes import Tool

# The share of two tools' stems that both have.
_ALIKE = 0.75


def of_each(tools: Sequence[Tool]) -> Iterator[Finding]:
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


def of_context(tools: Sequence[Tool], cap: int | None) -> Iterator[Finding]:
    """For tools that are offered together."""
    if cap is not None and len(tools) > cap:
        message = f"{len(tools)} tools are offered at once, and the cap is {cap}"
        fix = "offer fewer at once, and set toolCountPolicy to match; test --sweep finds the cap"
        yield found("crowded", None, None, f"{message}: {some([t.name for t in tools])}", fix)
    told = {t.name: stems(f"{t.name} {t.description}") for t in tools if not is_deprecated(t)}
    # What both a tool's name and its description say. If each of two has such a word to itself,
    # as code and secret scanning do, all else that they share is boilerplate.
    stressed = {t.name: stems(t.name) & stems(t.description) for t in tools}
    alike: defaultdict[str, list[str]] = defaultdict(list)
    paired = set()
    for (one, ours), (other, theirs) in combinations(told.items(), 2):
        shared = len(ours & theirs)
        is_alike = one not in paired and shared >= _ALIKE * (len(ours) + len(theirs) - shared) > 0
        if is_alike and (stressed[one] <= theirs or stressed[other] <= ours):
            alike[one].append(other)
            paired.add(other)
    for name, others in alike.items():
        message = f"its name and description hardly tell it from {some(others)}"
        yield found("look-alike", name, None, message, "begin each with what only that tool does")
