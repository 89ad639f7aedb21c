"""The gate, on small histories whose verdicts can be read off."""

import json
import re

import pytest

from floor_contract.times import format_time, now
from tests.projections.conftest import DAY, ONE, PR, TEN, TWO, at
from tests.support.events import event


def test_only_a_case_that_passed_in_its_baseline_regresses(send, judge):
    send("first", 0, "ABcd")
    assert (judge("first")["pass"], judge("first")["base"]) == (True, None)
    assert "nothing was compared" in judge("first")["headline"]
    send("fine", 1, "ABCdf", branch="pr")
    fine = judge("fine")
    assert (fine["pass"], fine["fixed"], fine["new_failing"], fine["compared"]) == (
        True,
        "c",
        "f",
        4,
    )
    send("worse", 2, "ABbCD", branch="pr")
    assert (judge("worse")["regressed"], "regressed" in judge("worse")["why"]) == ("b", True)


def test_a_baseline_is_on_the_latest_earlier_main_line_commit(send, judge, retract):
    send("right", 1, "A", branch="main")
    send("older, but late to arrive", 0, "A")
    send("branch", 2, "A", branch="pr")
    send("sweep", 2, "A", run_scope="sweep")
    send("wild", 2, "A", mode="wild")
    send("other model", 2, "A", model="other")
    send("other repo", 2, "A", repo="other")
    send("retracted", 2, "A")
    retract("retracted")
    send("head", 3, "A")
    send("later", 4, "A")
    assert judge("head")["bases"] == ["right"]


MAIN = {"branch": "main"}
HIDDEN = {
    "another job ran last": [(0, "A", ONE), (1, "X", ONE), (2, "a", PR)],
    "the clock is behind": [(5, "A", ONE), (0, "a", PR)],
    "main's clock is behind": [(5, "A", ONE), (0, "a", TWO)],
    "an old job was run again": [(0, "a", ONE), (1, "A", TWO), (2, "a", ONE), (3, "a", PR)],
    "the commit is retried": [(0, "A", ONE), (1, "a", TWO), (2, "a", TWO)],
    "it is retried after a later one": [(0, "A", ONE), (1, "a", TWO), (2, "a", {}), (3, "a", TWO)],
    "a partial run fixed it": [(0, "aB", {}), (1, "A", {"run_scope": "partial"}), (2, "aB", PR)],
    "its tool is renamed": [(0, "Ab", ONE), (1, "aB", PR | {"tool": "renamed"})],
    "one of two jobs renames its tool": [
        (0, "AB", ONE | {"job": "unit"}),
        (1, "Xy", ONE | {"job": "e2e", "tool": "other"}),
        (2, "aB", PR | {"job": "unit", "tool": "renamed"}),
    ],
    "the main line had a bad night": [(0, "A", ONE | MAIN), (1, "a", ONE | MAIN), (2, "a", PR)],
    "nine trials in ten passed": [(0, "A" * 9 + "a", ONE | MAIN), (1, "a" * 10, PR)],
    "a sender with no branch retries": [(0, "A", {}), (1, "a", {}), (2, "a", {}), (3, "a", {})],
    "its commit passed before": [(0, "a", ONE | MAIN), (1, "A", TWO | MAIN), (2, "a", TWO | MAIN)],
    "another job fails it": [
        (0, "A", ONE | MAIN | {"job": "large"}),
        (1, "a", TWO | MAIN | {"job": "small"}),
        (2, "a", PR | {"job": "large"}),
    ],
    "its job is new": [(0, "A", ONE | {"job": "old"}), (1, "a", PR | {"job": "new"})],
    "an older commit's job ends last": [
        (2, "A", TWO | MAIN | {"commit_time": at(1)}),
        (3, "a", ONE | MAIN | {"commit_time": at(0)}),
        (4, "a", PR),
    ],
    "its own flip looks flaky": [(0, "a", ONE), (1, "A", TWO), (2, "aAaA", {"commit": "3"})],
    "it broke once before": [(0, "A", {}), (1, "a", {}), (2, "A", {}), (3, "a", PR)],
}


