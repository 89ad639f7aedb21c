"""No call expected, alternatives, operators, the cases file, and overlays."""

import json
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.plugin.matching import differences, readings
from tests.suites.plugin.configs import CABLE, cable, entry, obeys
from tests.support.scripted_model import Says, call

NO_CALL = {"expected_tool_args": None, "expect": "no-call"}
CASES = Path("granite-test.cases.yaml")


@pytest.mark.parametrize(
    ("reply", "verdict", "called"),
    [
        ("You are welcome.", (None, None), None),
        (call("load_current"), ("hallucination", "unwanted-call"), "load.current"),
        (Says("Sure.", [("cable_size", {})]), ("hallucination", "unwanted-call"), "cable.size"),
        ('<tool_call>{"name": "cable_si', ("hallucination", "unwanted-call"), None),
        ("cable_size(amps=16)", ("hallucination", "unwanted-call"), None),
        (" \n", ("silent-fail", "empty-reply"), None),
        (Says("And so", cut_off=True), ("length-exceeded", "cut-off"), None),
    ],
)
def test_a_no_call_case_passes_only_on_words(run_test, reply, verdict, called):
    ran = run_test(cable(**NO_CALL), reply, "--json")
    assert (ran.verdict, ran.event.get("called_tool")) == (verdict, called)
    assert ran.event["expect"] == "no-call"
    assert json.loads(ran.out)["evidence"][0]["cases_needed"] == 10


@pytest.mark.parametrize(
    ("reply", "kind", "called", "argument"),
    [
        (call("cable_size", amps=16), None, None, None),
        (call("cable_size", amps=20), None, None, None),
        (call("load_current", watts=5), None, "load.current", None),
        (call("load_current", watts=6), "wrong-value", "load.current", None),
        (call("cable_size", amps=17), "wrong-value", None, "amps"),
        (call("cable_size", metal="cu"), "schema-violation", None, "amps"),
        (call("cable_size", amps=16, metal="fe"), "schema-violation", None, "metal"),
        (call("made_up"), "unknown-tool", "made_up", None),
    ],
)
def test_any_right_call_passes_and_a_wrong_one_names_its_fault(
    run_test, reply, kind, called, argument
):
    also = [{"tool": "load.current", "expected_tool_args": {"watts": 5}}]
    event = run_test(cable(also_right=[*also, {"expected_tool_args": {"amps": 20}}]), reply).event
    fields = ("fail_sub_category", "called_tool", "wrong_argument")
    assert tuple(map(event.get, fields)) == (kind, called, argument)


@pytest.mark.parametrize(
    ("expected", "actual", "fits"),
    [
        ({"a": {"$optional": {"$oneOf": [1, 2]}}}, {}, True),
        ({"a": {"$optional": {"$oneOf": [1, 2]}}}, {"a": 2}, True),
        ({"a": {"$optional": {"$oneOf": [1, 2]}}}, {"a": True}, False),
        ({"a": {"$oneOf": [1, 2]}}, {}, False),
        ({"$unordered": [{"$regex": "a"}, "ab"]}, ["ab", "ac"], True),
        ({"$unordered": ["a", "a", "b"]}, ["a", "b", "b"], False),
        ({"$unordered": ["a"]}, ["a", "b"], False),
        ({"$unordered": ["a"]}, "a", False),
    ],
)
def test_operators_match_as_they_read(expected, actual, fits):
    assert (not list(differences(expected, actual, exact=True))) == fits


