"""Drafts each kind of case for one tool."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from random import Random
from typing import Any

from floor_suites.cases.answers import date_keys, make_answer
from floor_suites.cases.carrying import choices
from floor_suites.cases.checks import Wish
from floor_suites.cases.writing import Writer
from floor_suites.plugin.clock import read_time
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import free_texts, name_words, stems
from floor_suites.runtimes import Tool

# The kinds of cases that are tagged as such.
RELATIVE_DATE, LOOK_ALIKE = "relative-date", "look-alike"
_NOW = "2030-01-16T10:00:00Z"  # For a config that has none.
# What `forge` teaches as the reply to a remark, and to a request that lacks a value, by language.
_ACKNOWLEDGEMENTS = {
    "en": "Understood. Let me know if you need anything.",
    "de": "Alles klar. Sag Bescheid, wenn du etwas brauchst.",
}
_QUESTIONS = {
    "en": 'What should I use for "{}"?',
    "de": 'Was soll ich für "{}" verwenden?',
}


@dataclass(frozen=True)
class Draft:
    prompt: str
    wish: Wish  # What the prompt was to say.
    keys: dict[str, Any]  # The case's other keys.


@dataclass
class Drafter:
    offer: Offer
    twins: list[Tool]  # The tools that look like it.
    has_now: bool
    writer: Writer
    random: Random
    _answers: list[dict[str, Any]] = field(default_factory=list)

    def calling(self, kind: str | None) -> Draft | None:
        """None if no arguments could be made."""
        dated = date_keys(self.offer) if kind == RELATIVE_DATE else []
        if (values := make_answer(self.offer, self.writer, self.random, dated[:2])) is None:
            return None
        self._answers.append(values)
        expected = {key: _as_expected(value) for key, value in values.items()}
        phrases, days = self.writer.language.relative_days(), {}
        if dated := [key for key in dated if key in values][: len(phrases)]:
            offsets = sorted(self.random.sample(sorted(phrases), len(dated)))
            days = {phrases[offset]: offset for offset in offsets}
            values = values | dict(zip(dated, days, strict=True))
            expected |= {key: {"$date": days[values[key]]} for key in dated}
        twin = self.random.choice(self.twins) if kind == LOOK_ALIKE else None
        wish = self._wish(values, days, twin is not None)
        prompt = self.writer.request(values, wish.translations, twin)
        now = {"now": _NOW} if days and not self.has_now else {}
        return Draft(prompt, wish, now | {"expected_tool_args": expected})

    def not_calling(self) -> Draft:
        """A request that lacks a required text, or else a remark."""
        schema, values = self.offer.tool.parameters, self._answers[-1]
        texts = [key for key in schema.get("required", ()) if free_texts(values[key], schema)]
        if not texts or len(values) < 2 or self.random.random() < 0.5:
            return Draft(self.writer.remark(), self._wish({}), self._in_words(_ACKNOWLEDGEMENTS))
        left_out = self.random.choice(texts)
        wish = self._wish({key: value for key, value in values.items() if key != left_out})
        prompt = self.writer.request(wish.values, wish.translations)
        return Draft(
            prompt, wish, self._in_words(_QUESTIONS, " ".join(name_words(left_out)) or left_out)
        )

    def _in_words(self, replies: dict[str, str], left_out: str = "") -> dict[str, Any]:
        reply = replies.get(self.writer.language.base)
        return {"expect": "no-call"} | ({"answer": reply.format(left_out)} if reply else {})

    def _wish(
        self, values: dict[str, Any], days: dict[str, int] | None = None, contrasts: bool = False
    ) -> Wish:
        members = [m for _, enum in choices(values, self.offer.tool.parameters) for m in enum]
        translations = {member: self.writer.translation(member) for member in members}
        own, *others = self._topics
        return Wish(values, self.writer.language, translations, days or {}, own, others, contrasts)

    @cached_property
    def _topics(self) -> list[set[str]]:
        """The stems of what the tool and each twin do, in English and in the language."""
        texts = (
            f"{' '.join(name_words(tool.name))}: {tool.description}"
            for tool in (self.offer.tool, *self.twins)
        )
        return [stems(f"{text} {self.writer.translation(text)}") for text in texts]


def _as_expected(value: Any) -> Any:
    """A call may spell a moment in any way."""
    is_moment = isinstance(moment := read_time(value), datetime) and moment.tzinfo
    return {"$instant": value} if is_moment else value
