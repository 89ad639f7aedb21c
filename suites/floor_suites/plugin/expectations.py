"""Finds the expectations that no call could meet. Those are the config's error, not the model's."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from jsonschema import ValidationError

from floor_contract.calls.limits import children
from floor_contract.calls.schema import Node, Schema
from floor_suites.plugin.matching import (
    MOST_READINGS,
    differences,
    is_absent,
    is_text,
    no_such_operator,
    readings,
)
from floor_suites.plugin.schemas import describe
from floor_suites.plugin.times import is_time

# A call that breaks one of these breaks it whatever keys it adds.
_OF_SHAPE = {"type", "additionalProperties", "maxProperties", "minItems", "maxItems", "items", None}
_OF_MISSING_KEYS = {"required", "dependentRequired", "minProperties"}
_IN_PLACE = ("allOf", "anyOf", "oneOf", "dependentSchemas")


class _AnyMatch(str):
    """Stands in for a `$regex` or a time: a string, whose spelling is not known."""

    written: dict[str, str]


class _Members(dict[str, Any]):
    """An expected object, which remembers the keys that must be left out."""

    absent: list[str]


def obstacle(schema: Schema, expected: dict[str, Any], exact: bool) -> str | None:
    """One that is certain, however the expectation is read. Raises `Unchecked`."""
    ways, first = readings(expected), None
    for way in ways:
        if (found := next(_obstacles(schema, way, exact), None)) is None:
            return None
        first = first or found
    return first if len(ways) < MOST_READINGS else None


def _obstacles(schema: Schema, expected: Any, exact: bool) -> Iterator[str]:
    yield from _lacking(schema, [schema.document], expected, "")
    call = _as_call(expected)
    violations = schema.violations(call)
    whole = _is_whole(call, exact)
    yield from (describe(each) for each in violations if whole or _is_certain(each, exact))


def _as_call(expected: Any) -> Any:
    if is_text(expected):
        time = expected.get("$date") or expected.get("$instant")
        stand_in = _AnyMatch(time or f"/{expected['$regex']}/")
        stand_in.written = expected
        return stand_in
    if isinstance(expected, dict):
        members = _Members({k: _as_call(v) for k, v in expected.items() if not is_absent(v)})
        members.absent = [key for key in expected if key not in members]
        return members
    return list(map(_as_call, expected)) if isinstance(expected, list) else expected


def _is_whole(value: Any, exact: bool) -> bool:
    """Whether a call must hold just this value, and nothing more."""
    is_open = isinstance(value, _AnyMatch) or (isinstance(value, dict) and not exact)
    return not is_open and all(_is_whole(child, exact) for child in children(value))


def _is_certain(violation: ValidationError, exact: bool) -> bool:
    """Whether it stands however a call fills in what the case leaves open."""
    keyword, value = violation.validator, violation.instance
    if {"then", "else"} & set(violation.schema_path):  # The `if` may turn on what is left open.
        return False
    if _is_whole(value, exact):
        return True
    if violation.context:  # An `anyOf` or a `oneOf`, of which each branch must be shut.
        shut = {
            e.schema_path[0] for e in violation.context if e.schema_path and _is_certain(e, exact)
        }
        return len(shut) == len(children(violation.validator_value))
    if isinstance(value, _AnyMatch) and keyword == "enum":
        options = children(violation.validator_value)
        return all(any(differences(value.written, each, exact)) for each in options)
    if isinstance(value, _AnyMatch) and keyword == "format" and is_time(value.written):
        return violation.validator_value != "date-time"  # A `$date` may be met by a time, too.
    if isinstance(value, _Members) and keyword == "required" and not exact:
        return any(violation.message.startswith(repr(key)) for key in value.absent)
    return keyword in _OF_SHAPE or (exact and keyword in _OF_MISSING_KEYS)


def _lacking(schema: Schema, nodes: list[Any], expected: Any, place: str) -> Iterator[str]:
    """Keys that the schema never names. It may tolerate them, but no model could know of them."""
    parts = _applying(schema, nodes)
    if isinstance(expected, list):
        items = [part.get(key) for part in parts for key in ("items", "prefixItems")]
        items += [each for listed in items if isinstance(listed, list) for each in listed]
        for index, item in enumerate(expected):
            yield from _lacking(schema, items, item, f"{place}[{index}]")
    elif isinstance(expected, dict) and not (is_text(expected) or is_absent(expected)):
        named = [part["properties"] for part in parts if "properties" in part]
        known = {key for part in parts for key in (*part.get("properties", ()), *_required(part))}
        takes_any = any(map(_takes_any_key, parts))
        is_shaped = any(part.keys() & {"type", "enum", "const", "properties"} for part in parts)
        # Only at the top does an empty list of properties mean that there are none.
        is_open = takes_any or not (any(named) if place else named)
        for key, value in expected.items():
            inside = f"{place}.{key}" if place else key
            if key[:1] == "$" and key not in known and is_shaped and not takes_any:
                yield f"{place or 'arguments'}: {no_such_operator(key)}"
            elif key in known or is_open:
                yield from _lacking(schema, [each.get(key) for each in named], value, inside)
            # A case may forbid a key that a model could invent. A misspelt one would always pass.
            elif not is_absent(value) or get_close_matches(key, known, 1, 0.8):
                near = "".join(f" (did you mean {n}?)" for n in get_close_matches(key, known, 1))
                yield f"{inside}: the tool has no such argument{near}"


def _required(part: Node) -> list[str]:
    return children(part.get("required"))


def _takes_any_key(part: Node) -> bool:
    others = ("additionalProperties", "unevaluatedProperties", "patternProperties")
    shaping = {"properties", "$ref", *_IN_PLACE}
    free_form = "object" in part.get("type", ()) and not part.keys() & shaping
    return not part or free_form or any(part.get(key, False) is not False for key in others)


def _applying(schema: Schema, nodes: list[Any]) -> list[Node]:
    """The subschemas that may apply to one value: these, their branches and their targets."""
    found: dict[int, Node] = {}
    pending = list(nodes)
    while pending:
        if isinstance(node := pending.pop(), dict) and id(node) not in found:
            found[id(node)] = node
            pending += [schema.target(node), node.get("then"), node.get("else")]
            pending += [branch for key in _IN_PLACE for branch in children(node.get(key))]
    return list(found.values())
