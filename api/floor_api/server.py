"""Wires the server's parts together, runs them, and stops them in order."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from aiohttp import web

from floor_api.health import Monitor
from floor_api.http.access import Access
from floor_api.http.app import make_runner
from floor_api.notices.board import Board
from floor_api.notices.notifier import Notifier
from floor_api.reader import READING_SESSION, Reader
from floor_api.services import Services
from floor_api.settings import Settings
from floor_api.trace_intake import TraceIntake
from floor_contract.errors import Unreachable
from floor_ingest.appender import Appender
from floor_ingest.bus import Bus, BusSettings
from floor_ingest.consumer import Consumer
from floor_ingest.gateway import Gateway
from floor_projections.engine.follower import FROZEN_SECONDS, Follower
from floor_projections.engine.rebuild import prepare
from floor_projections.engine.refresher import Refresher
from floor_store.database import Database
from floor_store.migrate import migrate

Job = Callable[[], Coroutine[Any, Any, None]]

_START_SECONDS = 8  # Servers that start beside this one get so long to come up.


@asynccontextmanager
async def running_floor(
    settings: Settings, access: Access, database_url: str, nats_url: str
) -> AsyncIterator[web.AppRunner]:
    """Gives the routes, ready for a socket, once the database and the stream are."""
    async with AsyncExitStack() as stack:

        async def pool(
            size: int, frozen_seconds: int = settings.frozen_seconds, /, **session: str
        ) -> Database:
            database = Database(database_url, size, frozen_seconds, **session)
            return await stack.enter_async_context(database)

        await _patiently(lambda: _prepare_database(database_url))
        bus = Bus(
            BusSettings(
                nats_url, settings.nats_replicas, settings.nats_max_bytes, settings.nats_ack_wait
            )
        )
        await bus.connect(_START_SECONDS)
        stack.push_async_callback(bus.close)
        await _patiently(bus.ensure)

        # Folds that a crash loses are done again from the log, so they need not wait for the disk.
        follower = Follower(await pool(1, FROZEN_SECONDS, synchronous_commit="off"))
        refresher = Refresher(await pool(2, FROZEN_SECONDS, synchronous_commit="off"), follower)
        appender = Appender(writing := await pool(3), follower.hand)
        reader = Reader(await pool(6, **READING_SESSION), await pool(2), follower, refresher)
        monitor = Monitor(reader, bus, appender)
        await monitor.refresh(await reader.stamp())
        stack.push_async_callback(monitor.save_counts)
        gateway = Gateway(appender, bus)
        board, traces = Board(reader, monitor, settings), TraceIntake(gateway, reader, monitor)
        stack.callback(traces.workers.close)
        services = Services(
            bus,
            gateway,
            follower,
            reader,
            monitor,
            board,
            traces,
            settings.floor_model,
            settings.deadline,
        )

        jobs: list[Job] = [appender.run, follower.run, refresher.run, monitor.run]
        if settings.role != "ingest":
            jobs.append(traces.run)
        for number, url in enumerate(dict.fromkeys(settings.notify), 1):
            # A process that froze loses its session, and with it its turn to notify.
            own = await pool(1, idle_session_timeout=f"{round(settings.notify_every) + 120}s")
            notifier = Notifier(url, number, own, board, monitor)
            jobs.append(partial(notifier.run, settings.notify_every))
        if settings.role != "api":
            jobs.append(Consumer(bus, appender, writing, refresher.make_room).run)
        await stack.enter_async_context(_in_background(jobs))

        # Stopped first, so that the requests under way still get their commits.
        runner = make_runner(services, access, monitoring_only=settings.role == "ingest")
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        yield runner


@asynccontextmanager
async def _in_background(jobs: list[Job]) -> AsyncIterator[None]:
    """Runs the jobs until the block ends. One that fails ends the block, and so the process."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job()) for job in jobs]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()


async def _prepare_database(url: str) -> None:
    async with Database(url) as database, database.connection(None) as connection:
        await migrate(connection)
        await prepare(connection)


async def _patiently(attempt: Callable[[], Awaitable[object]]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            await attempt()
        except Unreachable:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.25)
        else:
            return
