"""The checker can fail: on a floor that is broken on purpose, and on each kind of damage."""

import os
import sys
from copy import deepcopy

from tests.faults.checker import violations

# Python runs this as it starts. It makes every append answer before it has committed, and
# takes away the look at the receipts that would fetch such a message again.
ACK_BEFORE_COMMIT = """
import asyncio
from floor_ingest.appender import Appender
from floor_ingest.consumer import Consumer

submit = Appender.submit

def hasty(self, deliveries):
    done = submit(self, deliveries)
    if not any(delivery.source == "nats" for delivery in deliveries):
        return done
    early = asyncio.get_running_loop().create_future()
    early.set_result([])
    return early

Appender.submit = hasty
Consumer._fetch_dropped = lambda *_: asyncio.sleep(0)
"""


# This one makes a process read its views without waiting for them.
READ_WITHOUT_WAITING = """
from floor_api.reader import Reader

async def hasty(self, repo=None):
    return await self.stamp(), 0

Reader.catch_up = hasty
"""


def patched(folder, patch):
    (folder / "sitecustomize.py").write_text(patch)
    return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


async def test_a_200_that_another_process_does_not_show_is_caught(start_rig, tmp_path):
    rig = await start_rig(["api", "ingest"], env=patched(tmp_path, READ_WITHOUT_WAITING))
    await rig.senders.hear(("witness", 200), times=5)
    assert any(found.startswith("elsewhere:") for found in rig.ledger.broken_promises)


async def test_an_ack_before_the_commit_is_caught(start_rig, tmp_path):
    rig = await start_rig(["api", "ingest"], env=patched(tmp_path, ACK_BEFORE_COMMIT))
    ingester = rig.nodes[1]
    ingester.to_database.stall()
    for _ in range(2):  # The proxy may yet deliver the first; the second never leaves the process.
        await rig.senders.deliver("nats", [rig.ledger.result()])
        await rig.quiet()
    ingester.kill()
    ingester.to_database.resume()
    await ingester.start()
    assert any(found.startswith("lost:") for found in await rig.violations())


def _bump(row, name):
    row[name] += 1


DAMAGE = [
    ("lost", lambda held: held.log.pop()),
    ("repeated", lambda held: held.log.append(held.log[0] | {"position": len(held.log) + 1})),
    ("gap", lambda held: _bump(held.log[-1], "position")),
    ("altered", lambda held: _bump(held.log[0]["event"], "latency_ms")),
    ("rollups", lambda held: _bump(held.tools[0], "passed")),
    ("rollups", lambda held: _bump(held.tools[0]["latency_ms"], "mean")),
    ("rollups", lambda held: held.tools.pop()),
    ("runs", lambda held: _bump(held.runs[0], "total")),
    ("counters", lambda held: _bump(held.health, "events_total")),
    ("counters", lambda held: _bump(held.health, "duplicates_total")),
    ("counters", lambda held: _bump(held.health, "conflicts_total")),
    ("counters", lambda held: _bump(held.health, "rejected_total")),
]


async def test_every_kind_of_damage_is_caught(start_rig):
    rig = await start_rig(["all"])
    sound = await rig.holdings()
    assert violations(rig.ledger, sound) == []
    for kind, damage in DAMAGE:
        held = deepcopy(sound)
        damage(held)
        assert any(found.startswith(f"{kind}:") for found in violations(rig.ledger, held)), kind
