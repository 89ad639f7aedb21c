import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.envelope import open_envelope
from floor_contract.errors import Refused
from floor_contract.event import Event
from floor_contract.event_parsing import parse_event
from floor_contract.event_schema import event_schema
from floor_contract.json.values import same_value
from floor_contract.times import format_time, parse_time
from tests.support.events import CASES, event

any_text = st.text(st.characters() | st.sampled_from("\0\ud83d\udc00\ufffd:,1"), max_size=4)
scalars = (
    st.none() | st.booleans() | st.integers(-1, 2**53) | st.sampled_from([1.0, 0.5, "ci", "fail"])
)
values = st.recursive(
    scalars | any_text,
    lambda v: st.lists(v, max_size=2) | st.dictionaries(any_text, v, max_size=2),
    max_leaves=3,
)


def parsed(**fields):
    return parse_event(json.dumps(event(**{"case_id": "c"} | fields)).encode())


def verdict(raw):
    try:
        parse_event(raw.encode() if isinstance(raw, str) else raw)
    except Refused as refusal:
        return refusal.code, refusal.field
    return "stored", None


def test_an_error_says_where_what_is_wrong_and_what_would_be_right():
    with pytest.raises(Refused, match=r'^persona must be user, admin or any; got "root"$'):
        parsed(persona="root")
    with pytest.raises(
        Refused, match=r"^applied_repairs\[0\].audit_reason is missing; it must be a string$"
    ):
        parsed(applied_repairs=[{"rule_id": "r"}])


@pytest.mark.parametrize(("size", "code"), [(65_536, "stored"), (65_537, "too-large")])
def test_the_cap_counts_bytes(size, code):
    start = json.dumps(event(pad="é" * 1_000), ensure_ascii=False).encode()[:-2]
    assert verdict(start.ljust(size - 2, b"x") + b'"}')[0] == code


@pytest.mark.parametrize(
    ("depth", "code"), [(128, "stored"), (129, "too-large"), (30_000, "too-large")]
)
def test_nesting_is_limited_in_unknown_fields_too(depth, code):
    nested = "[" * (depth - 1) + "]" * (depth - 1)
    assert (
        verdict(json.dumps(event(x=0, text="[" * 200)).replace('"x": 0', f'"x": {nested}'))[0]
        == code
    )


@pytest.mark.parametrize(
    ("number", "code"),
    [("1e3", "stored"), ("-0.0", "stored"), ("9007199254740991.0", "stored"),
     ("9007199254740992", "invalid"), ("1.00000000000000000001", "invalid"),
     ("1e99999999999999999999", "invalid"), ("9" * 5_000, "invalid"), ("Infinity", "malformed")],
)  # fmt: skip
def test_a_count_is_judged_on_its_exact_value(number, code):
    assert verdict(json.dumps(event(latency_ms=7)).replace(": 7", f": {number}"))[0] == code


def test_bytes_that_are_not_utf8_are_refused_in_an_unknown_field_too():
    assert verdict(json.dumps(event(x="@")).encode().replace(b"@", b"\xff")) == ("malformed", None)


@given(st.sampled_from(sorted(set(Event.__struct_fields__) - {"timestamp"})), values)
def test_the_json_schema_and_the_validator_agree(field, value):
    changed = event() | {field: value}
    valid = jsonschema.Draft202012Validator(event_schema()).is_valid(changed)
    assert (verdict(json.dumps(changed))[0] == "stored") == valid


def test_the_json_schema_holds_the_rules_across_fields_that_it_can():
    validator = jsonschema.Draft202012Validator(event_schema())
    judged = [case for case in CASES if case["expect"] != "malformed"]
    wrong = [
        c["name"]
        for c in judged
        if validator.is_valid(json.loads(c["event"])) != (c["expect"] == "stored")
    ]
    assert wrong == ["thirtieth of February", "sub-categories disagree"]


def test_the_published_schema_is_the_generated_one():
    published = Path(__file__).parents[2] / "docs" / "event.schema.json"
    assert json.loads(published.read_text()) == event_schema()


def test_identities_are_stored_data_and_never_change():
    assert parsed().identity.hex() == "927346baae3e6e5a0119cf01e06ac5c4a24102cd747b0c41"
    full = parsed(mode="wild", target_host="h", pass_id="p\ud83d", trial=2, tools_in_context=0)
    assert full.identity.hex() == "927346baae3e6e5acfbd3dfd0309b1fc8236aa924fde1de1"


@given(*[st.tuples(any_text.filter(bool), any_text.filter(bool))] * 2)
def test_names_are_compared_exactly(first, second):
    first, second = json.loads(json.dumps([first, second]))
    same = (
        parsed(repo=first[0], tool=first[1]).identity
        == parsed(repo=second[0], tool=second[1]).identity
    )
    assert same == (first == second)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"trial": 1}, {"trial": 1.0}, True),
        ({}, {"pass_id": None, "latency_ms": 1, "timestamp": "2027-01-01T00:00Z"}, True),
        ({}, {"trial": 1}, False),
        ({}, {"tools_in_context": 0}, False),
        ({"pass_id": 1}, {"pass_id": "1"}, False),
        ({"mode": "wild"}, {"mode": "wild", "timestamp": "2026-05-24T13:30+02:00"}, True),
        ({"mode": "wild"}, {"mode": "wild", "timestamp": "2026-05-24T11:30:00.000000001Z"}, False),
    ],
)
def test_what_is_part_of_an_identity(first, second, same):
    assert (parsed(**first).identity == parsed(**second).identity) == same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (b'{"a": 1, "b": "\\u00e9"}', '{"b":"é","a":1.0}'.encode(), True),
        (b'{"a": 1}', b'{"a": true}', False),
        (b'{"a": null}', b"{}", False),
        (b"[123456789012345678901234567890]", b"[123456789012345678901234567891]", False),
    ],
)
def test_a_duplicate_is_the_same_json_value(first, second, same):
    assert same_value(first, second) == same


@given(st.integers(0, 253_402_300_799_999_999))
def test_every_time_reads_back(moment):
    assert parse_time(format_time(moment)) == moment


@pytest.mark.parametrize(
    "text", ["1969-12-31T23:59:59Z", "9999-12-31T23:59:59-01:00", "2026-05-24T11:30Z\n"]
)
def test_a_time_out_of_range_or_with_more_to_it_is_none(text):
    assert parse_time(text) is None


@given(any_text, st.booleans())
def test_an_envelope_gives_the_event_as_it_was_sent(text, as_string):
    sent = event(fail_detail=text, big=10**30)
    envelope = {"thread": text, "content": json.dumps(sent) if as_string else sent, "to": "@floor"}
    assert open_envelope(json.dumps(envelope).encode()) == json.dumps(sent).encode()
