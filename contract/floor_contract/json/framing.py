"""Cuts text into JSON values: JSON Lines, arrays, or pretty-printed values one after another.

Python's JSON parser finds where each value ends. A value that it cannot parse becomes one frame,
for the validator to refuse, and reading goes on where the layout shows the next value to begin.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import msgspec

from floor_contract.limits import MAX_RECORD_BYTES

_MAX_FRAME = MAX_RECORD_BYTES + 8_192  # The largest body, and the record around it.
_GLANCE = 2_048
_MARGIN = 32  # This near to the end of what has been read, what comes next may change the answer.
_VALUE_START = re.compile(r"(?=[^\s,\ufeff])")
_CLEAN_END = re.compile(r"[^\S\n]*(\n|,|\{|\ufeff|\Z)")
_UNINDENTED = re.compile(r'\{\r?\n"')
_parse = json.JSONDecoder(parse_int=str).raw_decode
_one_value = msgspec.json.Decoder(msgspec.Raw).decode
_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Frame(NamedTuple):
    """`raw` is cut short past any limit on a record, and then is still too large to be valid."""

    line: int
    raw: bytes


def split(body: bytes, most: int) -> list[bytes]:
    """The values in a whole body of UTF-8. It stops looking once it has more than `most`."""
    with suppress(ValueError, RecursionError):  # The usual layouts, where nothing is broken.
        if body.lstrip()[:1] != b"[":
            return [bytes(_one_value(line)) for line in body.rstrip().split(b"\n", most)]
        if body.count(b",") < 40 * most:  # Bounds what an array of tiny values would allocate.
            return [bytes(item) for item in _array(body)[: most + 1]]
    found = frames([body.decode(errors="surrogateescape")])
    return [frame.raw for frame in islice(found, most + 1)]


def frames(chunks: Iterable[str]) -> Iterator[Frame]:
    """Takes text in chunks of any size, in bounded memory. Lone surrogates stand for bad bytes."""
    source = _Source(chunks)
    source.take_through(_VALUE_START)
    is_arrays, array_line = source.peek(1, 1) == "[", 0  # The line where the open array began.
    while first := source.peek(1, 1):
        line = source.line
        if is_arrays and first == ("]" if array_line else "["):
            array_line = 0 if array_line else line
            source.take(1)
        else:
            text, is_whole = _take_value(source, is_arrays)
            yield Frame(line, text.encode(errors="surrogateescape"))
            if not (is_whole or source.peek(1, 1)):
                return
        source.take_through(_VALUE_START)
    if array_line:  # It was cut off between two values, and must not pass for whole.
        yield Frame(array_line, b"[")


def _take_value(source: "_Source", in_array: bool) -> tuple[str, bool]:
    """The next value's text, and whether it could be parsed."""
    seen, text, end, is_whole = 0, "", 0, False
    while seen < _MAX_FRAME and len(more := source.peek(seen + 1, 2 * seen + _GLANCE)) > seen:
        seen = len(more)
        # A line that opens with a brace begins a value, so a line that was cut off cannot swallow
        # it. The exception is pretty print with no indent.
        text, next_value, _ = (more, "", "") if _UNINDENTED.match(more) else more.partition("\n{")
        try:
            end, is_whole = _parse(text)[1], True
        except json.JSONDecodeError as error:
            end, is_whole = len(text) if "Unterminated" in error.msg else error.pos, False
        except RecursionError:
            is_whole = False
            break
        if next_value or "\n" in text[end:] or len(text[end:].strip()) > _MARGIN:
            break
    if is_whole and (in_array or _CLEAN_END.match(text, end)):
        return source.take(end), True
    boundary = _after_broken(text, source.column, in_array)
    broken = source.take(max(len(text[:end].rstrip()) - 1, 0)) + source.take_through(boundary)
    return broken[:_MAX_FRAME] if len(broken) >= _MAX_FRAME else broken.rstrip(), False


def _after_broken(text: str, column: int, in_array: bool) -> re.Pattern[str]:
    """What ends a broken value that starts with this text, in this column."""
    if text[0] not in "{[":
        return re.compile(r"\n|.(?=[,\]])" if in_array else r"\n")
    ends = [rf"\n(?=[ \t]{{0,{min(column, 16)}}}\{{)"]  # A value that is indented no further.
    if in_array:
        ends.append(r"\n(?=\])")
    if not re.match(
        r"\{\r?\n", text
    ):  # It is not pretty-printed, so may have a neighbour close by.
        ends.append(r'\n(?=[^\s"}\],])')
        ends.append(r'[}\]](?=, ?\{"|\]\r?\n)' if in_array else r'\}(?=\{")')
    return re.compile("|".join(ends))


class _Source:
    """The text that is still to be read, and the place where it starts."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._text, self._at = "", 0
        self.line, self.column = 1, 0

    def peek(self, least: int, most: int) -> str:
        """It waits for more input only to have `least`, so a live pipe is read as it comes."""
        while len(self._text) - self._at < least:
            if (chunk := next(self._chunks, None)) is None:
                break
            self._text, self._at = self._text[self._at :] + chunk, 0
        return self._text[self._at : self._at + most]

    def take(self, length: int) -> str:
        taken = self._text[self._at : self._at + length]
        self._at += length
        self.line += taken.count("\n")
        self.column = length - 1 - taken.rfind("\n") + ("\n" not in taken) * self.column
        return taken

    def take_through(self, pattern: re.Pattern[str]) -> str:
        """Takes all up to the end of the next match, and gives no more of it than a frame holds."""
        parts, kept, left = [], 0, 0
        while True:
            text = self.peek(left + 1, _GLANCE)
            found = pattern.search(text)
            is_last = found is not None or len(text) == left
            left = 0 if is_last else min(len(text), _MARGIN)
            part = self.take(found.end() if found else len(text) - left)
            if kept < _MAX_FRAME:
                parts.append(part)
                kept += len(part)
            if is_last:
                return "".join(parts)
