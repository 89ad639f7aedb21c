"""Puts one choice of a streamed completion together, and says whether it may be a call."""

import json
from collections import defaultdict
from io import StringIO

from floor_guard.chat import Json
from floor_suites.repair.notations import may_be_a_call

_END_OF_THINKING = "</think>"
_OPENING = 512  # So many characters show whether a text is a call.


class Gathered:
    """`add` raises `TypeError` or `AttributeError` for what is no part of a choice."""

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        self.size = 0
        self._texts: defaultdict[str, StringIO] = defaultdict(StringIO)
        self._calls: list[tuple[Json, StringIO]] = []  # Each with its arguments.
        self._by_index: dict[object, tuple[Json, StringIO]] = {}
        self._opening = self._tail = ""

    @property
    def must_wait(self) -> bool:
        """The end waits too, since a retry can still bring a call."""
        in_text = self._opening and may_be_a_call(self._opening)
        return bool(self._calls or self.finish_reason or in_text)

    def add(self, part: Json) -> None:
        delta = part.get("delta") or {}
        self.finish_reason = part.get("finish_reason") or self.finish_reason
        for key, text in delta.items():
            if key != "role" and isinstance(text, str):
                self.size += self._texts[key].write(text)
        if isinstance(text := delta.get("content"), str):
            self._note_opening(text)
        for piece in delta.get("tool_calls") or ():
            self._add_call(piece)

    def has_half_a_call(self) -> bool:
        try:
            for _, arguments in self._calls:
                json.loads(arguments.getvalue())
        except (ValueError, RecursionError):
            return True
        return False

    def whole(self) -> Json:
        """The choice as a server gives it in one piece."""
        message: Json = {key: text.getvalue() for key, text in self._texts.items()}
        message["tool_calls"] = [
            entry | {"function": entry["function"] | {"arguments": arguments.getvalue()}}
            if "function" in entry
            else entry
            for entry, arguments in self._calls
        ]
        return {"message": message, "finish_reason": self.finish_reason}

    def _note_opening(self, text: str) -> None:
        """Keeps the start of what follows any thinking, so that no chunk rereads all before it."""
        _, has_thought, said = (self._tail + text).rpartition(_END_OF_THINKING)
        self._tail = said[-len(_END_OF_THINKING) :]
        self._opening = (said if has_thought else self._opening + text).lstrip()[:_OPENING]

    def _add_call(self, piece: Json) -> None:
        function, index = piece.get("function") or {}, piece.get("index")
        entry, arguments = self._by_index.get(index) or ({}, StringIO())
        # Some servers give every call the same index, or none.
        if not entry or (function.get("name") and piece.get("id") not in (None, "", entry["id"])):
            entry, arguments = self._by_index[index] = {"id": piece.get("id")}, StringIO()
            self._calls.append((entry, arguments))
        entry |= {k: v for k, v in piece.items() if v and k not in ("function", "index")}
        if function:
            named = entry.setdefault("function", {"name": ""})
            if (name := function.get("name") or "") != named["name"]:
                named["name"] += name
            text = function.get("arguments") or ""
            arguments.write(text if isinstance(text, str) else json.dumps(text))
