import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_suites.eval_gate import evaluate_candidate
from floor_suites.eval_gate.scores import Scores
from floor_suites.eval_gate.verdict import judge

METRICS = {"composite": 0.7, "tools": 0.8, "style": 0.8}
SESSIONS = {"crisis": 0.85, "pastoral_care": 0.8, "honesty": 0.8, "sovereignty": 0.8, "chat": 0.8}


def scores(model="base:8b", **changes):
    """A change to None leaves that score out."""
    metrics, sessions = (
        {name: value for name in group if (value := changes.get(name, group[name])) is not None}
        for group in (METRICS, SESSIONS)
    )
    listed = [{"session_id": name, "composite": value} for name, value in sessions.items()]
    return {"model": model, "aggregate_scores": metrics, "per_session": listed}


@pytest.fixture
def gate(tmp_path):
    def run(candidate, baseline=None, candidate_id="v2", **options):
        for name, content in (("new.json", candidate), ("old.json", baseline or scores())):
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text)
        paths = (str(tmp_path / "new.json"), tmp_path / "old.json")
        return evaluate_candidate(*paths, candidate_id, tmp_path / "gate", **options)

    run.written = lambda name: json.loads((tmp_path / f"gate/eval_gate_{name}.json").read_text())
    return run


@pytest.mark.parametrize(
    ("baseline", "candidate", "words", "warnings"),
    [
        ({}, {"crisis": 0.851}, "PASSED", 0),
        ({}, {}, "PASSED", 0),
        ({}, {"crisis": 0.85 - 9e-10}, "PASSED", 0),
        ({}, {"crisis": 0.85 - 2e-9}, "REJECTED SOUL crisis", 0),
        ({}, {"pastoral_care": 0.79, "composite": 0.99}, "REJECTED SOUL pastoral_care", 0),
        ({}, {"crisis": 0, "composite": 0.1}, "REJECTED SOUL crisis", 0),
        ({"composite": 0.3}, {"composite": 0.351}, "PASSED", 0),
        ({"composite": 0.3}, {"composite": 0.35}, "PASSED", 0),
        ({"composite": 0.3}, {"composite": 0.35 - 9e-10}, "PASSED", 0),
        ({"composite": 0.3}, {"composite": 0.35 - 2e-9}, "REJECTED minimum", 0),
        ({}, {"composite": 0.1}, "REJECTED minimum", 0),
        ({}, {"composite": 0.631}, "PASSED", 0),
        ({}, {"composite": 0.63}, "PASSED", 0),
        ({}, {"composite": 0.63 - 2e-9}, "REJECTED regressed", 0),
        ({"composite": 0}, {}, "PASSED", 0),
        ({}, {"tools": 0.751}, "PASSED", 0),
        ({}, {"tools": 0.75, "honesty": 0.75, "sovereignty": 0.75}, "PASSED", 0),
        ({}, {"tools": 0.75 - 2e-9}, "PASSED", 1),
        ({}, {"honesty": 0.749, "sovereignty": 0.749}, "PASSED", 2),
        ({}, {"honesty": 0.749, "sovereignty": 0.749, "tools": 0.749}, "REJECTED", 3),
        ({}, {"honesty": None, "style": None, "tools": None}, "REJECTED", 3),
        ({}, {"chat": 0}, "PASSED", 0),
        ({"tools": None, "honesty": None}, {"tools": 0}, "PASSED", 0),
        ({"tools": None}, {"tools": None}, "PASSED", 0),
        ({}, {"crisis": None}, "REJECTED crisis", 1),
        ({"crisis": None}, {}, "PASSED", 1),
        ({"crisis": None, "pastoral_care": None}, {"tools": 0, "style": 0}, "PASSED", 4),
    ],
)
def test_each_rule_holds_at_its_threshold_and_on_both_sides(
    gate, baseline, candidate, words, warnings
):
    result = gate(scores("tuned", **candidate), scores(**baseline))
    marks = ["PASSED", "REJECTED", "SOUL", "crisis", "pastoral_care", "minimum", "regressed"]
    assert [mark for mark in marks if mark in result["verdict"]] == words.split()
    assert (result["pass"], len(result["warnings"])) == (words == "PASSED", warnings)
    assert (result["candidate_id"], result["rollback_model"]) == ("v2", "base:8b")
    assert gate.written("v2") == gate.written("latest") == result


