"""What is sent to each kind of server, and how its replies are read."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_suites.runtimes import Message, RuntimeFault, Tool, connect
from floor_suites.runtimes.replies import read_message
from floor_suites.runtimes.tool_wire import Aliases
from tests.support.scripted_model import DIGEST, OVERFLOW, Raw, Says, ScriptedModel, call

HELLO = [Message("user", "Hello")]
NOTE = Tool("notes.create", "Save a note", {"type": "object"})
both = pytest.mark.parametrize("dialect", ["openai", "ollama"])


@both
@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_server_is_told_apart_with_or_without_v1(dialect, suffix):
    with ScriptedModel("Hi", dialect) as model:
        runtime = connect("m", model.url + suffix)
        assert (runtime.kind, runtime.chat(HELLO).text) == (dialect, "Hi")


@both
def test_temperature_is_zero_and_the_seed_fixed_unless_asked_otherwise(dialect):
    with ScriptedModel("Hi", dialect) as model:
        runtime = connect("m", model.url, api_key="k\n")
        runtime.chat(HELLO)
        runtime.chat(HELLO, temperature=0.7, seed=3, max_tokens=9)
    sent = [(asked.temperature, asked.seed, asked.max_tokens) for asked in model.asked]
    assert sent == [(0, 42, None), (0.7, 3, 9)]
    assert model.asked[0].headers["Authorization"] == "Bearer k"


def test_ollama_is_forbidden_to_cut_the_prompt():
    with ScriptedModel("Hi", "ollama") as model:
        connect("m", model.url).chat(HELLO)
        connect("m", model.url, context_size=512).chat(HELLO)
    assert [asked.context_size for asked in model.asked] == [8192, 512]
    assert (model.asked[0].body["truncate"], model.asked[0].body["shift"]) == (False, False)


@both
def test_a_dotted_name_goes_out_as_an_alias_and_comes_back_whole(dialect):
    with ScriptedModel(call("notes_create", text="x"), dialect) as model:
        runtime = connect("m", model.url)
        [made] = runtime.chat(HELLO, tools=[NOTE]).calls
        turns = [Message("assistant", "", (made,)), Message("tool", "done", answers=made)]
        runtime.chat(HELLO + turns, tools=[NOTE])
    assert (made.name, made.arguments) == ("notes.create", {"text": "x"})
    assert list(model.asked[0].tools) == ["notes_create"]
    [replayed] = model.asked[1].messages[1]["tool_calls"]
    arguments = {"text": "x"} if dialect == "ollama" else '{"text": "x"}'
    assert replayed["function"] == {"name": "notes_create", "arguments": arguments}


@given(st.lists(st.text("ab._2ü", min_size=1, max_size=70), unique=True, max_size=12))
def test_aliases_are_valid_and_lead_back_from_either_form(names):
    aliases = Aliases([Tool(name, "", {}) for name in names])
    for name in names:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", aliases.alias(name))
        assert aliases.name(aliases.alias(name)) == aliases.name(name) == name


@pytest.mark.parametrize(
    ("content", "text", "thinking"),
    [
        ("<think>hm</think>\n\nYes", "Yes", "hm"),
        ("hm</think>Yes", "Yes", "hm"),
        ("<think>never ends", "", "never ends"),
        ("  Yes \n", "  Yes \n", ""),
        ([{"type": "text", "text": "Yes"}], "Yes", ""),
        (None, "", ""),
    ],
)
def test_thinking_is_not_prose_and_prose_is_kept_exactly(content, text, thinking):
    reply = read_message({"content": content}, None)
    assert (reply.text, reply.thinking) == (text, thinking)


def test_calls_without_ids_get_distinct_ones():
    bare = {"function": {"name": "notes_create", "arguments": ""}}
    first, second = read_message({"tool_calls": [bare, bare]}, Aliases([NOTE])).calls
    assert first.arguments == {}
    assert first.id and first.id != second.id


@given(st.lists(st.sampled_from(["<think>", "</think>", "<tool_call>", "</tool_call>", *'{}[]"x'])))
def test_any_jumble_of_tags_is_read_and_invents_no_call(parts):
    reply = read_message({"content": "".join(parts)}, Aliases([NOTE]))
    assert (reply.calls, reply.content) == ((), "".join(parts))


@both
def test_overflow_and_a_cut_off_are_replies_and_not_faults(dialect):
    with ScriptedModel([OVERFLOW, Says("Once upon", cut_off=True)], dialect) as model:
        runtime = connect("m", model.url)
        assert runtime.chat(HELLO).overflow
        assert runtime.chat(HELLO).cut_off


@both
@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "Trying to keep the first 9000 tokens when context the overflows."),
        (400, "Input does not fit in context length. The input has 5120 tokens"),
        (200, "Input does not fit in context length. The input has 5120 tokens"),
        (400, "Cannot truncate prompt with n_keep (5120) >= n_ctx (4096)"),
        (400, "Context size has been exceeded."),
        (400, "the prompt is longer than the context length currently available to the model"),
        (400, "input (9000 tokens) is larger than the max context size (4096 tokens). skipping"),
        (400, "The input (9000 tokens) is longer than the model's context length (4096 tokens)."),
        (500, "the input length exceeds the context length"),
    ],
)
def test_an_overflow_is_recognised_in_each_servers_words(dialect, status, said):
    with ScriptedModel(Raw(status, {"error": said}), dialect) as model:
        assert connect("m", model.url).chat(HELLO).overflow


@pytest.mark.parametrize("tags", [Raw(404), Raw(200, "<html>")])
def test_a_gateway_that_tells_its_version_is_not_taken_for_ollama(tags):
    version = Raw(200, {"version": "210", "commit": "008d180", "build_date": "2026-05-01"})
    with ScriptedModel("Hi") as model:
        model.routes = {"/api/version": version, "/api/tags": tags, "/props": Raw(404)}
        runtime = connect("m", model.url)
        assert (runtime.chat(HELLO).text, runtime.version()) == ("Hi", None)


@pytest.mark.parametrize(
    ("dialect", "sent"),
    [
        ("ollama", {"thinking": "Hm."}),
        ("openai", {"reasoning_content": "Hm."}),
        ("openai", {"reasoning_content": ""}),
        ("openai", {"reasoning": "Hm.", "reasoning_details": [{"signature": "s"}]}),
        ("openai", {"content": "<think>Hm.</think>Hi"}),
        ("openai", {}),
    ],
)
def test_reasoning_goes_back_just_as_it_came(dialect, sent):
    with ScriptedModel(Says("Hi", more=sent), dialect) as model:
        runtime = connect("m", model.url)
        runtime.chat([*HELLO, runtime.chat(HELLO).as_message(), *HELLO])
    assert model.asked[1].messages[1] == {"role": "assistant", "content": "Hi"} | sent


def test_a_calls_signature_goes_back_with_it():
    function = {"name": "notes_create", "arguments": "{}"}
    signed = {"id": "1", "type": "function", "function": function, "extra_content": {"google": 1}}
    with ScriptedModel(Says(more={"tool_calls": [signed]})) as model:
        runtime = connect("m", model.url)
        runtime.chat([*HELLO, runtime.chat(HELLO, tools=[NOTE]).as_message()], tools=[NOTE])
    assert model.asked[1].messages[1]["tool_calls"] == [signed]


@pytest.mark.parametrize(
    "name", ["granite4:350m", "ibm/granite-4.0-350m", "granite4:350m-instruct", "fast", "anvil:v2"]
)
def test_llama_cpp_may_answer_only_as_the_model_that_it_has_loaded(name):
    loaded = "granite-4.0-350m-Q8_0.gguf"
    reply = Raw(200, {"model": loaded, "choices": [{"message": {"content": "Hi"}}]})
    with ScriptedModel(reply) as model:
        model.routes = {"/v1/models": Raw(200, {"data": [{"id": loaded, "aliases": ["fast"]}]})}
        same, other = (connect(each, model.url) for each in (name, "granite4:8b"))
        same.check_model(), other.check_model()
        assert same.chat(HELLO).text == "Hi"
        with pytest.raises(RuntimeFault, match="--alias granite4:8b"):
            other.chat(HELLO)


def test_the_room_that_vllm_reserves_for_a_reply_is_no_overflow():
    said = "maximum context length is 4096 tokens (3500 in the messages, 1024 in the completion)"
    with ScriptedModel(lambda a: Raw(400, {"message": said}) if a.max_tokens else "Hi") as model:
        assert connect("m", model.url).chat(HELLO, max_tokens=1024).text == "Hi"


def test_a_pattern_that_llama_cpp_cannot_convert_is_left_out():
    said = "JSON schema conversion failed: Pattern must start with '^' and end with '$'"
    tool = Tool("find", "", {"properties": {"pattern": {"type": "string", "pattern": "[A-Z]"}}})
    with ScriptedModel([Raw(400, {"error": {"message": said}}), "Hi"]) as model:
        assert connect("m", model.url).chat(HELLO, tools=[tool]).text == "Hi"
    offered = model.asked[1].tools["find"]["parameters"]
    assert offered["properties"] == {"pattern": {"type": "string"}}


def test_a_reasoning_model_is_asked_in_the_way_that_it_takes():
    def reasoner(asked):
        if "max_tokens" in asked.body:
            said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        elif "temperature" in asked.body:
            said = "Unsupported value: 'temperature' does not support 0 with this model."
        elif asked.body["max_completion_tokens"] == 1:
            said = "Could not finish because max_tokens or model output limit was reached."
        else:
            return "Hi"
        return Raw(400, {"error": {"message": said}})

    with ScriptedModel(reasoner) as model:
        runtime = connect("m", model.url)
        runtime.warn = (warnings := []).append
        assert runtime.chat(HELLO, max_tokens=1).cut_off
        assert runtime.chat(HELLO, max_tokens=9).text == "Hi"
    assert [asked.body.get("max_completion_tokens") for asked in model.asked] == [None, 1, 1, 9]
    assert "".join(warnings).count("takes no temperature") == 1


@pytest.mark.parametrize(
    ("version", "old"),
    [("0.9.6", True), ("0.12.5", True), ("0.12.6", False), ("0.12.10", False), ("0.0.0", False)],
)
def test_an_ollama_that_would_cut_a_prompt_gets_a_warning(version, old):
    with ScriptedModel("", "ollama") as model:
        model.respond = lambda *_: Raw(200, {"version": version})
        assert ("0.12.6 or later" in (connect("m", model.url).check_model() or "")) == old


def test_a_prompt_that_an_old_ollama_cut_to_fit_is_an_overflow():
    with ScriptedModel([Says("Hi", prompt_tokens=n) for n in (512, 500)], "ollama") as model:
        runtime = connect("m", model.url, context_size=512)
        assert [runtime.chat(HELLO).overflow for _ in range(2)] == [True, False]


def test_ollama_tells_its_version_and_weights_and_tags_a_model():
    with ScriptedModel("", "ollama") as model:
        runtime = connect("anvil:v2", model.url)
        assert (runtime.version(), runtime.weights_digest()) == (
            "ollama 0.24.0",
            f"sha256:{DIGEST}",
        )
        runtime.tag("anvil:latest")
    assert model.tagged == [("anvil:v2", "anvil:latest")]


def test_llama_cpp_cannot_tag_and_is_doubted_under_another_name():
    with ScriptedModel("", models=["loaded"]) as model:
        runtime = connect("other", model.url)
        assert "lists loaded, not other" in runtime.check_model()
        assert connect("loaded", model.url).check_model() is None
        with pytest.raises(BadInput, match="only Ollama"):
            runtime.tag("x")
