import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.json import framing
from floor_contract.json.framing import split
from floor_contract.limits import MAX_RECORD_BYTES

text = st.text('{}[],:"\\\n aé', max_size=6)
values = st.recursive(
    text | st.integers(), lambda v: st.lists(v) | st.dictionaries(text, v), max_leaves=6
)
objects = st.lists(st.dictionaries(text, values, max_size=3), max_size=5)

LAYOUTS = [
    lambda items: "\n".join(map(json.dumps, items)),
    lambda items: "\r\n\r\n".join(map(json.dumps, items)) + "\r\n",
    lambda items: "".join(map(json.dumps, items)),
    lambda items: "\n".join(json.dumps(item, indent=2) for item in items),
    lambda items: "\n".join(json.dumps(item, indent=0) for item in items),
    json.dumps,
    lambda items: json.dumps(items, indent="\t"),
    lambda items: json.dumps(items[:2]) + "\n" + json.dumps(items[2:]),
]


def frames(data, chunk):
    text = data.decode()
    return list(framing.frames(text[at : at + chunk] for at in range(0, len(text), chunk)))


@given(objects, st.sampled_from(LAYOUTS), st.integers(1, 200))
def test_every_layout_gives_the_same_values_in_chunks_of_any_size(items, layout, chunk):
    data = layout(items).encode()
    assert [json.loads(frame.raw) for frame in frames(data, chunk)] == items
    assert list(map(json.loads, split(data, 100))) == items


@given(objects.filter(bool), st.data())
def test_a_line_cut_anywhere_harms_no_other(items, data):
    lines = [json.dumps(item).encode() for item in items]
    index = data.draw(st.integers(0, len(lines) - 1))
    lines[index] = lines[index][: data.draw(st.integers(1, len(lines[index]) - 1))].rstrip()
    assert frames(b"\n".join(lines), 50) == list(enumerate(lines, 1))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "fault", ["oops", '"\x01"', '{"t": 1,}', "[" * 3_000 + "]" * 3_000], ids=len
)
def test_a_broken_value_in_any_layout_spares_its_neighbours(layout, fault):
    data = layout([{"n": 1}, {"n": "FAULT", "o": {"p": 1}}, {"n": 3}]).replace('"FAULT"', fault)
    first, broken, last = split(data.encode(), 10)
    assert (json.loads(first), json.loads(last)) == ({"n": 1}, {"n": 3})
    assert fault.encode() in broken


def test_a_line_is_given_before_the_next_one_is_asked_for():
    lines = iter(['{"n": 1}\n', '{"n": 2}\n'])
    assert next(framing.frames(lines)) == (1, b'{"n": 1}')
    assert list(lines) == ['{"n": 2}\n']


@pytest.mark.parametrize(
    "text",
    [f"{opening}{'1,' * 50}\n" * 5_000 for opening in ('{"a":[', '{\n"a":[', ' {"a":[')]
    + ["[" + ('{"path": "C:\\dir", "b": "%s"}, ' % ("b" * 400)) * 2_000 + "1]"],
    ids=len,
)
def test_broken_values_are_not_parsed_again_and_again(monkeypatch, text):
    sizes, parse = [], framing._parse
    monkeypatch.setattr(framing, "_parse", lambda text: sizes.append(len(text)) or parse(text))
    data = text.encode()
    assert split(data, 10_000)
    assert sum(sizes) < 8 * len(data)


def test_an_array_cut_between_two_values_does_not_pass_for_whole():
    assert split(b'[{"a": 1},\n{"a": 2}', 10) == [b'{"a": 1}', b'{"a": 2}', b"["]


@pytest.mark.parametrize("layout", [b'%b\n{"next": 1}', b'[%b, {"next": 1}]'])
def test_a_value_past_every_limit_is_not_kept_whole(layout):
    huge = b'{"text": "' + b'\\"}' * MAX_RECORD_BYTES + b'"}'
    first, second = frames(layout % huge, 100_001)
    assert MAX_RECORD_BYTES < len(first.raw) < len(huge) / 2
    assert second.raw == b'{"next": 1}'


def test_a_bracket_in_a_string_that_a_chunk_cuts_is_no_bracket():
    items = [{"text": "}" * 40_000 + '"{' * 40_000}, {"next": 1}]
    assert [json.loads(frame.raw) for frame in frames(json.dumps(items).encode(), 70_001)] == items
