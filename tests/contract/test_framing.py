import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.json.framing import Splitter, split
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
    splitter = Splitter()
    found = [f for at in range(0, len(data), chunk) for f in splitter.feed(data[at : at + chunk])]
    return found + splitter.close()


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
