"""Takes in what came over HTTP: into the log, or onto the bus while the database is away."""

import itertools
import os
from collections.abc import Iterator

from floor_contract.errors import Refused
from floor_contract.event_parsing import ParsedEvent
from floor_contract.limits import MAX_BUS_MESSAGE_BYTES
from floor_contract.records.parsing import Entry
from floor_ingest.appender import Appender
from floor_ingest.bus import Bus, BusAway
from floor_ingest.queued import to_message
from floor_store.database import DatabaseAway
from floor_store.deliveries import Delivery, Reject, Verdict

_PART_BYTES = MAX_BUS_MESSAGE_BYTES - 4_096  # The limit counts headers.
_REJECTS_A_PART = 64


class Gateway:
    def __init__(self, appender: Appender, bus: Bus) -> None:
        self._appender = appender
        self._bus = bus
        self._origin = f"gateway-{os.urandom(8).hex()}"
        self._sequence = itertools.count(1)

    async def take(self, entries: list[Entry], rejects: list[Reject]) -> list[Verdict]:
        """Returns once all are safe. Raises `unavailable`, after which a resend is safe too."""
        # An export's `received_at`, and records other than events, cannot go by the bus.
        may_queue = all(isinstance(e, ParsedEvent) and e.received_at is None for e in entries)
        deliveries = [
            Delivery("http", (self._origin, next(self._sequence)), *part)
            for part in _parts(entries, rejects)
        ]
        try:
            return await self._appender.submit(deliveries)
        except DatabaseAway as away:
            cause = str(away)
        if not may_queue:
            raise Refused("unavailable", f"{cause}; send this again later")
        try:
            for delivery in deliveries:
                await self._bus.publish(*to_message(delivery))
        except BusAway as away:
            raise Refused("unavailable", f"{cause}, and {away}; send this again later") from None
        return ["queued"] * len(entries)


def _parts(
    entries: list[Entry], rejects: list[Reject]
) -> Iterator[tuple[list[Entry], list[Reject]]]:
    """Each part fits a bus message, so that it keeps its receipt if it has to go that way."""
    start = size = 0
    for index, entry in enumerate(entries):
        size += len(entry.raw) + 1
        if size > _PART_BYTES and index > start:
            yield entries[start:index], []
            start, size = index, len(entry.raw) + 1
    if entries:
        yield entries[start:], []
    for start in range(0, len(rejects), _REJECTS_A_PART):
        yield [], rejects[start : start + _REJECTS_A_PART]
