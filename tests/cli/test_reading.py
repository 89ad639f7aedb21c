"""report, milestone and compare, and the commands that correct what they show."""

import json

import pytest

from floor_contract.times import format_time, now
from floor_emitter import Client
from tests.support.events import event, repaired


@pytest.fixture
def run(floor, cli):
    def command(*args, status=0):
        done = cli(*args, "--url", floor.url)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout + done.stderr

    return command


def test_report_shows_each_rollup_and_filters_them(floor, run):
    assert "No results yet" in run("report")
    floor.send([event(), event(), event(outcome="fail"), event(repo="other", persona="any")])
    text = " ".join(run("report").split())
    assert (
        "plug-notes notes.create user ci 2/3 66.7% 3 20.8% to 93.9% 912 ms schema-issue (1)" in text
    )
    assert "other notes.create any ci 1/1" in text
    assert "3 of 4 results passed (75.0%)" in text
    assert [r["total"] for r in run("report", "--repo", "other", "--json")["tools_summary"]] == [1]
    assert "| other | notes.create |" in run("report", "--markdown")


def test_both_rates_are_shown_where_they_differ_with_the_rules_that_fired(floor, run):
    floor.send([event(run_id="before", tool="plain")])
    assert "raw" not in run("report")
    assert "Repair rules" not in run("report")
    floor.send(
        [event(), repaired("a|b", "null-drop"), repaired("null-drop"), event(outcome="fail")]
    )
    text = " ".join(run("report").split())
    both = "(raw 25.0%, repaired 75.0%)"
    assert f"notes.create user ci 3/4 75.0% {both} 4" in text
    assert "plain user ci 1/1 100.0% 1" in text
    assert "4 of 5 results passed (80.0%). That is 40.0% raw, and 80.0% repaired." in text
    assert "notes.create user ci null-drop 2/4 plug-notes notes.create user ci a|b 1/4" in text
    assert r"| a\|b | 1/4 |" in run("report", "--markdown")
    assert f"3/4 {both}" in run("milestone")
    assert f"75.0% {both}" in run("compare", "before", "run-1")


def test_the_milestone_counts_what_the_catalog_lists(floor, run, tmp_path):
    assert "No tools are known" in run("milestone")
    fresh = format_time(now())
    floor.send([event(tool="a", timestamp=fresh), event(tool="b", outcome="fail", timestamp=fresh)])
    (listed := tmp_path / "tools.txt").write_text("b\r\n\r\nc\r\n", "utf-16", newline="")
    run("catalog", "plug-notes", "a", "--file", str(listed), "--host-tool", "mind", "draw")
    text = " ".join(run("milestone").split())
    assert "25.0% callable, 0.0% proven: granite can call 1 of 4 tools" in text
    assert "callable plug-notes a 1/1 9" in text
    assert run("milestone", "--min-cases", "1", "--json")["proven"] == 1
    assert "Not tested" in run("milestone", "--model", "other")
    assert "failing plug-notes b 0/1" in text
    assert "draw (host mind)" in text
    assert run("milestone", "--json")["share"] == 0.25


def test_a_catalogs_tools_and_branch_change_apart(run):
    run("catalog", "a/b", status=1)
    run("catalog", "a/b", "--branch", "trunk", status=2)
    run("catalog", "a/b", "one", "two")
    assert "a/b has 2 tools; its main line is trunk" in run("catalog", "a/b", "--branch", "trunk")
    assert "a/b has 1 tool; its main line is trunk" in run("catalog", "a/b", "one")
    assert run("catalog", "a/b", "--clear", "--json")["tools"] == []


def test_compare_says_what_changed_and_whether_chance_explains_it(floor, run):
    floor.send([event(run_id="old", case_id=f"c{n}") for n in range(7)])
    floor.send([event(run_id="new", case_id=f"c{n}", outcome="fail") for n in range(6)])
    text = run("compare", "old", "new", "--markdown")
    assert "6 cases regressed and 0 got fixed. The head is worse" in text
    assert "p = 0.03125" in text
    assert "### Removed (1)" in text
    assert "nobody" in run("compare", "old", "nobody", status=1)


def test_a_retracted_run_leaves_the_report_until_it_is_restored(floor, run):
    floor.send([event(run_id="7/1"), event(run_id="7/1", repo="other")])

    def repos():
        return sorted(row["repo"] for row in Client(floor.url).rows("tools"))

    assert "repo, or --all-repos" in run("retract", "7/1", "--reason", "broken server", status=2)
    run("retract", "7/1", "--reason", "broken server", "--repo", "other")
    assert repos() == ["plug-notes"]
    run("restore", "7/1", "--all-repos")
    assert repos() == ["other", "plug-notes"]


def test_redact_erases_the_text(floor, run):
    floor.send([event(outcome="fail", fail_detail="hunter2")])
    run("redact", "9", "--reason", "a password", status=1)
    run("redact", "1", "--reason", "a password")
    assert "hunter2" not in run("export")


def test_a_flag_that_the_floor_finds_invalid_is_bad_usage_and_no_verdict(floor, run):
    floor.send([event(run_id="base_model"), event(run_id="base_model", model="other")])
    assert run("compare", "base_model", "base_model", status=2).startswith(
        '--base-model must be one of the models in run "base_model"'
    )
    assert "--stale-days must be" in run("milestone", "--stale-days", "-1", status=2)
    assert "repo must be" in run("gate", "--run", "base_model", "--repo", "", status=2)
    assert "repo must be" in run("report", "--repo", "", status=2)
    assert "reason must be" in run("redact", "1", "--reason", "", status=2)
    assert "--repo: must be" in run("doctor", "--repo", "", status=2)
