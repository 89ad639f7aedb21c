"""`tune` says BETTER only of a gain on cases that the search never saw."""

import json
import pickle
import re
from pathlib import Path

import pytest

from floor_contract.records.record import new_record
from floor_suites.files import read_data
from tests.support.scripted_model import DIGEST, Raw, ScriptedModel, call

OUT = Path("granite-test.overlay.yaml")


def prompts(tool, kind, count):
    return [{"case_id": f"c{n}", "prompt": f"{tool} {kind} number {n} now"} for n in range(count)]


def config(count=4, **descriptions):
    descriptions = {"read": "Reads.", "write": "Writes."} | descriptions
    return [
        {"tool": tool, "description": text, "cases": prompts(tool, "seen", count * (tool != "old"))}
        for tool, text in descriptions.items()
    ]


def wanted(asked):
    return asked.prompt.split()[0]


def needs_the_word(asked):
    """Calls `read` for everything, until the description of `write` has the word."""
    if asked.model == "writer":
        return "Store text, as in magic."
    return call(wanted(asked) if "magic" in asked.tools["write"]["description"] else "read")


def memorises(asked):
    if asked.model == "writer":
        return asked.prompt[-300:]
    return call(next((n for n, t in asked.tools.items() if asked.prompt in t["description"]), "x"))


@pytest.fixture
def tune(command):
    def run(script, *flags, config=config(), held=10, tries=None, model=None):  # noqa: B008
        if held:
            entries = [{"tool": t, "cases": prompts(t, "secret", held)} for t in ("read", "write")]
            Path("held.yaml").write_text(json.dumps(entries))
            flags += ("--held-out", "held.yaml")
        if tries:
            Path("try.yaml").write_text(json.dumps({"tools": tries}))
            flags += ("--try", "try.yaml")
        with ScriptedModel(script) as own:
            model = model or own
            ended = command("tune", "--model", "m", "--endpoint", model.url, *flags, config=config)
        return ended, model.asked

    return run


def test_a_real_gain_is_better_and_reaches_the_floor(tune, floor, command):
    ended, asked = tune(needs_the_word, "--writer", "writer", "--json", "--url", floor.url)
    report = ended.json
    assert (ended.status, report["verdict"]) == (0, "BETTER")
    assert report["tuning"] == {"total": 8, "before": 4, "after": 8}
    assert report["held_out"] == {"total": 20, "before": 10, "after": 20, "fixed": 10} | {
        "broken": 0,
        "p_value": pytest.approx(2 / 1024),
    }
    assert read_data(OUT) == {"tools": {"write": {"description": "Store text, as in magic."}}}
    assert floor.get(f"reports/{report['report_id']}") == report
    assert floor.get("reports", suite="tune")["reports"][0]["verdict"] == "BETTER"
    assert len({json.dumps(request.body) for request in asked}) == len(asked)
    unearned = report | {"report_id": "x", "held_out": report["held_out"] | {"broken": 9}}
    refusal = floor.post("records", [new_record("granite-floor.report.v1", unearned)])
    assert "verdict must be UNPROVEN" in json.dumps(refusal.json)


def test_a_small_gain_is_unproven_and_says_how_many_cases_would_settle_it(tune):
    def script(asked):
        is_hard = wanted(asked) == "write" and asked.prompt.split()[3] in "01"
        return needs_the_word(asked) if is_hard else call(wanted(asked))

    ended, _ = tune(script, tries={"write": {"description": "magic"}})
    assert ended.status == 0
    assert "UNPROVEN: 2 held-out cases were fixed and 0 broken (p = 0.5)" in ended.out
    assert 60 <= int(re.search(r"about (\d+) held-out", ended.out)[1]) <= 66  # Six fixes do.
    assert '- description before: "Writes."\n- description after:  "magic"' in ended.out
    assert "- fixed: write c0, write c1" in ended.out


def test_a_model_that_only_memorises_its_examples_gets_no_gain(tune):
    ended, asked = tune(memorises, "--writer", "writer", "--json")
    assert (ended.status, ended.json["verdict"], ended.json["changes"]) == (1, "NO_GAIN", [])
    assert any("Example requests" in json.dumps(request.tools) for request in asked)
    assert not OUT.exists()


