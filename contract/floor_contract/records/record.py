"""What every record has around its body, and how it is written."""

import os
from typing import Annotated, Any

from msgspec import Meta, Raw, json

from floor_contract.times import format_time, now

Reason = Annotated[str, Meta(min_length=1, max_length=2_000)]


def new_record(
    kind: str, body: object, record_id: str | None = None, recorded_at: int | None = None
) -> dict[str, Any]:
    """A record, ready to be sent. `recorded_at` is in microseconds since 1970."""
    return {
        "record_kind": kind,
        "record_id": record_id or os.urandom(16).hex(),
        "recorded_at": format_time(now() if recorded_at is None else recorded_at),
        "body": body,
    }


def record_line(
    kind: str, record_id: str, recorded_at: int, received_at: int, body: bytes
) -> bytes:
    """A record as `export` writes it, without the line's end."""
    record = new_record(kind, Raw(one_line(body)), record_id, recorded_at)
    return json.encode(record | {"received_at": format_time(received_at)})


def one_line(raw: bytes) -> bytes:
    """In valid JSON a line break can only be spacing, so this changes no value."""
    return raw.replace(b"\n", b" ").replace(b"\r", b" ")
