"""A JSON Schema: whether it is one, and where a call's arguments, or a reply, break it.

No one library will do. jsonschema walks the value, since jsonschema-rs cannot be stopped. But it
takes `ida@` for an email address and reads patterns as Python does, so jsonschema-rs checks formats
and the schema itself, and a JavaScript engine runs the patterns.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from fractions import Fraction
from functools import cache
from time import thread_time
from typing import Any

import jsonschema_rs
from jsonschema import Draft7Validator, Draft202012Validator, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from floor_contract.calls import limits
from floor_contract.calls.limits import TOO_DEEP, Unchecked, children, is_too_deep
from floor_contract.calls.patterns import is_readable, matches
from floor_contract.text import storable

Node = dict[str, Any]

_DEADLINE: ContextVar[float] = ContextVar("deadline")
# Well under Python's own limit: the Rust code under `referencing` panics when it meets that one.
_MOST_FRAMES = 700


class Schema:
    """Raises `ValueError` for a document that arguments could not be checked against."""

    def __init__(self, document: Any, *, of_tool: bool = True) -> None:
        if is_too_deep(document):
            raise ValueError(f"the schema is {TOO_DEEP}")
        if sum(1 for _ in _values(document)) > limits.MAX_SCHEMA_VALUES:
            raise ValueError(f"the schema holds more than {limits.MAX_SCHEMA_VALUES:,} values")
        # A copy in which no two places share an object, so that `id` tells places apart.
        self.document: Node = json.loads(json.dumps(document, allow_nan=False))
        self._nodes: dict[int, Node] = {}
        self._targets: dict[int, Any] = {}
        try:
            self._dialect = _dialect(self.document)
            if of_tool:
                _check_as_arguments(self.document, self._dialect)
            self._explore()
        except RecursionError:
            raise ValueError(f"the schema is {TOO_DEEP}") from None
        except (AttributeError, TypeError) as error:
            raise ValueError(f"the schema cannot be read in its draft: {error}") from None

    def target(self, node: Node) -> Any:
        """What a part of `document` refers to, or None if it holds no reference."""
        return self._targets.get(id(node))

    def unreadable_patterns(self) -> list[str]:
        """A call with a value for one of these is `Unchecked`."""
        patterns = (node.get("pattern", "") for node in self._nodes.values())
        return [pattern for pattern in patterns if not is_readable(pattern)]

    def violations(self, arguments: Any) -> list[ValidationError]:
        """Raises `Unchecked` if finding them takes too much, or a pattern that cannot be read."""
        if is_too_deep(arguments):
            return [ValidationError(TOO_DEEP, instance=None)]
        _DEADLINE.set(thread_time() + limits.CHECK_SECONDS)
        try:
            found = list(self._validator(self._for_keys_of(arguments)).iter_errors(arguments))
        except (RecursionError, Unresolvable):
            raise Unchecked(f"the schema's references lead nowhere, or are {TOO_DEEP}") from None
        for each in found:
            if each.validator == "additionalProperties":  # Those regexes are not the schema's own.
                each.message = re.sub("any of the regexes.*", "its patterns", each.message)
        return found

    def _validator(self, document: Node) -> Any:
        # The registry is empty, so that no reference is ever fetched.
        return _bounded(self._dialect)(document, registry=Registry())

    def _explore(self) -> None:
        """Finds each subschema and follows each reference. `const` and its like hold only data."""
        draft = specification_with(self._dialect.ID_OF(self._dialect.META_SCHEMA))
        references: list[tuple[Node, str, Any]] = []

        def visit(node: Any, resolver: Any) -> None:
            if not isinstance(node, dict) or id(node) in self._nodes:
                return
            self._nodes[id(node)] = node
            # Where it meets `$schema`, jsonschema goes back to its own keywords.
            node.pop("$schema", None)
            for pattern in node.get("patternProperties", ()):
                if not is_readable(pattern):
                    raise ValueError(f"patternProperties: /{pattern}/ cannot be read")
            keys = node.keys() & {"$ref", "$dynamicRef"}
            references.extend((node, node[key], resolver) for key in keys)
            for part in [*draft.subresources_of(node), *children(node.get("dependencies"))]:
                if isinstance(part, dict):
                    visit(part, resolver.in_subresource(draft.create_resource(part)))

        visit(self.document, Registry().resolver_with_root(draft.create_resource(self.document)))
        found = {}
        for node, reference, resolver in references:  # It grows as targets are visited.
            try:
                target = resolver.lookup(reference)
            except (Unresolvable, ValueError):
                raise ValueError(
                    f'the $ref "{reference}" leads nowhere in the schema; put it under $defs'
                ) from None
            if id(target.contents) not in self._nodes:
                _first_to_accept(target.contents, self._dialect)
                visit(target.contents, target.resolver)
            self._targets[id(node)] = target.contents
            found[id(target.contents)] = target
        validator = self._validator(self.document)
        _DEADLINE.set(thread_time() + limits.CHECK_SECONDS)
        try:
            for target in found.values():
                list(validator.descend({}, target.contents, resolver=target.resolver))
        except RecursionError:
            raise ValueError(f"its $ref leads only to itself, or is {TOO_DEEP}") from None

    def _for_keys_of(self, arguments: Any) -> Node:
        """jsonschema matches keys with Python's `re`, so each pattern becomes the keys it takes."""
        holders = [node for node in self._nodes.values() if "patternProperties" in node]
        if not holders:
            return self.document
        keys = {key for each in _values(arguments) if isinstance(each, dict) for key in each}
        document, holders = deepcopy((self.document, holders))
        for node in holders:
            spelled = {}
            for number, (pattern, part) in enumerate(node["patternProperties"].items()):
                taken = "".join(f"|{re.escape(key)}" for key in keys if _matches(pattern, key))
                spelled[rf"(?#{number})\A(?:(?!){taken})\Z"] = part
            node["patternProperties"] = spelled
        return document


