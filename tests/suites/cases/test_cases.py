"""`cases` keeps only what passes its checks, and leaves what was in the file alone."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.cases.checks import Wish, flaw
from floor_suites.files import read_data
from floor_suites.files.yaml_file import parse_yaml, to_yaml
from floor_suites.plugin.toolbox import make_offer
from floor_suites.runtimes import Tool
from tests.support.scripted_model import Raw, ScriptedModel, call

FILE = Path("granite-test.cases.yaml")
NOTE = {
    "properties": {"text": {"type": "string"}, "folder": {"type": "string"}},
    "required": ["text", "folder"],
}
HOW = {"enum": ["plain", "force"]}
STARTER = {"case_id": "basic", "prompt": "Save a note", "source": "starter"}
CONFIG = {
    "model": "small",
    "tools": [
        {"tool": "note.add", "description": "Save a note", "parameters": NOTE, "cases": [STARTER]},
        {"tool": "note.count", "description": "Count them", "parameters": {}, "cases": []},
    ],
}


def able(asked, text=None):
    """A writer that does as it is told, with other words each time."""
    noise = " ".join(Random(asked.seed).randbytes(4).hex() for _ in range(4))
    if form := re.search("JSON: (.*)", asked.prompt):
        return json.dumps(dict.fromkeys(json.loads(form[1]), text or noise[:6]))
    values = re.search("Values: (.*)", asked.prompt)
    return " ".join(["A note,", noise, *(json.loads(values[1]).values() if values else ())])


@pytest.fixture
def cases(command):
    def run(script, *flags, config=CONFIG):
        with ScriptedModel(script) as model:
            flags = ("--writer", "big", "--endpoint", model.url, *flags)
            return command("cases", *flags, config=config), model.asked

    return run


def test_each_tool_gets_enough_cases_for_proof_and_then_no_more(cases, command):
    ended, asked = cases(able)
    assert ended.status == 0
    assert "model-written and want reading" in ended.out
    assert {request.model for request in asked} == {"big"}
    for entry in read_data(FILE):
        assert [case.get("expect") for case in entry["cases"]] == [None] * 10 + ["no-call"] * 2
        assert ["answer" in case for case in entry["cases"]] == [False] * 10 + [True] * 2
        assert {case["source"] for case in entry["cases"]} == {"generated"}
    assert command("test", "--dry-run", "--json").json["planned"] == 25
    assert {f["rule"] for f in command("lint", "--json").json["findings"]} <= {"no-description"}
    before = FILE.read_bytes()
    ended, asked = cases(able)
    assert (ended.status, asked, FILE.read_bytes()) == (0, [], before)


def test_a_case_that_a_description_quotes_is_made_up_for(cases):
    leaked = {"case_id": "c", "prompt": "How many notes are there"}
    tool = CONFIG["tools"][1] | {"description": f"Count them. {leaked['prompt']}?"}
    ended, _ = cases(able, "--per-tool", 1, "--json", config=[tool | {"cases": [leaked]}])
    assert (ended.status, ended.json["kept"]) == (0, 1)


@pytest.mark.parametrize(
    "old",
    [
        "# Mine.\n- tool: note.add\n  cases: [{case_id: 1.10, prompt: Jot it}]  # Keep.",
        "[{tool: note.add, cases: [{case_id: 1.10, prompt: Jot it}]}]  # Keep.",
        "  - tool: note.add\n    cases: [{case_id: 1.10, prompt: Jot it}]  # Keep.\n",
    ],
)
def test_the_cases_that_were_there_stay_as_they_were(cases, old):
    FILE.write_text(old, "utf-16")
    FILE.chmod(0o600)
    cases(able, "--per-tool", 3, "--only", "add")
    first, added = read_data(FILE)
    assert [first] == parse_yaml(old)
    assert len(added["cases"]) == 2
    assert re.search("(?s)case_id: 1.10, .*# Keep", FILE.read_text())
    assert FILE.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("old", ["# All deleted.\n", "- tool: note.add\n  cases:\n", "[]"])
def test_a_file_whose_cases_were_all_deleted_gets_new_ones(cases, old):
    FILE.write_text(old)
    assert cases(able, "--per-tool", 3, "--only", "add")[0].status == 0
    assert len(read_data(FILE)[-1]["cases"]) == 3


@pytest.mark.parametrize("suffix", [".yml", ".json"])
@pytest.mark.parametrize("old", ["", "[]", '[{"tool": "note.add", "cases": []}]\n'])
def test_new_cases_go_to_the_cases_file_that_there_is(cases, suffix, old):
    FILE.with_suffix(suffix).write_text(old)
    assert cases(able, "--per-tool", 3, "--only", "add")[0].status == 0
    assert len(read_data(FILE.with_suffix(suffix))[-1]["cases"]) == 3
    assert not FILE.exists()


def test_cases_files_side_by_side_are_all_read(command):
    for suffix in (".yaml", ".yml", ".json"):
        entry = {"tool": "note.add", "cases": [{"case_id": suffix, "prompt": "Jot it"}]}
        FILE.with_suffix(suffix).write_text(json.dumps([entry]))
    assert command("test", "--dry-run", "--json", config=CONFIG).json["planned"] == 4


def test_cases_that_the_file_cannot_take_are_kept_beside_it(cases):
    def script(asked):
        FILE.write_text("- tool: [half an edit")
        return able(asked)

    assert "cases.new.yaml" in cases(script, "--per-tool", 3, "--only", "add")[0].err
    assert FILE.read_text() == "- tool: [half an edit"
    assert len(read_data(FILE.with_suffix(".new.yaml"))[0]["cases"]) == 3


def test_a_tool_with_no_schema_gets_the_arguments_that_its_cases_have(cases):
    mine = {"case_id": "a", "prompt": "Jot x", "expected_tool_args": {"text": "x", "folder": "y"}}
    cases(able, "--per-tool", 3, config=[{"tool": "note.add", "cases": [mine]}])
    written = [list(case["expected_tool_args"]) for case in read_data(FILE)[0]["cases"]]
    assert written == [["text", "folder"]] * 2


@pytest.mark.parametrize(
    ("junk", "status"),
    [("", 1), ("lorem ipsum", 1), ('{"a": 1}', 1), ("I don't know that note.", 1), (Raw(500), 3)],
)
def test_a_writer_that_gives_junk_or_is_down_changes_no_file(cases, junk, status):
    assert cases(junk)[0].status == status
    assert not FILE.exists()


def test_what_was_written_is_kept_when_the_writer_goes_down(cases):
    ended, _ = cases(lambda asked: Raw(500) if "note.count" in asked.prompt else able(asked))
    assert (ended.status, [entry["tool"] for entry in read_data(FILE)]) == (3, ["note.add"])


@pytest.mark.parametrize("text", ["a: b # c", "!!python/object x", "*x &y", "007", "${HOME}", "no"])
def test_whatever_the_writer_returns_stays_data(cases, text):
    cases(lambda asked: able(asked, text), "--per-tool", 1, "--only", "add")
    assert read_data(FILE)[0]["cases"][0]["expected_tool_args"] == {"text": text, "folder": text}


@given(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" -:.0e_xo")))
def test_any_text_comes_back_from_the_file_as_it_went_in(text):
    assert parse_yaml(to_yaml([{"prompt": text}])) == [{"prompt": text}]


def test_a_checker_keeps_only_what_it_answers_as_expected(cases):
    def script(asked):
        return able(asked) if asked.model == "big" else call("note_count")

    ended, _ = cases(script, "--checker", "other", "--json")
    assert [(t["calls"], t["no_calls"]) for t in ended.json["tools"]] == [(0, 0), (10, 0)]
    assert ended.json["dropped"] == {"the checker answered otherwise": 20}


def test_a_checker_earns_nothing_by_a_call_left_in_its_text(cases):
    left = '<tool_call>{"name": "note_count", "arguments": {}}</tool_call>'
    ended, _ = cases(lambda a: able(a) if a.model == "big" else left, "--checker=other", "--json")
    assert ended.json["kept"] == 0


def test_the_model_under_test_is_never_the_checker(cases, command):
    ended, asked = cases(able, "--checker", "small:latest")
    assert (ended.status, asked) == (2, [])
    with ScriptedModel(able, models=["small"]) as llama_cpp:  # It answers to any name.
        ended = command("cases", "--writer=small", "--checker=big", "--endpoint", llama_cpp.url)
    assert (ended.status, "could be the model under test" in ended.err) == (2, True)


@pytest.mark.parametrize(
    ("prompt", "why"),
    [
        ("Stage plain a.py and b.py, 3 at most.", None),
        ("Stage a.py and b.py, 3 at most.", "a choice is not in the prompt"),
        ("Stage a.py and b.pyc, 3 at most.", "a value is not in the prompt"),
        ("Stage a.py and b.py, 30 at most.", "a value is not in the prompt"),
        ("Stage b.py and a.py, 3 at most.", "a list is in another order"),
        ("Run plain git_add on a.py and b.py, 3 at most.", "names the tool"),
        ("Stage a.py and b.py by force, 3 at most.", "asks for another choice"),
        ("Sure! Stage a.py and b.py, 3 at most.", "not a user's message"),
        ("Please put plain a.py and b.py in, 3 at most!", "a near copy of another"),
    ],
)
def test_code_decides_which_prompts_are_kept(prompt, why):
    offer = make_offer(Tool("git.add", "Stage files", {"properties": {"how": HOW}}))
    others = ["please put plain a.py and c.py in, 3 at most"]
    wish = Wish({"files": ["a.py", "b.py"], "most": 3, "how": "plain"})
    assert flaw(prompt, wish, offer, others) == why
