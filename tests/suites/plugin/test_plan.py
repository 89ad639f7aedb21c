"""Which tools and which words stand in the model's context."""

import json
import math

from hypothesis import given
from hypothesis import strategies as st

from floor_suites.plugin.config import Config
from floor_suites.plugin.plan import make_plan
from floor_suites.plugin.toolbox import assemble
from tests.suites.plugin.configs import cable, entry, obeys
from tests.support.scripted_model import call

NAMES = ["b.z", "a.x", "b.y", "b.x", "c"]


def capped(**policy):
    return {"tools": list(map(entry, NAMES)), "toolCountPolicy": {"maxToolsPerRun": 2} | policy}


def chunks(ran):
    assert [e["tools_in_context"] for e in ran.events] == [len(a.tools) for a in ran.asked]
    return {e["tool"]: (e.get("chunk_id"), e.get("chunk_size")) for e in ran.events}


def test_with_no_policy_or_under_the_cap_all_tools_share_a_context(run_test):
    for config in (list(map(entry, NAMES)), capped(maxToolsPerRun=5)):
        ran = run_test(config, obeys)
        assert set(chunks(ran).values()) == {(None, None)}
        assert {event["tools_in_context"] for event in ran.events} == {5}


def test_a_prefix_over_the_cap_splits_in_name_order(run_test):
    assert chunks(run_test(capped(), obeys)) == {
        "b.x": ("b:0", 2),
        "b.y": ("b:0", 2),
        "b.z": ("b:1", 1),
        "a.x": ("a", 1),
        "c": ("c", 1),
    }


@given(st.integers(2, 40), st.integers(1, 12), st.booleans())
def test_names_with_no_dot_are_one_group_that_is_split_evenly(count, cap, may_split):
    names = [f"tool_{number:02}" for number in range(count)]
    policy = {"maxToolsPerRun": cap, "allowSubChunking": may_split}
    tools = list(map(entry, reversed(names)))
    config = Config.model_validate({"tools": tools, "toolCountPolicy": policy})
    found = make_plan(config, assemble(config, None)).chunks
    sizes = [len(chunk.offers) for chunk in found]
    assert sorted(offer.name for chunk in found for offer in chunk.offers) == names
    assert len(sizes) == math.ceil(count / cap)
    assert max(sizes) - min(sizes) <= 1


def embedded(tools):
    return [tool | {"embedSchemaExample": True} for tool in tools]


def test_by_default_the_model_learns_of_arguments_only_from_the_tools(run_test):
    [asked] = run_test(cable(None), "").asked
    assert asked.system == ""
    assert asked.tools["cable_size"]["parameters"]["properties"] == {"amps": {"type": "number"}}


def test_arguments_are_shown_as_optional_unless_they_are_required(run_test):
    optional = {"type": "object", "properties": {"amps": {"type": "integer"}}}
    assert "cable_size {amps?: integer}" in run_test(embedded(cable(optional)), "").asked[0].system
    inferred = embedded(cable(None))
    inferred[0]["cases"] += cable(case_id="b", expected_tool_args={"amps": 1, "m": "x"})[0]["cases"]
    assert "cable_size {amps: number, m?: string}" in run_test(inferred, "").asked[0].system


def test_flat_batches_cut_in_the_configs_order(run_test):
    found = chunks(run_test(capped(chunkBy="flat-batch"), obeys))
    assert [found[name][0][-1] for name in NAMES] == list("00112")


def test_a_prefix_over_the_cap_is_an_error_if_it_may_not_split(run_test):
    ran = run_test(capped(allowSubChunking=False), obeys)
    assert (ran.status, ran.model.asked) == (2, [])
    assert "3 tools start with b, but maxToolsPerRun is 2" in ran.err


def test_a_dry_run_shows_the_chunks_and_calls_no_model(run_test):
    ran = run_test(capped(), obeys, "--dry-run")
    assert (ran.status, ran.model.asked) == (0, [])
    assert ["b:0", "2", "2", "b.x", "b.y"] in [line.split() for line in ran.out.splitlines()]
    assert json.loads(run_test(capped(), obeys, "--dry-run", "--json").out)["planned"] == 5


