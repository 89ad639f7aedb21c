"""Programs written for an earlier release keep working, and what it stored opens whole."""

import json
import shutil

import pytest

from tests.releases.record import HERE, SPOOLED_FOR, answers
from tests.releases.surface import surface
from tests.support.events import event
from tests.support.programs import Nats

pytestmark = pytest.mark.parametrize("release", sorted(HERE.glob("[0-9]*")), ids=lambda p: p.name)

# Each has its upgrade step in the changelog.
REMOVED_ROUTE = "/api/granite-floor/personas"
REMOVED_KEYS = ("pass_rate_low", "pass_rate_high")


def as_far_as(new, old):
    """The new value, less the keys that have been added since the old one."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: as_far_as(value, old[key]) for key, value in new.items() if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(as_far_as, new, old))
    return new


def test_every_public_name_argument_flag_and_route_is_still_there(release, floor):
    offered = set((release / "surface.txt").read_text().splitlines())
    assert {line.split()[0] for line in offered} == {"name", "call", "command", "route"}
    gone = offered - surface(floor.url)
    assert [line for line in gone if REMOVED_ROUTE not in line.split()] == []


def test_its_database_opens_and_gives_the_answers_that_it_gave(release, postgres, start_floor, cli):
    database = postgres.create_database()
    postgres.execute((release / "database.sql").read_text(), database)
    floor = start_floor(database_url=database)
    old = json.loads(
        (release / "answers.json").read_text(),
        object_pairs_hook=lambda pairs: {k: v for k, v in pairs if k not in REMOVED_KEYS},
    )
    assert as_far_as(answers(floor), old) == old
    health = floor.get("health")
    counts = [health[f"{name}_total"] for name in ("duplicates", "conflicts", "rejected")]
    assert (health["status"], counts) == ("ok", [1, 1, 1])
    assert floor.send(old["records"], "records")["duplicates"] == len(old["records"])
    assert floor.send([event()])["stored"] == 1
    assert cli("verify", "--database-url", database).returncode == 0


def test_what_waited_on_its_bus_reaches_the_log(release, start_floor, tmp_path):
    if not (release / "nats").exists():
        pytest.skip("no bus was recorded for this release")
    shutil.copytree(release / "nats", tmp_path / "nats")
    with Nats(tmp_path) as nats:
        floor = start_floor(nats_url=nats.url)
        assert floor.settle()["events_total"] == 1
        assert floor.get("events/1")["event"]["repo"] == "waiting"


def test_its_spool_is_sent(release, start_floor, cli, tmp_path):
    floor = start_floor("--allowed-host", SPOOLED_FOR)
    spool = shutil.copytree(release / "spool", tmp_path / "spool")
    env = {"GRANITE_FLOOR_SPOOL_DIR": spool, "http_proxy": floor.url, "no_proxy": ""}
    assert cli("emit", "--spool", "--url", f"http://{SPOOLED_FOR}", env=env).returncode == 0
    assert [row["tool"] for row in floor.get("tools")["tools_summary"]] == ["größe"]
    assert len(floor.get("catalog/spooled")["tools"]) == 1
    assert list(spool.glob("*/*")) == []
