"""Keeps the live projections level with the log, and tells writers when they are."""

import asyncio
from collections import deque
from contextlib import suppress

import structlog

from floor_contract.records.parsing import Entry
from floor_projections.engine.folding import Generation, open_generation
from floor_projections.engine.replay import BATCH, advance, step
from floor_projections.projection import LIVE
from floor_projections.registry import VERSION
from floor_store.database import Connection, Database, DatabaseAway, is_outage
from floor_store.deliveries import Appended

_POLL_SECONDS = 0.1  # For what other processes append. NOTIFY would take a global lock at commit.
_RETRY_SECONDS = 0.5
_STEP_SECONDS = 60
_ROOM_SECONDS = 2
_HANDED_BYTES = 12 * 1024 * 1024

log = structlog.get_logger()


class Follower:
    """Any number may follow one log: each batch moves the checkpoint by compare-and-set."""

    def __init__(self, database: Database) -> None:
        self.position = 0
        self.problem: str | None = None  # Why it cannot go on, while it cannot.
        self._database = database
        self._deadline = _STEP_SECONDS
        self._generation: Generation | None = None
        self._handed: deque[tuple[Appended, int]] = deque()
        self._handed_bytes = 0
        self._work = asyncio.Event()
        self._waiting: list[tuple[int, asyncio.Future[bool]]] = []

    def hand(self, appended: Appended) -> None:
        """Takes what this process has just appended, to spare reading and decoding it again."""
        size = sum([len(entry.raw) for entry in appended.stored])
        if size and self._handed_bytes + size <= _HANDED_BYTES:
            self._handed.append((appended, size))
            self._handed_bytes += size
        self._work.set()

    async def reached(self, position: int, seconds: float) -> bool:
        """Waits until the views hold the log up to that position. False if they do not in time."""
        if self.position >= position:
            return True
        loop = asyncio.get_running_loop()
        waiter: asyncio.Future[bool] = loop.create_future()
        self._waiting.append((position, waiter))
        timer = loop.call_later(seconds, _settle, waiter, False)
        try:
            return await waiter
        finally:
            timer.cancel()

    async def make_room(self) -> None:
        """Lets a writer in no hurry wait, briefly, until another batch can be handed over."""
        if self._handed_bytes > _HANDED_BYTES / 2:
            await self.reached(self.position + 1, _ROOM_SECONDS)

    async def run(self) -> None:
        while True:
            try:
                await self._follow()
            except Exception as error:
                if self.problem is None:
                    unforeseen = not isinstance(error, DatabaseAway)
                    log.warning("projections wait", cause=str(error), exc_info=unforeseen)
                self.problem, self._generation = str(error), None
                self._announce(0)  # After a crash, PostgreSQL may have lost the last folds.
                # A refold takes as long as its tools' history is, so each try gets more time.
                self._deadline = min(self._deadline * 2, 86_400)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _follow(self) -> None:
        while True:
            self._work.clear()
            async with self._database.connection(self._deadline) as connection:
                behind = await self._step(connection)
            self.problem = None
            if not behind:
                self._deadline = _STEP_SECONDS
                timer = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._work.set)
                await self._work.wait()
                timer.cancel()

    async def _step(self, connection: Connection) -> bool:
        """Folds one batch, if there is one. Gives whether to look again at once."""
        generation = self._generation or await open_generation(connection, LIVE)
        if generation.checkpoint.version != VERSION:
            raise DatabaseAway("another release has rebuilt the projections; run only that one")
        if entries := self._take_handed(generation.checkpoint.position):
            self._generation = None
            try:
                self._generation = await advance(connection, generation, entries)
            except Exception as error:
                if is_outage(error):
                    raise  # Any other error comes again from the log, where it is narrowed down.
            if self._generation:
                self._announce(self._generation.checkpoint.position)
            return self._generation is None or bool(self._handed)
        row = await connection.fetchrow(
            f"SELECT head.position, checkpoint.* FROM floor.head, {LIVE}.checkpoint"
        )
        assert row
        head: int = row[0]
        if row[1:] != generation.checkpoint:
            self._generation = None
            return True
        position = generation.checkpoint.position
        if position < head and not self._hands_next(position):
            generation = await step(connection, generation, self._first_unhanded(head))
        self._generation = generation
        self._announce(generation.checkpoint.position)
        return generation.checkpoint.position < head

    def _take_handed(self, position: int) -> list[tuple[int, Entry]]:
        """The handed entries that follow on from that position."""
        entries: list[tuple[int, Entry]] = []
        while len(entries) < BATCH and self._hands_next(position):
            appended, size = self._handed.popleft()
            self._handed_bytes -= size
            if appended.head > position:
                entries += enumerate(appended.stored[position - appended.head :], position + 1)
                position = appended.head
        return entries

    def _hands_next(self, position: int) -> bool:
        return bool(self._handed) and self._first_unhanded(position + 1) <= position

    def _first_unhanded(self, head: int) -> int:
        """Where reading the log may stop: just before the handed entries, else at `head`."""
        if not self._handed:
            return head
        appended, _ = self._handed[0]
        return min(head, appended.head - len(appended.stored))

    def _announce(self, position: int) -> None:
        self.position = position
        for wanted, waiter in self._waiting:
            if wanted <= position:
                _settle(waiter, True)
        self._waiting = [each for each in self._waiting if not each[1].done()]


def _settle(waiter: asyncio.Future[bool], reached: bool) -> None:
    with suppress(asyncio.InvalidStateError):
        waiter.set_result(reached)
