"""The running parts that the routes use."""

import asyncio
from dataclasses import dataclass, field

from floor_api.health import Monitor
from floor_api.http.bodies import Bodies
from floor_api.metrics import Metrics
from floor_api.reader import Reader
from floor_contract.errors import Refused
from floor_ingest.bus import Bus, BusAway
from floor_ingest.gateway import Gateway, Taken
from floor_projections.engine.follower import Follower

_VISIBLE_SECONDS = 5
_CATCH_UP_SECONDS = 2


@dataclass
class Services:
    bus: Bus
    gateway: Gateway
    follower: Follower
    reader: Reader
    monitor: Monitor
    floor_model: str | None = None
    bodies: Bodies = field(default_factory=Bodies)
    metrics: Metrics = field(default_factory=Metrics)
    streams: set[asyncio.Task[object]] = field(default_factory=set)  # Ended at shutdown.

    async def status_of(self, taken: Taken) -> int:
        """200 once every view shows what was taken; 202 if it is safe, but they do not yet."""
        if taken.head is None or not await self.follower.reached(taken.head, _VISIBLE_SECONDS):
            return 202
        return 202 if "queued" in taken.verdicts else 200

    async def catch_up(self) -> bool:
        """Returns once the views hold all that was accepted before now, or raises `unavailable`.

        Gives False if NATS does not say what is on the bus, so that this covers the log alone.
        """
        try:
            drained = await self.bus.drained(_CATCH_UP_SECONDS)
        except BusAway:
            drained = None
        head = (await self.reader.stamp()).head
        if drained is False or not await self.follower.reached(head, _CATCH_UP_SECONDS):
            raise Refused("unavailable", "the floor's views are behind the results it has taken")
        return bool(drained)
