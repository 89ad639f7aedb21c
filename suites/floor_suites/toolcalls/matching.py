"""Compares a call's arguments with the expected ones, by JSON's idea of equality."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from floor_contract.calls.patterns import is_readable, matches
from floor_suites.clipping import shown

# The kind of a difference, and its detail.
Mismatch = tuple[Literal["wrong-value", "missing-value", "extra-key"], str]


def differences(expected: Any, actual: Any, exact: bool, place: str = "") -> Iterator[Mismatch]:
    """Objects may hold more keys unless `exact`. Lists match item by item, in order."""
    if is_pattern(expected):
        pattern, flags = expected["$regex"], expected.get("$flags", "")
        if not (isinstance(actual, str) and matches(pattern, actual, flags)):
            wanted = f"a match for /{pattern}/{flags}"
            yield "wrong-value", f"{place}: expected {wanted}, got {shown(actual)}"
    elif isinstance(expected, dict) and isinstance(actual, dict):
        inside = f"{place}." if place else ""
        for key, value in expected.items():
            if key in actual:
                yield from differences(value, actual[key], exact, inside + key)
            else:
                yield "missing-value", f"{inside}{key}: expected {shown(value)}, but it is missing"
        for key in actual if exact else ():
            if key not in expected:
                yield "extra-key", f"{inside}{key}: not expected, got {shown(actual[key])}"
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from differences(pair[0], pair[1], exact, f"{place}[{index}]")
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield (
            "wrong-value",
            f"{place or 'arguments'}: expected {shown(expected)}, got {shown(actual)}",
        )


def is_pattern(value: Any) -> bool:
    """`{$regex: …, $flags: i}`, which is also what a JavaScript `RegExp` becomes."""
    return (
        isinstance(value, dict)
        and "$regex" in value
        and value.keys() <= {"$regex", "$flags"}
        and all(isinstance(part, str) for part in value.values())
    )


def check_patterns(expected: Any) -> Any:
    if is_pattern(expected):
        flags = expected.get("$flags", "")
        if not re.fullmatch("[dgimsuv]*", flags) or not is_readable(expected["$regex"], flags):
            raise ValueError(f"/{expected['$regex']}/{flags} is no regular expression we can read")
    elif isinstance(expected, dict | list):
        for value in expected.values() if isinstance(expected, dict) else expected:
            check_patterns(value)
    return expected
