"""Which server is meant, and with what token."""

import os
import re
from typing import NamedTuple

from floor_contract.addresses import DEFAULT_URL, MESSAGES_PATH
from floor_contract.errors import BadInput

_PORTS = {"http": 80, "https": 443, "nats": 4222, "tls": 4222}
# Stricter than urlsplit, which takes almost anything.
_URL = re.compile(
    r"(?P<scheme>https?|nats|tls)://(?:(?P<login>[^/]*)@)?"
    r"(?P<host>(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[!-~]*?)?(?:[?#].*)?",
    re.ASCII | re.IGNORECASE,
)


class Address(NamedTuple):
    """`url` has one spelling per server and no secret, so it is fit to show and to store."""

    url: str
    scheme: str
    host: str
    token: str | None
    login: str | None

    @property
    def is_bus(self) -> bool:
        return self.scheme in ("nats", "tls")

    def __repr__(self) -> str:
        return f"Address({self.url!r})"


def named_url(url: str | None = None) -> str | None:
    """The server that the caller or the environment names, if either does."""
    if named := url or os.environ.get("GRANITE_FLOOR_URL", "").strip():
        return named
    endpoint = os.environ.get("CHATBUS_ENDPOINT", "").strip().partition("?")[0]
    if endpoint.rstrip("/").endswith(MESSAGES_PATH):
        return endpoint
    return "/".join(endpoint.split("/")[:3]) or None


def resolve(url: str | None = None, token: str | None = None) -> Address:
    text = (named_url(url) or DEFAULT_URL).strip()
    parts = _URL.fullmatch(text)
    if parts is None or int(parts["port"] or 0) > 65_535:
        shown = text.rpartition("@")[2]
        raise BadInput(
            f"the server's URL must look like {DEFAULT_URL} or nats://127.0.0.1:4222; got {shown!r}"
        )
    scheme, authority = parts["scheme"].lower(), parts["host"].lower()
    host, port = authority.strip("[]"), int(parts["port"] or _PORTS[scheme])
    if scheme in ("nats", "tls"):
        # The tokens in the environment are the HTTP server's; a broker has no business seeing them.
        url = f"{scheme}://{authority}:{port}"
        return Address(url, scheme, host, token, parts["login"])
    if parts["login"]:
        raise BadInput("an HTTP URL takes no user or password; give the secret as the token")
    if port != _PORTS[scheme]:
        authority += f":{port}"
    prefix = (parts["path"] or "").rstrip("/").removesuffix(MESSAGES_PATH)
    url = f"{scheme}://{authority}{prefix}"
    return Address(url, scheme, host, _bearer(token), None)


def _bearer(token: str | None) -> str | None:
    token = token or os.environ.get("GRANITE_FLOOR_TOKEN") or os.environ.get("CHATBUS_TOKEN") or ""
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise BadInput("the token must be printable ASCII on one line")
    return token or None
