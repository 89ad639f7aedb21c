import re
import socket
from urllib.parse import urlsplit

import pytest

from floor_api.http.app import API_ROUTES
from floor_api.settings import Settings
from tests.support.events import event

ADMIN, SCOPED, READER = "s3cret-admin", "s3cret-scoped", "s3cret-reader"
FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def closed(start_module_floor):
    tokens = {"GRANITE_FLOOR_TOKENS": f"{ADMIN} {SCOPED}:mine,ours"}
    floor = start_module_floor("--read-token", READER, "--cors-origin", FRIEND, env=tokens)
    floor.post("events", [event(repo=r, run_id=r) for r in ("mine", "theirs")], token=ADMIN)
    return floor


def message(**fields):
    return {"to": "@floor", "content": event(**fields)}


@pytest.mark.parametrize("route", API_ROUTES, ids=lambda route: f"{route.method} {route.path}")
def test_every_route_but_the_probe_needs_a_token_and_a_read_token_writes_nothing(closed, route):
    path = re.sub(r"{\w+}", "1", route.full_path)
    for token in (None, "wrong", f"{SCOPED}:mine,ours"):
        reply = closed.request(route.method, path, token=token)
        assert reply.status == (200 if path == "/healthz" else 401)
    if route.method != "GET":
        assert closed.request(route.method, path, token=READER).status == 403


def test_a_token_for_writing_closes_every_read_but_the_probe_and_the_badge(start_floor):
    floor = start_floor("--token", SCOPED + ":mine")
    paths = [re.sub(r"{\w+}", "1", r.full_path) for r in API_ROUTES if r.method == "GET"]
    still_open = {path for path in paths if floor.request("HEAD", path).status != 401}
    assert still_open == {"/healthz", "/api/granite-floor/badge.svg"}
    assert floor.request("GET", "badge.svg").status == 200
    assert floor.request("GET", "events", token=SCOPED).status == 200


def test_any_token_reads(closed):
    assert {closed.request("GET", "tools", token=t).status for t in (ADMIN, SCOPED, READER)} == {
        200
    }


@pytest.mark.parametrize(("scheme", "status"), [("bearer", 200), ("Basic", 401)])
def test_a_secret_counts_only_as_a_bearer_token(closed, scheme, status):
    headers = {"Authorization": f"{scheme} {ADMIN}"}
    assert closed.request("GET", "tools", headers=headers).status == status


def test_a_scoped_token_touches_only_its_repos(closed):
    def statuses(repo, position):
        requests = [
            ("POST", "/api/messages", message(repo=repo)),
            ("PUT", f"catalog/{repo}", {"tools": []}),
            ("POST", f"runs/{repo}/retract", {"reason": "x"}),
            ("POST", f"runs/{repo}/restore", {"repo": repo}),
            ("POST", f"events/{position}/redact", {"reason": "x"}),
        ]
        return {closed.request(*request, token=SCOPED).status for request in requests}

    assert statuses("mine", 1) == {200}
    assert statuses("theirs", 2) == {403}
    assert (
        closed.post("runs/mine/retract", {"reason": "x", "all_repos": True}, token=SCOPED).status
        == 403
    )
    reply = closed.post("events", [event(repo="theirs"), event(repo="ours")], token=SCOPED).json
    assert (reply["stored"], [r["code"] for r in reply["rejected"]]) == (1, ["forbidden"])
    [theirs] = closed.get("repos", repo="theirs", token=READER)["repos"]
    assert (theirs["total"], theirs["rejected"]) == (1, 0)


def test_a_scoped_token_cannot_get_round_its_scope_with_records_or_backdate_one(closed):
    def record(kind, body):
        at = "2020-01-01T00:00:00.000Z"
        head = {"record_kind": f"granite-floor.{kind}.v1", "record_id": f"{kind}{len(str(body))}"}
        return head | {"recorded_at": at, "received_at": at, "body": body}

    theirs = closed.get("events/2", token=READER)["record_id"]
    records = [
        record("event", event(repo="theirs")),
        record("catalog", {"repo": "theirs", "tools": []}),
        record("retraction", {"run_id": "theirs"}),
        record("redaction", {"event_id": theirs, "reason": "x"}),
        record("event", event(repo="mine", run_id="late")),
    ]
    reply = closed.post("records", records, token=SCOPED).json
    assert [r["code"] for r in reply["rejected"]] == ["forbidden"] * 4
    [late] = closed.get("events", run_id="late", token=READER)["events"]
    assert not late["received_at"].startswith("2020")


