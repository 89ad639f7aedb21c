"""`lint`'s rules against the real servers, and `cases` and `tune` with the real model."""

import json
import subprocess

import pytest

from floor_suites.programs.fetch import from_conda_forge
from floor_suites.runtimes.transport import Transport
from tests.model import servers
from tests.suites.lint.test_lint import BREAKING, BREAKING_OLDER, HARMLESS
from tests.support.floor import COMMAND
from tests.support.reference_servers import needs_tools, write_config

CITIES = "Oslo Rome Lima Cairo Tokyo Seoul Paris Quito Dubai Lagos Perth Delhi Riga Bern Doha"


def request(served, schema, **more):
    function = {"name": "find", "parameters": {"type": "object", "properties": {"n": schema}}}
    return {
        "model": served.model,
        "messages": [{"role": "user", "content": "Answer with the one word hello."}],
        "tools": [{"type": "function", "function": function}],
        "stream": False,
    } | more


@pytest.fixture(scope="module")
def b9222():
    """The build whose limits lint knows. Later ones have fewer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(from_conda_forge("llama.cpp=9222") / "bin"), prepend=":")
        with servers.llama_cpp() as served:
            patch.undo()
            yield served


@pytest.mark.parametrize("schema", BREAKING + BREAKING_OLDER + HARMLESS, ids=json.dumps)
def test_llama_cpp_holds_a_call_to_a_grammar_unless_lint_objects(b9222, schema):
    """The model would rather greet, and only a grammar keeps it from stopping there."""
    body = request(b9222, schema, tool_choice="required", max_tokens=16, temperature=0)
    answer = Transport(b9222.url, b9222.key, 120).request("/v1/chat/completions", body)
    is_held = answer.status == 200 and answer.body["choices"][0]["finish_reason"] != "stop"
    assert is_held == (schema in HARMLESS), answer.body


def test_ollama_hides_what_lint_says_it_does(ollama):
    hidden = {"maximum": 7, "pattern": "a", "format": "date", "default": 3, "const": 3}
    hidden |= {"oneOf": [{}], "allOf": [{}], "$ref": "#"}
    kept = {"description": "x", "enum": [3], "anyOf": [{"type": "string"}], "items": {"minimum": 1}}
    body = request(ollama, {"type": "array"} | hidden | kept, _debug_render_only=True)
    answer = Transport(ollama.url, None, 120).glance("/api/chat", body)
    prompt = answer["_debug_info"]["rendered_template"]
    assert [key for key in [*hidden, *kept, "minimum"] if f'"{key}"' in prompt] == [
        *kept,
        "minimum",
    ]


def run(*arguments):
    done = subprocess.run([*COMMAND, *arguments, "--json"], stdout=subprocess.PIPE)
    return done.returncode, json.loads(done.stdout)


@needs_tools
def test_the_model_writes_cases_that_can_be_run(served, tmp_path):
    config = write_config("time", tmp_path)
    status, written = run("cases", config, "--writer", served.model, "--per-tool=4", *served.flags)
    assert status == 0
    assert run("test", config, "--dry-run")[1]["planned"] == 6 + written["kept"] > 6


@needs_tools
def test_tune_measures_the_model_and_writes_an_overlay_only_for_a_gain(served, tmp_path):
    config, held = write_config("time", tmp_path), tmp_path / "held.json"
    cases = [{"case_id": city, "prompt": f"What time is it in {city}?"} for city in CITIES.split()]
    held.write_text(json.dumps([{"tool": "get_current_time", "cases": cases}]))
    status, report = run(
        "tune", config, "--held-out", held, "--writer", served.model, *served.flags
    )
    assert report["held_out"]["total"] == 15
    assert report["held_out"]["before"] > 7
    is_written = config.with_name("granite-test.overlay.yaml").exists()
    assert is_written == (status == 0) == (report["verdict"] != "NO_GAIN")
