"""The summary claims no more than the cases show."""

import json

import pytest
from scipy.stats import binomtest

from tests.suites.plugin.configs import entry, serve
from tests.support.scripted_model import Raw, call


def tool(name, count=10, persona="any", **case):
    cases = [{"case_id": str(n), "prompt": f"{name} {n}"} | case for n in range(count)]
    return entry(name, cases=cases, persona=persona)


def obeys_first_word(asked):
    return call(asked.prompt.split()[0])


def test_reruns_do_not_narrow_the_interval_that_is_shown(run_test):
    config = [tool("a", 3), tool("b", 1, prompt="a")]
    figures = json.loads(run_test(config, obeys_first_word, "--repeat", "5", "--json").out)
    assert (figures["total"], figures["cases"]) == (20, 4)
    wanted = binomtest(3, 4).proportion_ci(method="wilson")
    assert (figures["by_case_low"], figures["by_case_high"]) == pytest.approx(wanted)
    for flags in ([], ["--sweep", "2"]):
        shown = run_test(config, obeys_first_word, "--repeat", "5", *flags).out
        assert shown.count("30.1% to 95.4%") == 1 + bool(flags)


@pytest.mark.parametrize(
    ("entries", "needed", "step"),
    [
        ([tool("a", 9)], 1, "add cases"),
        ([tool("a", 5, "user"), tool("a", 5, "admin")], 5, "add cases"),
        ([tool("a", source="starter")], 10, "add cases"),
        ([tool("a", prompt="a")], 9, "add cases"),
        ([tool("a", 0)], 10, "add cases"),
        ([tool("a"), tool("a", 1, "user", prompt="b")], 0, "say in their descriptions"),
        ([tool("a"), tool("a", 1, "user", prompt="b", source="starter")], 0, "say in their"),
        ([tool("a"), tool("a", 1, "user", prompt="crash")], 0, "fix what stopped them"),
    ],
)
def test_a_tool_short_of_ten_real_passes_or_with_a_failure_is_not_proven(
    run_test, entries, needed, step
):
    def script(asked):
        return Raw(500) if asked.prompt == "crash" else obeys_first_word(asked)

    config = [*entries, tool("b")]
    shown = run_test(config, script).out
    assert "Not proven yet: 1 of 2 tools" in shown
    assert shown.splitlines()[-1].startswith(f"Next: {step}")
    evidence = json.loads(run_test(config, script, "--repeat", "2", "--json").out)["evidence"]
    assert [(each["tool"], each["cases_needed"]) for each in evidence] == [("a", needed), ("b", 0)]


def test_a_tool_offered_alone_proves_nothing_unless_it_is_the_only_one(run_test):
    ran = run_test(serve({"a": {}, "b": {}}) | {"tools": [tool("a")]}, obeys_first_word)
    assert (ran.status, "a is offered alone" in ran.err) == (0, True)
    assert "Not proven yet: 2 of 2 tools" in ran.out
    assert "so their passes do not count: a\n" in ran.out
    assert ran.out.endswith("to give each a rival.\n")
    only = run_test([tool("a")], obeys_first_word)
    assert ("alone" in only.err, "Every tool has what proof takes" in only.out) == (False, True)


def test_cases_with_one_prompt_get_a_warning(run_test):
    assert (
        "3 cases of a have the same prompt"
        in run_test([tool("a", 3, prompt="a")], obeys_first_word).err
    )
    assert run_test([tool("a", 1)], obeys_first_word).err == ""


def test_a_run_of_picked_cases_claims_no_proof(run_test):
    ran = run_test([tool("a"), tool("b")], obeys_first_word, "--only", "a")
    assert ran.out.endswith("cannot tell which tools are proven. Next: run without it.\n")
