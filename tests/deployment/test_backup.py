"""The restores that docs/operations.md describes, and a release that meets a newer database."""

import subprocess

import pytest

from floor_cli.local.programs import find_postgres
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.record import new_record
from floor_contract.records.retraction import RETRACTION_KIND
from tests.support.events import event


def figures(floor, *routes):
    floor.settle()
    return {route: floor.get(route) for route in ("tools", "runs", "events", "milestone", *routes)}


@pytest.fixture(scope="module")
def original(shared_floor):
    events = [event(run_id=f"run-{n % 3}", outcome="pass" if n % 4 else "fail") for n in range(30)]
    shared_floor.send(events + events[:2])
    assert shared_floor.post("events", [event(persona="root")]).status == 422
    catalog = new_record(CATALOG_KIND, {"repo": "plug-notes", "tools": ["notes.create", "new"]})
    retraction = new_record(RETRACTION_KIND, {"run_id": "run-1", "reason": "a broken model"})
    shared_floor.send([catalog, retraction], "records")
    return shared_floor


def test_a_dump_of_a_running_floor_restores_all_of_it(original, postgres, start_floor, tmp_path):
    tools = find_postgres(postgres.major_version(), {}).path.parent
    dump, restored = tmp_path / "floor.dump", postgres.create_database()
    options = ["--format=custom", "--schema=floor", f"--file={dump}"]
    subprocess.run([tools / "pg_dump", *options, original.database_url], check=True)
    subprocess.run([tools / "pg_restore", "--no-owner", f"--dbname={restored}", dump], check=True)
    copy = start_floor(database_url=restored)
    assert figures(copy, "health", "rejects") == figures(original, "health", "rejects")
    assert copy.send([event()])["stored"] == 1


def test_an_export_restores_every_figure(original, floor, cli):
    exported = cli("export", "--url", original.url)
    assert cli("emit", "-", "--url", floor.url, input=exported.stdout).returncode == 0
    assert figures(floor) == figures(original)


def test_an_older_release_refuses_a_newer_database(floor, postgres, cli):
    floor.stop()
    for newer, cause in (
        ("UPDATE floor_views.checkpoint SET version = version + 1", "(projections "),
        ("INSERT INTO floor.migrations SELECT max(number) + 1 FROM floor.migrations", "(format "),
    ):
        postgres.execute(newer, floor.database_url)
        for command in (["serve", "--port", 0, "--nats-url", floor.nats_url], ["rebuild"]):
            done = cli(*command, "--database-url", floor.database_url)
            assert done.returncode == 2
            assert f"a newer release wrote this database {cause}" in done.stderr
