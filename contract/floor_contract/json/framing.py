"""Finds where one JSON value ends and the next begins, in JSON Lines, arrays or pretty print.

It follows brackets and quotes without parsing, so a broken value becomes one frame, for the
validator to refuse, and its neighbours stay whole.
"""

import re
from typing import NamedTuple

import msgspec

from floor_contract.limits import MAX_RECORD_BYTES

_MAX_FRAME = MAX_RECORD_BYTES + 8_192  # The largest body, and the record around it.
_LONG_LINE = 65_536
_TRACKED_DEPTH = 1_024
# The groups are atomic since, before Python 3.11.5, a plain one under `*+` matches too much.
_STRING_REST = re.compile(rb'(?>[^"\\]++|\\.)*+(")?', re.DOTALL)
_TO_BRACKET = re.compile(rb'(?>[^"{}\[\]]++|"(?>[^"\\]++|\\.)*+")*+', re.DOTALL)
_TO_COMMA = re.compile(rb'(?>[^",\]]++|"(?>[^"\\]++|\\.)*+"?)*+', re.DOTALL)
_BETWEEN = re.compile(rb"(?>[\s,]++|\xef\xbb\xbf)*+")
_BACK_TO_BACK = re.compile(rb"}[\s,]*{")
_OPEN, _CLOSE = b"{}"
_one_value = msgspec.json.Decoder(msgspec.Raw).decode
_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Frame(NamedTuple):
    """`raw` is cut short past any limit on a record, and then is still too large to be valid."""

    line: int
    raw: bytes


def split(body: bytes, most: int) -> list[bytes]:
    """The values in a whole body. It stops looking once it has more than `most`."""
    try:
        if body.lstrip()[:1] != b"[":
            return [bytes(_one_value(body))]
        if body.count(b",") < 40 * most:  # Bounds what an array of tiny values would allocate.
            return [bytes(item) for item in _array(body)[: most + 1]]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    lines = body.rstrip().split(b"\n", most)
    if len(lines) <= most and all(map(_is_one_object, lines)):
        return lines
    splitter = Splitter()
    values: list[bytes] = []
    for start in range(0, len(body), _LONG_LINE):
        values += [frame.raw for frame in splitter.feed(body[start : start + _LONG_LINE])]
        if len(values) > most:
            return values
    return values + [frame.raw for frame in splitter.close()]


