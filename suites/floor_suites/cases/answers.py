"""Makes a case's answer, which comes before its prompt: arguments that fit the tool's schema."""

import json
from contextlib import suppress
from random import Random
from typing import Any

from floor_contract.calls.limits import children
from floor_suites.cases.writing import Writer
from floor_suites.plugin.samples import sample
from floor_suites.plugin.toolbox import Offer
from floor_suites.plugin.wording import free_texts

_THEMES = (
    "bakery billing chess clinic cycling football garden hotel library museum music payroll "
    "recipes robots school shipping theatre travel weather wedding"
)


def make_answer(offer: Offer, writer: Writer, random: Random) -> dict[str, Any] | None:
    """Code picks the keys, numbers and choices. The writer makes up the free text."""
    schema, themes = offer.implied or offer.tool.parameters, _THEMES.split()
    keys = list(schema.get("required", ()))
    optional = [key for key in schema.get("properties", ()) if key not in keys]
    if optional and random.random() < 0.4:
        keys.append(random.choice(optional))
    schema = schema | {"type": "object", "required": keys}
    form = sample(schema, pick=random.choice, text=lambda name: f"<{name}>")
    answer = writer.values(form, random.choice(themes)) if free_texts(form, schema) else form
    if answer is None:  # A writer that gives no JSON may still write a good prompt.
        answer = sample(schema, pick=random.choice, text=lambda _: random.choice(themes))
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
