"""A reader gives what was written, and for damaged bytes a value or a worded refusal."""

import gzip
import io
import json
from functools import partial

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from floor_contract.envelope import is_envelope, open_envelope
from floor_contract.errors import BadInput, Refused
from floor_contract.event import Event
from floor_contract.event_parsing import parse_event, stored_event
from floor_contract.json.framing import frames, split
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.kinds import KINDS
from floor_contract.records.parsing import parse_record
from floor_contract.records.record import new_record
from floor_emitter.event_files import read_frames
from floor_suites.files import read_data
from tests.faults.damage import damaged, varied
from tests.support.events import event

fuzz = settings(max_examples=2 * settings().max_examples, deadline=None)

EVENT = event(case_id="fuzzed", outcome="fail", replay_bundle={"user_prompt": "hello"})
CATALOG = new_record(CATALOG_KIND, {"repo": "r", "tools": ["t"]}, "id", 0)
events = damaged(varied(EVENT, Event.__struct_fields__))
envelopes = damaged(
    varied({"to": "@floor", "content": json.dumps(EVENT)}, ["to_role", "from"])
    | varied({"to": "@floor", "content": EVENT})
)
streams = damaged(
    st.sampled_from(
        [
            "\n".join([json.dumps(EVENT)] * 3).encode(),
            "\n".join([json.dumps(EVENT, indent=2)] * 3).encode(),
            json.dumps([EVENT] * 3, indent=1).encode(),
            json.dumps([EVENT] * 3).encode(),
        ]
    )
)


names = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=20)
plain = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | names,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)
valid_events = st.builds(
    event,
    case_id=names,
    tool=names,
    outcome=st.sampled_from(["pass", "fail"]),
    latency_ms=st.integers(0, 2**53 - 1),
    extra=plain,
)
writers = st.builds(
    partial, st.just(json.dumps), ensure_ascii=st.booleans(), indent=st.sampled_from([None, 0, 2])
)


def verdict(read, raw):
    """What was read, or None after checking that the refusal can be stored and shown."""
    try:
        return read(raw)
    except Refused as refusal:
        assert 0 < len(refusal.message.encode()) < 2000
        assert b"\0" not in f"{refusal.message}{refusal.field}".encode()
        return None


@fuzz
@given(events)
def test_an_accepted_event_is_json_that_reads_back_and_fits_the_database(raw):
    if parsed := verdict(parse_event, raw):
        sent = json.loads(raw.decode(), parse_int=float)
        assert (sent["outcome"], sent["latency_ms"]) == (
            parsed.event.outcome,
            parsed.event.latency_ms,
        )
        assert stored_event(parsed.raw).case_id == parsed.event.case_id
        for name in Event.__struct_fields__:
            if isinstance(text := getattr(parsed.event, name), str):
                assert b"\0" not in text.encode()


@fuzz
@given(envelopes)
def test_an_opened_envelope_gives_the_event_that_was_inside(raw):
    is_envelope(raw)  # It must not raise, whatever it says.
    inside = verdict(open_envelope, raw)
    if inside is not None and verdict(parse_event, inside):
        content = json.loads(raw.decode(), parse_int=float)["content"]
        if isinstance(content, str):
            content = json.loads(content, parse_int=float)
        assert json.loads(inside, parse_int=float) == content


@fuzz
@given(
    damaged(
        varied(CATALOG, ["received_at"])
        | st.sampled_from(sorted(KINDS)).flatmap(
            lambda kind: varied(CATALOG | {"record_kind": kind})
        )
    )
)
def test_an_accepted_record_is_json(raw):
    if verdict(parse_record, raw):
        assert json.loads(raw.decode(errors="replace"), parse_int=float)["record_id"]


@fuzz
@given(streams, st.integers(1, 900))
def test_a_stream_holds_the_same_events_however_it_is_cut_into_chunks(raw, size):
    def valid(texts):
        return [frame.strip() for frame in texts if verdict(parse_event, frame)]

    text = raw.decode(errors="surrogateescape")
    found = frames(text[at : at + size] for at in range(0, len(text), size))
    assert valid(frame.raw for frame in found) == valid(split(raw, 20_000))


def config_in(path, raw):
    """What was read, or None after checking that the refusal names the file."""
    path.write_bytes(raw)
    try:
        return read_data(path)
    except BadInput as error:
        assert path.name in str(error)
        return None


