"""What `test` says and sends, on the main line and off it."""

import json

from floor_emitter import Client
from tests.suites.plugin.configs import entry, obeys
from tests.suites.test_origin import checkout


def test_the_summary_says_whether_the_run_counts_and_why(run_test, tmp_path):
    def summary(*flags):
        said = json.loads(run_test([entry("a")], obeys, "--json", *flags).out)
        return said["branch"], said["main_line"], said["why"]

    assert summary() == (None, True, "it names no branch")
    assert summary("--sweep", "1") == (None, False, "it is a sweep")
    checkout(tmp_path, "main-dirty")
    assert summary() == ("uncommitted/main", False, "tracked files have uncommitted changes")
    assert "does not count for the main line: tracked files" in run_test([entry("a")], obeys).out
    ran = run_test([entry("a")], obeys, "--branch", "main", "--commit", "abc")
    assert "It counts for the main line: its branch is main." in ran.out
    assert (ran.event["commit"], ran.event["branch"]) == ("abc", "main")


def test_only_the_main_line_itself_moves_the_catalog_and_the_milestone(
    run_test, floor, tmp_path, monkeypatch
):
    def states_after(*flags):
        run_test([entry("a")], obeys, "--url", floor.url, "--repo", "r", "--job", "j", *flags)
        return [(tool["tool"], tool["state"]) for tool in floor.get("milestone")["tools"]]

    Client(floor.url).put(
        "catalog", "r", body={"tools": ["a", "old"], "branch": "trunk", "job": "j"}
    )
    untouched = [("a", "untested"), ("old", "untested")]
    checkout(tmp_path, "detached")
    assert sorted(states_after()) == untouched
    monkeypatch.setenv("GITHUB_HEAD_REF", "trunk")
    assert sorted(states_after()) == untouched
    assert states_after("--branch", "trunk") == [("a", "callable")]
