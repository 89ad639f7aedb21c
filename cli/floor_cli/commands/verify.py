import argparse

import uvloop

from floor_cli.render.output import plural, print_json, say
from floor_cli.replaying import configure, open_log, replay_progress
from floor_projections.engine.verify import Verified, verify
from floor_store.read import read_head

__all__ = ["configure", "run"]


def run(args: argparse.Namespace) -> int:
    found = uvloop.run(_verify(args))
    agrees = not found.differences and not found.skipped
    if args.json:
        differences = [difference._asdict() for difference in found.differences]
        print_json({"ok": agrees, **found._asdict(), "differences": differences})
    elif agrees:
        say(f"The projections agree with a replay of {plural(found.position, 'record')}.")
    else:
        for name, rows, examples in found.differences:
            say(f"{name}: {plural(rows, 'row')} unlike the replay's, such as {examples[0]}")
        if found.skipped:
            say(f"Skipped by the projections: positions {found.skipped[:20]}")
        say("The log is what counts: `granite-floor rebuild` folds it afresh.")
    return 0 if agrees else 1


async def _verify(args: argparse.Namespace) -> Verified:
    async with open_log(args) as database, database.connection(None) as connection:
        with replay_progress(await read_head(connection)) as progress:
            return await verify(connection, progress)
