"""`test --repair` grades each reply twice."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from floor_suites.runtimes import Runtime
from tests.support.scripted_model import Says, call

CASES = (Path(__file__).parents[2] / "cases" / "repairs.jsonl").read_text().splitlines()
GRADES = ("outcome_raw", "outcome", "outcome_post_repair")


def lamp(expected, x=None, required=False, tool="lamp.set", case=None, **config):
    parameters = {"properties": {"x": x or {"type": "integer"}}, "required": ["x"] * required}
    said = {"case_id": "a", "prompt": "Set the lamp.", "expected_tool_args": expected}
    entry = {"tool": tool, "parameters": parameters, "cases": [said | (case or {})]}
    return {"tools": [entry], **config}


def grades(event):
    return tuple(map(event.get, GRADES)), [r["rule_id"] for r in event.get("applied_repairs", ())]


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["name"])
@pytest.mark.parametrize("tool", ["lamp_set", "lamp.set"])
def test_each_known_call_is_repaired_or_left_alone(run_test, case, tool):
    exact = {"match_mode": "exact"}
    config = lamp(case["repaired"], case["schema"], case.get("required", False), tool, exact)
    reply = case.get("content") or Says("", [(case.get("called", "lamp_set"), case["arguments"])])
    ran = run_test(config | case.get("config", {}), reply, "--repair")
    if case["rule"]:
        assert grades(ran.event) == (("fail", "pass", "pass"), [case["rule"]])
    else:
        after = {"control-valid": "pass", "control-quoted": "fail"}.get(case["name"])
        outcome = after or "fail"
        assert grades(ran.event) == ((outcome, outcome, after or "unrepairable"), [])
    assert ran.status == (ran.event["outcome"] == "fail")


def test_with_repairs_off_the_summary_counts_what_a_rule_would_have_cured(run_test):
    cured = run_test(lamp({"x": 16}), call("lamp_set", x="16"))
    assert (cured.status, grades(cured.event)) == (1, ((None, "fail", None), []))
    assert "would have cured 1 " in cured.out
    assert "would have cured 1 " not in run_test(lamp({"x": 17}), call("lamp_set", x="16")).out


def test_a_repair_never_moves_a_value_towards_what_the_case_expects(run_test):
    event = run_test(lamp({"x": 17}, repair={}), call("lamp_set", x="16")).event
    assert grades(event) == (("fail", "fail", "fail"), ["type-coerce"])
    assert event["fail_sub_category"] == "wrong-value"
    reason = event["applied_repairs"][0]["audit_reason"]
    assert reason == 'x: converted to the type integer: "16" is now 16'
    assert '"16"' in event["replay_bundle"]["granite_response"]


def test_tomorrow_follows_the_time_that_the_model_was_told(run_test):
    config = lamp({"x": "2027-06-02"}, {"format": "date"}, now="2027-05-31T23:30Z", repair={})
    ran = run_test(config | {"timezone": "Europe/Berlin"}, call("lamp_set", x="morgen"))
    assert grades(ran.event) == (("fail", "pass", "pass"), ["relative-date-resolve"])


def test_a_chain_goes_on_from_the_repaired_call_and_still_fails_raw(run_test):
    config = lamp({"x": 2}, case={"expected_multiturn": ["lamp.set", "lamp.set"]}, repair={})
    ran = run_test(config, ['lamp_set(x="1")', call("lamp_set", x=2)])
    assert grades(ran.event) == (("fail", "pass", "pass"), ["unparsed-call-rescue", "type-coerce"])
    past = ran.asked[1].body["messages"][-2]
    assert (past["content"], past["tool_calls"][0]["function"]["arguments"]) == ("", '{"x": 1}')


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
@pytest.mark.parametrize(("second", "after"), [(3, "pass"), (4, "fail"), ("few", "unrepairable")])
def test_a_retry_is_made_once_and_is_no_raw_pass(run_test, dialect, second, after):
    script = [call("lamp_set", x="many"), call("lamp_set", x=second)]
    ran = run_test(lamp({"x": 3}, repair={"retry": True}), script, dialect=dialect)
    outcome = "pass" if after == "pass" else "fail"
    assert grades(ran.event) == (("fail", outcome, after), ["retry-with-error"])
    assert len(ran.asked) == 2
    assert "is not of type 'integer'" in ran.asked[1].body["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply", [call("lamp_set", x=4), "No.", Says("", [("lamp_set", {"x": "3"})], cut_off=True)]
)
def test_a_wrong_value_words_or_a_cut_reply_get_no_second_try(run_test, reply):
    ran = run_test(lamp({"x": 3}, repair={"retry": True}), [reply, call("lamp_set", x=3)])
    assert (ran.status, len(ran.asked), grades(ran.event)[1]) == (1, 1, [])


def test_the_time_of_a_retry_counts(run_test, monkeypatch):
    chat = Runtime.chat
    monkeypatch.setattr(Runtime, "chat", lambda *a, **k: replace(chat(*a, **k), latency_ms=600))
    config = lamp({"x": 3}, case={"max_latency_ms": 1_000}, repair={"retry": True})
    event = run_test(config, [call("lamp_set", x="many"), call("lamp_set", x=3)]).event
    assert (event["latency_ms"], event["fail_sub_category"]) == (1_200, "too-slow")


def test_thousands_of_repairs_fit_in_an_event_that_names_each_rule(run_test):
    items = {"type": "array", "items": {"enum": [1, "high"]}}
    ran = run_test(lamp(None, items, repair={}), call("lamp_set", x=["1"] * 3_000 + ["High"]))
    assert (ran.status, set(grades(ran.event)[1])) == (0, {"type-coerce", "enum-match"})
