"""The gate, on small histories whose verdicts can be read off."""

import json

import pytest

from floor_contract.times import format_time, now
from tests.support.events import event


@pytest.fixture
def judge(shared_floor, repo):
    """Gives the verdict, with its first part's fields beside its own and cases as their ids."""

    def ask(run, **params):
        params = {name: value for name, value in ({"repo": repo} | params).items() if value}
        verdict = shared_floor.get("gate", run=run, **params)
        part = next(iter(verdict["parts"]), {})
        for name in part.keys() & {
            "regressed",
            "flaky",
            "excused",
            "fixed",
            "new_failing",
            "removed",
        }:
            part[name] = "".join(case["case_id"] for case in part[name])
        return part | verdict

    return ask


def retract(floor, run_id, repo):
    assert floor.post(f"runs/{run_id}/retract", {"reason": "broken", "repo": repo}).status == 200


def test_only_a_case_that_passed_in_its_baseline_regresses(send, judge, repo):
    send("first", 0, "ABcd")
    assert (judge("first")["pass"], judge("first")["base"]) == (True, None)
    assert judge("first")["headline"] == "Gate passed for run first, but nothing was compared"
    send("fine", 1, "ABCdf", branch="pr")
    fine = judge("fine")
    assert (fine["pass"], fine["fixed"], fine["new_failing"], fine["compared"]) == (
        True,
        "c",
        "f",
        4,
    )
    send("worse", 2, "ABbCD", branch="pr")
    assert judge("worse")["reasons"] == [f"{repo}, granite: 1 case regressed from first"]


def test_a_baseline_is_the_latest_earlier_main_line_run_of_the_repo_and_model(
    shared_floor, send, judge, repo
):
    send("right", 1, "A", branch="main")
    send("older, but late to arrive", 0, "A")
    send("branch", 2, "A", branch="pr")
    send("sweep", 2, "A", run_scope="sweep")
    send("wild", 2, "A", mode="wild")
    send("other model", 2, "A", model="other")
    send("other repo", 2, "A", repo="other")
    send("retracted", 2, "A")
    retract(shared_floor, "retracted", repo)
    send("head", 3, "A")
    send("later", 4, "A")
    assert judge("head")["bases"] == ["right"]


PR = {"branch": "pr", "commit": "proposed"}
ONE, TWO = {"commit": "1"}, {"commit": "2"}
HIDDEN = {
    "another job ran last": [(0, "A", ONE), (1, "X", ONE), (2, "a", PR)],
    "the clock is behind": [(5, "A", ONE), (0, "a", PR)],
    "main's clock is behind": [(5, "A", ONE), (0, "a", TWO)],
    "an old job was run again": [(0, "a", ONE), (1, "A", TWO), (2, "a", ONE), (3, "a", PR)],
    "the commit is retried": [(0, "A", ONE), (1, "a", TWO), (2, "a", TWO)],
    "it is retried after a later one": [(0, "A", ONE), (1, "a", TWO), (2, "a", {}), (3, "a", TWO)],
    "a partial run fixed it": [(0, "aB", {}), (1, "A", {"run_scope": "partial"}), (2, "aB", PR)],
    "the case is renamed": [(0, "AB", ONE), (1, "Bz", PR)],
    "its tool is renamed": [(0, "Ab", ONE), (1, "aB", PR | {"tool": "renamed"})],
    "both are renamed": [(0, "A", ONE), (1, "z", PR | {"tool": "renamed"})],
    "the rename is retried": [(0, "AB", ONE), (1, "Bz", TWO), (2, "Bz", TWO)],
    "a cancelled run lacks the old name": [
        (0, "AB", {"run_planned": 2}),
        (1, "A", {"run_planned": 2}),
        (2, "Az", PR),
    ],
    "one of two jobs renames its tool": [
        (0, "AB", ONE),
        (1, "Xy", ONE | {"tool": "other"}),
        (2, "aB", PR | {"tool": "renamed"}),
    ],
    "its own flip looks flaky": [(0, "a", ONE), (1, "A", TWO), (2, "aAaA", {"commit": "3"})],
    "it broke once before": [(0, "A", {}), (1, "a", {}), (2, "A", {}), (3, "a", PR)],
}


