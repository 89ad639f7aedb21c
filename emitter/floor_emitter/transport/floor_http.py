"""Requests to a floor over HTTP, and what their failures mean."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from httpx2 import Response

from floor_contract.errors import Code, FloorError, Refused, Unreachable
from floor_emitter.address import Address
from floor_emitter.transport.http import exchange, proxy_for
from floor_emitter.transport.retries import Transient, asked_wait

_LONGEST_REPLY = 256 * 1024 * 1024
_PROXY_CODES: dict[int, Code] = {401: "unauthorized", 403: "forbidden", 413: "too-large"}


class FloorReply(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]
    body: dict[str, Any] | None  # None if it is no JSON object.

    def failure(self) -> FloorError:
        """The error to raise for a reply that is not the expected one."""
        url, status = self.url, self.status
        error = (self.body or {}).get("error")
        if not (isinstance(error, dict) and "code" in error and "message" in error):
            error = None
        if status in (408, 425, 429) or status >= 500:
            detail = f": {error['message']}" if error else ""
            return Transient(f"{url} answered {status}{detail}", asked_wait(self.headers))
        if error and status >= 400:
            hint = " (--token or GRANITE_FLOOR_TOKEN gives one)" if status == 401 else ""
            return Refused(error["code"], f"{error['message']}{hint}", error.get("field"))
        if code := _PROXY_CODES.get(status):
            return Refused(code, f"{url} answered {status} ({code})")
        if 300 <= status < 400:
            target = self.headers.get("location", "elsewhere")
            return Unreachable(f"{url} redirects to {target}; give the floor's own URL")
        return Unreachable(f"{url} answered {status}, but not as a floor does; check the URL")


def request(
    address: Address, method: str, path: str, body: bytes | None, timeout: float, **options: Any
) -> FloorReply:
    """`path` is already percent-encoded."""
    with _opened(address, method, path, body, timeout, **options) as response:
        return _read(address, response)


def read_lines(address: Address, path: str, timeout: float) -> Iterator[bytes]:
    """The lines of a reply of any length. Raises `Unreachable` if it is cut off."""
    with _opened(address, "GET", path, None, timeout) as response:
        if response.status_code != 200 or "ndjson" not in response.headers.get("content-type", ""):
            raise _read(address, response).failure()
        rest = b""
        for chunk in response.iter_bytes():
            *lines, rest = (rest + chunk).split(b"\n")
            yield from filter(None, lines)
    if rest:
        raise Unreachable(f"{address.url} broke off its reply in the middle of a record")


@contextmanager
def _opened(
    address: Address, method: str, path: str, body: bytes | None, timeout: float, **options: Any
) -> Iterator[Response]:
    url, proxy = address.url + path, proxy_for(address.scheme, address.host)
    problem = f"cannot reach {address.url}"
    try:
        with exchange(
            url, address.token, body, timeout, method=method, proxy=proxy, **options
        ) as response:
            problem = f"{address.url} broke off its reply"
            yield response
    except (OSError, ValueError) as error:  # The second is for a proxy that is no URL.
        raise Transient(f"{problem}: {getattr(error, 'strerror', None) or error}") from None


def _read(address: Address, response: Response) -> FloorReply:
    raw = bytearray()
    for chunk in response.iter_bytes():
        raw += chunk
        if len(raw) > _LONGEST_REPLY:
            break
    try:
        value = json.loads(raw)
    except (ValueError, RecursionError):
        value = None
    body = value if isinstance(value, dict) else None
    return FloorReply(address.url, response.status_code, response.headers, body)
