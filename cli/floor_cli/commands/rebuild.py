import argparse

import uvloop

from floor_cli.render.output import plural, print_json, say, warn
from floor_cli.replaying import configure, open_log, replay_progress
from floor_projections.engine.rebuild import rebuild
from floor_projections.views.counters import troubles
from floor_store.read import read_head

__all__ = ["configure", "run"]


def run(args: argparse.Namespace) -> int:
    records, skipped = uvloop.run(_rebuild(args))
    if args.json:
        print_json({"records": records, "skipped": skipped})
    else:
        say(f"Rebuilt the projections from {plural(records, 'record')}.")
    if skipped:
        warn(f"{plural(skipped, 'record')} broke a fold, and had to be skipped")
    return 1 if skipped else 0


async def _rebuild(args: argparse.Namespace) -> tuple[int, int]:
    async with open_log(args) as database, database.connection(None) as connection:
        with replay_progress(await read_head(connection)) as progress:
            records = await rebuild(connection, progress)
        return records, (await troubles(connection)).skipped
