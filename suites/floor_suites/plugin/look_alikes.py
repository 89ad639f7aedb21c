"""Finds the tools that a small model takes for one another."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from floor_suites.plugin.wording import is_deprecated, name_words, stems
from floor_suites.runtimes import Tool

# The share of two tools' stems that both must have. Less will do if their names are twins.
_ALIKE, _ALIKE_WITH_TWIN_NAMES = 0.75, 0.25
_WORDS_IN_A_LONG_NAME = 3  # Twins of this length confuse a model, whatever their descriptions.
_NEAR_SPELLING = 0.8
_PREFIX = re.compile("^(under|over|un|non|dis|de|en|in|ex|im|out|up|down|re|pre|post|sub)(?=...)")
# Words that pick one side of the same thing.
_SIDES = (
    "min minimum max maximum|first last latest|oldest newest|earliest latest|next previous prev",
    "before after|start stop end|open close closed|in out|on off|to from|up down|top bottom",
    "high low|highest lowest|most least|best worst|above below|over under|early late",
    "past upcoming future|sent received|public private|gross net|approved rejected pending",
    "hourly daily weekly monthly quarterly yearly annual|day week month quarter year",
)
_SIDE_SETS = [set(group.split()) for line in _SIDES for group in line.split("|")]


def look_alikes(tools: Sequence[Tool]) -> Iterator[tuple[Tool, Tool]]:
    told = [
        # The last is what both its name and its description say.
        (t, name_words(t.name), meaning(t), stems(t.name) & stems(t.description))
        for t in tools
        if not is_deprecated(t)
    ]
    for (one, name, ours, we_stress), (other, rival, theirs, they_stress) in combinations(told, 2):
        shared = len(ours & theirs) / max(len(ours | theirs), 1)
        # Where each stresses a word of its own, as code and secret scanning do, all that they
        # share is boilerplate.
        is_alike = shared >= _ALIKE and (we_stress <= theirs or they_stress <= ours)
        is_near = shared >= _ALIKE_WITH_TWIN_NAMES or len(name) >= _WORDS_IN_A_LONG_NAME
        if is_alike or (is_near and _are_twins(name, rival)):
            yield one, other


def meaning(tool: Tool) -> set[str]:
    return stems(f"{tool.name} {tool.description}")


def _are_twins(name: list[str], rival: list[str]) -> bool:
    """They differ in one word, and that by a prefix, by a letter or two, or by its side."""
    ours, theirs = set(name) - set(rival), set(rival) - set(name)
    if len(ours) != 1 or len(theirs) != 1:
        return ours | theirs <= {"non", "not", "no"} and name != rival
    [one], [other] = ours, theirs
    return (
        bool({one, _PREFIX.sub("", one)} & {other, _PREFIX.sub("", other)})
        or SequenceMatcher(a=one, b=other).ratio() >= _NEAR_SPELLING
        or any({one, other} <= sides for sides in _SIDE_SETS)
    )
