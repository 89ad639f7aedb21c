"""Reads request bodies within the limits: of one body, and of all that are in memory at once."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable
from functools import partial
from gzip import BadGzipFile, GzipFile
from io import BytesIO

from aiohttp import http, web

from floor_contract.errors import Refused
from floor_contract.limits import MAX_BODY_BYTES
from floor_contract.text import GZIP_MAGIC

_BUDGET_BYTES = 24 * 1024 * 1024
_FREE_BYTES = 80 * 1024  # One enveloped event never waits behind bulk senders.
_READ_SECONDS = 30
_STEP_BYTES = 256 * 1024

_TOO_LARGE = f"a body may be {MAX_BODY_BYTES:,} bytes at most, unpacked; send it in parts"


class Bodies:
    """Past the budget a read waits, and TCP passes that on to the sender."""

    def __init__(self) -> None:
        self._held: dict[int, int] = {}  # Bytes by request, the oldest first.
        self._freed = asyncio.Event()

    def release(self, request: web.Request) -> None:
        """Until then, what `read` took for this request counts against the budget."""
        if self._held.pop(id(request), None):
            self._freed.set()
            self._freed = asyncio.Event()

    async def read(self, request: web.Request) -> bytes:
        """The body, unpacked if it is gzip. Raises `Refused`."""
        length = request.content_length or -1
        if length > MAX_BODY_BYTES:
            raise Refused("too-large", _TOO_LARGE)
        encoding = request.headers.get("Content-Encoding", "identity").lower()
        if encoding not in ("identity", "gzip", "x-gzip"):
            raise Refused("malformed", "Content-Encoding must be gzip, or left out")
        try:
            body = request.content.read_nowait()
            if len(body) == length <= _FREE_BYTES and not body.startswith(GZIP_MAGIC):
                return body  # It came whole with its headers, as a single event does.
            async with asyncio.timeout(_READ_SECONDS):
                body = await self._gather(request, body, request.content.readany)
                # The bytes decide, since a .gz file is often posted with no Content-Encoding.
                if body.startswith(GZIP_MAGIC):
                    unpack = partial(
                        asyncio.to_thread, GzipFile(fileobj=BytesIO(body)).read, _STEP_BYTES
                    )
                    body = await self._gather(request, b"", unpack)
        except (BadGzipFile, zlib.error):
            raise Refused("malformed", "the body starts as gzip, but is damaged") from None
        except EOFError:
            raise Refused("malformed", "the gzip body is cut off; send it again") from None
        except TimeoutError:
            message = f"the body could not be read in {_READ_SECONDS} s; send it again, or in parts"
            raise Refused("unavailable", message) from None
        except (web.RequestPayloadError, http.HttpProcessingError):
            raise Refused("malformed", "the body does not match its HTTP framing") from None
        return body

    async def _gather(
        self, request: web.Request, start: bytes, read: Callable[[], Awaitable[bytes]]
    ) -> bytes:
        parts, size, held = [start], len(start), self._held.get(id(request), 0)
        while True:
            if size > MAX_BODY_BYTES:
                raise Refused("too-large", _TOO_LARGE)
            if size > _FREE_BYTES:
                await self._hold(id(request), held + size)
            if not (part := await read()):
                return b"".join(parts)
            parts.append(part)
            size += len(part)

    async def _hold(self, holder: int, size: int) -> None:
        self._held[holder] = size
        # The oldest always goes on, so that half-read bodies cannot wait for each other.
        while sum(self._held.values()) > _BUDGET_BYTES and next(iter(self._held)) != holder:
            await self._freed.wait()
