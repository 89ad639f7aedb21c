"""Schemas come from a real MCP server, and no tool of it is ever run."""

import json
import socket
import sys
import threading
from contextlib import contextmanager
from ssl import CERT_REQUIRED

import pytest
import trustme
import uvicorn
from mcp.server.mcpserver import MCPServer

from floor_suites.plugin.mcp_tools import tools_over_stdio
from tests.suites.plugin.configs import PAGED_SERVER, entry, obeys, serve
from tests.support.scripted_model import Raw, ScriptedModel, call


def served(*tools):
    return {"mcpCommand": PAGED_SERVER, "tools": tools}


def test_every_page_is_read_and_no_tool_is_called(run_test, tmp_path):
    ran = run_test(served(entry("notes.delete", parameters={"required": ["stale"]})), obeys)
    assert ran.status == 0
    offered = ran.asked[0].tools["notes_delete"]
    assert offered["description"] == "Does notes.delete"
    assert offered["parameters"]["properties"] == {"id": {"type": "integer"}}
    asked = (tmp_path / "asked.log").read_text().split()
    assert [method for method in asked if method.startswith("tools/")] == ["tools/list"] * 3


def test_a_name_matches_without_its_first_segment_and_keeps_the_configs_spelling(run_test):
    chained = entry("plug.notes.delete")
    chained["cases"][0]["expected_multiturn"] = ["plug.notes.find", "notes.delete"]
    ran = run_test(served(chained), [call("notes_find"), call("notes.delete")])
    assert (ran.status, ran.event["tool"]) == (0, "plug.notes.delete")
    assert ran.event["multiturn"]["expected_tools"] == ["notes.find", "plug.notes.delete"]


def test_a_tool_that_the_server_lacks_is_an_error_unless_it_is_a_hosts(run_test):
    host = entry("image.generate", target_kind="host-tool", target_host="v8")
    ran = run_test(served(host, entry("notes.craete")), obeys)
    assert (ran.status, ran.model.asked) == (2, [])
    assert ran.err.endswith(
        "tools[1]: notes.craete: the MCP server has no such tool; did you mean notes.create?\n"
    )
    assert run_test(served(host), obeys).status == 0


def test_a_sweep_fills_its_contexts_with_the_servers_other_tools(run_test):
    ran = run_test(served(entry("notes.find")), obeys, "--sweep", "3")
    assert set(ran.asked[0].tools) == {"notes_create", "notes_find", "notes_delete"}


def test_a_server_that_dies_is_an_error_that_quotes_it(run_test):
    command = [sys.executable, "-c", "import sys; sys.exit('no ' + 'database')"]
    ran = run_test({"mcpCommand": command, "tools": [entry("a")]}, obeys)
    assert (ran.status, ran.events) == (3, [])
    assert "no database" in ran.err
    assert "Traceback" not in ran.err


@pytest.mark.parametrize("modern", [False, True])
def test_the_instructions_of_a_server_of_either_era_reach_the_model(run_test, modern):
    config = serve({"a": {}}, instructions="Paths are absolute.", modern=modern)
    ran = run_test(config | {"personas": {"any": "Be brief."}, "tools": [entry("a")]}, obeys)
    assert ran.status == 0
    assert ran.asked[0].system.startswith("Be brief.\n\nPaths are absolute.")


@pytest.mark.parametrize(("written", "warned"), [("Mine", True), ("Does notes.find\n", False)])
def test_the_servers_description_outranks_the_configs_with_a_warning(run_test, written, warned):
    ran = run_test(served(entry("notes.find", description=written)), obeys)
    assert ran.asked[0].tools["notes_find"]["description"] == "Does notes.find"
    assert ("notes.find: the config's description is ignored" in ran.err) == warned


@pytest.mark.parametrize(
    "odd",
    [
        {"type": "objekt"},
        {"type": "object", "properties": []},
        {"type": "array"},
        {"type": "object", "properties": {"a": {"$ref": "other.json"}}},
        "none",
    ],
)
def test_one_odd_schema_stops_only_its_own_tools_cases(run_test, odd):
    config = serve({"odd": odd, "fine": {}})
    ran = run_test(config | {"tools": [entry("odd"), entry("fine")]}, obeys)
    assert (ran.status, ran.event["tool"], ran.event["outcome"]) == (2, "fine", "pass")
    assert ran.asked[0].tools["odd"]["parameters"] == {"type": "object", "properties": {}}
    assert "tools[0].cases[0]: case c of odd cannot pass: the schema of odd" in ran.err
    unlisted = run_test(config | {"tools": [entry("fine")]}, obeys)
    assert (unlisted.status, "odd has a schema that cannot be used" in unlisted.err) == (0, True)


def test_a_list_too_deep_for_the_sdk_to_parse_is_refused_with_the_limit(run_test):
    deep = json.loads('{"items":' * 300 + "{}" + "}" * 300)
    ran = run_test(serve({"a": deep}) | {"tools": [entry("a")]})
    assert (ran.status, "more than 128 levels" in ran.err) == (2, True)