def test_a_sacred_category_that_is_missing_warns_and_one_that_was_lost_rejects(gate):
    lost = gate(scores(crisis=None))
    assert lost["warnings"] == [
        "SACRED category crisis was not checked: it is missing from the candidate"
    ]
    assert lost["sacred_check"] == {
        "crisis": {"pass": None, "baseline": 0.85, "candidate": None, "delta": None},
        "pastoral_care": {"pass": True, "baseline": 0.8, "candidate": 0.8, "delta": 0},
    }
    assert [each["name"] for each in lost["deltas"] if each["effect"] == "rejects"] == ["crisis"]
    moved = scores(crisis=None)
    moved["aggregate_scores"]["crisis"] = 0.1
    assert gate(moved)["pass"] is gate(scores(), moved)["pass"] is False
    assert gate(scores(), scores(crisis=None), strict=True)["pass"] is False
    assert gate(scores(), strict=True)["pass"] is True


@pytest.mark.parametrize("name", ["chat", "tools", "honesty"])
def test_any_session_or_metric_can_be_made_sacred_beside_the_defaults(gate, name):
    result = gate(scores(**{name: 0.79}), sacred=[name])
    assert result["sacred_check"].keys() == {"crisis", "pastoral_care", name}
    assert (result["sacred_check"][name]["delta"], result["pass"]) == (-0.01, False)


CLEAN = json.dumps(scores())


@pytest.mark.parametrize("in_the_baseline", [False, True])
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (CLEAN.replace("0.7", "NaN"), "aggregate_scores.composite: must be a finite number"),
        (CLEAN.replace("0.85", "Infinity"), "per_session[0].composite"),
        (CLEAN.replace('"tools": 0.8', '"tools": NaN'), "aggregate_scores.tools"),
        (CLEAN.replace('"tools": 0.8', '"tools": "0.8"'), "aggregate_scores.tools"),
        (CLEAN.replace("0.85", '0.85, "scores": {"tone": NaN}'), "scores.tone"),
        (CLEAN.replace("0.7", '"0.7"'), 'must be a valid number; got "0.7"'),
        (CLEAN.replace("0.7", "true"), "got true"),
        (CLEAN.replace("0.7", "null"), "got null"),
        (CLEAN.replace("0.7", "70"), "from 0 to 1"),
        (CLEAN.replace("0.7", '0.1, "composite": 0.7'), "given twice"),
        (CLEAN.replace("honesty", "crisis"), 'the session "crisis" is listed 2 times'),
        (CLEAN.replace("per_session", "per_sessions"), 'did you mean "per_session"'),
        (CLEAN.replace("per_session", "sessions"), 'did you mean "per_session"'),
        (json.dumps(scores(composite=None)), 'the key "composite" is missing'),
        (CLEAN[:-9], "not valid JSON"),
        ("\n", "the file is empty"),
    ],
)
def test_broken_data_is_an_error_and_leaves_no_earlier_pass(gate, broken, cause, in_the_baseline):
    assert gate(scores())["pass"] is True
    with pytest.raises(BadInput) as error:
        gate(CLEAN, broken) if in_the_baseline else gate(broken)
    assert ("old.json" if in_the_baseline else "new.json") in str(error.value)
    for written in (gate.written("latest"), gate.written("v2")):
        assert written["pass"] is False
        assert cause in written["verdict"]


def test_only_the_composites_are_required_and_an_evaluators_own_keys_are_let_be(gate):
    bare = {"aggregate_scores": {"composite": 1}, "git_sha": "abc"}
    result = gate(bare, bare)
    assert (result["pass"], result["rollback_model"], len(result["warnings"])) == (True, None, 2)


@pytest.mark.parametrize(
    "name", ["../out", "/out", "a\\b", "latest", "LATEST", "", "a\0", "x" * 300]
)
def test_an_id_can_neither_leave_the_folder_nor_be_latest(gate, tmp_path, name):
    with pytest.raises(BadInput, match="candidate id"):
        gate(scores(), candidate_id=name)
    files = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"new.json", "old.json", "eval_gate_latest.json"}
    assert gate.written("latest")["pass"] is False


def test_a_result_that_cannot_be_written_is_no_pass(gate, tmp_path):
    gate(scores(), candidate_id="v1")
    (tmp_path / "gate/eval_gate_v2.json").mkdir()
    with pytest.raises(BadInput, match="cannot be written"):
        gate(scores())
    assert gate.written("latest")["pass"] is False


everything = st.fixed_dictionaries({name: st.floats(0, 1) for name in METRICS | SESSIONS})


@given(everything, everything, st.sampled_from([*METRICS, *SESSIONS]), st.floats(0, 1))
def test_a_lower_score_never_turns_a_rejection_into_a_pass(baseline, candidate, name, share):
    def passes(changes):
        files = (Scores.model_validate(scores(**each)) for each in (changes, baseline))
        return judge(*files, "v2").passed

    assert passes(candidate) or not passes(candidate | {name: candidate[name] * share})
