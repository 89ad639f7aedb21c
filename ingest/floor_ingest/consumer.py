"""Drains the bus into the log. A message is acknowledged only after its commit."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import chain

import structlog
from nats.aio.msg import Msg

from floor_contract.addresses import STREAM
from floor_ingest.appender import Appender
from floor_ingest.bus import Bus, BusAway
from floor_ingest.queued import from_message
from floor_store import receipts
from floor_store.database import Database, DatabaseAway
from floor_store.deliveries import Delivery

# One pull's worth. At most one is arriving, one waiting and one being committed.
_PULL_MESSAGES = 2_500
_PULL_BYTES = 2_200_000  # More than the largest message.
_PULL_SECONDS = 2
_MOST_REJECTS = 20_000  # A reject can take a hundred times the memory of the text that caused it.
_USUAL_BYTES = 4_096
_UPKEEP_SECONDS = 1
_RETRY_SECONDS = 0.5

log = structlog.get_logger()


class Consumer:
    def __init__(
        self, bus: Bus, appender: Appender, database: Database, pace: Callable[[], Awaitable[None]]
    ) -> None:
        """`pace` is awaited between batches. Outrunning the views would only double their work."""
        self._pace = pace
        self._bus = bus
        self._appender = appender
        self._database = database
        self._name = ""
        self._deliveries: list[Delivery] = []
        self._acks: list[str] = []
        self._bytes = 0
        self._rejects = 0
        self._is_screening = False
        self._arrived = asyncio.Event()
        self._taken = asyncio.Event()  # What had arrived has gone to be committed.
        self._wanted = asyncio.Event()  # A reason to look whether to pull again.
        self._pulls = 0
        self._batch = _PULL_MESSAGES  # Less where NATS has a lower `max_request_batch`.
        self._owed = 0  # How many messages the last pull may still bring.
        self._pull_ends = 0.0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_up())
            tasks.create_task(self._pull())
            tasks.create_task(self._commit())

    async def _receive(self, message: Msg) -> None:
        reply = message.reply
        if not reply:  # The server says that a pull has ended.
            if message.subject.endswith(f".{self._pulls}"):
                status = (message.headers or {}).get("Description", "")
                if status.startswith("Exceeded MaxRequestBatch of "):
                    self._batch = int(status.rpartition(" ")[2])
                else:
                    self._bus.problem = status if status.startswith("Exceeded") else None
                spent = "Exceeds MaxBytes" in status or "Timeout" in status
                self._pull_ends = 0 if spent else time.monotonic() + _RETRY_SECONDS
                self._wanted.set()
            return
        self._bus.problem = None
        # $JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.…
        tokens = reply.split(".")
        at = 3 if len(tokens) == 9 else 5
        receipt = (tokens[at], int(tokens[at + 2]))
        self._is_screening = True
        try:
            while self._rejects >= _MOST_REJECTS:
                self._taken.clear()
                await self._taken.wait()
            deliveries = await from_message(message.data, message.headers, receipt)
            if deliveries[0].rejects or len(message.data) > _USUAL_BYTES:
                await asyncio.sleep(0)  # nats-py hands over all that it holds without a pause.
        finally:
            self._is_screening = False
        self._deliveries += deliveries
        self._acks.append(reply)
        self._bytes += len(message.data)
        self._rejects += len(deliveries[0].rejects)
        self._arrived.set()
        self._owed -= 1
        if not self._owed:
            self._wanted.set()

    async def _pull(self) -> None:
        """Keeps one pull standing, as long as there is room for what it may bring."""
        request = {"max_bytes": _PULL_BYTES, "expires": _PULL_SECONDS * 10**9}
        inbox, subscribed = self._bus.client.new_inbox(), None
        while True:
            self._wanted.clear()
            # However long a pull's messages take to screen, no more pile up behind them.
            standing = self._is_screening or (self._owed > 0 and time.monotonic() < self._pull_ends)
            room = len(self._acks) <= _PULL_MESSAGES and self._bytes <= _PULL_BYTES
            if self._name and room and not standing and self._bus.client.is_connected:
                self._pulls += 1
                self._owed = request["batch"] = self._batch
                # A pull to a server that restarted, or to a deleted consumer, ends in silence.
                self._pull_ends = time.monotonic() + _PULL_SECONDS + 1
                with suppress(BusAway), self._bus.asking():
                    if (client := self._bus.client) is not subscribed:
                        await client.subscribe(f"{inbox}.*", cb=self._receive)
                        subscribed = client
                    await client.publish(
                        f"$JS.API.CONSUMER.MSG.NEXT.{STREAM}.{self._name}",
                        json.dumps(request).encode(),
                        reply=f"{inbox}.{self._pulls}",
                    )
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS):
                    await self._wanted.wait()

    async def _commit(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            deliveries, acks = self._deliveries, self._acks
            self._deliveries, self._acks, self._bytes, self._rejects = [], [], 0, 0
            self._taken.set()
            self._wanted.set()
            while True:
                try:
                    await self._appender.submit(deliveries)
                    break
                except DatabaseAway:
                    await asyncio.sleep(_RETRY_SECONDS)
            await self._acknowledge(acks)
            await self._pace()

    async def _acknowledge(self, acks: list[str]) -> None:
        # An ack that is lost costs a redelivery, which its receipt keeps from being counted.
        publish = self._bus.client.publish
        with suppress(BusAway), self._bus.asking():
            for subject in acks:
                await publish(subject)

    async def _keep_up(self) -> None:
        """Brings back a deleted stream or consumer, and frees the space of what is in the log."""
        purged = ("", 0)
        while True:
            with suppress(BusAway, DatabaseAway):
                info = await self._bus.ensure()
                if info.name != self._name:
                    self._name, self._owed = info.name, 0
                    self._wanted.set()
                done = info.ack_floor if info.num_ack_pending else info.delivered
                if done and done.stream_seq and (info.name, done.stream_seq) != purged:
                    await self._fetch_dropped(info.name, done.stream_seq)
                    await self._bus.purge_through(done.stream_seq)
                    purged = info.name, done.stream_seq
            await asyncio.sleep(_UPKEEP_SECONDS)

    async def _fetch_dropped(self, name: str, last: int) -> None:
        """Appends each message up to `last` that has no receipt, though NATS is done with it.

        Some versions give up on a message whose first delivery met a closed connection
        (nats-server#8512).
        """
        first = await self._bus.first_sequence()
        async with self._database.connection() as connection:
            lacking = await receipts.lacking(connection, name, first, last)
        for sequence in chain.from_iterable(lacking):
            if found := await self._bus.message(sequence):
                receipt = name, sequence
                await self._appender.submit(
                    await from_message(found.data or b"", found.headers, receipt)
                )
