"""A pass's replay, which `test --events` keeps in its file and no floor is sent.

`emit` drops it again, so that the floor knows the event as the one that it already has.
"""

import json
from contextlib import suppress
from typing import Any

from floor_emitter.lines import encode

_MARK = "file_only"


def marked(event: dict[str, Any]) -> dict[str, Any]:
    return event | {"replay_bundle": event["replay_bundle"] | {_MARK: True}}


def without_marked_replay(raw: bytes) -> bytes:
    if _MARK.encode() in raw:
        with suppress(ValueError, RecursionError, LookupError, TypeError):  # Not such an event.
            event = json.loads(raw)
            if event.pop("replay_bundle")[_MARK] is True:
                return encode(event)
    return raw
