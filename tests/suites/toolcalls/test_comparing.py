"""Several models in one command, and an overlay beside the config's own definitions."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest

from tests.suites.plugin.configs import cable
from tests.suites.toolcalls.test_proof import obeys_first_word, tool
from tests.support.scripted_model import Raw, call


def big_is_better(asked):
    return obeys_first_word(asked) if asked.model == "big" else call("a")


def overlay(**tools):
    Path("overlay.yaml").write_text(json.dumps({"tools": tools}))
    return "--overlay=overlay.yaml"


def test_each_model_is_a_run_of_its_own_and_one_failure_fails_the_command(run_test, floor):
    flags = ["--model=big", "--run-id=7", "--json", "--junit=j.xml", "--url", floor.url]
    ran = run_test([tool("a", 1), tool("b", 1)], big_is_better, *flags)
    found, wanted = json.loads(ran.out), {("7-m", 1, True), ("7-big", 2, True)}
    for runs in (found["runs"], floor.get("runs")["runs"]):
        assert {(run["run_id"], run["passed"], run["complete"]) for run in runs} == wanted
    assert (ran.status, [event["model"] for event in ran.events]) == (1, ["m", "m", "big", "big"])
    assert [case["tool"] for case in found["comparisons"][0]["fixed"]] == ["b"]
    cases = ElementTree.parse("j.xml").findall("testsuite[@name='b']/testcase")
    assert [(case.get("name"), case.find("failure") is None) for case in cases] == [
        ("0 [m]", False),
        ("0 [big]", True),
    ]


@pytest.mark.parametrize(("differing", "reading"), [(5, "Chance alone"), (6, "That favours big")])
def test_a_difference_is_weighed_by_cases_however_often_they_are_repeated(
    run_test, differing, reading
):
    config = [tool("a", 2), tool("b", differing)]
    shown = run_test(config, big_is_better, "--model=big", "--repeat=3").out
    assert reading in shown
    assert f"p = {binomtest(0, differing).pvalue:.2g})" in shown
    assert ["b", "0", "0/3", "3/3"] in map(str.split, shown.splitlines())


def test_a_model_whose_server_fails_is_not_beaten_and_the_others_still_run(run_test):
    def script(asked):
        return Raw(500) if asked.model == "m" else obeys_first_word(asked)

    ran = run_test([tool("a", 8)], script, "--model=big")
    assert (ran.status, len(ran.events)) == (3, 8)
    assert "No case can be compared between m and big" in ran.out
    assert "8 of 8 results were not measured with m" in ran.err


def test_a_model_named_twice_is_refused(run_test):
    ran = run_test([tool("a", 1)], "", "--model=m")
    assert (ran.status, ran.model.asked) == (2, [])


def test_an_overlay_is_shown_beside_the_config_and_it_alone_is_reported(run_test, floor):
    def script(asked):
        return obeys_first_word(asked) if asked.tools["b"]["description"] else call("a")

    config, flag = [tool("a", 2), tool("b", 6)], overlay(b={"description": "Bees."})
    ran = run_test(config, script, flag, "--url", floor.url)
    assert (ran.status, len(ran.events), floor.get("health")["events_total"]) == (0, 8, 8)
    assert ["all", "2/8", "(25.0%)", "8/8", "(100.0%)"] in map(str.split, ran.out.splitlines())
    assert "That favours the overlay" in ran.out
    assert "tune" not in ran.out  # It would refuse so few cases.
    before = json.loads(run_test(config, script, flag, "--json").out)["before"]
    assert (before["passed"], len(before["fixed"]), before["regressed"]) == (2, 6, [])


def test_an_overlay_earns_nothing_by_quoting_the_cases(run_test):
    def script(asked):
        return call("b" if asked.prompt in asked.tools["b"]["description"] else "a")

    flag = overlay(b={"examples": [f"b {n}" for n in range(6)]})
    shown = run_test([tool("a", 2), tool("b", 6)], script, flag).out
    assert "0 only for the overlay" in shown
    assert "leaves out 6 cases that the overlay quotes" in shown


def test_a_hidden_argument_is_shown_nowhere(run_test):
    config = cable(expected_tool_args={"amps": 16, "metal": {"$optional": "cu"}})
    config[0]["embedSchemaExample"] = True
    flag = overlay(**{"cable.size": {"arguments": {"metal": {"hide": True}}}})
    after, before = run_test(config, call("cable_size", amps=16), flag).asked
    assert ["metal" in json.dumps(each.body) for each in (after, before)] == [False, True]


def test_a_required_argument_is_asked_for_and_a_call_without_it_fails(run_test):
    change = {"metal": {"required": True, "description": "Of the core."}}
    flag = overlay(**{"cable.size": {"arguments": change}})
    ran = run_test(cable(), call("cable_size", amps=16), flag)
    shown = ran.asked[0].tools["cable_size"]["parameters"]
    assert shown["required"] == ["amps", "metal"]
    assert shown["properties"]["metal"]["description"] == "Of the core."
    assert (ran.status, ran.verdict) == (1, ("schema-issue", "schema-violation"))


@pytest.mark.parametrize(
    ("change", "metal", "message"),
    [
        ({"amps": {"hide": True}}, "cu", "amps: it is required"),
        ({"amps": {"required": False}}, "cu", "amps: the server requires it"),
        ({"metal": {"hide": True}}, "cu", "tools[0].cases[0] expects it"),
        ({"metal": {"required": True}}, {"$absent": True}, "expects a call without it"),
        ({"metal": {"hidden": True}}, "cu", 'unknown key "hidden"; did you mean "hide"?'),
    ],
)
def test_a_change_to_an_argument_that_no_call_could_meet_is_refused(
    run_test, change, metal, message
):
    config = cable(expected_tool_args={"amps": 16, "metal": metal})
    ran = run_test(config, "", overlay(**{"cable.size": {"arguments": change}}))
    assert (ran.status, ran.model.asked) == (2, [])
    assert message in ran.err
