"""Decides whether a written prompt makes a case. No model has a say in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from floor_contract.calls.names import plain_name
from floor_suites.cases.carrying import choices, holds, mentions, missing, says_just, wrong_choice
from floor_suites.cases.languages import ENGLISH, Language
from floor_suites.plugin.look_alikes import meaning
from floor_suites.plugin.quoting import Quotes, words
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import free_texts

_LONGEST_PROMPT = 1_000
_NEAR_COPY = 0.85
# Markup or JSON, or the assistant's side of the talk.
_NO_USERS_WORDS = re.compile(
    r"""(?i)```|<[/|]?\w+\|?>|\{\s*["']|^(sure|sorry|certainly|here is|here's|as an ai)\b"""
    r"|^i(.m| am) (sorry|unable)|^i (cannot|can.t) (help|assist|do)"
    r"|^(gerne?|natürlich|hier ist|als ki|(es )?tut mir leid|ich kann (\w+ ){0,3}nicht helfen)\b"
)


@dataclass(frozen=True)
class Wish:
    """What a prompt is to ask for."""

    values: dict[str, Any]
    language: Language = ENGLISH
    translations: dict[str, str] = field(default_factory=dict)  # Of the members of its enums.
    days: dict[str, int] = field(default_factory=dict)  # Values such as "yesterday", with -1.
    # The stems of what the tool does, and of what each tool that looks like it does.
    topics: set[str] = field(default_factory=set)
    twins: list[set[str]] = field(default_factory=list)
    contrasts: bool = False  # It must say what sets the tool apart from those.


def flaw(prompt: str, wish: Wish, offer: Offer, others: Iterable[str]) -> str | None:
    """Why the prompt cannot ask for what was wished, if so. `others` are the tool's prompts."""
    tool, schema = offer.tool, offer.tool.parameters
    values = {k: v for k, v in wish.values.items() if not (isinstance(v, str) and v in wish.days)}
    texts, chosen = free_texts(values, schema), list(choices(values, schema))
    own = prompt  # What it says besides the values.
    for text in sorted(texts, key=len, reverse=True):
        own = own.replace(text, " ")
    is_plain = prompt.isprintable() and len(prompt) <= _LONGEST_PROMPT
    if not (is_plain and words(own)) or _NO_USERS_WORDS.search(own):
        return "not a user's message"
    if not wish.language.could_be(own):
        return "in another language"
    if why := missing(prompt, values, schema, wish.language):
        return why
    if wish.days and not says_just(own, wish.days, wish.language):
        return "a date is not in the prompt"
    if why := wrong_choice(own, chosen, wish.translations):
        return why
    if any(holds(own.lower(), name.lower()) for name in _names(offer)):
        return "names the tool"
    if not (texts or chosen or mentions(prompt, wish.topics | meaning(tool))):
        return "not about the tool"
    for twin in wish.twins:
        lead = mentions(own, wish.topics - twin) - mentions(own, twin - wish.topics)
        if lead < (1 if wish.contrasts else 0):
            return "could mean a look-alike tool"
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
