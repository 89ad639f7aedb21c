"""Holds a JSON value against a struct, and words what would be right from the struct's types."""

import json
import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar, get_args

import msgspec
from msgspec import inspect

from floor_contract.errors import Refused
from floor_contract.event import Outcome, Persona, Scope
from floor_contract.json.values import type_name
from floor_contract.text import storable

T = TypeVar("T")

_PLACE = re.compile(r" - at `\$([^`]*)`$")
_NAMED = re.compile(r"^Object (missing required|contains unknown) field `(.*?)`(?: - at|$)", re.S)
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_SHOWN = 60
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_type_info = cache(inspect.type_info)
# msgspec sorts a choice's values. These read better as they were written.
_IN_ORDER = {frozenset(get_args(one)): get_args(one) for one in (Persona, Outcome, Scope)}


class _Fault(NamedTuple):
    """What one of msgspec's errors says of any value. `steps` lead to the part at fault."""

    field: str
    wanted: str
    steps: tuple[str | int, ...]


def shaped(
    value: object, shape: type[T], *, from_text: bool = False, is_storable: bool = False
) -> T:
    """The value as that type, its strings storable. Raises `invalid`, naming the field.

    `from_text` is for a query string, in which numbers come as text. `is_storable` says that the
    strings are so already, which saves a walk through the value.
    """
    clean = value if is_storable else _storable(value)
    try:
        return msgspec.convert(clean, shape, strict=not from_text)
    except msgspec.ValidationError as error:
        raise _explained(str(error), clean, shape) from None


def shown(value: object) -> str:
    """A value, short enough for an error message."""
    if isinstance(value, dict | list):
        return type_name(value)
    if isinstance(value, str) and len(value) > _SHOWN:
        return f"a string of {len(value):,} characters"
    text = str(value) if isinstance(value, Decimal) else _as_json(value)
    return storable(text[: 2 * _SHOWN])


def _storable(value: object) -> object:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): _storable(item) for key, item in value.items()}
    return value


def _explained(error: str, value: Any, shape: type) -> Refused:
    place = found[1] if (found := _PLACE.search(error)) else ""
    named = _NAMED.match(error)
    if named and named[1] == "contains unknown":
        field = f"{place}.{named[2][:_SHOWN]}".lstrip(".")
        return Refused("invalid", f"{shown(field)} is not a field here; leave it out", field)
    field, wanted, steps = _fault(f"{place}.{named[2]}" if named else place, shape)
    if named:
        return Refused("invalid", f"{field} is missing; it must be {wanted}", field)
    for step in steps:
        value = value[step] if isinstance(step, int) else value.get(step)
    # Text in place of an object may be a person's prompt, which no message may repeat.
    got = type_name(value) if wanted == "an object" else shown(value)
    return Refused("invalid", f"{field or 'the body'} must be {wanted}; got {got}", field or None)


@lru_cache(maxsize=1_024)
def _fault(place: str, shape: type) -> _Fault:
    wanted: Any = _type_info(shape)
    steps: list[str | int] = []
    for key, index in _STEP.findall(place):
        for option in getattr(wanted, "types", [wanted]):
            if key and isinstance(option, inspect.StructType):
                wanted = next(field.type for field in option.fields if field.encode_name == key)
                steps.append(key)
            elif index and isinstance(option, inspect.ListType):
                wanted = option.item_type
                steps.append(int(index))
    return _Fault(place.lstrip("."), _described(wanted), tuple(steps))


def _described(wanted: object) -> str:
    match wanted:
        case inspect.UnionType(types=options):
            return ", or ".join(
                _described(option) for option in options if not isinstance(option, inspect.NoneType)
            )
        case inspect.LiteralType(values=values):
            *others, last = map(str, _IN_ORDER.get(frozenset(values), values))
            return f"{', '.join(others)} or {last}" if others else last
        case inspect.IntType(ge=int(low), le=int(high)):
            return f"a whole number from {low:,} to {high:,}"
        case inspect.FloatType() if wanted.ge is not None and wanted.le is not None:
            return f"a number from {wanted.ge} to {wanted.le}"
        case inspect.StrType(pattern=str(pattern)):
            return f"a string that matches {pattern}"
        case inspect.StrType(min_length=low, max_length=int(high)):
            return f"a string of {f'{low} to' if low else 'at most'} {high:,} characters"
    plain: dict[type, str] = {
        inspect.StrType: "a string",
        inspect.IntType: "a whole number",
        inspect.FloatType: "a number",
        inspect.BoolType: "true or false",
        inspect.ListType: "an array",
        inspect.DateType: "a date such as 2026-05-24",
    }
    return plain.get(type(wanted), "an object")