@given(st.lists(st.tuples(st.sets(st.integers(0, 3), min_size=1), st.integers(0, 3)), max_size=5))
def test_an_unordered_list_matches_if_some_order_does(pairs):
    expected = {"$unordered": [{"$oneOf": sorted(options)} for options, _ in pairs]}
    orders = permutations(item for _, item in pairs)
    fits = any(all(i in pair[0] for i, pair in zip(o, pairs, strict=True)) for o in orders)
    assert (not any(differences(expected, [item for _, item in pairs], False))) == fits
    assert not any(any(differences(expected, way, True)) for way in readings(expected))


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"expected_tool_args": {"amps": {"$oneof": [1]}}}, "did you mean $oneOf?"),
        ({"expected_tool_args": {"amps": {"$oneOf": 1}}}, "$oneOf takes a list"),
        ({"expected_tool_args": {"amps": [{"$optional": 1}]}}, "straight under the key"),
        ({"expected_tool_args": {"amps": {"$oneOf": [101, "x"]}}}, "does not fit the schema"),
        ({"expect": "no-call"}, "expected_tool_args describes one"),
        ({"also_right": [{"tool": "lost"}]}, "also_right: lost is not under tools"),
        ({"also_right": [{"expected_tool_args": {"amp": 1}}]}, "did you mean amps?"),
    ],
)
def test_a_mistake_in_a_case_is_named_before_any_request(run_test, case, message):
    ran = run_test(cable(**case))
    assert (ran.status, ran.asked) == (2, [])
    assert message in ran.err
    assert "[0].cases[0]" in ran.err


def test_a_schema_that_is_inferred_holds_no_operator(run_test):
    expected = {"files": {"$unordered": ["a"]}, "n": {"$optional": {"$oneOf": [1, 2]}}}
    ran = run_test(cable(None, expected_tool_args=expected), call("cable_size", files=["a"]))
    assert ran.status == 0
    assert ran.asked[0].tools["cable_size"]["parameters"]["properties"] == {
        "files": {"type": "array", "items": {"type": "string"}},
        "n": {"type": "number"},
    }


def test_the_cases_file_adds_to_the_config_and_shares_its_context(run_test):
    CASES.write_text(
        "- {tool: load.current, cases: [{case_id: more, prompt: load.current}]}\n"
        "- {tool: cable.size, persona: admin, cases: [{case_id: 16A, prompt: load.current}]}\n"
    )
    ran = run_test(cable(), call("load_current"))
    assert [(e["tool"], e["persona"], e["outcome"]) for e in ran.events] == [
        ("cable.size", "any", "fail"),
        ("load.current", "any", "pass"),
        ("cable.size", "admin", "fail"),
    ]
    assert len(ran.model.asked) == 3 + 1  # One warm-up serves them all.
    assert ["load.current", "2", "cable.size"] in map(str.split, ran.out.splitlines())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {tool: cable.sise, cases: []}", "[0].tool: the config has no cable.sise; did you mean"),
        (
            "- {tool: cable.size, cases: [{case_id: 16A, prompt: p}]}",
            "[0].cases[0]: cable.size has",
        ),
        ("- tool: cable.size\n  cases: [{case_id: x, promt: p}]", ":2: [0].cases[0]: unknown key"),
    ],
)
def test_a_mistake_in_the_cases_file_is_named_with_its_place(run_test, text, message):
    CASES.write_text(text)
    ran = run_test(cable())
    assert (ran.status, ran.model.asked) == (2, [])
    assert ran.err.startswith(CASES.name)
    assert message in ran.err


def test_a_case_that_a_definition_quotes_is_reported_as_a_starter(run_test):
    config = cable(prompt="Which cable takes 16 A?")
    config[1]["description"] = "Not for questions like 'which cable takes 16 a'."
    assert run_test(config, call("cable_size", amps=16)).event["case_source"] == "starter"


def overlaid(run_test, config, script, **tools):
    Path("overlay.yaml").write_text(json.dumps({"tools": tools}))
    return run_test(config, script, "--overlay", "overlay.yaml")


def test_the_model_sees_the_overlay_and_the_results_keep_the_configs_names(run_test):
    starter = {"case_id": "c", "prompt": "old", "source": "starter"}
    config = [entry("log", parameters=CABLE), entry("reset"), entry("old", cases=[starter])]
    config[0]["embedSchemaExample"] = True
    ran = overlaid(
        run_test,
        config,
        call("history", amps=1),
        log={"name": "history", "arguments": {"amps": "How many."}},
        reset={"description": "Unstage.", "examples": ["Undo my add"]},
        old={"hide": True},
        lost={"hide": True},
    )
    shown = ran.asked[0].tools
    assert list(shown) == ["history", "reset"]
    assert "history {amps" in ran.asked[0].system
    assert shown["history"]["parameters"]["properties"]["amps"]["description"] == "How many."
    assert shown["reset"]["description"] == 'Unstage.\nExample requests: "Undo my add"'
    fields = ("tool", "outcome", "called_tool", "run_scope")
    assert [tuple(map(event.get, fields)) for event in ran.events] == [
        ("log", "pass", None, "sweep"),
        ("reset", "fail", "log", "sweep"),
    ]
    assert "its entry is ignored: lost" in ran.err
    assert "does not count for the main line: it has an overlay" in ran.out


