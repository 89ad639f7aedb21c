"""Carries an HTTP request. Whatever goes wrong on the way is an OSError.

Importing urllib costs several times Python's own start, which a job that runs `emit` once per
result would pay each time. So a POST in the clear and with no proxy, the one exchange simple
enough for it, is written straight to a socket. All else goes through urllib.
"""

import os
import socket
from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

from floor_emitter.address import Address

_CHUNK = 256 * 1024
_LONGEST_ANSWER = 64 * 1024 * 1024
_CUT_SHORT = "the connection closed early"


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # Names are in lower case.
    body: Generator[bytes, None, None]


def exchange(
    address: Address,
    method: str,
    path: str,
    headers: dict[str, str],
    body: bytes | None,
    timeout: float,
) -> Response:
    is_local = address.host in ("localhost", "::1") or address.host.startswith("127.")
    has_proxy = not is_local and any(map(os.environ.get, ("http_proxy", "HTTP_PROXY")))
    if body is not None and address.scheme == "http" and not has_proxy:
        # Some proxies refuse HTTP/1.0, and a few answer it in chunks regardless.
        response = _plain(address, method, path, headers, body, timeout)
        if response.status not in (426, 505) and "transfer-encoding" not in response.headers:
            return response
    return _by_urllib(address.url + path, method, headers, body, timeout, is_local)


def _plain(
    address: Address, method: str, path: str, headers: dict[str, str], body: bytes, timeout: float
) -> Response:
    """HTTP/1.0, whose reply is never chunked."""
    sent = headers | {"Host": address.url.split("/")[2], "Content-Length": str(len(body))}
    lines = [f"{method} {address.prefix}{path} HTTP/1.0", *map(": ".join, sent.items()), "\r\n"]
    # As bytes, the host spares us the import of the IDNA codec.
    target = (address.host.encode(), address.port)
    with socket.create_connection(target, timeout) as connection:  # type: ignore[arg-type]
        # A server may refuse, and hang up, before it has read it all.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.sendall("\r\n".join(lines).encode() + body)
        with connection.makefile("rb") as answer:
            version, _, status = answer.readline(8192).partition(b" ")
            if not version:
                raise OSError(_CUT_SHORT)
            if not (version.startswith(b"HTTP/") and status[:3].isdigit()):
                raise OSError("what listens there does not speak HTTP")
            received: dict[str, str] = {}
            while len(received) < 200 and (line := answer.readline(65_536).strip()):
                name, _, value = line.decode("latin-1").partition(":")
                received[name.lower()] = value.strip()
            stated = received.get("content-length", "")
            length = int(stated[:18]) if stated.isdecimal() else None
            content = answer.read(
                min(_LONGEST_ANSWER if length is None else length, _LONGEST_ANSWER)
            )
    if length is not None and len(content) < length:
        raise OSError(_CUT_SHORT)
    return Response(int(status[:3]), received, (chunk for chunk in [content]))


def _by_urllib(
    url: str, method: str, headers: dict[str, str], body: bytes | None, timeout: float, local: bool
) -> Response:
    import urllib.request
    from http.client import HTTPException, HTTPResponse
    from urllib.error import URLError

    def chunks(response: HTTPResponse) -> Generator[bytes, None, None]:
        with response:
            try:
                while chunk := response.read(_CHUNK):
                    yield chunk
            except HTTPException:
                raise OSError(_CUT_SHORT) from None
            if response.length:
                raise OSError(_CUT_SHORT)

    # With only these handlers, no redirect is followed and no status raises.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({} if local else None))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    try:
        response = opener.open(
            urllib.request.Request(url, body, headers, method=method), None, timeout
        )
    except URLError as error:
        raise error.reason if isinstance(error.reason, OSError) else OSError(error.reason) from None
    except HTTPException:
        raise OSError("it gave no HTTP reply") from None
    received = {name.lower(): value for name, value in response.headers.items()}
    return Response(response.status, received, chunks(response))
