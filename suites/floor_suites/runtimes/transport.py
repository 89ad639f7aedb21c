"""JSON over HTTP to a model server, tried again where that can help."""

import json
import socket
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from floor_contract.calls.limits import TOO_DEEP
from floor_contract.errors import BadInput, Unreachable
from floor_emitter.transport.http import exchange
from floor_emitter.transport.retries import Transient, asked_wait, persist
from floor_suites.runtimes.blame import Response

_RETRIES = 3
_GLANCE_SECONDS = 10.0


class RuntimeFault(Unreachable):
    """The server failed, so nothing was learnt of the model. A `lasting` fault hits any request."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


class SchemaRefused(RuntimeFault):
    """The server cannot use the schema of a tool on offer, so the model was never asked."""


class ToolsRefused(RuntimeFault):
    """The server takes no tools, for this model or for any."""


class _BadAnswer(Transient):
    def __init__(self, response: Response) -> None:
        super().__init__(response.error, response.retry_after)
        self.response = response


class Transport:
    """Safe to share between threads. It uses no proxy, and follows no redirect."""

    def __init__(self, endpoint: str, api_key: str | None, timeout: float) -> None:
        try:
            url = urlsplit(endpoint.strip() if "://" in endpoint else f"http://{endpoint.strip()}")
            self._port = url.port or (443 if url.scheme == "https" else 80)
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
        root = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
        self.endpoint = f"{url.scheme}://{url.netloc}{root}"
        self._timeout = timeout
        self._api_key = api_key

    def request(self, path: str, body: object = None) -> Response:
        """The first answer that another try would not change, or the last after a few tries."""
        try:
            return persist(lambda: self._attempt(path, body), _RETRIES, self._timeout, _is_loading)
        except _BadAnswer as failure:
            return failure.response
        except Transient as failure:
            raise RuntimeFault(
                f"cannot reach the model server at {self.endpoint}: {failure}; "
                "start it, or name another with --endpoint",
                lasting=isinstance(failure.__cause__, ConnectionRefusedError),
            ) from None

    def glance(self, path: str, body: object = None) -> dict[str, Any]:
        """One try at a route that the server may lack: its object, or an empty one."""
        try:
            response = self._send(path, body, min(self._timeout, _GLANCE_SECONDS))
        except OSError:
            return {}
        return response.body if response.status == 200 and isinstance(response.body, dict) else {}

    def is_listening(self) -> bool:
        try:
            socket.create_connection((self.host, self._port), 2).close()
        except OSError:
            return False
        return True

    def fault(self, response: Response) -> RuntimeFault:
        advice = {
            401: "; check --api-key",
            403: "; check --api-key",
            404: "; check --model, --endpoint and --runtime",
        }.get(response.status, "")
        kinds = {"schema": SchemaRefused, "no-tools": ToolsRefused}
        return kinds.get(response.cause or "", RuntimeFault)(
            f"the model server at {self.endpoint} answered {response.status}: "
            f"{response.error}{advice}",
            lasting=bool(advice) or response.cause == "no-tools",
        )

    def not_a_reply(self, response: Response) -> RuntimeFault:
        return RuntimeFault(
            f"the model server at {self.endpoint} sent no chat reply, but: {response.error}"
        )

    def _attempt(self, path: str, body: object) -> Response:
        try:
            response = self._send(path, body, self._timeout)
        except TimeoutError:
            raise RuntimeFault(
                f"the model server at {self.endpoint} gave no reply within "
                f"{self._timeout:g} s; raise --timeout if it is only slow"
            ) from None
        except OSError as error:
            raise Transient(str(error)) from error
        if not response.cause and (response.status >= 500 or response.status == 429):
            raise _BadAnswer(response)
        return response

    def _send(self, path: str, body: object, timeout: float) -> Response:
        payload = None if body is None else json.dumps(body).encode()
        # Latency runs from the request's first byte, since connecting is not the model's work.
        steps: dict[str, float] = {}
        timing = {"trace": lambda step, _: steps.setdefault(step, perf_counter())}
        url, chunks = self.endpoint + path, []
        with exchange(url, self._api_key, payload, timeout, extensions=timing) as answer:
            started = steps["http11.send_request_headers.started"]
            # The socket's timeout starts anew with each byte; a trickle must end too.
            for chunk in answer.iter_bytes():
                chunks.append(chunk)
                if perf_counter() - started > timeout:
                    raise TimeoutError
            latency_ms = round((perf_counter() - started) * 1000)
        text = b"".join(chunks).decode(errors="replace")
        try:
            parsed = json.loads(text)
        except ValueError:
            parsed = text
        except RecursionError:  # Nothing in a reply nests, but for the model's arguments.
            parsed = {"error": f"invalid tool call: {TOO_DEEP}"}
        return Response(answer.status_code, parsed, latency_ms, asked_wait(answer.headers))


def _is_loading(failure: Transient) -> bool:
    is_unavailable = isinstance(failure, _BadAnswer) and failure.response.status == 503
    return is_unavailable and "loading" in str(failure).lower()
