"""Runs views on one snapshot of the database, and remembers their answers until it changes."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from floor_api.http.replies import Tagged
from floor_contract.errors import Refused
from floor_projections.engine.follower import STUCK_SECONDS, Follower
from floor_projections.engine.refresher import Refresher
from floor_projections.tables import LIVE
from floor_store.database import Connection, Database

T = TypeVar("T")

_REMEMBERED_BYTES = 16 * 1024 * 1024
_BYTES_AN_ANSWER = 8_192  # Besides its body. A key can be long.
_QUICK_SECONDS = 3
# A read's filters differ too much in what they select for one plan to suit them all.
READING_SESSION = {"plan_cache_mode": "force_custom_plan"}

EVERY_REPO = ""


class Stamp(NamedTuple):
    """While this stays the same, so does every view."""

    head: int
    revision: int
    position: int
    older_step: int  # Of the refresher's two stages. It moves only while both do.
    newer_step: int
    dirty_since: int | None
    generation: str
    server_start: object  # A restored backup can bring old numbers back with new content.


class Shared(Generic[T]):
    """Lets callers share one call, but never one that began before they asked."""

    def __init__(self, call: Callable[[], Awaitable[T]]) -> None:
        self._call = call
        self._waiting: list[asyncio.Future[T]] = []
        self._task: asyncio.Task[None] | None = None

    def __call__(self) -> asyncio.Future[T]:
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(answer)
        self._task = self._task or asyncio.create_task(self._serve())
        return answer

    async def _serve(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            try:
                result = await self._call()
            except Exception as error:
                for answer in waiting:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for answer in waiting:
                    if not answer.done():
                        answer.set_result(result)
        self._task = None


class Reader:
    def __init__(
        self, database: Database, quick: Database, follower: Follower, refresher: Refresher
    ) -> None:
        """`quick` is a pool of its own, so that a poll never waits behind slow views."""
        self.database = database
        # Asked of the database for every read, since another process may have written.
        self.stamp = Shared(self._read_stamp)
        self.quick = quick
        self.refresher = refresher
        self._follower = follower
        # The generation and the refresher's step in it, and since when dirt has waited for more.
        self._stepped = ("", 0), 0.0
        self._answers: LRUCache[Hashable, tuple[Stamp, Tagged]]
        self._answers = LRUCache(_REMEMBERED_BYTES, lambda a: len(a[1].body) + _BYTES_AN_ANSWER)
        self._under_way: dict[tuple[Hashable, Stamp], asyncio.Task[Tagged]] = {}

    @property
    def problem(self) -> str | None:
        return self._follower.problem or self.refresher.problem

    async def catch_up(self, repo: str | None = None) -> tuple[Stamp, int]:
        """Waits until the views hold all that the log holds now, whichever process appended it.

        With a `repo`, or `EVERY_REPO`, that includes its rollups and its judgements.
        Gives the stamp, and how many of those records the views lack: none, unless they are stuck.
        """
        stamp = await self.stamp()
        head, moved = stamp.head, time.monotonic()
        while stamp.position < min(head, stamp.head) and await self._follower.hurry():
            before, stamp = stamp.position, await self.stamp()
            if stamp.position != before:
                moved = time.monotonic()
            elif time.monotonic() - moved > STUCK_SECONDS:  # The follower cannot even connect.
                break
        lag = max(0, min(head, stamp.head) - stamp.position)
        while repo is not None and not lag and (since := await self._dirt(stamp, repo, head)):
            if (step := (stamp.generation, stamp.older_step)) != self._stepped[0]:
                self._stepped = step, time.monotonic()
            elif time.monotonic() - self._stepped[1] > STUCK_SECONDS:
                return stamp, head - since + 1
            await self.refresher.hurry(repo or None)
            stamp = await self.stamp()
        # A step may have ended since the stamp, and an answer from before it must not be reused.
        return await self.stamp() if repo and stamp.dirty_since else stamp, lag

    async def _dirt(self, stamp: Stamp, repo: str, head: int) -> int | None:
        """The first position up to `head` that the repo's rollups and judgements lack."""
        since = stamp.dirty_since
        if since and since <= head and repo:
            async with self.quick.connection(_QUICK_SECONDS) as connection:
                sql = f"SELECT min(since) FROM {LIVE}.dirty WHERE repo = $1"
                since = await connection.fetchval(sql, repo)
        return since if since and since <= head else None

    async def read(self, view: Callable[[Connection], Awaitable[T]]) -> T:
        """Runs a view on all that the log holds now, without remembering its answer."""
        if lag := (await self.catch_up())[1]:
            raise _behind(lag)
        async with self.snapshot() as connection:
            return await view(connection)

    @asynccontextmanager
    async def snapshot(self, *, quick: bool = False) -> AsyncIterator[Connection]:
        pool = self.quick.connection(_QUICK_SECONDS) if quick else self.database.connection()
        async with pool as connection:
            # The lock comes before the snapshot does, so a rebuild switches wholly before or after.
            await connection.execute(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                f"LOCK {LIVE}.checkpoint IN ACCESS SHARE MODE; SET LOCAL search_path = {LIVE}"
            )
            try:
                yield connection
            finally:
                if not _is_cancelled():
                    await connection.execute("ROLLBACK")

    async def answer(
        self, key: Hashable, view: Callable[[Connection], Awaitable[bytes]], repo: str | None
    ) -> Tagged:
        """The view's answer as of now or later. `key` holds all else that it depends on."""
        stamp, lag = await self.catch_up(repo)
        known = self._answers.get(key)
        if known and known[0] == stamp:
            tagged = known[1]
        else:
            if (key, stamp) not in self._under_way:
                self._under_way[key, stamp] = asyncio.create_task(self._work_out(key, stamp, view))
            try:
                tagged = await asyncio.shield(self._under_way[key, stamp])
            except Refused as refusal:
                if lag and refusal.code == "not-found":  # It may be among what the views lack.
                    raise _behind(lag) from None
                raise
        return tagged._replace(lag=lag) if lag else tagged

    async def _work_out(
        self, key: Hashable, stamp: Stamp, view: Callable[[Connection], Awaitable[bytes]]
    ) -> Tagged:
        try:
            async with self.snapshot() as connection:
                tagged = Tagged.of(await view(connection))
        finally:
            del self._under_way[key, stamp]
        with suppress(ValueError):  # It is larger than all that may be remembered.
            self._answers[key] = (stamp, tagged)
        return tagged

    async def _read_stamp(self) -> Stamp:
        async with self.quick.connection(_QUICK_SECONDS) as connection:
            row = await connection.fetchrow(
                "SELECT head.position, revision, checkpoint.position, steps.*, "
                f"(SELECT min(since) FROM {LIVE}.dirty), generation, pg_postmaster_start_time() "
                f"FROM floor.head, {LIVE}.checkpoint, "
                f"(SELECT min(step), max(step) FROM {LIVE}.refreshes) AS steps"
            )
        assert row
        return Stamp(*row)


def _behind(lag: int) -> Refused:
    return Refused("unavailable", f"the views lack the log's last {lag:,} records; try again later")


def _is_cancelled() -> bool:
    """A cancelled task's connection is hung up on, and must not be waited for."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())
