"""A process dies, freezes or loses a reply at the worst moment."""

import asyncio
import json
import signal

import asyncpg
import pytest

from floor_contract.addresses import STREAM
from floor_ingest.bus import Bus, BusSettings
from tests.faults import faults
from tests.support.events import event
from tests.support.programs import Nats
from tests.support.waiting import until

pytestmark = pytest.mark.server


@pytest.mark.parametrize(("lose", "committed"), [("request", False), ("reply", True)])
async def test_an_ingester_killed_on_either_side_of_its_commit_counts_all_once(
    start_rig, lose, committed
):
    rig = await start_rig(["api", "ingest"])
    ingester = rig.nodes[1]
    marked, delivery = await faults.strike(
        rig, ingester, "nats", b"COMMIT", lose=lose, action=ingester.kill
    )
    assert await delivery == "ack"
    assert await rig.holds(marked) == committed
    assert (await rig.consumers())[0].num_ack_pending > 0
    await ingester.start()
    assert await rig.violations() == []
    assert not rig.ledger.doubtful


async def test_a_commit_whose_reply_is_lost_counts_once(start_rig):
    rig = await start_rig(["all"])
    node = rig.nodes[0]
    for door in ("bulk", "nats"):
        marked, delivery = await faults.strike(rig, node, door, b"COMMIT", lose="reply")
        assert await rig.holds(marked)
        await delivery
        await rig.senders.all_is_well()

    # A lone new event commits in a single statement, with no COMMIT to aim at.
    await rig.quiet()
    lone = rig.ledger.result(run_id="lone")
    caught = node.to_database.trap(b'"lone"', lose="reply")
    assert await rig.senders.deliver("message", [lone]) in (200, 202)
    assert caught.done()
    assert await rig.violations() == []
    assert not rig.ledger.doubtful


async def test_two_ingesters_racing_on_the_same_events_store_each_once(start_rig):
    rig = await start_rig(["all", "ingest"])
    for _ in range(10):
        batch = [rig.ledger.result() for _ in range(20)]
        copies = [batch, batch[::-1], batch[5:], batch[:9]]
        await asyncio.gather(
            *(rig.senders.deliver(door, copy) for door in ("nats", "bulk") for copy in copies)
        )

    # One sits on its messages past the ack wait, so that the other is given the same ones.
    async def redelivered():
        (consumer,) = await rig.consumers()
        return consumer.delivered.consumer_seq > consumer.delivered.stream_seq

    async with faults.stalled(rig.nodes[1].to_database):
        await until(redelivered, "a redelivery")
    assert await rig.violations() == []
    assert not rig.ledger.doubtful


@pytest.mark.parametrize("statement", [b"SAVEPOINT", b"COPY "])
async def test_a_frozen_holder_of_the_head_lock_loses_it(start_rig, statement):
    rig = await start_rig(["api", "ingest"])
    ingester = rig.nodes[1]
    # After a savepoint its session is idle; halfway through a COPY it is active.
    marked, delivery = await faults.strike(
        rig, ingester, "nats", statement, action=lambda: ingester.signal(signal.SIGSTOP)
    )
    with pytest.raises(asyncpg.LockNotAvailableError):
        await rig.sql("SELECT FROM floor.head FOR UPDATE NOWAIT")
    await rig.senders.hear(("message", 200), times=5)
    assert not await rig.holds(marked)
    ingester.signal(signal.SIGCONT)
    await delivery
    assert await rig.violations() == []


async def test_a_rebuild_killed_under_load_harms_nothing_and_the_next_one_works(start_rig):
    rig = await start_rig(["all"])
    node = rig.nodes[0]
    await rig.senders.deliver("bulk", [rig.ledger.result() for _ in range(2000)])
    where = ["--database-url", node.floor.arguments[1]]
    for moment in (b"CREATE SCHEMA", b"UPDATE checkpoint", b"UPDATE refreshes", b"RENAME TO"):
        async with faults.command("rebuild", *where) as rebuild:
            caught = node.to_database.trap(moment, lose="reply", action=rebuild.kill)
            await asyncio.wait_for(caught, 60)
            assert await rebuild.wait() == -signal.SIGKILL
        await rig.senders.all_is_well()
    for name in ("rebuild", "verify"):
        status, output = await faults.run(name, *where)
        assert status == 0, output
    assert await rig.violations() == []
    assert not rig.ledger.answers["read", 503]


async def test_freeing_the_streams_space_spares_what_is_not_yet_acknowledged(tmp_path):
    with Nats(tmp_path) as server:
        bus = Bus(BusSettings(server.url))
        await bus.connect(60)
        name = (await bus.ensure()).name
        for _ in range(5):
            await bus.publish(b"{}", {})
        held = await (await bus.client.jetstream().pull_subscribe_bind(name, STREAM)).fetch(5)
        await held[0].ack_sync()
        await bus.purge_through(1)
        assert await bus.pending() == 4
        await bus.close()


async def test_a_message_that_nats_gave_up_on_still_reaches_the_log(start_floor):
    floor = start_floor("--role", "api")
    bus = Bus(BusSettings(floor.nats_url))
    await bus.connect(60)
    name = (await bus.ensure()).name
    for _ in range(3):
        await bus.publish(json.dumps(event()).encode(), {})
    pull = await bus.client.jetstream().pull_subscribe_bind(name, STREAM)
    await (await pull.fetch(1))[0].term()
    await bus.close()
    start_floor("--role", "ingest", database_url=floor.database_url, nats_url=floor.nats_url)
    await until(lambda: floor.get("health")["events_total"] == 3, "all three events")
    assert floor.get("health")["duplicates_total"] == 0
