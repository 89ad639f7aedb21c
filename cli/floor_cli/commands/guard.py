import argparse
import asyncio
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvloop
from aiohttp import web

from floor_api.http.access import Access, is_loopback
from floor_cli.listening import claim_port, stop_on_signals, url_of
from floor_cli.logs import configure_logs
from floor_cli.options import add_server, name
from floor_cli.options.suite import add_config, repeatable
from floor_cli.render import output
from floor_contract.errors import BadInput
from floor_emitter.address import named_url
from floor_guard.app import make_runner
from floor_guard.config import GuardConfig, load_guard_config
from floor_guard.outbox import Outbox
from floor_guard.relay import Guard
from floor_guard.upstream import Upstream
from floor_suites.origin import repo_name
from floor_suites.plugin.config import find_config
from floor_suites.plugin.opening import config_path
from floor_suites.runtimes.transport import Transport

_THREADS = 64  # So many slow checks can run before another has to wait.


def configure(parser: argparse.ArgumentParser) -> None:
    add_config(parser, None)
    add = parser.add_argument
    add("--endpoint", metavar="URL", help="the model server (default: GRANITE_ENDPOINT)")
    add("--api-key", metavar="KEY", help="its key (default: GRANITE_API_KEY, else the client's)")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=_port, default=7879, help="0 is any free one (default: %(default)s)")
    text = "for a tool that no catalog has (default: the git remote's name, else the folder's)"
    add("--repo", type=name, help=text)
    add_server(parser, otherwise="none, and nothing is reported")
    add = parser.add_argument_group("access").add_argument
    text = "what clients must send as their API key (default: GRANITE_GUARD_TOKEN)"
    add("--guard-token", metavar="SECRET", help=text)
    add("--insecure", action="store_true", help="listen beyond loopback with no --guard-token")
    add("--cors-origin", **repeatable("ORIGIN", "a web origin that may call the guard"))
    add("--allowed-host", **repeatable("HOST", "a host name to answer to"))


def run(args: argparse.Namespace) -> int:
    args.guard_token = args.guard_token or os.getenv("GRANITE_GUARD_TOKEN")
    args.api_key = (args.api_key or os.getenv("GRANITE_API_KEY", "")).strip()
    args.endpoint = _endpoint(args)
    access = _access(args)
    args.config = config_path(args.config) if args.config else find_config(Path())
    config = load_guard_config(args.config, output.warn) if args.config else GuardConfig()
    args.repo = args.repo or repo_name((args.config.parent if args.config else Path()).resolve())
    outbox = Outbox(url, args.token) if (url := named_url(args.url)) else None
    configure_logs()
    with claim_port(args.host, args.port) as listener, suppress(asyncio.CancelledError):
        uvloop.run(_serve(args, config, access, outbox, listener))
    return 0


async def _serve(
    args: argparse.Namespace,
    config: GuardConfig,
    access: Access,
    outbox: Outbox | None,
    listener: socket.socket,
) -> None:
    stop = stop_on_signals()
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    async with AsyncExitStack() as stack:
        if outbox:
            stack.enter_context(outbox)
        upstream = Upstream(args.endpoint, args.api_key, bool(args.guard_token))
        await stack.enter_async_context(upstream.session)
        runner = make_runner(Guard(upstream, config, args.repo, outbox), access)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener, backlog=1_024).start()
        floor = f"{outbox.url}, as {args.repo}" if outbox else "none; name one with --url"
        print(
            f"The guard is listening on {(url := url_of(args.host, listener))}\n"
            f"  Base URL:      {url}/v1\n"
            f"  Model server:  {args.endpoint}\n"
            f"  Config:        {args.config or 'none; every rule is on, with no timezone'}\n"
            f"  Floor:         {floor}",
            flush=True,
        )
        await stop()


def _endpoint(args: argparse.Namespace) -> str:
    if not (given := args.endpoint or os.getenv("GRANITE_ENDPOINT")):
        raise BadInput("name the model server, as in --endpoint http://127.0.0.1:11434")
    server = Transport(given, args.api_key, timeout=0)  # It checks both, as it does for `test`.
    if is_loopback(server.host) and urlsplit(server.endpoint).port == args.port:
        raise BadInput(f"--endpoint must be the model server, but {args.port} is the guard's port")
    return server.endpoint


def _access(args: argparse.Namespace) -> Access:
    if not (is_loopback(args.host) or args.guard_token or args.insecure):
        raise BadInput(
            f"anyone who can reach {args.host} could use the model server; "
            "give a --guard-token, or --insecure if that is what you want"
        )
    if ":" in (args.guard_token or ""):
        raise BadInput("--guard-token is for no one repo, and so may hold no colon")
    return Access(
        tokens=[args.guard_token] if args.guard_token else [],
        cors_origins=args.cors_origin,
        allowed_hosts=args.allowed_host,
        on_loopback=is_loopback(args.host),
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65_535):
        raise argparse.ArgumentTypeError(f"must be from 0 to 65535; got {text!r}")
    return int(text)
