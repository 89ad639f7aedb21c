"""Finds the one way, if there is just one, in which the rules make arguments pass their schema."""

import json
from collections.abc import Iterable
from copy import deepcopy
from functools import reduce
from itertools import chain, product
from math import prod
from operator import getitem
from typing import Any, NamedTuple

from jsonschema import ValidationError

from floor_contract.calls.schema import Schema
from floor_contract.calls.violations import path_of
from floor_suites.repair.settings import Kit
from floor_suites.repair.values import LEFT_OUT, Guess, guesses, named_steps

# A value may take a few steps, as "16" does to ["16"] and [16]. Each reading is checked in full.
_MOST_STEPS = 4
_MOST_READINGS = 16


class Edit(NamedTuple):
    path: tuple[str | int, ...]
    place: str  # The path, without any key that may be a user's data.
    old: Any
    new: Guess


class _InDoubt(Exception):
    """There are too many readings to show that only one passes."""


def mended(arguments: Any, schema: Schema, kit: Kit) -> tuple[Any, list[Edit]] | None:
    """The arguments as they pass, and the edits that led there. Raises `Unchecked`."""
    passing: dict[str, tuple[Any, list[Edit]]] = {}
    readings: list[tuple[Any, list[Edit]]] = [(arguments, [])]
    try:
        for _ in range(_MOST_STEPS + 1):
            following = []
            for reading, made in readings:
                if violations := schema.violations(reading):
                    following += [(reading, made, way) for way in _ways(violations, kit)]
                else:
                    passing.setdefault(json.dumps(reading), (reading, made))
            if len(following) > _MOST_READINGS:
                return None
            readings = [(_edited(old, way), made + way) for old, made, way in following]
    except _InDoubt:
        return None
    return next(iter(passing.values())) if len(passing) == 1 and not readings else None


def _ways(violations: Iterable[ValidationError], kit: Kit) -> list[list[Edit]]:
    """Each set of edits that does something about every place at fault."""
    places: dict[tuple[str | int, ...], dict[str, list[Edit]]] = {}
    for violation in violations:
        path = tuple(violation.absolute_path)
        # Of an `anyOf` or a `oneOf`, one branch must be met, and the others ask for no change.
        branches: dict[object, list[ValidationError]] = {}
        for inner in violation.context or ():
            branches.setdefault(next(iter(inner.schema_path), None), []).append(inner)
        ways = [way for branch in branches.values() for way in _ways(branch, kit)]
        ways += [
            [Edit(path, path_of(named_steps(violation)), violation.instance, guess)]
            for guess in (guesses(violation, kit) if path else ())
            if not set(guess.rules) & set(kit.settings.without)
        ]
        by_effect = places.setdefault(path, {})
        for way in ways:
            by_effect.setdefault(repr([(edit.path, edit.new.value) for edit in way]), way)
    if prod(map(len, places.values())) > _MOST_READINGS:
        raise _InDoubt
    return [list(chain(*ways)) for ways in product(*(each.values() for each in places.values()))]


def _edited(arguments: Any, edits: list[Edit]) -> Any:
    arguments = deepcopy(arguments)
    done: set[tuple[str | int, ...]] = set()
    for path, _, _, new in sorted(edits, key=lambda edit: len(edit.path)):
        if any(path[:length] in done for length in range(len(path) + 1)):
            raise _InDoubt  # Two parts of the schema want different things of one value.
        done.add(path)
        holder = reduce(getitem, path[:-1], arguments)
        if new.value is LEFT_OUT:
            del holder[path[-1]]
        else:
            holder[path[-1]] = new.value
    return arguments
