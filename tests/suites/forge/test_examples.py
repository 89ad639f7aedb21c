"""What `forge` teaches, and what it never does. None of this needs the extra."""

import json
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.forge.copies import Prompts
from floor_suites.forge.in_words import SMALL_TALK
from floor_suites.plugin.config import Case

ROOM = {"type": "object", "properties": {"room": {"type": "string"}}, "required": ["room"]}
DAY = {"properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
HELD = [f"Could the light in den{n} go on, please?" for n in range(15)]
NOW = {"now": "2027-03-01T09:00", "timezone": "Europe/Berlin"}


def case(case_id, prompt=None, **more):
    return {"case_id": case_id, "prompt": prompt or f"Light up the {case_id}."} | more


def lit(room, prompt=None, **more):
    return case(room, prompt, **{"expected_tool_args": {"room": room}} | more)


def plugin(*cases, **config):
    tools = [
        {"tool": "lamp.on", "parameters": ROOM, "cases": [lit("hall"), *cases]},
        {"tool": "lamp.off", "parameters": ROOM, "cases": [lit("attic", "Darken the attic.")]},
        {"tool": "visit", "parameters": DAY, "cases": []},
    ]
    return {"tools": tools, **config}


def hold_out(prompts=HELD, tool="lamp.on"):
    cases = [case(f"h{n}", prompt) for n, prompt in enumerate(prompts)]
    Path("held.json").write_text(json.dumps([{"tool": tool, "cases": cases}]))


def rows(name="train.jsonl"):
    return list(map(json.loads, Path("out", name).read_text().splitlines()))


def replies_to(prompt):
    asked = (row for row in rows() if prompt in [turn["content"] for turn in row["messages"]])
    return [row["messages"][-1] for row in asked]


def arguments(reply):
    return [call["function"]["arguments"] for call in reply["tool_calls"]]


@pytest.fixture
def forge(command):
    def run(config, *flags, held=HELD):
        hold_out(held)
        options = ["--out", "out", "--dataset-only", "--held-out", "held.json", "--json", *flags]
        return command("forge", *options, config=config)

    return run


def test_an_example_is_the_request_that_test_sends(forge, run_test):
    config = plugin(personas={"any": "Be brief."}, **NOW)
    sent = run_test(config, "", "--only", "hall").asked[0].body
    assert forge(config, "--epochs", 1).json["trained"] == 2
    [row] = [row for row in rows() if row["messages"][1]["content"] == "Light up the hall."]
    assert (row["messages"][:-1], row["tools"]) == (sent["messages"], sent["tools"])
    assert row["messages"][-1]["tool_calls"][0]["function"] == {
        "name": "lamp_on",
        "arguments": {"room": "hall"},
    }
    assert [row["messages"][1]["content"] for row in rows("held-out.jsonl")] == HELD


def test_a_case_with_no_whole_answer_is_skipped_and_named(forge):
    loose = {"expected_tool_args": {"room": {"$regex": "shed"}}}
    ran = forge(
        plugin(
            case("open"),
            case("regex", **loose),
            case("thanks", expect="no-call"),
            case("given", answer={"room": "the shed"}, **loose),
            case("either", expected_tool_args={"room": {"$oneOf": [{"$regex": "a"}, "loft"]}}),
            case("words", expect="no-call", answer="Which room?"),
        )
    )
    assert ran.json["skipped"] == ["lamp.on open", "lamp.on regex", "lamp.on thanks"]
    assert "lamp.on regex" in ran.err
    assert arguments(replies_to("Light up the given.")[0]) == [{"room": "the shed"}]
    assert arguments(replies_to("Light up the either.")[0]) == [{"room": "loft"}]
    assert replies_to("Light up the words.")[0]["content"] == "Which room?"


@pytest.mark.parametrize(
    "wrong",
    [lit("shed", answer={"room": "loft"}), case("a", expect="no-call", answer="lamp_on(room=1)")],
)
def test_an_answer_that_the_grader_would_fail_is_an_error(forge, wrong):
    ran = forge(plugin(wrong))
    assert (ran.status, "its answer would not pass" in ran.err) == (2, True)
    assert not Path("out").exists()


def test_chains_follow_ups_and_parallel_calls_become_examples(forge):
    both = [{"expected_tool_args": {"room": room}} for room in "ab"]
    earlier = [{"role": "user", "content": "Dark here."}, {"role": "assistant", "content": "Oh?"}]
    chain = {"expected_multiturn": ["lamp.off", "lamp.on"], "answer": [{"room": r} for r in "xy"]}
    cases = case("both", expected_calls=both), lit("shed", history=earlier), lit("y", **chain)
    forge(plugin(*cases), "--epochs", 1)
    assert list(map(arguments, replies_to("Light up the both."))) == [[{"room": r} for r in "ab"]]
    assert list(map(arguments, replies_to("Dark here."))) == [[{"room": "shed"}]]
    assert list(map(arguments, replies_to("Light up the y."))) == [[{"room": r}] for r in "xy"]


def test_tools_and_now_vary_and_a_date_follows_only_where_it_is_known_to(forge):
    config = plugin(**NOW)
    config["tools"][2]["cases"] = [
        case("t", "Come tomorrow.", expected_tool_args={"day": {"$date": 1}}),
        case("f", "Come on Friday.", expected_tool_args={"day": {"$date": 4}}),
        case("y", "Come on 9 April.", expected_tool_args={"day": "2027-04-09"}),
    ]
    config["tools"][1]["cases"] += [lit("Tuesday", "Darken tomorrow's room.")]
    forge(config, "--epochs", 8)
    weekdays = [row["messages"][0] for row in rows() if "tomorrow's" in str(row["messages"])]
    assert {"Monday, 2027-03-01" in system["content"] for system in weekdays} == {True}
    assert len({tuple(t["function"]["name"] for t in row["tools"]) for row in rows()}) > 3
    told = {}
    for system, user, reply in (row["messages"] for row in rows()):
        if user["content"].startswith("Come") and "tool_calls" in reply:
            today = date.fromisoformat(system["content"].split(", ")[1][:10])
            ahead = date.fromisoformat(arguments(reply)[0]["day"]) - today
            told.setdefault(user["content"], set()).add((today, ahead.days))
    assert [days for _, days in told["Come tomorrow."]] == [1] * 8
    assert told["Come on Friday."] == {(date(2027, 3, 1), 4)}
    assert told["Come on 9 April."] == {(date(2027, 3, 1), 39)}


def test_every_set_has_replies_in_words_also_to_requests_that_lack_a_value(forge):
    forge(plugin(*(lit(f"room{n}", f"Lights on in room{n} now.") for n in range(20))))
    said = {r["messages"][0]["content"]: r["messages"][1]["content"] for r in rows()}
    assert said.keys() & SMALL_TALK.keys()
    assert said["Lights on now."] == "Please tell me the room first."


def test_the_same_seed_gives_the_same_examples(forge):
    made = [(forge(plugin(), "--seed", seed), rows())[1] for seed in (1, 1, 2)]
    assert made[0] == made[1] != made[2]


@pytest.mark.parametrize(
    "copy",
    [
        lit("den0", HELD[0].upper().replace(" ", "  ")),
        lit("den0", HELD[0].replace("light", "li\u200bgh\uff54")),
        lit("den0", f"Hi! {HELD[0]} Thanks."),
        lit("den0", "Could the light in den0 go on"),
        lit("den0", history=[{"role": "user", "content": HELD[0]}]),
        lit("den0", history=[{"role": "assistant", "content": f"Try: {HELD[0]}"}]),
        case("words", expect="no-call", answer=f"Say: {HELD[0]}"),
        lit("y", expected_multiturn=["lamp.on"] * 2, answer=[{"room": "y"}] * 2)
        | {"tool_results": {"lamp.on": {"body": f"Hi\n{HELD[0]}"}}},
        lit("den0", source="starter") | {"prompt": HELD[0]},
    ],
)
def test_no_copy_of_a_held_out_prompt_is_taught(forge, copy):
    assert forge(plugin(copy)).json["trained"] == 2
    assert "den0" not in Path("out/train.jsonl").read_text().lower()


def test_a_prompt_is_known_again_after_another_history_and_in_a_script_with_no_spaces():
    def asking(prompt, *earlier):
        history = [{"role": "user", "content": each} for each in earlier]
        return Case(case_id="c", prompt=prompt, history=history)

    unseen = Prompts([asking(HELD[0], "Hello"), asking("Yes.", "Hall?"), asking("把那盏大灯打开")])
    assert unseen.is_copied_by(asking(HELD[0], "Hi"))
    assert unseen.is_copied_by(asking("请把那盏大灯打开吧"))
    assert not unseen.is_copied_by(asking("Yes.", "Attic?"))


def test_copies_of_a_held_out_prompt_count_once(forge):
    assert "only 14 cases" in forge(plugin(), held=[*HELD[1:], HELD[1].replace("o", "ó")]).err


def test_a_dataset_that_the_user_has_changed_is_not_overwritten(forge):
    assert [forge(plugin()).status for _ in range(2)] == [0, 0]
    Path("out/train.jsonl").write_text("mine")
    assert (forge(plugin()).status, Path("out/train.jsonl").read_text()) == (2, "mine")


def test_our_own_small_talk_is_not_taught_where_it_is_held_out(forge):
    assert forge(plugin(), held=[prompt.upper() for prompt in SMALL_TALK]).status == 0
    assert not {row["messages"][0]["content"] for row in rows()} & SMALL_TALK.keys()


def test_a_prompt_that_one_plugin_holds_out_or_checks_is_not_taught_by_another(forge):
    def other(name, prompt):
        Path(name).write_text(json.dumps([{"tool": name, "cases": [case("c", prompt)]}]))
        return name

    second, checked = other("b.json", HELD[3]), other("c.json", "Darken the attic.")
    assert forge(plugin(), ".", second, "--check", checked).json["trained"] == 1
    assert "c_json" not in Path("out/train.jsonl").read_text()
    assert "lamp.off is" in forge(plugin(), "--check", ".").err


def test_a_prompt_that_any_definition_quotes_is_not_held_out(forge):
    config = plugin(toolCountPolicy={"maxToolsPerRun": 2})
    config["tools"][2] |= {"description": HELD[0], "cases": [case("v", "Come by.")]}
    assert "only 14 cases are held out" in forge(config).err


def test_it_splits_as_tune_does_and_refuses_too_few_before_it_looks_for_the_model(command):
    config = plugin(*(lit(f"room{n}") for n in range(20)))
    said = command("tune", "--model", "m", config=config).err
    ran = command("forge", "--out", "out", "--base", "no/model")
    assert (ran.status, ran.err, "granite-floor cases" in said) == (2, said, True)


@pytest.mark.parametrize("name", ["notes.txt", "train.jsonl", "README.md"])
def test_a_folder_that_holds_something_else_is_left_as_it_is(forge, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    ran = forge(plugin())
    assert (ran.status, f"already holds {name}" in ran.err) == (2, True)
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [(name, "mine")]


def test_without_the_extra_it_says_so_in_one_line_and_still_writes_a_dataset(
    forge, command, monkeypatch
):
    for name in ("torch", "transformers", "peft"):
        monkeypatch.setitem(sys.modules, name, None)
    assert forge(plugin()).status == 0
    ran = command("forge", "--out", "out", "--held-out", "held.json", "--base", "a/b")
    assert (ran.status, ran.err.count("\n"), "granite-floor[forge]" in ran.err) == (2, 1, True)


WORDS = st.lists(st.sampled_from(["on", "off", "lamp", "den", "1", "12"]), max_size=6)


@given(WORDS.filter(bool), WORDS)
def test_a_copy_is_the_same_words_or_a_run_of_four_that_is_all_of_one_prompt(held, taught):
    def is_within(part, whole):
        return len(part) >= 4 and any(whole[n : n + len(part)] == part for n in range(len(whole)))

    unseen = Prompts([Case(case_id="h", prompt=", ".join(held).title())])
    found = unseen.is_copied_by(Case(case_id="t", prompt=" ".join(taught) + "?"))
    assert found == (held == taught or is_within(held, taught) or is_within(taught, held))