def test_a_renamed_tools_old_name_no_longer_exists(run_test):
    ran = overlaid(run_test, [entry("log")], obeys, log={"name": "history"})
    assert ran.verdict == ("hallucination", "unknown-tool")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hide": True}, "tools.log.hide: only a tool with no cases but starters"),
        ({"name": "reset"}, "tools.log.name: another tool is called reset"),
        ({"arguments": {"n": "x"}}, "tools.log.arguments.n: the tool has no such argument"),
        ({"descripton": "x"}, 'tools.log: unknown key "descripton"; did you mean'),
    ],
)
def test_a_mistake_in_an_overlay_is_named_before_any_request(run_test, change, message):
    ran = overlaid(run_test, [entry("log"), entry("reset")], obeys, log=change)
    assert (ran.status, ran.model.asked) == (2, [])
    assert message in ran.err


@pytest.mark.parametrize("parameters", [CABLE, None])
@pytest.mark.parametrize("mode", ["partial", "exact"])
def test_an_absent_key_is_on_offer_and_must_be_left_out(run_test, parameters, mode):
    expected = {"amps": 16, "metal": {"$absent": True}}
    config = cable(parameters, expected_tool_args=expected, match_mode=mode)
    assert run_test(config, call("cable_size", amps=16)).status == 0
    ran = run_test(config, call("cable_size", amps=16, metal="cu"))
    assert (ran.verdict[1], ran.event["wrong_argument"]) == ("extra-key", "metal")
    assert list(ran.asked[0].tools["cable_size"]["parameters"]["properties"]) == ["amps", "metal"]


@pytest.mark.parametrize(
    ("parameters", "expected", "said"),
    [
        (CABLE, {"amps": {"$absent": True}}, "'amps' is a required property"),
        (CABLE, {"metals": {"$absent": True}}, "did you mean metal?"),
        (CABLE, {"metal": {"$absent": False}}, "write {$absent: true}"),
        (CABLE, {"metal": {"$regex": 5}}, "$regex takes text"),
        (CABLE, {"amps": {"$gt": 5}}, "amps: there is no operator $gt"),
        (CABLE, {"metal": {"$not": "al"}}, "metal: there is no operator $not"),
        (None, {"amps": {"$gt": 5}}, "amps: there is no operator $gt"),
    ],
)
def test_an_operator_that_could_not_do_its_job_is_named(run_test, parameters, expected, said):
    ran = run_test(cable(parameters, expected_tool_args=expected))
    assert (ran.status, ran.asked) == (2, [])
    assert said in ran.err


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [
        (None, {"$filter": "a eq 1"}),
        ({"properties": {"a": {"properties": {"$ref": {}}}}}, {"a": {"$ref": "#"}}),
        ({"properties": {"a": {"type": ["object", "null"]}}}, {"a": {"$or": [{"b": {"$gt": 1}}]}}),
        ({"properties": {"a": {"description": "Anything"}}}, {"a": {"$ref": "#"}}),
    ],
)
def test_a_real_argument_may_start_with_a_dollar(run_test, schema, arguments):
    ran = run_test(cable(schema, expected_tool_args=arguments), call("cable_size", **arguments))
    assert ran.event["outcome"] == "pass"


def test_a_failure_names_the_wrong_values_beside_a_violation_of_the_schema(run_test):
    config = cable(expected_tool_args={"amps": 16, "metal": "cu"})
    ran = run_test(config, call("cable_size", amps="16", metal="al"))
    assert ran.verdict == ("schema-issue", "schema-violation")
    assert [part.split(":")[0] for part in ran.event["fail_detail"].split("; ")] == [
        "amps",
        "metal",
    ]