@pytest.mark.parametrize("story", HIDDEN)
def test_a_regression_is_not_hidden_when(send, judge, story):
    for number, (minute, cases, fields) in enumerate(HIDDEN[story]):
        send(f"run-{number}", minute, cases, **fields)
    verdict = judge(f"run-{number}", ignore_flaky="trials" not in story)
    assert (verdict["pass"], len(verdict["regressed"])) == (False, 1)


@pytest.mark.parametrize(
    ("history", "cases"),
    [
        ([(0, "AAa", ONE | MAIN)], "Aaa"),
        ([(0, "A", ONE | MAIN), (1, "a", TWO | MAIN)], "a"),
        ([(-15 * DAY, "A", {}), (1, "a", {})], "a"),
        ([(0, "a", ONE | MAIN | {"job": "small"}), (1, "A", TWO | {"job": "large"})], "a"),
    ],
    ids=[
        "it never was steady",
        "main broke it",
        "it last passed 15 days ago",
        "another job passes",
    ],
)
def test_a_case_has_not_regressed_when(send, judge, history, cases):
    for number, (minute, former, fields) in enumerate(history):
        send(f"run-{number}", minute, former, **fields)
    send("head", 2, cases, job="small", **PR)
    assert (judge("head")["pass"], judge("head")["compared"]) == (True, 1)


def test_a_retracted_run_still_fixes_its_commits_place(send, judge, retract):
    send("broken", 0, "a", **ONE, **MAIN)
    send("new", 1, "A", **TWO, **MAIN)
    retract("broken")
    send("again", 2, "a", **ONE, **MAIN)
    send("head", 3, "a", **PR)
    assert judge("head")["bases"] == ["new"]


def test_a_commit_dated_in_the_future_is_as_late_as_its_arrival(send, judge):
    send("ahead", 0, "a", commit_time=at(10**6), **ONE, **MAIN)
    send("fixed", 1, "A", commit_time=format_time(now()), **TWO, **MAIN)
    send("head", 2, "a", **PR)
    assert judge("head")["bases"] == ["fixed"]


def test_a_run_is_incomplete_until_every_shard_has_arrived(shared_floor, send, judge, repo):
    send("run", 0, "AB", job="unit", run_planned=4)
    send("run", 0, "WXYZ", job="e2e", run_planned=4)
    assert "incomplete: 2 of 4" in judge("run")["why"]
    assert "incomplete: 2 of 4" in judge("run", strict=True)["why"]
    [row] = shared_floor.get("runs", repo=repo)["runs"]
    assert (row["complete"], row["jobs"]) == (False, ["e2e", "unit"])
    send("run", 1, "CD", job="unit", run_planned=4)
    assert judge("run")["pass"]


@pytest.mark.parametrize(
    ("former", "head"),
    [(MAIN, {"model": "renamed"}), ({}, {"model": "x"}), ({"branch": "trunk"}, {})],
)
def test_a_pull_request_that_fails_with_nothing_to_compare_needs_leave(send, judge, former, head):
    send("main", 0, TEN, **former)
    send("broken", 1, TEN.lower(), **PR, **head)
    send("sound", 2, TEN, **PR, **head)
    assert "--allow-new" in judge("broken")["why"]
    assert judge("broken", allow_new=True)["pass"]
    assert judge("sound")["pass"]


def test_a_repos_first_branch_and_its_main_line_may_fail_with_nothing_to_compare(send, judge):
    for minute, (run_id, fields) in enumerate({"first": PR, "again": PR, "main": MAIN}.items()):
        send(run_id, minute, "Ab", **fields)
        assert judge(run_id)["pass"]


def test_the_branch_that_a_catalog_names_takes_the_place_of_main(send, judge, catalog):
    catalog("notes.create", branch="trunk")
    send("trunk", 0, "A", branch="trunk")
    send("main", 1, "a", **MAIN)
    send("head", 2, "a", **PR)
    assert (judge("head")["regressed"], judge("head")["bases"]) == ("a", ["trunk"])


