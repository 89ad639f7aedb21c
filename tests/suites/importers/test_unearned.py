"""Nothing passes that was not checked or did not finish, and nothing is counted twice."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from tests.suites.importers.test_eval_tools import HEADER, read, row

START = 1_790_000_000_000


def totals(run):
    """Passed, failed, skipped and missing."""
    failed = sum(result.failure is not None for result in run.results)
    return len(run.results) - failed, failed, run.skipped, run.missing


@pytest.mark.parametrize(
    ("test", "want"),
    [
        ({"status": "passed", "start": START, "stop": 0, "duration": -START}, (1, 0, 1, 1)),
        ({"status": "failed", "start": START, "stop": 0}, (1, 1, 0, 1)),
        ({"status": "failed", "start": START, "stop": 0, "rawStatus": "???_failed"}, (1, 1, 0, 0)),
        ({"status": "passed", "start": 0, "stop": 0, "duration": 0}, (2, 0, 0, 0)),
        ({"status": "other", "rawStatus": "todo"}, (1, 0, 1, 0)),
        ({"status": "other", "rawStatus": "run"}, (1, 0, 1, 1)),
    ],
)
def test_an_interrupted_ctrf_test_leaves_a_gap_and_a_todo_does_not(tmp_path, test, want):
    tests = [{"name": "a", "status": "passed"}, {"name": "b"} | test]
    [run] = read("ctrf", tmp_path / "r.json", {"results": {"tests": tests}})
    assert totals(run) == want


def junit(path, attributes, cases):
    path.write_text(f"<testsuites><testsuite {attributes}>{cases}</testsuite></testsuites>")
    return read("junit", path)[0]


@given(st.lists(st.sampled_from(["todo", "instant", "slow", "failure", "skipped"])))
def test_jests_todos_never_pass_and_cost_no_test_that_took_time(tmp_path_factory, kinds):
    kinds = ["slow", *kinds]
    cases = "".join(
        f"<testcase name='{kind}' time='{0.002 if kind == 'slow' else 0}'>"
        f"{f'<{kind}/>' * (kind in ('failure', 'skipped'))}</testcase>"
        for kind in kinds
    )
    counts = (
        f"name='s' errors='0' failures='{kinds.count('failure')}' time='1' timestamp='' "
        f"skipped='{kinds.count('skipped')}' tests='{len(kinds) - kinds.count('todo')}'"
    )
    run = junit(tmp_path_factory.getbasetemp() / "jest.xml", counts, cases)
    kept = {"slow", "failure"} if "todo" in kinds else {"slow", "failure", "instant"}
    assert [result.case_id for result in run.results] == [kind for kind in kinds if kind in kept]
    assert (run.missing, bool(run.notes)) == (0, {"todo", "instant"} <= set(kinds))


def test_a_junit_test_that_was_interrupted_leaves_a_gap(tmp_path):
    cases = "<testcase name='a'/><testcase name='b' status='interrupted'/>"
    assert totals(junit(tmp_path / "r.xml", "", cases)) == (1, 0, 1, 1)


@pytest.mark.parametrize(("time", "passed"), [("timestamp='2026-01-01T00:00:00'", 2), ("", 5)])
def test_a_copy_or_a_merged_part_counts_once_if_its_times_show_it(tmp_path, time, passed):
    for name, tests in {"part": "a", "whole": "ab", "copy": "ab"}.items():
        junit(tmp_path / f"{name}.xml", time, "".join(f"<testcase name='{t}'/>" for t in tests))
    assert totals(read("junit", tmp_path)[0]) == (passed, 0, 0, 0)


def grade(*checks, reason="All assertions passed"):
    return {"gradingResult": {"reason": reason, "componentResults": checks}}


RIGHT, WRONG, FAILS = {"pass": True}, {"pass": False}, {"success": False, "failureReason": 1}
BROKEN = WRONG | {"metadata": {"graderError": True}}
METRIC = {"pass": True, "assertion": {"weight": 0}}
PASS, FAIL, SKIP, GAP = (2, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (1, 0, 1, 1)
GRADES = {
    "no assertion": ({"gradingResult": {"reason": "No assertions"}}, SKIP),
    "none, with the grades stripped": ({"testCase": {"assert": []}}, SKIP),
    "an empty set": (grade(RIGHT | {"componentResults": []}), SKIP),
    "only a metric": (grade(METRIC), SKIP),
    "a threshold of 0": (grade(WRONG, reason="Aggregate score 0.00 ≥ 0 threshold"), SKIP),
    "a scoring function's verdict on metrics": (grade(METRIC, reason="good"), PASS),
    "a metric and a check": (grade(METRIC, RIGHT), PASS),
    "a broken judge": (FAILS | grade(RIGHT, BROKEN), GAP),
    "one in a set": (FAILS | grade(WRONG | {"componentResults": [BROKEN]}, BROKEN), GAP),
    "one that was negated": (grade(BROKEN | RIGHT), GAP),
    "one beside a real failure": (FAILS | grade(WRONG, BROKEN), FAIL),
    "one that might have made up for it": (FAILS | grade(WRONG, BROKEN, reason="Aggregate"), GAP),
    "one that was not needed": (grade(RIGHT, BROKEN, reason="Aggregate"), PASS),
}


@pytest.mark.parametrize(("graded", "want"), GRADES.values(), ids=GRADES)
def test_a_promptfoo_result_needs_a_check_that_worked(tmp_path, graded, want):
    [run] = read("promptfoo", tmp_path / "o.json", [row("a"), row("b") | graded])
    assert totals(run) == want


def test_providers_that_share_a_name_stay_apart_or_are_refused(tmp_path):
    rows = [
        row("t", promptIdx=n, testIdx=0, prompt={"label": "pq"[n % 2]}, success=n < 2)
        for n in (3, 0, 2, 1)
    ]
    runs = read("promptfoo", tmp_path / "o.json", rows)
    assert {run.model: totals(run)[:2] for run in runs} == {"a": (2, 0), "a #2": (0, 2)}
    with pytest.raises(BadInput, match="give each provider its own label"):
        read("promptfoo", tmp_path / "o.json", rows * 2)


A, B, C = ({"description": name} for name in "abc")
LISTED = A | {"vars": {"x": ["1", "2"]}}
PLANS = {
    "whole": ({"tests": [A, B, C]}, {}, [A, B, C], 0),
    "cancelled": ({"tests": [A, B, C]}, {}, [A], 2),
    "filtered": ({"tests": [A, B, C]}, {}, [A, C], 0),
    "a range": ({"tests": [A, B, C]}, {"filterRange": "0:1"}, [A], 0),
    "repeated": ({"tests": [A, B | {"options": {"repeat": 1}}]}, {"repeat": 3}, [A, A], 2),
    "a list": ({"tests": [LISTED]}, {}, [A | {"vars": {"x": "1"}}], 1),
    "a list kept whole": ({"tests": [LISTED]}, {}, [LISTED], 0),
    "for another provider": ({"tests": [A, B | {"providers": ["z"]}]}, {}, [A], 0),
    "scenarios": ({"scenarios": [{"config": [{}, {}], "tests": [A, B]}]}, {}, [A, B, A], 1),
    "in files": ({"tests": "file://t.csv", "scenarios": ["file://s.yaml"]}, {}, [A], 0),
}


@pytest.mark.parametrize(("config", "options", "ran", "missing"), PLANS.values(), ids=PLANS)
def test_promptfoos_config_shows_what_did_not_run(tmp_path, config, options, ran, missing):
    rows = [{"success": True, "testIdx": n, "testCase": test} for n, test in enumerate(ran)]
    output = {"results": {"results": rows}, "config": config, "runtimeOptions": options}
    assert read("promptfoo", tmp_path / "o.json", output)[0].missing == missing


def test_a_test_that_lacks_a_column_shows_it_without_a_config(tmp_path):
    rows = [row("t", "ab"[n % 2], promptIdx=n % 2, testIdx=n // 2) for n in range(3)]
    assert [run.missing for run in read("promptfoo", tmp_path / "o.jsonl", rows)] == [1, 1]


def test_an_evaluation_that_was_written_both_ways_counts_once(tmp_path):
    rows = [row("a", latencyMs=7)]
    whole = {"results": {"results": rows, "timestamp": "2026-01-01T00:00:00Z"}}
    runs = read("promptfoo", tmp_path / "o.json", whole)
    read("promptfoo", tmp_path / "o.jsonl", rows)
    assert read("promptfoo", tmp_path) == runs
    other = read("promptfoo", tmp_path / "o.jsonl", [row("a", latencyMs=8)])
    assert read("promptfoo", tmp_path) == runs + other


def sample(number, value="C", **score):
    return {"id": number, "scores": {"s": {"value": value, **score}}}


def test_only_the_last_log_of_an_inspect_task_counts(tmp_path):
    logs = [
        ("T", "10:05:00+00:00", "success", [sample(1, "I"), sample(2)]),
        ("T", "11:00:00+01:00", "error", [sample(1, "I")]),
        ("T", "09:00:00+00:00", "error", []),
        ("U", "09:00:00+00:00", "success", [sample(1)]),
    ]
    for n, (task, time, status, samples) in enumerate(logs):
        spec = HEADER["eval"] | {"task_id": task, "created": f"2026-01-01T{time}"}
        log = {"eval": spec, "status": status, "samples": samples}
        (tmp_path / f"{n}.json").write_text(json.dumps(log))
    assert list(map(totals, read("inspect", tmp_path))) == [(1, 1, 0, 0), (1, 0, 0, 0)]


@pytest.mark.parametrize(
    "void",
    [
        sample(2) | {"invalidation": {"author": "a"}},
        sample(2, "I", explanation="Grade not found in model output: 503"),
    ],
)
def test_an_inspect_sample_that_was_struck_out_or_not_graded_leaves_a_gap(tmp_path, void):
    [run] = read("inspect", tmp_path / "log.json", HEADER | {"samples": [sample(1), void]})
    assert totals(run) == GAP
