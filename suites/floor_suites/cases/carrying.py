"""Decides whether a prompt carries the values that its case expects, however it spells them."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.cases.languages import Language
from floor_suites.plugin.clock import read_time
from floor_suites.plugin.dates import day_of, day_offsets, spelt_days
from floor_suites.plugin.quoting import texts_in, words
from floor_suites.plugin.wording import free_texts, stems

_EDGE = "[A-Za-zÀ-ž0-9_/]"  # Not any letter: some scripts put no space between words.


def holds(prompt: str, value: str) -> bool:
    """Whole, and not as a part of a longer name or path."""
    return bool(re.search(rf"(?<!{_EDGE}){re.escape(value)}(?![.-]?{_EDGE})", prompt))


def missing(
    prompt: str, values: dict[str, Any], schema: dict[str, Any], language: Language
) -> str | None:
    """What is amiss with the texts, dates and numbers, if anything."""
    texts = free_texts(values, schema)
    dates = [text for text in texts if day_of(text)]
    if not all(holds(prompt, text) for text in texts if text not in dates):
        return "a value is not in the prompt"
    rest, spelt = prompt, list(spelt_days(prompt, language.base))
    places = [_place(text, prompt, spelt) for text in dates]
    if -1 in places or _is_reversed(dates, places):
        return "a date is not in the prompt"
    for spelling in [*dates, *(each[0] for each in spelt if dates and each[1])]:
        rest = rest.replace(spelling, " ")  # The 3 of "3. Juni 2027" is no amount.
    for number in _numbers(values):
        numerals = "|".join(map(re.escape, language.numerals(number)))
        if not re.search(rf"(?<!{_EDGE})(?<!\d[.,:])(?<! -)({numerals})(?![.,:]?\d|{_EDGE})", rest):
            return "a value is not in the prompt"
    return None if _keeps_order(prompt, values) else "a list is in another order"


def _is_reversed(dates: list[str], places: list[int]) -> bool:
    return [text for _, text in sorted(zip(places, dates, strict=True))] != sorted(dates)


def _place(text: str, prompt: str, spelt: list[tuple[str, int | None, int, int]]) -> int:
    """Where the prompt has the date, with its year and in a spelling of one reading, or else -1."""
    if holds(prompt, text):
        return prompt.find(text)
    day = date.fromisoformat(text[:10])
    if isinstance(moment := read_time(text), datetime):
        clock = rf"(?<![\d:])0?{moment.hour}(:{moment:%M}(:{moment:%S})?(?![\d:]| ?(?i:pm))"
        clock += "| Uhr)" if moment.minute == 0 else ")"
        has_zone = not moment.tzinfo or (not moment.utcoffset() and holds(prompt, "UTC"))
        if moment.second or not (has_zone and re.search(clock, prompt)):
            return -1
    for spelling, *parts in spelt:
        is_unsure = re.match(r"\d\d?[/-]\d\d?[/-]", spelling) and day.month != day.day <= 12
        if parts == [day.year, day.month, day.day] and not is_unsure:
            return prompt.find(spelling)
    return -1


def says_just(prompt: str, days: Mapping[str, int], language: Language) -> bool:
    """Whether it names these days around today in their order, and no other day."""
    places = [re.search(rf"(?i)(?<!{_EDGE}){re.escape(said)}(?!{_EDGE})", prompt) for said in days]
    starts = [place.start() for place in places if place]
    in_words = [offset for said, offset in days.items() if day_offsets(said)]
    has_date = any(year for _, year, _, _ in spelt_days(prompt, language.base))
    is_in_order = len(starts) == len(days) and starts == sorted(starts)
    return is_in_order and day_offsets(prompt) == in_words and not has_date


def choices(value: Any, schema: Any) -> Iterator[tuple[str, list[str]]]:
    """Each member of an enum among the values, with all the members of that enum."""
    if not isinstance(schema, dict):
        return
    if isinstance(value, str) and value in (members := list(texts_in(schema.get("enum")))):
        yield from [(value, members)] if members[1:] else []
    for key, part in value.items() if isinstance(value, dict) else ():
        yield from choices(part, schema.get("properties", {}).get(key))
    for item in value if isinstance(value, list) else ():
        yield from choices(item, schema.get("items"))
    for option in (*children(schema.get("anyOf")), *children(schema.get("oneOf"))):
        yield from choices(value, option)


def wrong_choice(
    prompt: str, chosen: list[tuple[str, list[str]]], translations: Mapping[str, str]
) -> str | None:
    """A member counts in its own spelling, or in a translation that no other member has."""
    wanted = {member for member, _ in chosen}
    for member, members in chosen:
        rest, named = f" {words(prompt)} ", set()
        spellings = [(words(s), m) for m in members for s in (m, translations.get(m, ""))]
        # The longest goes first, so that "not started" is not also "started".
        for spelling in sorted({s for s, _ in spellings if s}, key=len, reverse=True):
            rest, count = re.subn(_inflected(spelling), " ", rest)
            named |= {m for s, m in spellings if s == spelling and count}
        if named - wanted:
            return "asks for another choice"
        if member not in named and not (not words(member) and member in prompt):
            return "a choice is not in the prompt"
    return None


def _inflected(spelling: str) -> str:
    """As "offen" is in "offenen", and "hoch" in "hoher"."""
    if len(spelling) < 4:
        return rf"(?<!{_EDGE}){re.escape(spelling)}(?!{_EDGE})"
    stem = re.escape(spelling.removesuffix("e")).replace("hoch", "hoc?h")
    return rf"(?<!{_EDGE}){stem}(e[mnrsd]?|s)?(?!{_EDGE})"


def mentions(prompt: str, topics: set[str]) -> int:
    """How many of the stems it has, also at the start of a longer word."""
    said = stems(prompt)
    return sum(
        any(w == t or (len(t) > 4 and w.startswith(t.removesuffix("en"))) for w in said)
        # From Thai on, scripts have no spaces, so two characters in a row must do.
        or (t > "\u0e00" and any(t[at : at + 2] in prompt for at in range(len(t) - 1)))
        for t in topics
    )


def _numbers(value: Any) -> Iterator[float]:
    if type(value) in (int, float):
        yield value
    for child in children(value):
        yield from _numbers(child)


def _keeps_order(prompt: str, value: Any) -> bool:
    items = value if isinstance(value, list) else []
    places = [at for item in items if (at := prompt.find(next(texts_in(item), ""))) >= 0]
    return places == sorted(places) and all(_keeps_order(prompt, c) for c in children(value))
