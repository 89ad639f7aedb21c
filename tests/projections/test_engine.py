"""What the engine promises of order, of undoing, and of views that cannot move."""

import asyncio
import json
import time

import asyncpg

from floor_api.reader import Reader
from floor_contract.event_parsing import parse_event
from floor_contract.times import DAY, SECOND, format_time, now
from floor_projections.engine.folding import in_thread
from floor_projections.engine.follower import Follower
from floor_projections.engine.rebuild import prepare
from floor_store.database import Database
from floor_store.deliveries import Appended
from floor_store.migrate import migrate
from tests.support.events import event


def catalog(record_id, at, tools):
    head = {"record_kind": "granite-floor.catalog.v1", "record_id": record_id}
    return head | {"recorded_at": format_time(at), "body": {"repo": "fast", "tools": tools}}


def test_a_catalog_from_the_future_does_not_outlast_the_next(shared_floor):
    shared_floor.send([catalog("early", now() + 900 * DAY, ["hidden"])], "records")
    shared_floor.send([catalog("later", now(), ["shown"])], "records")
    assert [t["tool"] for t in shared_floor.get("milestone", repo="fast")["tools"]] == ["shown"]


def test_results_from_a_fast_clock_keep_their_order_within_a_batch(shared_floor, repo):
    outcomes = ["pass", "fail", "fail", "pass", "fail", "pass", "pass", "fail"]
    results = [
        event(repo=repo, case_id="c", run_id=f"r{n}", outcome=outcome)
        | {"timestamp": format_time(now() + DAY + n * SECOND)}
        for n, outcome in enumerate(outcomes)
    ]
    shared_floor.send(results[::-1])
    (case,) = shared_floor.get("cases", repo=repo)["cases"]
    assert [result["outcome"] for result in case["results"]] == outcomes


def test_undoing_a_ci_run_or_naming_a_branch_reads_no_wild_event(floor, postgres):
    floor.send([event(mode="wild"), event(run_id="gone"), event(run_id="side", branch="dev")])
    floor.settle()
    postgres.execute("UPDATE floor.log SET body = 'x' WHERE mode = 'wild'", floor.database_url)
    floor.post("runs/gone/retract", {"reason": "wrong build"})
    repo, tool = event()["repo"], event()["tool"]
    floor.request("PUT", f"catalog/{repo}", {"tools": [tool], "branch": "dev"})
    assert [row["total"] for row in floor.get("tools")["tools_summary"]] == [1, 1]
    assert [row["total"] for row in floor.get("milestone")["tools"]] == [1]
    assert floor.get("health")["status"] == "ok"


def test_a_rebuild_skips_a_record_that_it_cannot_read(floor, cli, postgres):
    floor.send([catalog("spoilt", now(), ["t"])], "records")
    floor.send([event()])
    floor.settle()
    postgres.execute("UPDATE floor.log SET body = '[' WHERE position = 1", floor.database_url)
    cli("rebuild", "--database-url", floor.database_url)
    health = floor.get("health")
    assert (health["events_total"], health["projections"]["errors"]) == (1, 1)


async def test_while_the_views_are_stuck_writes_get_202_and_reads_say_what_they_lack(floor):
    connection = await asyncpg.connect(floor.database_url)
    try:
        await connection.execute("BEGIN; SELECT FROM floor_views.checkpoint FOR UPDATE")
        floor.post("events", event(run_id="held"))
        reply = floor.request("GET", "tools")
        assert (reply.json["tools_summary"], reply.headers["Granite-Floor-Lag"]) == ([], "1")
        assert floor.post("events", event()).status == 202
        assert floor.request("GET", "gate", run="held").status == 503
        assert floor.request("GET", "runs/held").status == 503
        assert floor.post("runs/held/retract", {"reason": "wrong"}).status == 503
        assert floor.get("health")["status"] == "degraded"
    finally:
        await connection.close()
    assert floor.settle()["events_total"] == 2
    assert "Granite-Floor-Lag" not in floor.request("GET", "tools").headers


async def test_a_long_fold_is_not_taken_for_a_frozen_process(postgres):
    database = Database(postgres.create_database(), frozen_seconds=2)
    async with database, database.connection() as connection, connection.transaction():
        await in_thread(connection, time.sleep, 2.5)
        assert await connection.fetchval("SELECT 1") == 1


async def test_a_reader_does_not_wait_for_ever_on_a_follower_that_cannot_connect(
    postgres, monkeypatch
):
    monkeypatch.setattr("floor_api.reader.STUCK_SECONDS", 0.1)
    async with Database(postgres.create_database()) as database:
        async with database.connection() as connection:
            await migrate(connection)
            await prepare(connection)
            await connection.execute("UPDATE floor.head SET position = 3")
        assert (await Reader(database, database, Follower(database)).catch_up())[1] == 3


async def test_records_in_hand_are_not_folded_once_the_database_has_been_away(postgres):
    url = postgres.create_database()
    async with Database(url) as database:
        follower = Follower(database)
        follower.hand(Appended(["stored"], [parse_event(json.dumps(event()).encode())], 1))
        following = asyncio.create_task(follower.run())  # It fails until the tables exist.
        while not follower.problem:
            await asyncio.sleep(0.01)
        following.cancel()
        assert follower._take_handed(0) is None
