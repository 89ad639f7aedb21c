"""How the floor is doing. It answers whatever is down, with the last known counts."""

import asyncio
import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from floor_api.reader import Reader, Shared, Stamp
from floor_contract import VERSION
from floor_ingest.appender import Appender
from floor_ingest.bus import Bus
from floor_projections.engine.follower import Follower
from floor_projections.views.counters import Counters, Troubles, counters, troubles
from floor_store.database import DatabaseAway

_STUCK_SECONDS = 15
_REFRESH_SECONDS = 1


class BusHealth(Struct):
    connected: bool
    pending: int | None  # messages not in the log yet; null while NATS does not say


class DatabaseHealth(Struct):
    connected: bool
    set_aside: int  # valid records that the log refused, and that are tried again


class ProjectionHealth(Struct):
    lag: int  # records in the log that the views do not show yet
    errors: int  # records that broke a fold, and were skipped


class Health(Counters, kw_only=True):
    status: Literal["ok", "degraded"]
    problems: list[str]
    bus: BusHealth
    database: DatabaseHealth
    projections: ProjectionHealth
    version: str


class Monitor:
    def __init__(self, reader: Reader, bus: Bus, appender: Appender, follower: Follower) -> None:
        self.check = Shared(self._check)
        self._reader = reader
        self._bus = bus
        self._appender = appender
        self._follower = follower
        self._known: tuple[Stamp, Counters, Troubles] | None = None
        self._moved_at = time.monotonic()

    async def refresh(self) -> None:
        """Reads the counts if they have changed. Must succeed once before `check` is called."""
        stamp = await self._reader.stamp()
        last = self._known and self._known[0]
        if not last or stamp.position != last.position or last.position == last.head:
            self._moved_at = time.monotonic()
        if stamp != last:
            async with self._reader.snapshot(quick=True) as connection:
                self._known = (stamp, await counters(connection), await troubles(connection))

    async def run(self) -> None:
        """Keeps the last known counts recent, though nobody asks."""
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            await self.check()

    async def _check(self) -> Health:
        # The bus first: once nothing is pending there, the lag read next covers all that was.
        pending = await self._bus.pending()
        connected = False
        with suppress(DatabaseAway):
            await self.refresh()
            connected = True
        assert self._known
        stamp, counts, trouble = self._known
        lag = stamp.head - stamp.position
        stuck = lag > 0 and time.monotonic() - self._moved_at > _STUCK_SECONDS
        found = [
            not connected and "PostgreSQL cannot be reached",
            pending is None and "NATS cannot be reached, or cannot hold the stream",
            self._bus.problem and f"NATS hands out no messages: {self._bus.problem}",
            connected and self._appender.problem and f"appends fail: {self._appender.problem}",
            connected and self._follower.problem and f"projections wait: {self._follower.problem}",
            connected and stuck and "the projections are not moving",
            trouble.skipped
            and "the projections skipped records; see the server's log, then rebuild",
            trouble.set_aside and "the log refused valid records; see the table floor.set_aside",
        ]
        problems = [problem for problem in found if isinstance(problem, str)]
        return Health(
            status="degraded" if problems else "ok",
            problems=problems,
            bus=BusHealth(pending is not None, pending),
            database=DatabaseHealth(connected, trouble.set_aside),
            projections=ProjectionHealth(lag, trouble.skipped),
            version=VERSION,
            **asdict(counts),
        )
