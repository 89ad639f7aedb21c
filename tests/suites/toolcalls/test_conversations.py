"""Cases with a history, with several calls in one reply, and with tags."""

import json
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.plugin.pairing import pairs
from tests.suites.plugin.configs import cable, entry, obeys
from tests.support.scripted_model import Says, call


def called(name="load.current", arguments='{"watts": 5}', id="a"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


ASKS = {"role": "user", "content": "How much for 5 W?"}
CALLS = {"role": "assistant", "content": None, "tool_calls": [called()]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": {"amps": 16}}
HISTORY = [ASKS, CALLS, RESULT, {"role": "assistant", "content": "16 A. Size it?"}]

ANY_AMPS = {"tool": "cable.size", "expected_tool_args": {"amps": {"$oneOf": [16, 32]}}}
THREE = [ANY_AMPS, {"expected_tool_args": {"amps": 16}}, {"tool": "load.current"}]
A16, A32, LOAD = ("cable_size", {"amps": 16}), ("cable_size", {"amps": 32}), ("load_current", {})


def parallel(calls=THREE, **case):
    return cable(**{"expected_tool_args": None, "expected_calls": calls} | case)


@pytest.mark.parametrize(
    ("dialect", "arguments", "link"),
    [
        ("openai", '{"watts": 5}', {"tool_call_id": "a"}),
        ("ollama", {"watts": 5}, {"tool_name": "load_current"}),
    ],
)
def test_a_history_reaches_each_server_in_its_own_form(run_test, dialect, arguments, link):
    ran = run_test(cable(history=HISTORY), call("cable_size", amps=16), dialect=dialect)
    asks, calls, result, _, prompt = ran.asked[0].messages
    assert (ran.status, asks, prompt["content"]) == (0, ASKS, "Size it")
    assert calls["tool_calls"][0]["function"] == {"name": "load_current", "arguments": arguments}
    assert result == {"role": "tool", "content": '{"amps": 16}'} | link


def test_results_are_sent_in_the_order_of_their_calls(run_test):
    both = CALLS | {"tool_calls": [called(), called(id="b")]}
    second = RESULT | {"tool_call_id": "b", "content": "second"}
    ran = run_test(cable(history=[ASKS, both, second, RESULT]), dialect="ollama")
    assert [m["content"] for m in ran.asked[0].messages[2:4]] == ['{"amps": 16}', "second"]


def test_a_history_calls_a_tool_by_its_overlays_name(run_test):
    Path("overlay.yaml").write_text("tools: {load.current: {name: amps_of}}")
    ran = run_test(cable(history=HISTORY), "", "--overlay", "overlay.yaml")
    assert ran.asked[0].messages[1]["tool_calls"][0]["function"]["name"] == "amps_of"


def test_a_history_may_go_before_a_chain_or_a_reply_in_words(run_test):
    chain = cable(history=HISTORY, expected_multiturn=["load.current", "cable.size"])
    assert run_test(chain, [call("load_current"), call("cable_size", amps=16)]).status == 0
    in_words = cable(history=HISTORY, expected_tool_args=None, expect="no-call")
    assert run_test(in_words, "Gladly.").status == 0


def test_one_prompt_after_two_histories_is_two_prompts(run_test):
    renumbered = [ASKS, CALLS | {"tool_calls": [called(id="z")]}, RESULT | {"tool_call_id": "z"}]
    renumbered[2]["content"] = "another result"
    none, short, whole, same = (
        run_test(cable(history=history)).event["prompt_hash"]
        for history in ([], HISTORY[:3], HISTORY, renumbered)
    )
    assert none != short == whole == same


@pytest.mark.parametrize("config", [cable(history=HISTORY), parallel()])
def test_a_case_is_offered_the_tools_that_it_needs_from_other_chunks(run_test, config):
    policy = {"maxToolsPerRun": 1, "chunkBy": "flat-batch"}
    ran = run_test({"tools": config, "toolCountPolicy": policy})
    assert set(ran.asked[0].tools) == {"cable_size", "load_current"}
    assert [e["tools_in_context"] for e in run_test(config, "", "--sweep", "1,2").events] == [2]


def test_a_failure_keeps_its_history_and_its_expected_calls(run_test):
    bundle = run_test(parallel(history=HISTORY)).event["replay_bundle"]
    assert json.loads(bundle["expected_calls"]) == THREE
    assert json.loads(bundle["history"])[0] == ASKS


@pytest.mark.parametrize("calls", list(permutations([A16, A32, LOAD])))
def test_parallel_calls_pass_in_any_order(run_test, calls):
    event = run_test(parallel(), Says(calls=list(calls))).event
    assert (event["outcome"], event.get("called_tool")) == ("pass", None)


@pytest.mark.parametrize(
    ("calls", "verdict", "said"),
    [
        ([], ("silent-fail", "no-call"), "no tool was called"),
        ([A16, A32], ("silent-fail", "missing-call"), "lacks a call of load.current"),
        ([A32, A32, LOAD], ("hallucination", "wrong-value"), "cable.size: amps: expected 16"),
        ([A16, A32, LOAD, LOAD], ("hallucination", "extra-call"), "load.current once more"),
        ([A16, A32, LOAD, ("x", {})], ("hallucination", "unknown-tool"), 'also called "x"'),
        ([A16, A32, A32], ("hallucination", "wrong-tool"), "expected load.current"),
        ([("cable_size", {}), LOAD], ("schema-issue", "schema-violation"), "lacks a call of cable"),
    ],
)
def test_parallel_calls_must_all_come_in_one_reply_and_no_others(run_test, calls, verdict, said):
    ran = run_test(parallel(), [Says(calls=calls), Says(calls=[LOAD])])
    assert (ran.verdict, len(ran.asked)) == (verdict, 1)
    assert said in ran.event["fail_detail"]


@given(st.lists(st.lists(st.integers(0, 3), unique=True), max_size=4))
def test_no_other_pairing_has_more_pairs(fits):
    paired = pairs(fits)
    assert all(at in fits[index] for at, index in paired.items())
    best = max(sum(map(list.__contains__, fits, order)) for order in permutations(range(4)))
    assert len(set(paired.values())) == len(paired) == best


def test_the_order_of_expected_calls_is_no_part_of_what_a_case_expects(run_test):
    first, turned, fewer = (
        run_test(parallel(calls)).event["expect_hash"] for calls in (THREE, THREE[::-1], THREE[1:])
    )
    assert first == turned != fewer


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (cable(history=[ASKS, RESULT]), "the tool result at [1] answers no call"),
        (cable(history=[ASKS, CALLS, RESULT, RESULT]), "the tool result at [3] answers no call"),
        (cable(history=[ASKS, CALLS, ASKS, RESULT]), "the call of load.current has no result"),
        (cable(history=[CALLS | {"tool_calls": [called(arguments="{a")]}]), "a JSON object"),
        (cable(history=[{"role": "system", "content": "Be brief."}]), "under personas"),
        (cable(history=[{"role": "user", "content": [{"type": "image_url"}]}]), "must be text"),
        (parallel([{"tool": "load.current"}]), "never calls cable.size"),
        (parallel([ANY_AMPS, {"tool": "lost"}]), "lost is not under tools"),
        (parallel([ANY_AMPS, {"expected_tool_args": {"amps": 101}}]), "cannot pass"),
        (parallel([]), "expected_calls: must have at least 1"),
        (parallel(expect="no-call"), "wants no call"),
        (parallel(expected_tool_args={}), "expected_tool_args cannot go with it"),
        (parallel(also_right=[ANY_AMPS]), "also_right cannot go with it"),
        (parallel(expected_multiturn=["cable.size"]), "expected_multiturn cannot go with it"),
    ],
)
def test_a_conversation_that_makes_no_sense_is_refused_with_the_cause(run_test, config, said):
    ran = run_test(config)
    assert (ran.status, ran.asked) == (2, [])
    assert said in ran.err


def test_a_tag_selects_its_cases_and_they_get_the_context_of_a_full_run(run_test):
    tools = [entry("a"), entry("b"), entry("c")]
    tools[1]["cases"][0]["tags"], tools[2]["cases"][0]["tags"] = ["de", "date", "de"], ["dev"]
    full, part = run_test(tools, obeys), run_test(tools, obeys, "--only", "tag:de")
    assert (part.event["tool"], part.event["tags"]) == ("b", ["de", "date"])
    assert part.asked[0].body == full.asked[1].body
    assert run_test(tools, obeys, "--only", "tag:fr").status == 2
