"""Each rule repairs what has one reading, and nothing else."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from floor_contract.calls.schema import Schema
from floor_suites.repair.notations import may_be_a_call
from floor_suites.repair.replies import after_retry, repair
from floor_suites.repair.settings import Kit, RepairSettings
from floor_suites.runtimes import Reply, ToolCall
from floor_suites.runtimes.replies import read_message
from floor_suites.runtimes.tool_wire import Aliases

# In Berlin it is the first of June already.
NOW = datetime(2027, 5, 31, 23, 30, tzinfo=UTC)
INTEGER, NUMBER, TEXT = {"type": "integer"}, {"type": "number"}, {"type": "string"}
DATE, MOMENT = TEXT | {"format": "date"}, TEXT | {"format": "date-time"}
TEXTS, NUMBERS = {"type": "array", "items": TEXT}, {"type": "array", "items": NUMBER}


def kit(x=INTEGER, names=("lamp_set",), **settings):
    schema = Schema({"type": "object", "properties": {"x": x}})
    zone = ZoneInfo("Europe/Berlin")
    return Kit(dict.fromkeys(names, schema), RepairSettings(**settings), zone, NOW)


def calling(*arguments, name="lamp_set"):
    calls = [{"function": {"name": name, "arguments": each}} for each in arguments]
    return read_message({"tool_calls": calls}, Aliases([]))


def saying(content):
    return read_message({"content": content}, Aliases([]))


def rules(mended):
    return " ".join(each.rule_id for each in mended.applied)


def either(*branches):
    return {"anyOf": list(branches)}


def shape(kind, size):
    return {"properties": {"kind": {"const": kind}, "size": size}, "required": ["kind"]}


@pytest.mark.parametrize(
    ("schema", "given_", "meant", "fired"),
    [
        (NUMBER, "0.125", 0.125, "type-coerce"),
        (NUMBER, " -1234,567", -1234.567, "type-coerce"),
        (INTEGER, "16.0", 16, "type-coerce"),
        (TEXT, 16, "16", "type-coerce"),
        ({"type": "boolean"}, "False", False, "type-coerce"),
        (either(INTEGER, {"type": "null"}), "0", 0, "type-coerce"),
        ({"enum": [1, 2]}, "2", 2, "type-coerce"),
        (INTEGER | {"enum": [1, 2]}, "2", 2, "type-coerce"),
        (NUMBERS, "16", [16], "type-coerce type-coerce"),
        (NUMBERS, [1, "2"], [1, 2], "type-coerce"),
        (TEXTS, "['a', 'b']", ["a", "b"], "type-coerce"),
        ({"type": "object"}, '{"a": 1}', {"a": 1}, "type-coerce"),
        ({"properties": {"a": TEXT}}, {"a": None}, {}, "null-drop"),
        ({"enum": ["inProgress"]}, " IN-PROGRESS", "inProgress", "enum-match"),
        (either({"const": "low"}, {"const": "high"}), "Hoch", "high", "enum-translate"),
        (
            either(shape("a", INTEGER), shape("b", TEXT)),
            {"kind": "B", "size": "7"},
            {"kind": "b", "size": "7"},
            "enum-match",
        ),
        (
            MOMENT | {"pattern": "Z$"},
            "2027-06-01T09:00:00",
            "2027-06-01T07:00:00Z",
            "iso-tz-complete date-format",
        ),
        (MOMENT, "2027-06-01T09:00-05:00", "2027-06-01T09:00:00-05:00", "date-format"),
        (DATE, "1 June 2027", "2027-06-01", "date-format"),
        (DATE, "Oct. 3rd, 2027", "2027-10-03", "date-format"),
        (DATE, "2. März 2027", "2027-03-02", "date-format"),
        (DATE, "1.6.2027", "2027-06-01", "date-format"),
        (DATE, "Heute", "2027-06-01", "relative-date-resolve"),
        (DATE, "the day after tomorrow", "2027-06-03", "relative-date-resolve"),
        (MOMENT, "2027-01-05 09:00Z", "2027-01-05T09:00:00+00:00", "date-format"),
        (MOMENT, "2027-01-05T09:00", "2027-01-05T09:00:00+01:00", "iso-tz-complete"),
        (MOMENT, "01.06.2027, 9 Uhr", "2027-06-01T09:00:00+02:00", "date-format iso-tz-complete"),
        (
            MOMENT,
            "tomorrow at 3:30 pm",
            "2027-06-02T15:30:00+02:00",
            "relative-date-resolve iso-tz-complete",
        ),
    ],
)
def test_a_value_with_one_reading_is_repaired(schema, given_, meant, fired):
    mended = repair(calling(json.dumps({"x": given_})), kit(schema, aliases={"hoch": "high"}))
    assert (repr(mended.reply.calls[0].arguments), rules(mended)) == (repr({"x": meant}), fired)


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        (NUMBER, ["1.000", "12,345", "1,2,3", "007", "16 A", "", "NaN", "1e3", "١٦", True]),
        (INTEGER, ["2.5", "2,5", [1]]),
        (TEXT, [1.10, True, ["a"]]),
        ({"type": "boolean"}, ["yes", 1]),
        (TEXTS, ["a.py, b.py", "a\nb", "", '["a.py"', "null", [None]]),
        (TEXTS, ['"a.py"', "{'a': "]),
        ({"enum": ["level_1", "UTC1"]}, ["level -1", "UTC-1"]),
        (MOMENT, ["morgen 9:00-17:00", "2027-06-01 09:00-10:00"]),
        (NUMBERS, ["2,5"]),
        (either(INTEGER, TEXTS), ["16"]),
        ({"additionalProperties": TEXT}, [{"ada": None}]),
        ({"enum": ["A", "size", "15", "C"]}, ["A-", "-size", "1.5", "C++", "sizes"]),
        (DATE, ["13/06/2027", "06.13.2027", "31 June 2027", "1 June", "June 2027", "1.6.27"]),
        (DATE, ["next Friday", "yesterday", "not tomorrow", "by 1 June 2027", "2027-06-01T09:00Z"]),
        (MOMENT, ["2027-06-01", "tomorrow", "tomorrow at 9", "tomorrow 12 am", "today 13 pm"]),
        (MOMENT, ["2027-03-28T02:30:00", "2027-06-01T25:00", "2027-06-01 09:00 EST"]),
    ],
)
def test_a_value_with_two_readings_or_none_is_left_alone(schema, values):
    for value in values:
        reply = calling(json.dumps({"x": value}))
        mended = repair(reply, kit(schema))
        assert (mended.reply, mended.applied, mended.is_well_formed) == (reply, (), False), value


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (json.dumps('{"x": "a"}'), "a"),
        ('```json\n{"x": "a"}\n```', "a"),
        ("""{'x': "it's True, }", 'y': None}""", "it's True, }"),
        ('{"x": "a"', None),
        ('{"x": "a",', None),
        (r'{"x": "C:\docs"}', None),
        ("{'x': 'a', 'x': 'b'}", None),
        ("{'x': 'it''s'}", None),
        ('{"x": "a"} {"x": "b"}', None),
        ('{"x": "a", "y": NaN,}', None),
    ],
)
def test_json_is_mended_only_where_nothing_is_lost(written, meant):
    mended = repair(calling(written), kit(TEXT))
    assert rules(mended) == ("json-mend" if meant else "")
    assert not meant or mended.reply.calls[0].arguments["x"] == meant


@pytest.mark.parametrize(
    ("called", "offered", "meant"),
    [
        ("LampSet", ["lamp_set", "lamp_get"], "lamp_set"),
        ("mcp__home__lamp_set", ["lamp.set"], "lamp.set"),
        ("lamp_set", ["mcp__home__lamp_set"], "mcp__home__lamp_set"),
        ("create", ["notes.create", "notes.list"], "notes.create"),
        ("create", ["notes.create", "tasks.create"], None),
        ("users.delete", ["notes.delete"], None),
        ("undo_delete", ["delete"], None),
        ("delete", ["undo_delete"], None),
        ("", ["notes."], None),
    ],
)
def test_a_name_is_restored_only_to_the_one_tool_that_it_is(called, offered, meant):
    mended = repair(calling("{}", name=called), kit(names=offered))
    assert (mended.reply.calls[0].name, mended.is_well_formed) == (meant or called, bool(meant))


ONE = '{"name": "lamp_set", "arguments": {"x": 3}}'


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (ONE, 1),
        (f"```json\n{ONE}\n```", 1),
        (f"<tool_call>{ONE}</tool_call>\n<tool_call>{ONE}", 2),
        (f"<|tool_call|>[{ONE}, {ONE}]", 2),
        (f"[TOOL_CALLS] [{ONE}]", 1),
        (f"[TOOL_REQUEST]{ONE}[END_TOOL_REQUEST]", 1),
        (f"functools[{ONE}]", 1),
        (f'{{"type": "function", "function": {ONE}}}', 1),
        ('[TOOL_CALLS]lamp_set[ARGS]{"x": 3}', 1),
        ('<|python_tag|>{"name": "lamp_set", "parameters": {"x": "3"}}', 1),
        ('<function=lamp_set>{"x": 3}</function>', 1),
        ("<tool_call>\n<function=lamp_set>\n<parameter=x>\n3\n</parameter>\n</function>", 1),
        ("<tool_call>lamp_set\n<arg_key>x</arg_key>\n<arg_value>3</arg_value>\n</tool_call>", 1),
        ("[lamp_set(x=3), functions.lamp_set(x=3)]", 2),
        ("lamp_set(x=3)", 1),
    ],
)
def test_a_reply_that_is_only_calls_is_rescued_and_a_stream_holds_all_of_it(text, count):
    for content in (text, f"<think>Or 4?</think>\n{text}"):
        mended = repair(saying(content), kit())
        assert [(c.name, c.arguments) for c in mended.reply.calls] == [
            ("lamp_set", {"x": 3})
        ] * count
        assert (mended.applied[0].rule_id, mended.reply.content) == ("unparsed-call-rescue", "")
    assert all(may_be_a_call(text[:end]) for end in range(len(text)))


@pytest.mark.parametrize(
    "text",
    [
        f"I would not run <tool_call>{ONE}</tool_call>",
        f"<tool_call>{ONE}</tool_call> would be a bad idea.",
        f"<think>{ONE}</think>",
        f"<tool_call>{ONE}</tool_call><tool_call>{ONE[:-2]}",
        '{"name": "lamp_set", "description": "Sets it.", "parameters": {}}',
        '{"name": "lamp_set", "parameters": {"type": "object", "properties": {}}}',
        '{"name": "lamp_set", "arguments": {"y": "use <think>b</think> tags"}}',
        "<function=lamp_set><parameter=y>a<parameter=z>b</parameter></function>",
        "[TOOL_CALLS]lamp_set[ARGS]",
        f"<tool_call>{ONE}</tool_call>\n<tool_call>\n",
        "lamp_set(3)",
        "lamp_set(x=3) sets the lamp.",
        'print(end="")',
    ],
)
def test_a_call_among_prose_or_not_whole_is_not_rescued(text):
    reply = saying(text)
    assert repair(reply, kit()).reply is reply


@pytest.mark.parametrize("text", ["Sure, ", "The lamp", "[1] says", "```python\nimport os", "灯"])
def test_prose_is_not_held_back(text):
    assert not may_be_a_call(text)


def test_a_reply_is_repaired_whole_or_not_at_all():
    for reply in (
        calling('{"x": "3"}', '{"x": "many"}'),
        Reply(calls=(ToolCall("lamp_set", {"x": "3"}),), cut_off=True),
    ):
        mended = repair(reply, kit())
        assert (mended.reply, mended.applied, mended.is_well_formed) == (reply, (), False)


@pytest.mark.parametrize(
    ("rule", "reply"),
    [
        ("type-coerce", calling('{"x": "3"}')),
        ("json-mend", calling('{"x": 3,}')),
        ("namespace-prefix-restore", calling("{}", name="LampSet")),
        ("unparsed-call-rescue", saying(ONE)),
    ],
)
def test_a_rule_can_be_left_out(rule, reply):
    assert rules(repair(reply, kit())) == rule
    assert repair(reply, kit(without=[rule])).reply is reply


def test_a_reason_names_the_argument_but_no_value_and_no_key_of_a_map():
    by_name = {"additionalProperties": {"properties": {"age": INTEGER}}}
    [applied] = repair(calling('{"x": {"Ada": {"age": "36"}}}'), kit(by_name)).applied
    assert applied.reason == "x.*.age: converted to the type integer"
    assert applied.with_values.endswith('"36" is now 36')


def test_a_retry_stands_only_if_it_brings_every_call_well_formed():
    asking = kit(retry=True)
    first = repair(calling('{"x": 1}', '{"x": "many"}'), asking)
    assert "\"many\" is not of type 'integer'" in first.ask_again[-1].content
    for second in (
        calling('{"x": 2}'),
        calling('{"x": 1}', '{"x": "few"}'),
        calling('{"x": 2}', '{"x": 2}'),
        saying("Sorry."),
    ):
        assert after_retry(first, second, asking).reply is first.reply
    mended = after_retry(first, calling('{"x": 1}', '{"x": "2"}'), asking)
    assert (rules(mended), mended.ask_again) == ("retry-with-error type-coerce", ())
    assert [call.arguments for call in mended.reply.calls] == [{"x": 1}, {"x": 2}]


def test_a_retry_may_choose_a_tool_only_where_the_first_call_named_none():
    asking = kit(names=["lamp_set", "wipe"], retry=True)
    for name, stands in (("lamp_set", False), ("light_up", True)):
        first = repair(calling('{"x": "many"}', name=name), asking)
        assert after_retry(first, calling("{}", name="wipe"), asking).is_well_formed == stands


def test_a_model_that_declines_a_call_is_not_asked_to_make_it():
    declined = saying(f"I will not run <tool_call>{ONE}</tool_call>.")
    assert repair(declined, kit(retry=True)).ask_again == ()


def test_a_long_list_is_repaired_in_a_few_checks(monkeypatch):
    checks, violations = [], Schema.violations
    monkeypatch.setattr(
        Schema, "violations", lambda *given_: checks.append(1) or violations(*given_)
    )
    mended = repair(calling(json.dumps({"x": ["1"] * 2_000})), kit(NUMBERS))
    assert (mended.reply.calls[0].arguments, len(checks)) == ({"x": [1] * 2_000}, 2)


LEAVES = [INTEGER, NUMBER | {"maximum": 10}, TEXT, DATE, MOMENT, {"enum": ["high", 2, None]}]
SCHEMAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        inner.map(lambda items: {"type": "array", "items": items, "maxItems": 2})
        | st.builds(
            lambda how, a, b: {how: [a, b]},
            st.sampled_from(["anyOf", "oneOf", "allOf"]),
            inner,
            inner,
        )
        | st.builds(
            lambda a, must: {"properties": {"a": a}, "required": must},
            inner,
            st.sampled_from([[], ["a"]]),
        )
    ),
    max_leaves=4,
)
VALUES = st.recursive(
    st.sampled_from([2, 16, 2.5, None, True, "2", "2,5", "High", "today", "[2]", "1.6.2027 9:00"]),
    lambda inner: st.lists(inner, max_size=3) | st.fixed_dictionaries({"a": inner}),
    max_leaves=4,
)


@settings(max_examples=500)
@given(st.lists(st.tuples(SCHEMAS, VALUES), min_size=1, max_size=2))
def test_a_well_formed_call_never_changes_and_a_repaired_one_passes(members):
    parts = {f"p{number}": part for number, (part, _) in enumerate(members)}
    arguments = {f"p{number}": value for number, (_, value) in enumerate(members)}
    tools = kit({"properties": parts})
    schema, reply = tools.schemas["lamp_set"], calling(json.dumps({"x": arguments}))
    at_fault = {each.absolute_path[1] for each in schema.violations({"x": arguments})}
    mended = repair(reply, tools)
    assert reply.calls[0].arguments == {"x": arguments}
    assert mended.is_well_formed == bool(mended.applied or not at_fault)
    assert (mended.reply is not reply) == bool(mended.applied) <= bool(at_fault)
    after = mended.reply.calls[0].arguments
    assert bool(schema.violations(after)) != mended.is_well_formed
    assert all(repr(after["x"][key]) == repr(arguments[key]) for key in arguments.keys() - at_fault)
    assert repair(mended.reply, tools).reply is mended.reply
