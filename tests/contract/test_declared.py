"""The fields whose names were once free: checked in what is new, and harmless in what is old."""

import pytest

from floor_contract.declared import DECLARED
from floor_contract.errors import Refused
from floor_contract.event import EVENT_KIND
from floor_contract.event_parsing import parse_event, stored_event
from floor_contract.proof import Worth, worth
from floor_contract.records.catalog import CATALOG_KIND, Catalog
from floor_contract.records.kinds import decode_body
from floor_contract.records.parsing import parse_record
from floor_contract.records.record import new_record, record_line
from floor_emitter import Emitter
from floor_emitter.lines import encode
from floor_emitter.receipt import Line
from floor_emitter.spool import Batch, Spool
from floor_store.redaction import erased
from tests.support.events import event

MISFITS = [(name, value) for name in DECLARED for value in (7, 0.5, True, [7], {"a": 1})]
MISFITS[MISFITS.index(("curable", True))] = ("curable", "yes")
MISFITS += [("tags", value) for value in ("de", [""], ["x" * 257], ["de"] * 21, ["\ud800", None])]
MISFITS += [(name, "x" * 257) for name in ("job", "commit_time", "prompt_hash", "expect_hash")]
MISFITS += [("case_source", "Starter"), ("case_source", "\ud800"), ("expect", "no call")]
MISFITS += [("commit_time", text) for text in ("", "today", "2026-05-24T11:30:00")]


@pytest.mark.parametrize(("name", "value"), MISFITS)
def test_a_wrong_value_is_rejected_when_new_and_absent_when_stored(name, value):
    plain = event(outcome="fail", fail_detail=None)
    raw = encode(plain | {name: value})
    with pytest.raises(Refused, match=rf"^{name}(\[\d\])? (must|has no time zone)"):
        parse_event(raw)
    assert stored_event(raw) == parse_event(encode(plain)).event
    assert erased(raw) == erased(encode(plain))
    if name in Catalog.__struct_fields__:
        body = {"repo": "r", "tools": [], name: value}
        with pytest.raises(Refused, match=f"^{name} "):
            parse_record(encode(new_record(CATALOG_KIND, body)))
        assert decode_body(CATALOG_KIND, encode(body)) == Catalog("r", [])


def test_a_catalog_that_declares_nothing_is_written_as_it_always_was():
    assert encode(Catalog("r", ["a"])) == b'{"repo":"r","tools":["a"]}'
    assert encode(Catalog("r", [], None)) == b'{"repo":"r","tools":[],"branch":null}'


@pytest.mark.parametrize("called", ["secret", {"name": "secret"}, "notes.create", "", None])
def test_a_redaction_does_not_change_what_a_pass_proves(called):
    raw = encode(event(called_tool=called))
    assert worth(stored_event(erased(raw))) == worth(stored_event(raw))
    assert (worth(stored_event(raw)) == Worth.OTHER_TOOL) == ("secret" in str(called))
    assert b"secret" not in erased(raw)
    assert erased(erased(raw)) == erased(raw)


def test_an_old_export_and_an_old_spool_arrive_whole(floor, cli, tmp_path):
    def old_events():
        return [encode(event(**{name: value})) for name, value in MISFITS]

    catalog = {"repo": "plug-notes", "tools": ["a"], "job": 7, "commit_time": "today"}
    lines = [
        record_line(EVENT_KIND, found.identity.hex(), found.time, 1, found.raw)
        for found in (parse_event(raw, was_accepted=True) for raw in old_events())
    ]
    export = b"\n".join([*lines, record_line(CATALOG_KIND, "c", 1, 1, encode(catalog)), b""])
    (tmp_path / "export").write_bytes(export)
    assert cli("emit", tmp_path / "export", "--url", floor.url).returncode == 0
    assert floor.request("GET", "records").body == export

    Spool(floor.url).keep(Batch("records", [Line(encode(new_record(CATALOG_KIND, catalog)), "")]))
    for url in (floor.url, floor.nats_url):
        emitter = Emitter(url)
        Spool(emitter.url).keep(Batch("events", [Line(raw, "") for raw in old_events()]))
        assert emitter.flush().resent == len(MISFITS) + (url == floor.url)
    assert floor.settle()["events_total"] == 3 * len(MISFITS)
    assert floor.get("catalog/plug-notes")["tools"] == ["a"]
    assert floor.post("events", old_events()[0]).json["rejected"][0]["field"] == "job"