@fuzz
@given(events)
def test_a_json_config_is_named_or_gives_what_the_standard_library_reads(tmp_path_factory, raw):
    if (data := config_in(tmp_path_factory.getbasetemp() / "fuzzed.json", raw)) is not None:
        assert json.dumps(data) == json.dumps(json.loads(raw))  # As text, since NaN != NaN.


@fuzz
@given(
    damaged(st.just(b'cases:\n  - &a {id: one, n: 1, at: 2026-05-24}\n  - <<: *a\n    x: "y"\n'))
    | events.map(b"event: ".__add__)
)
@example(b"cut: here\0")
def test_a_yaml_config_is_named_or_keeps_what_stands_around_the_damage(tmp_path_factory, middle):
    raw = b"first: [1]\n%s\nlast: [2]\n" % middle
    if (data := config_in(tmp_path_factory.getbasetemp() / "fuzzed.yaml", raw)) is not None:
        assert (data["first"], data["last"]) == ([1], [2])


def _saved(raw, encoding, zipped):
    saved = raw.decode(errors="replace").encode(encoding)
    return gzip.compress(saved, mtime=0) if zipped else saved


@fuzz
@given(damaged(st.builds(_saved, streams, st.sampled_from(["utf-8", "utf-16"]), st.booleans())))
def test_a_file_of_events_is_named_or_read_to_its_end_with_each_event_on_its_line(raw):
    try:
        found = list(read_frames(io.BufferedReader(io.BytesIO(raw)), "fuzzed.jsonl"))
    except BadInput as error:
        assert "fuzzed.jsonl" in str(error)
        return
    saved = gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw
    body = saved.decode(json.detect_encoding(saved), "surrogateescape")
    taken = [frame for frame in found if verdict(parse_event, frame.raw)]
    assert taken == [frame for frame in frames([body]) if verdict(parse_event, frame.raw)]
    for frame in taken:
        assert frame.raw.decode().split("\n")[0] in body.split("\n")[frame.line - 1]


@given(valid_events, writers, st.booleans())
def test_a_valid_event_comes_out_as_it_went_in_bare_or_in_an_envelope(sent, write, as_text):
    envelope = write({"to": "@floor", "content": write(sent) if as_text else sent}).encode()
    assert is_envelope(envelope) and not is_envelope(write(sent).encode())
    for raw in (write(sent).encode(), open_envelope(envelope)):
        parsed = parse_event(raw)
        assert json.loads(parsed.raw) == sent
        for name in ("case_id", "tool", "outcome", "latency_ms"):
            assert getattr(parsed.event, name) == getattr(stored_event(raw), name) == sent[name]


@given(names, st.lists(names, max_size=3), names, writers)
def test_a_valid_record_comes_out_as_it_went_in(repo, tools, record_id, write):
    sent = new_record(CATALOG_KIND, {"repo": repo, "tools": tools}, record_id, 7)
    record = parse_record(write(sent).encode())
    assert (record.kind, record.record_id, record.time) == (CATALOG_KIND, record_id, 7)
    assert (record.body.repo, record.body.tools) == (repo, tools)


@given(
    st.lists(valid_events, min_size=2, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
    st.data(),
)
def test_a_damaged_line_costs_a_file_or_a_body_no_other_event(sent, encoding, zipped, data):
    lines = [json.dumps(one).encode() for one in sent]
    index = data.draw(st.integers(1, len(lines) - 1))
    lines[index] = data.draw(damaged(st.just(lines[index])))
    del sent[index]
    body = b"\n".join(lines)
    file = io.BufferedReader(io.BytesIO(_saved(body, encoding, zipped)))
    for found in (split(body, 100), [frame.raw for frame in read_frames(file, "f")]):
        taken = [json.loads(raw, parse_int=float) for raw in found if verdict(parse_event, raw)]
        assert [one for one in sent if one not in taken] == []


@given(st.dictionaries(names, plain, min_size=1), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_a_config_file_comes_out_as_it_went_in(tmp_path_factory, data, encoding):
    as_yaml = yaml.safe_dump(data, default_style='"').replace('!!null "null"', "null")
    for name, text in (("whole.json", json.dumps(data, indent=1)), ("whole.yaml", as_yaml)):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert read_data(path) == data
