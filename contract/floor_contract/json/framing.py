"""Cuts text into JSON values: JSON Lines, arrays, or pretty-printed values one after another.

Python's JSON parser finds where each value ends. What it cannot parse becomes one frame, for the
validator to refuse, up to where the next value opens. A streaming parser such as ijson will not
do: it gives no value's text, and cannot go on after a fault.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from floor_contract.limits import MAX_RECORD_BYTES

_MAX_FRAME = MAX_RECORD_BYTES + 8_192  # The largest body, and the record around it.
_GLANCE = 2_048
_MARGIN = 32  # No pattern looks further ahead than this.
_VALUE_START = re.compile(r"(?=[^\s,\ufeff])")
_VALUE_END = re.compile(r"[^\S\n]*[\n,{\]\ufeff]")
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
    source = _Source(chain(chunks, ["\n"]))
    source.take_through(_VALUE_START)
    is_arrays, array_line = source.peek(1, 1) == "[", 0  # The line where the open array began.
    while first := source.peek(1, 1):
        line = source.line
        if is_arrays and (first == "]" or (first == "[" and not array_line)):
            array_line = line if first == "[" else 0
            source.take(1)
        else:
            text, is_whole = _take_value(source, is_arrays)
            yield Frame(line, text.encode(errors="surrogateescape"))
            if not is_whole and (text.endswith("]") or not source.peek(1, 1)):
                array_line = 0  # The array's end, or the lack of one, is in this frame.
        source.take_through(_VALUE_START)
    if array_line:  # It was cut off between two values, and must not pass for whole.
        yield Frame(array_line, b"[")


def _take_value(source: "_Source", in_array: bool) -> tuple[str, bool]:
    """The next value's text, and whether it could be parsed."""
    seen, text, end = 0, "", 0
    while seen < _MAX_FRAME and len(more := source.peek(seen + 1, 2 * seen + _GLANCE)) > seen:
        seen = len(more)
        # A line that opens with a brace begins a value, so a line that was cut off cannot swallow
        # it. The exception is pretty print with no indent.
        cut = 0 if _UNINDENTED.match(more) else more.find("\n{") + 1
        text = more[: cut or seen]
        try:
            if _VALUE_END.match(text, end := _parse(text)[1]):
                return source.take(end), True
        except json.JSONDecodeError as error:
            end = len(text) if "Unterminated" in error.msg else error.pos
        except RecursionError:
            break
        if cut or "\n" in text[end:] or len(text) - end > _MARGIN:
            break  # More text would not change the answer.
    # The next opens a line that is indented no further, or stands right behind this one.
    indent = rf"\ufeff?[ \t]{{0,{min(source.column, 16)}}}"
    below = rf"\n(?={indent}[{{\[])" if text[0] in "{[" else r"\n"
    beside = r'.(?=, ?\{")' if in_array else r'\}(?=\{")'
    broken = source.take(max(len(text[:end].rstrip()) - 1, 0))
    broken += source.take_through(re.compile(f"{below}|{beside}"))
    return broken[:_MAX_FRAME] if len(broken) >= _MAX_FRAME else broken.rstrip(), False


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
