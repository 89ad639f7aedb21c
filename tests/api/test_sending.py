import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from floor_contract.event_parsing import parse_event
from floor_contract.identity import record_identity
from floor_contract.limits import MAX_BODY_BYTES
from tests.support.events import event


def lines(events):
    return "\n".join(map(json.dumps, events))


@pytest.mark.parametrize(
    ("envelope", "status", "code"),
    [
        ({"to_role": "@floor", "from": "@ci", "thread": "t", "group": "g"}, 200, None),
        ({"to": "@oracle"}, 422, "unknown-role"),
        ({}, 422, "unknown-role"),
        ({"to": "@floor", "to_role": "@other"}, 422, "unknown-role"),
        ({"to": "@floor", "from": "@floor"}, 422, "reserved-role"),
        ({"to": "@floor", "from_role": "@floor"}, 422, "reserved-role"),
        ({"to": "@floor", "content": None}, 422, "invalid"),
        ({"to": "@floor", "content": "hello"}, 400, "malformed"),
        ({"to": "@floor", "content": json.dumps(event(x='"' * 32_000))}, 200, None),
        ({"to": "@floor", "content": event(x="x" * 65_536)}, 413, "too-large"),
    ],
)
def test_an_envelope_is_stored_or_else_counted_as_a_reject(shared_floor, envelope, status, code):
    before = shared_floor.get("health")
    reply = shared_floor.post("/api/messages", {"content": event()} | envelope)
    assert (reply.status, reply.json.get("error", {}).get("code")) == (status, code)
    counter = "rejected_total" if code else "events_total"
    assert shared_floor.get("health")[counter] == before[counter] + 1


@pytest.mark.parametrize(
    "encode",
    [
        lambda events: json.dumps(events, indent=2).encode(),
        lambda events: lines(events).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda events: lines(events).encode("utf-16"),
        lambda events: gzip.compress(lines(events).encode()),
        lambda events: b"".join(gzip.compress(f"{json.dumps(e)}\n".encode()) for e in events),
    ],
)
def test_a_body_is_read_however_it_was_saved(shared_floor, encode):
    events = [event(pad="é" * 9_000) for _ in range(40)]
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert shared_floor.post("events", encode(events), headers=headers).json["stored"] == 40
    assert shared_floor.send(events)["duplicates"] == 40


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (gzip.compress(lines([event(), event()]).encode())[:-9], 400),
        (b"\x1f\x8b not gzip", 400),
        (gzip.compress(b" " * (MAX_BODY_BYTES + 1)), 413),
        (b"{}\n" * 20_001, 413),
        (b"[" + b"0," * 4_000_000 + b"0]", 413),
    ],
    ids=["empty", "cut gzip", "bad gzip", "gzip bomb", "many lines", "long array"],
)
def test_a_body_that_cannot_be_taken_is_one_reject_and_stores_nothing(shared_floor, body, status):
    before = shared_floor.get("health")
    assert shared_floor.post("events", body).status == status
    after = shared_floor.get("health")
    assert after["events_total"] == before["events_total"]
    assert after["rejected_total"] == before["rejected_total"] + 1


def connect(floor, length):
    address = urlsplit(floor.url)
    client = socket.create_connection((address.hostname, address.port), timeout=60)
    head = f"POST /api/granite-floor/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}"
    client.sendall(f"{head}\r\n\r\n".encode())
    return client


def test_a_body_that_is_declared_too_large_is_refused_unread(shared_floor):
    with connect(shared_floor, MAX_BODY_BYTES + 1) as client:
        assert client.recv(12) == b"HTTP/1.1 413"


def test_stalled_bulk_senders_are_held_back_and_hold_up_no_single_event(floor):
    clients = [connect(floor, MAX_BODY_BYTES) for _ in range(12)]
    sent = 0
    for client in clients:
        client.settimeout(0.3)
        with suppress(TimeoutError):
            for _ in range(15):
                client.sendall(b" " * 2**20)
                sent += 1
    assert sent < 12 * 15 / 1.5  # The rest stayed with the senders.
    assert floor.post("/api/messages", {"to": "@floor", "content": event()}).status == 200
    for client in clients:
        client.close()
    assert floor.send(event() for _ in range(1_000))["stored"] == 1_000


def test_after_a_200_the_very_next_read_has_the_event_even_from_another_process(start_floor):
    first = start_floor()
    second = start_floor("--role", "api", database_url=first.database_url, nats_url=first.nats_url)

    def write_then_read(sender):
        writer, reader = (first, second) if sender % 2 else (second, first)
        for total in range(1, 16):
            reply = writer.post(
                "/api/messages", {"to": "@floor", "content": event(repo=f"r{sender}")}
            )
            assert (reply.status, reply.json) == (200, {"status": "stored"})
            assert reader.get("tools", repo=f"r{sender}")["tools_summary"][0]["total"] == total

    with ThreadPoolExecutor(8) as senders:
        list(senders.map(write_then_read, range(8)))
    assert [row["position"] for row in first.get("events")["events"]] == list(range(1, 121))


