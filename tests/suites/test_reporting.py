import json
from contextlib import closing

import pytest

from floor_contract.errors import Refused
from floor_contract.records.catalog import Catalog
from floor_emitter import Emitter
from floor_suites.reporting import Reporter
from tests.support.events import event
from tests.support.scripted_floor import ScriptedFloor, reply, stores

AWAY = reply(503, Retry_After=3600)


def test_with_no_server_named_events_are_still_checked_and_written(tmp_path):
    sent = event()
    with Reporter().streaming(tmp_path / "out" / "events.jsonl") as send:
        send(sent)
        with pytest.raises(Refused):
            send(event(mode="?"))
    assert json.loads((tmp_path / "out" / "events.jsonl").read_text()) == sent


def test_a_suite_interrupted_in_an_outage_keeps_its_events_and_records():
    told = []
    with ScriptedFloor(then=AWAY) as floor:
        with (
            pytest.raises(KeyboardInterrupt),
            closing(Reporter(floor.url, warn=told.append)) as reporter,
            reporter.streaming(None) as send,
        ):
            send(event())
            reporter.send(Catalog("r", []))
            raise KeyboardInterrupt
        assert "2 kept in" in "".join(told)
        floor.then = stores
        assert Emitter(floor.url).flush().resent == 2
    assert [request.path.rpartition("/")[2] for request in floor.requests[-2:]] == [
        "events",
        "records",
    ]


def test_with_no_spool_either_the_suite_goes_on_and_is_warned(tmp_path, monkeypatch):
    told = []
    (tmp_path / "file").touch()
    monkeypatch.setenv("GRANITE_FLOOR_SPOOL_DIR", str(tmp_path / "file"))
    monkeypatch.setattr("atexit.register", lambda _: None)
    with (
        ScriptedFloor(then=AWAY) as floor,
        closing(Reporter(floor.url, warn=told.append)) as reporter,
        reporter.streaming(None) as send,
    ):
        send(event())
    assert "cannot be written" in "".join(told)
    assert (reporter.receipt.spooled, reporter.receipt.delivered) == (0, 0)
