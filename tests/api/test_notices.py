"""Notices open and close with their causes, and a receiver hears of each once."""

import json
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from floor_contract.times import DAY, MINUTE
from floor_projections.rules import notices as rules
from floor_store.traces import SpanCounts
from tests.support.events import event
from tests.support.floor import wait_for


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def listed(floor):
    return [(each["kind"], each["repo"]) for each in floor.get("notices")["notices"]]


def result(run, outcome, **more):
    return event(**{"case_id": "c"} | more, run_id=run, outcome=outcome, timestamp=ago(0))


def test_a_tool_has_regressed_while_a_case_that_once_passed_fails(floor):
    never = {"tool": "never", "case_id": "n"}
    floor.send(
        [result("1", "pass"), result("1", "pass", case_id="d"), result("1", "fail", **never)]
    )
    floor.send([result("pr", "fail", branch="feature"), result("o", "fail", model="other")])
    assert listed(floor) == []
    floor.send([result("2", "fail"), result("2", "pass", case_id="d")])
    [first] = floor.get("notices")["notices"]
    floor.send([result("3", "fail"), result("3", "fail", case_id="d")])
    [second] = floor.get("notices")["notices"]
    assert (first["id"], first["since"]) == (second["id"], second["since"])
    assert second["message"].startswith("notes.create in plug-notes has regressed: 2 cases")
    assert b'granite_floor_notices{kind="regressed"} 1.0' in floor.request("GET", "/metrics").body
    floor.send([result("4", "pass"), result("4", "pass", case_id="d")])
    assert listed(floor) == []


def test_a_case_that_passed_only_in_the_run_that_it_fails_has_not_regressed(floor):
    floor.send([result("1", "pass", trial=1), result("1", "fail", trial=2)])
    assert listed(floor) == []
    floor.send([result("2", "fail")])
    assert listed(floor) == [("regressed", "plug-notes")]


def test_a_notice_stays_open_when_another_model_becomes_the_most_tested(floor):
    floor.send([result("1", "pass"), result("2", "fail")])
    [opened] = floor.get("notices")["notices"]
    floor.send([result(str(run), "pass", model="other") for run in range(3, 6)])
    assert floor.get("milestone")["model"] == "other"
    assert [notice["id"] for notice in floor.get("notices")["notices"]] == [opened["id"]]
    floor.send([result("6", "pass")])
    assert listed(floor) == []


def test_only_a_repo_that_is_waited_for_is_silent(floor):
    def record(kind, body, days=11):
        times = dict.fromkeys(("recorded_at", "received_at"), body.get("timestamp") or ago(days))
        name = json.dumps(body)[-200:] + body["repo"]
        return {
            "record_kind": f"granite-floor.{kind}.v1",
            "record_id": name[-250:],
            "body": body,
        } | times

    def old(repo, days=11, **more):
        return record("event", event(repo=repo, run_id=repo, timestamp=ago(days), **more))

    def catalog(repo, tools=("a",), days=11):
        return record("catalog", {"repo": repo, "tools": tools}, days)

    records = [old("silent"), catalog("never-began"), old("weekly", 8), catalog("new", days=0)]
    records += [old("retired"), catalog("retired", ()), old("wild", mode="wild"), catalog("wild")]
    records += [old("bfcl/simple", run_scope="benchmark"), old("retracted"), catalog("retracted")]
    floor.send(records, "records")
    floor.post("runs/retracted/retract", {"reason": "x"})
    floor.send([event(repo="silent", mode="wild")])
    assert listed(floor) == [("silent", "never-began"), ("silent", "silent")]
    floor.send([event(repo="silent", run_id="new", branch="feature")])
    assert listed(floor) == [("silent", "never-began")]


