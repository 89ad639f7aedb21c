import json

from tests.support.events import event


def test_verify_finds_a_changed_a_lost_and_a_stray_row_and_rebuild_mends_them(floor, cli, postgres):
    floor.send([event(repo=repo) for repo in "abc"])
    right, where = floor.get("tools"), ("--database-url", floor.database_url)
    assert cli("verify", *where).returncode == 0
    postgres.execute(
        """
        UPDATE floor_views.cell_totals SET passed = 0 WHERE repo = 'a';
        DELETE FROM floor_views.cases WHERE repo = 'b';
        INSERT INTO floor_views.repos VALUES ('stray')
        """,
        floor.database_url,
    )
    done = cli("verify", *where, "--json")
    found = {each["projection"]: each["rows"] for each in json.loads(done.stdout)["differences"]}
    # A changed row counts twice: each side lacks the other's.
    assert (done.returncode, found) == (1, {"cell_totals": 2, "cases": 1, "repos": 1})

    assert cli("rebuild", *where).returncode == 0
    assert cli("verify", *where).returncode == 0
    assert floor.get("tools") == right


def test_projections_from_an_older_release_are_rebuilt_at_start(floor, postgres):
    floor.send([event()])
    right = floor.get("tools")
    floor.stop()
    older = "UPDATE floor_views.checkpoint SET version = 0; DROP TABLE floor_views.cell_days"
    postgres.execute(older, floor.database_url)
    assert floor.start().get("tools") == right


def test_a_database_with_no_log_is_not_rebuilt_into_an_empty_one(cli, postgres):
    done = cli("rebuild", "--database-url", postgres.create_database())
    assert (done.returncode, "holds no log" in done.stderr) == (2, True)
