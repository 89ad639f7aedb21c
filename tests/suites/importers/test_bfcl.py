import json

import pytest

from floor_contract.errors import BadInput
from floor_suites.importers import bfcl
from floor_suites.importers.bfcl_failures import failure


def write(path, rows, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\r\n\r\n".join(json.dumps(row) for row in rows), encoding, newline="")


def score(root, failed, total=3, model="m", category="simple", **options):
    header = {"correct_count": total - len(set(failed)), "total_count": total}
    rows = [{"id": case, "valid": False, "error_type": "value_error:string"} for case in failed]
    path = root / "score" / model / "group" / f"BFCL_v3_{category}_score.json"
    write(path, [header, *rows], **options)
    return path


def replies(root, rows, model="m"):
    write(root / "result" / model / "BFCL_v3_simple_result.json", rows)


def answers(root, truths):
    rows = [{"id": f"simple_{n}", "ground_truth": truth} for n, truth in enumerate(truths)]
    write(root / "possible_answer" / "BFCL_v3_simple.json", rows)


def outcomes(run):
    return {result.case_id: result.failure is None for result in run.results}


def test_a_numbered_failure_is_that_line_of_the_result_file(tmp_path):
    score(tmp_path, [1.0], total=3.0, encoding="utf-16")
    latencies = {"simple_2": [[0.5, 0.25], [1]], "simple_0": 0.1, "simple_1": None}
    replies(tmp_path, [{"id": case, "latency": value} for case, value in latencies.items()])
    (run,) = bfcl.read([tmp_path], "bfcl", "")
    assert outcomes(run) == {"simple_0": True, "simple_1": True, "simple_2": False}
    assert [result.latency_ms for result in run.results] == [100, None, 1750]


def test_a_case_has_one_id_and_tool_whatever_files_a_model_has(tmp_path):
    answers(tmp_path, [{"a.b_1": {}, "a.b_2": {}}, [["cd(x=1)"]], [{"f": {}}, {"g": {}}]])
    score(tmp_path, ["simple_1"], model="bare")
    score(tmp_path, ["simple_2", "simple_2"])
    replies(tmp_path, [{"id": f"simple_{n}"} for n in (2, 0, 1)])
    for run in bfcl.read([tmp_path], "bfcl", ""):
        assert [result[:3] for result in run.results] == [
            ("bfcl/simple", "a.b", "simple_0"),
            ("bfcl/simple", "cd", "simple_1"),
            ("bfcl/simple", "simple", "simple_2"),
        ]


def test_with_scores_alone_numbers_stand_in_and_the_summary_says_so(tmp_path):
    score(tmp_path, ["live_1-0-3"], category="live")
    (run,) = bfcl.read([tmp_path], "bfcl", "")
    assert outcomes(run) == {"live_0": True, "live_1": False, "live_2": True}
    assert "live_0 to live_2 stand in" in run.notes[0]


def test_a_partial_run_claims_no_pass_for_a_case_it_may_not_have_run(tmp_path):
    answers(tmp_path, [[{"f": {}}]] * 5)
    score(tmp_path, ["simple_1"], total=2)
    (run,) = bfcl.read([tmp_path], "bfcl", "")
    assert outcomes(run) == {"simple_1": False, "simple_unnamed_0": True}
    assert run.skipped == 3


def test_a_score_file_that_was_cut_off_does_not_turn_failures_into_passes(tmp_path):
    path = score(tmp_path, ["simple_0", "simple_1"])
    path.write_text(path.read_text().rpartition("\n")[0])
    with pytest.raises(BadInput, match="counts 2 failures and it lists 1"):
        bfcl.read([tmp_path], "bfcl", "")


def test_each_line_of_a_case_that_was_scored_twice_keeps_its_outcome_and_latency(tmp_path):
    answers(tmp_path, [[{"f": {}}], [{"g": {}}], [{"never_run": {}}]])
    rows = [{"correct_count": 2, "total_count": 3}, {"id": "simple_0", "model_result_raw": "No."}]
    write(score(tmp_path, []), rows)
    lines = [("simple_0", "f()"), ("simple_1", "g()"), ("simple_0", "No."), ("simple_1", "later")]
    replies(
        tmp_path, [{"id": i, "result": r, "latency": n} for n, (i, r) in enumerate(lines, start=1)]
    )
    (run,) = bfcl.read([tmp_path], "bfcl", "")
    assert [(r.case_id, r.tool, r.failure is None, r.latency_ms) for r in run.results] == [
        ("simple_0", "f", True, 1_000),
        ("simple_0", "f", False, 3_000),
        ("simple_1", "g", True, 2_000),
    ]
    assert run.skipped == 1


def test_a_repeated_failure_cannot_stand_in_for_one_that_was_cut_off(tmp_path):
    rows = [{"correct_count": 1, "total_count": 3}, {"id": "simple_0"}, {"id": "simple_0"}]
    write(score(tmp_path, []), rows)
    replies(tmp_path, [{"id": f"simple_{n}"} for n in range(3)])
    with pytest.raises(BadInput, match="simple_0 is listed more often"):
        bfcl.read([tmp_path], "bfcl", "")


def test_files_from_different_runs_are_an_error(tmp_path):
    score(tmp_path, ["other_7"])
    replies(tmp_path, [{"id": f"simple_{n}"} for n in range(3)])
    with pytest.raises(BadInput, match="other_7 is no case"):
        bfcl.read([tmp_path], "bfcl", "")


def test_a_model_is_picked_from_several_or_names_the_only_one(tmp_path):
    score(tmp_path, [])
    assert [run.model for run in bfcl.read([tmp_path / "score"], "bfcl", "mine")] == ["mine"]
    score(tmp_path, [], model="n")
    assert [run.model for run in bfcl.read([tmp_path], "bfcl", "n")] == ["n"]
    with pytest.raises(BadInput, match="it has m, n"):
        bfcl.read([tmp_path], "bfcl", "mine")


PARALLEL = [
    "No match",
    {"0": {"sub_error_type": "simple_function_checker:wrong_func_name"}},
    {"1": {"sub_error_type": "type_error:simple"}},
]


@pytest.mark.parametrize(
    ("row", "category", "sub_category"),
    [
        ({"error_type": "value_error:string"}, "hallucination", "value_error:string"),
        (
            {"error_type": "x:wrong_count", "model_result_decoded": []},
            "silent-fail",
            "x:wrong_count",
        ),
        (
            {"error_type": "x:cannot_find_match", "error": PARALLEL},
            "schema-issue",
            "type_error:simple",
        ),
        (
            {"error": {"error_type": "multi_turn:instance_state_mismatch"}},
            "multiturn-state-loss",
            "multi_turn:instance_state_mismatch",
        ),
        ({"error_type": "something:new"}, "silent-fail", "unknown-cause"),
    ],
)
def test_the_checkers_error_gives_the_category(row, category, sub_category):
    assert failure(row)[:2] == (category, sub_category)
