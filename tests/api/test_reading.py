import http.client
import json
import random
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

import pytest
from prometheus_client.parser import text_string_to_metric_families

from floor_api.http.app import API_ROUTES
from tests.dashboard.visitor import recent
from tests.support.events import event
from tests.support.floor import wait_for

LISTS = {
    "tools": "tools_summary", "host-tools": "host_tools", "runs": "runs", "events": "events",
    "rejects": "rejects", "repos": "repos", "failures": "failures", "flaky": "flaky",
    "cases": "cases", "tool-count": "points", "chunks": "chunks",
    "models": "models", "trend": "points", "confusions": "confusions", "diagnoses": "diagnoses",
    "persona-gaps": "gaps", "gate/runs": "runs", "milestone/tools": "tools",
    "failures/tags": "tags",
}  # fmt: skip
NUMBERED = sorted(
    LISTS.keys() - {"runs", "gate/runs", "events", "rejects", "confusions", "failures/tags"}
)


@pytest.fixture(scope="module")
def filled(shared_floor):
    shared_floor.send(
        event(
            repo=f"r{n}",
            tool=f"t{n}",
            target_host="host",
            model=f"m{n}",
            case_id="c",
            run_id=f"{n}.{day}",
            persona=persona,
            tools_in_context=n,
            chunk_id="k",
            called_tool="other",
            tags=[f"tag{n}"],
            outcome="pass" if day == 2 else "fail",
            timestamp=f"2026-0{n + 1}-0{day}T12:00:00Z",
        )
        for n in range(5)
        for day in (1, 2, 3)
        for persona in ("user", "admin")
    )
    shared_floor.post("events", "a\nb\nc\nd\ne")
    return shared_floor


@pytest.mark.parametrize(
    ("route", "params"), [*((r, {}) for r in LISTS), ("events", {"order": "desc"})]
)
def test_pages_add_up_to_the_whole_list(filled, route, params):
    whole = filled.get(route, **params)
    assert len(whole[LISTS[route]]) >= 5
    assert whole["next_cursor"] is None
    rows, cursor = [], {}
    while cursor is not None:
        page = filled.get(route, limit=2, **params, **cursor)
        assert 1 <= len(page[LISTS[route]]) <= 2
        rows += page[LISTS[route]]
        cursor = page["next_cursor"] and {"cursor": page["next_cursor"]}
    assert rows == whole[LISTS[route]]


@pytest.mark.parametrize("route", NUMBERED)
def test_numbered_pages_hold_the_whole_list_in_any_order(filled, route):
    whole = filled.get(route)[LISTS[route]]
    plain = [name for name, value in whole[0].items() if not isinstance(value, list | dict)]
    for name in [None, *random.Random(route).sample(plain, 4)]:
        for sign in ("", "-") if name else ("",):
            sort = {"sort": sign + name} if name else {}
            pages = [
                filled.get(route, limit=3, page=n, **sort)
                for n in range(1, 99)
                if 3 * n - 3 < len(whole)
            ]
            known = [row for row in whole if row.get(name) is not None]
            expected = sorted(known, key=lambda row: row[name], reverse=bool(sign))
            expected += [row for row in whole if row not in known]
            assert [row for page in pages for row in page[LISTS[route]]] == expected, sort
            assert {page["matching"] for page in pages} == {len(whole)}
            assert filled.get(route, limit=3, page=99, **sort) == pages[-1]


@pytest.mark.parametrize("route", NUMBERED)
def test_a_list_sorts_by_the_figures_inside_its_rows_too(filled, route):
    row = filled.get(route)[LISTS[route]][0]
    for outer in {"latency_ms", "user", "cause"} & {k for k in row if isinstance(row[k], dict)}:
        for inner in row[outer]:
            rows = filled.get(route, sort=f"{outer}.{inner}")[LISTS[route]]
            values = [each[outer][inner] for each in rows if each[outer][inner] is not None]
            assert values == sorted(values)


def test_numbers_in_names_sort_as_numbers_and_no_time_is_searched(floor):
    floor.send(recent(tool=tool, latency_ms=9 - len(tool)) for tool in ("t10", "t9", "T1"))
    for params, tools in (
        ({"sort": "tool"}, ["T1", "t9", "t10"]),
        ({"sort": "latency_ms.max"}, ["t10", "T1", "t9"]),
        ({"search": ":"}, []),
    ):
        assert [row["tool"] for row in floor.get("milestone/tools", **params)["tools"]] == tools


def test_the_names_are_those_that_have_rows(floor):
    floor.send([event(repo="B", model="kept"), event(repo="a", model="lost", run_id="wrong")])
    floor.post("events", event(repo="careless", persona="root"))
    floor.post("runs/wrong/retract", {"reason": "A slip."})
    rows = {key: [row[key[:-1]] for row in floor.get(key)[key]] for key in ("repos", "models")}
    assert floor.get("names") == rows == {"repos": ["B", "a", "careless"], "models": ["kept"]}


