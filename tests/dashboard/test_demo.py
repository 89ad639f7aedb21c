"""`granite-floor demo`."""

import json
import signal
import subprocess
from itertools import islice
from typing import get_args

import psutil

from floor_cli.demo.story import story
from floor_contract.times import DAY, now
from floor_suites.repair.settings import Rule
from tests.support.events import event
from tests.support.floor import COMMAND, Floor, clean_environment


def test_with_no_floor_named_the_demo_has_its_own_and_removes_it_at_ctrl_c(floor, tmp_path):
    real = {"GRANITE_FLOOR_DATABASE_URL": floor.database_url, "GRANITE_FLOOR_TOKENS": "secret"}
    real |= {"GRANITE_FLOOR_NATS_URL": floor.nats_url, "GRANITE_FLOOR_DATA_DIR": tmp_path / "real"}
    environment = clean_environment(TMPDIR=tmp_path, **real)
    with subprocess.Popen([*COMMAND, "demo"], stdout=subprocess.PIPE, env=environment) as demo:
        try:
            own = Floor([], None)
            own.url = next(x for x in demo.stdout if x.startswith(b"Open ")).split()[1].decode()
            assert len(own.get("milestone")["repos"]) == 27
            children = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.send_signal(signal.SIGINT)
    assert (demo.returncode, psutil.wait_procs(children, 60)[1]) == (0, [])
    assert list(tmp_path.iterdir()) == []
    assert floor.get("health")["events_total"] == 0


def test_the_demo_tells_its_story_once_however_often_and_late_it_is_run(floor, cli):
    records = list(story(now() - DAY))
    floor.send(islice(records, 500), "records")  # Begun yesterday, and interrupted.
    first = json.loads(cli("demo", "--url", floor.url, "--json").stdout)
    assert (first["stored"] + first["queued"], first["duplicates"]) == (len(records) - 500, 500)
    before = floor.settle()
    again = cli("demo", "--url", floor.url)
    assert (again.returncode, "holds the whole demo already" in again.stdout) == (0, True)
    after = floor.settle()
    assert after["events_total"] == before["events_total"]
    assert after["conflicts_total"] == after["rejected_total"] == 0

    milestone = floor.get("milestone")
    assert 0.77 < milestone["share"] < 0.83
    assert 0.3 < milestone["proven_share"] < 0.5
    assert all(milestone["by_state"].values())
    assert [row["repo"][:5] for row in milestone["repos"]] == ["demo-"] * 27
    history = [point["share"] for point in floor.get("milestone/history")["points"]]
    assert 0.6 < history[0] < history[-1] - 0.1
    assert [row["tool"] for row in floor.get("flaky")["flaky"]] == ["meeting.find"]
    gap = floor.get("persona-gaps")["gaps"][0]
    assert (gap["tool"], gap["p_value"] < 0.05) == ("ticket.update", True)
    for mode in ("ci", "wild"):
        fired = {
            rule for row in floor.get("models", mode=mode)["models"] for rule in row["repair_rules"]
        }
        assert {"type-coerce", "date-format"} <= fired <= set(get_args(Rule))
    suites = {row["suite"] for row in floor.get("reports")["reports"]}
    assert suites == {"smoke", "eval-gate", "bench", "probe", "tune", "forge"}
    assert floor.get("reports/demo-forge")["verdict"] == "BETTER"


def test_the_demo_refuses_a_server_with_real_ci_results(floor, cli):
    floor.send([event()])
    done = cli("demo", "--url", floor.url)
    assert done.returncode == 1
    assert "holds real ci results, such as run 'run-1'" in done.stderr
    assert floor.get("health")["events_total"] == 1

    floor.stop()
    assert cli("demo", "--url", floor.url).returncode == 3