@contextmanager
def listening(transport="streamable_http", **tls):
    """The official SDK's server, with one tool. Yields its port."""
    server = MCPServer("jobs")
    server.add_tool(lambda: "", name="jobs.list", description="Lists jobs")
    app = getattr(server, f"{transport}_app")()
    runner = uvicorn.Server(uvicorn.Config(app, log_config=None, **tls))
    with socket.create_server(("127.0.0.1", 0)) as bound:
        thread = threading.Thread(target=runner.run, args=([bound],))
        thread.start()
        try:
            yield bound.getsockname()[1]
        finally:
            runner.should_exit = True
            thread.join()


@pytest.mark.parametrize(("transport", "path"), [("streamable_http", "mcp"), ("sse", "sse")])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_either_http_transport_is_reached_on_loopback_past_a_proxy(
    run_test, monkeypatch, transport, path, host
):
    with listening(transport) as port, ScriptedModel("") as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        config = {"mcpEndpoint": f"http://{host}:{port}/{path}", "tools": [entry("jobs.list")]}
        ran = run_test(config, obeys)
    assert (ran.status, ran.asked[0].tools["jobs_list"]["description"]) == (0, "Lists jobs")


def test_a_path_that_speaks_neither_transport_is_named(run_test):
    with ScriptedModel("") as other:
        ran = run_test({"mcpEndpoint": f"{other.url}/nothing", "tools": [entry("a")]})
    assert ran.status == 3
    assert "/nothing: it answered 404; check that this is its MCP path" in ran.err


@pytest.mark.parametrize(
    "init",
    [
        "{agent: new Agent(pem)}",
        # Where undici's Agent keeps what it was given.
        "{dispatcher: {[Symbol('options')]: {connect: pem}}}",
    ],
)
def test_a_scripts_client_certificate_is_presented_to_the_server(run_test, tmp_path, init):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    client = authority.issue_cert("client.example")
    client.cert_chain_pems[0].write_to_path("cert.pem")
    client.private_key_pem.write_to_path("key.pem")
    tls = {"ssl_certfile": "server.pem", "ssl_ca_certs": "ca.pem", "ssl_cert_reqs": CERT_REQUIRED}

    def run(port, names):
        (tmp_path / "c.mjs").write_text(
            "import {readFileSync} from 'node:fs'; import {Agent} from 'node:https';"
            f"const pem = Object.fromEntries({names}.map(n => [n, readFileSync(n + '.pem')]));"
            f"export default {{mcpEndpoint: 'https://127.0.0.1:{port}/mcp', mcpFetchInit: {init},"
            f"tools: [{entry('jobs.list')}]}}"
        )
        return run_test("c.mjs", obeys)

    with listening(**tls) as port:
        assert run(port, ["ca", "cert", "key"]).status == 0
        assert run(port, ["ca"]).status == 3
        keyless = run(port, ["ca", "cert"])
    assert (keyless.status, "client certificate" in keyless.err) == (2, True)


def test_a_dispatcher_that_cannot_be_used_gets_a_warning(run_test):
    config = {"mcpFetchInit": {"dispatcher": {"connect": {"pfx": "…"}}}, "tools": [entry("a")]}
    assert "dispatcher or agent is ignored" in run_test(config, obeys).err


@pytest.mark.parametrize(
    ("more", "sent"),
    [
        ({}, "Bearer s3cret"),
        ({"mcpFetchInit": {"headers": {"Authorization": "Basic x"}}}, "Basic x"),
    ],
)
def test_fetch_init_outranks_the_auth_header_and_no_secret_is_shown(
    run_test, monkeypatch, more, sent
):
    monkeypatch.setenv("TOKEN", "s3cret")
    seen = set()
    with ScriptedModel("") as guard:
        guard.respond = lambda path, body, headers: seen.add(headers["Authorization"]) or Raw(401)
        config = {
            "mcpEndpoint": guard.url + "/mcp?key=${TOKEN}",
            "mcpAuthHeader": "Bearer ${TOKEN}",
        }
        ran = run_test(config | more | {"tools": [entry("a")]})
    assert (ran.status, seen) == (3, {sent})
    assert "401; check mcpAuthHeader" in ran.err
    assert "s3cret" not in ran.err


@pytest.mark.parametrize(
    ("cursors", "strict"),
    [(["", "x", None], False), ([""], False), (["x", ""], False), (["x", ""], True)],
)
def test_an_empty_cursor_loses_no_page_and_may_end_the_last(tmp_path, cursors, strict):
    names = [f"t{number}" for number in range(len(cursors))]
    server = {"tools": [{"name": name} for name in names], "cursors": cursors, "strict": strict}
    (tmp_path / "server.json").write_text(json.dumps(server))
    assert [tool.name for tool in tools_over_stdio(PAGED_SERVER, tmp_path)[0]] == names
