import gzip
import json

import pytest

from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.record import new_record
from floor_emitter import Client
from tests.support.events import event
from tests.support.scripted_floor import ScriptedFloor, answer, reply, stores
from tests.support.waiting import until


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_a_bad_event_is_named_by_file_and_line_and_its_neighbours_are_stored(floor, cli, tmp_path):
    text = lines(event(), event(persona="root")) + '{"cut\n' + lines(event())
    (tmp_path / "events.jsonl").write_text(text)
    done = cli("emit", "events.jsonl", "--url", floor.url, "--json", cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["stored"]) == (1, 2)
    assert [(r["line"], r["code"]) for r in answer["rejected"]] == [
        (2, "invalid"),
        (3, "malformed"),
    ]
    assert done.stderr.startswith("events.jsonl:2: persona must be")


async def test_it_sends_standard_input_over_the_bus(floor, cli):
    done = cli("emit", "-", "--url", floor.nats_url, input=lines(event(), event()))
    assert (done.returncode, done.stdout) == (0, "2 queued on the bus\n")
    await until(lambda: Client(floor.url).get("health")["events_total"] == 2, "both events")


def test_a_dry_run_only_validates(cli):
    with ScriptedFloor() as floor:
        done = cli("emit", "-", "--dry-run", "--url", floor.url, input=lines(event(), {}))
    assert (done.returncode, done.stdout, floor.requests) == (1, "1 valid, 1 rejected\n", [])


def test_an_outage_is_one_line_and_the_spool_is_sent_later(cli):
    with ScriptedFloor(then=reply(503, Retry_After=3600)) as floor:
        done = cli("emit", "-", "--url", floor.url, input=lines(event()))
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (3, "", 1)
        assert "emit --spool" in done.stderr
        assert (
            cli("emit", "-", "--spool-ok", "--url", floor.url, input=lines(event())).returncode == 0
        )
        assert cli("emit", "--spool", "--url", floor.url).returncode == 3
        floor.then = stores
        done = cli("emit", "--spool", "--url", floor.url)
    assert (done.returncode, done.stdout) == (0, "0 stored, 2 sent from the spool\n")


def test_a_spool_that_the_token_may_not_send_is_no_success(cli):
    forbidden = {"index": 0, "code": "forbidden", "message": "not for this repo"}
    with ScriptedFloor(then=reply(503, Retry_After=3600)) as floor:
        cli("emit", "-", "--url", floor.url, input=lines(event()))
        floor.then = reply(403, answer(0, rejected=[forbidden]))
        assert cli("emit", "--spool", "--url", floor.url).returncode == 1
        floor.then = stores
        assert cli("emit", "--spool", "--url", floor.url).returncode == 0


def test_a_wrong_token_is_never_excused(cli):
    with ScriptedFloor(then=reply(401)) as floor:
        assert (
            cli("emit", "-", "--spool-ok", "--url", floor.url, input=lines(event())).returncode == 1
        )


@pytest.mark.parametrize("names", [[], ["good", "absent"], ["good", "."], ["good", "--spool"]])
def test_bad_usage_sends_nothing(cli, tmp_path, names):
    (tmp_path / "good").write_text(lines(event()))
    with ScriptedFloor() as floor:
        done = cli("emit", *names, "--url", floor.url, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), floor.requests) == (2, 1, [])


def test_an_export_moves_the_whole_log_even_mixed_with_bare_events(
    floor, start_floor, cli, tmp_path
):
    catalog = new_record(CATALOG_KIND, {"repo": "plug-notes", "tools": ["a", "b"]})
    sent = lines(event(note="\0\ud83d"), catalog, event(outcome="fail", fail_detail="key"))
    assert cli("emit", "-", "--url", floor.url, input=sent).stdout == "3 stored\n"
    assert cli("redact", "2", "--reason", "a key", "--url", floor.url).returncode == 0
    backup = tmp_path / "log.jsonl.gz"
    assert cli("export", "-o", str(backup), "--url", floor.url).returncode == 0
    export = cli("export", "--url", floor.url).stdout
    assert gzip.decompress(backup.read_bytes()).decode() == export

    other = start_floor()
    assert cli("emit", str(backup), "--url", other.url).stdout == "4 stored\n"
    assert cli("export", "--url", other.url).stdout == export
    mixed = cli("emit", "-", "--url", other.url, input=export + lines(event()))
    assert mixed.stdout == "1 stored, 4 duplicates\n"


RECORD = lines(new_record(CATALOG_KIND, {"repo": "r", "tools": []})).encode()
CHUNKED = (
    b"HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n\r\n"
)


@pytest.mark.parametrize(
    "response",
    [
        CHUNKED + b"%x\r\n%b\r\n" % (len(RECORD), RECORD),
        reply(200, RECORD, Content_Type="application/x-ndjson", Content_Length=9_999),
        reply(200, RECORD + RECORD[:9], Content_Type="application/x-ndjson"),
        reply(200, b"<html>\n", Content_Type="text/html"),
    ],
    ids=["no last chunk", "short", "half a record", "no floor"],
)
def test_an_export_that_is_not_whole_fails_and_leaves_the_last_backup(cli, tmp_path, response):
    (folder := tmp_path / "backups").mkdir()
    (backup := folder / "log.jsonl").write_text("yesterday")
    with ScriptedFloor(then=response) as floor:
        assert cli("export", "-o", str(backup), "--url", floor.url).returncode == 3
    assert [path.read_text() for path in folder.iterdir()] == ["yesterday"]


def test_a_cut_off_export_on_standard_output_does_not_read_back_as_whole(cli):
    with ScriptedFloor(
        then=reply(200, RECORD + b"{", Content_Type="application/x-ndjson")
    ) as floor:
        done = cli("export", "--url", floor.url)
    assert done.returncode == 3
    assert cli("emit", "-", "--dry-run", input=done.stdout).stdout == "1 valid, 1 rejected\n"
