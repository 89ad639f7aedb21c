"""Random mixes of faults, for as long as asked: `python -m tests.faults.chaos --minutes 5`.

A seed fixes the faults, their order and their lengths. What each one interrupts is up to timing.
"""

import argparse
import asyncio
import random
import shutil
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from tests.faults import faults
from tests.faults.rig import busy_rig
from tests.support.programs import Postgres

_LAYOUTS = (["all"], ["api", "ingest"], ["all", "all"], ["api", "ingest", "ingest"])
_MIXES_A_ROUND = 4
_SIZE = "SELECT pg_database_size(current_database())"
# Room for rows that no vacuum has reached yet, and for the tables of a killed rebuild.
_BYTES_AN_EVENT, _BYTES_BESIDES = 8_000, 4_000_000


def _menu(rig):
    """For each part of the rig, the faults that it can suffer, one at a time."""

    def of_node(name, node):
        return {
            f"{name} killed": lambda: faults.killed(node),
            f"{name} stopped": lambda: faults.stopped(node),
            f"{name} frozen": lambda: faults.frozen(node),
            f"{name} cut off from PostgreSQL": lambda: faults.stalled(node.to_database),
            f"{name} cut off from NATS": lambda: faults.stalled(node.to_bus),
            f"{name} loses a commit's reply": lambda: faults.commit_reply_lost(node),
        }

    return [
        *(of_node(f"node {number}", node) for number, node in enumerate(rig.nodes)),
        {"rebuild killed": lambda: faults.command("rebuild", "--database-url", rig.database_url)},
        {
            "NATS killed": lambda: faults.down(rig.nats),
            "consumer deleted": lambda: faults.consumer_deleted(rig),
        },
        {
            "PostgreSQL killed": lambda: faults.down(rig.postgres),
            "PostgreSQL read-only": lambda: faults.read_only(rig),
        },
    ]


async def one_round(folder, postgres, seed, mixes=_MIXES_A_ROUND):
    """Gives the violations."""
    rng = random.Random(seed)
    roles = rng.choice(_LAYOUTS)
    print(f"seed {seed}: {' + '.join(roles)}", flush=True)
    async with busy_rig(folder, postgres, roles, seed=seed) as rig:
        menu, size_at_first = _menu(rig), await rig.sql(_SIZE)
        for _ in range(mixes):
            # In the menu's order, so that the servers are back before a node has to start.
            parts = sorted(rng.sample(range(len(menu)), rng.randint(1, 3)))
            mix = [rng.choice(list(menu[part].items())) for part in parts]
            print("   ", "; ".join(name for name, _ in mix), flush=True)
            async with AsyncExitStack() as stack:
                for _, fault in mix:
                    await stack.enter_async_context(fault())
                    await asyncio.sleep(rng.uniform(0, 0.3))
                await asyncio.sleep(rng.uniform(0, 3))
            await rig.senders.all_is_well()
        found = await rig.violations()
        stored, size = len(rig.ledger.acknowledged), await rig.sql(_SIZE)
        grown = size - size_at_first
        if grown > stored * _BYTES_AN_EVENT + _BYTES_BESIDES:
            found.append(f"size: the database grew by {grown:,} bytes for {stored:,} events")
        status, output = await faults.run("verify", "--database-url", rig.database_url)
        if status:
            found.append(f"verify: {output}")
        print(
            f"    {stored:,} acknowledged; the database grew by {grown / 1e6:.1f} MB "
            f"to {size / 1e6:.1f} MB; {len(found)} violations"
        )
        return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    args = parser.parse_args()
    end = time.monotonic() + 60 * args.minutes
    seed = args.seed
    while True:
        folder = Path(tempfile.mkdtemp(prefix="granite-floor-chaos-"))
        try:
            with Postgres(folder) as postgres:
                found = asyncio.run(one_round(folder, postgres, seed))
        except AssertionError as error:
            found = [str(error)]
        if found:
            print(*found, f"Data and logs: {folder}. Again: make chaos SEED={seed}", sep="\n")
            return 1
        shutil.rmtree(folder)
        if time.monotonic() > end:
            print(f"Every promise held, for seeds {args.seed} to {seed}.")
            return 0
        seed += 1


if __name__ == "__main__":
    sys.exit(main())
