"""Reads JSON as models misspell it. Nothing is ever added, so what ends early stays unread."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import json5

from floor_contract.calls.limits import is_too_deep

STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
LONGEST = 20_000  # Of text that is not plain JSON, which json5 reads at some 50 ms for 1,000.

_FENCED = re.compile(r"```\w*+(.*)```", re.S)
_PYTHONS = {"True": "true", "False": "false", "None": "null"}


def unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text.strip())
    return (fenced[1] if fenced else text).strip()


def read(text: str) -> dict[str, Any] | list[Any] | None:
    """The object or list that the text holds, or None."""
    with suppress(ValueError, RecursionError):
        value = _value(text)
        value = _value(value) if isinstance(value, str) else value
        if isinstance(value, dict | list) and not is_too_deep(value):
            json.dumps(value, allow_nan=False)
            return value
    return None


def _value(text: str) -> Any:
    text = unfenced(text)
    with suppress(ValueError):
        return json.loads(text, object_pairs_hook=_each_key_once)
    # JSON5 would drop the backslash from C:\docs.
    if len(text) > LONGEST or set(re.findall(r"(?s)\\(.)", text)) - set("\"'\\/bfnrtu"):
        return None
    text = re.sub(rf"{STRING}|\w+", lambda word: _PYTHONS.get(word[0], word[0]), text)
    return json5.loads(text, object_pairs_hook=_each_key_once)


def _each_key_once(members: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    pairs = list(members)
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key has two values")
    return found