def test_a_search_finds_rows_that_hold_all_its_words_in_any_case(filled):
    def found(route, search, **params):
        return len(filled.get(route, search=search, **params)[LISTS[route]])

    assert [found("tools", words) for words in ("R1 admin", "schema-", "%", "total")] == [
        1,
        10,
        0,
        0,
    ]
    assert [found("failures", "tag2"), found("tools", "", sort="-latency_ms.p50")] == [2, 10]
    assert [found("runs", words) for words in ("M1 1.3", "%", "_", "'", "\0")] == [1, 0, 0, 0, 0]
    assert [found("rejects", words) for words in ("MALFORMED", "conflict")] == [5, 0]
    for field, query in {
        "sort": "sort=latency_ms",
        "cursor": "page=1&cursor=a",
        "page": "page=0",
    }.items():
        assert filled.request("GET", f"tools?{query}").error["field"] == field


def test_a_filter_by_verdict_goes_on_where_it_stopped_judging(floor):
    runs = [event(run_id=f"r{n}", repo=f"r{n}", run_planned=1 + (n % 100 == 3)) for n in range(230)]
    floor.send(runs)
    first = floor.get("gate/runs", verdict="failed")
    rest = floor.get("gate/runs", verdict="failed", cursor=first["next_cursor"])
    assert [[run["run_id"] for run in page["runs"]] for page in (first, rest)] == [
        ["r203", "r103"],
        ["r3"],
    ]
    assert rest["next_cursor"] is None
    floor.send(event(run_id="large") for _ in range(20_000))
    assert len(floor.get("gate/runs")["runs"]) == 1


def test_a_few_notices_hold_each_kind_before_any_second(floor):
    for run, outcome in enumerate(("pass", "fail")):
        floor.send(
            recent(2 - run, run_id=str(run), tool=t, case_id="c", outcome=outcome) for t in "abc"
        )
    floor.post("events", event(repo="other", persona="root"))
    few = floor.get("notices", limit=2)
    assert ([n["kind"] for n in few["notices"]], few["matching"]) == (["regressed", "rejected"], 4)
    assert floor.get("notices", repo="other")["matching"] == 1


@pytest.mark.parametrize("route", LISTS)
@pytest.mark.parametrize(
    "query",
    [
        "colour=red",
        "limit=0",
        "limit=10001",
        "cursor=%27",
        "cursor=W3t9XQ==",
        "repo=",
        "repo=a&repo=b",
    ],
)
def test_an_unknown_parameter_or_a_bad_value_is_named(filled, route, query):
    reply = filled.request("GET", f"{route}?{query}")
    assert (reply.status, reply.error["code"]) == (400, "invalid")
    assert reply.error["field"] == query.partition("=")[0]


@pytest.mark.parametrize(
    ("filters", "events", "runs"),
    [
        ({"repo": "r1"}, 6, 3),
        ({"tool": "t1", "persona": "admin"}, 3, 3),
        ({"target_kind": "host-tool", "repo": "r1"}, 6, 3),
        ({"target_kind": "plugin-tool"}, 0, 0),
        ({"model": "m1", "mode": "wild"}, 0, 0),
        ({"since": "2026-01-03", "until": "2026-02-01"}, 4, 2),
        ({"repo": "r1' OR '1'='1"}, 0, 0),
    ],
)
def test_filters_select_the_same_results_in_the_log_and_the_rollups(filled, filters, events, runs):
    assert len(filled.get("events", **filters)["events"]) == events
    assert sum(row["total"] for row in filled.get("tools", **filters)["tools_summary"]) == events
    assert len(filled.get("runs", **filters)["runs"]) == runs


def test_an_etag_holds_until_the_answer_changes(floor):
    floor.send([event()])
    known = {"If-None-Match": floor.request("GET", "tools", repo="plug-notes").headers["ETag"]}
    floor.send([event(repo="other")])
    assert floor.request("GET", "tools", repo="plug-notes", headers=known).status == 304
    floor.send([event()])
    assert floor.request("GET", "tools", repo="plug-notes", headers=known).status == 200


def test_any_name_reads_back_from_a_path(floor):
    for name in ["a/b", "50%", "%2F", "what?#", "{x}", "é 😀", "a\nb", "x/retract"]:
        floor.send([event(run_id=name, repo=name, persona="any")])
        run = floor.get(f"runs/{quote(name, safe='')}", repo=name)
        assert (run["run_id"], run["repos"], run["total"]) == (name, [name], 1)
        assert run["tools_summary"][0]["persona_label"] == "any"
        assert floor.request("PUT", f"catalog/{quote(name, safe='')}", {"tools": []}).status == 200
        assert floor.get(f"catalog/{quote(name, safe='')}")["repo"] == name


