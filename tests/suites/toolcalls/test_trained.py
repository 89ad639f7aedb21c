"""A case that the model was taught proves nothing, and what `forge` is to teach."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from floor_contract.errors import BadInput
from floor_suites.plugin.config import Case
from floor_suites.plugin.hashes import prompt_hash
from floor_suites.plugin.trained import TRAINED_FILE, check_writable, forged_models, record
from tests.suites.toolcalls.test_comparing import big_is_better, overlay
from tests.suites.toolcalls.test_proof import obeys_first_word, tool
from tests.suites.toolcalls.test_reporting import imported
from tests.suites.tune import test_tune
from tests.support.scripted_model import DIGEST, ScriptedModel, call

CONFIG = Path("granite-test.config.json")
OTHER = "sha256:" + "ef" * 32


def teach(cases, model="m", digest=OTHER):
    record(CONFIG, model, digest, [prompt_hash(Case(**case)) for case in cases])


def test_taught_cases_prove_nothing_here_or_on_the_floor(run_test, floor):
    config = [tool("a", 10), tool("b", 10)]
    teach(config[0]["cases"][:3])
    ran = run_test(config, obeys_first_word, "--json", "--url", floor.url)
    found = json.loads(ran.out)
    assert [(each["cases_needed"], each["proven"]) for each in found["evidence"]] == [
        (3, False),
        (0, True),
    ]
    assert (found["untaught"]["total"], found["total"]) == (17, 20)
    assert floor.get("milestone")["proven_share"] == 0.5


def test_the_rate_without_taught_cases_is_first_and_their_failures_count(run_test, tmp_path):
    config = [tool("a", 2), tool("b", 2)]
    teach(config[1]["cases"])
    ran = run_test(config, call("a"), "--html=run.html", "--junit=j.xml")
    said = "2/2 passed (100.0%) with m on cases that it was not taught; with the taught ones, 2/4"
    assert (ran.status, said in ran.out, said in Path("run.html").read_text()) == (1, True, True)
    assert [e.get("case_source") for e in imported(tmp_path)] == [None, None, "trained", "trained"]


@pytest.mark.parametrize(
    ("model", "digest", "dialect", "source", "doubt"),
    [
        ("other", f"sha256:{DIGEST}", "ollama", "trained", None),
        ("M:latest", OTHER, "ollama", "trained", "it has that name"),
        ("out/m.GGUF", OTHER, "ollama", "trained", "it has that name"),
        ("other", OTHER, "openai", "trained", "does not tell which weights"),
        ("other", OTHER, "ollama", None, None),
    ],
)
def test_a_model_is_the_forged_one_unless_it_is_surely_another(
    run_test, model, digest, dialect, source, doubt
):
    teach(tool("a", 1)["cases"], model, digest)
    ran = run_test([tool("a", 1)], obeys_first_word, dialect=dialect)
    assert (ran.status, ran.event.get("case_source")) == (0, source)
    assert doubt in ran.err if doubt else "is taken to be" not in ran.err


def test_a_manifests_digest_does_not_clear_a_model(run_test, monkeypatch):
    manifest = "sha256:" + "cd" * 32
    monkeypatch.setattr(
        "floor_suites.runtimes.ollama.OllamaRuntime.weights_digest", lambda self: manifest
    )
    teach(tool("a", 1)["cases"], "other")
    assert run_test([tool("a", 1)], call("a"), dialect="ollama").event["case_source"] == "trained"


def test_renaming_a_case_or_its_tool_does_not_make_it_fresh(run_test):
    teach([{"case_id": "old", "prompt": "Do it"}])
    config = [{"tool": "new", "cases": [{"case_id": "new", "prompt": "do  it!"}]}]
    assert run_test(config, call("new")).event["case_source"] == "trained"


def test_a_taught_case_wins_no_comparison(run_test):
    config = [tool("a", 2), tool("b", 8)]
    teach(config[1]["cases"], "big")
    shown = run_test(config, big_is_better, "--model=big", dialect="ollama").out
    assert "Of 2 cases, 0 passed only for m and 0 only for big" in shown
    assert "This leaves out 8 taught cases" in shown

    def script(asked):
        return obeys_first_word(asked) if "magic" in json.dumps(asked.tools) else call("a")

    ran = run_test(config, script, overlay(b={"description": "magic"}), "--json")
    found = json.loads(ran.out)
    assert (found["passed"], found["before"]["passed"], found["before"]["fixed"]) == (10, 2, [])


def test_tune_holds_out_no_taught_case(command):
    cases = test_tune.prompts("read", "secret", 20)
    Path("held.json").write_text(json.dumps([{"tool": "read", "cases": cases}]))
    teach(cases[:4])
    with ScriptedModel(call("read")) as model:
        flags = ["--model=m", "--endpoint", model.url, "--held-out=held.json", "--json"]
        assert command("tune", *flags, config=test_tune.config()).json["held_out"]["total"] == 16


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"models": [{"model": "m"}]}'])
def test_a_damaged_file_stops_the_run_and_is_never_overwritten(run_test, text):
    Path(TRAINED_FILE).write_text(text)
    ran = run_test([tool("a", 1)], obeys_first_word)
    assert (ran.status, ran.events, TRAINED_FILE in ran.err) == (2, [], True)
    for write in (lambda: teach([]), lambda: check_writable(CONFIG)):
        with pytest.raises(BadInput, match=TRAINED_FILE):
            write()
    assert Path(TRAINED_FILE).read_text() == text


def test_no_entry_is_lost_to_a_later_or_simultaneous_one(tmp_path):
    config = tmp_path / CONFIG
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: record(config, "m", f"d{n % 4}", [f"{n:032x}"]), range(16)))
    kept = {each.digest: len(each.prompt_hashes) for each in forged_models(config)}
    assert kept == {f"d{n}": 4 for n in range(4)}


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ({}, {"x": 1}, ["text", [{}], 5]),
        ({"expect": "no-call"}, "Which one?", [{}, " ", [{}]]),
        ({"expected_multiturn": ["a", "a"]}, [{}, {"x": 1}], [[{}], "text", [{}, 5]]),
        ({"expected_calls": [{}, {}]}, [{}, {}], [{}, []]),
    ],
)
def test_an_answer_must_fit_its_case_and_changes_no_result(run_test, keys, right, wrong):
    def run(**answer):
        case = {"case_id": "c", "prompt": "Go"} | keys | answer
        return run_test([{"tool": "a", "cases": [case]}], call("a"))

    plain, answered = run().event, run(answer=right).event
    assert all(plain[key] == answered[key] for key in ("prompt_hash", "expect_hash", "outcome"))
    for answer in wrong:
        ran = run(answer=answer)
        assert (ran.status, "answer" in ran.err, "must be" in ran.err) == (2, True, True)
