"""Real PostgreSQL and NATS for tests and benchmarks, run by the code that `serve` uses.

Both are context managers, and keep their `url` over a `stop()` or `kill()` and a `start()`.
"""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import asyncpg
import psutil

from floor_cli.local.nats import LocalNats
from floor_cli.local.postgres import LocalPostgres


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def child(folder, name):
    """The process of a data folder's postgres or nats."""
    return psutil.Process(int((folder / f"{name}.pid").read_text().split()[0]))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def _made(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    return Path(folder).resolve()


class _Handle:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def kill(self):
        """kill -9 of the server and of all that it forked."""
        server = psutil.Process(self.process.pid)
        server.suspend()
        for process in [*server.children(), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


class Postgres(_Handle, LocalPostgres):
    def __init__(self, folder, **settings):
        super().__init__(_made(folder), settings)

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"floor_{uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def execute(self, sql, url=None):
        """Runs SQL, from inside an event loop or outside one."""

        async def run():
            connection = await asyncpg.connect(url or self.url)
            try:
                await connection.execute(sql)
            finally:
                await connection.close()

        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, run()).result()


class Nats(_Handle, LocalNats):
    def __init__(self, folder, *, token=None, config=""):
        super().__init__(_made(folder), free_port(), token, config)
        self._syncs = True

    @contextmanager
    def not_syncing(self):
        """Restarts so that it syncs no message, and afterwards restarts as it was."""
        self._restart(syncs=False)
        yield
        self._restart(syncs=True)

    def _restart(self, *, syncs):
        self.stop()
        self._syncs = syncs
        self.start()

    def _config(self):
        config = super()._config()
        return config if self._syncs else config.replace(", sync_interval: always", "")
