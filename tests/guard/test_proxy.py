"""The guard as a proxy: what passes through, who may ask, and what a broken server leads to."""

import gzip
import json
import threading
from http.client import HTTPConnection

import openai
import pytest

from tests.guard.runtime import DIE, DONE, LAMP, Answer, called, chunk, says, streamed
from tests.support.floor import wait_for
from tests.support.guard import complete
from tests.support.programs import free_port

pytestmark = pytest.mark.server

PROSE = chunk({"role": "assistant", "content": "Let me see."})
HALF = chunk({"tool_calls": [called('{"room": "s3cret', index=0)]})
OK = Answer([b"{}"])


def test_any_other_request_passes_through_with_its_headers_and_status(guard, runtime):
    packed = gzip.compress(b"gone")
    headers = (("Content-Encoding", "gzip"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"))
    runtime.will(Answer([packed], 410, headers), OK)
    sent = {"Authorization": "Bearer theirs", "X-Own": "1", "Connection": "X-Hop", "X-Hop": "1"}
    reply = guard.request("DELETE", "/api/a%2Fb?x=%20+&x=2", b"body", headers=sent)
    assert (reply.status, reply.body) == (410, packed)
    assert reply.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
    guard.request("GET", "/v1/models")
    asked, later = runtime.asked
    assert (asked.method, asked.path, asked.body) == ("DELETE", "/api/a%2Fb?x=%20+&x=2", b"body")
    assert [asked.headers[name] for name in sent] == ["Bearer theirs", "1", None, None]
    assert sorted(later.headers) == ["Accept-Encoding", "Host"]


def test_no_path_or_redirect_leads_to_another_server(guard, runtime):
    with type(runtime)() as other:
        runtime.will(OK, OK, Answer([], 307, (("Location", other.url),)))
        guard.request("GET", other.url.removeprefix("http:") + "/x")
        connection = HTTPConnection(guard.url.removeprefix("http://"))
        connection.request("GET", other.url + "/x")
        assert connection.getresponse().read() == b"{}"
        connection.close()
        reply = guard.post("/v1/chat/completions", {"tools": [LAMP]})
        assert (reply.status, reply.headers["Location"]) == (307, other.url)
        assert (len(runtime.asked), other.asked) == (3, [])


@pytest.mark.parametrize(
    ("stream", "answer", "words"),
    [
        (False, Answer([b"<html>s3cret"]), "no chat completion"),
        (False, Answer([b'{"choices": []}']), "no chat completion"),
        (False, says(False, {"tool_calls": "s3cret"}), "no chat completion"),
        (False, Answer([b'{"choices": [', DIE]), "broke off"),
        (False, Answer([b'{"error": {"message": "no such model"}}'], 404), "no such model"),
        (True, Answer([b"<html>s3cret"]), "before the reply was complete"),
        (True, streamed(PROSE, DIE), "broke off"),
        (True, streamed(PROSE, HALF, DIE), "broke off"),
        (True, streamed(PROSE, HALF), "before the reply was complete"),
        (True, streamed(PROSE, HALF, DONE), "before the reply was complete"),
        (True, streamed(PROSE, HALF, chunk({}, "abort"), DONE), "gave up"),
        (True, streamed(PROSE, b"data: s3cret\n\n", DONE), "no part of a chat completion"),
        (True, streamed(PROSE, b"s3cret\n\n", DONE), "no part of a chat completion"),
        (True, streamed(HALF, b'data: {"error": {"message": "no memory"}}\n\n'), "no memory"),
    ],
)
def test_a_broken_server_gives_an_error_and_no_half_call(guard, runtime, stream, answer, words):
    runtime.will(answer, says(stream, {"content": "Back again."}))
    client, chunks = guard.client(), []
    with pytest.raises(openai.APIError, match=words):
        for each in client.chat.completions.create(
            model="m", messages=[], tools=[LAMP], stream=stream
        ):
            chunks.append(each)
    assert not any(each.choices[0].delta.tool_calls for each in chunks)
    assert complete(client, stream, tools=[LAMP]).choices[0].message.content == "Back again."
    assert "s3cret" not in guard.log_file.read_text()


def test_a_stream_with_no_tools_that_breaks_off_does_not_look_whole(guard, runtime):
    runtime.will(streamed(PROSE, DIE))
    with pytest.raises(openai.APIError):
        complete(guard.client(), stream=True)


def test_a_server_that_is_away_is_named(start_guard, stream):
    guard = start_guard(endpoint=(endpoint := f"http://127.0.0.1:{free_port()}"))
    with pytest.raises(openai.InternalServerError, match=f"{endpoint} cannot be reached"):
        complete(guard.client(), stream, tools=[LAMP])


@pytest.mark.parametrize("in_retry", [False, True])
def test_a_client_that_leaves_ends_its_request_upstream(start_guard, runtime, stream, in_retry):
    guard, has_ended = start_guard(config="repair: {retry: true}"), threading.Event()
    first = [says(stream, {"tool_calls": [called({})]})] * in_retry
    runtime.will(*first, Answer([lambda connection: connection.recv(1) or has_ended.set()]))
    connection = HTTPConnection(guard.url.removeprefix("http://"))
    body = {"messages": [], "tools": [LAMP], "stream": stream}
    connection.request("POST", "/v1/chat/completions", json.dumps(body))
    wait_for(lambda: len(runtime.asked) > in_retry, "the request")
    connection.close()
    wait_for(has_ended.is_set, "the guard to hang up")


def test_a_page_needs_its_origin_and_its_host_name_allowed(guard, start_guard, runtime):
    page, renamed = {"Origin": "https://app.example"}, {"Host": "models.example"}
    runtime.will(OK, OK)
    assert [guard.request("GET", "/", headers=each).status for each in (page, renamed)] == [
        403,
        403,
    ]
    assert runtime.asked == []
    opened = start_guard("--cors-origin", page["Origin"], "--allowed-host", renamed["Host"])
    assert opened.request("GET", "/", headers=renamed).status == 200
    for method in ("OPTIONS", "GET"):
        reply = opened.request(method, "/", headers=page)
        assert reply.headers["Access-Control-Allow-Origin"] == page["Origin"]


@pytest.mark.parametrize(("flags", "sent"), [((), None), (("--api-key", "its"), "Bearer its")])
def test_the_guards_token_is_needed_and_never_goes_upstream(start_guard, runtime, flags, sent):
    guard = start_guard("--guard-token", "ours", *flags)
    runtime.will(says(False, {"content": "Hello."}))
    with pytest.raises(openai.AuthenticationError):
        complete(guard.client("wrong"), False, tools=[LAMP])
    complete(guard.client("ours"), False, tools=[LAMP])
    assert [asked.headers["Authorization"] for asked in runtime.asked] == [sent]


def test_a_start_that_is_unsafe_or_mistyped_says_why(cli, runtime, tmp_path):
    (tmp_path / "typo.yaml").write_text("repairs: {}")
    for flags, words in [
        ((), "name the model server"),
        (("--endpoint", runtime.url, "--host", "0.0.0.0"), "give a --guard-token"),
        (("--endpoint", runtime.url, "--port", runtime.server_port), "the guard's port"),
        (("--endpoint", runtime.url, "typo.yaml"), "repairs"),
    ]:
        done = cli("guard", *flags, cwd=tmp_path)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
