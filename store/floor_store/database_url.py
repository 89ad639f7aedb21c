"""Makes a provider's URL, which is written for libpq, fit for asyncpg.

asyncpg sends each parameter that it does not know to the server, which refuses it by name.
"""

import os
import ssl
from functools import cache
from urllib.parse import parse_qsl, urlencode

import structlog

from floor_contract.errors import BadInput

_CONNECT_SECONDS = 3
# All work has a deadline, which finds a dead peer as these would.
_IGNORED = ("keepalives", "tcp_user_timeout")
# asyncpg has none of these protections. A demand for one is refused before a password is sent.
_LACKING = ("channel_binding", "gssencmode", "require_auth", "requirepeer", "sslcrldir")

log = structlog.get_logger()


@cache  # A process has several pools, and warns once.
def for_asyncpg(url: str) -> tuple[str, int]:
    """The URL, and the seconds to wait for a connection. Raises `ValueError` for what is no URL."""
    address, _, query = url.partition("?")
    given = dict(parse_qsl(query, strict_parsing=True))
    given.setdefault("channel_binding", os.environ.get("PGCHANNELBINDING") or "prefer")
    if given["channel_binding"] == "require" and given.get("sslmode") != "disable":
        log.warning("the PostgreSQL driver has no channel binding; it uses sslmode=verify-full")
        given["sslmode"] = "verify-full"
        given.setdefault("sslrootcert", os.environ.get("PGSSLROOTCERT", "system"))
        del given["channel_binding"]
    if given.get("sslrootcert") == "system":
        if not (authorities := ssl.get_default_verify_paths().cafile):
            raise BadInput("no file of certificate authorities was found; set SSL_CERT_FILE")
        given.update(sslmode="verify-full", sslrootcert=authorities)
    for name in _LACKING:
        if given.pop(name, "disable") not in ("disable", "prefer"):
            raise BadInput(f"the PostgreSQL driver cannot honour the database URL's {name}")
    seconds = int(given.pop("connect_timeout", 0))
    kept = {name: value for name, value in given.items() if not name.startswith(_IGNORED)}
    return f"{address}?{urlencode(kept)}", seconds if seconds > 0 else _CONNECT_SECONDS
