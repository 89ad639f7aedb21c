"""PostgreSQL or NATS is away, full, or refuses what it is given."""

import asyncio
import json
import signal
import time

import nats

from floor_contract.addresses import STREAM, SUBJECT
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.record import new_record
from tests.faults import faults
from tests.faults.rig import ACK_WAIT
from tests.support.events import event
from tests.support.programs import Nats
from tests.support.waiting import until


async def test_with_the_database_down_past_the_ack_wait_posts_queue_and_reads_say_so(start_rig):
    rig = await start_rig(["all"])
    node = rig.nodes[0]
    async with faults.down(rig.postgres):
        overdue = time.monotonic() + 2 * ACK_WAIT
        await rig.senders.hear(("message", 202), ("bulk", 202), ("nats", "ack"), ("read", 503))
        health = await node.get("health")
        assert (health["status"], health["database"]["connected"]) == ("degraded", False)
        assert await node.status_of("/healthz") == 503
        # The bus carries only events, so anything else must be refused and not lost there.
        catalog = new_record(CATALOG_KIND, {"repo": "r", "tools": ["t"]}, "id", 0)
        assert (await asyncio.to_thread(node.floor.post, "records", [catalog])).status == 503
        await until(lambda: time.monotonic() > overdue, "the ack wait to pass")
    await rig.senders.all_is_well()
    assert await rig.violations() == []
    assert not rig.ledger.doubtful


async def test_with_the_bus_down_http_stores_and_with_both_down_it_refuses(start_rig):
    rig = await start_rig(["all"])
    node = rig.nodes[0]
    async with faults.down(rig.nats):
        health = await node.health_once(lambda h: not h["bus"]["connected"], "NATS to be missed")
        assert health["status"] == "degraded"
        await rig.senders.hear(("message", 200), ("bulk", 200))
        async with faults.down(rig.postgres):
            await rig.senders.hear(("message", 503), ("bulk", 503))
        await rig.senders.hear(("message", 200), ("bulk", 200))
    await rig.senders.all_is_well()
    assert await rig.violations() == []


async def test_a_deleted_consumer_or_stream_comes_back_and_counts_stay_exact(start_rig):
    rig = await start_rig(["all"])
    streams = rig.senders.bus.jetstream()
    await streams.delete_consumer(STREAM, (await rig.consumers())[0].name)
    await rig.senders.all_is_well()

    # What a stream holds goes with it, so only HTTP is at work at that instant.
    await rig.quiet()
    rig.senders.start(["message", "bulk"])
    await streams.delete_stream(STREAM)
    await rig.senders.hear(("message", 200), ("bulk", 200))
    await rig.senders.stop()
    rig.senders.start()
    await rig.senders.hear(("nats", "ack"), times=30)
    assert await rig.violations() == []
    assert not rig.ledger.doubtful


async def test_a_full_stream_and_a_read_only_database_refuse_senders_and_drop_nothing(start_rig):
    rig = await start_rig(["all"], "--nats-max-bytes", 300_000)
    async with faults.read_only(rig):
        await rig.senders.hear(("message", 202), ("read", 200))
        await rig.senders.hear(("nats", "refused"), ("bulk", 503), ("message", 503))
        assert (await rig.nodes[0].get("health"))["status"] == "degraded"
    await rig.senders.all_is_well()
    assert await rig.violations() == []


async def poisoned_batch(rig, table):
    """Makes the table refuse one run, and sends an event of it between two others."""
    await rig.sql(f"ALTER TABLE {table} ADD CONSTRAINT poison CHECK (run_id <> 'poison')")
    batch = [rig.ledger.result(run_id=name) for name in ("before", "poison", "after")]
    await rig.senders.deliver("nats", batch)
    health = await rig.nodes[0].health_once(lambda h: h["status"] != "ok", "health to show it")
    await rig.senders.all_is_well()
    runs = {run["run_id"] for run in (await rig.nodes[0].get("runs"))["runs"]}
    assert runs & {"before", "poison", "after"} == {"before", "after"}
    return health


async def test_an_event_that_breaks_the_append_waits_while_the_rest_go_on(start_rig):
    rig = await start_rig(["all"])
    assert (await poisoned_batch(rig, "floor.log"))["database"]["set_aside"] == 1
    await rig.sql("ALTER TABLE floor.log DROP CONSTRAINT poison")
    assert await rig.violations() == []


async def test_an_event_that_breaks_a_fold_is_skipped_until_a_rebuild(start_rig):
    rig = await start_rig(["all"])
    assert (await poisoned_batch(rig, "floor_views.slices"))["projections"]["errors"] == 1
    status, output = await faults.run("rebuild", "--database-url", rig.database_url)
    assert status == 0, output
    assert await rig.violations() == []


async def test_a_bus_that_throws_the_floor_out_is_joined_again(start_floor, tmp_path):
    with Nats(tmp_path, token="first") as bus:
        floor = start_floor(nats_url=bus.url)
        config = bus.folder / "nats.conf"
        for old, new, status in (("first", "second", "degraded"), ("second", "first", "ok")):
            config.write_text(config.read_text().replace(f'"{old}"', f'"{new}"'))
            bus.process.send_signal(signal.SIGHUP)
            await until(lambda status=status: floor.get("health")["status"] == status, status)
        sender = await nats.connect(bus.url)
        await sender.jetstream().publish(SUBJECT, json.dumps(event()).encode())
        await sender.close()
        assert floor.settle()["events_total"] == 1
