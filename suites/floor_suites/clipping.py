"""Text cut to fit a limit."""

import json


def clipped(text: str, room: int) -> str:
    """At most `room` characters, the last of them an ellipsis if any were left out."""
    return text if len(text) <= room else f"{text[: room - 1]}…"


def shown(value: object, room: int = 120) -> str:
    """The value as JSON, cut to fit in a message."""
    return clipped(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True), room)
