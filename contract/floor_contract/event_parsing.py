"""From the text of one event to a verdict on it."""

import msgspec

from floor_contract.declared import is_commit_time, without_misfits
from floor_contract.errors import Refused
from floor_contract.event import EVENT_KIND, Event
from floor_contract.identity import event_identity
from floor_contract.json.shapes import shaped, shown
from floor_contract.json.values import load_object
from floor_contract.limits import MAX_DEPTH, MAX_EVENT_BYTES
from floor_contract.privacy import check_privacy
from floor_contract.times import parse_time

_decode = msgspec.json.Decoder(Event).decode
_BACKSLASH, _BRACE, _BRACKET = b"\\{["
_IDENTITY_NAMES = ("run_id", "case_id", "repo", "tool", "target_host", "model", "pass_id")


class ParsedEvent(msgspec.Struct, gc=False):
    """A valid event. `raw` is as it was sent; in `event` every string is storable."""

    event: Event
    raw: bytes
    identity: bytes
    time: int
    received_at: int | None = None  # Set where it comes from an export.
    namesakes: tuple[bytes, ...] = ()  # Other identities that its record's id could stand for.


def parse_event(raw: bytes, was_accepted: bool = False) -> ParsedEvent:
    """Raises `Refused`, with the code, the field and what would be right.

    `was_accepted` says that an earlier release may have taken it; see `declared`.
    """
    if len(raw) > MAX_EVENT_BYTES:
        raise Refused(
            "too-large",
            f"an event may be {MAX_EVENT_BYTES:,} bytes at most; trim its replay_bundle",
        )
    event = exact = _decode_quickly(raw)
    if event is None or exact is None:
        event, exact = _decode_carefully(raw, was_accepted)
    time = parse_time(event.timestamp)
    if time is None:
        raise _no_time("timestamp", event.timestamp)
    check_privacy(event, raw)
    _check_rules(event)
    return ParsedEvent(event, raw, event_identity(exact, time), time)


def stored_event(raw: bytes) -> Event:
    """An event read back from the log, where it passed the rules on its way in."""
    return _decode_quickly(raw) or _decode_carefully(raw, was_accepted=True)[0]


def check_commit_time(text: str | None) -> None:
    if not is_commit_time(text):
        raise _no_time("commit_time", text)


def _decode_quickly(raw: bytes) -> Event | None:
    """None for anything unusual. The careful path decides those, and words every error."""
    try:
        event = _decode(raw)
        if not raw.isascii():
            raw.decode()  # The decoder skips unknown fields unchecked.
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    if event.commit_time is not None and not is_commit_time(event.commit_time):
        return None
    # Looking for one byte is many times faster than counting or looking for six.
    if _BACKSLASH in raw and b"\\u0000" in raw:
        return None
    if _BRACKET in raw or raw.rfind(_BRACE) > 0:
        return event if raw.count(_BRACE) + raw.count(_BRACKET) <= MAX_DEPTH else None
    return event


def _decode_carefully(raw: bytes, was_accepted: bool) -> tuple[Event, Event]:
    """The event with storable strings, and with the exact names that its identity needs."""
    value = load_object(raw, "an event")
    kind = value.get("event_kind")
    if isinstance(kind, str) and kind != EVENT_KIND:
        message = f"event_kind must be {EVENT_KIND}; got {shown(kind)}"
        raise Refused("unknown-kind", message, "event_kind")
    if was_accepted:
        value = without_misfits(value)
    # Only an escape can spell a NUL or half a surrogate pair.
    event = shaped(value, Event, is_storable=b"\\u" not in raw)
    check_commit_time(event.commit_time)
    return event, msgspec.structs.replace(event, **{n: value.get(n) for n in _IDENTITY_NAMES})


def _check_rules(event: Event) -> None:
    """The rules across fields."""
    if event.outcome == "fail":
        if event.fail_category is None:
            raise _invalid("fail_category", "must be set when outcome is fail", None)
    elif event.fail_category is not None:
        raise _invalid("fail_category", "must be null when outcome is pass", event.fail_category)
    if event.target_kind == "host-tool":
        if event.target_host is None:
            raise _invalid("target_host", "must be set when target_kind is host-tool", None)
    elif event.target_host is not None:
        raise _invalid("target_host", "needs target_kind to be host-tool", event.target_host)
    repaired = event.outcome_raw == "fail" and event.outcome_post_repair == "pass"
    if repaired and not event.applied_repairs:
        message = "applied_repairs must list a repair when a raw fail became a pass; got none"
        raise Refused("invalid", message, "applied_repairs")
    first, listed = event.fail_sub_category, event.fail_sub_categories
    if first and listed and listed[0] != first:
        raise _invalid("fail_sub_categories", "must start with fail_sub_category", listed[0])


def _no_time(field: str, text: str | None) -> Refused:
    rule = (
        "must be an RFC 3339 time in the years 1970 to 9999, with Z or an offset"
        if parse_time(f"{text}Z") is None
        else "has no time zone; it must end in Z or an offset"
    )
    return _invalid(field, f"{rule}, such as 2026-05-24T11:30:00Z", text)


def _invalid(field: str, rule: str, value: object) -> Refused:
    return Refused("invalid", f"{field} {rule}; got {shown(value)}", field)
