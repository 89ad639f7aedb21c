"""Reading from a floor, and the few writes that need an answer at once."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from floor_contract.addresses import API_PREFIX
from floor_contract.errors import BadInput, Unreachable
from floor_contract.limits import MAX_PAGE
from floor_emitter.address import resolve
from floor_emitter.transport import floor_http
from floor_emitter.transport.retries import persist


class Client:
    """Calls the routes under `/api/granite-floor/`.

    A route is given as its segments, which may hold any character: `get("runs", run_id)`.
    Parameters that are None are left out. An error from the server raises `Refused`; no server,
    or one that is not a floor, raises `Unreachable`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 30.0,
        retries: int = 2,
    ) -> None:
        self._address = resolve(url, token)
        if self._address.is_bus:
            raise BadInput(f"{self.url} is a bus, which only takes events; give the HTTP URL")
        self._timeout = timeout
        self._retries = retries

    @property
    def url(self) -> str:
        return self._address.url

    def get(self, *route: str | int, **parameters: object) -> dict[str, Any]:
        """One reply, such as `get("milestone", model="granite")`."""
        target = _target(route, parameters)
        return persist(lambda: self._call("GET", target, None), self._retries, self._timeout)

    def rows(self, *route: str | int, **parameters: object) -> Iterator[dict[str, Any]]:
        """Every row of a list, such as `rows("tools", repo="notes")`, through all its pages."""
        parameters = {"limit": MAX_PAGE} | parameters
        while True:
            page = self.get(*route, **parameters)
            rows = next((value for value in page.values() if isinstance(value, list)), None)
            if rows is None:
                raise Unreachable(f"{self.url} gave no list for {_target(route, {})}")
            yield from rows
            if not page.get("next_cursor"):
                return
            parameters["cursor"] = page["next_cursor"]

    def post(self, *route: str | int, body: object) -> dict[str, Any]:
        """Sent once and never spooled, like `put`."""
        return self._call("POST", _target(route, {}), _encode(body))

    def put(self, *route: str | int, body: object) -> dict[str, Any]:
        return self._call("PUT", _target(route, {}), _encode(body))

    def export(self) -> Iterator[bytes]:
        """The whole log, a record at a time, as JSON. Raises `Unreachable` if it is cut off."""
        return floor_http.read_lines(self._address, f"{API_PREFIX}/records", self._timeout)

    def _call(self, method: str, target: str, body: bytes | None) -> dict[str, Any]:
        reply = floor_http.request(self._address, method, target, body, self._timeout)
        if reply.body is None or reply.status not in (200, 201, 202):
            raise reply.failure()
        return reply.body


def _target(route: tuple[str | int, ...], parameters: Mapping[str, object]) -> str:
    given = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in parameters.items()
        if value is not None
    }
    try:
        segments = [quote(str(name), safe="") for name in route]
        # Encoded, a name that is only dots is not taken for a step up the path.
        segments = [name if name.strip(".") else "%2E" * len(name) for name in segments]
        path = "/".join([API_PREFIX, *segments])
        return f"{path}?{urlencode(given)}" if given else path
    except UnicodeEncodeError as error:
        raise BadInput(f"{error.object!r} is not valid Unicode") from None


def _encode(body: object) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError as error:
        raise BadInput(f"{error.object!r} is not valid Unicode") from None
