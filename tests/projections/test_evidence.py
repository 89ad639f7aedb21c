"""What it takes for a tool to be callable or proven, and for a failing case to be gone."""

import pytest

from tests.projections.conftest import DAY, ONE, TEN, TWO, at


def test_one_case_makes_a_tool_callable_and_ten_distinct_ones_prove_it(send, tool):
    send("one", 0, "A" * 12)
    assert tool() == ("callable", False, 9)
    send("as admin", 1, TEN[:9], persona="admin")
    assert (tool(), tool(min_cases=9)) == (("callable", False, 1), ("callable", True, 0))
    send("ten", 2, TEN)
    assert tool() == ("callable", True, 0)


def test_running_one_case_again_renews_no_proof_of_the_others(send, tool):
    send("long ago", -60 * DAY, TEN)
    send("only", 0, "A", run_scope="partial")
    assert tool() == ("callable", False, 9)


def test_cases_that_a_job_with_no_plan_has_renamed_count_once(send, tool):
    send("before", 0, TEN[:5], **ONE, job="npm")
    send("after", 1, TEN[5:], **TWO, job="npm")
    assert tool() == ("callable", False, 5)


@pytest.mark.parametrize("host", [None, "shared-host"])
def test_partial_runs_neither_push_out_nor_outweigh_the_last_full_one(
    send, shared_floor, repo, host
):
    def state():
        return shared_floor.get("milestone", tool=repo)["tools"][0]["state"]

    send(
        "unsteady", 0, "ABab", **ONE, tool=repo, **(hosted := {"target_host": host} if host else {})
    )
    for number in range(1, 7):
        send(f"only-{number}", number, "AB" * 9, **TWO, tool=repo, run_scope="partial", **hosted)
    assert state() == "unsteady"
    send("full", 9, "AB", **TWO, tool=repo, **hosted)
    assert state() == "callable"


def test_nor_do_another_jobs_runs(send, tool):
    send("nightly", 0, "ABab", **ONE, job="nightly")
    send("nightly", 1, "AB", **TWO, job="nightly", run_scope="partial", pass_id=2)
    for number in range(2, 8):
        send(f"smoke-{number}", number, "A", **TWO, job="smoke")
    assert tool()[0] == "unsteady"
    send("full", 9, "AB", **TWO, job="nightly")
    assert tool()[0] == "callable"


def test_one_prompt_under_ten_ids_counts_once(send, tool):
    send("copies", 0, TEN, prompt_hash="same")
    assert tool() == ("callable", False, 9)
    send("rewritten", 1, TEN, prompt_hash=str)
    assert tool() == ("callable", True, 0)


def test_a_sender_without_hashes_counts_no_case_again(send, tool):
    send("hashed", 0, TEN[:5], prompt_hash=str.upper, job="unit")
    send("plain", 1, TEN[:5])
    assert tool() == ("callable", False, 5)


@pytest.mark.parametrize(
    "mark",
    [
        {"case_source": "starter"},
        {"case_source": "trained"},
        {"expect": "no-call"},
        {"called_tool": "notes.append"},
    ],
    ids=str,
)
def test_a_pass_that_was_given_away_or_did_not_call_the_tool_proves_nothing(send, tool, mark):
    send("run", 0, TEN, **mark)
    assert tool() == ("callable", False, 10)


def test_a_tool_offered_alone_is_proven_only_while_its_repo_has_no_other(send, tool):
    send("run", 0, TEN, tools_in_context=1, case_source="generated")
    assert tool() == ("callable", True, 0)
    send("run", 0, "A", tool="rival")
    assert tool() == ("callable", False, 10)


def test_reruns_of_an_easy_case_do_not_cure_a_failing_tool(send, tool):
    send("full", 0, "Ab", run_planned=2)
    for number in range(1, 7):
        send(f"only-{number}", number, "A", run_scope="partial", run_planned=1)
    assert tool()[0] == "failing"


def test_the_passes_of_an_unfinished_run_count_only_once_it_is_finished(send, tool):
    send("cancelled", 0, TEN, run_planned=11)
    assert tool() == ("untested", False, 10)
    send("cancelled", 1, "K", run_planned=11)
    assert tool() == ("callable", True, 0)


def test_an_unfinished_run_cures_nothing_and_its_fails_count(send, failing):
    send("old", 0, "aB", **ONE)
    send("cancelled", 1, "Ab", run_planned=3, **TWO)
    assert sorted(failing()) == ["a", "b"]


def test_an_unfinished_run_ends_no_staleness_and_makes_no_case_gone(send, tool, failing):
    send("old", -20 * DAY, "Ab")
    send("cancelled", 0, "A", run_planned=2)
    assert (tool()[0], failing()) == ("stale", ["b"])


@pytest.mark.parametrize("dated", [False, True])
def test_an_old_green_job_run_again_proves_nothing(send, tool, failing, dated):
    old, new = ({"commit": str(n)} | ({"commit_time": at(n)} if dated else {}) for n in (0, 1))
    if not dated:  # Then only its first run can tell that the commit is older.
        send("old", 0, TEN, **old)
    send("new", 1, "a" + TEN[1:], **new)
    for minute in range(2, 8):
        send(f"again-{minute}", minute, TEN, **old)
    assert (tool()[:2], failing()) == (("failing", False), ["a"])


