"""Each event gets the same verdict whichever way it comes."""

import json

import nats
import pytest

from floor_contract.addresses import STREAM, SUBJECT
from floor_contract.errors import Refused
from floor_ingest.screening import reject_of, screen_message
from tests.support.events import CASES, event
from tests.support.floor import wait_for
from tests.support.waiting import until

BAD = [case for case in CASES if case["expect"] != "stored"]
GOOD = [case for case in CASES if case["expect"] == "stored"]
STATUS = {"stored": 200, "malformed": 400}


async def publish(floor, messages):
    bus = await nats.connect(floor.nats_url)
    for message in messages:
        await bus.jetstream().publish(SUBJECT, message.encode())
    await bus.close()
    return floor.settle()


def assert_verdicts(floor, source):
    health = floor.get("health")
    assert (health["events_total"], health["rejected_total"]) == (len(GOOD), len(BAD))
    stored = floor.request("GET", "events", format="ndjson").body.decode()
    assert stored == "".join(case["event"] + "\n" for case in GOOD)
    rejects = floor.get("rejects")["rejects"][::-1]
    assert [(r["source"], r["code"]) for r in rejects] == [(source, c["expect"]) for c in BAD]
    assert all(r["field"] == c.get("field", r["field"]) for r, c in zip(rejects, BAD, strict=True))
    assert sum(row["total"] for row in floor.get("tools")["tools_summary"]) == len(GOOD)


def test_each_case_gets_its_verdict_in_an_envelope(floor):
    for case in CASES:
        reply = floor.post("/api/messages", {"to": "@floor", "content": case["event"]})
        assert reply.status == STATUS.get(case["expect"], 422), case["name"]
        assert case["expect"] == reply.json.get("status") or reply.error["code"] == case["expect"]
    assert_verdicts(floor, "http")


def test_each_case_gets_its_verdict_in_one_body(floor):
    reply = floor.post("events", "\n".join(case["event"] for case in CASES))
    assert (reply.status, reply.json["stored"]) == (422, len(GOOD))
    assert [CASES[each["index"]] for each in reply.json["rejected"]] == BAD
    assert_verdicts(floor, "http")


@pytest.mark.parametrize("packing", ["alone", "enveloped", "together"])
async def test_each_case_gets_its_verdict_over_nats(floor, packing):
    raws = [case["event"] for case in CASES]
    packed = {
        "alone": raws,
        "enveloped": [json.dumps({"to_role": "@floor", "content": raw}) for raw in raws],
        "together": ["\n".join(raws)],
    }
    await publish(floor, packed[packing])
    assert_verdicts(floor, "nats")


async def test_a_plain_publish_is_stored_and_the_stream_is_then_emptied(floor):
    bus = await nats.connect(floor.nats_url)
    await bus.publish(SUBJECT, json.dumps(event(), indent=2).encode())
    await bus.publish(SUBJECT, b"")
    await bus.publish(
        SUBJECT, b"[", headers={"Floor-Receipt": f"gateway-{'0' * 16}:1", "Floor-Holds": "x"}
    )
    await bus.flush()
    wait_for(lambda: floor.get("health")["rejected_total"] == 2, "both rejects")
    assert floor.settle()["events_total"] == 1

    async def emptied():
        return not (await bus.jetstream().stream_info(STREAM)).state.messages

    await until(emptied, "the purge")
    await bus.close()


async def test_the_first_event_stands_whichever_way_the_others_come(floor):
    first = event()
    respelled = json.dumps(dict(reversed(first.items())) | {"latency_ms": 912.0}, indent=1)
    other = first | {"latency_ms": 1}
    counts = floor.post("events", f"{json.dumps(first)}\n{respelled}\n{json.dumps(other)}").json
    assert (counts["stored"], counts["duplicates"], counts["conflicts"]) == (1, 1, 1)
    assert floor.post("/api/messages", {"to": "@floor", "content": other}).json == {
        "status": "conflict"
    }
    health = await publish(floor, [respelled, json.dumps(other)])
    totals = [health[f"{name}_total"] for name in ("events", "duplicates", "conflicts", "rejected")]
    assert totals == [1, 2, 3, 0]
    assert [reject["event"] for reject in floor.get("rejects")["rejects"]] == [other] * 3

    floor.send([event()])
    assert [row["position"] for row in floor.get("events")["events"]] == [1, 2]


def test_only_the_latest_rejects_are_kept_but_all_are_counted(floor):
    for start in (0, 6_000):
        floor.post("events", "\n".join(f"bad {n}" for n in range(start, start + 6_000)))
    kept = floor.get("rejects", limit=10_000)
    assert [r["excerpt"] for r in kept["rejects"]] == [f"bad {n}" for n in range(11_999, 1_999, -1)]
    assert kept["next_cursor"] is None
    assert floor.restart().get("health")["rejected_by_code"] == {"malformed": 12_000}


WILD = json.dumps(event(mode="wild", replay_bundle={"user_prompt": "PRIVATE"}))


@pytest.mark.parametrize(
    "raw",
    [
        WILD,
        WILD[:-2],
        WILD.replace("wild", "WILD"),
        WILD.replace("replay_bundle", "repl\\u0061y_bundle").replace("user_", "\\u0075ser_"),
        WILD.replace('"wild"', '"ci"')[:-2],
        json.dumps({"content": WILD, "mode": "ci"}),
        json.dumps(WILD),
        WILD.replace("PRIVATE", "Hello\nPRIVATE words\n{PRIVATE}\nPRIVATE"),
        WILD.replace("}}", '}, "replay_bundle": null}'),
    ],
)
async def test_no_excerpt_holds_a_prompt_unless_the_event_is_known_to_be_ci(raw):
    entries, rejects = await screen_message(raw.encode())
    assert (entries, bool(rejects)) == ([], True)
    assert "PRIVATE" not in repr(rejects)


def test_a_ci_events_excerpt_is_whole_and_names_its_repo():
    raw = WILD.replace('"wild"', '"ci"')
    reject = reject_of(Refused("invalid", "no"), json.dumps({"content": raw}).encode())
    assert (reject.excerpt, reject.repo) == (raw, "plug-notes")
