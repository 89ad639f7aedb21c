import json

import pytest

from floor_emitter import Client
from floor_emitter.spool import Spool
from tests.support.programs import free_port
from tests.support.scripted_floor import ScriptedFloor, reply


def checks(done):
    return {check["check"]: check["ok"] for check in json.loads(done.stdout)["checks"]}


def test_a_sound_floor_passes_over_http_and_the_bus_and_its_milestone_stays(floor, cli):
    for route in ([], ["--nats-url", floor.nats_url]):
        done = cli("doctor", "--url", floor.url, "--json", *route)
        assert done.returncode == 0
        assert checks(done) == {"health": True, "send": True, "count": True, "run": True}
    assert Client(floor.url).get("health")["by_mode"]["wild"] == 2
    assert Client(floor.url).get("milestone")["total"] == 0


def test_it_catches_a_200_that_stored_nothing(cli):
    def forgetful(request):
        if request.lines:
            return reply(200, {"status": "stored"})
        return reply(200, {"status": "ok", "events_total": 7, "runs": [{"run_id": "other"}]})

    with ScriptedFloor(then=forgetful) as floor:
        done = cli("doctor", "--url", floor.url, "--wait", "1", "--json")
    assert done.returncode == 1
    assert checks(done) == {"health": True, "send": True, "count": False, "run": False}


@pytest.mark.parametrize(
    "command",
    [
        "doctor",
        "report",
        "milestone",
        "compare a b",
        "catalog r t",
        "gate --run 1",
        "retract 1 --reason r",
        "redact 1 --reason r",
    ],
)
def test_a_200_from_another_service_is_never_a_success(cli, command):
    with ScriptedFloor(then=reply(200, {"status": "ok"})) as floor:
        done = cli(*command.split(), "--url", floor.url)
    assert (done.returncode, done.stdout) == (3, "")


@pytest.mark.parametrize("command", [["doctor"], ["export"]])
def test_no_server_is_one_line_and_exit_3(cli, command):
    url = f"http://127.0.0.1:{free_port()}"
    done = cli(*command, "--url", url)
    assert (done.returncode, done.stderr) == (3, f"cannot reach {url}: Connection refused\n")
    assert Spool(url).waiting() == []
