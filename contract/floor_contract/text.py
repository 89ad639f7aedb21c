"""Users' text: how it was encoded, and how it is shown without becoming anything but text."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from floor_contract.errors import Refused

GZIP_MAGIC = b"\x1f\x8b"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with U+FFFD for NUL and half surrogate pairs, which PostgreSQL's text refuses."""
    return _UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """The text on one line, with escapes for whatever could steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def decoded(
    head: bytes, rest: Iterable[bytes] = (), errors: str = "strict", encoding: str | None = None
) -> Iterator[str]:
    """Users' bytes as text, a piece at a time, with no byte order mark. Raises `UnicodeError`."""
    return codecs.iterdecode(chain([head], rest), encoding or json.detect_encoding(head), errors)


def as_utf8(body: bytes) -> bytes:
    """A body in UTF-8, with no byte order mark. Bytes that are no UTF-8 are left for its parser."""
    try:
        text = "".join(decoded(body, errors="surrogateescape"))
    except UnicodeError:
        raise Refused("malformed", "the text is broken UTF-16 or UTF-32; send UTF-8") from None
    return text.encode(errors="surrogateescape")