def test_only_picks_cases_but_leaves_their_context_whole(run_test):
    ran = run_test(list(map(entry, NAMES)), obeys, "--only", "*.x", "--only", "b.y")
    assert {(e["tool"], e["tools_in_context"], e["run_scope"]) for e in ran.events} == {
        (name, 5, "partial") for name in ("a.x", "b.x", "b.y")
    }
    assert "matches no tool" in run_test(cable(), obeys, "--only", "nothing").err


def test_a_sweep_runs_each_case_at_each_size_that_the_tools_allow(run_test):
    ran = run_test(capped(), obeys, "--sweep", "1,3,9,25", "--json")
    points = json.loads(ran.out)["tool_count"]
    assert [(p["tools_in_context"], p["passed"]) for p in points] == [(1, 5), (3, 5), (5, 5)]
    assert set(chunks(ran).values()) == {(None, None)}
    assert {(e["run_scope"], e["run_planned"]) for e in ran.events} == {("sweep", 15)}
    assert "the sweep ends at 5" in ran.err


def test_repeats_are_told_apart_and_seeded_by_their_trial(run_test):
    ran = run_test([entry("a")], obeys, "--repeat", "3")
    assert [e["trial"] for e in ran.events] == [asked.seed for asked in ran.asked] == [1, 2, 3]
    assert "repeats are copies" in ran.err
    warm = run_test([entry("a")], obeys, "--repeat", "2", "--temperature", "0.7")
    assert (warm.err, warm.asked[0].temperature) == ("", 0.7)


def test_each_new_context_is_warmed_up_once_before_its_cases(run_test):
    ran = run_test(capped(), obeys)
    seen = []
    for asked in ran.model.asked:
        assert (asked not in ran.asked) == (asked.tools not in seen)
        seen.append(asked.tools)


def test_each_persona_has_its_own_system_prompt(run_test):
    tools = [entry("a", persona=p) for p in ("admin", "user")]
    ran = run_test({"tools": tools, "personas": {"admin": "Be the boss."}}, obeys)
    assert [asked.system for asked in ran.asked] == ["Be the boss.", ""]
    assert [event["persona"] for event in ran.events] == ["admin", "user"]


def test_the_embedded_shape_gives_away_neither_the_values_nor_the_tool(run_test):
    [asked] = run_test(embedded(cable()), "").asked
    assert 'cable_size {amps: integer, metal?: "cu"|"al"}' in asked.system
    assert "load_current {}" in asked.system
    secret = cable(None, expected_tool_args={"code": "XK-7", "amps": 4711})
    ran = run_test(embedded(secret), call("cable_size", code="XK-7", amps="4711"))
    assert "cable_size {code: string, amps: number}" in ran.asked[0].system
    assert not any(value in json.dumps(ran.asked[0].body) for value in ("XK-7", "4711"))
    assert ran.verdict[0] == "schema-issue"


@given(st.data(), st.lists(st.from_regex(r"[ab]\.[a-e]", fullmatch=True), min_size=1, unique=True))
def test_a_context_holds_its_cases_tools_and_keeps_to_its_size(data, names):
    tools = list(map(entry, names))
    chain = [*data.draw(st.lists(st.sampled_from(names), max_size=2)), names[0]]
    tools[0]["cases"].append({"case_id": "chain", "prompt": "p", "expected_multiturn": chain})
    cap = data.draw(st.integers(1, len(names)))
    config = Config.model_validate({"tools": tools, "toolCountPolicy": {"maxToolsPerRun": cap}})
    box = assemble(config, None)
    chunked, swept = make_plan(config, box).jobs, make_plan(config, box, sweep=[cap]).jobs
    for job in chunked + swept:
        offered = [offer.name for offer in job.context.offers]
        needed = {step.offer.name for step in job.test.steps}
        assert needed <= set(offered)
        assert len(set(offered)) == len(offered) <= max(cap, len(needed))
    assert len(chunked) == len(names) + 1
    assert {len(job.context.offers) for job in swept} == {cap}
