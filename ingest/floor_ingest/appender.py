"""Merges whatever is waiting, from the gateway and from the bus, into one transaction."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import structlog

from floor_contract.times import now
from floor_store.append import append, retry_set_aside
from floor_store.database import Database, DatabaseAway
from floor_store.deliveries import Appended, Delivery, Verdict

_MOST_ENTRIES = 10_000
_APPEND_SECONDS = 20
_RETRY_SET_ASIDE_SECONDS = 5

log = structlog.get_logger()


class _Job(NamedTuple):
    deliveries: Sequence[Delivery]
    size: int
    done: asyncio.Future[list[Verdict]]


class Appender:
    def __init__(self, database: Database, on_commit: Callable[[Appended], None]) -> None:
        self.problem: str | None = None  # Why the last append failed, until one succeeds.
        self._database = database
        self._on_commit = on_commit
        self._jobs: deque[_Job] = deque()
        self._work = asyncio.Event()

    def submit(self, deliveries: Sequence[Delivery]) -> asyncio.Future[list[Verdict]]:
        """Gives verdicts after the commit, or raises `DatabaseAway`. Callers bound the size."""
        size = sum([len(delivery.entries) for delivery in deliveries])
        job = _Job(deliveries, size, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._work.set()
        return job.done

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._retry_set_aside())
            while True:
                await self._work.wait()
                self._work.clear()
                while self._jobs:
                    await self._commit(self._take())

    def _take(self) -> list[_Job]:
        jobs = [self._jobs.popleft()]
        size = jobs[0].size
        while self._jobs and (size := size + self._jobs[0].size) <= _MOST_ENTRIES:
            jobs.append(self._jobs.popleft())
        return jobs

    async def _commit(self, jobs: list[_Job]) -> None:
        deliveries = [delivery for job in jobs for delivery in job.deliveries]
        try:
            async with self._database.connection(_APPEND_SECONDS) as connection:
                appended = await append(connection, deliveries, now())
        except Exception as error:
            self._fail(jobs, error)
            return
        if self.problem:
            log.info("appends work again")
            self.problem = None
        if waiting := appended.verdicts.count("queued"):
            log.error("the log refused records, which are set aside", records=waiting)
        self._on_commit(appended)
        end = 0
        for job in jobs:
            start, end = end, end + job.size
            if not job.done.cancelled():
                job.done.set_result(appended.verdicts[start:end])

    def _fail(self, jobs: list[_Job], error: Exception) -> None:
        outage = isinstance(error, DatabaseAway)
        if not self.problem:
            log.warning("appends fail", cause=str(error), exc_info=None if outage else error)
        self.problem = str(error) if outage else "PostgreSQL refused the write"
        # Those in line would wait as long again for the same answer.
        for job in [*jobs, *self._jobs]:
            if not job.done.cancelled():
                job.done.set_exception(DatabaseAway(self.problem))
        self._jobs.clear()

    async def _retry_set_aside(self) -> None:
        while True:
            await asyncio.sleep(1 if self.problem else _RETRY_SET_ASIDE_SECONDS)
            try:
                if self.problem:
                    await self.submit([])  # With no sender to find out, health would stay bad.
                async with self._database.connection() as connection:
                    if appended := await retry_set_aside(connection, now()):
                        self._on_commit(appended)
            except DatabaseAway:
                continue
            except Exception:
                log.exception("records that were set aside could not be tried again")
