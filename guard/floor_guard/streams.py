"""Reads a streamed completion: lets prose go as it comes, and holds what may be a call. No I/O."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from floor_contract.limits import MAX_BODY_BYTES
from floor_guard.chat import Json, check_not_aborted
from floor_guard.gathering import Gathered
from floor_guard.upstream import BadReply

_END_OF_EVENT = re.compile(rb"(?>\r\n|\r|\n){2}")
_FIELDS = (b"data", b"event", b"id", b"retry", b"")  # A comment has no name.


class ServersError(Exception):
    """The server said why it stops, in the event that is this one's argument."""


class _Event(NamedTuple):
    raw: bytes
    chunk: Json

    @property
    def parts(self) -> list[Json]:
        return self.chunk.get("choices") or []


class Stream:
    """Events leave in the order in which they came, so all that follows a held one waits too."""

    def __init__(self) -> None:
        self.about: Json = {}  # The completion's id and model.
        self.is_done = False
        self._choices: defaultdict[int, Gathered] = defaultdict(Gathered)
        self._unread = bytearray()
        self._held: list[_Event] = []
        self._held_bytes = 0

    @property
    def is_too_large(self) -> bool:
        gathered = sum(choice.size for choice in self._choices.values())
        return max(gathered, self._held_bytes + len(self._unread)) > MAX_BODY_BYTES

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yields what may go to the client now. Raises `BadReply` and `ServersError`."""
        start = max(len(self._unread) - 3, 0)
        self._unread += data
        while not self.is_done and (end := _END_OF_EVENT.search(self._unread, start)):
            raw, start = bytes(self._unread[: end.end()]), 0
            del self._unread[: len(raw)]
            self._hold(raw)
            if not (self.is_done or any(each.must_wait for each in self._choices.values())):
                yield b"".join(event.raw for event in self._held)
                self._held, self._held_bytes = [], 0

    def choices(self) -> dict[int, Json]:
        """Once the stream has ended. Raises `BadReply` if that was too early."""
        is_whole = (
            each.finish_reason or (self.is_done and not each.has_half_a_call())
            for each in self._choices.values()
        )
        if not (self._choices and all(is_whole)):
            raise BadReply("ended its stream before the reply was complete")
        return {index: each.whole() for index, each in self._choices.items()}

    def rest(self, repaired: Mapping[int, Json]) -> bytes:
        """All that is held, with these choices in place of those that came."""
        changed: set[int] = set()
        for index, choice in repaired.items():
            own = [
                (number, part)
                for number, event in enumerate(self._held)
                for part in event.parts
                if part.get("index", 0) == index
            ]
            _rewrite([part for _, part in own], self._choices[index].whole(), choice)
            changed.update(number for number, _ in own)
        events = (as_event(e.chunk) if n in changed else e.raw for n, e in enumerate(self._held))
        return b"".join([*events, self._unread])

    def _hold(self, raw: bytes) -> None:
        lines = [line.partition(b":") for line in raw.removeprefix(b"\xef\xbb\xbf").splitlines()]
        data = b"\n".join(value for name, _, value in lines if name == b"data").strip()
        self.is_done = data == b"[DONE]"
        try:
            if any(name not in _FIELDS for name, _, _ in lines):
                raise ValueError
            event = _Event(raw, json.loads(data) if data and not self.is_done else {})
            if event.chunk.get("error"):
                raise ServersError(raw)
            check_not_aborted(event.parts)
            for part in event.parts:
                self._choices[part.get("index", 0)].add(part)
        except (ValueError, RecursionError, TypeError, AttributeError):
            raise BadReply("streamed something that is no part of a chat completion") from None
        self.about |= {key: event.chunk[key] for key in ("id", "model") if event.chunk.get(key)}
        self._held.append(event)
        self._held_bytes += len(raw)


def as_event(chunk: Json) -> bytes:
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _rewrite(parts: list[Json], came: Json, repaired: Json) -> None:
    """The first part that was held gets the calls, whole. What was sent cannot be taken back."""
    if not parts:
        return
    for part in parts:
        part["delta"] = part.get("delta") or {}
        part["delta"].pop("tool_calls", None)
    calls = repaired["message"]["tool_calls"]
    parts[0]["delta"]["tool_calls"] = [call | {"index": n} for n, call in enumerate(calls)]
    old, new = (choice["message"].get("content") or "" for choice in (came, repaired))
    if old != new:
        sent = old.removesuffix("".join(part["delta"].pop("content", "") or "" for part in parts))
        if new.startswith(sent) and new != sent:
            parts[0]["delta"]["content"] = new.removeprefix(sent)
    last = next((part for part in parts if part.get("finish_reason")), parts[-1])
    last["finish_reason"] = repaired["finish_reason"]
