"""What it takes for a tool to be callable or proven, and for a failing case to be gone."""

import pytest

TEN = "ABCDEFGHIJ"
DAY = 24 * 60


@pytest.fixture
def tool(shared_floor, repo):
    def read(**params):
        tools = shared_floor.get("milestone", repo=repo, tool="notes.create", **params)["tools"]
        return tools[0]["state"], tools[0]["proven"], tools[0]["cases_needed"]

    return read


@pytest.fixture
def failing(shared_floor, repo):
    return lambda: [row["case_id"] for row in shared_floor.get("failures", repo=repo)["failures"]]


def test_one_case_makes_a_tool_callable_and_ten_distinct_ones_prove_it(send, tool):
    send("one", 0, "A" * 12)
    assert tool() == ("callable", False, 9)
    send("as admin", 1, TEN[:9], persona="admin")
    assert (tool(), tool(min_cases=9)) == (("callable", False, 1), ("callable", True, 0))
    send("ten", 2, TEN)
    assert tool() == ("callable", True, 0)


@pytest.mark.parametrize("mark", [{"case_source": "starter"}, {"expect": "no-call"}], ids=str)
def test_a_case_that_gives_its_answer_away_or_wants_no_call_proves_nothing(send, tool, mark):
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
        ("X", {"run_planned": 1, "commit": "2"}, False),  # Another job.
    ],
    ids=str,
)
def test_a_case_is_gone_once_its_job_has_run_whole_without_it(
    send, failing, cases, fields, is_gone
):
    send("old", 0, "Ab", commit="1", run_planned=2)
    send("new", 1, cases, **fields)
    assert failing() == ([] if is_gone else ["b"])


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
