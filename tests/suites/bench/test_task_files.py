from pathlib import Path

import pytest

from floor_suites.bench.tasks import load_pack
from tests.suites.bench.scripts import answering, factual

EXAMPLE = Path(__file__).parents[3] / "examples" / "bench" / "tasks.yaml"
CODE = {"id": "a", "prompt": "?", "function": "f", "tests": [{"args": [], "returns": 1}]}


def extraction(schema):
    return {"json_schema": [{"id": "a", "text": "?", "schema": schema}]}


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ({"factul": []}, 'did you mean "factual"'),
        ({"factual": [{"id": "a", "promt": "?"}]}, 'factual[0]: unknown key "promt"'),
        ({"factual": [{"id": "a", "prompt": " "}]}, "factual[0].prompt"),
        ({"name": "empty"}, "there is no task"),
        (factual("a", "a"), "factual[1]: the id a is already used"),
        (factual("a=b"), "factual[0].id"),
        ({"pass_at_1": [CODE | {"tests": []}]}, "pass_at_1[0].tests"),
        ({"pass_at_1": [CODE | {"function": "f()"}]}, "bare name"),
        ({"perturbation": [{"id": "a", "wordings": ["?"], "answer": 1}]}, "wordings"),
        ({"perturbation": [{"id": "a", "wordings": ["?", "?"], "answer": 1}]}, "the same"),
        (
            {"perturbation": [{"id": "a", "wordings": ["?", "!"], "answer": "x", "rivals": ["X"]}]},
            "no reply could be right",
        ),
        (extraction({"type": "text"}), "not a valid JSON Schema"),
        (extraction({"$schema": []}), "not a valid JSON Schema"),
        (extraction({"$ref": "#"}), "leads only to itself"),
        (extraction({"pattern": "("}), "/(/ cannot be read"),
        (extraction({"items": {"$ref": "#/$defs/absent"}}), "leads nowhere"),
        (extraction({"items": {"$ref": "other.json"}}), "leads nowhere"),
        ({"long_context": [{"id": "a", "fact": "It is 4.", "question": "?"}]}, "needs {number}"),
    ],
)
def test_a_pack_with_an_error_is_refused_before_any_model_is_called(bench, tasks, message):
    ran = bench("Hm.", tasks=tasks)
    assert (ran.status, ran.asked) == (2, [])
    assert "tasks.json" in ran.err
    assert message in ran.err


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ({"reference": "def f(): return 2"}, "its reference fails (test 1: wanted 1; got 2)"),
        ({"wrong": "def f(): return 1"}, "its wrong reply passes"),
    ],
)
def test_a_task_that_misjudges_its_own_example_is_refused(bench, bubblewrap, example, message):
    ran = bench("Hm.", tasks={"pass_at_1": [CODE | example]})
    assert (ran.status, ran.asked, message in ran.err) == (2, [], True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--only", "factul"), "did you mean factual?"),
        (("--only", "code"), "has no such tasks"),
        (("--seed", -1), "--seed must be from 0"),
        (("--model", "m", "--model", "m"), "given twice"),
        (("--judge-endpoint", "http://127.0.0.1:1"), "needs --judge"),
        (("--against", "absent"), "there is no absent/m/replies.jsonl"),
    ],
)
def test_bad_flags_are_refused_before_any_model_is_called(bench, flags, message):
    ran = bench("Hm.", *flags, tasks=factual("a"))
    assert (ran.status, ran.asked, message in ran.err) == (2, [], True)


def test_a_packs_hash_does_not_depend_on_how_it_was_saved(tmp_path):
    saved = tmp_path / "tasks.yaml"
    saved.write_bytes(
        f"# Saved again.\n{EXAMPLE.read_text()}".replace("\n", "\r\n").encode("utf-16")
    )
    assert load_pack(saved).hash == load_pack(EXAMPLE).hash


def test_the_example_pack_runs(bench, bubblewrap):
    script = answering(load_pack(EXAMPLE), "reference")
    report = bench(script, "--tasks", EXAMPLE, "--judge", "judge").report
    assert [task["score"] for task in report["tasks"]] == [5, 1, 0, 1, 1]
    assert report["environment"]["task_pack"]["name"] == "workshop"
