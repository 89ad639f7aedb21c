"""Reads the events in a file, however it was saved, in bounded memory."""

import zlib
from collections.abc import Iterator
from gzip import BadGzipFile, GzipFile
from io import BufferedReader

from floor_contract.errors import BadInput
from floor_contract.json.framing import Frame, frames
from floor_contract.text import GZIP_MAGIC, decoded

_CHUNK = 256 * 1024


def read_frames(file: BufferedReader, name: str) -> Iterator[Frame]:
    """Each JSON value and its line. Takes gzip, UTF-8 and UTF-16, whatever the file is called."""
    try:
        data = GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        chunks = iter(lambda: data.read1(_CHUNK), b"")
        yield from frames(decoded(data.read(4), chunks, "surrogateescape"))
    except (BadGzipFile, zlib.error, EOFError):
        raise BadInput(f"{name}: the gzip data is damaged or cut off; make it again") from None
    except UnicodeError:
        raise BadInput(f"{name}: the text is broken UTF-16 or UTF-32; save it as UTF-8") from None
    except OSError as error:
        raise BadInput(f"{name}: cannot be read: {error.strerror}") from None
