"""The chat envelope in which plugin CI sends an event to `@floor`."""

from typing import Literal

import msgspec

from floor_contract.errors import Refused
from floor_contract.json.shapes import shown
from floor_contract.json.values import load, members
from floor_contract.limits import MAX_EVENT_BYTES

FLOOR_ROLE = "@floor"

# Were every byte of an event a six-byte escape, it would still fit.
_MAX_CONTENT = 6 * MAX_EVENT_BYTES + 2
_MAX_ROLE = 1_024


class _Usual(msgspec.Struct, rename={"sender": "from"}, gc=False):
    """An envelope as the npm client writes it."""

    content: str
    to: Literal["@floor"]
    to_role: None = None
    sender: None = None
    from_role: None = None


_decode_usual = msgspec.json.Decoder(_Usual).decode


def open_envelope(raw: bytes) -> bytes:
    """The text of the event inside, not yet validated."""
    try:
        return _decode_usual(raw).content.encode()
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _open_carefully(raw)


def _open_carefully(raw: bytes) -> bytes:
    parts = members(raw, "an envelope")
    for field in ("from", "from_role"):
        if _role(parts.get(field)) == FLOOR_ROLE:
            message = f"{FLOOR_ROLE} only receives; send as another role, or leave {field} out"
            raise Refused("reserved-role", message, field)
    recipients = {field: _role(parts.get(field)) for field in ("to", "to_role")}
    named = {field: role for field, role in recipients.items() if role is not None}
    for field, role in (named or recipients).items():
        if role != FLOOR_ROLE:
            hint = "; bare events go to /api/granite-floor/events" if "event_kind" in parts else ""
            message = f"{field} must be {FLOOR_ROLE}; got {shown(role)}{hint}"
            raise Refused("unknown-role", message, field)
    content = parts.get("content", b"")
    if content.startswith(b"{") or len(content) > _MAX_CONTENT:
        return content
    if not content.startswith(b'"'):
        message = "content must be the event, as a JSON string or an object"
        raise Refused("invalid", message, "content")
    # Half a surrogate pair has no UTF-8, so it goes back to being a JSON escape.
    text: str = load(content)
    return text.encode("utf-8", "backslashreplace")


def is_envelope(raw: bytes) -> bool:
    """Tells an envelope from an event, on the bus, which carries both."""
    try:
        keys = members(raw, "a message").keys()
    except Refused:
        return False
    return "event_kind" not in keys and not keys.isdisjoint(("content", "to", "to_role"))


def _role(raw: bytes | None) -> object:
    return None if raw is None else load(raw) if len(raw) < _MAX_ROLE else "…"
