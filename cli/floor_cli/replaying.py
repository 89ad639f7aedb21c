"""What `rebuild` and `verify` share: finding the database, and showing how far a replay is."""

import argparse
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from floor_api.settings import Storage
from floor_cli.gc_tuning import rarely_collecting
from floor_cli.local import default_data_dir, local_database
from floor_cli.logs import configure_logs
from floor_cli.options import add_json
from floor_cli.options.server import add_flags, from_flags
from floor_cli.render.output import progress
from floor_contract.errors import BadInput
from floor_projections.engine.rebuild import Progress
from floor_store.database import Database
from floor_store.migrate import migrate


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags(Storage, parser)
    add_json(parser)


@asynccontextmanager
async def open_log(args: argparse.Namespace) -> AsyncIterator[Database]:
    configure_logs("warning")
    storage = from_flags(Storage, args)
    # A flag outranks a variable, even the other flag's.
    url = None if args.data_dir and not args.database_url else storage.database_url
    async with AsyncExitStack() as stack:
        stack.enter_context(rarely_collecting())
        folder = storage.data_dir or default_data_dir()
        url = url or await stack.enter_async_context(local_database(folder))
        database = await stack.enter_async_context(Database(url, 2, synchronous_commit="local"))
        async with database.connection(None) as connection:
            if not await connection.fetchval("SELECT to_regclass('floor.log')::text"):
                raise BadInput("that database holds no log; give the one that `serve` uses")
            await migrate(connection)
        yield database


@contextmanager
def replay_progress(total: int) -> Iterator[Progress]:
    with progress("Replaying", total) as advance:
        shown = 0

        def reached(position: int) -> None:
            nonlocal shown
            advance(position - shown)
            shown = position

        yield reached
