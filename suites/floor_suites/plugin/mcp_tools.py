"""Lists an MCP server's tools. That is all we ever ask of it: some tools delete."""

import asyncio
import ipaddress
import logging
import os
import re
import shlex
import ssl
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import urlsplit

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import INVALID_PARAMS

from floor_contract.calls.limits import TOO_DEEP
from floor_contract.errors import BadInput, Unreachable
from floor_suites.plugin.secrets import Secrets
from floor_suites.runtimes import Tool

PATIENCE_SECONDS = 60

# The server's tools, and its instructions for the model.
Listing = tuple[list[Tool], str]

# The SDK logs a traceback for each failure that we report in one line.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())


def tools_over_http(url: str, headers: Mapping[str, str], tls: Mapping[str, str]) -> Listing:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise BadInput("the MCP endpoint must be a URL like http://localhost:3550/mcp") from None
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.A) and re.fullmatch("[ -~]*", value)):
            raise BadInput(f"the MCP header {name} holds a character that HTTP cannot carry")
    verify = _tls_context(tls if parts.scheme == "https" else {})
    statuses: list[int] = []

    async def note(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    def new_client(*_: object, **__: object) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={name: value.strip() for name, value in headers.items()},
            timeout=PATIENCE_SECONDS,
            event_hooks={"response": [note]},
            verify=verify,
            # To a proxy, loopback is its own machine.
            trust_env=not _is_loopback(parts.hostname or ""),
        )

    async def listed() -> Listing:
        try:
            async with new_client() as http:
                return await _list(streamable_http_client(url, http_client=http), "auto")
        except Exception:
            if 200 in statuses or not {400, 404, 405} & set(statuses):
                raise
        # That is how a server with the older HTTP+SSE transport answers a POST.
        return await _list(sse_client(url, httpx_client_factory=new_client), "legacy")

    try:
        return asyncio.run(listed())
    except BadInput:
        raise
    except Exception as error:  # The SDK raises groups of whatever its transport met.
        # The query, the user part and even the path may hold a secret.
        where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        where = Secrets(Path()).url(where)
        if refused := {401, 403} & set(statuses):
            cause = f"it answered {min(refused)}; check mcpAuthHeader or mcpFetchInit"
        elif statuses and statuses[-1] >= 300:
            cause = f"it answered {statuses[-1]}; check that this is its MCP path"
        else:
            cause = f"{_cause(error)}; check that it runs"
        raise Unreachable(f"cannot list the tools of the MCP server at {where}: {cause}") from None


def tools_over_stdio(command: Sequence[str], folder: Path) -> Listing:
    """As in a shell, the command may start with `cd FOLDER &&`, and then with `NAME=value`s."""
    words, env = list(command), {}
    if words[0] == "cd" and words[2:3] == ["&&"] and words[3:]:
        folder, words = folder / words[1], words[3:]
        if not folder.is_dir():
            raise BadInput(f"the MCP command starts in {folder}, which is not a folder")
    secrets = Secrets(folder)
    while words[1:] and re.match(r"[\w.-]+=", words[0]):
        name, _, env[name] = words.pop(0).partition("=")
        secrets.setting(name, env[name])
    shown = shlex.join(secrets.command(words))
    server = StdioServerParameters(
        command=words[0], args=words[1:], cwd=folder, env=os.environ | env
    )

    async def listed(errors: TextIO) -> Listing:
        # `initialize` goes first: servers on the Rust SDK exit at any other opening.
        try:
            return await _list(stdio_client(server, errors), "legacy")
        except Exception as error:
            refusal = _first(error)
            if not isinstance(refusal, MCPError) or isinstance(refusal, ConnectionClosedError):
                raise
        return await _list(stdio_client(server, errors), "auto")

    errors: TextIO
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            return asyncio.run(listed(errors))
        except BadInput:
            raise
        except (FileNotFoundError, PermissionError, ValueError) as error:
            raise BadInput(
                f"the MCP command {shown} cannot be started: {_cause(error)}; "
                "give the program first, then each argument by itself"
            ) from None
        except Exception as error:
            errors.seek(0)
            said = "".join(f"\n  {line}" for line in errors.read().strip().splitlines()[-8:])
            raise Unreachable(
                f"cannot list the tools of the MCP server {shown}: "
                + secrets.masked(f"{_cause(error)}{'; it said:' if said else ''}{said}")
            ) from None


async def _list(transport: Any, mode: str) -> Listing:
    tools: dict[str, Tool] = {}

    async def take_tools(message: Any, call_next: Any) -> Any:
        """Ahead of the SDK, which refuses the whole list for one odd schema."""
        result = await call_next(message)
        if message.method != "tools/list":
            return result
        for tool in result["tools"]:
            name, schema = str(tool["name"]), tool.get("inputSchema") or {}
            tools[name] = Tool(name, str(tool.get("description") or ""), schema)
        return result | {"tools": []}

    async def on_message(message: object) -> None:
        """The SDK drops an answer that it cannot parse, and would wait for another."""
        if isinstance(message, Exception) and "recursion limit" in str(message):
            too_deep.set()
            patience.reschedule(0)

    too_deep, patience = asyncio.Event(), asyncio.timeout(PATIENCE_SECONDS)
    client = Client(
        transport, mode=mode, cache=None, middleware=[take_tools], message_handler=on_message
    )
    try:
        async with patience, client:
            await _turn_pages(client, tools)
            return list(tools.values()), client.instructions or ""
    except TimeoutError:
        if too_deep.is_set():
            raise BadInput(f"the MCP server lists a schema that is {TOO_DEEP}") from None
        raise


async def _turn_pages(client: Client, tools: Mapping[str, Tool]) -> None:
    """Asks for every page. `tools` fills as they come.

    An empty cursor is a cursor, yet some servers end their last page with one. Asked for it,
    those start over or call it invalid.
    """
    cursors: list[str | None] = [None]
    while True:
        may_be_over, known = cursors[-1] == "", len(tools)
        try:
            cursor = (await client.list_tools(cursor=cursors[-1])).next_cursor
        except MCPError as error:
            if may_be_over and error.code == INVALID_PARAMS:
                return
            raise
        if cursor is None or (may_be_over and cursor in cursors and len(tools) == known):
            return
        if cursor in cursors:
            raise RuntimeError("its pages go round in a circle")
        cursors.append(cursor)


def _tls_context(tls: Mapping[str, str]) -> ssl.SSLContext:
    try:
        ca = tls.get("ca")
        context = ssl.create_default_context(cadata=ca) if ca else httpx2.create_ssl_context()
        if "cert" in tls:
            with tempfile.TemporaryDirectory() as folder:  # OpenSSL reads keys only from files.
                pem = Path(folder, "client.pem")
                pem.write_text(f"{tls['cert']}\n{tls.get('key', '')}")
                context.load_cert_chain(pem, password=tls.get("passphrase", ""))
    except (ssl.SSLError, TypeError, ValueError) as error:
        raise BadInput(
            f"mcpFetchInit: the client certificate, its key or its ca is not usable PEM: {error}"
        ) from None
    return context


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _cause(error: BaseException) -> str:
    error = _first(error)
    if isinstance(error, TimeoutError):
        return f"no answer within {PATIENCE_SECONDS} s"
    return " ".join((getattr(error, "strerror", None) or str(error) or repr(error)).split())[:300]
