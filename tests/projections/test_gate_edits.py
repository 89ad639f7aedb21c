"""The gate, on runs that remove, rename or loosen cases."""

import pytest

from tests.projections.conftest import ONE, PR, TEN, TWO, at

UNIT, E2E, TRUNK = {"job": "unit"}, {"job": "e2e"}, {"branch": "trunk"}
LOST = {
    "ten broken cases are deleted": [(TEN + "K", ONE), ("K", PR)],
    "a job with no plan dies after one case": [(TEN + "K", {}), ("A", {})],
    "a case is renamed and broken": [("AB", ONE), ("Bz", PR)],
    "its tool is renamed too": [("A", ONE), ("z", PR | {"tool": "renamed"})],
    "the rename is retried": [("AB", ONE), ("Bz", TWO), ("Bz", TWO)],
    "a cancelled run lacks it too": [("AB", {}), ("A", {"run_planned": 2}), ("A", PR)],
    "a partial run lacks it too": [("AB", {}), ("A", {"run_scope": "partial"}), ("A", PR)],
    "a smaller job has just the rest": [("AB", ONE | UNIT), ("A", TWO | E2E), ("Az", PR | UNIT)],
    "a job with no name ran in between": [("AB", ONE), ("X", TWO), ("A", PR)],
    "one new prompt stands for two": [("ABC", ONE), ("AYZ", PR | {"prompt_hash": "same"})],
    "a kept prompt is copied in its place": [
        ("AB", ONE | {"prompt_hash": str}),
        ("AZ", PR | {"prompt_hash": "a"}),
    ],
    "the config is moved as well": [("ABC", ONE | UNIT), ("AB", PR | E2E)],
    "the model is renamed as well": [("AB", ONE | UNIT), ("A", PR | UNIT | {"model": "new"})],
    "no catalog names the main line": [("AB", ONE | TRUNK), ("A", PR)],
    "the set-up ran before that line": [
        ("A", {"branch": "set-up"}),
        ("AB", ONE | TRUNK),
        ("A", PR),
    ],
    "job and model are renamed": [("ABC", ONE | UNIT), ("A", PR | E2E | {"model": "new"})],
    "all are reworded to one prompt": [
        ("ABC", ONE | {"prompt_hash": str}),
        ("ABC", PR | {"prompt_hash": "a"}),
    ],
}
UNCHECKED = {
    "no catalog names the main line": [(TEN, ONE | TRUNK), (TEN.lower(), TWO | TRUNK)],
    "that run is retried": [("A", ONE | TRUNK), ("a", TWO | TRUNK), ("a", TWO | TRUNK)],
    "the commit is dated before all others": [
        (TEN, ONE | {"commit_time": at(-1)}),
        (TEN.lower(), TWO | {"commit_time": at(-9)}),
    ],
    "the main line has tried one case on the new model": [
        ("ABC", ONE),
        ("A", ONE | {"model": "new", "run_scope": "partial"}),
        ("Abc", PR | {"model": "new"}),
    ],
}


@pytest.mark.parametrize("story", UNCHECKED)
def test_a_case_that_passed_fails_the_gate_without_a_baseline_when(send, judge, story):
    for minute, (cases, fields) in enumerate(UNCHECKED[story]):
        send(f"run-{minute}", minute, cases, **fields)
    assert "run-0 passed" in judge(f"run-{minute}")["why"]
    assert judge(f"run-{minute}", allow_new=True)["pass"]


def test_the_first_commit_is_not_judged_by_later_ones_when_it_runs_again(send, judge):
    for minute, (cases, commit) in enumerate([("a", ONE), ("A", TWO), ("a", ONE)]):
        send(f"run-{minute}", minute, cases, **commit, commit_time=at(int(commit["commit"]) - 9))
    assert judge("run-2")["pass"]


def test_a_first_pull_request_of_the_runners_may_break_and_drop_its_own_cases(send, judge):
    for minute, cases in enumerate(["AB", "a"]):
        send(f"run-{minute}", minute, cases, branch="set-up", commit_time=at(minute - 1))
    assert judge("run-1")["pass"]


@pytest.mark.parametrize(("easy", "passes"), [("AB", False), ("A", True)])
def test_a_case_may_move_to_another_job_but_not_leave_one_of_two(send, judge, easy, passes):
    for run, fields, of_unit, of_e2e in (("main", ONE, easy, "AB"), ("head", PR, "AB", "A")):
        send(run, 0, of_unit, **fields, **UNIT, pass_id=1)
        send(run, 0, of_e2e, **fields, **E2E, pass_id=2)
    assert judge("head")["pass"] == passes


def test_a_job_that_sent_nothing_is_named_and_fails_a_strict_gate(send, judge):
    send("main", 0, "A", **ONE, **UNIT)
    send("main", 0, "B", **ONE, **E2E, model="another")
    send("head", 1, "A", **PR, **UNIT)
    assert judge("head")["headline"].endswith("but 1 job of the peer's run sent nothing")
    assert "run all jobs" in judge("head", strict=True)["why"]


@pytest.mark.parametrize("story", LOST)
def test_losing_passing_cases_needs_leave_when(send, judge, story):
    for minute, (cases, fields) in enumerate(LOST[story]):
        send(f"run-{minute}", minute, cases, **fields)
    assert "--allow-removed" in judge(f"run-{minute}")["why"]
    assert judge(f"run-{minute}", allow_removed=True, allow_new=True)["pass"]


