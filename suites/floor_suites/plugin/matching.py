"""Compares a call's arguments with the expected ones, by JSON's idea of equality."""

import re
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from itertools import islice, product
from typing import Any, Literal, NamedTuple

from floor_contract.calls.limits import children
from floor_contract.calls.patterns import is_readable, matches
from floor_suites.clipping import shown
from floor_suites.plugin.clock import read_time
from floor_suites.plugin.pairing import pairs
from floor_suites.plugin.times import in_words, is_at, is_time

# These hold further expectations, which `readings` spells out.
_WRAPPERS = ("$oneOf", "$optional", "$unordered")
_OPERATORS = (*_WRAPPERS, "$absent", "$date", "$instant")
_NAMES = {name.lower(): name for name in ("$regex", "$flags", *_OPERATORS)}
_MOST_UNORDERED = 200
MOST_READINGS = 256


class Mismatch(NamedTuple):
    kind: Literal["wrong-value", "missing-value", "extra-key"]
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place or 'arguments'}: {self.problem}"


def differences(expected: Any, actual: Any, exact: bool, place: str = "") -> Iterator[Mismatch]:
    """Objects may hold more keys unless `exact`. Lists match item by item. Times come pinned."""
    wanted = None
    if is_pattern(expected):
        pattern, flags = expected["$regex"], expected.get("$flags", "")
        if not (isinstance(actual, str) and matches(pattern, actual, flags)):
            wanted = f"a match for /{pattern}/{flags}"
    elif is_time(expected):
        wanted = None if is_at(expected, actual) else in_words(expected)
    elif is_absent(expected):
        yield Mismatch("extra-key", place, f"must be left out, got {shown(actual)}")
    elif operator(expected) == "$optional":
        yield from differences(expected["$optional"], actual, exact, place)
    elif operator(expected) == "$oneOf":
        if all(any(differences(each, actual, exact)) for each in expected["$oneOf"]):
            wanted = f"one of {shown(expected['$oneOf'])}"
    elif operator(expected) == "$unordered":
        if not (isinstance(actual, list) and _pair_up(expected["$unordered"], actual, exact)):
            wanted = f"{shown(expected['$unordered'])} in any order"
    elif isinstance(expected, dict) and isinstance(actual, dict):
        inside = f"{place}." if place else ""
        for key, value in expected.items():
            if key in actual:
                yield from differences(value, actual[key], exact, inside + key)
            elif operator(value) not in ("$optional", "$absent"):
                said = in_words(value) if is_time(value) else shown(value)
                problem = f"expected {said}, but it is missing"
                yield Mismatch("missing-value", inside + key, problem)
        for key in actual if exact else ():
            if key not in expected:
                yield Mismatch("extra-key", inside + key, f"not expected, got {shown(actual[key])}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from differences(pair[0], pair[1], exact, f"{place}[{index}]")
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        wanted = shown(expected)
    if wanted:
        yield Mismatch("wrong-value", place, f"expected {wanted}, got {shown(actual)}")


def _pair_up(expected: list[Any], actual: list[Any], exact: bool) -> bool:
    """Whether each expected item can have an actual one to itself."""
    if len(expected) != len(actual):
        return False
    fits = [
        [at for at, item in enumerate(actual) if not any(differences(each, item, exact))]
        for each in expected
    ]
    return len(pairs(fits)) == len(expected)


def readings(expected: Any) -> list[Any]:
    """The expectation with its choices spelt out, in each way, up to `MOST_READINGS` of them."""
    ways: Iterator[Any]
    if operator(expected) == "$oneOf":
        ways = (way for each in expected["$oneOf"] for way in readings(each))
    elif (name := operator(expected)) in _WRAPPERS:
        ways = iter(readings(expected[name]))
    elif isinstance(expected, dict):
        members = [
            [[(key, way)] for way in readings(value)] + [[]] * (operator(value) == "$optional")
            for key, value in expected.items()
        ]
        ways = (dict(pair for member in way for pair in member) for way in product(*members))
    elif isinstance(expected, list):
        ways = map(list, product(*map(readings, expected)))
    else:
        return [expected]
    return list(islice(ways, MOST_READINGS))


def operator(value: Any) -> str | None:
    if isinstance(value, dict):
        return next((name for name in _OPERATORS if name in value), None)
    return None


def is_pattern(value: Any) -> bool:
    """`{$regex: …, $flags: i}`, which is also what a JavaScript `RegExp` becomes."""
    return (
        isinstance(value, dict)
        and "$regex" in value
        and value.keys() <= {"$regex", "$flags"}
        and all(isinstance(part, str) for part in value.values())
    )


def is_text(value: Any) -> bool:
    """Whether it is an operator that stands for a string."""
    return is_pattern(value) or is_time(value)


def is_absent(value: Any) -> bool:
    return operator(value) == "$absent"


def no_such_operator(key: str) -> str:
    return (
        f"there is no operator {key}, and the tool's parameters name no such key; "
        f"the operators are $regex, {', '.join(_OPERATORS)}"
    )


def check_operators(expected: Any, *, is_member: bool = False) -> Any:
    """Raises `ValueError`. `is_member` says that the value stands under a key of an object."""
    name = operator(expected)
    if is_pattern(expected):
        flags = expected.get("$flags", "")
        if not re.fullmatch("[dgimsuv]*", flags) or not is_readable(expected["$regex"], flags):
            raise ValueError(f"/{expected['$regex']}/{flags} is no regular expression we can read")
    elif isinstance(expected, dict) and not isinstance(expected.get("$regex", ""), str):
        raise ValueError("$regex takes text; put quotes around it")
    elif name and len(expected) > 1:
        raise ValueError(f"{name} must be the only key of its object")
    elif name == "$optional" and not is_member:
        raise ValueError("$optional goes straight under the key that may be left out")
    elif name == "$absent" and not (is_member and expected[name] is True):
        raise ValueError("write {$absent: true} straight under the key that must be left out")
    elif name == "$date" and type(expected[name]) is not int:
        raise ValueError(
            f"$date takes whole days from now, such as -1; got {shown(expected[name])}"
        )
    elif name == "$instant" and not isinstance(read_time(expected[name]), datetime):
        raise ValueError(
            f"$instant takes a time such as 2027-06-01T09:00; got {shown(expected[name])}"
        )
    elif name in ("$oneOf", "$unordered") and not isinstance(expected[name], list):
        raise ValueError(f"{name} takes a list; got {shown(expected[name])}")
    elif name == "$oneOf" and not expected[name]:
        raise ValueError("$oneOf needs at least one value")
    elif name == "$unordered" and len(expected[name]) > _MOST_UNORDERED:
        raise ValueError(f"$unordered takes at most {_MOST_UNORDERED} values")
    elif isinstance(expected, dict) and not name:
        # Any other such key may be a real argument, as $filter is. Only the schema can tell.
        for key in (key for key in expected if key[:1] == "$" and key not in _NAMES.values()):
            if near := get_close_matches(key.lower(), _NAMES, 1, 0.85):
                raise ValueError(f"there is no operator {key}; did you mean {_NAMES[near[0]]}?")
    for value in children(expected):
        check_operators(value, is_member=isinstance(expected, dict) and not name)
    return expected
