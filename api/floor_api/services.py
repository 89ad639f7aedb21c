"""The running parts that the routes use."""

import asyncio
from dataclasses import dataclass, field
from datetime import date

from floor_api.health import Monitor
from floor_api.http.bodies import Bodies
from floor_api.metrics import Metrics
from floor_api.notices.board import Board
from floor_api.reader import Reader
from floor_api.trace_intake import TraceIntake
from floor_contract.errors import Refused
from floor_ingest.bus import Bus, BusAway
from floor_ingest.gateway import Gateway
from floor_projections.engine.follower import Follower
from floor_store.deliveries import Verdict

_BULK = 100
_CATCH_UP_SECONDS = 2


@dataclass
class Services:
    bus: Bus
    gateway: Gateway
    follower: Follower
    reader: Reader
    monitor: Monitor
    board: Board
    traces: TraceIntake
    floor_model: str | None = None
    deadline: date | None = None
    bodies: Bodies = field(default_factory=Bodies)
    metrics: Metrics = field(default_factory=Metrics)
    # Each open stream with its media type. They are ended at shutdown.
    streams: dict[asyncio.Task[object], str] = field(default_factory=dict)

    async def status_of(self, verdicts: list[Verdict]) -> int:
        """200 if the next read will show what was taken; 202 if it is safe but may not show."""
        if len(verdicts) >= _BULK:
            await self.reader.refresher.make_room()
        is_held_up = self.follower.problem or self.follower.is_stuck
        return 202 if is_held_up or "queued" in verdicts else 200

    async def catch_up(self) -> bool:
        """Returns once the views hold all that was accepted before now, or raises `unavailable`.

        Gives False if NATS does not say what is on the bus, so that this covers the log alone.
        """
        try:
            drained = await self.bus.drained(_CATCH_UP_SECONDS)
        except BusAway:
            drained = None
        if drained is False or (await self.reader.catch_up())[1]:
            raise Refused("unavailable", "the floor's views are behind the results it has taken")
        return bool(drained)
