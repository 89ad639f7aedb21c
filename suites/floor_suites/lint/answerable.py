"""Finds what a case expects though nothing tells it to the model."""

import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from floor_suites.plugin.dates import day_of, tells
from floor_suites.plugin.matching import readings
from floor_suites.plugin.plan import Job
from floor_suites.plugin.quoting import texts_in, words
from floor_suites.plugin.wording import free_texts
from floor_suites.runtimes import Tool

# A time or a time zone, which a model is expected to work out from other words.
_WORKED_OUT = re.compile(r"\d\d?:\d\d.*|[A-Z][a-z]+(/[A-Z][\w+-]+)+|UTC([+-][\d:]+)?")


def untold(job: Job) -> str | None:
    """A text or a date that a call must hold however the case is read."""
    for step in job.test.steps:
        ways = [next(_untold(way, step.offer.tool, job), None) for way in readings(step.expected)]
        if all(ways):
            return ways[0]
    return None


def _untold(expected: Any, tool: Tool, job: Job) -> Iterator[str]:
    case = job.test.case
    asked = " | ".join(case.users_turns)
    calls = [call.function.arguments for t in case.history for call in t.tool_calls or ()]
    data = [case.tool_results, calls, [turn.content for turn in case.history]]
    known = " | ".join([json.dumps(data, ensure_ascii=False), *texts_in(data), job.context.system])
    # A date in a definition is only an example, so it does not tell what day it is.
    everything = words(" ".join([asked, known, tool.description, *texts_in(tool.parameters)]))
    texts = free_texts(expected, tool.parameters)
    today = job.now.date() if job.now else None
    dates = {text: day_of(text, job.test.clock.zone) for text in texts}
    days = {day: tells(day, asked, known, today) for day in dates.values() if day}
    for text, day in dates.items():
        if day:
            # A range may end on the day after its last, and `cases` has checked its own dates.
            is_end = day > date.min and days.get(day - timedelta(1)) and len(days) > 1
            if not (days[day] or is_end or case.source == "generated"):
                yield text
        elif words(text) not in everything and not _WORKED_OUT.fullmatch(text):
            yield text
