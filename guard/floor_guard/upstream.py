"""The way to the one model server, and which headers cross the guard in each direction."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

from aiohttp import (
    ClientConnectorError,
    ClientResponse,
    ClientSession,
    ClientTimeout,
    DummyCookieJar,
    StreamReader,
    TCPConnector,
    web,
)
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from floor_contract.limits import MAX_BODY_BYTES

_OF_ONE_HOP = (
    *("Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection"),
    *("TE", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", "Host"),
)
_KEYS = ("Authorization", "Api-Key", "X-Api-Key")
_CONNECT_SECONDS = 30
_IDLE_SECONDS = 2  # llama.cpp and vLLM close an idle connection after 5, maybe as we reuse it.


class BadReply(Exception):
    """What the model server did wrong. It is logged, and so quotes nothing of the reply."""


class Upstream:
    """It uses no proxy, keeps no cookie and follows no redirect. A client sets the time limit."""

    def __init__(self, endpoint: str, api_key: str | None, has_own_token: bool) -> None:
        self.endpoint = endpoint
        self._key = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._withheld = _KEYS if has_own_token else ()
        self.session = ClientSession(
            connector=TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=ClientTimeout(connect=_CONNECT_SECONDS),
            cookie_jar=DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )

    def send(
        self, request: web.Request, body: bytes | AsyncIterator[bytes], *, to_read: bool = False
    ) -> AbstractAsyncContextManager[ClientResponse]:
        """A reply that the guard is `to_read` comes unpacked, and any other as it was sent."""
        # The guard has judged the origin. The server would judge it again, by its own list.
        headers = crossing(request.headers, "Origin", *self._withheld)
        headers.update(self._key)
        if to_read:
            headers.popall("Content-Length", None)
            headers["Accept-Encoding"] = "identity"
        return self.session.request(
            request.method,
            # The router admits only a path that starts with a slash, so the host stays.
            URL(self.endpoint + request.rel_url.raw_path_qs, encoded=True),
            headers=headers,
            data=body or None,
            allow_redirects=False,
            auto_decompress=to_read,
        )

    def blame(self, error: Exception) -> str:
        """aiohttp's own words may quote the reply or the query."""
        fault = "broke off its reply, or does not speak HTTP"
        if isinstance(error, BadReply):
            fault = str(error)
        elif isinstance(error, ClientConnectorError | TimeoutError):
            fault = f"cannot be reached ({type(error).__name__}); start it, or check --endpoint"
        return f"the model server at {self.endpoint} {fault}"


def crossing(headers: MultiMapping[str], *without: str) -> CIMultiDict[str]:
    named = ",".join(headers.getall("Connection", ())).split(",")
    dropped = {name.strip().lower() for name in (*_OF_ONE_HOP, *named, *without)}
    return CIMultiDict((k, v) for k, v in headers.items() if k.lower() not in dropped)


async def head_of(body: StreamReader) -> bytes:
    """All of a body, unless that is past the limit; see `is_whole`."""
    head = bytearray()
    while is_whole(head) and (part := await body.readany()):
        head += part
    return bytes(head)


def is_whole(head: bytes | bytearray) -> bool:
    return len(head) <= MAX_BODY_BYTES


async def joined(head: bytes, rest: StreamReader) -> AsyncIterator[bytes]:
    yield head
    async for part in rest.iter_any():
        yield part
