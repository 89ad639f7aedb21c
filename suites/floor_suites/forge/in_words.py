"""Lessons whose reply is in words, so that the model does not learn to call for everything."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.files import read_data
from floor_suites.forge.lessons import Lesson
from floor_suites.plugin.config import Case
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import texts_in
from floor_suites.plugin.wording import free_texts, name_words
from floor_suites.runtimes import Reply

SMALL_TALK: dict[str, str] = read_data(Path(__file__).with_name("small_talk.yaml"))

_OUR_ID, _GAP = "(in words)", "\0"
_LEADS = r"in|at|of|for|from|on|under|to|into|about|against|with|as|called|named|saying"
_NOUNS = r"repo|repository|file|folder|directory|branch|commit|number|id"


def is_ours(lesson: Lesson) -> bool:
    return lesson.job.test.case.case_id == _OUR_ID


def small_talk(job: Job, random: Random) -> Lesson:
    """With the tools that `job` is offered."""
    return _lesson(job, *random.choice(list(SMALL_TALK.items())))


def lacking_a_value(lesson: Lesson, random: Random) -> Lesson | None:
    """The same request without one required value, for which the model should then ask."""
    job, case = lesson.job, lesson.job.test.case
    calls = [call for reply in lesson.replies for call in reply.calls]
    # The words that stand in for a value are English.
    is_english = case.prompt.isascii() and not any(len(tag) == 2 for tag in case.tags)
    if len(calls) != 1 or case.history or case.also_right or job.source == "starter":
        return None
    schema, ways = job.test.steps[0].offer.tool.parameters, []
    for key in children(schema.get("required")) if is_english else ():
        value = calls[0].arguments[key]
        if (gapped := _without(case.prompt, value, schema, job.context.system)) is not None:
            ways.append((key, gapped))
    if not ways:
        return None
    key, gapped = random.choice(ways)
    noun = " ".join(name_words(key))
    return _lesson(job, _closed(gapped, noun, random), f"Please tell me the {noun} first.")


def _without(prompt: str, value: Any, schema: Any, system: str) -> str | None:
    """None unless the prompt alone says the value, just once and in one place."""
    said = list(parts(value))
    if not said or list(texts_in(value)) != free_texts(value, schema):
        return None
    for part in said:
        pattern = rf"""["'`#]?(?<![\w/.-]){re.escape(part)}(?![\w/]|[.-]\w)["'`]?"""
        prompt, count = re.subn(pattern, _GAP, prompt)
        if count != 1 or part.casefold() in prompt.casefold() or (len(part) > 3 and part in system):
            return None
    prompt = re.sub(rf"{_GAP}(?:,? (?:and |or )?{_GAP})+", _GAP, prompt)
    return prompt if prompt.count(_GAP) == 1 else None


def parts(value: Any) -> Iterator[str]:
    """Its texts and numbers."""
    if type(value) in (str, int, float):
        yield str(value)
    for child in children(value):
        yield from parts(child)


def _closed(gapped: str, noun: str, random: Random) -> str:
    """Closes each gap as a person would who had forgotten the value."""
    thing = noun.split()[0] if " " in noun else "one"
    stand_in = random.choice(
        ["it", "that", f"that {thing}", f"my {thing}" if " " in noun else "it"]
    )
    ways = [
        (rf"\b(?:the|an?) {_GAP}(?= \w)", "that"),  # the … branch
        (rf"\b((?:the|an?) (?:new )?(?!(?:{_LEADS}) )\w+)(?: called| named)? {_GAP}", r"\1"),
        (rf"\b({_NOUNS}|{re.escape(thing)}) {_GAP}", r"the \1"),
        *[(rf":? (?:{_LEADS}) {_GAP}|: {_GAP}", "")] * (random.random() < 0.6),
        (rf"(?:\b(?:the|an?) )?{_GAP}", stand_in),
    ]
    for pattern, closing in ways:
        gapped = re.sub(pattern, closing, gapped, flags=re.I)
    return gapped[:1].upper() + gapped[1:]


def _lesson(job: Job, prompt: str, answer: str) -> Lesson:
    case = Case(case_id=_OUR_ID, prompt=prompt, expect="no-call", answer=answer)
    test = replace(job.test, case=case, recalled={})
    return Lesson(replace(job, test=test), (Reply(answer, content=answer),))
