"""The notices that are open now."""

from contextlib import suppress
from typing import NamedTuple, get_args

from msgspec.structs import replace

from floor_api.health import Health, Monitor
from floor_api.reader import Reader, Shared
from floor_api.settings import Settings
from floor_contract.times import now
from floor_projections.rules.notices import Kind, Notice, degraded
from floor_projections.views.notices import notices
from floor_store.database import DatabaseAway


class Look(NamedTuple):
    notices: list[Notice]
    is_current: bool  # If not, all but `degraded` are the last known, or from views that lag.
    health: Health


class Board:
    def __init__(self, reader: Reader, monitor: Monitor, settings: Settings) -> None:
        self.look = Shared(self._look)
        self._reader = reader
        self._monitor = monitor
        self._settings = settings
        self._known: list[Notice] = []

    async def _look(self) -> Look:
        settings, is_current = self._settings, False
        health = await self._monitor.check()  # It waits for the views.
        if health.database.connected:
            with suppress(DatabaseAway):
                async with self._reader.snapshot() as connection:
                    self._known = await notices(
                        connection, settings.floor_model, settings.silent_days, now()
                    )
                is_current = not health.projections.lag
        own = degraded(self._monitor.degraded_since, health.problems, now())
        found = sorted(
            filter(None, [own, *self._known]),
            key=lambda each: (get_args(Kind).index(each.kind), each.repo or "", each.message),
        )
        root = str(settings.public_url or "").rstrip("/")
        return Look([replace(each, link=root + each.link) for each in found], is_current, health)
