"""Each fail category and each server's habit, provoked through the command."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.calls.schema import Schema
from floor_suites.plugin.matching import differences
from floor_suites.plugin.schemas import infer
from tests.suites.plugin.configs import cable
from tests.support.scripted_model import OVERFLOW, Says, call

PASS = (None, None)
UNPARSED = ("silent-fail", "unparsed-call")
RIGHT = ("cable_size", {"amps": 16})
WRITTEN = '{"name": "cable.size", "arguments": {"amps": 16}}'
CHAIN = {
    "expected_multiturn": ["load.current", "cable.size"],
    "tool_results": {"load.current": {"amps": 16}},
}

scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=3)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc"), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
@pytest.mark.parametrize(
    ("answer", "verdict", "detail"),
    [
        (call("cable_size", amps=16), PASS, ""),
        (call("cable_size", amps=16.0, metal="cu"), PASS, ""),
        (Says("<think>It is 16.</think>\n", [RIGHT]), PASS, ""),
        (OVERFLOW, ("length-exceeded", "context-overflow"), "does not fit"),
        (Says("", [RIGHT], cut_off=True), ("length-exceeded", "cut-off"), "cut off"),
        ("Use 2.5 mm².", ("silent-fail", "no-call"), "Use 2.5 mm²."),
        ("", ("silent-fail", "no-call"), "empty"),
        (f"<think><tool_call>{WRITTEN}</think>", ("silent-fail", "call-in-reasoning"), "never"),
        ("<think>cable_size fits.</think>", ("silent-fail", "no-call"), "empty"),
        ("I could use cable_size (which sizes cables).", ("silent-fail", "no-call"), "said"),
        (f"<tool_call>\n{WRITTEN}\n</tool_call>", UNPARSED, "as text"),
        (Says("", [RIGHT], completion_tokens=1024), ("length-exceeded", "cut-off"), "1024"),
        (call("wire_size", amps=16), ("hallucination", "unknown-tool"), "does not exist"),
        (call("load_current"), ("hallucination", "wrong-tool"), "called load.current"),
        (Says("", [RIGHT, ("load_current", {})]), ("hallucination", "wrong-tool"), "also called"),
        (Says("", [RIGHT, RIGHT]), ("hallucination", "extra-call"), "once more"),
        (Says("", [("cable_size", '{"amps": 16')]), ("schema-issue", "invalid-json"), "not JSON"),
        (Says("", [("cable_size", '{"amps": NaN}')]), ("schema-issue", "invalid-json"), "NaN"),
        (Says("", [("cable_size", [16])]), ("schema-issue", "schema-violation"), "not an object"),
        (call("cable_size", amps="16"), ("schema-issue", "schema-violation"), 'amps: "16" is not'),
        (call("cable_size", amps=160), ("schema-issue", "schema-violation"), "maximum of 100"),
        (call("cable_size"), ("schema-issue", "schema-violation"), "required"),
        (call("cable_size", amps=61), ("hallucination", "wrong-value"), "expected 16, got 61"),
        (Says("Ok", [("cable_size", {"amps": 6})]), ("hallucination", "wrong-value"), "got 6"),
        (Says(f"<tool_call>{WRITTEN}</tool_call>", [RIGHT]), PASS, ""),
        (Says("Sure!", [RIGHT]), ("text-leak", "prose"), "Sure!"),
    ],
)
def test_a_reply_gets_the_first_category_that_fits(run_test, dialect, answer, verdict, detail):
    ran = run_test(cable(), answer, dialect=dialect)
    assert (ran.verdict, ran.status) == (verdict, int(verdict[0] is not None))
    assert detail in (ran.event["fail_detail"] or "")


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure! <tool_call>{WRITTEN}</tool_call>",
        f"<tool_call>{WRITTEN[:-3]}</tool_call>",
        '<tool_call>{"name": "cable_size", "args": {}}',
        '<tool_call>{"name": "cable_size", "arguments": {"amps": <think>61</think>16}}',
        f"```json\n{WRITTEN}\n```",
        "cable.size(amps=16)",
        '[TOOL_CALLS]cable_size[ARGS]{"amps": 16}',
        '<function=wire>{"amps": 16}</function>',
        '{"tool": "cable_size", "amps": 16}',
        "<cable_size><amps>16</amps></cable_size>",
        "name: cable_size\narguments:\n  amps: 16",
        'Action: cable_size\nAction Input: {"amps": 16}',
        Says(f"<tool_call>{WRITTEN[:-3]}", [RIGHT]),
        Says('<tool_call>{"name": "load_current"}', [RIGHT]),
        Says("<function=load_current></function>", [RIGHT]),
        Says('[TOOL_CALLS]cable_size[ARGS]{"amps": 61}', [RIGHT]),
    ],
)
def test_a_call_left_in_the_text_fails_alone_and_late_in_a_chain(run_test, answer):
    assert run_test(cable(permitDualEmission=True), answer).verdict == UNPARSED
    ran = run_test(cable(**CHAIN), [call("load_current"), answer])
    assert (ran.verdict, ran.event["multiturn"]["failed_at_step"]) == (UNPARSED, 2)


@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"], ["--only", "16A"]])
def test_every_summary_of_an_unparsed_call_points_to_the_template(run_test, flags):
    ran = run_test(cable(), f"<tool_call>{WRITTEN}</tool_call>", *flags)
    assert (ran.status, "server's chat template" in ran.out) == (1, True)
    assert "Next: add cases" not in ran.out


def test_a_value_for_a_pattern_that_cannot_be_read_is_neither_right_nor_wrong(run_test):
    config = cable({"properties": {"amps": {}, "code": {"pattern": "^a++$"}}})
    assert run_test(config, call("cable_size", amps=16)).verdict == PASS
    ran = run_test(config, call("cable_size", amps=16, code="b"))
    assert (ran.status, ran.events) == (2, [])
    assert "cannot pass: the pattern /^a++$/ cannot be read" in ran.err


def test_a_call_by_the_dotted_name_is_accepted_too(run_test):
    assert run_test(cable(), call("cable.size", amps=16)).verdict == PASS


def test_prose_may_be_permitted(run_test):
    for prose in (
        "I will call cable_size(amps=16), and not load_current(s).",
        """I have: 'load_current', "load_current", and <load_current>.""",
    ):
        assert run_test(cable(permitDualEmission=True), Says(prose, [RIGHT])).verdict == PASS


def test_exact_finds_an_extra_key(run_test):
    ran = run_test(cable(match_mode="exact"), call("cable_size", amps=16, metal="cu"))
    assert ran.verdict == ("hallucination", "extra-key")


@pytest.mark.parametrize(
    ("case", "chunk", "category"),
    [(1, None, "latency-spike"), (None, 1, "latency-spike"), (1e6, 1, None), (None, None, None)],
)
def test_a_cases_latency_limit_outranks_its_chunks(run_test, case, chunk, category):
    config = {
        "tools": cable(max_latency_ms=case),
        "toolCountPolicy": {"chunkLatencyBudgetMs": chunk},
    }
    assert run_test(config, Says("", [RIGHT], seconds=0.01)).verdict[0] == category


def test_arguments_are_held_to_the_schema_that_ollama_would_strip(run_test):
    schema = {
        "$defs": {"code": {"type": "string", "pattern": r"^\p{Lu}(?<digit>\d)$"}},
        "properties": {"code": {"$ref": "#/$defs/code"}, "day": {"format": "date"}},
    }
    config = cable(schema, expected_tool_args={})
    for arguments, category in [
        ({"code": "Ü1", "day": "2027-01-31"}, None),
        ({"code": "ü1"}, "schema-issue"),
        ({"day": "31 January"}, "schema-issue"),
    ]:
        ran = run_test(config, call("cable_size", **arguments), dialect="ollama")
        assert ran.verdict[0] == category
    assert "$ref" not in json.dumps(ran.asked[0].tools)


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
@pytest.mark.parametrize(
    ("script", "category", "step"),
    [
        ([call("load_current"), Says("", [RIGHT])], None, None),
        ([Says("", [("load_current", {}), RIGHT])], None, None),
        (["No."], "silent-fail", 1),
        ([Says("", [RIGHT])], "hallucination", 1),
        ([call("load_current"), "It is 16 A."], "multiturn-state-loss", 2),
        ([call("load_current"), call("load_current")], "multiturn-state-loss", 2),
        ([call("load_current"), call("no_such_tool")], "multiturn-state-loss", 2),
        ([call("load_current"), call("cable_size", amps=10)], "multiturn-state-loss", 2),
        ([call("load_current"), call("cable_size", amps=16, metal="x")], "schema-issue", 2),
        ([call("load_current"), OVERFLOW], "length-exceeded", 2),
        ([Says("So.", [("load_current", {})]), Says("", [RIGHT])], "text-leak", 1),
        ([Says("So.", [("load_current", {})]), "Done."], "multiturn-state-loss", 2),
    ],
)
def test_a_chain_makes_one_event_that_names_its_failing_step(
    run_test, dialect, script, category, step
):
    ran = run_test(cable(**CHAIN), script, dialect=dialect)
    assert (ran.verdict[0], len(ran.asked)) == (category, len(script))
    assert ran.event["multiturn"] == {
        "step_count": 2,
        "failed_at_step": step,
        "expected_tools": CHAIN["expected_multiturn"],
    }


def test_a_step_is_answered_with_its_configured_result(run_test):
    ran = run_test(cable(**CHAIN), [call("load_current"), Says("", [RIGHT])])
    *_, made, result = ran.asked[1].messages
    call_id = made["tool_calls"][0]["id"]
    assert result == {"role": "tool", "content": '{"amps": 16}', "tool_call_id": call_id}


@pytest.mark.parametrize(
    ("expected", "actual", "partial", "exact"),
    [
        (16, 16.0, True, True),
        (16, "16", False, False),
        (True, 1, False, False),
        ([0], [False], False, False),
        ({"a": None}, {}, False, False),
        ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}]}, True, False),
        ([1, 2], [2, 1], False, False),
        ([1], [1, 2], False, False),
        ({"$regex": "^tile", "$flags": "i"}, "Tiles", True, True),
        ({"$regex": "1"}, 1, False, False),
    ],
)
def test_values_are_compared_as_json_has_them(expected, actual, partial, exact):
    assert (not list(differences(expected, actual, False))) == partial
    assert (not list(differences(expected, actual, True))) == exact


@given(values, values)
def test_exact_matching_is_json_schemas_equality(first, second):
    for expected, actual in [(first, second), (first, first)]:
        equal = not Schema({"properties": {"x": {"const": expected}}}).violations({"x": actual})
        assert (not list(differences(expected, actual, True))) == equal


@given(st.lists(st.dictionaries(st.text("abc"), values, max_size=3), min_size=1, max_size=3))
def test_an_inferred_schema_admits_all_that_it_was_inferred_from(samples):
    schema = Schema(infer(samples))
    assert [schema.violations(sample) for sample in samples] == [[]] * len(samples)


@given(st.integers(-(10**9), 10**9))
def test_every_price_in_cents_is_a_multiple_of_a_cent(cents):
    schema = Schema({"properties": {"price": {"multipleOf": 0.01}}})
    assert not schema.violations({"price": cents / 100})
    assert schema.violations({"price": (cents * 10 + 5) / 1000})


def test_a_case_with_no_limit_is_not_held_to_the_chunks(run_test):
    policy = {"chunkLatencyBudgetMs": 1}
    slow = Says("", [RIGHT], seconds=0.02)
    for limit, verdict in (("Infinity", PASS), (None, ("latency-spike", "too-slow"))):
        config = {"toolCountPolicy": policy, "tools": cable(max_latency_ms=limit)}
        assert run_test(config, slow).verdict == verdict
