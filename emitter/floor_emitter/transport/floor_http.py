"""One HTTP exchange with a floor, and what its failures mean."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from floor_contract import VERSION
from floor_contract.errors import Code, FloorError, Refused, Unreachable
from floor_emitter.address import Address
from floor_emitter.transport import http
from floor_emitter.transport.retries import Transient

_LONGEST_REPLY = 256 * 1024 * 1024
_PROXY_CODES: dict[int, Code] = {401: "unauthorized", 403: "forbidden", 413: "too-large"}


class Reply:
    """A reply whose body is still to be read, once, by `chunks` or `json`."""

    def __init__(self, address: Address, response: http.Response) -> None:
        self._address = address
        self._response = response
        self.status = response.status
        self.headers = response.headers

    def chunks(self) -> Iterator[bytes]:
        try:
            yield from self._response.body
        except OSError as error:
            raise Transient(f"{self._address.url} broke off its reply: {_reason(error)}") from None

    def json(self) -> dict[str, Any] | None:
        """The body, or None if it is no JSON object."""
        body = bytearray()
        for chunk in self.chunks():
            body += chunk
            if len(body) > _LONGEST_REPLY:
                return None
        value = _decode(body)
        return value if isinstance(value, dict) else None

    def failure(self, body: dict[str, Any] | None) -> FloorError:
        """The error to raise for a reply that is not the expected one."""
        url, status = self._address.url, self.status
        error = (body or {}).get("error")
        if not (isinstance(error, dict) and "code" in error and "message" in error):
            error = None
        if status in (408, 425, 429) or status >= 500:
            detail = f": {error['message']}" if error else ""
            wait = _seconds(self.headers.get("retry-after", ""))
            return Transient(f"{url} answered {status}{detail}", wait)
        if error and status >= 400:
            hint = " (--token or GRANITE_FLOOR_TOKEN gives one)" if status == 401 else ""
            return Refused(error["code"], f"{error['message']}{hint}", error.get("field"))
        if code := _PROXY_CODES.get(status):
            return Refused(code, f"{url} answered {status} ({code})")
        if 300 <= status < 400:
            # Following would hand the token to another server, and turn a POST into a GET.
            target = self.headers.get("location", "elsewhere")
            return Unreachable(f"{url} redirects to {target}; give the floor's own URL")
        return Unreachable(f"{url} answered {status}, but not as a floor does; check the URL")


def request(address: Address, method: str, path: str, body: bytes | None, timeout: float) -> Reply:
    """`path` is already percent-encoded."""
    headers = {"User-Agent": f"granite-floor/{VERSION}"}
    if address.token:
        headers["Authorization"] = f"Bearer {address.token}"
    if body is not None:
        headers["Content-Type"] = "application/json"
    try:
        return Reply(address, http.exchange(address, method, path, headers, body, timeout))
    except OSError as error:
        raise Transient(f"cannot reach {address.url}: {_reason(error)}") from None


def _decode(body: bytearray) -> object:
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError):
        import json  # Only this one takes half a surrogate pair, which an event may hold.

        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            return None


def _reason(error: OSError) -> str:
    return error.strerror or str(error) or type(error).__name__


def _seconds(retry_after: str) -> float:
    """Retry-After is a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(retry_after)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
