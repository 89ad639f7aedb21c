"""`POST /v1/traces`: each call becomes one event, and none of a user's words is kept."""

import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from google.rpc.status_pb2 import Status
from hypothesis import given
from hypothesis import strategies as st

from floor_ingest.traces.checking import Tool
from tests.support.floor import Floor, clean_environment, wait_for
from tests.support.programs import Nats, Postgres
from tests.support.scripted_model import ScriptedModel, call
from tests.support.spans import LAMP, as_protobuf, export, span

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data" / "otlp"
PROTOBUF = {"Content-Type": "application/x-protobuf"}
GENAI, OPENINFERENCE = (
    "opentelemetry.instrumentation.genai.openai",
    "openinference.instrumentation.openai",
)
THREE = [
    ("lamp_set", None, None),
    ("lamp_set", "schema-violation", "level"),
    ("(unknown)", "unknown-tool", "lamp_dim"),
]


def stored(floor, **filters):
    return [row["event"] for row in floor.get("events", **filters)["events"]]


def verdicts(floor, repo):
    return [
        (e["tool"], e.get("fail_sub_category"), e.get("wrong_argument") or e.get("called_tool"))
        for e in stored(floor, repo=repo)
    ]


def run_host(floor, instrumentation, service, **env):
    script = [
        call("lamp_set", room="zeppelin", level=40),
        call("lamp_set", room="zeppelin", level="quokka"),
        call("lamp_dim", room="zeppelin"),
        "Your pin is xylophone.",
    ]
    env |= {"OTEL_EXPORTER_OTLP_ENDPOINT": floor.url, "OTEL_SERVICE_NAME": service}
    with ScriptedModel(script) as model:
        tools = [{"type": "function", "function": {"name": "lamp_set", "parameters": LAMP}}]
        job = json.dumps({"url": model.url, "tools": tools, "prompts": ["Pin: xylophone"] * 4})
        command = [sys.executable, "-m", "tests.api.senders.host", job, "openai", instrumentation]
        subprocess.run(command, env=clean_environment(**env), cwd=ROOT, check=True)


@pytest.mark.server
def test_real_hosts_get_their_events_and_leave_no_word_behind(tmp_path):
    """One export goes through the database, and one waits on the bus."""
    capture = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "span_only"}
    with Postgres(tmp_path / "postgres") as postgres, Nats(tmp_path / "nats") as nats:
        url = postgres.create_database()
        flags = ["--database-url", url, "--nats-url", nats.url, "--log-level", "debug"]
        floor = Floor([*flags, "--role", "api"], tmp_path / "serve.log").start()
        try:
            run_host(floor, GENAI, "genai", **capture)
            run_host(floor, GENAI, "shy")
            [notice] = floor.get("notices")["notices"]
            assert (notice["kind"], notice["repo"]) == ("unjudged", "shy")
            assert "CAPTURE_MESSAGE_CONTENT=span_only" in notice["message"]
            assert floor.get("health")["traces"] == {"judged": 3, "unjudged": 4}
            cut = span(more={"gen_ai.output.messages": '[{"parts": "xylophone'})
            assert floor.post("/v1/traces", export(cut)).json["partialSuccess"]
            assert floor.post("/v1/traces", '{"resourceSpans": "xylophone"}').status == 400
            postgres.execute("ALTER TABLE floor.head RENAME TO away", url)
            run_host(floor, OPENINFERENCE, "openinference")
            postgres.execute("ALTER TABLE floor.away RENAME TO head", url)
            postgres.execute("CHECKPOINT")
            files = [path for path in tmp_path.rglob("*") if path.is_file()]
            found = {
                (word, path.relative_to(tmp_path).parts[0])
                for path in files
                for raw in [path.read_bytes()]
                for word in (b"xylophone", b"zeppelin", b"quokka", b"lamp_dim")
                if word in raw
            }
            assert found == {(b"lamp_dim", "postgres"), (b"lamp_dim", "nats")}
            floor.arguments = flags
            floor.restart().settle()
            assert verdicts(floor, "genai") == verdicts(floor, "openinference") == THREE
        finally:
            floor.stop()


@pytest.mark.skipif(not DATA.exists(), reason=f"the public data is not in {DATA}")
def test_recorded_exports_give_their_totals_however_often_they_come(floor):
    for name in ("genai-content.pb", "genai-no-content.pb", "openinference.pb"):
        headers = PROTOBUF | {"Content-Encoding": "gzip"}
        reply = floor.post("/v1/traces", gzip.compress((DATA / name).read_bytes()), headers=headers)
        assert (reply.status, reply.body) == (200, b"")
    assert floor.post("/v1/traces", (DATA / "genai-content.json").read_bytes()).json == {}
    assert verdicts(floor, "lamp-host") == THREE * 2
    health = floor.get("health")
    assert (health["traces"], health["conflicts_total"]) == ({"judged": 6, "unjudged": 4}, 0)


def test_a_call_is_filed_under_the_one_catalog_that_has_its_tool(floor):
    floor.request("PUT", "catalog/lamps", {"tools": ["lamp.set", "plug.door_open", "both", "a.go"]})
    floor.request("PUT", "catalog/other", {"tools": ["both"]})
    names = ("lamp_set", "door_open", "both", "go")
    sent = export(*(span(name, "{}", dict.fromkeys(names, {})) for name in names))  # noqa: RUF024
    floor.post("/v1/traces", as_protobuf(sent), headers=PROTOBUF)
    events = stored(floor)
    assert [e["repo"] for e in events] == ["lamps", "lamps", "lamp-host", "lamp-host"]
    assert [e["tool"] for e in events] == ["lamp.set", "plug.door_open", "both", "go"]
    assert {(e["mode"], e["latency_ms"], e["tools_in_context"]) for e in events} == {
        ("wild", 25, 4)
    }
    assert {e["run_id"] for e in events} == {f"lamp-host-{events[0]['timestamp'][:10]}"}


