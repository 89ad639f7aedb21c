"""What can be seen without Go. tests/model/test_ollama_template.py has Ollama run the templates."""

import re

import pytest

from floor_suites.forge.ollama_template import go_template
from tests.support.chat_templates import AWKWARD, BARE, TAGGED, renderer


def derived(source):
    return go_template(renderer(source))


def gaps(source):
    return dict(re.findall(r'eq \. "(\w+ then \w+)" }}{{ "(.*)" }}', derived(source)))


def test_what_stands_between_two_turns_is_the_models_own():
    found = gaps(TAGGED)
    assert found["user then call"] == ".[assistant]<call>"
    assert found["text then call"] == "<call>"
    assert found["call then call"] == "</call><call>"
    assert found["call then result"] == "</call>.[tool]"
    assert found["result then result"] == "."
    assert found["result then end"] == ".[assistant]"


def test_turns_that_the_model_refuses_are_not_made_up():
    assert gaps(TAGGED).keys() - gaps(BARE).keys() == {
        "text then call",
        "call then call",
        "result then result",
    }


@pytest.mark.parametrize(("source", "tag"), [(TAGGED, "<call>"), (BARE, "")], ids=["tag", "bare"])
def test_the_opening_of_a_call_stands_where_ollama_looks_for_it(source, tag):
    assert derived(source).partition("if .ToolCalls }}")[2].partition("{")[0] == tag


def test_the_models_text_cannot_end_the_modelfiles_quotes_or_be_dropped_from_it():
    template = derived(AWKWARD)
    assert r'" {{ .System }} \"\"\"\n`\\ «tag» é\U000000a0\U000e0001\t{[user]"' in template
    assert '"""' not in template
    assert template.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("{{ tool | tojson }}", "", id="no place for tools"),
        pytest.param("tool | tojson", "tool.function.name", id="tools are not JSON"),
        pytest.param("{{ call.function | tojson }}", "", id="no place for calls"),
        pytest.param("call.function | tojson", "call.function.name", id="calls are not JSON"),
        pytest.param("</call>", "{{ call.id }}</call>", id="calls have ids"),
        pytest.param("<call>", '{"call": ', id="a call is inside other JSON"),
        pytest.param("[{{ m.role }}]", "[{{ loop.index }}]", id="turns are numbered"),
        pytest.param("m.content", "m.content | upper", id="text is changed"),
        pytest.param("m.content", "refuse() if m.role == 'tool' else m.content", id="no results"),
    ],
)
def test_a_template_that_ollama_could_not_follow_gives_none(old, new):
    assert derived(TAGGED.replace(old, new)) is None
