"""The emitter and the client against a real floor."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from floor_contract.errors import BadInput, Refused
from floor_contract.records.catalog import CATALOG_KIND
from floor_contract.records.record import new_record
from floor_emitter import AsyncEmitter, Client, Emitter
from floor_emitter.spool import Spool
from tests.support.events import event
from tests.support.programs import Nats
from tests.support.scripted_floor import ScriptedFloor
from tests.support.waiting import until


@pytest.fixture
def floor(shared_floor):
    shared_floor.before = shared_floor.get("health")
    return shared_floor


def total(floor, counter="events_total"):
    """By how much the counter rose during this test."""
    return floor.get("health")[counter] - floor.before[counter]


def test_the_receipt_tells_stored_from_duplicate_and_conflict(floor):
    first, warnings = event(), []
    emitter = Emitter(floor.url, warn=warnings.append)
    for one in (first, first, first | {"latency_ms": 1}, event()):
        emitter.emit(one)
    receipt = emitter.close()
    assert (receipt.stored, receipt.duplicates, receipt.conflicts, total(floor)) == (2, 1, 1, 2)
    assert "same identity" in warnings[0]


def test_any_text_arrives_as_it_was_given(floor):
    sent = event(outcome="fail", fail_detail="nul \0, half \ud83d, whole 😀, \\ud83d\n")
    with Emitter(floor.url) as emitter:
        emitter.emit(sent)
    assert [row["event"] for row in Client(floor.url).rows("events", case_id=sent["case_id"])] == [
        sent
    ]


def test_threads_share_an_emitter(floor):
    with Emitter(floor.url, batch_size=7) as emitter, ThreadPoolExecutor(4) as threads:
        list(threads.map(emitter.emit, [event() for _ in range(100)]))
    assert emitter.flush().stored == total(floor) == 100


@pytest.mark.parametrize("transport", ["url", "nats_url"])
async def test_the_async_emitter_delivers(floor, transport):
    async with AsyncEmitter(getattr(floor, transport), batch_size=8) as emitter:
        await asyncio.gather(*(emitter.emit(event()) for _ in range(20)))
    assert (await emitter.flush()).delivered == 20
    await until(lambda: total(floor) == 20, "all to be stored")


async def test_more_than_a_message_holds_crosses_the_bus_even_from_inside_a_loop(floor):
    with Emitter(floor.nats_url) as emitter:
        for _ in range(40):
            emitter.emit(event(padding="x" * 60_000))
        assert emitter.flush().queued == 40
    await until(lambda: total(floor) == 40, "all to be stored")


@pytest.mark.parametrize("transport", ["url", "nats_url"])
async def test_what_is_pending_is_sent_when_python_exits_even_by_an_error(floor, transport):
    url = getattr(floor, transport).replace("127.0.0.1", "localhost")
    script = (
        f"import floor_emitter as f; f.Emitter({url!r}, flush_after=999).emit({event()!r}); 1/0"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert done.stderr.endswith(b"ZeroDivisionError: division by zero\n")
    await until(lambda: total(floor) == 1, "the event")


def test_a_forked_child_does_not_send_its_parents_events_again(floor):
    script = f"""
import os, floor_emitter
emitter = floor_emitter.Emitter({floor.url!r}, flush_after=None)
emitter.emit({event()!r})
if os.fork():
    os.wait()
else:
    emitter.emit({event()!r})
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert (total(floor), total(floor, "duplicates_total")) == (2, 0)


def test_records_travel_over_http_only(floor):
    record = new_record(CATALOG_KIND, {"repo": "a/b", "tools": ["t"]})
    with Emitter(floor.url) as emitter:
        emitter.emit(record)
    assert len(Client(floor.url).get("catalog", "a/b")["tools"]) == 1
    with pytest.raises(BadInput, match="need HTTP"):
        Emitter(floor.nats_url).emit(record)


def test_a_bus_with_no_stream_or_the_wrong_token_is_no_delivery(tmp_path):
    with Nats(tmp_path / "nats", token="s3cret/+") as bus:
        wrong = "nats://wrong@" + bus.url.rpartition("@")[2]
        for url, problem in ((bus.url, "no stream"), (wrong, "refused us")):
            emitter = Emitter(url, retries=0)
            emitter.emit(event())
            receipt = emitter.close()
            assert (receipt.delivered, receipt.spooled) == (0, 1)
            assert problem in str(receipt.problem)


def test_events_refused_for_their_token_wait_for_one_that_may_send_them(start_floor):
    floor = start_floor("--token", "notes:plug-notes", "--token", "mail:plug-mail")
    floor.token = "mail"
    emitter = Emitter(floor.url, "mistyped")
    emitter.emit(event(repo="plug-notes"))
    emitter.emit(event(repo="plug-mail"))
    receipt = emitter.close()
    assert (receipt.spooled, receipt.problem.code) == (2, "unauthorized")
    assert Emitter(floor.url, "notes").flush().resent == 1
    assert Emitter(floor.url, "mail").flush().resent == 1
    assert (floor.get("health")["events_total"], Spool(emitter.url).waiting()) == (2, [])

    with Emitter(floor.url, "mail") as emitter:
        emitter.emit(event(repo="plug-notes"), origin="mine")
    assert [(r.origin, r.code) for r in emitter.flush().rejected] == [("mine", "forbidden")]


def test_the_client_pages_and_takes_any_name(floor):
    names = ["a/b?c#d%2F {e}", "..", "ü"]
    floor.send([event(run_id=name, repo="paged") for name in names])
    client = Client(floor.url)
    assert sorted(row["run_id"] for row in client.rows("runs", repo="paged", limit=1)) == sorted(
        names
    )
    assert [client.get("runs", name)["run_id"] for name in names] == names
    with pytest.raises(Refused) as refusal:
        client.get("runs", "nobody")
    assert refusal.value.code == "not-found"


def test_what_is_discarded_is_never_sent():
    with ScriptedFloor() as server, Emitter(server.url, flush_after=None) as emitter:
        emitter.emit(event(case_id="given-up"))
        emitter.discard()
        emitter.emit(event(case_id="kept"))
    assert [line["case_id"] for line in server.lines] == ["kept"]
