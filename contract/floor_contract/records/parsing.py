"""From the text of one record to a verdict on it."""

import re

import msgspec

from floor_contract.errors import Refused
from floor_contract.event import EVENT_KIND, Name
from floor_contract.event_parsing import ParsedEvent, parse_event
from floor_contract.identity import record_identity
from floor_contract.json.shapes import shaped, shown
from floor_contract.json.values import load, members
from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.records.kinds import KINDS, decode_body
from floor_contract.records.reports import Report
from floor_contract.times import parse_time


class ParsedRecord(msgspec.Struct, gc=False):
    """A valid record that is not an event. `raw` is its body, and `time` its `recorded_at`."""

    kind: str
    record_id: str
    body: object
    raw: bytes
    identity: bytes
    time: int
    received_at: int | None = None
    namesakes: tuple[bytes, ...] = ()  # The identity of an event that would have the same id.


Entry = ParsedEvent | ParsedRecord


class _Head(msgspec.Struct):
    record_kind: str
    record_id: Name
    recorded_at: str
    received_at: str | None = None


class _Whole(_Head, kw_only=True):
    body: msgspec.Raw


_EVENT_ID = re.compile("[0-9a-f]{48}")
_decode = msgspec.json.Decoder(_Whole).decode


def parse_record(raw: bytes, was_accepted: bool = False) -> Entry:
    """Raises `Refused`. An event's record gives the event, whose content is its identity."""
    head, body = _open(raw)
    _check_size(len(body))
    recorded_at = _time("recorded_at", head.recorded_at)
    received_at = None if head.received_at is None else _time("received_at", head.received_at)
    was_accepted |= received_at is not None  # A floor has had it.
    if head.record_kind == EVENT_KIND:
        event = parse_event(body, was_accepted)
        event.received_at = received_at
        if head.record_id != event.identity.hex():
            event.namesakes = (record_identity(head.record_id), *_event_named(head.record_id))
        return event
    if head.record_kind not in KINDS:
        kinds = ", ".join([EVENT_KIND, *KINDS])
        message = f"record_kind must be one of {kinds}; got {shown(head.record_kind)}"
        raise Refused("unknown-kind", message, "record_kind")
    parsed = decode_body(head.record_kind, body, was_accepted)
    KINDS[head.record_kind].check(parsed)
    if isinstance(parsed, Report) and parsed.report_id != head.record_id:
        raise Refused("invalid", "a report's record_id must be its report_id", "record_id")
    return ParsedRecord(
        kind=head.record_kind,
        record_id=head.record_id,
        body=parsed,
        raw=body,
        identity=record_identity(head.record_id),
        time=recorded_at,
        received_at=received_at,
        namesakes=_event_named(head.record_id),
    )


def _event_named(record_id: str) -> tuple[bytes, ...]:
    return (bytes.fromhex(record_id),) if _EVENT_ID.fullmatch(record_id) else ()


def _open(raw: bytes) -> tuple[_Head, bytes]:
    try:
        whole = _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        _check_size(len(raw) - 4_096)  # A frame past the limit was cut short, so is no JSON.
        return _open_carefully(raw)
    return _open_carefully(raw) if "\0" in whole.record_id else (whole, bytes(whole.body))


def _check_size(size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise Refused("too-large", f"a record's body may be {MAX_RECORD_BYTES:,} bytes at most")


def _open_carefully(raw: bytes) -> tuple[_Head, bytes]:
    parts = members(raw, "a record")
    head = shaped({key: load(parts[key]) for key in _Head.__struct_fields__ if key in parts}, _Head)
    if "body" not in parts:
        raise Refused("invalid", "body is missing; it must be an object", "body")
    return head, parts["body"]


def _time(field: str, text: str) -> int:
    time = parse_time(text)
    if time is None:
        message = f"{field} must be an RFC 3339 time with Z or an offset; got {shown(text)}"
        raise Refused("invalid", message, field)
    return time
