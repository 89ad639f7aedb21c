"""JSON read with care, for whatever the fast decoder refuses or would round."""

import json
import re
from decimal import Decimal, InvalidOperation
from itertools import accumulate
from typing import Any, NoReturn

import msgspec

from floor_contract.errors import Refused
from floor_contract.limits import MAX_DEPTH, MAX_EVENT_BYTES

_STEPS = bytes.maketrans(b"{[]}", b"\x01\x01\xff\xff")  # As signed bytes: one deeper, one back.
_NO_BRACKET_OR_QUOTE = bytes(set(range(256)) - set(b'{[]}"'))
_OBJECT_START = re.compile(rb"\s*+\{")
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def load(raw: bytes, depth: int = MAX_DEPTH) -> Any:
    """The value, with half surrogate pairs kept and numbers exact: `1.0` is 1, `0.1` a Decimal."""
    check_depth(raw, depth)
    try:
        return _decode(raw.decode())
    except UnicodeDecodeError as error:
        raise Refused("malformed", f"the text must be UTF-8; byte {error.start} is not") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise Refused("malformed", f"not valid JSON: {cause}") from None


def load_object(raw: bytes, what: str, depth: int = MAX_DEPTH) -> dict[str, Any]:
    if len(raw) > MAX_EVENT_BYTES and not _OBJECT_START.match(raw):
        check_depth(raw[:MAX_EVENT_BYTES], depth)
        raise Refused("malformed", f"{what} must be a JSON object, and so start with {{")
    value = load(raw, depth)
    if not isinstance(value, dict):
        raise Refused("malformed", f"{what} must be a JSON object; got {type_name(value)}")
    return value


def members(raw: bytes, what: str) -> dict[str, bytes]:
    """An object's members, each value still the text that was sent."""
    # msgspec refuses half a surrogate pair, so it reads a copy with those masked.
    masked = _SURROGATE.sub(rb"\\u00", raw)
    try:
        found = {key: bytes(value) for key, value in _members(masked).items()}
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        # The careful reader words the fault better, but is too slow for a large text.
        if len(raw) <= MAX_EVENT_BYTES:
            load_object(raw, what)
        check_depth(raw if isinstance(error, RecursionError) else raw[:MAX_EVENT_BYTES])
        raise Refused("malformed", f"not valid JSON: {error}") from None
    if masked != raw:
        start = 0
        for key, value in found.items():
            at = masked.find(value, start)
            if at < 0:  # A repeated key keeps its first place in the order.
                at = masked.rfind(value)
            start = at + len(value)
            found[key] = raw[at:start]
    return found


def check_depth(raw: bytes, limit: int = MAX_DEPTH) -> None:
    if raw.count(b"{") + raw.count(b"[") <= limit:
        return
    unescaped = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_STEPS, _NO_BRACKET_OR_QUOTE).replace(b'""', b"")
    outside_strings = b"".join(marks.split(b'"')[::2])
    if limit + 1 in accumulate(memoryview(outside_strings).cast("b")):
        raise Refused("too-large", f"JSON may nest {limit} deep at most; this goes deeper")


def same_value(first: bytes, second: bytes) -> bool:
    """Whether two JSON texts differ in nothing but key order, spacing and spelling."""
    return first == second or _same(load(first), load(second))


def type_name(value: object) -> str:
    names = {dict: "an object", list: "an array", str: "a string", bool: "a boolean"}
    return "null" if value is None else names.get(type(value), "a number")


def _same(first: Any, second: Any) -> bool:
    if type(first) is not type(second):  # To Python, True equals 1.
        return False
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    if isinstance(first, list):
        return len(first) == len(second) and all(map(_same, first, second))
    return bool(first == second)


def _whole_number(text: str) -> int | Decimal:
    return int(text) if len(text) < 19 else _number(text)


def _number(text: str) -> int | Decimal:
    try:
        number = Decimal(text)
    except InvalidOperation:  # An exponent of 19 digits or more.
        return Decimal(float(text))
    if not number:
        return 0
    return int(number) if number.adjusted() < 19 and number == number.to_integral() else number


def _no_constant(name: str) -> NoReturn:
    raise Refused("malformed", f"not valid JSON: {name} is no JSON value; send a number or null")


_decode = json.JSONDecoder(
    parse_int=_whole_number, parse_float=_number, parse_constant=_no_constant
).decode