def _dialect(document: Any) -> Any:
    if not isinstance(document, dict):
        raise ValueError("not a valid JSON Schema: it must be an object")
    if not isinstance(document.get("$schema", ""), str):
        raise ValueError("not a valid JSON Schema, at $schema: it must be a draft's URL")
    # Zod's older output lists a tuple under `items` without naming its draft.
    drafts = (Draft202012Validator, Draft7Validator)
    return _first_to_accept(document, *(validators.validator_for(document, d) for d in drafts))


def _check_as_arguments(document: Node, dialect: Any) -> None:
    if document.get("type", "object") != "object":
        raise ValueError("a tool's arguments are an object, so its type must be object")
    # JSON Schema ignores a key that it does not know, so this slip would check nothing.
    if not document.keys() & dialect.VALIDATORS.keys():
        for key, value in document.items():
            if isinstance(value, dict) and "type" in value:
                raise ValueError(f'put the argument "{key}" under properties, or in z.object')


def _first_to_accept(node: Any, *dialects: Any) -> Any:
    plain = json.loads(storable(json.dumps(node, ensure_ascii=False)))  # Rust takes no surrogate.
    errors = []
    for dialect in dialects:
        if (error := next(_meta_validator(dialect).iter_errors(plain), None)) is None:
            return dialect
        errors.append(error)
    place = ".".join(map(str, errors[0].instance_path)) or "a $ref's target"
    raise ValueError(f"not a valid JSON Schema, at {place}: {errors[0].message[:300]}")


@cache
def _meta_validator(dialect: Any) -> jsonschema_rs.Validator:
    return jsonschema_rs.validator_for(dialect.META_SCHEMA, validate_formats=False, offline=True)


@cache
def _bounded(dialect: Any) -> Any:
    """The dialect with our keywords. It looks at the limits each time it enters a subschema."""
    keywords = {"pattern": _pattern, "format": _format, "multipleOf": _multiple_of}
    bounded = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
    enter = bounded.evolve

    def evolve(validator: Any, **changes: Any) -> Any:
        _check_limits()
        return enter(validator, **changes)

    bounded.evolve = evolve
    return bounded


def _check_limits() -> None:
    if thread_time() > _DEADLINE.get():
        raise Unchecked(
            f"checking against the schema takes more than the limit of {limits.CHECK_SECONDS:g} s; "
            "give it fewer alternatives that refer to each other"
        )
    with suppress(ValueError):  # The stack is not that deep.
        sys._getframe(_MOST_FRAMES)
        raise RecursionError


def _matches(pattern: str, text: str) -> bool:
    _check_limits()
    return matches(pattern, text)


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator[ValidationError]:
    if not isinstance(value, str):
        return
    if not is_readable(pattern):
        message = f"the pattern /{pattern}/ cannot be read; write it as JavaScript would"
        raise limits.UnreadablePattern(message)
    if not _matches(pattern, value):
        yield ValidationError(f"{value!r} does not match /{pattern}/")


def _format(_: object, name: str, value: object, __: object) -> Iterator[ValidationError]:
    if isinstance(value, str) and not jsonschema_rs.is_valid(
        {"format": storable(name)},
        storable(value),
        validate_formats=True,
        email_options=jsonschema_rs.EmailOptions(allow_display_text=False),
    ):
        yield ValidationError(f"{value!r} is not a valid {name}")


def _multiple_of(_: object, step: float, value: Any, __: object) -> Iterator[ValidationError]:
    """By the digits as they were written. In binary, 19.99 is no multiple of 0.01."""
    if type(value) in (int, float) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _values(value: Any) -> Iterator[Any]:
    yield value
    for child in children(value):
        yield from _values(child)
