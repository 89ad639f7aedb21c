"""Turns lessons into the examples of each epoch, varied so that none is learnt by heart."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

from floor_contract.calls.names import plain_name
from floor_contract.errors import BadInput
from floor_suites.forge.copies import Prompts, plain
from floor_suites.forge.in_words import is_ours, lacking_a_value, parts, small_talk
from floor_suites.forge.lessons import Lesson, Row, lesson_of, rows_of
from floor_suites.plugin.clock import Clock
from floor_suites.plugin.dates import day_offsets
from floor_suites.plugin.plan import Context
from floor_suites.plugin.quoting import texts_in
from floor_suites.plugin.times import pinned
from floor_suites.plugin.toolbox import Offer

# A sitting's examples share their tools, which training reads once for all of them.
_LESSONS_A_SITTING = 24
# For each lesson, how many are added that lack a value, and how many that are small talk.
_LACKING, _SMALL_TALK = 0.4, 0.1
_FEWEST_OF_SMALL_TALK = 4
_MOST_STRANGERS = 2

Sitting = list[Row]


def course(lessons: Sequence[Lesson], unseen: Prompts, epochs: int, seed: int) -> list[Sitting]:
    """The first epoch has each request just as `test` sends it."""
    random, sittings = Random(seed), []
    offers = list({o.name: o for each in lessons for o in each.job.context.offers}.values())
    users = {plain(each.job.test.case.prompt) for each in lessons}  # Ours must not contradict them.
    for epoch in range(epochs):
        added = (
            each
            for each in _in_words(lessons, random)
            if plain(each.job.test.case.prompt) not in users and not leaks(each, unseen)
        )
        for group in _groups([*lessons, *added], random):
            varied = _varied(group, offers, random) if epoch else group
            sittings.append([row for lesson in varied for row in _graded(lesson)])
    return sittings


def leaks(lesson: Lesson, unseen: Prompts) -> bool:
    """Whether any turn of it, a reply or a tool's result included, holds a held-out prompt."""
    turns = rows_of(lesson)[0][-1]["messages"]
    said = [turn for turn in turns if turn["role"] in ("assistant", "tool")]
    others = texts_in([said, lesson.job.test.case.tool_results])
    # A value of a word or two may be a whole prompt too, and gives nothing away.
    is_quoted = any(unseen.is_in(text) for text in others if len(plain(text)) > 2)
    return is_quoted or unseen.is_copied_by(lesson.job.test.case)


def _graded(lesson: Lesson) -> list[Row]:
    rows, fault = rows_of(lesson)
    if fault:
        raise BadInput(f"{lesson.job.test.place}: its example would not pass: {fault.detail}")
    return rows


def _in_words(lessons: Sequence[Lesson], random: Random) -> Iterator[Lesson]:
    lacking = [found for each in lessons if (found := lacking_a_value(each, random))]
    yield from random.sample(lacking, min(len(lacking), round(len(lessons) * _LACKING)))
    for _ in range(max(round(len(lessons) * _SMALL_TALK), _FEWEST_OF_SMALL_TALK)):
        yield small_talk(random.choice(lessons).job, random)


def _groups(lessons: list[Lesson], random: Random) -> list[list[Lesson]]:
    random.shuffle(lessons)
    alike: dict[tuple[Context, bool], list[Lesson]] = {}
    for lesson in lessons:
        alike.setdefault((lesson.job.context, _is_timeless(lesson)), []).append(lesson)
    groups = []
    for own in alike.values():
        count = -(-len(own) // _LESSONS_A_SITTING)
        groups += [own[start::count] for start in range(count)]
    random.shuffle(groups)
    return groups


def _is_timeless(lesson: Lesson) -> bool:
    """Whether it holds under another `now`: its prompt says each value, if only as "tomorrow"."""
    test = lesson.job.test
    if test.clock.now is None:
        return False
    if test.case.expect or test.case.history or len(test.steps) > 1:
        return is_ours(lesson)
    said = test.case.prompt.casefold()
    days = {str(test.clock.now.date() + timedelta(n)) for n in day_offsets(said)}
    is_pinned = "$date" in json.dumps(test.case.expected_tool_args) and not test.case.answer
    arguments = lesson.replies[0].calls[0].arguments
    unsaid = {part for part in parts(arguments) if part.casefold() not in said}
    if is_pinned:
        return bool(unsaid and unsaid <= days and lesson_of(lesson.job))
    return not unsaid


def _varied(group: list[Lesson], everyones: list[Offer], random: Random) -> list[Lesson]:
    context, clock = group[0].job.context, group[0].job.test.clock
    needed = {name for lesson in group for name in lesson.job.test.offers}
    names = {plain_name(offer.tool.name) for offer in context.offers}
    strangers = [offer for offer in everyones if plain_name(offer.tool.name) not in names]
    if any(each.job.test.case.expect and not is_ours(each) for each in group):
        strangers = []  # One of them might do what the case says cannot be done.
    offers = [offer for offer in context.offers if offer.name in needed or random.random() < 0.5]
    offers += random.sample(strangers, min(len(strangers), random.randint(0, _MOST_STRANGERS)))
    random.shuffle(offers)
    if clock.now and _is_timeless(group[0]):
        later = timedelta(days=random.randint(-400, 400), minutes=random.randrange(24 * 60))
        clock = replace(clock, now=clock.now + later)
    context = replace(context, offers=tuple(offers), time=clock.told())
    return [_moved(lesson, context, clock) for lesson in group]


def _moved(lesson: Lesson, context: Context, clock: Clock) -> Lesson:
    job, test = replace(lesson.job, context=context), lesson.job.test
    if clock == test.clock or "$date" not in json.dumps(test.case.expected_tool_args):
        return lesson._replace(job=job)
    step = replace(test.steps[0], expected=pinned(test.case.expected_tool_args, clock))
    job = replace(job, test=replace(test, steps=(step,), clock=clock))
    return lesson_of(job) or lesson