@pytest.mark.parametrize("story", HIDDEN)
def test_a_regression_is_not_hidden_when(send, judge, story):
    for number, (minute, cases, fields) in enumerate(HIDDEN[story]):
        send(f"run-{number}", minute, cases, **fields)
    verdict = judge(f"run-{number}", ignore_flaky=True)
    assert (verdict["pass"], len(verdict["regressed"])) == (False, 1)


def test_a_new_tool_that_reuses_a_case_id_hides_no_rename(send, judge):
    send("main", 0, "AB")
    send("head", 1, "Az", **PR)
    send("head", 1, "B", tool="new", **PR)
    assert judge("head")["regressed"] == "z"


def test_one_removed_failure_is_not_fixed_twice(send, judge):
    send("main", 0, "A")
    send("main", 0, "b", tool="dropped")
    send("head", 1, "a", **PR)
    for tool in ("one", "two"):
        send("head", 1, "B", tool=tool, **PR)
    assert judge("head", net=True)["regressed"] == "a"


def test_one_models_results_do_not_complete_anothers(send, judge):
    send("run", 0, "ABC", model="large", run_planned=3)
    send("run", 0, "A", run_planned=3)
    assert "incomplete: 4 of 6" in judge("run", model="granite")["reasons"][0]
    send("run", 0, "BC", run_planned=3)
    assert judge("run")["pass"]


def test_a_fail_that_lost_to_an_earlier_pass_under_its_run_id_is_not_overlooked(send, judge):
    send("run", 0, "Ab")
    send("run", 1, "Ab")
    assert judge("run")["pass"]
    send("run", 2, "ab")
    assert "1 case passed and then failed" in judge("run")["reasons"][0]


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


def test_a_run_or_base_that_cannot_be_trusted_never_passes(shared_floor, send, judge, repo):
    send("short", 0, "A", run_planned=2)
    send("gone", 1, "A")
    retract(shared_floor, "gone", repo)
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
        assert not verdict["pass"]
        assert reason in verdict["reasons"][0]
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


def test_each_repo_and_model_of_a_run_is_judged_apart(send, judge, repo):
    for run_id, minute, small in (("former", 0, "A"), ("latter", 1, "a")):
        send(run_id, minute, "A", model="large")
        send(run_id, minute, small, model="small")
        send(run_id, minute, "A", model="small", repo="other")
    assert judge("latter", repo=None)["reasons"] == [f"{repo}, small: 1 case regressed from former"]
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


@pytest.mark.parametrize(
    ("cases", "options", "reason"),
    [
        ("ABcdz", {}, None),
        ("ABcdz", {"strict": True}, "1 new case failed"),
        ("Acd", {}, None),
        ("Acd", {"strict": True}, "a passing case was removed"),
        ("ABc", {"strict": True}, None),
        ("Acdz", {}, "--allow-removed"),
        ("Acdz", {"allow_removed": True}, None),
        ("Acz", {}, None),
        ("aBCD", {"net": True}, None),
        ("aBCd", {"net": True}, "1 case regressed"),
    ],
    ids=str,
)
def test_what_each_option_lets_through(send, judge, cases, options, reason):
    send("base", 0, "ABcd")
    send("head", 1, cases, **PR)
    reasons = judge("head", **options)["reasons"]
    assert reason in reasons[-1] if reason else reasons == []


def test_the_gate_does_not_judge_while_the_views_are_behind(start_floor, postgres, cli):
    floor = start_floor("--role", "api")
    floor.send([event()])
    assert floor.get("gate", run="run-1")["pass"]
    postgres.execute("INSERT INTO floor_views.skipped VALUES (1, 'broken')", floor.database_url)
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
