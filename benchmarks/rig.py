"""One PostgreSQL and one NATS, set up as `serve` sets up its own, for us and the peers alike."""

import asyncio
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg

from benchmarks.peers.table import CREATE
from tests.support.events import event
from tests.support.floor import Floor
from tests.support.programs import Nats, Postgres


class Rig:
    def __init__(self, folder, postgres, nats):
        self.folder, self.postgres, self.nats = folder, postgres, nats

    @contextmanager
    def database(self):
        """An empty database. No work left from the last one lands on its time."""
        url = self.postgres.create_database()
        self.postgres.execute("CHECKPOINT")
        try:
            yield url
        finally:
            self.postgres.execute(f"DROP DATABASE {urlsplit(url).path[1:]} WITH (FORCE)")

    @contextmanager
    def floor(self):
        with self.database() as url:
            arguments = ["--database-url", url, "--nats-url", self.nats.url]
            floor = Floor(arguments, self.folder / "serve.log")
            floor.database_url = url
            try:
                yield floor.start()
            finally:
                floor.stop()

    @contextmanager
    def peer_table(self):
        with self.database() as url:
            self.postgres.execute(CREATE, url)
            yield url

    @contextmanager
    def peer(self, name, *arguments):
        """Starts a peer on an empty table, and gives it once it has said that it is ready."""
        with self.peer_table() as url:
            command = [sys.executable, "-m", f"benchmarks.peers.{name}", url, *map(str, arguments)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                try:
                    assert process.stdout.readline() == "ready\n"
                    process.database_url = url
                    yield process
                finally:
                    process.kill()


@contextmanager
def rig():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Postgres(folder / "postgres") as postgres, Nats(folder / "nats") as nats:
            yield Rig(folder, postgres, nats)


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def appended(floor, count):
    """Returns once the log holds `count` events."""
    async with connected(floor.database_url) as connection, asyncio.timeout(900):
        while await connection.fetchval("SELECT position FROM floor.head") < count:
            await asyncio.sleep(0.02)


def aside():
    """A result that changes no verdict, but keeps a remembered answer from serving."""
    return event(repo="plug-00", branch="news", model="news", run_id=uuid4().hex)


def read_afresh(floor, route, news=None):
    """The milliseconds for the first answer once the views show `news`."""
    floor.send(news or [aside()])
    floor.settle()
    started = time.perf_counter()
    assert floor.request("GET", route).status == 200
    return (time.perf_counter() - started) * 1_000


def retract(floor, run_id):
    """The milliseconds until the views show a retraction, which is then undone."""
    floor.settle()
    started = time.perf_counter()
    assert floor.post(f"runs/{run_id}/retract", {"reason": "measuring"}).status == 200
    floor.settle()
    seconds = time.perf_counter() - started
    floor.post(f"runs/{run_id}/restore", {})
    return seconds * 1_000


def side_by_side(turns, measure, floors):
    """The median of `measure` on each floor."""
    taken = [[measure(floor) for floor in floors] for _ in range(turns)]
    return map(median, zip(*taken, strict=True))


def check_rollups(floor, count):
    assert sum(row["total"] for row in floor.get("models")["models"]) == count


def medians(rounds, **measures):
    """Each measure's median. They take turns, so that a slow spell of the machine hits all."""
    taken = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: median(each[name] for each in taken) for name in measures}
