"""What the engine promises of order, of undoing, and of views that cannot move."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import asyncpg

from floor_api.reader import Reader
from floor_contract.event_parsing import parse_event
from floor_contract.times import DAY, SECOND, format_time, now
from floor_projections.engine.follower import Follower
from floor_projections.engine.rebuild import prepare
from floor_projections.engine.refresher import Refresher
from floor_projections.tables import in_thread
from floor_store.database import Database
from floor_store.deliveries import Appended
from floor_store.migrate import migrate
from tests.support.events import event
from tests.support.waiting import until


@asynccontextmanager
async def holding(floor, lock):
    connection = await asyncpg.connect(floor.database_url)
    try:
        await connection.execute(f"BEGIN; {lock}")
        yield connection
    finally:
        await connection.close()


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


def test_a_rebuild_skips_a_record_that_it_cannot_read_and_verify_says_so(floor, cli, postgres):
    floor.send([catalog("spoilt", now(), ["t"])], "records")
    floor.send([event()])
    floor.settle()
    postgres.execute("UPDATE floor.log SET body = '[' WHERE position = 1", floor.database_url)
    cli("rebuild", "--database-url", floor.database_url)
    health = floor.get("health")
    assert (health["events_total"], health["projections"]["errors"]) == (1, 1)
    done = cli("verify", "--database-url", floor.database_url, "--json")
    assert (done.returncode, json.loads(done.stdout)["skipped"]) == (1, [1])


async def test_while_the_views_are_stuck_writes_get_202_and_reads_say_what_they_lack(floor):
    async with holding(floor, "SELECT FROM floor_views.checkpoint FOR UPDATE"):
        floor.post("events", event(run_id="held"))
        reply = floor.request("GET", "tools")
        assert (reply.json["tools_summary"], reply.headers["Granite-Floor-Lag"]) == ([], "1")
        assert floor.post("events", event()).status == 202
        assert floor.request("GET", "gate", run="held").status == 503
        assert floor.request("GET", "runs/held").status == 503
        assert floor.post("runs/held/retract", {"reason": "wrong"}).status == 503
        assert floor.get("health")["status"] == "degraded"
    assert floor.settle()["events_total"] == 2
    assert "Granite-Floor-Lag" not in floor.request("GET", "tools").headers


def totals(floor, repo):
    reply = floor.request("GET", "tools", repo=repo)
    return [row["total"] for row in reply.json["tools_summary"]], reply.headers["Granite-Floor-Lag"]


async def test_while_a_repos_refresh_is_blocked_its_reads_wait_and_another_repos_answer(floor):
    floor.send([event(repo="slow", run_id=run) for run in ("kept", "undone")])
    floor.send([event(repo="other", run_id="base", case_id="c")])
    assert (totals(floor, "slow"), totals(floor, "other")) == (([2], None), ([1], None))
    lock = "SELECT FROM floor_views.cell_totals WHERE repo = 'slow' FOR UPDATE"
    async with holding(floor, lock) as holder:
        assert floor.post("runs/undone/retract", {"reason": "wrong build"}).status == 200
        waiting = asyncio.create_task(asyncio.to_thread(totals, floor, "slow"))
        blocked = "SELECT true FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        await until(lambda: holder.fetchval(blocked), "the refresher to reach the lock")

        assert totals(floor, "other") == ([1], None)
        floor.send([event(repo="other", run_id="head", case_id="c", branch="pr", outcome="fail")])
        (part,) = floor.get("gate", run="head")["parts"]
        assert [case["case_id"] for case in part["regressed"]] == ["c"]
        assert not waiting.done()
    assert await waiting == ([1], None)
    assert totals(floor, "other") == ([2], None)


async def test_figures_that_a_stuck_refresher_has_left_behind_say_so(floor):
    floor.send([event(repo="slow")])
    assert totals(floor, "slow") == ([1], None)
    async with holding(floor, "LOCK floor_views.refreshes IN EXCLUSIVE MODE"):
        floor.send([event(repo="slow", run_id="held")])
        assert totals(floor, "slow") == ([1], "1")
        assert floor.request("GET", "gate", run="held", min_milestone=0.5).status == 503
        assert floor.get("health")["status"] == "degraded"
    floor.settle()
    assert totals(floor, "slow") == ([2], None)


async def test_one_stuck_stage_is_not_hidden_by_the_others_steps(floor):
    floor.send([event(repo="slow")])
    floor.settle()
    async with holding(floor, "SELECT FROM floor_views.refreshes WHERE stage = 'judge' FOR UPDATE"):
        floor.send([event(repo="slow", run_id="held")])
        assert totals(floor, "slow") == ([2], "1")


def test_what_breaks_the_refresher_is_skipped_and_stops_only_its_repos_gate(floor, postgres, cli):
    poison = "ALTER TABLE floor_views.cell_totals ADD CHECK (tool <> 'poison')"
    postgres.execute(poison, floor.database_url)
    tools = [("hurt", "before"), ("hurt", "poison"), ("hurt", "after"), ("well", "any")]
    floor.send([event(repo=repo, run_id=repo, tool=tool) for repo, tool in tools])
    health = floor.settle()
    assert (health["status"], health["projections"]["errors"]) == ("degraded", 1)
    shown = {row["tool"] for row in floor.get("tools")["tools_summary"]}
    assert shown == {"before", "after", "any"}
    assert floor.request("GET", "gate", run="hurt").status == 503
    assert floor.get("gate", run="well")["pass"]

    assert cli("rebuild", "--database-url", floor.database_url).returncode == 0
    assert (floor.get("health")["status"], floor.get("gate", run="hurt")["pass"]) == ("ok", True)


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
        follower = Follower(database)
        reader = Reader(database, database, follower, Refresher(database, follower))
        assert (await reader.catch_up())[1] == 3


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
