"""Text cut to fit a limit."""

import json
from collections.abc import Sequence


def clipped(text: str, room: int) -> str:
    """At most `room` characters, the last of them an ellipsis if any were left out."""
    return text if len(text) <= room else f"{text[: room - 1]}…"


def shown(value: object, room: int = 120) -> str:
    """The value as JSON, cut to fit in a message."""
    return clipped(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True), room)


def some(names: Sequence[str], most: int = 8) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more} more" if more > 0 else "")