def test_a_record_id_seen_before_changes_nothing(shared_floor):
    def catalog(tool, kind="granite-floor.catalog.v1"):
        body = {"repo": "once", "tools": [tool]}
        return {
            "record_kind": kind,
            "record_id": "once",
            "recorded_at": "2026-01-01T00:00Z",
            "body": body,
        }

    reply = shared_floor.post(
        "records", [catalog("a"), catalog("a"), catalog("b"), catalog("c", "v9"), {}]
    )
    counts = [reply.json[name] for name in ("stored", "duplicates", "conflicts")]
    assert (reply.status, counts) == (422, [1, 1, 1])
    assert [r["code"] for r in reply.json["rejected"]] == ["unknown-kind", "invalid"]
    assert shared_floor.get("catalog/once")["tools"] == ["a"]


@pytest.mark.parametrize("together", [False, True])
def test_a_record_that_reuses_an_id_is_a_conflict_that_is_counted_and_listed(floor, together):
    def record(kind, record_id, body):
        head = {"record_kind": f"granite-floor.{kind}.v1", "record_id": record_id}
        return head | {"recorded_at": "2026-01-01T00:00Z", "body": body}

    result, body = event(), {"run_id": "run-1", "repo": "plug-notes", "reason": "broken"}
    event_id = parse_event(json.dumps(result).encode()).identity.hex()
    one = record_identity("one").hex()
    first = [
        record("event", event_id, result),
        record("retraction", "one", body),
        record("redaction", "aimed at no event", {"event_id": one, "reason": "a mistake"}),
    ]
    reusing = [
        record("restoration", "one", body),
        record("retraction", "one", body | {"reason": "slow"}),
        record("restoration", event_id, body),
        record("event", "one", event()),
        record("event", event_id, event()),
    ]
    if not together:
        floor.send(first, "records")
    counts = floor.send([*first, *reusing], "records")
    assert (counts["stored" if together else "duplicates"], counts["conflicts"]) == (3, 5)
    assert floor.send(reusing[-1:], "records")["conflicts"] == 1

    health = floor.get("health")
    assert [health[f"{name}_total"] for name in ("events", "conflicts", "rejected")] == [1, 6, 0]
    listed = [(r["code"], r["repo"], r["event"]) for r in floor.get("rejects")["rejects"][:0:-1]]
    assert listed == [("conflict", "plug-notes", each["body"]) for each in reusing]
    assert floor.get("runs")["runs"][0]["retracted"] is True


def test_the_address_fills_in_only_what_an_event_lacks(shared_floor):
    sent = event(run_id="addressed", branch=None, commit="own")
    given = {"branch": "a&b", "commit": "other", "job": "", "stray": "x"}
    envelope = {"to": "@floor", "content": json.dumps(sent) + "\n"}
    replies = [shared_floor.post("/api/messages", envelope, **given).json for _ in range(2)]
    assert [reply["status"] for reply in replies] == ["stored", "duplicate"]
    [row] = shared_floor.get("events", run_id="addressed")["events"]
    assert row["event"] == sent | {"branch": "a&b"}


@pytest.mark.parametrize("query", ["commit_time=today", f"job={'j' * 257}", "branch=a&branch=main"])
def test_a_bad_value_in_the_address_is_named_and_counted(shared_floor, query):
    before = shared_floor.get("health")["rejected_total"]
    reply = shared_floor.post(f"/api/messages?{query}", {"to": "@floor", "content": event()})
    assert reply.status == 400
    assert reply.error["message"].startswith(f"in the address, {query.partition('=')[0]} ")
    assert shared_floor.get("health")["rejected_total"] == before + 1


def test_a_jobs_catalog_leaves_the_main_lines_name_alone(shared_floor, cli):
    for flags in (["--branch", "trunk"], ["--job", "j"]):
        shown = cli("catalog", "jobs", "a", *flags, "--url", shared_floor.url).stdout
        assert "its main line is trunk" in shown
    assert b'"tools":["a"],"job":"j"}' in shared_floor.request("GET", "records").body
    reply = shared_floor.request("PUT", "catalog/jobs", {"tools": [], "commit_time": "today"})
    assert (reply.status, reply.error["field"]) == (422, "commit_time")


def test_an_event_that_the_log_refuses_is_answered_as_queued_and_never_as_stored(floor, postgres):
    postgres.execute("ALTER TABLE floor.log ADD CHECK (run_id <> 'poison')", floor.database_url)
    reply = floor.post("events", [event(run_id="poison"), event()])
    assert (reply.status, reply.json["stored"], reply.json["queued"]) == (202, 1, 1)
    reply = floor.post("/api/messages", {"to": "@floor", "content": event(run_id="poison")})
    assert (reply.status, reply.json["status"]) == (202, "queued")
