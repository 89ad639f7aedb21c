"""The SQL in the manual works as it is written, for a role that may read nothing else."""

import asyncio
import re
import subprocess
from pathlib import Path

import asyncpg
import pytest

from floor_cli.local.programs import find_postgres
from tests.support.events import event
from tests.support.waiting import until

PAGE = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
MAKE_ROLE, FOR_PSQL, FOR_GRAFANA = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
# What Grafana's PostgreSQL data source puts in place of its macros.
MACROS = {
    "$__timeGroupAlias(time, '1d')": 'floor(extract(epoch from time)/86400)*86400 AS "time"',
    "$__timeFilter(time)": "time BETWEEN '2026-05-01T00:00:00Z' AND '2026-06-01T00:00:00Z'",
}


@pytest.fixture(scope="module")
def psql(shared_floor, postgres):
    """Runs SQL as the manual's role, and gives the lines that psql prints."""
    like = {"repo": "r", "tool": "t", "model": "m", "timestamp": "2026-05-24T12:00:00Z"}
    sent = [{"outcome": "fail"}, {}, {}, {}, {"timestamp": "2026-04-01T00:00:00Z"}]
    sent += [{"outcome": "fail", "run_id": "undone"}, {"outcome": "fail", "branch": "pr"}]
    shared_floor.send(event(**like | fields) for fields in sent)
    assert shared_floor.post("runs/undone/retract", {"reason": "wrong build"}).status == 200
    shared_floor.settle()
    postgres.execute(MAKE_ROLE, shared_floor.database_url)
    program = find_postgres(postgres.major_version(), {}).path.with_name("psql")
    url = shared_floor.database_url.replace("//floor@", "//floor_reader@")

    def run(sql):
        done = subprocess.run([program, "-XAt", url, "-c", sql], capture_output=True, text=True)
        return (done.stdout + done.stderr).splitlines()

    assert run("SELECT current_user") == ["floor_reader"]
    return run


def test_the_manuals_queries_answer_before_and_after_a_rebuild(psql, shared_floor, cli):
    expanded = re.sub(r"\$__\w+\(.*?\)", lambda macro: MACROS[macro[0]], FOR_GRAFANA)
    for is_rebuilt in (False, True):
        if is_rebuilt:
            assert cli("rebuild", "--database-url", shared_floor.database_url).returncode == 0
        assert psql(FOR_PSQL) == ["r|t|m|1"]
        assert psql(expanded) == ["1779580800|m|0.75000000000000000000"]
        assert psql("SELECT total, passed FROM granite_floor.tools") == ["6|4"]
        runs = "SELECT total, main_line, retracted FROM granite_floor.runs ORDER BY 1, 2"
        assert psql(runs) == ["1|f|f", "1|t|t", "5|t|f"]


async def test_a_long_query_holds_up_a_rebuild_and_not_the_api(floor, cli, postgres):
    query = await asyncpg.connect(floor.database_url)
    try:
        await query.execute("BEGIN; TABLE granite_floor.results")
        rebuild = asyncio.create_task(
            asyncio.to_thread(cli, "rebuild", "--database-url", floor.database_url)
        )
        blocked = "SELECT true FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        await until(lambda: query.fetchval(blocked), "the rebuild to try its switch")
        # Every read takes this table first, and gives up after two seconds.
        postgres.execute(
            "SET lock_timeout = '1s'; TABLE floor_views.checkpoint", floor.database_url
        )
        assert floor.post("events", event()).status == 200
        assert floor.get("tools")["tools_summary"][0]["total"] == 1
        assert not rebuild.done()
    finally:
        await query.close()
    assert (await rebuild).returncode == 0


@pytest.mark.parametrize("table", ["floor.log", "floor_views.results"])
def test_the_role_reads_no_private_table(psql, table):
    assert "permission denied" in psql(f"TABLE {table}")[0]


def test_the_role_cannot_write_through_a_view(psql):
    assert "permission denied" in psql("DELETE FROM granite_floor.runs")[0]


@pytest.mark.parametrize("view", ["results", "runs", "tools"])
def test_the_manual_lists_each_views_columns(psql, view):
    listed = re.search(rf"^\| `{view}` \|.*\| (`.*`) \|$", PAGE, re.MULTILINE)[1]
    columns = f"attrelid = 'granite_floor.{view}'::regclass ORDER BY attnum"
    assert psql(f"SELECT attname FROM pg_attribute WHERE {columns}") == re.findall(r"\w+", listed)
