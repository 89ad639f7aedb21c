"""The faults. One that lasts is a context manager, and is over when its block ends."""

import asyncio
import signal
from contextlib import asynccontextmanager, suppress

from nats.js.errors import ServerError

from tests.faults.ledger import Item
from tests.support.events import event
from tests.support.floor import COMMAND, clean_environment

_AIM_SECONDS = 60


async def strike(rig, node, door, request, **effect):
    """Springs the node's trap at a statement of the append of one marked result.

    A bad event goes along, which makes the append a transaction of several statements.
    Returns the result, and its delivery, which may still be under way.
    """
    marked = rig.ledger.result(run_id=f"struck-{len(rig.ledger.made)}-")
    caught = node.to_database.trap(request, after=marked.event["run_id"].encode(), **effect)
    batch = [marked, Item("reject", event(persona="root"))]
    delivery = asyncio.create_task(rig.senders.deliver(door, batch))
    await asyncio.wait_for(caught, _AIM_SECONDS)
    return marked, delivery


@asynccontextmanager
async def down(server):
    """PostgreSQL or NATS after a kill -9."""
    server.kill()
    try:
        yield
    finally:
        await asyncio.to_thread(server.start)


@asynccontextmanager
async def killed(node):
    node.kill()
    yield
    await node.start()


@asynccontextmanager
async def stopped(node):
    await node.stop()
    assert node.floor.process.returncode == 0, node.floor.log_file.read_text()
    yield
    await node.start()


@asynccontextmanager
async def frozen(node):
    node.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        node.signal(signal.SIGCONT)


@asynccontextmanager
async def stalled(proxy):
    proxy.stall()
    try:
        yield
    finally:
        proxy.resume()


@asynccontextmanager
async def commit_reply_lost(node):
    caught = node.to_database.trap(b"COMMIT", lose="reply")
    yield
    caught.cancel()


@asynccontextmanager
async def consumer_deleted(rig):
    for consumer in await rig.consumers():
        # NATS 2.9 now and then reports that it could not remove the consumer's folder.
        with suppress(ServerError):
            await rig.senders.bus.jetstream().delete_consumer(consumer.stream_name, consumer.name)
    yield


@asynccontextmanager
async def read_only(rig):
    """The database answers reads and refuses writes, as a standby does."""

    async def set_to(value):
        await rig.sql(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        await rig.sql("SELECT pg_reload_conf()")

    await set_to("on")
    try:
        yield
    finally:
        await set_to("off")


@asynccontextmanager
async def command(*arguments):
    """Runs `granite-floor`, and ends it with kill -9 if it outlasts the block."""
    process = await asyncio.create_subprocess_exec(
        *COMMAND,
        *map(str, arguments),
        env=clean_environment(),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def run(*arguments):
    """The command's exit status, and all that it printed."""
    async with command(*arguments) as process:
        output, _ = await process.communicate()
        return process.returncode, output.decode()
