"""Turns what a caller hands over into one valid line of JSON, and says which route takes it."""

import json
from collections.abc import Mapping

import msgspec

from floor_contract.errors import Refused
from floor_contract.event_parsing import parse_event
from floor_contract.json.values import members
from floor_contract.records.parsing import parse_record
from floor_emitter.receipt import Route

Sendable = Mapping[str, object] | bytes


def checked(item: Sendable) -> tuple[Route, bytes]:
    """Raises `Refused` with the verdict that the server would give."""
    raw = item if isinstance(item, bytes) else encode(item)
    if b"\n" in raw or b"\r" in raw:
        raw = _one_line(raw)
    if b'"record_kind"' in raw and _is_record(raw):
        parse_record(raw)
        return "records", raw
    parse_event(raw)
    return "events", raw


def encode(item: object) -> bytes:
    try:
        try:
            return msgspec.json.encode(item, enc_hook=_plain)
        except UnicodeEncodeError:  # msgspec cannot write half a surrogate pair.
            plain = msgspec.to_builtins(item, enc_hook=_plain)
            text = json.dumps(plain, separators=(",", ":"), ensure_ascii=False)
            return text.encode(errors="backslashreplace")
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise Refused("malformed", f"this cannot be written as JSON: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no {type(value).__name__}")


def _one_line(raw: bytes) -> bytes:
    """Drops the layout, which would otherwise count towards the event's size."""
    try:
        return msgspec.json.format(raw, indent=-1)
    except (ValueError, RecursionError):
        # A tab is white space between tokens, and as wrong as a line break inside a string.
        return b"\t".join(line.strip(b" \t") for line in raw.splitlines())


def _is_record(raw: bytes) -> bool:
    try:
        keys = members(raw, "a record").keys()
    except Refused:
        return False
    return "record_kind" in keys and "event_kind" not in keys