def test_one_bad_span_spares_the_rest(shared_floor):
    def with_room(schema):
        return {"lamp_set": {"properties": {"room": schema}}}

    part = {"type": "tool_call", "name": "lamp_set", "arguments": {"room": "hall", "level": 1}}
    bad = [
        "no span",
        span(spanId="not hex"),
        span(startTimeUnixNano="0"),
        span(more={"gen_ai.tool.definitions": "[" * 5_000}),
        span(tools=with_room({"$ref": "other.json"})),
        span(arguments={"room": "a" * 60 + "!"}, tools=with_room({"pattern": "^(a+)+$"})),
        span(
            arguments={"room": [{"n": n} for n in range(30_000)]},
            tools=with_room({"uniqueItems": True}),
        ),
    ]
    good = [span(more={"gen_ai.output.messages": [{"parts": [part]}]}), span(arguments="{")]
    good += [
        span("", tools={"": {}}),
        span('lamp_set(room="attic")'),
        span(more={"gen_ai.request.model": None}),
    ]
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(shared_floor.post, "/v1/traces", export(*bad, *good, service="mixed"))
        assert shared_floor.post("/v1/traces", export(span())).status == 200
    assert sent.result().json["partialSuccess"]["rejectedSpans"] == str(len(bad))
    assert verdicts(shared_floor, "mixed") == [
        ("lamp_set", None, None),
        ("lamp_set", "invalid-json", None),
        ("(unknown)", "unknown-tool", ""),
        ("(unknown)", "unknown-tool", "lamp_set"),
    ]


def test_a_call_that_several_spans_show_counts_once(shared_floor):
    chat = span(parentSpanId="ab" * 8)
    same = {"traceId": chat["traceId"]}
    wrapper = span(arguments={"room": "hall"}, spanId="ab" * 8, **same)
    agent = span(more={"gen_ai.operation.name": "invoke_agent"}, **same)
    for spans in ([agent, chat], [wrapper], [span(**same)]):  # The last is a second request.
        shared_floor.post("/v1/traces", export(*spans, service="agent"))
    first, _ = stored(shared_floor, repo="agent")
    assert first["case_id"] == f"{chat['spanId']}-0"


def test_a_call_whose_arguments_or_schema_are_left_out_is_no_pass(shared_floor):
    spans = span(arguments=None), span(tools={"lamp_set": None}), span(droppedAttributesCount=1)
    assert shared_floor.post("/v1/traces", export(*spans, service="partly")).json == {}
    assert verdicts(shared_floor, "partly") == []
    no_reply = {"gen_ai.output.messages": None}
    chat = {"gen_ai.output.messages": '[{"parts": []}]', "gen_ai.tool.definitions": None}
    spans = span(more=no_reply, status={"code": 2}), span(more=chat)
    shared_floor.post("/v1/traces", export(*spans, service="needs no setting"))
    [notice] = [n for n in shared_floor.get("notices")["notices"] if n["kind"] == "unjudged"]
    assert (notice["repo"], "COUNT_LIMIT" in notice["message"]) == ("partly", True)


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"\xff\xff junk", PROTOBUF, 400),
        (gzip.compress(b"0" * (2**24 + 1)), PROTOBUF, 413),
        (b'{"event_kind": "x"}', {}, 400),
        (b"[" * 100_000, {}, 400),
    ],
    ids=range(4),
)
def test_what_is_no_export_is_refused_in_otlps_form(shared_floor, body, headers, status):
    reply = shared_floor.post("/v1/traces", body, headers=headers)
    message = Status.FromString(reply.body).message if headers else reply.json["message"]
    assert (reply.status, "body" in message) == (status, True)


def test_a_scoped_token_writes_for_its_repos_and_a_worker_ends_with_its_server(start_floor):
    floor = start_floor("--token", "secret:mine", "--public-reads")
    for service, status in (("mine", 200), ("theirs", 403)):
        body = export(span(), service=service)
        assert floor.post("/v1/traces", body, token="secret").status == status
    assert [event["repo"] for event in stored(floor)] == ["mine"]
    workers = psutil.Process(floor.process.pid).children()
    floor.process.kill()

    def have_ended():
        return all(not w.is_running() or w.status() == "zombie" for w in workers)

    assert workers
    wait_for(have_ended, "the workers to end")


SECRET = st.just("s3cret")
VALUES = st.recursive(SECRET, lambda v: st.lists(v) | st.dictionaries(SECRET | st.just("room"), v))
CLOSED = [{"additionalProperties": each} for each in (False, {"type": "integer"}, LAMP)]


@given(st.sampled_from([LAMP, {"propertyNames": {"maxLength": 2}}, *CLOSED]), VALUES, st.booleans())
def test_no_fault_quotes_a_value_or_the_key_of_a_map(schema, arguments, as_text):
    fault = Tool({"parameters": schema}).fault_of(json.dumps(arguments) if as_text else arguments)
    assert "s3cret" not in repr(fault)
