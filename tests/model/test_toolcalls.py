"""The example plugin and each server's habits, with the real model."""

import json
import subprocess

import pytest

from floor_suites.runtimes import Message, RuntimeFault, Tool
from tests.suites.plugin.configs import EXAMPLE
from tests.support.floor import COMMAND


def test_the_example_plugin_is_tested_and_its_results_reach_the_floor(served, floor):
    command = [*COMMAND, "test", EXAMPLE, *served.flags, "--url", floor.url, "--json"]
    summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    assert (summary["complete"], summary["errors"]) == (True, [])
    # The model passes two in three or more. A prompt or a reply mangled by us would pass few.
    assert summary["pass_rate"] > 0.5
    [run] = floor.get("runs")["runs"]
    assert (run["total"], run["passed"]) == (summary["total"], summary["passed"])
    milestone = floor.get("milestone")
    assert milestone["total"] >= 25
    assert milestone["callable"] > 0


def test_a_prompt_over_the_context_is_refused_and_never_cut(served):
    runtime = served.connect()
    assert runtime.chat([Message("user", "word " * 20_000)], max_tokens=1).overflow


def test_both_servers_name_the_same_weights(llama_cpp, ollama):
    first, second = (each.connect() for each in (llama_cpp, ollama))
    assert (first.kind, second.kind) == ("openai", "ollama")
    assert first.weights_digest() == second.weights_digest() is not None


def test_a_pattern_without_anchors_does_not_stop_the_server(served):
    code = {"type": "string", "pattern": "[A-Z]+[0-9]"}
    tool = Tool("part.find", "Find a part", {"properties": {"code": code}, "required": ["code"]})
    runtime = served.connect()
    [made] = runtime.chat([Message("user", "Find the part with code AB1.")], tools=[tool]).calls
    assert (made.name, made.arguments) == ("part.find", {"code": "AB1"})


def test_a_server_tells_the_same_template_each_time(served):
    runtime = served.connect()
    [template] = {runtime.template() for _ in range(5)}
    assert "<tool_call>" in template


def test_llama_cpp_does_not_pass_for_a_model_that_it_has_not_loaded(llama_cpp):
    runtime = llama_cpp.connect("qwen3:0.6b")
    runtime.check_model()
    with pytest.raises(RuntimeFault, match="answered with granite"):
        runtime.chat([Message("user", "Hello.")], max_tokens=1)
