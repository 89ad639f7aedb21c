"""Sends a batch over NATS. It counts as queued once JetStream has acknowledged all of it."""

import asyncio
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from nats import errors
from nats.aio.client import Client
from nats.js.errors import NoStreamResponseError

from floor_contract.addresses import SUBJECT
from floor_contract.errors import Refused
from floor_contract.limits import MAX_BUS_MESSAGE_BYTES
from floor_emitter.address import Address
from floor_emitter.receipt import Line, Receipt
from floor_emitter.transport.retries import Transient

_HEADROOM = 1024  # A stream's size limit counts the subject and headers too.


class _Loop(asyncio.SelectorEventLoop):
    """Resolves names without a thread, since none can start during the flush at exit."""

    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> Any:
        return socket.getaddrinfo(host, port, **options)


def publish(
    address: Address, lines: Sequence[Line], timeout: float, headers: dict[str, str] | None = None
) -> Receipt:
    def run() -> Receipt:
        with asyncio.Runner(loop_factory=_Loop) as runner:
            return runner.run(_publish(address, lines, timeout, headers))

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # A notebook's thread, for one, already runs a loop.
        from concurrent.futures import ThreadPoolExecutor  # Cannot be imported at exit.

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run).result()
    return run()


async def _publish(
    address: Address, lines: Sequence[Line], timeout: float, headers: dict[str, str] | None
) -> Receipt:
    causes: list[Exception] = []

    async def note(error: Exception) -> None:
        causes.append(error)

    client = Client()
    try:
        async with asyncio.timeout(timeout):
            await client.connect(
                address.url,
                error_cb=note,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                name="granite-floor emitter",
                **_credentials(address),
            )
            room = min(client.max_payload, MAX_BUS_MESSAGE_BYTES) - _HEADROOM
            for message in pack(lines, room):
                await client.jetstream().publish(SUBJECT, message, timeout=timeout, headers=headers)
    except NoStreamResponseError:
        raise Transient(f"no stream at {address.url} takes {SUBJECT}; start the floor") from None
    except (errors.Error, OSError, ValueError) as error:
        cause = causes[-1] if causes else error
        if any(word in str(cause).lower() for word in ("authorization", "permissions")):
            raise Refused("unauthorized", f"{address.url} refused us: {cause}") from None
        reason = (
            os.strerror(cause.errno)
            if isinstance(cause, ConnectionError) and cause.errno
            else cause
        )
        raise Transient(f"cannot reach {address.url}: {str(reason) or 'timed out'}") from None
    finally:
        with suppress(Exception):
            await asyncio.wait_for(client.close(), 2)
    return Receipt(queued=len(lines))


def pack(lines: Sequence[Line], room: int) -> Iterator[bytes]:
    """The lines in order, in as few messages of `room` bytes as that allows."""
    message = bytearray()
    for line in lines:
        if message and len(message) + len(line.raw) >= room:
            yield bytes(message)
            message.clear()
        message += line.raw + b"\n"
    if message:
        yield bytes(message)


def _credentials(address: Address) -> dict[str, Any]:
    user, has_password, password = (address.login or "").partition(":")
    if has_password:
        return {"user": unquote(user), "password": unquote(password)}
    if token := address.token or unquote(user):
        return {"token": token}
    return {"user_credentials": os.environ.get("NATS_CREDS") or None}