def test_the_longest_names_and_those_that_postgres_refuses_are_folded(floor):
    chance = random.Random(0)

    def noise(length):  # It must not compress.
        return "".join(chr(0x10000 + chance.randrange(0xF0000)) for _ in range(length))

    names = {
        name: noise(256) for name in ("run_id", "repo", "tool", "model", "target_host", "chunk_id")
    }
    odd = dict.fromkeys(names, "a\0\ud83d")
    floor.send([event(**names, case_id=noise(2_048), outcome="fail"), event(**odd, branch="\0")])
    assert floor.get("health")["status"] == "ok"
    [failure] = floor.get("failures")["failures"]
    assert len(floor.get("events", case_id=failure["case_id"])["events"]) == 1
    assert {row["repo"] for row in floor.get("repos")["repos"]} == {names["repo"], "a\ufffd\ufffd"}
    assert floor.get("events", run_id="a\ufffd\ufffd")["events"][0]["event"]["repo"] == "a\0\ud83d"


def test_a_page_of_large_events_ends_early_and_the_next_goes_on(floor):
    floor.send(event(pad="x" * 60_000) for _ in range(200))
    first = floor.get("events")
    second = floor.get("events", cursor=first["next_cursor"])
    assert len(first["events"]) < 200
    assert [e["position"] for e in first["events"] + second["events"]] == list(range(1, 201))
    assert floor.request("GET", "events", format="ndjson").body.count(b"\n") == 200


def listen(floor, query="", headers=None):
    connection = http.client.HTTPConnection(urlsplit(floor.url).netloc, timeout=60)
    connection.request("GET", f"/api/granite-floor/stream{query}", headers=headers or {})
    reply = connection.getresponse()
    assert reply.headers["Content-Type"] == "text/event-stream"
    fields = (line.partition(b": ")[2] for line in reply if line.startswith((b"id", b"data")))
    return ((int(at), json.loads(next(fields))["event"]["case_id"]) for at in fields)


def test_the_stream_starts_now_or_resumes_and_carries_only_results(floor):
    floor.send([event(case_id="before")])
    live, narrow = listen(floor), listen(floor, "?repo=other")
    floor.request("PUT", "catalog/plug-notes", {"tools": []})
    floor.post(
        "events",
        json.dumps([event(case_id="a\n\nid: 9"), event(case_id="b", repo="other")], indent=1),
    )
    assert [next(live), next(live), next(narrow)] == [(3, "a\n\nid: 9"), (4, "b"), (4, "b")]
    assert next(listen(floor, headers={"Last-Event-ID": "3"})) == (4, "b")


def test_every_error_is_json_even_where_there_is_no_route(filled):
    assert filled.request("GET", "nothing").error["code"] == "not-found"
    reply = filled.request("DELETE", "tools")
    assert (reply.status, reply.headers["Allow"], reply.error["code"]) == (
        405,
        "GET, HEAD",
        "invalid",
    )


def test_metrics_agree_with_health(filled):
    families = text_string_to_metric_families(filled.request("GET", "/metrics").body.decode())
    samples = {family.name: [sample.value for sample in family.samples] for family in families}
    assert samples["granite_floor_events"] == [filled.get("health")["events_total"]] == [30]
    assert sum(samples["granite_floor_rejected"]) == 5
    assert 0 in samples["granite_floor_rejected"]  # An alert then sees a code's first reject.


def test_every_route_is_in_the_openapi_document_and_the_manual(filled):
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    paths = filled.get("/openapi.json")["paths"]
    for route in API_ROUTES:
        assert paths[route.full_path][route.method.lower()]["summary"]
        assert f"{route.path}`" in manual


def test_a_filtered_stream_whose_client_left_frees_its_place_while_other_events_flow(floor):
    address = urlsplit(floor.url).netloc
    clients = [http.client.HTTPConnection(address, timeout=60) for _ in range(128)]
    for client in clients:
        client.request("GET", "/api/granite-floor/stream?repo=quiet")
    replies = [client.getresponse() for client in clients]
    assert [floor.request("HEAD", route).status for route in ("stream", "records")] == [503, 200]
    for each in [*replies, *clients]:
        each.close()
    wait_for(
        lambda: floor.send([event()]) and floor.request("HEAD", "stream").status == 200, "room"
    )


@pytest.mark.parametrize("name", ["persona", "since"])
def test_the_word_null_does_not_switch_a_filter_off(filled, name):
    assert filled.request("GET", "tools", **{name: "null"}).error["field"] == name


def test_a_misspelt_key_in_a_catalog_is_refused(filled):
    for body, field in (
        ({"tools": [], "brnach": "dev"}, "brnach"),
        ({"tools": [{"tool": "t", "host": "h"}]}, "tools[0].host"),
    ):
        assert filled.request("PUT", "catalog/r0", body).error["field"] == field


def test_the_doorbell_rings_and_ends_once_the_log_grows(floor):
    with urlopen(f"{floor.url}/api/granite-floor/doorbell") as bell:
        assert bell.readline() == b": listening\n"
        floor.send([event()])
        assert bell.read().endswith(b"\ndata: grown\n\n")
