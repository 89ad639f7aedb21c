"""Works off the dirt beside the follower: when a reader waits for it, or the log is quiet.

In a flood of results, putting it off judges each tool once instead of once for each batch.
"""

import asyncio
import time
from collections import Counter

import structlog

from floor_projections.engine.advance import refresh
from floor_projections.engine.follower import Follower, wait
from floor_projections.folds.dirt import RESULTS_A_STEP, Stage
from floor_projections.tables import LIVE
from floor_store.database import Database, DatabaseAway

_LOOK_SECONDS = 1
_MOST_BEHIND = 250_000  # Positions.
_LAZY_SECONDS = 30
_STEP_SECONDS = 60

log = structlog.get_logger()


class Refresher:
    def __init__(self, database: Database, follower: Follower) -> None:
        self.problem: str | None = None  # The error that has stopped it; None while it runs.
        self._database, self._follower = database, follower
        self._oldest: int | None = None  # The first position that has dirt.
        self._wanted: Counter[str | None] = Counter()
        self._woken, self._stepped = asyncio.Event(), asyncio.Event()

    async def hurry(self, repo: str | None) -> None:
        """Asks for a step on one repo, or on any, and waits until one has ended."""
        self._wanted[repo] += 1
        self._woken.set()
        try:
            await wait(self._stepped, 1)
        finally:
            self._wanted -= Counter([repo])

    async def make_room(self) -> None:
        """Holds back a bulk writer, or readers would wait ever longer."""
        await self._follower.make_room()
        while self._behind() > _MOST_BEHIND and not self.problem:
            await self.hurry(None)

    async def run(self) -> None:
        deadline, head, clean_at = _STEP_SECONDS, 0, time.monotonic()
        while True:
            self._woken.clear()
            is_quiet, head = self._follower.head == head, self._follower.head
            is_overdue = time.monotonic() - clean_at > _LAZY_SECONDS
            is_due = bool(self._wanted) or is_quiet or is_overdue
            try:
                async with self._database.connection(deadline) as connection:
                    self._oldest = await connection.fetchval(f"SELECT min(since) FROM {LIVE}.dirty")
                if is_due := is_due and self._oldest is not None:
                    await self._step(deadline)
            except Exception as error:
                if self.problem is None:
                    unforeseen = not isinstance(error, DatabaseAway)
                    log.warning("projections wait", cause=str(error), exc_info=unforeseen)
                self.problem, deadline = str(error), min(deadline * 2, 86_400)
                await asyncio.sleep(_LOOK_SECONDS / 2)
                continue
            self.problem, deadline = None, _STEP_SECONDS
            self._stepped.set()
            self._stepped.clear()
            if self._oldest is None:
                clean_at = time.monotonic()
            if not is_due:
                await wait(self._woken, _LOOK_SECONDS)

    async def _step(self, deadline: float) -> None:
        """After a flood, one stage's Python runs while PostgreSQL works for the other. Otherwise
        they take turns, so that a large retraction leaves a core to the other repos.
        """

        async def one(stage: Stage) -> None:
            async with self._database.connection(deadline) as connection:
                await refresh(connection, LIVE, stage, list(filter(None, self._wanted)))

        if self._behind() < RESULTS_A_STEP:
            await one("count")
            await one("judge")
            return
        for error in await asyncio.gather(one("count"), one("judge"), return_exceptions=True):
            if error:
                raise error

    def _behind(self) -> int:
        return 0 if self._oldest is None else self._follower.head - self._oldest