def test_a_gain_on_the_seen_cases_alone_is_no_gain(tune):
    def script(asked):
        return needs_the_word(asked) if "seen" in asked.prompt else call("read")

    ended, _ = tune(script, "--json", tries={"write": {"description": "magic"}})
    assert (ended.json["verdict"], ended.json["tuning"]["after"]) == ("NO_GAIN", 8)
    assert not OUT.exists()


def test_a_change_that_breaks_as_much_as_it_fixes_is_not_kept(tune):
    def script(asked):
        return call("write" if "magic" in asked.tools["write"]["description"] else "read")

    assert (
        tune(script, "--json", tries={"write": {"description": "magic"}})[0].json["changes"] == []
    )


def test_a_decoy_is_hidden(tune):
    def script(asked):
        return call("old" if "old" in asked.tools else wanted(asked))

    ended, _ = tune(script, config=config(old="Deprecated."))
    assert (ended.status, read_data(OUT)) == (0, {"tools": {"old": {"hide": True}}})


def test_no_held_out_prompt_reaches_a_writer_or_a_definition(tune):
    copied = config()
    copied[1]["cases"].insert(0, {"case_id": "copy", "prompt": "Write secret number 1 now!"})
    copied[1]["cases"].insert(0, {"case_id": "long", "prompt": "write secret number 2 now, please"})
    leaky = {"write": {"examples": ["write secret number 0 now"]}}
    ended, asked = tune(needs_the_word, "--writer", "writer", config=copied, tries=leaky)
    assert "quotes a held-out prompt" in ended.err
    assert "writer" in {request.model for request in asked}
    for request in asked:
        told = request.messages if request.model == "writer" else [request.tools, request.system]
        assert "secret" not in json.dumps(told)
    # They come last, and each is asked once as it was and once with the changes.
    assert ["secret" in request.prompt for request in asked[-41:]] == [False] + [True] * 40


@pytest.mark.parametrize("prompt", ["write it", "write 这段文字"])
def test_a_short_held_out_prompt_is_no_example_either(tune, prompt):
    cases = [*prompts("write", "secret", 15), {"case_id": "short", "prompt": prompt}]
    Path("held.yaml").write_text(json.dumps([{"tool": "write", "cases": cases}]))
    leaky = {"write": {"description": "magic", "examples": [prompt]}}
    ended, _ = tune(needs_the_word, "--held-out", "held.yaml", held=0, tries=leaky)
    assert (ended.status, "quotes a held-out prompt" in ended.err) == (1, True)


def test_hiding_the_only_rival_is_no_gain(tune):
    tools = [config(60)[1], {"tool": "read", "description": "Reads.", "cases": []}]
    script = lambda asked: call(min(asked.tools))  # noqa: E731
    ended, _ = tune(script, config=tools, held=0, tries={"read": {"hide": True}})
    assert (ended.status, "no choice left" in ended.err) == (1, True)


def test_a_file_to_try_is_not_overwritten(tune):
    ended, asked = tune(needs_the_word, "--out", "try.yaml", tries={"write": {"hide": False}})
    assert (ended.status, asked) == (2, [])


def test_no_case_changes_sides_as_cases_are_added(tune):
    def held_out(count):
        ended, asked = tune(lambda a: call(wanted(a)), "--json", config=config(count), held=0)
        return {request.prompt for request in asked[-ended.json["held_out"]["total"] :]}

    few, many = held_out(30), held_out(200)
    assert few == {prompt for prompt in many if int(prompt.split()[3]) < 30}
    assert 140 < len(many) < 180


def test_too_few_held_out_cases_are_refused_and_copies_count_once(tune):
    Path("held.yaml").write_text(
        json.dumps([{"tool": "read", "cases": prompts("read", "secret", 14)}] * 2)
    )
    ended, asked = tune(needs_the_word, "--held-out", "held.yaml", held=0)
    assert (ended.status, asked) == (2, [])
    assert "only 14 cases are held out" in ended.err
    assert "granite-floor cases" in ended.err


