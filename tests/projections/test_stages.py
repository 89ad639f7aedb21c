"""The follower and the refresher's two stages may take their steps in any order."""

import random
import re

import pytest

from floor_projections.engine.advance import advance, refresh, settle
from floor_projections.engine.rebuild import replay, scratch
from floor_projections.folds import dirt, results
from floor_projections.tables import SCHEMA
from floor_store.database import Database
from floor_store.read import read_head
from tests.projections.conftest import at
from tests.projections.stories import Story
from tests.support.events import event

TABLES = set(re.findall(r"CREATE TABLE (\w+)", SCHEMA)) - {"checkpoint", "refreshes"}


async def assert_same_tables(connection, one, other):
    for table in TABLES:
        sql = f"SELECT ARRAY(SELECT its::text FROM {{}}.{table} AS its ORDER BY 1)"
        found = await connection.fetchval(sql.format(one))
        assert found == await connection.fetchval(sql.format(other)), table


@pytest.mark.parametrize("seed", range(3))
async def test_small_steps_in_any_order_end_as_one_replay_does(floor, monkeypatch, seed):
    chance = random.Random(seed)
    for repo in "ab":
        floor.send(Story(chance, repo, repo, 14).records, "records")
    async with Database(floor.database_url) as database, database.connection(None) as connection:
        head, position = await read_head(connection), 0
        async with scratch(connection, "once", "test"), scratch(connection, "steps", "test"):
            await replay(connection, "once", head)
            for name in ("_BREAK_DOWN", "_TAKE"):
                sql = getattr(dirt, name).replace(str(dirt.RESULTS_A_STEP), "8")
                monkeypatch.setattr(dirt, name, sql)
            monkeypatch.setattr(results, "RESULTS_A_STEP", 8)
            while position < head:
                upto = min(head, position + chance.randint(1, 25))
                position = await advance(connection, "steps", upto)
                for stage in chance.choices(["count", "judge"], k=chance.randint(0, 4)):
                    await refresh(connection, "steps", stage, chance.choice(["", "a", "b"]))
            await settle(connection, "steps")
            await assert_same_tables(connection, "steps", "once")


async def test_a_steady_sender_does_not_put_off_judging_for_ever(floor):
    floor.send(event(run_id=f"r{n}", job="j", run_planned=1, timestamp=at(n)) for n in range(12))
    async with (
        Database(floor.database_url) as database,
        database.connection(None) as connection,
        scratch(connection, "steps", "test"),
    ):
        for position in range(1, 13):
            await advance(connection, "steps", position)
            await refresh(connection, "steps", "judge")
            await refresh(connection, "steps", "count")
        assert await connection.fetchval("SELECT min(since) FROM steps.dirty") == 12