def test_another_jobs_cases_are_not_removed(send, judge):
    send("unit", 0, "A", **ONE, **UNIT)
    send("e2e", 1, "AXY", **TWO, **E2E)
    send("head", 2, "A", **PR, **UNIT)
    assert (judge("head")["pass"], judge("head")["removed"]) == (True, "")


def test_a_new_small_job_passes_unless_the_gate_is_strict(send, judge):
    send("unit", 0, TEN, **ONE, **UNIT)
    send("head", 1, "A", **PR, job="smoke")
    assert (judge("head")["pass"], judge("head", strict=True)["pass"]) == (True, False)


def test_a_strict_gate_passes_no_sweep(send, judge):
    send("main", 0, "AB", **ONE)
    send("head", 1, "A", **PR, run_scope="sweep")
    assert "partial" in judge("head", strict=True)["why"]


def test_a_pull_request_that_lacks_the_main_lines_new_case_is_told_to_merge(send, judge):
    send("main", 2, "AB", **ONE, commit_time=at(1))
    send("head", 3, "A", **PR, commit_time=at(0))
    assert "newer" in judge("head")["why"]


def test_two_models_halves_are_not_one_whole_run(send, judge):
    for model in ("small", "large"):
        send("head", 0, "AB", **UNIT, model=model, run_planned=4)
    assert "incomplete: 4 of 8" in judge("head")["why"]


@pytest.mark.parametrize(
    ("cases", "options", "passes"),
    [
        ("ABcdz", {}, True),
        ("ABcdz", {"strict": True}, False),
        ("Acd", {}, False),
        ("AcdZ", {}, True),
        ("AcdZ", {"strict": True}, False),
        ("ABc", {"strict": True}, True),
        ("Acz", {}, False),
        ("Acz", {"allow_removed": True}, True),
        ("acd", {"allow_removed": True}, False),
        ("aBCD", {"net": True}, True),
        ("aBCd", {"net": True}, False),
    ],
    ids=str,
)
def test_what_each_option_lets_through(send, judge, cases, options, passes):
    send("base", 0, "ABcd")
    send("head", 1, cases, **PR)
    assert judge("head", **options)["pass"] == passes


def test_a_renamed_case_is_known_by_its_prompt(send, judge):
    prompts = {"a": "first", "b": "second", "y": "first", "z": "second"}
    send("main", 0, "AB", prompt_hash=prompts.get)
    send("head", 1, "Yz", prompt_hash=prompts.get, tool="renamed", **PR)
    verdict = judge("head", allow_removed=True)
    assert (verdict["regressed"], verdict["removed"], verdict["compared"]) == ("z", "ab", 2)


def test_a_prompt_that_two_removed_cases_share_names_neither(send, judge):
    send("main", 0, "AB", prompt_hash="same")
    send("head", 1, "Z", prompt_hash="same", **PR)
    assert judge("head")["compared"] == 0


def test_one_removed_failure_is_not_fixed_twice(send, judge):
    send("main", 0, "A")
    send("main", 0, "b", tool="dropped")
    send("head", 1, "a", **PR)
    for tool in ("one", "two"):
        send("head", 1, "B", tool=tool, **PR)
    assert judge("head", net=True)["regressed"] == "a"


def test_passing_cases_that_expect_something_else_need_leave(send, judge):
    send("main", 0, TEN, expect_hash="the arguments")
    send("loose", 1, TEN, expect_hash="anything", **PR)
    assert judge("loose")["changed"] == TEN.lower()
    assert "--allow-removed" in judge("loose")["why"]
    assert judge("loose", allow_removed=True)["pass"]
    send("broken", 2, TEN.lower(), expect_hash="anything", **PR)
    assert judge("broken", allow_removed=True)["regressed"] == TEN.lower()


def test_a_rename_does_not_hide_another_expectation(send, judge):
    send("main", 0, "A", prompt_hash="p", expect_hash="the arguments")
    send("head", 1, "Z", prompt_hash="p", expect_hash="anything", **PR)
    assert (judge("head")["pass"], judge("head")["changed"]) == (False, "z")


def test_nor_does_a_prompt_that_two_personas_share(send, judge):
    for persona in ("user", "admin"):
        send("main", 0, "A", prompt_hash="p", expect_hash="the arguments", persona=persona)
        send("head", 1, "Z", prompt_hash="p", expect_hash="anything", persona=persona, **PR)
    assert (judge("head")["pass"], judge("head")["changed"]) == (False, "zz")


def test_a_failing_case_may_change_but_is_not_fixed_by_it(send, judge):
    loosened = {"a": "e", "b": "anything", "c": "anything"}
    send("main", 0, "Abc", expect_hash="e")
    send("loose", 1, "ABC", expect_hash=loosened.get, **PR)
    assert [judge("loose")[name] for name in ("pass", "changed", "fixed")] == [True, "bc", ""]
    send("trade", 2, "aBC", expect_hash=loosened.get, **PR)
    assert judge("trade", net=True)["regressed"] == "a"


def test_a_sender_that_begins_to_send_hashes_changes_no_case(send, judge):
    send("main", 0, "A")
    send("head", 1, "A", prompt_hash="p", expect_hash="e", **PR)
    assert (judge("head")["pass"], judge("head")["changed"]) == (True, "")