def test_an_old_job_run_again_ends_no_staleness(send, tool):
    send("old", -21 * DAY, "A", **ONE)
    send("new", -20 * DAY, "A", **TWO)
    send("again", 0, "A", **ONE)
    assert tool()[0] == "stale"


def test_a_lucky_retry_cures_nothing_and_the_next_commit_does(send, failing):
    send("first", 0, "a", **ONE)
    send("lucky", 1, "A", **ONE)
    assert failing() == ["a"]
    send("next", 2, "A", **TWO)
    assert failing() == []


def test_a_case_fails_while_any_job_fails_it(shared_floor, send, tool, repo):
    send("small", 0, "a", job="small", **ONE)
    send("large", 1, TEN, job="large", run_planned=10, **TWO)
    [row] = shared_floor.get("failures", repo=repo)["failures"]
    assert (row["case_id"], row["job"], tool()[0]) == ("a", "small", "failing")


def test_a_job_that_is_14_days_behind_is_left_out(send, tool, failing):
    send("retired", -14 * DAY, "z", job="retired")
    send("live", -DAY, "A", job="live")
    assert failing() == ["z"]
    send("other tool", 0, "A", job="live", tool="other")
    assert (failing(), tool()) == ([], ("callable", False, 9))


def test_the_threshold_is_on_the_rate_before_repairs(send, tool):
    repairs = [{"rule_id": "quotes", "audit_reason": "they were curly"}]
    send("run", 0, TEN[:9])
    send("run", 0, "J", outcome_raw="fail", outcome_post_repair="pass", applied_repairs=repairs)
    assert (tool()[0], tool(threshold=0.9)) == ("unsteady", ("callable", True, 0))


def test_a_fail_in_any_trial_of_the_latest_run_is_a_failure(shared_floor, send, failing, repo):
    send("run", 0, "a")
    send("run", 1, "A", pass_id=2)
    [row] = shared_floor.get("failures", repo=repo)["failures"]
    assert (row["streak"], row["fail_category"]) == (1, "schema-issue")
    send("next", 2, "AA")
    assert failing() == []


@pytest.mark.parametrize(
    ("cases", "fields", "is_gone"),
    [
        ("A", {"run_planned": 1, "commit": "2"}, True),
        ("A", {"run_planned": 1}, True),
        ("A", {"commit": "2"}, False),  # With no plan, the rest of the run may be on its way.
        ("A", {"run_planned": 2, "commit": "2"}, False),
        ("A", {"run_planned": 1, "commit": "2", "run_scope": "partial"}, False),
        ("A", {"run_planned": 1, "commit": "1"}, False),
        ("A", {"run_planned": 1, "commit": "2", "model": "other"}, False),
        ("X", {"run_planned": 1, "commit": "2"}, False),  # Maybe another job.
        ("A", {"run_planned": 1, "commit": "2", "job": "other"}, False),
    ],
    ids=str,
)
def test_a_case_is_gone_once_its_job_has_run_whole_without_it(
    send, failing, cases, fields, is_gone
):
    send("old", 0, "Ab", commit="1", run_planned=2)
    send("new", 1, cases, **fields)
    assert failing() == ([] if is_gone else ["b"])


def test_a_named_job_need_share_no_case_with_its_past(shared_floor, send, failing, repo):
    send("old", 0, "b", job="unit", run_planned=1, **ONE)
    send("new", 1, "X", job="unit", run_planned=1, **TWO)
    gone = {row["case_id"]: row["gone"] for row in shared_floor.get("cases", repo=repo)["cases"]}
    assert (failing(), gone) == ([], {"b": True, "x": False})


def test_an_old_job_run_again_takes_no_newer_case_away(send, failing):
    send("old", 0, "A", commit="1", run_planned=1)
    send("new", 1, "Ab", commit="2", run_planned=2)
    send("again", 2, "A", commit="1", run_planned=1)
    assert failing() == ["b"]


@pytest.mark.parametrize(
    ("cases", "fields"),
    [("Z", {"run_scope": "partial"}), ("Z", {"run_planned": 6}), ("ABCDEZ", {"commit": "1"})],
    ids=["a partial run", "a cancelled run", "the old job"],
)
def test_cases_that_were_renamed_do_not_prove_twice_after(send, tool, cases, fields):
    send("old", 0, "ABCDEZ", commit="1", run_planned=6)
    send("new", 1, "FGHIJZ", commit="2", run_planned=6)
    send("next", 2, cases, **fields)
    assert tool() == ("callable", False, 4)


def test_a_case_is_gone_14_days_before_its_tools_latest_full_run(send, failing, tool):
    send("old", -14 * DAY, TEN + "k")
    send("nearly", -1, "A")
    assert failing() == ["k"]
    send("new", 0, "A")
    assert (failing(), tool(runs=1)) == ([], ("callable", False, 9))


@pytest.mark.parametrize(
    ("outcomes", "commits", "confirmed"),
    [
        ("AaA", "123", False),
        ("AaA", "122", True),
        ("AaA", [None] * 3, False),
        ("AaAaA", "12345", True),
    ],
)
def test_a_case_that_broke_once_is_not_confirmed_flaky(
    shared_floor, send, repo, outcomes, commits, confirmed
):
    for minute, (outcome, commit) in enumerate(zip(outcomes, commits, strict=True)):
        send(f"run-{minute}", minute, outcome, commit=commit)
    assert [row["confirmed"] for row in shared_floor.get("flaky", repo=repo)["flaky"]] == [
        confirmed
    ]
