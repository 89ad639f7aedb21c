"""Who may do what: tokens, origins and host names. Decisions only, no I/O."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from floor_contract.errors import BadInput, Refused
from floor_contract.json.shapes import shown


class Grant(NamedTuple):
    """What a caller may write. `repos` is None for all."""

    writes: bool
    repos: frozenset[str] | None = None

    def covers(self, repo: str | None) -> bool:
        """None stands for something that belongs to no one repo."""
        return self.repos is None or repo in self.repos

    def require(self, repo: str | None) -> None:
        if not self.covers(repo):
            # The scope is not listed: a slip in the settings could have put a secret there.
            asked = "what belongs to no one repo" if repo is None else f"for {shown(repo)}"
            message = f"this token is scoped, and may not write {asked}; send one that may"
            raise Refused("forbidden", message, repo and "repo")


EVERYTHING = Grant(writes=True)
READING = Grant(writes=False)

# What a request does. A badge is shown in a README, whose reader can send no token.
Use = Literal["write", "read", "badge"]


class Access:
    def __init__(
        self,
        *,
        tokens: Sequence[str] = (),
        read_tokens: Sequence[str] = (),
        public_reads: bool = False,
        cors_origins: Sequence[str] = (),
        allowed_hosts: Sequence[str] = (),
        on_loopback: bool = True,
    ) -> None:
        self._grants = [_parse_token(token) for token in tokens]
        self._grants += [(_digest(_checked(secret)), READING) for secret in read_tokens]
        if len({digest for digest, _ in self._grants}) < len(self._grants):
            raise BadInput("one secret is given twice; list all its repos once: SECRET:repo,repo")
        if public_reads and read_tokens:
            raise BadInput("--public-reads opens what --read-token closes; give only one of them")
        self._needs_token: dict[Use, bool] = {
            "write": bool(self._grants),
            "read": bool(self._grants) and not public_reads,
            "badge": bool(read_tokens),
        }
        self._origins = {_parse_origin(origin) for origin in cors_origins}
        self._hosts = {host.lower() for host in allowed_hosts}
        self._checks_host = on_loopback or bool(allowed_hosts)

    def grant(self, headers: Mapping[str, str], use: Use) -> Grant:
        """Raises `unauthorized` or `forbidden`."""
        grant = self._find(headers.get("Authorization"))
        if grant is None:
            if self._needs_token[use]:
                fault = "the token is not known" if "Authorization" in headers else "no token came"
                raise Refused("unauthorized", f"{fault}; send Authorization: Bearer TOKEN")
            self._check_host(headers.get("Host", "localhost"))
            return EVERYTHING if use == "write" else READING
        if use == "write" and not grant.writes:
            raise Refused("forbidden", "that token only reads; send one that writes")
        return grant

    def cors_origin(self, headers: Mapping[str, str]) -> str | None:
        """The other origin that may read the reply, if one asks. Raises `forbidden`."""
        origin = headers.get("Origin")
        if origin is None or headers.get("Sec-Fetch-Site") == "same-origin":
            return None
        if origin.lower() in self._origins:
            return origin
        if origin.partition("://")[2] == headers.get("Host"):
            return None
        message = f"a page from {shown(origin)} may use this server only if --cors-origin names it"
        raise Refused("forbidden", message)

    def _find(self, authorization: str | None) -> Grant | None:
        if not self._grants or not authorization:
            return None
        scheme, _, secret = authorization.partition(" ")
        # Digests of one length, all compared: the time taken says nothing about any secret.
        sent, found = _digest(secret.strip()), None
        for digest, grant in self._grants:
            if hmac.compare_digest(sent, digest):
                found = grant
        return found if scheme.lower() == "bearer" else None

    def _check_host(self, header: str) -> None:
        """A page can point its own name at 127.0.0.1, and so pass for this origin."""
        host = header.lower()
        host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._checks_host and not is_loopback(host) and host not in self._hosts:
            message = f"this server answers to {shown(host)} only if --allowed-host names it"
            raise Refused("forbidden", message)


def is_loopback(host: str) -> bool:
    if host in ("127.0.0.1", "localhost") or host.endswith(".localhost"):
        return True
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return False


def _parse_token(token: str) -> tuple[bytes, Grant]:
    secret, scoped, repos = token.partition(":")
    names = [name.strip() for name in repos.split(",")]
    if scoped and not all(names):
        raise BadInput("a token names an empty repo; write SECRET, or SECRET:repo,repo")
    return _digest(_checked(secret)), Grant(True, frozenset(names) if scoped else None)


def _checked(secret: str) -> str:
    if not secret or not all("!" <= character <= "~" for character in secret):
        raise BadInput("a token's secret must be one or more visible ASCII characters, no space")
    return secret


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _parse_origin(origin: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(origin.lower())
        if parts.scheme in ("http", "https") and parts.netloc and parts.path in ("", "/"):
            default_port = ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
    raise BadInput(f"--cors-origin must look like https://example.org; got {shown(origin)}")