def test_a_partial_run_says_what_it_left_out_and_fails_if_strict(send, judge):
    send("main", 0, "ABC")
    send("head", 1, "A", run_scope="partial", **PR)
    assert (judge("head")["pass"], judge("head")["removed"]) == (True, "")
    assert re.search("2 of .* not run", judge("head")["headline"])
    assert "partial" in judge("head", strict=True)["why"]


def test_a_reason_names_what_else_may_explain_a_regression(send, judge):
    for minute, cases in enumerate("QqQ"):
        fields = {"runtime": "ollama 0.9", "commit_time": at(0)} | ONE | MAIN
        send(f"run-{minute}", minute, cases, **fields)
    send("alike", 3, "q", runtime="ollama 0.9", commit_time=at(1), **PR)
    send("behind", 4, "q", runtime="llama.cpp b7", commit_time=at(-1), **PR)
    alike, behind = judge("alike")["why"], judge("behind")["why"]
    assert "flaky" in alike and re.search(r"\bq\b", alike)
    for words in ("ollama 0.9", "llama.cpp b7", "newer"):
        assert (words in alike, words in behind) == (False, True)


@pytest.mark.parametrize("days", [13, 20])
def test_the_headline_gives_the_age_of_an_old_baseline(send, judge, days):
    send("main", -days * DAY, "A")
    send("head", 1, "A", **PR)
    assert ("days old" in judge("head")["headline"]) == (days > 14)


def test_one_models_results_do_not_complete_anothers(send, judge):
    send("run", 0, "ABC", model="large", run_planned=3)
    send("run", 0, "A", run_planned=3)
    assert "incomplete: 4 of 6" in judge("run", model="granite")["why"]
    send("run", 0, "BC", run_planned=3)
    assert judge("run")["pass"]


def test_a_fail_that_lost_to_an_earlier_pass_under_its_run_id_is_not_overlooked(send, judge):
    send("run", 0, "Ab")
    send("run", 1, "Ab")
    assert judge("run")["pass"]
    send("run", 2, "ab")
    assert "1 case passed and then failed" in judge("run")["why"]


def test_an_old_job_run_again_is_not_judged_against_later_commits(send, judge):
    send("old", 0, "a", **ONE)
    send("new", 1, "A", **TWO)
    send("again", 2, "a", **ONE)
    assert judge("again")["pass"]


def test_runs_with_one_timestamp_follow_their_arrival(send, judge):
    send("z", 0, "A")
    send("y", 0, "a")
    assert (judge("z")["pass"], judge("y")["pass"]) == (True, False)


def test_a_run_from_a_clock_that_is_ahead_is_as_late_as_its_arrival(send, judge):
    send("ahead", 10**6, "a")
    send("fixed", 0, "A", timestamp=format_time(now()))
    send("next", 0, "a", timestamp=format_time(now()))
    assert judge("next")["base"] == "fixed"


def test_a_run_or_base_that_cannot_be_trusted_never_passes(shared_floor, send, judge, retract):
    send("short", 0, "A", run_planned=2)
    send("gone", 1, "A")
    retract("gone")
    send("whole", 2, "AB")
    for reason, verdict in {
        "knows no run typo": judge("typo"),
        "knows no run whole in other": judge("whole", repo="other"),
        "incomplete: 1 of 2": judge("short"),
        "the run is retracted": judge("gone"),
        "no result for other": judge("whole", model="other"),
        "base typo is unknown": judge("whole", base="typo"),
        "base gone is retracted": judge("whole", base="gone"),
        "3 results were expected": judge("whole", expect=3),
    }.items():
        assert reason in verdict["why"]
    assert judge("whole", expect=2)["pass"]
    assert shared_floor.request("GET", "gate", run="whole", base="whole").status == 400


def test_a_named_base_gives_every_baseline_even_from_another_model(send, judge):
    send("main", 0, "aB")
    send("head", 1, "aC", branch="pr")
    send("larger", 2, "AB", branch="pr", model="large")
    verdict = judge("head", base="larger")
    assert (verdict["regressed"], verdict["removed"], verdict["bases"]) == ("a", "b", ["larger"])


