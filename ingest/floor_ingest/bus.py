"""The connection to NATS, and the stream and consumer that live there."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import structlog
from nats import errors
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError, NotFoundError

from floor_contract.addresses import STREAM, SUBJECT
from floor_contract.errors import BadInput, Unreachable
from floor_contract.limits import MAX_BUS_MESSAGE_BYTES

MOST_UNACKED = 40_000

_REQUEST_SECONDS = 3
_UNACKED_LIMIT = re.compile(r"max ack pending exceeds system limit of (\d+)")
_LIFE = re.compile(r"life ([0-9a-f]+)")

log = structlog.get_logger()
# The way that nats-py starts TLS makes asyncio warn, to no purpose, whenever a server hangs up.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received" not in str(record.msg))


class BusAway(Unreachable):
    """NATS cannot do the work now. A publish under way may or may not have been stored."""


@dataclass(frozen=True)
class BusSettings:
    url: str  # Several are separated by commas.
    replicas: int = 1
    max_bytes: int = 4 * 1024**3
    ack_wait: float = 30


class Bus:
    def __init__(self, settings: BusSettings) -> None:
        self.client = Client()
        self.problem: str | None = None  # The limit for which NATS refuses pulls, or None.
        self._revival: asyncio.Task[None] | None = None
        self._closing = False
        self._settings = settings
        self._streams = self.client.jetstream(timeout=_REQUEST_SECONDS)
        self._last_error = "no answer in time"
        self._consumer: str | None = None

    async def connect(self, seconds: float | None) -> None:
        """Once connected, it reconnects for ever, though perhaps with a new `client`."""
        servers, credentials = _parse_urls(self._settings.url)
        client = Client()
        connecting = client.connect(
            servers,
            name="granite-floor",
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=5,
            error_cb=self._on_error,
            reconnected_cb=self._on_reconnect,
            closed_cb=self._on_closed,
            **credentials,
        )
        try:
            await asyncio.wait_for(connecting, seconds)
        except (TimeoutError, errors.Error) as error:
            cause = str(error) or self._last_error
            raise BusAway(f"NATS cannot be reached at {', '.join(servers)}: {cause}") from None
        self.client, self._streams = client, client.jetstream(timeout=_REQUEST_SECONDS)

    async def close(self) -> None:
        self._closing = True
        if self._revival:
            self._revival.cancel()
        with suppress(errors.Error, OSError):
            await asyncio.wait_for(self.client.close(), _REQUEST_SECONDS)

    async def ensure(self) -> api.ConsumerInfo:
        """Creates the stream and its consumer where they are missing.

        The consumer is named for this life of the stream. Sequence numbers start again in the
        next one, and the name keeps the two from being mixed up.
        """
        info: api.ConsumerInfo
        with self.asking():
            if self._consumer is not None:
                with suppress(NotFoundError):
                    info = await self._streams.consumer_info(STREAM, self._consumer)
                    return info
            name = f"ingest-{await self._ensure_stream()}"
            info = await self._add_consumer(name, MOST_UNACKED)
            self._consumer = name
            return info

    async def pending(self) -> int | None:
        """How many messages are not in the log yet, or None if NATS does not say."""
        try:
            info = await self.ensure()
        except BusAway:
            return None
        return (info.num_pending or 0) + (info.num_ack_pending or 0)

    async def drained(self, seconds: float) -> bool:
        """Waits until all that is on the bus now is in the log. What comes later does not count."""
        deadline = time.monotonic() + seconds
        info = await self.ensure()
        last = (info.delivered.stream_seq if info.delivered else 0) + (info.num_pending or 0)
        while info.num_pending or info.num_ack_pending:
            if info.ack_floor and info.ack_floor.stream_seq >= last:
                break
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.05)
            info = await self.ensure()
        return True

    async def publish(self, data: bytes, headers: dict[str, str]) -> None:
        """Returns once the stream has the message."""
        with self.asking():
            await self._streams.publish(SUBJECT, data, _REQUEST_SECONDS, headers=headers)

    async def first_sequence(self) -> int:
        with self.asking():
            return int((await self._streams.stream_info(STREAM)).state.first_seq)

    async def message(self, sequence: int) -> api.RawStreamMsg | None:
        with self.asking(), suppress(NotFoundError):
            found: api.RawStreamMsg = await self._streams.get_msg(STREAM, sequence)
            return found
        return None

    async def purge_through(self, sequence: int) -> None:
        # A purge that leaves nothing can take a message that arrives meanwhile (nats-server#8400),
        # and one below 1 takes everything. So the last message goes by itself.
        with self.asking():
            if sequence > 1:
                await self._streams.purge_stream(STREAM, seq=sequence)
            with suppress(APIError):  # Another process has deleted it.
                await self._streams.delete_msg(STREAM, sequence)

    async def _add_consumer(self, name: str, most_unacked: int) -> api.ConsumerInfo:
        try:
            info: api.ConsumerInfo = await self._streams.add_consumer(
                STREAM,
                durable_name=name,
                # On NATS 2.9, a purge that names no subject spares a filtered consumer. Any other
                # forgets all that it has handed out, and a crash would then lose those messages.
                filter_subject=SUBJECT,
                # Acknowledging all up to one message would ack another ingester's too.
                ack_policy=api.AckPolicy.EXPLICIT,
                ack_wait=self._settings.ack_wait,
                max_deliver=-1,
                max_ack_pending=most_unacked,
            )
        except APIError as error:
            # The server, the account and the stream can each have a limit; an error names one.
            limit = _UNACKED_LIMIT.search(error.description or "")
            if not limit or int(limit[1]) >= most_unacked:
                raise
            return await self._add_consumer(name, int(limit[1]))
        return info

    async def _ensure_stream(self) -> str:
        """Gives the name of the stream's life."""
        # A full stream refuses the sender. It never drops what it accepted, by size or by age.
        wanted: dict[str, Any] = {
            "subjects": [SUBJECT],
            "discard": api.DiscardPolicy.NEW,
            "max_age": 0,
            "max_msg_size": 2 * MAX_BUS_MESSAGE_BYTES,  # With headers, and within one pull.
            "max_bytes": self._settings.max_bytes,
            "num_replicas": self._settings.replicas,
        }
        described = f"Events on their way to the log, life {os.urandom(8).hex()}"
        try:
            config = (await self._streams.stream_info(STREAM)).config
        except NotFoundError:
            new = api.StreamConfig(STREAM, described, storage=api.StorageType.FILE, **wanted)
            config = (await self._streams.add_stream(new)).config
        if not _LIFE.search(config.description or ""):
            wanted["description"] = described
        if any(getattr(config, name) != value for name, value in wanted.items()):
            config = (await self._streams.update_stream(config.evolve(**wanted))).config
        life = _LIFE.search(config.description or "")
        assert life
        return life[1]

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Goes around any use of `client`, and turns its failures into `BusAway`."""
        if not self.client.is_connected:
            raise BusAway(f"NATS cannot be reached: {self._last_error}")
        try:
            yield
        except (errors.Error, TimeoutError, OSError) as error:
            cause = getattr(error, "description", None) or str(error) or "no answer in time"
            raise BusAway(f"NATS is unavailable: {cause}") from error
        finally:
            # nats-py swallows a cancellation that meets a flush or a reply; shutdown would hang.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError

    async def _on_closed(self) -> None:
        """nats-py gives up for good on an error from the server, such as a revoked credential."""
        reviving = self._revival and not self._revival.done()
        if self._consumer and self.client.is_closed and not (self._closing or reviving):
            await self._on_error(self.client.last_error or errors.ConnectionClosedError())
            self._revival = asyncio.create_task(self._revive())

    async def _revive(self) -> None:
        while self.client.is_closed and not self._closing:
            await asyncio.sleep(1)
            with suppress(BusAway):
                await self.connect(None)
                await self._on_reconnect()

    async def _on_error(self, error: Exception) -> None:
        cause = str(error) or type(error).__name__
        if self._consumer is None and isinstance(error, BrokenPipeError | ConnectionResetError):
            cause = "it hung up at once; check the URL's authorization"  # TLS can lose its reason.
        if cause != self._last_error and self._consumer:
            log.warning("NATS has trouble", cause=cause)
        self._last_error = cause

    async def _on_reconnect(self) -> None:
        self._last_error = "the connection was lost"
        log.info("NATS is back")


def _parse_urls(urls: str) -> tuple[list[str], dict[str, Any]]:
    """The addresses, which are safe to show, apart from the credentials."""
    servers: list[str] = []
    credentials: dict[str, Any] = {}
    for url in urls.split(","):
        try:
            parts = urlsplit(url.strip())
            valid = parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise BadInput(
                "the NATS URL must look like nats://[USER:PASSWORD@]HOST:4222, or tls://"
            )
        servers.append(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")
        if parts.password is not None:
            credentials |= {
                "user": unquote(parts.username or ""),
                "password": unquote(parts.password),
            }
        elif parts.username:
            credentials["token"] = unquote(parts.username)
    return servers, credentials