class Splitter:
    """Takes UTF-8 in chunks of any size and gives frames, in bounded memory."""

    def __init__(self) -> None:
        self._frames: list[Frame] = []
        self._tail = b""
        self._line = 1
        self._mid_line = False
        self._arrays: bool | None = None  # Whether the input is arrays; its first value decides.
        self._array_line = 0  # Where the array that is still open began.
        self._value: _Value | None = None

    def feed(self, chunk: bytes) -> list[Frame]:
        *lines, self._tail = (self._tail + chunk).split(b"\n")
        last = len(lines) - 1
        for index, line in enumerate(lines):
            if (
                index < last
                and self._arrays is False
                and self._value is None
                and not self._mid_line
                and lines[index + 1][:1] == b"{"
                and _is_one_object(line)
            ):
                self._frames.append(Frame(self._line, line))
                self._line += 1
            else:
                self._scan(line)
                self._end_line()
        if len(self._tail) > _LONG_LINE:
            # An escape stays with the character that it escapes.
            escapes = len(self._tail) - len(self._tail.rstrip(b"\\"))
            cut = len(self._tail) - escapes % 2
            self._scan(self._tail[:cut])
            self._tail = self._tail[cut:]
        frames, self._frames = self._frames, []
        return frames

    def close(self) -> list[Frame]:
        self._scan(self._tail)
        if self._value is not None:
            self._finish(self._value)
        elif self._array_line:  # Cut off between two values, which must not pass for whole.
            self._frames.append(Frame(self._array_line, b"["))
        return self._frames

    def _scan(self, piece: bytes) -> None:
        if self._value and not self._mid_line and self._value.is_interrupted_by(piece):
            self._finish(self._value)
        self._mid_line = True
        at = 0
        while at < len(piece):
            if self._value is None:
                at = self._begin(piece, at)
                continue
            value = self._value
            if value.loose:
                end = _end(_TO_COMMA, piece, at) if self._array_line else len(piece)
                end = max(end, at + 1)
                value.keep(piece[at:end])
                at, done = end, end < len(piece)
            else:
                at, done = value.follow(piece, at)
                after = _end(_BETWEEN, piece, at)
                if done and not self._arrays and piece[after : after + 1] not in (b"", b"{"):
                    value.loose, done = True, False  # Stray text spoils the line it is on.
            if done:
                self._finish(value)

    def _begin(self, piece: bytes, at: int) -> int:
        at = _end(_BETWEEN, piece, at)
        first = piece[at : at + 1]
        if not first:
            return at
        if self._arrays is None:
            self._arrays = first == b"["
        if self._arrays and first == (b"]" if self._array_line else b"["):
            self._array_line = 0 if self._array_line else self._line
            return at + 1
        self._value = _Value(self._line, loose=first not in b"{[")
        return at

    def _end_line(self) -> None:
        if (value := self._value) is not None:
            if value.line == self._line:
                value.pretty = value.text.strip() == b"{"
            if value.loose or (value.in_string and not value.pretty):
                self._finish(value)
            else:
                value.in_string = False
                value.keep(b"\n")
        self._line += 1
        self._mid_line = False

    def _finish(self, value: "_Value") -> None:
        text = value.text if len(value.text) >= _MAX_FRAME else value.text.rstrip()
        self._frames.append(Frame(value.line, bytes(text)))
        self._value = None


class _Value:
    """A value that has begun and not yet ended. A `loose` one began with no bracket."""

    def __init__(self, line: int, *, loose: bool) -> None:
        self.line = line
        self.loose = loose
        self.text = bytearray()
        self.in_string = False
        self.pretty = False
        self._indented = False
        self._depth = 0
        self._open = bytearray()

    def keep(self, text: bytes) -> None:
        self.text += text[: _MAX_FRAME - len(self.text)]

    def follow(self, piece: bytes, start: int) -> tuple[int, bool]:
        """Reads on to the closing bracket or the piece's end. Gives where, and if it closed."""
        at, closed = start, False
        while at < len(piece) and not closed:
            if self.in_string:
                rest = _STRING_REST.match(piece, at)
                assert rest
                self.in_string = rest[1] is None
                at = len(piece) if self.in_string else rest.end()
                continue
            at = _end(_TO_BRACKET, piece, at) + 1
            mark = piece[at - 1 : at]
            if mark == b'"':
                self.in_string = True
            elif mark in (b"{", b"["):
                self._depth += 1
                self._open[self._depth - 1 :] = mark if self._depth <= _TRACKED_DEPTH else b""
            elif mark:
                self._depth -= 1
                del self._open[self._depth :]
                closed = not self._depth
        self.keep(piece[start:at])
        return at, closed

    def is_interrupted_by(self, line: bytes) -> bool:
        """Whether this line starts afresh, which means that the value was cut off."""
        first = line.lstrip()[:1]
        indented = line[:1].isspace()
        if first == b"{":
            wants_value = self._open[-1:] == b"[" or self.text[-80:].rstrip()[-1:] == b":"
            return not wants_value or not (indented or (self.pretty and not self._indented))
        self._indented |= indented and bool(first)
        return not (self.pretty or indented or first in b'"}],')


def _is_one_object(line: bytes) -> bool:
    """The usual line, told at a glance. It holds only where the next line starts afresh."""
    if not line or line[0] != _OPEN or line[-1] != _CLOSE:
        return False
    return line.rfind(_OPEN) == 0 or not _BACK_TO_BACK.search(line)


def _end(pattern: re.Pattern[bytes], piece: bytes, at: int) -> int:
    found = pattern.match(piece, at)
    assert found  # Each of these patterns matches the empty string.
    return found.end()
