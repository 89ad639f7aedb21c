"""How the floor is doing. It answers whatever is down, with the last known counts."""

import asyncio
import itertools
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from floor_api.reader import EVERY_REPO, Reader, Shared, Stamp
from floor_contract import VERSION
from floor_contract.times import now
from floor_ingest.appender import Appender
from floor_ingest.bus import Bus, BusAway
from floor_projections.views.counters import Counters, Troubles, counters, troubles
from floor_store.database import DatabaseAway
from floor_store.rejects import count_refused
from floor_store.traces import SpanCounts, count_spans

_REFRESH_SECONDS = 1
_TICKS_A_CHECK = 5
_COUNT_SECONDS = 1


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
    def __init__(self, reader: Reader, bus: Bus, appender: Appender) -> None:
        self.check = Shared(self._check)
        self.refused = 0  # Writes that got 401 or 403, and that the database has not counted yet.
        self.undelivered: dict[str, bool] = {}  # For each receiver of notices.
        self.degraded_since: int | None = None
        self._spans: dict[str, SpanCounts] = {}  # Those that the database has not counted yet.
        self._reader = reader
        self._bus = bus
        self._appender = appender
        self._known: tuple[Stamp, Counters, Troubles] | None = None

    async def refresh(self, stamp: Stamp) -> None:
        """Reads the counts if they have changed. Must succeed once before `check` is called."""
        if not self._known or stamp != self._known[0]:
            async with self._reader.snapshot(quick=True) as connection:
                self._known = (stamp, await counters(connection), await troubles(connection))

    def note_spans(self, counts: dict[str, SpanCounts]) -> None:
        for service, more in counts.items():
            self._spans.setdefault(service, SpanCounts()).add(more)

    async def save_counts(self) -> None:
        """Saves many at once, so that no caller, even with no token, keeps the database busy."""
        refused, spans, self.refused, self._spans = self.refused, self._spans, 0, {}
        try:
            if refused or spans:
                async with self._reader.quick.connection(_COUNT_SECONDS) as connection:
                    if refused:
                        await count_refused(connection, refused, now())
                        refused = 0
                    if spans:
                        await count_spans(connection, spans)
        except DatabaseAway:
            self.refused += refused
            self.note_spans(spans)

    async def run(self) -> None:
        """Keeps the last known counts and `degraded_since` recent, though nobody asks."""
        for tick in itertools.count(1):
            await asyncio.sleep(_REFRESH_SECONDS)
            with suppress(BusAway):
                await self._bus.ensure()
            await self.save_counts()
            with suppress(DatabaseAway):
                await self.refresh(await self._reader.stamp())
            if tick % _TICKS_A_CHECK == 0:
                # While all is well, this must not make the refresher judge in the midst of a flood.
                await self._check(EVERY_REPO if self.degraded_since else None)

    async def _check(self, repos: str | None = EVERY_REPO) -> Health:
        # The bus first: once nothing is pending there, the lag read next covers all that was.
        pending = await self._bus.pending()
        await self.save_counts()
        connected, lag = False, 0
        with suppress(DatabaseAway):
            stamp, lag = await self._reader.catch_up(repos)
            await self.refresh(stamp)
            connected = True
        assert self._known
        _, counts, trouble = self._known
        found = [
            not connected and "PostgreSQL cannot be reached",
            pending is None and "NATS cannot be reached, or cannot hold the stream",
            self._bus.problem and f"NATS hands out no messages: {self._bus.problem}",
            connected and self._appender.problem and f"appends fail: {self._appender.problem}",
            connected and self._reader.problem and f"projections wait: {self._reader.problem}",
            lag and "the projections are not moving",
            trouble.skipped
            and "the projections skipped records; see the server's log, then rebuild",
            trouble.set_aside and "the log refused valid records; see the table floor.set_aside",
            *(
                is_failing and f"a message to {name} was not delivered, and is tried again"
                for name, is_failing in self.undelivered.items()
            ),
        ]
        problems = [problem for problem in found if isinstance(problem, str)]
        self.degraded_since = (self.degraded_since or now()) if problems else None
        return Health(
            status="degraded" if problems else "ok",
            problems=problems,
            bus=BusHealth(pending is not None, pending),
            database=DatabaseHealth(connected, trouble.set_aside),
            projections=ProjectionHealth(lag, trouble.skipped),
            version=VERSION,
            **asdict(counts),
        )
