"""Makes a case's answer, which comes before its prompt: arguments that fit the tool's schema."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from random import Random
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.cases.writing import Writer
from floor_suites.plugin.dates import date_format
from floor_suites.plugin.samples import sample
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import free_texts, name_words

_THEMES = (
    "bakery billing chess clinic cycling football garden hotel library museum music payroll "
    "recipes robots school shipping theatre travel weather wedding"
)
_ENDS = {"end", "to", "until", "before", "due", "out", "checkout", "bis", "ende"}
_OTHER_DATE = re.compile(r"(?i)dd[./-]?mm|mm[./]dd|mm-dd-yy|yyyymm|tt\.mm|unix|epoch")


def date_keys(offer: Offer) -> list[str]:
    """The arguments that take an ISO date, with those that end a range last."""
    keys = [
        key
        for key, part in offer.tool.parameters.get("properties", {}).items()
        if date_format(key, part) in ("date", "date-time") and not _OTHER_DATE.search(str(part))
    ]
    return sorted(keys, key=lambda key: bool(_ENDS & set(name_words(key))))


def make_answer(
    offer: Offer, writer: Writer, random: Random, wanted: Sequence[str] = ()
) -> dict[str, Any] | None:
    """Code picks the keys, numbers, dates and choices. The writer makes up the free text."""
    schema, themes = offer.implied or offer.tool.parameters, _THEMES.split()
    keys = list(dict.fromkeys([*schema.get("required", ()), *wanted]))
    optional = [key for key in schema.get("properties", ()) if key not in keys]
    if optional and random.random() < 0.4:
        keys.append(random.choice(optional))
    schema = schema | {"type": "object", "required": keys}
    form = sample(schema, pick=random.choice, text=lambda name: f"<{name}>")
    day, dates = date(2030, 1, 1) + timedelta(random.randrange(300)), {}
    for key in (key for key in date_keys(offer) if key in form):
        day += timedelta(random.randrange(1, 20))
        has_time = date_format(key, offer.tool.parameters["properties"][key]) == "date-time"
        dates[key] = f"{day}T{random.randrange(8, 18):02}:00:00Z" if has_time else str(day)
    is_open = free_texts([form[key] for key in form if key not in dates], schema)
    answer = writer.values(form | dates, random.choice(themes)) if is_open else form
    if answer is None:  # A writer that gives no JSON may still write a good prompt.
        answer = sample(schema, pick=random.choice, text=lambda _: random.choice(themes))
    answer = answer | dates if isinstance(answer, dict) else answer
    return answer if _fits(answer, form, offer) else None


def _fits(arguments: Any, form: dict[str, Any], offer: Offer) -> bool:
    with suppress(ValueError):  # It holds NaN, or checking it takes too long.
        json.dumps(arguments, allow_nan=False)
        if isinstance(arguments, dict) and not offer.schema.violations(arguments):
            texts = free_texts(arguments, offer.tool.parameters)
            is_filled_in = all(text.strip() and text[0] + text[-1] != "<>" for text in texts)
            return is_filled_in and _has_keys_of(form, arguments)
    return False


def _has_keys_of(form: Any, value: Any) -> bool:
    """A key that the writer added could be an operator such as `$regex`, and so stop being data."""
    if isinstance(value, dict):
        is_alike = isinstance(form, dict) and form.keys() == value.keys()
        return is_alike and all(_has_keys_of(form[key], value[key]) for key in value)
    return all(any(_has_keys_of(f, item) for f in children(form)) for item in children(value))
