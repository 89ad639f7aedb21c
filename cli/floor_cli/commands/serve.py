import argparse
import asyncio
import secrets
import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import structlog
import uvloop
from aiohttp import web

from floor_api.http.access import Access, is_loopback
from floor_api.server import running_floor
from floor_api.settings import Settings
from floor_cli.gc_tuning import rarely_collecting
from floor_cli.listening import claim_port, stop_on_signals, url_of
from floor_cli.local import default_data_dir, local_servers
from floor_cli.logs import configure_logs
from floor_cli.options.server import add_flags, from_flags
from floor_contract.addresses import DEFAULT_URL, MESSAGES_PATH
from floor_contract.errors import BadInput

log = structlog.get_logger()

Ready = Callable[[str, str | None], None]  # It is given the floor's URL, and that of its own NATS.


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags(Settings, parser)


def run(args: argparse.Namespace) -> int:
    settings = from_flags(Settings, args)
    serve(settings, partial(_announce, settings))
    return 0


def serve(settings: Settings, ready: Ready) -> None:
    """Runs a floor until a signal comes. `ready` is called on a thread, once the floor listens."""
    access = Access(
        tokens=settings.tokens,
        read_tokens=settings.read_tokens,
        public_reads=settings.public_reads,
        cors_origins=settings.cors_origins,
        allowed_hosts=settings.allowed_hosts,
        on_loopback=is_loopback(settings.host),
    )
    has_token = settings.tokens or settings.read_tokens
    if not (is_loopback(settings.host) or has_token or settings.insecure):
        raise BadInput(
            f"anyone who can reach {settings.host} could read and write results; "
            "give a --token, or --insecure if that is what you want"
        )
    configure_logs(settings.log_level)
    if settings.read_tokens and not settings.tokens:
        log.warning("no --token is set, so nobody can write over HTTP")
    listener = claim_port(settings.host, settings.port)
    with listener, rarely_collecting(), suppress(asyncio.CancelledError):
        uvloop.run(_serve(settings, access, listener, ready))


async def _serve(settings: Settings, access: Access, listener: socket.socket, ready: Ready) -> None:
    stop = stop_on_signals()
    async with local_servers(
        settings.data_dir or default_data_dir(),
        postgres=settings.database_url is None,
        nats_port=None if settings.nats_url else settings.nats_port,
        nats_token=_nats_token(settings),
    ) as own:
        database_url = settings.database_url or own.database_url
        nats_url = settings.nats_url or own.nats_url
        assert database_url and nats_url
        async with running_floor(settings, access, database_url, nats_url) as runner:
            await web.SockSite(runner, listener, backlog=1_024).start()
            await asyncio.to_thread(ready, url_of(settings.host, listener), own.nats_url)
            await stop()
            log.info("stopping")


def _nats_token(settings: Settings) -> str | None:
    """The bus knows no repos, so a scoped token never opens it."""
    if settings.nats_token or not (settings.tokens or settings.read_tokens):
        return settings.nats_token
    return next((token for token in settings.tokens if ":" not in token), secrets.token_hex())


def _announce(settings: Settings, url: str, own_nats_url: str | None) -> None:
    bus = own_nats_url and f"nats://{own_nats_url.partition('://')[2].rpartition('@')[2]}"
    log.info("listening", url=url, nats=bus, role=settings.role)
    flag = "" if url == DEFAULT_URL else f" --url {url}"
    command = _command()
    lines = [f"Granite Floor is listening on {url}"]
    if bus:
        lines.append(f"  NATS:          {bus}")
    if settings.database_url is None or bus:
        lines.append(f"  Data:          {settings.data_dir or default_data_dir()}")
    if settings.role != "ingest":
        lines += [
            f"  Plugin CI:     CHATBUS_ENDPOINT={url}{MESSAGES_PATH}",
            f"  Check it:      {command} doctor{flag}",
            f"  Look around:   {command} demo   (made-up results, on a server of their own)",
        ]
    print("\n".join(lines), flush=True)


def _command() -> str:
    """How to call this program from another terminal."""
    return (
        "granite-floor"
        if shutil.which("granite-floor") or sys.argv[0].endswith(".py")
        else sys.argv[0]
    )
