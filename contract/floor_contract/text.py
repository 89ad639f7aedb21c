"""Users' text: how it was encoded, and how it is shown without becoming anything but text."""

import codecs
import json
import re

from floor_contract.errors import Refused

GZIP_MAGIC = b"\x1f\x8b"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(head: bytes) -> str:
    """The codec for a file that starts with these bytes. It drops a byte order mark."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Every format we read starts with an ASCII character, so a NUL beside it gives UTF-16 away.
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def storable(text: str) -> str:
    """The text with U+FFFD for NUL and half surrogate pairs, which PostgreSQL's text refuses."""
    return _UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """The text on one line, with escapes for whatever could steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_utf8(body: bytes) -> bytes:
    """A body in UTF-8, with no byte order mark. Bytes that are no UTF-8 are left for its parser."""
    try:
        text = body.decode(json.detect_encoding(body), "surrogateescape")
    except UnicodeDecodeError as error:
        raise Refused(
            "malformed", f"the text starts as {error.encoding}, but does not go on so; send UTF-8"
        ) from None
    return text.encode(errors="surrogateescape")
