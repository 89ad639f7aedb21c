"""Compares a call's arguments with the expected ones, by JSON's idea of equality."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice, product
from typing import Any, Literal, NamedTuple

from floor_contract.calls.limits import children
from floor_contract.calls.patterns import is_readable, matches
from floor_suites.clipping import shown

_OPERATORS = ("$oneOf", "$optional", "$unordered")
_MOST_UNORDERED = 200
MOST_READINGS = 256


class Mismatch(NamedTuple):
    kind: Literal["wrong-value", "missing-value", "extra-key"]
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place or 'arguments'}: {self.problem}"


def differences(expected: Any, actual: Any, exact: bool, place: str = "") -> Iterator[Mismatch]:
    """Objects may hold more keys unless `exact`. Lists match item by item, in order."""
    wanted = None
    if is_pattern(expected):
        pattern, flags = expected["$regex"], expected.get("$flags", "")
        if not (isinstance(actual, str) and matches(pattern, actual, flags)):
            wanted = f"a match for /{pattern}/{flags}"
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
            elif operator(value) != "$optional":
                problem = f"expected {shown(value)}, but it is missing"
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
    """Whether each expected item can have an actual one to itself.

    Two patterns may fit one item, so an earlier one gives its item up if it can have another.
    """
    if len(expected) != len(actual):
        return False
    fits = [
        [at for at, item in enumerate(actual) if not any(differences(each, item, exact))]
        for each in expected
    ]
    owners: dict[int, int] = {}

    def seat(index: int, tried: set[int]) -> bool:
        for at in fits[index]:
            if at not in tried:
                tried.add(at)
                if at not in owners or seat(owners[at], tried):
                    owners[at] = index
                    return True
        return False

    return all(seat(index, set()) for index in range(len(expected)))


def readings(expected: Any) -> list[Any]:
    """The expectation with its operators spelt out, in each way, up to `MOST_READINGS` of them."""
    ways: Iterator[Any]
    if operator(expected) == "$oneOf":
        ways = (way for each in expected["$oneOf"] for way in readings(each))
    elif name := operator(expected):
        ways = iter(readings(expected[name]))
    elif isinstance(expected, dict):
        members = [
            [[(key, way)] for way in readings(value)] + [[]] * (operator(value) == "$optional")
            for key, value in expected.items()
        ]
        ways = (dict(pair for pairs in way for pair in pairs) for way in product(*members))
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


def check_operators(expected: Any, *, is_member: bool = False) -> Any:
    """Raises `ValueError`. `is_member` says that the value stands under a key of an object."""
    name = operator(expected)
    if is_pattern(expected):
        flags = expected.get("$flags", "")
        if not re.fullmatch("[dgimsuv]*", flags) or not is_readable(expected["$regex"], flags):
            raise ValueError(f"/{expected['$regex']}/{flags} is no regular expression we can read")
    elif name and len(expected) > 1:
        raise ValueError(f"{name} must be the only key of its object")
    elif name == "$optional" and not is_member:
        raise ValueError("$optional goes straight under the key that may be left out")
    elif name in ("$oneOf", "$unordered") and not isinstance(expected[name], list):
        raise ValueError(f"{name} takes a list; got {shown(expected[name])}")
    elif name == "$oneOf" and not expected[name]:
        raise ValueError("$oneOf needs at least one value")
    elif name == "$unordered" and len(expected[name]) > _MOST_UNORDERED:
        raise ValueError(f"$unordered takes at most {_MOST_UNORDERED} values")
    elif isinstance(expected, dict) and not name:
        for key in expected:
            if key[:1] == "$" and (near := get_close_matches(key.lower(), _OPERATORS, 1, 0.8)):
                raise ValueError(f"there is no operator {key}; did you mean {near[0]}?")
    for value in children(expected):
        check_operators(value, is_member=isinstance(expected, dict) and not name)
    return expected
