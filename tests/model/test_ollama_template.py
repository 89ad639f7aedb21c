"""The real Ollama, given a derived template, writes the prompt that the model's own one writes."""

import os
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from floor_suites.forge.ollama_template import go_template
from floor_suites.runtimes.transport import Transport
from tests.model import servers
from tests.support.chat_templates import AWKWARD, BARE, TAGGED, renderer


def tool(name, description, **schema):
    function = {"name": name, "description": description, "parameters": {"type": "object"} | schema}
    return {"type": "function", "function": function}


def says(role, content, *calls):
    calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    return {"role": role, "content": content} | ({"tool_calls": calls} if calls else {})


TEXT = 'a, b: <c> & "d" {é} [東京] \\u003c \\\n😀'
PLACE = {
    "town": {"type": "string", "description": TEXT},
    "days": {"type": "array", "items": {"type": "integer"}},
    "unit": {"type": "string", "enum": ["C", "F"]},
}
TOOLS = [
    tool("weather", "Gives the weather in a town.", properties=PLACE, required=["town"]),
    tool("clock", "Gives the time of day.", properties={}),
]
ASK, RESULT = says("user", TEXT), says("tool", TEXT)
WEATHER, CLOCK = ("weather", {"days": [1, 2.5], "more": {}, "town": TEXT}), ("clock", {})
ONE_CALL = [
    [ASK],
    [ASK, says("assistant", TEXT), ASK],
    [ASK, says("assistant", "", WEATHER), RESULT, says("assistant", "Now.", CLOCK), RESULT],
    [ASK, says("assistant", "", CLOCK), RESULT, says("assistant", "Noon."), ASK],
]
TWO_CALLS = [ASK, says("assistant", "", WEATHER, CLOCK), RESULT, RESULT]


@pytest.fixture(scope="module")
def granite():
    return Path(hf_hub_download("ibm-granite/granite-4.0-350m", "chat_template.jinja")).read_text()


@pytest.fixture
def chat_with(ollama, tmp_path):
    def create(source):
        modelfile = tmp_path / "Modelfile"
        modelfile.write_text(
            f'FROM {ollama.model}\nTEMPLATE """{go_template(renderer(source))}"""\n'
        )
        command = [
            servers._program("ollama=0.24.0", "ollama"),
            "create",
            "derived",
            "-f",
            modelfile,
        ]
        subprocess.run(command, env=os.environ | {"OLLAMA_HOST": ollama.url}, check=True)
        base = {"model": "derived", "stream": False, "options": {"temperature": 0}}
        return lambda **body: (
            Transport(ollama.url, None, 300).request("/api/chat", base | body).body
        )

    return create


@pytest.mark.parametrize("own", [None, TAGGED, BARE, AWKWARD], ids=["granite", *"123"])
def test_ollama_writes_the_prompt_that_the_models_own_template_writes(chat_with, granite, own):
    source = own or granite
    chat = chat_with(source)
    for turns in ONE_CALL if own == BARE else [*ONE_CALL, TWO_CALLS]:
        for messages in (turns, [says("system", TEXT), *turns]):
            for tools in (None, TOOLS[:1], TOOLS):
                shown = chat(messages=messages, tools=tools, _debug_render_only=True)
                expected = renderer(source)(messages, tools, True)
                assert shown["_debug_info"]["rendered_template"] == expected


def test_ollama_finds_the_calls_in_a_reply(chat_with, granite):
    chat = chat_with(granite)
    for prompt, name in [
        ("What is the weather in Oslo?", "weather"),
        ("What time is it?", "clock"),
        ("Give me the weather in Lima, in F.", "weather"),
    ]:
        reply = chat(messages=[says("user", prompt)], tools=TOOLS)["message"]
        assert [call["function"]["name"] for call in reply["tool_calls"]] == [name]
