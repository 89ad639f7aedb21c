"""One HTTP exchange, with a floor or a model server."""

import os
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from floor_contract import VERSION


@contextmanager
def exchange(
    url: str,
    token: str | None,
    body: bytes | None,
    timeout: float,
    *,
    method: str | None = None,
    proxy: str | None = None,
    headers: Mapping[str, str] | None = None,
    **options: Any,
) -> Iterator[httpx2.Response]:
    """Gives the response with its body unread. Whatever goes wrong on the way is an `OSError`.

    Each exchange has a connection of its own, so threads and forks share nothing. No redirect is
    followed: that would hand the token to another server.
    """
    headers = {"User-Agent": f"granite-floor/{VERSION}", **(headers or {})}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    if body is not None:
        headers["Content-Type"] = "application/json"
    method = method or ("GET" if body is None else "POST")
    try:
        tls = _tls(url.startswith("https:"), os.environ.get("SSL_CERT_FILE"))
        with (
            httpx2.Client(verify=tls, proxy=proxy, trust_env=False, timeout=timeout) as client,
            client.stream(method, url, content=body, headers=headers, **options) as response,
        ):
            yield response
    except httpx2.TimeoutException:
        raise TimeoutError("timed out") from None
    except httpx2.RemoteProtocolError as error:
        raise OSError(f"it hung up early, or does not speak HTTP ({error})") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError) as error:  # SOCKS needs a library.
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        raise cause or OSError(str(error)) from None


def proxy_for(scheme: str, host: str) -> str | None:
    """The proxy that the environment names. To a proxy, loopback would be its own machine."""
    proxy = getproxies().get(scheme)
    if not proxy or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _tls(is_needed: bool, _certificates: str | None) -> ssl.SSLContext:
    """Loading the trusted certificates is slow, so it is done once, and only for HTTPS."""
    return ssl.create_default_context() if is_needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
