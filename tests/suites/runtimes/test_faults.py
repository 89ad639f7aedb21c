"""A server's fault is tried again where that can help, and never passes for a reply."""

import socket

import pytest

from floor_contract.errors import BadInput
from floor_suites.runtimes import Message, RuntimeFault, connect, find_endpoint, transport
from tests.support.scripted_model import HANG, Raw, ScriptedModel

HELLO = [Message("user", "Hello")]
both = pytest.mark.parametrize("dialect", ["openai", "ollama"])


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("floor_emitter.transport.retries.sleep", taken.append)
    return taken


@pytest.fixture
def closed_port():
    """Bound, so that nobody else takes it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@both
@pytest.mark.parametrize("status", [429, 500, 502, 503])
def test_a_passing_fault_is_tried_again_and_a_lasting_one_reported(dialect, status):
    with ScriptedModel([Raw(status), "Hi", Raw(status, {"error": "busy"})], dialect) as model:
        runtime = connect("m", model.url)
        assert runtime.chat(HELLO).text == "Hi"
        with pytest.raises(RuntimeFault, match=f"answered {status}: busy"):
            runtime.chat(HELLO)
    assert len(model.asked) == 2 + 4


@both
@pytest.mark.parametrize("status", [429, 503])
def test_a_fault_that_speaks_of_the_prompt_is_no_overflow(dialect, status):
    busy = Raw(status, {"error": "prompt too long for the queue"})
    with ScriptedModel(busy, dialect) as model, pytest.raises(RuntimeFault):
        connect("m", model.url).chat(HELLO)


def test_a_host_name_that_cannot_be_one_is_bad_input():
    with pytest.raises(BadInput, match="is no URL"):
        connect("m", "http://127.0..1:8080")


def test_llama_cpp_is_waited_for_while_it_loads():
    loading = Raw(503, {"error": {"message": "Loading model", "type": "unavailable_error"}})
    with ScriptedModel([*[loading] * 12, "Hi"]) as model:
        assert connect("m", model.url).chat(HELLO).text == "Hi"


def test_retry_after_is_honoured_within_the_timeout(pauses):
    script = [Raw(429, headers={"Retry-After": 7}), "Hi", Raw(429, headers={"Retry-After": 900})]
    with ScriptedModel(script) as model:
        runtime = connect("m", model.url)
        runtime.chat(HELLO)
        with pytest.raises(RuntimeFault, match="429"):
            runtime.chat(HELLO)
    assert len(pauses) == 1
    assert 7 <= pauses[0] < 8


def test_silence_ends_at_the_timeout_and_is_not_tried_again():
    with ScriptedModel(HANG) as model, pytest.raises(RuntimeFault, match="raise --timeout"):
        connect("m", model.url, runtime="openai", timeout=0.2).chat(HELLO)
    assert len(model.asked) <= 1


@both
@pytest.mark.parametrize(
    "body", ["<html>", {}, {"error": "no"}, {"choices": [], "message": 1}, [], {"done": False}]
)
def test_a_200_that_holds_no_reply_is_a_fault(dialect, body):
    with ScriptedModel(Raw(200, body), dialect) as model, pytest.raises(RuntimeFault):
        connect("m", model.url).chat(HELLO)


def test_a_reply_that_breaks_off_is_a_fault():
    cut = Raw(200, '{"choices": [', {"Content-Length": 500})
    with ScriptedModel(cut) as model, pytest.raises(RuntimeFault, match="hung up"):
        connect("m", model.url).chat(HELLO)


def test_an_unknown_model_is_named_beside_those_that_ollama_has():
    with ScriptedModel("Hi", "ollama", ["granite"]) as model, pytest.raises(RuntimeFault) as caught:
        connect("granit", model.url).chat(HELLO)
    assert "no model granit (it has: granite)" in str(caught.value)
    assert caught.value.lasting


def test_a_redirect_is_not_followed_with_the_key():
    with ScriptedModel("Hi") as other:
        moved = Raw(307, headers={"Location": f"{other.url}/v1/chat/completions"})
        with ScriptedModel(moved) as model, pytest.raises(RuntimeFault, match="307"):
            connect("m", model.url, api_key="secret").chat(HELLO)
    assert other.asked == []


def test_a_refused_connection_says_what_to_do(closed_port):
    with pytest.raises(RuntimeFault, match="start it, or name another") as caught:
        connect("m", closed_port)
    assert caught.value.lasting


def test_discovery_takes_the_first_port_that_listens(closed_port):
    with ScriptedModel("") as first, ScriptedModel("") as second:
        assert find_endpoint([closed_port, first.url, second.url]) == first.url
    with pytest.raises(RuntimeFault, match="name a server with --endpoint"):
        find_endpoint([closed_port])


@pytest.mark.parametrize("endpoint", ["ftp://x", "http://", "http://x:port", "http://u:p@x", "a b"])
def test_an_endpoint_that_is_no_http_url_is_bad_input(endpoint):
    with pytest.raises(BadInput, match="endpoint"):
        transport.Transport(endpoint, None, 1)
