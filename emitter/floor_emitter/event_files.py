"""Reads the events in a file, however it was saved, in bounded memory."""

import codecs
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import chain

from floor_contract.errors import BadInput
from floor_contract.json.framing import Frame, Splitter
from floor_contract.text import encoding_of

_CHUNK = 256 * 1024
_GZIP = b"\x1f\x8b"


def frames(file: BufferedIOBase, name: str) -> Iterator[Frame]:
    """Each JSON value and its line. Takes gzip, UTF-8 and UTF-16, whatever the file is called."""
    splitter = Splitter()
    try:
        head, chunks = _peek(iter(lambda: file.read1(_CHUNK), b""))
        if head.startswith(_GZIP):
            head, chunks = _peek(_inflated(chunks))
        if (encoding := encoding_of(head)) != "utf-8-sig":
            chunks = _as_utf8(chunks, encoding)
        for chunk in chunks:
            yield from splitter.feed(chunk)
    except (zlib.error, EOFError):
        raise BadInput(f"{name}: the gzip data is damaged or cut off; make it again") from None
    except UnicodeError:
        raise BadInput(f"{name}: it starts as {encoding} but does not go on so") from None
    except OSError as error:
        raise BadInput(f"{name}: cannot be read: {error.strerror}") from None
    yield from splitter.close()


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < 4 and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head[:4], chain([head], chunks)


def _inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wbits=31)
    for chunk in chunks:
        while chunk:
            if inflater.eof:  # Files joined with `cat` are members one after another.
                inflater = zlib.decompressobj(wbits=31)
            yield inflater.decompress(chunk, _CHUNK)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if not inflater.eof:
        raise EOFError


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    for text in codecs.iterdecode(chunks, encoding, "surrogatepass"):
        yield text.encode(errors="backslashreplace")  # Half a pair becomes its JSON escape.
