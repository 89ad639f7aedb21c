"""Takes in an export of spans: has it judged, files its calls, and stores their events."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from floor_api.health import Monitor
from floor_api.reader import Reader, Shared
from floor_contract.errors import Refused
from floor_contract.event_parsing import parse_event
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.parsing import Entry
from floor_ingest.gateway import Gateway
from floor_ingest.traces.events import Aliases, by_alias, events_of
from floor_ingest.traces.workers import Workers
from floor_projections.views.catalog import listed_tools
from floor_store.database import DatabaseAway
from floor_store.deliveries import Reject

_UNNAMED = "(a service with a scoped token)"
_REFRESH_SECONDS = 1
_CALLS_A_TURN = 50  # Then other tasks get the event loop.


class TraceIntake:
    def __init__(self, gateway: Gateway, reader: Reader, monitor: Monitor) -> None:
        self.workers = Workers()
        self._refresh = Shared(self._read_catalogs)
        self._gateway, self._reader, self._monitor = gateway, reader, monitor
        self._aliases: Aliases = {}
        self._catalogs_at: int | None = None

    async def run(self) -> None:
        """Keeps the catalogs recent, for an export that comes while the database is away."""
        while True:
            await self._refresh()
            await asyncio.sleep(_REFRESH_SECONDS)

    async def take(
        self, body: bytes, is_json: bool, covers: Callable[[str | None], bool]
    ) -> list[Reject]:
        """Gives what it turned away. `covers` says which repos the sender may write for."""
        found = await self.workers.judge(body, is_json)
        await self._refresh()
        rejects = [
            Reject("invalid", None, f"a span was not judged: {why}", repo if covers(repo) else None)
            for repo, why in found.bad.elements()
        ]
        entries: list[Entry] = []
        forbidden = Refused(
            "forbidden", "this token is scoped, and may not write for a call's repo"
        )
        # The innermost span ends first, and has the best claim to a call.
        spans = sorted(found.spans, key=lambda span: (span.is_agents, span.calls[0].sighting.end))
        events = (each for span in spans for each in events_of(span, self._aliases, covers))
        for number, event in enumerate(events):
            if covers((entry := parse_event(json.dumps(event).encode())).event.repo):
                entries.append(entry)
            else:
                rejects.append(Reject(forbidden.code, "repo", forbidden.message))
            if number % _CALLS_A_TURN == 0:
                await asyncio.sleep(0)
        if not entries and any(reject.code == forbidden.code for reject in rejects):
            raise forbidden
        verdicts = await self._gateway.take(entries, rejects) if entries or rejects else []
        if set(verdicts) != {"duplicate"}:  # Else the export has been counted before.
            for service, counts in found.counts.items():
                # A notice bears this name, and one repo's token may open none for another.
                self._monitor.note_spans({service if covers(service) else _UNNAMED: counts})
        return rejects

    async def _read_catalogs(self) -> None:
        """Only a new catalog makes it wait for the views. In an outage, the last known serve."""
        with suppress(DatabaseAway, Refused):
            async with self._reader.quick.connection(1) as connection:
                latest = await connection.fetchval(
                    "SELECT max(position) FROM floor.log WHERE kind = $1 AND record_id IS NOT NULL",
                    CATALOG_KIND,
                )
            if latest != self._catalogs_at:
                tools = await self._reader.read(listed_tools)
                self._aliases = await asyncio.to_thread(by_alias, tools)
                self._catalogs_at = latest
