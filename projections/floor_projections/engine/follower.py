"""Keeps the live projections near the log's head, and brings them level when a reader asks.

Folding many records at once costs far less for each than folding a few. So new records wait until a
reader needs them, a batch is full, or a second has passed.
"""

import asyncio
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import structlog

from floor_projections.engine.advance import BATCH, advance
from floor_projections.items import Batch, batch_of
from floor_projections.tables import LIVE
from floor_store.database import Connection, Database, DatabaseAway
from floor_store.deliveries import Appended

FROZEN_SECONDS = 4
"""How long a stalled process may keep the checkpoint's lock. Readers wait twice as long."""

STUCK_SECONDS = 2 * FROZEN_SECONDS

_POLL_SECONDS = 0.1  # For what other processes append. NOTIFY would take a global lock at commit.
_LAZY_SECONDS = 1
_REST_SECONDS = 0.05
_RETRY_SECONDS = 0.5
_STEP_SECONDS = 60
_BATCH_BYTES = 7 * 1024 * 1024

log = structlog.get_logger()


class _Handed(NamedTuple):
    size: int  # Of the records' text.
    batch: Batch


class Follower:
    def __init__(self, database: Database) -> None:
        self.head = 0  # The log's last position, as far as this process has seen.
        self.problem: str | None = None  # The error that has stopped it; None while it runs.
        self._database = database
        self._position = 0
        self._behind_since: float | None = None  # When the checkpoint last moved, if it is behind.
        self._handed: deque[_Handed] = deque()
        self._handed_bytes = 0
        self._is_wanted = False
        self._woken = asyncio.Event()
        self._stepped = asyncio.Event()
        self._grown = asyncio.Event()

    @property
    def is_stuck(self) -> bool:
        """Whether the projections have been behind, and have not moved, for too long to wait."""
        return self._waited() > STUCK_SECONDS

    def hand(self, appended: Appended) -> None:
        """Takes what this process has just appended, to spare reading and decoding it again."""
        size = sum([len(entry.raw) for entry in appended.stored])
        if size and self._handed_bytes < 2 * _BATCH_BYTES and not self.problem:
            batch = batch_of(appended.head - len(appended.stored), appended.stored)
            self._handed.append(_Handed(size, batch))
            self._handed_bytes += size
        self._see(appended.head)
        if self._handed_bytes >= _BATCH_BYTES:
            self._woken.set()

    async def hurry(self) -> bool:
        """Asks for a step now, and waits until one has ended. Gives False at once while stuck."""
        if self.is_stuck:
            return False
        self._is_wanted = True
        self._woken.set()
        await wait(self._stepped, 1)
        return True

    async def make_room(self) -> None:
        """Holds back a bulk writer while a whole batch waits, or readers would wait ever longer."""
        while self._handed_bytes >= _BATCH_BYTES and not self.problem and await self.hurry():
            pass

    async def grown_past(self, position: int, seconds: float) -> bool:
        """Waits until the log has a record after that position. False if it has none in time."""
        if self.head <= position:
            self._grown.clear()
            await wait(self._grown, seconds)
        return self.head > position

    async def run(self) -> None:
        deadline = _STEP_SECONDS
        while True:
            self._woken.clear()
            head = None
            try:
                async with self._database.connection(deadline) as connection:
                    head = await self._look(connection)
                    has_folded = await self._fold_if_due(connection, head)
            except Exception as error:
                if self.problem is None:
                    unforeseen = not isinstance(error, DatabaseAway)
                    log.warning("projections wait", cause=str(error), exc_info=unforeseen)
                self.problem = str(error)
                # The database may come back from a backup, with other records at these positions.
                self._handed.clear()
                self._handed_bytes = 0
                if head is None:  # The database is away, which is not the projections being stuck.
                    self._behind_since = None
                else:  # A new branch in a huge repo may need more time.
                    deadline = min(deadline * 2, 86_400)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            self.problem, deadline = None, _STEP_SECONDS
            self._stepped.set()
            self._stepped.clear()
            if not has_folded:
                await wait(self._woken, _POLL_SECONDS)
            elif head < self.head < self._position + BATCH // 10:
                # Someone is writing. Eager readers must not keep the server folding one at a time.
                await asyncio.sleep(_REST_SECONDS)

    async def _look(self, connection: Connection) -> int:
        row = await connection.fetchrow(
            f"SELECT head.position, checkpoint.position FROM floor.head, {LIVE}.checkpoint"
        )
        assert row
        self._see(row[0])
        self._moved_to(row[1], row[0])
        return int(row[0])

    async def _fold_if_due(self, connection: Connection, head: int) -> bool:
        is_wanted, self._is_wanted = self._is_wanted, False
        is_full = head - self._position >= 2 * BATCH or self._handed_bytes >= _BATCH_BYTES
        if head <= self._position or not (is_wanted or is_full or self._waited() > _LAZY_SECONDS):
            return False
        self._moved_to(await advance(connection, LIVE, head, self._take_handed), head)
        return True

    def _see(self, head: int) -> None:
        if head != self.head:
            self.head = head
            self._grown.set()

    def _moved_to(self, position: int, head: int) -> None:
        if position >= head:
            self._behind_since = None
        elif position != self._position or self._behind_since is None:
            self._behind_since = time.monotonic()
        self._position = position
        while self._handed and self._handed[0].batch.after < position:
            self._handed_bytes -= self._handed.popleft().size

    def _waited(self) -> float:
        return 0 if self._behind_since is None else time.monotonic() - self._behind_since

    def _take_handed(self, position: int) -> Batch | None:
        """The handed records that follow on from that position with no gap."""
        taken = Batch(position, position, [], [])
        while self._handed and self._handed[0].batch.after <= taken.end:
            size, batch = self._handed.popleft()
            self._handed_bytes -= size
            if batch.after == taken.end:
                taken.results.extend(batch.results)
                taken.records.extend(batch.records)
                taken = taken._replace(end=batch.end)
        return taken if taken.end > position else None


async def wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
