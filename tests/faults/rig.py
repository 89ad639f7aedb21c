"""Real processes under load, each behind proxies of its own, and the verdict on them."""

import asyncio
import signal
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

import asyncpg
import nats

from floor_contract.addresses import STREAM
from tests.faults.checker import Holdings, violations
from tests.faults.ledger import Ledger, key_of
from tests.faults.senders import Senders
from tests.support.floor import Floor, start_afresh
from tests.support.programs import Nats, free_port
from tests.support.proxy import Proxy
from tests.support.waiting import until

ACK_WAIT = 1
IMPATIENT = ["--nats-ack-wait", ACK_WAIT, "--frozen-seconds", 2]


class Node:
    """One `serve`, on a port that it keeps. Its calls leave the event loop free for the proxies."""

    def __init__(self, arguments, log_file, env, launch):
        self.floor = Floor([*arguments, "--port", free_port()], log_file, env, launch)
        self.to_database = self.to_bus = None

    async def start(self):
        await asyncio.to_thread(self.floor.start)

    def signal(self, number):
        self.floor.process.send_signal(number)

    def kill(self):
        self.floor.process.kill()
        self.floor.process.wait()

    async def stop(self):
        if self.floor.process:
            self.signal(signal.SIGCONT)
            await asyncio.to_thread(self.floor.stop)

    async def get(self, route, **params):
        return await asyncio.to_thread(self.floor.get, route, **params)

    async def status_of(self, route):
        return (await asyncio.to_thread(self.floor.request, "GET", route)).status

    async def health_once(self, condition, what):
        async def met():
            health = await self.get("health")
            return condition(health) and health

        return await until(met, what)


class Rig:
    """The first node is the one that senders talk to."""

    def __init__(self, stack, folder, seed, launch):
        self.stack, self.folder, self.seed, self.launch = stack, folder, seed, launch
        self.ledger = Ledger()
        self.nodes = []
        self.postgres = self.database_url = self.nats = self.senders = None

    def add(self, *arguments, env=None):
        node = Node(arguments, self.folder / f"node-{len(self.nodes)}.log", env, self.launch)
        self.stack.push_async_callback(node.stop)
        self.nodes.append(node)
        return node

    async def add_behind_proxies(self, *arguments, env=None):
        to_database = await self.stack.enter_async_context(Proxy(self.postgres.socket))
        to_bus = await self.stack.enter_async_context(Proxy(self.nats.port))
        name = urlsplit(self.database_url).path
        database_url = f"postgresql://floor@127.0.0.1:{to_database.port}{name}?sslmode=disable"
        urls = ["--database-url", database_url, "--nats-url", f"nats://127.0.0.1:{to_bus.port}"]
        node = self.add(*urls, *IMPATIENT, *arguments, env=env)
        node.to_database, node.to_bus = to_database, to_bus
        return node

    async def begin(self, nats_urls, token=None):
        """Starts every node, and returns once all doors are in use."""
        await asyncio.gather(*(node.start() for node in self.nodes))
        for node in self.nodes:
            node.floor.token = token
        headers = {"Authorization": f"Bearer {token}"} if token else None
        urls = [node.floor.url for node in self.nodes]
        senders = Senders(self.ledger, urls, nats_urls, self.seed, headers)
        self.senders = await self.stack.enter_async_context(senders)
        self.senders.start()
        await self.senders.all_is_well()

    async def sql(self, query, *values):
        connection = await asyncpg.connect(self.database_url)
        try:
            return await connection.fetchval(query, *values)
        finally:
            await connection.close()

    async def holds(self, item):
        query = "SELECT EXISTS (SELECT FROM floor.log WHERE run_id = $1 AND case_id = $2)"
        return await self.sql(query, *key_of(item.event))

    async def consumers(self):
        with suppress(nats.errors.Error, TimeoutError):
            return await self.senders.bus.jetstream(timeout=2).consumers_info(STREAM)
        return []

    async def quiet(self):
        """Stops the senders, and waits until the bus itself says that it is empty."""

        async def drained():
            with suppress(nats.errors.Error, TimeoutError):
                stream = await self.senders.bus.jetstream(timeout=2).stream_info(STREAM)
                return stream.state.messages == 0

        await self.senders.stop()
        await until(drained, "the backlog to drain with no one's help")

    async def violations(self):
        return violations(self.ledger, await self.holdings())

    async def holdings(self):
        await self.quiet()
        for node in reversed(self.nodes):
            health = await node.health_once(_is_well, f"health to be ok in {node.floor.log_file}")
        log, after = [], 0
        while page := (await node.get("events", after=after, limit=10_000))["events"]:
            log += page
            after = page[-1]["position"]
        tools, runs = (await node.get("tools"))["tools_summary"], (await node.get("runs"))["runs"]
        return Holdings(log, tools, runs, health)


def _is_well(health):
    return health["status"] == "ok" and health["projections"]["lag"] == 0


@asynccontextmanager
async def bare_rig(folder, seed=1, launch=start_afresh):
    async with AsyncExitStack() as stack:
        yield Rig(stack, folder, seed, launch)


@asynccontextmanager
async def busy_rig(folder, postgres, roles, *arguments, seed=1, env=None, launch=start_afresh):
    """A node for each role, on a new database and a new NATS, with senders at work."""
    async with bare_rig(folder, seed, launch) as rig:
        rig.postgres, rig.database_url = postgres, postgres.create_database()
        rig.nats = rig.stack.enter_context(Nats(folder))
        for role in roles:
            await rig.add_behind_proxies("--role", role, *arguments, env=env)
        await rig.begin([rig.nats.url])
        yield rig