def test_a_reject_a_conflict_and_a_refusal_are_noticed_and_a_duplicate_is_not(start_floor):
    floor = start_floor("--token", "secret", "--public-reads")
    conflict = [event(repo="changed", case_id="c", latency_ms=ms) for ms in (1, 2)]
    for body in ([event(case_id="c")] * 2, event(repo="careless", persona="root"), conflict):
        floor.post("events", body, token="secret")
    floor.post("events", event())
    assert listed(floor) == [("rejected", "careless"), ("rejected", "changed"), ("refused", None)]


def test_each_notice_lasts_its_time():
    now = 100 * DAY
    assert rules.rejected("r", now - 7 * DAY + 1, now) and not rules.rejected(
        "r", now - 7 * DAY, now
    )
    assert rules.refused(now - DAY + 1, now) and not rules.refused(now - DAY, now)
    assert rules.degraded(now - 2 * MINUTE, [], now) and not rules.degraded(now - MINUTE, [], now)
    spans = [(None, 1), (9, 1), (7, 1), (None, 7)]  # Days since one showed enough, and one did not.
    counts = [SpanCounts(1, 1, a and now - a * DAY, 0, now - b * DAY) for a, b in spans]
    assert [bool(rules.unjudged("s", each, now)) for each in counts] == [True, True, False, False]


@pytest.fixture
def receiver():
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), server.status
            server.heard += [json.loads(body)["message"]] * (status == 200)
            time.sleep(server.delay)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.heard, server.status, server.delay = [], 200, 0
        url = f"json://127.0.0.1:{server.server_port}/hush-hush"
        server.flags = ("--notify", url, "--notify-every", "0.2", "--public-url", "http://floor/x/")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_two_servers_tell_of_one_regression_and_one_recovery(start_floor, receiver, cli):
    first = start_floor(*receiver.flags)
    second = start_floor(*receiver.flags, database_url=first.database_url, nats_url=first.nats_url)
    second.send([result("1", "pass", repo="<!channel> @all")])
    second.send([result("2", "fail", repo="<!channel> @all")])
    [opened] = wait_for(lambda: receiver.heard, "the first message")
    assert "has regressed" in opened and "http://floor/x/?page=tool&repo=%3C" in opened
    assert not {"<", "@"} & set(opened)
    time.sleep(2)  # For it to note what it sent. Killed before that, it would say it again.
    first.process.kill()
    assert cli("rebuild", "--database-url", first.database_url).returncode == 0
    first.start()
    second.send([result("3", "pass", repo="<!channel> @all")])
    wait_for(lambda: len(receiver.heard) > 1, "the second message")
    time.sleep(2)
    assert [message.split(":")[0] for message in receiver.heard] == ["Open", "Closed"]


def test_a_message_is_tried_until_it_is_delivered_and_health_says_so(start_floor, receiver):
    receiver.status = 500
    floor = start_floor(*receiver.flags, "--log-level", "debug")
    floor.post("events", [event(repo=repo, persona="root") for repo in "ab"])
    [problem] = wait_for(lambda: floor.get("health")["problems"], "health to say so")
    assert problem == "a message to --notify number 1 was not delivered, and is tried again"
    receiver.status = 200
    wait_for(lambda: floor.get("health")["status"] == "ok", "the message to be delivered")
    assert [len(message.splitlines()) for message in receiver.heard] == [2]
    assert "hush" not in floor.log_file.read_text()


def test_a_server_that_is_stopped_while_it_sends_repeats_nothing(start_floor, receiver):
    receiver.delay, floor = 1, start_floor(*receiver.flags)
    for repo in "ab":
        floor.post("events", event(repo=repo, persona="root"))
        wait_for(lambda: f"events of {repo}" in str(receiver.heard), "a message")  # noqa: B023
        floor.restart()
    assert str(receiver.heard).count("events of a") == 1


def test_a_url_that_apprise_does_not_know_stops_the_server_and_is_not_shown(start_floor):
    with pytest.raises(AssertionError, match="--notify number 1 is no URL") as raised:
        start_floor("--notify", "slak://hush-hush")
    assert "hush" not in str(raised.value)