def test_minimums_are_met_by_equalling_them(send, judge):
    send("run", 0, "ABCDEFGHIJKLMNO", tool="good")
    send("run", 0, "vwxyz", tool="bad")
    assert judge("run", min_pass_rate=0.75, min_milestone=0.5, min_proven=0.5)["pass"]
    assert (
        len(judge("run", min_pass_rate=0.76, min_milestone=0.51, min_proven=0.51)["reasons"]) == 3
    )


def test_a_tool_that_is_only_callable_meets_no_minimum_of_proven_ones(send, judge):
    send("run", 0, "AB")
    assert judge("run", min_milestone=1)["pass"]
    assert "the proven share is 0%" in judge("run", min_proven=0.1)["why"]


@pytest.mark.parametrize("minimum", ["min_milestone", "min_proven"])
def test_no_minimum_is_met_while_the_main_line_has_no_tool(send, judge, minimum):
    send("run", 0, "AB", **PR)
    assert "no tool is known on the main line" in judge("run", **{minimum: 0.5})["why"]


def test_each_repo_and_model_of_a_run_is_judged_apart(send, judge, repo):
    for run_id, minute, small in (("former", 0, "A"), ("latter", 1, "a")):
        send(run_id, minute, "A", model="large")
        send(run_id, minute, small, model="small")
        send(run_id, minute, "A", model="small", repo="other")
    [reason] = judge("latter", repo=None)["reasons"]
    assert f"{repo}, small" in reason
    assert judge("latter", model="large", min_pass_rate=1)["pass"]
    assert judge("latter", repo="other")["pass"]


def test_a_confirmed_flaky_case_is_excused_only_on_request_and_alone(send, judge):
    for minute, cases in enumerate(["AB", "aB", "AB"]):
        send(f"run-{minute}", minute, cases, **ONE)
    send("both", 4, "ab", **PR)
    both = judge("both", ignore_flaky=True)
    assert (both["flaky"], both["regressed"]) == ("a", "b")
    send("one", 5, "a" * 25 + "B", **TWO)
    assert (judge("one")["pass"], judge("one", ignore_flaky=True)["pass"]) == (False, True)


def test_the_gate_does_not_judge_while_the_views_are_behind(start_floor, postgres, cli):
    floor = start_floor("--role", "api")
    floor.send([event()])
    assert floor.get("gate", run="run-1")["pass"]
    skipped = f"INSERT INTO floor_views.skipped VALUES (1, '{event()['repo']}', 'broken')"
    postgres.execute(skipped, floor.database_url)
    floor.send([event(repo="other", run_id="other")])
    assert floor.request("GET", "gate", run="run-1").status == 503
    assert floor.get("gate", run="other")["pass"]

    # With no ingester, what is published stays on the bus.
    assert cli("emit", "--url", floor.nats_url, "-", input=json.dumps(event())).returncode == 0
    reply = floor.request("GET", "gate", run="other")
    assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
    assert "views are behind" in reply.error["message"]


def test_the_command_fails_the_job_and_adds_to_its_summary(shared_floor, send, cli, tmp_path):
    send("41", 0, "AB", tool="<b>|x", repo="plug-notes")
    send("42", 1, "a", tool="<b>|x", repo="plug-notes")
    (summary := tmp_path / "summary.md").write_text("earlier step\n")
    env = {"GITHUB_STEP_SUMMARY": str(summary), "GRANITE_FLOOR_URL": shared_floor.url}
    done = cli("gate", "--run", "42", "--markdown", env=env)
    assert done.returncode == 1
    assert "| plug-notes | \\<b\\>\\|x | a | user |" in done.stdout
    assert "In the base, not in this run (1)" in done.stdout
    assert summary.read_text() == f"earlier step\n\n{done.stdout}"
    done = cli("gate", "--run", "41", "--json", env=env)
    assert (done.returncode, json.loads(done.stdout)["pass"]) == (0, True)