@pytest.mark.parametrize(("budget", "status"), [(48, 2), (52, 1), (200, 0)])
def test_the_budget_covers_every_call(tune, budget, status):
    ended, asked = tune(needs_the_word, "--writer", "writer", "--budget", budget)
    assert (ended.status, "Next: raise --budget" in ended.out) == (status, status == 1)
    assert len(asked) <= budget


def test_a_second_start_goes_on_where_the_first_stopped(tune):
    with ScriptedModel([*[call("read")] * 9, Raw(404)]) as model:
        assert tune("", "--writer", "writer", model=model)[0].status == 3
        answered = [request.body for request in model.asked[:9]]
        model.script, model.asked = needs_the_word, []
        ended, asked = tune("", "--writer", "writer", model=model)
        assert ended.status == 0
        assert not [request for request in asked if request.body in answered]


MAGIC = {"write": {"description": "magic"}}


@pytest.mark.parametrize("stops_in_the_final_test", [False, True])
def test_weights_with_no_digest_are_judged_by_their_own_replies(tune, stops_in_the_final_test):
    def old(asked):
        is_last = "magic" in str(asked.tools) and asked.prompt == "write secret number 9 now"
        return Raw(404) if stops_in_the_final_test and is_last else needs_the_word(asked)

    with ScriptedModel(old) as model:
        assert tune("", tries=MAGIC, model=model)[0].status == 3 * stops_in_the_final_test
        model.script = lambda asked: call(wanted(asked))
        report = tune("", "--json", tries=MAGIC, model=model)[0].json
    assert (report["verdict"], report["held_out"]["before"]) == ("NO_GAIN", 20)
    assert report["tuning"]["before"] == (4 if stops_in_the_final_test else 8)


def test_replies_are_kept_for_as_long_as_the_weights_and_the_template_are(tune):
    with ScriptedModel(needs_the_word, "ollama") as model:
        first = len(tune("", tries=MAGIC, model=model)[1])
        assert len(tune("", tries=MAGIC, model=model)[1]) == first
        model.routes["/api/show"] = Raw(200, {"modelfile": f"FROM sha256-{DIGEST}\nTEMPLATE new"})
        assert len(tune("", tries=MAGIC, model=model)[1]) == 2 * first


@pytest.mark.parametrize("content", [b'{"text": "tor', b"[1]", pickle.dumps({"text": "Mine."})])
def test_a_kept_reply_that_is_torn_or_pickled_is_asked_for_again(tune, content):
    with ScriptedModel(needs_the_word, "ollama") as model:
        first = len(tune("", tries=MAGIC, model=model)[1])
        for kept in Path(".granite-test-cache/replies").iterdir():
            kept.write_bytes(bytes(4) + content)  # It starts with the time when it expires.
        assert len(tune("", tries=MAGIC, model=model)[1]) == 2 * first


def test_a_call_left_in_the_text_is_no_gain(tune):
    def script(asked):
        [(name, _)] = needs_the_word(asked).calls
        return f'<tool_call>{{"name": "{name}", "arguments": {{}}}}</tool_call>'

    report = tune(script, "--json", tries=MAGIC)[0].json
    assert (report["verdict"], report["tuning"]["after"]) == ("NO_GAIN", 0)


def test_calls_are_judged_as_they_come_so_a_change_that_spares_a_repair_is_a_gain(tune):
    def script(asked):
        is_hidden = "n" not in asked.tools["write"]["parameters"]["properties"]
        return call(wanted(asked), **({} if is_hidden else {"n": "1"}))

    parameters = {"properties": {"n": {"type": "integer"}}}
    tools = [each | {"parameters": parameters} for each in config()]
    tries = {"write": {"arguments": {"n": {"hide": True}}}}
    ended, _ = tune(script, "--json", config={"repair": {}, "tools": tools}, tries=tries)
    assert (ended.json["held_out"]["before"], ended.json["held_out"]["after"]) == (0, 20)
    assert ended.json["changes"][0]["after"]["arguments"] == {"n": "(hidden)"}
    assert read_data(OUT) == {"tools": tries}
