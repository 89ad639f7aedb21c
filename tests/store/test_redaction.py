"""After a redaction, no table holds the secret."""

import json

import pytest

from tests.ingest.test_verdicts import publish
from tests.support.events import event
from tests.support.tables import tables_holding

SECRET = "sk-SECRET"
REPAIR = {"rule_id": "trim", "audit_reason": f"saw {SECRET}"}
LEAK = event(
    outcome="fail",
    fail_detail=SECRET,
    replay_bundle={"model": SECRET},
    applied_repairs=[REPAIR],
    expect=SECRET,
    own=SECRET,
)


def rejected_copies():
    bad = LEAK | {"latency_ms": 1.5}
    copies = [
        bad,
        bad | {"run_id": "a run that was rejected whole"},
        {"fail_detail": SECRET, "padding": "x" * 3_000} | bad,
        {"applied_repairs": [REPAIR]} | bad,
        {"expect": SECRET} | bad,
        LEAK | {"applied_repairs": SECRET},
        LEAK | {"repo": None},
        LEAK | {"own": "x" * 70_000},
    ]
    return [*map(json.dumps, copies), json.dumps(LEAK)[:-1], f"{SECRET} on a line of its own"]


async def send_copies(floor):
    copies = [*rejected_copies(), json.dumps(LEAK | {"latency_ms": 1})]
    for copy in copies:
        floor.post("events", copy)
        floor.post("/api/messages", {"to": "@floor", "content": copy})
    await publish(floor, copies)


async def test_a_secret_is_in_no_table_though_its_event_is_rejected_before_and_after(floor):
    floor.send([LEAK])
    await send_copies(floor)
    assert await tables_holding(floor, SECRET) == {"floor.log", "floor.rejects"}
    figures = floor.get("tools")

    assert floor.post("events/1/redact", {"reason": "a key"}).status == 200
    assert await tables_holding(floor, SECRET) == set()
    await send_copies(floor)
    assert await tables_holding(floor, SECRET) == set()

    assert floor.get("health")["rejected_total"] == 6 * len(rejected_copies())
    assert floor.get("tools") == figures
    [logged] = floor.get("events")["events"]
    assert logged["event"]["applied_repairs"] == [{"rule_id": "trim", "audit_reason": ""}]


@pytest.mark.parametrize("together", [False, True])
async def test_a_redaction_that_comes_before_its_event_reaches_rejects_too(start_floor, together):
    first, second = start_floor(), start_floor()
    first.send([LEAK])
    older = json.loads(first.request("GET", "records").body)
    first.post("events/1/redact", {"reason": "a key"})
    redaction = json.loads(first.request("GET", "records", after=1).body)
    bad = older | {"body": LEAK | {"latency_ms": 1.5}}
    for records in [[bad, redaction, older]] if together else [[bad], [redaction], [bad], [older]]:
        second.post("records", records)
    assert await tables_holding(second, SECRET) == set()
    assert second.get("events")["events"][0]["event"] == first.get("events")["events"][0]["event"]


def test_a_reject_still_shows_what_is_no_free_text_and_all_of_another_repos(floor):
    floor.send([LEAK])
    floor.post("events/1/redact", {"reason": "a key"})
    plain = event(persona="root", fail_detail=None)
    theirs = event(persona="root", repo="other", fail_detail="why")
    floor.post("events", [plain, plain | {"own": "words"}, theirs])
    rejects = floor.get("rejects")["rejects"][::-1]
    cut = json.dumps(plain)[:-1] + ",…"
    assert [r["excerpt"] for r in rejects] == [json.dumps(plain), cut, json.dumps(theirs)]
    assert all(reject["message"].endswith('got "root"') for reject in rejects)
