"""Sends graded calls to the floor from a thread of its own, so that no reply waits for that."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Self

import structlog

from floor_contract.errors import FloorError, Refused, Unreachable
from floor_emitter import Client, Emitter
from floor_emitter.address import resolve
from floor_guard.wild import Graded
from floor_ingest.traces.events import Aliases, Listed, by_alias

_MOST_WAITING = 10_000
_PAUSE_SECONDS = 1
_OUTAGE_PAUSE_SECONDS = 5
_CATALOG_SECONDS = 30
# Short, since what waits must reach the spool before a supervisor follows SIGTERM with SIGKILL.
_PATIENCE_SECONDS = 2

log = structlog.get_logger()


class Outbox:
    """At its end, all that waits goes to the floor or the spool."""

    def __init__(self, url: str, token: str | None) -> None:
        self.url, self._token = resolve(url, token).url, token
        self._login_url = url  # A bus may have its secret in it.
        self._waiting: deque[Graded] = deque()
        self._aliases: Aliases = {}
        self._catalogs_due = 0.0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopped.set()
        self._thread.join()

    def put(self, graded: Graded) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(graded)
        else:
            log.warning("a call is not reported, since too many wait for the floor")

    def _run(self) -> None:
        is_level = self._send()  # An earlier run may have left something in the spool.
        while not self._stopped.wait(_PAUSE_SECONDS if is_level else _OUTAGE_PAUSE_SECONDS):
            if self._waiting or not is_level:
                is_level = self._send()
        if self._waiting:
            self._send()

    def _send(self) -> bool:
        """Whether nothing is left to try again. An emitter's account grows, so none is kept."""
        count = len(self._waiting)
        if count and monotonic() > self._catalogs_due:
            self._catalogs_due = monotonic() + _OUTAGE_PAUSE_SECONDS
            with suppress(FloorError):  # The last known serve.
                self._aliases = by_alias(self._listed())
                self._catalogs_due = monotonic() + _CATALOG_SECONDS
        emitter = Emitter(
            self._login_url,
            self._token,
            flush_after=None,
            retries=0,
            timeout=_PATIENCE_SECONDS,
            warn=log.warning,
        )
        try:
            for _ in range(count):
                for event in self._waiting.popleft().events(self._aliases):
                    try:
                        emitter.emit(event)
                    except Refused as refusal:
                        log.warning("a call is not reported", field=refusal.field)
            return emitter.close().problem is None
        except FloorError as error:
            emitter.discard()  # The spool failed too. To keep them would fill the memory.
            log.warning("calls are lost", cause=str(error))
            return False

    def _listed(self) -> Iterator[Listed]:
        client = Client(self.url, self._token, timeout=_PATIENCE_SECONDS, retries=0)
        late = monotonic() + _PATIENCE_SECONDS
        for repo in [row["repo"] for row in client.rows("repos")]:
            if self._stopped.is_set() and monotonic() > late:
                raise Unreachable("the guard is stopping")
            with suppress(Refused):  # It has no catalog.
                for tool in client.get("catalog", repo)["tools"]:
                    if isinstance(tool, str):
                        yield repo, tool, None
                    else:
                        yield repo, tool["tool"], tool["target_host"]
