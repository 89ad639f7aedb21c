"""Turns what a caller hands over into one valid line of JSON, and says which route takes it."""

from collections.abc import Mapping

import msgspec

from floor_contract.errors import Refused
from floor_contract.event_parsing import parse_event
from floor_emitter.receipt import Route

Sendable = Mapping[str, object] | bytes


class _Kinds(msgspec.Struct):
    event_kind: msgspec.Raw = msgspec.Raw()
    record_kind: msgspec.Raw = msgspec.Raw()


def checked(item: Sendable) -> tuple[Route, bytes]:
    """Raises `Refused` with the verdict that the server would give."""
    raw = item if isinstance(item, bytes) else encode(item)
    if b"\n" in raw or b"\r" in raw:
        raw = _one_line(raw)
    if b'"record_kind"' in raw and _is_record(raw):
        from floor_contract.records.parsing import parse_record

        parse_record(raw)
        return "records", raw
    parse_event(raw)
    return "events", raw


def encode(item: object) -> bytes:
    try:
        try:
            return msgspec.json.encode(item, enc_hook=_plain)
        except UnicodeEncodeError:
            import json  # Writes half a surrogate pair as an escape, which msgspec will not.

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
        kinds = msgspec.json.decode(raw, type=_Kinds)
        return bool(kinds.record_kind) and not kinds.event_kind
    except (ValueError, RecursionError):
        import json

        try:
            value = json.loads(raw)
        except (ValueError, RecursionError):
            return False
        return isinstance(value, dict) and "record_kind" in value and "event_kind" not in value
