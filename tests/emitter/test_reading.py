import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput, Refused
from floor_emitter.event_files import read_frames
from floor_emitter.lines import checked
from tests.support.events import event

LAYOUTS = [
    lambda events: "".join(json.dumps(one, ensure_ascii=False) + "\n\n" for one in events),
    lambda events: json.dumps(events, ensure_ascii=False),
    lambda events: json.dumps(events, indent=2),
    lambda events: "\n".join(json.dumps(one, indent="\t", ensure_ascii=False) for one in events),
]


class Trickle(io.BytesIO):
    """Like a pipe, which gives a few bytes at a time."""

    def __init__(self, data, step):
        super().__init__(data)
        self._step = step

    def readinto(self, buffer):
        return super().readinto(memoryview(buffer)[: self._step])


def frames(file, name):
    return read_frames(io.BufferedReader(file), name)


@given(
    texts=st.lists(st.text(max_size=20), min_size=1, max_size=3),
    layout=st.sampled_from(LAYOUTS),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
    compress=st.booleans(),
    step=st.sampled_from([4, 7, 10_000]),
)
def test_however_a_file_is_saved_it_gives_the_same_events_one_a_line(
    texts, layout, line_end, encoding, compress, step
):
    events = [event(note=text) for text in texts]
    data = layout(events).replace("\n", line_end).encode(encoding)
    if compress:
        data = gzip.compress(data[:9]) + gzip.compress(data[9:])
    lines = [checked(frame.raw)[1] for frame in frames(Trickle(data, step), "f")]
    assert [json.loads(line) for line in lines] == events
    assert not any(b"\n" in line or b"\r" in line for line in lines)


def test_a_cut_off_gzip_file_is_an_error():
    data = gzip.compress(json.dumps(event()).encode() + b"\n")[:-4]
    with pytest.raises(BadInput, match=r"f\.gz: the gzip data is damaged or cut off"):
        list(frames(io.BytesIO(data), "f.gz"))


def test_a_huge_value_in_a_small_gzip_file_is_refused_in_bounded_memory():
    data = gzip.compress(b'{"a": "') + gzip.compress(b"x" * 2**20) * 64
    tracemalloc.start()
    (frame,) = frames(io.BytesIO(data), "f")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 24 * 2**20
    with pytest.raises(Refused, match="at most"):
        checked(frame.raw)


def test_layout_does_not_count_towards_an_events_size():
    pretty = json.dumps(event(steps=list(range(9_000))), indent=8).encode()
    assert len(checked(pretty)[1]) < 65_536 < len(pretty)


def test_a_line_break_inside_a_string_is_not_mended():
    with pytest.raises(Refused) as refusal:
        checked(json.dumps(event(note="a b")).replace("a b", "a\nb").encode())
    assert refusal.value.code == "malformed"


def test_an_event_may_have_a_field_called_record_kind():
    assert checked(event(record_kind="mine"))[0] == "events"