def test_only_a_named_origin_gets_cors_headers(closed):
    asking = {"Access-Control-Request-Method": "POST"}
    reply = closed.request("OPTIONS", "events", headers=asking | {"Origin": FRIEND})
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (204, FRIEND)
    assert "Authorization" in reply.headers["Access-Control-Allow-Headers"]
    assert closed.request("GET", "tools", headers={"Origin": FRIEND}).headers[
        "Access-Control-Allow-Origin"
    ]
    reply = closed.request("OPTIONS", "events", headers=asking | {"Origin": f"{FRIEND}.evil"})
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (403, None)


def test_no_secret_reaches_the_log_an_error_or_the_metrics(closed):
    address = urlsplit(closed.url)
    with socket.create_connection((address.hostname, address.port)) as client:
        client.sendall(f"GET / HTTP/1.1\r\nAuthorization: Bearer {ADMIN}\0\r\n\r\n".encode())
        assert b" 400 " in client.recv(20)
    replies = [
        closed.request("GET", "tools", token="s3cret-wrong"),
        closed.post("/api/messages", message(repo="theirs"), token=SCOPED),
        closed.request("GET", "/metrics", token=READER),
        closed.request("GET", "rejects", token=READER),
    ]
    assert not [reply for reply in replies if b"s3cret" in reply.body]
    assert "s3cret" not in closed.log_file.read_text()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://evil.example", "Content-Type": "text/plain"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Origin": "http://rebound.example", "Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "notlocalhost"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:2"}, 200),
        ({"Host": "[::1]:2", "Authorization": "Bearer unasked-for"}, 200),
    ],
)
def test_with_no_token_another_sites_page_can_neither_write_nor_read(shared_floor, headers, status):
    assert shared_floor.post("/api/messages", message(), headers=headers).status == status
    assert shared_floor.request("GET", "events", headers=headers).status == status


def test_behind_a_proxy_open_reads_answer_to_the_host_names_given(start_floor):
    floor = start_floor("--token", ADMIN, "--public-reads", "--allowed-host", "floor.example")
    hosts = [
        floor.request("GET", "tools", headers={"Host": h}) for h in ("Floor.example:443", "other")
    ]
    assert [reply.status for reply in hosts] == [200, 403]
    assert floor.post("events", event()).status == 401


def test_a_public_address_needs_a_token(cli, tmp_path):
    done = cli("serve", "--host", "0.0.0.0", "--data-dir", tmp_path)
    assert (done.returncode, done.stderr.count("\n"), "--insecure" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    "text", ["a b c:x,y d:z", "a,b,c:x,y,d:z", "a;b; c:x, y\nd:z", '["a", "b", "c:x,y", "d:z"]']
)
def test_tokens_in_a_variable_keep_their_scopes(monkeypatch, text):
    monkeypatch.setenv("GRANITE_FLOOR_TOKENS", text)
    assert Settings().tokens == ["a", "b", "c:x,y", "d:z"]


def test_a_record_from_the_end_of_time_blocks_no_retraction(closed):
    closed.post("events", [event(repo=r, run_id="shared") for r in ("ours", "else")], token=ADMIN)
    last = {"record_id": "last", "recorded_at": "9999-12-31T23:59:59.999999Z"}
    last |= {
        "record_kind": "granite-floor.restoration.v1",
        "body": {"run_id": "shared", "repo": "ours"},
    }
    assert closed.post("records", last, token=SCOPED).status == 200
    replies = [
        closed.post("runs/shared/retract", {"reason": "x", "repo": r}, token=ADMIN)
        for r in ("else", "ours")
    ]
    assert [reply.status for reply in replies] == [200, 200]
    runs = closed.request("GET", "runs", token=ADMIN).json["runs"]
    assert [run["retracted"] for run in runs if run["run_id"] == "shared"] == [True, True]


def test_writes_that_get_401_or_403_are_counted_and_the_count_outlives_the_process(start_floor):
    floor = start_floor("--token", SCOPED + ":mine", "--public-reads")
    statuses = [
        floor.post("events", event()).status,
        floor.request("PUT", "catalog/theirs", {"tools": []}, token=SCOPED).status,
    ]
    health = floor.get("health")
    assert (statuses, health["refused_total"], health["rejected_total"]) == ([401, 403], 2, 0)
    floor.post("events", event(), token="wrong")
    assert floor.restart().get("health")["refused_total"] == 3
