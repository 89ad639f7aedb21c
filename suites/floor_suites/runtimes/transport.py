"""JSON over HTTP to a model server, tried again where that can help."""

import json
import ssl
from contextlib import closing
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from time import monotonic, perf_counter, sleep
from typing import Any
from urllib.parse import urlsplit

from floor_contract.calls.limits import TOO_DEEP
from floor_contract.errors import BadInput, Unreachable
from floor_suites.runtimes.blame import Response

_PAUSES = (0.1, 0.4, 1.5)
_GLANCE_SECONDS = 10.0


class RuntimeFault(Unreachable):
    """The server failed, so nothing was learnt of the model. A `lasting` fault hits any request."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


class SchemaRefused(RuntimeFault):
    """The server cannot use the schema of a tool on offer, so the model was never asked."""


class Transport:
    """Opens a connection for each request, so threads share nothing. Follows no redirect."""

    def __init__(self, endpoint: str, api_key: str | None, timeout: float) -> None:
        try:
            url = urlsplit(endpoint.strip() if "://" in endpoint else f"http://{endpoint.strip()}")
            self._port = url.port
            (url.hostname or "").encode("idna")  # Raises for an empty or overlong label.
        except ValueError as error:
            raise BadInput(f"the model endpoint {endpoint!r} is no URL: {error}") from None
        if url.username is not None:
            raise BadInput("the model endpoint holds a user name; give the secret with --api-key")
        plain = endpoint.isascii() and endpoint.strip().isprintable() and " " not in url.geturl()
        if url.scheme not in ("http", "https") or not url.hostname or not plain:
            raise BadInput(f"the model endpoint must be like http://host:port; got {endpoint!r}")
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise BadInput("the API key holds a character that no HTTP header can carry")
        self.host = url.hostname
        self._secure = url.scheme == "https"
        self._root = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
        self.endpoint = f"{url.scheme}://{url.netloc}{self._root}"
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json", "Connection": "close"}
        if api_key:
            self._headers["Authorization"] = f"Bearer {api_key}"

    def request(self, path: str, body: object = None) -> Response:
        """The first answer that another try would not change, or the last after a few tries."""
        pauses = iter(_PAUSES)
        deadline = monotonic() + self._timeout
        while True:
            try:
                response = self._send(path, body, self._timeout)
            except TimeoutError:
                raise RuntimeFault(
                    f"the model server at {self.endpoint} gave no reply within "
                    f"{self._timeout:g} s; raise --timeout if it is only slow"
                ) from None
            except (OSError, HTTPException) as error:
                if (pause := next(pauses, None)) is None:
                    raise RuntimeFault(
                        f"cannot reach the model server at {self.endpoint}: {error}; "
                        "start it, or name another with --endpoint",
                        lasting=isinstance(error, ConnectionRefusedError),
                    ) from None
            else:
                if response.cause or (response.status < 500 and response.status != 429):
                    return response
                loading = response.status == 503 and "loading" in response.error.lower()
                pause = 0.25 if loading else next(pauses, None)
                if pause is None:
                    return response
                pause = max(pause, response.retry_after)
                if monotonic() + pause > deadline:
                    return response
            sleep(pause)

    def glance(self, path: str, body: object = None) -> dict[str, Any]:
        """One try at a route that the server may lack: its object, or an empty one."""
        try:
            response = self._send(path, body, min(self._timeout, _GLANCE_SECONDS))
        except (OSError, HTTPException):
            return {}
        return response.body if response.status == 200 and isinstance(response.body, dict) else {}

    def is_listening(self) -> bool:
        try:
            with closing(self._connection(2)) as connection:
                connection.connect()
        except OSError:
            return False
        return True

    def fault(self, response: Response) -> RuntimeFault:
        advice = {
            401: "; check --api-key",
            403: "; check --api-key",
            404: "; check --model, --endpoint and --runtime",
        }.get(response.status, "")
        return (SchemaRefused if response.cause == "schema" else RuntimeFault)(
            f"the model server at {self.endpoint} answered {response.status}: "
            f"{response.error}{advice}",
            lasting=bool(advice),
        )

    def not_a_reply(self, response: Response) -> RuntimeFault:
        return RuntimeFault(
            f"the model server at {self.endpoint} sent no chat reply, but: {response.error}"
        )

    def _connection(self, timeout: float) -> HTTPConnection:
        if self._secure:
            return HTTPSConnection(self.host, self._port, timeout=timeout, context=_tls())
        return HTTPConnection(self.host, self._port, timeout=timeout)

    def _send(self, path: str, body: object, timeout: float) -> Response:
        payload = None if body is None else json.dumps(body).encode()
        with closing(self._connection(timeout)) as connection:
            connection.connect()
            started = perf_counter()
            method = "GET" if payload is None else "POST"
            connection.request(method, self._root + path, payload, self._headers)
            with connection.getresponse() as answer:
                chunks = []
                # The socket's timeout starts anew with each byte; a trickle must end too.
                while chunk := answer.read1():
                    chunks.append(chunk)
                    if perf_counter() - started > timeout:
                        raise TimeoutError
                if answer.length:
                    raise ConnectionResetError("it hung up in the middle of its reply")
            latency_ms = round((perf_counter() - started) * 1000)
        text = b"".join(chunks).decode(errors="replace")
        try:
            parsed = json.loads(text)
        except ValueError:
            parsed = text
        except RecursionError:  # Nothing in a reply nests, but for the model's arguments.
            parsed = {"error": f"invalid tool call: {TOO_DEEP}"}
        wait = answer.getheader("Retry-After", "")
        return Response(answer.status, parsed, latency_ms, float(wait) if wait.isdecimal() else 0)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
