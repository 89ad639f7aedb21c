"""Decides whether a written prompt makes a case. No model has a say in it."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any

from floor_contract.calls.limits import children
from floor_contract.calls.names import plain_name
from floor_suites.plugin.quoting import Quotes, texts_in, words
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import free_texts, stems

_LONGEST_PROMPT = 1_000
_NEAR_COPY = 0.85
# Markup or JSON, or the assistant's side of the talk.
_NO_USERS_WORDS = re.compile(
    r"""(?i)```|<[/|]?\w+\|?>|\{\s*["']|^(sure|sorry|certainly|here is|here's|as an ai)\b"""
    r"|^i(.m| am) (sorry|unable)|^i (cannot|can.t) (help|assist|do)"
)


def flaw(prompt: str, values: dict[str, Any], offer: Offer, others: Iterable[str]) -> str | None:
    """Why the prompt cannot ask for these values, if it cannot. `others` are the tool's prompts."""
    tool = offer.tool
    texts = free_texts(values, tool.parameters)
    own = prompt  # What it says besides the values.
    for text in sorted(texts, key=len, reverse=True):
        own = own.replace(text, " ")
    is_plain = prompt.isprintable() and len(prompt) <= _LONGEST_PROMPT
    if not (is_plain and words(own)) or _NO_USERS_WORDS.search(own):
        return "not a user's message"
    if not all(_holds(prompt, value) for value in [*texts, *_numbers(values)]):
        return "a value is not in the prompt"
    if _names_another_choice(own.lower(), values, tool.parameters):
        return "asks for another choice"
    if not _keeps_order(prompt, values):
        return "a list is in another order"
    if any(_holds(own.lower(), name.lower()) for name in _names(offer)):
        return "names the tool"
    definition = " ".join([tool.name, tool.description, *texts_in(values)])
    if not texts and not stems(prompt) & stems(definition):
        return "not about the tool"
    if prompt in Quotes(tool.description, tool.parameters):
        return "copies the description"
    said = SequenceMatcher(b=words(prompt), autojunk=False)
    for other in others:
        said.set_seq1(words(other))
        if said.quick_ratio() >= _NEAR_COPY and said.ratio() >= _NEAR_COPY:
            return "a near copy of another"
    return None


def _names(offer: Offer) -> set[str]:
    return {
        spelt
        for name in (offer.name, offer.served_as)
        if name
        for spelt in (name, plain_name(name))
    }


def _holds(prompt: str, value: str) -> bool:
    """Whole, and not as a part of a longer name or path."""
    edge = "[A-Za-z0-9_/]"
    return bool(re.search(rf"(?<!{edge}){re.escape(value)}(?![.-]?{edge})", prompt))


def _names_another_choice(prompt: str, values: dict[str, Any], schema: dict[str, Any]) -> bool:
    for key, part in schema.get("properties", {}).items():
        choices = texts_in(part.get("enum")) if isinstance(part, dict) and key in values else ()
        named = [choice for choice in choices if choice and _holds(prompt, choice.lower())]
        if named and values[key] not in named:
            return True
    return False


def _numbers(value: Any) -> Iterator[str]:
    if type(value) in (int, float):
        yield str(value)
    for child in children(value):
        yield from _numbers(child)


def _keeps_order(prompt: str, value: Any) -> bool:
    items = value if isinstance(value, list) else []
    places = [prompt.find(next(texts_in(item), "")) for item in items]
    return places == sorted(places) and all(_keeps_order(prompt, c) for c in children(value))
