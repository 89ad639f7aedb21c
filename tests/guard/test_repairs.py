"""What a client gets through the guard, streamed and not."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.limits import MAX_BODY_BYTES
from floor_guard.streams import Stream
from tests.guard.runtime import DONE, LAMP, Answer, called, chunk, says, streamed
from tests.support.floor import wait_for
from tests.support.guard import complete, function

pytestmark = pytest.mark.server

FAULTY = {"tool_calls": [called({"level": "16"})]}
HOPELESS = {"tool_calls": [called({"level": "dark"})]}
IN_TEXT = '<tool_call>{"name": "lamp_dim", "arguments": {"level": 16}}</tool_call>'
RETRY = "repair: {retry: true}"


def arguments_of(choice):
    return [json.loads(call.function.arguments) for call in choice.message.tool_calls]


def post(guard, stream, **request):
    body = {"model": "granite", "messages": [], "tools": [LAMP], "stream": stream} | request
    return guard.post("/v1/chat/completions", body)


def test_a_repaired_reply_keeps_all_else(guard, runtime, stream):
    sound = called('{ "level":1 }', id="call_other")
    calls = [called({"level": "16"}, extra_content={"signature": "abc"}), sound]
    message = {"content": "At once.", "reasoning_content": "Hm, well.", "tool_calls": calls}
    runtime.will(says(stream, message))
    completion = complete(guard.client(), stream, tools=[LAMP])
    [choice] = completion.choices
    first, second = choice.message.tool_calls
    assert (first.id, first.extra_content) == ("call_q7Xw2a", {"signature": "abc"})
    assert (first.function.arguments, second.function.arguments) == (
        '{"level": 16}',
        '{ "level":1 }',
    )
    assert (choice.message.content, choice.message.reasoning_content) == ("At once.", "Hm, well.")
    assert (completion.id, completion.usage.total_tokens) == ("chatcmpl-1", 10)


@pytest.mark.parametrize("thinking", ["", "<think>It is the lamp.</think>\n"])
def test_calls_left_in_text_become_calls_with_ids_of_their_own(guard, runtime, stream, thinking):
    runtime.will(says(stream, {"content": thinking + IN_TEXT * 2}))
    [choice] = complete(guard.client(), stream, tools=[LAMP]).choices
    assert arguments_of(choice) == [{"level": 16}] * 2
    assert len({call.id for call in choice.message.tool_calls}) == 2
    assert (choice.finish_reason, choice.message.content or "") == ("tool_calls", thinking)


@pytest.mark.parametrize(
    "limit",
    [
        {"parallel_tool_calls": False},
        {"tool_choice": {"type": "function", "function": {"name": "other"}}},
    ],
)
def test_no_call_is_rescued_that_the_request_forbids(guard, runtime, stream, limit):
    runtime.will(says(stream, {"content": IN_TEXT * 2}))
    [choice] = complete(guard.client(), stream, tools=[LAMP], **limit).choices
    assert (choice.message.content, choice.message.tool_calls or None) == (IN_TEXT * 2, None)


def test_a_call_of_no_function_is_an_error(guard, runtime):
    runtime.will(says(False, {"tool_calls": [{"foo": 1}]}))
    assert post(guard, False).status == 502


def test_each_of_several_choices_is_judged_by_itself(guard, runtime, stream):
    runtime.will(says(stream, {"content": "No, not now."}, FAULTY, HOPELESS))
    prose, *calls = complete(guard.client(), stream, tools=[LAMP], n=3).choices
    assert prose.message.content == "No, not now."
    assert list(map(arguments_of, calls)) == [[{"level": 16}], [{"level": "dark"}]]


@pytest.mark.parametrize(
    ("message", "finish_reason", "request_"),
    [
        ({"tool_calls": [called('{ "level": 16 }')]}, None, {}),
        ({"content": "Schön, das geht."}, None, {}),
        ({"content": '{"answer": 42}'}, None, {}),
        ({"content": f"You could write {IN_TEXT} for that."}, None, {}),
        (HOPELESS, None, {}),
        (FAULTY, "length", {}),
        ({"content": IN_TEXT}, None, {"tool_choice": "none"}),
        ({"content": IN_TEXT}, None, {"tools": []}),
        (FAULTY, None, {"tools": [function("lamp_dim", level={"type": "whole"})]}),
        (FAULTY, None, {"user": "x" * MAX_BODY_BYTES}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_not_repaired_comes_back_byte_for_byte(
    guard, runtime, stream, message, finish_reason, request_
):
    runtime.will(answer := says(stream, message, finish_reason=finish_reason))
    assert post(guard, stream, **request_).body == b"".join(answer.pieces)
    assert json.loads(runtime.asked[0].body).items() >= request_.items()


def test_a_reply_past_the_limit_passes_unjudged(guard, runtime, stream):
    huge = {"tool_calls": [called({"level": "16", "room": "x" * 2 * MAX_BODY_BYTES}, index=0)]}
    answer = streamed(chunk(huge), chunk({}, "tool_calls"), DONE) if stream else says(False, huge)
    runtime.will(answer)
    assert post(guard, stream).body == b"".join(answer.pieces)


def test_a_compressed_reply_is_repaired_too(guard, runtime, stream):
    plain = says(stream, FAULTY)
    headers = (*plain.headers, ("Content-Encoding", "gzip"))
    runtime.will(Answer([gzip.compress(b"".join(plain.pieces))], headers=headers))
    assert arguments_of(complete(guard.client(), stream, tools=[LAMP]).choices[0]) == [
        {"level": 16}
    ]


@given(st.lists(st.integers(0, 2_000)), st.sampled_from([FAULTY, {"content": "Ja, schön so."}]))
def test_a_stream_reads_the_same_wherever_the_network_cuts_it(cuts, message):
    whole, stream = b"".join(says(True, message).pieces), Stream()
    ends = [0, *sorted(cuts), None]
    free = [b"".join(stream.feed(whole[a:b])) for a, b in pairwise(ends)]
    assert b"".join(free) + stream.rest({}) == whole
    assert b"lamp_dim" not in b"".join(free)
    assert stream.choices()[0]["message"].items() >= message.items()


@pytest.mark.parametrize("key", ["content", "reasoning_content"])
def test_prose_arrives_before_the_model_has_finished(guard, runtime, key):
    has_arrived = threading.Event()
    runtime.will(streamed(chunk({key: "Let me see"}), has_arrived, chunk({}, "stop"), DONE))
    chunks = guard.client().chat.completions.create(
        model="m", messages=[], tools=[LAMP], stream=True
    )
    assert getattr(next(chunks).choices[0].delta, key) == "Let me see"
    has_arrived.set()
    assert [each.choices[0].finish_reason for each in chunks] == ["stop"]


def test_a_slow_check_holds_up_no_other_client(guard, runtime):
    slow = function("lamp_dim", room={"type": "string", "pattern": "^(a+)+$"})
    runtime.will(says(False, {"tool_calls": [called({"room": "a" * 60 + "!"})]}))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(post, guard, False, tools=[slow])
        wait_for(lambda: runtime.asked, "the first request")
        for _ in range(3):
            runtime.will(says(False, FAULTY))
            assert post(guard, False).status == 200
        assert not first.done()
        assert b"aaa!" in first.result().body


def test_a_retry_shows_the_model_its_fault_once(start_guard, runtime, stream):
    client = start_guard(config=RETRY).client()
    runtime.will(says(stream, HOPELESS), says(False, FAULTY))
    assert arguments_of(complete(client, stream, tools=[LAMP]).choices[0]) == [{"level": 16}]
    again = json.loads(runtime.asked[1].body)
    assert [message["role"] for message in again["messages"]] == ["user", "assistant", "tool"]
    assert "level" in again["messages"][2]["content"]
    for second in (says(False, {"content": "Sorry."}), Answer([b"busy"], 503)):
        runtime.will(says(stream, HOPELESS), second)
        assert arguments_of(complete(client, stream, tools=[LAMP]).choices[0]) == [
            {"level": "dark"}
        ]
        assert len(runtime.asked) == 2


def test_a_config_of_test_serves_but_not_its_clock_or_its_server(start_guard, runtime):
    config = (
        "{mcpCommand: [no-such-program], now: '2001-01-01T09:00', timezone: Asia/Tokyo, tools: []}"
    )
    client = start_guard(config=config).client()
    runtime.will(says(False, {"tool_calls": [called({"day": "today"})]}))
    tool = function("lamp_dim", day={"type": "string", "format": "date"})
    before = datetime.now(ZoneInfo("Asia/Tokyo")).date().isoformat()
    [arguments] = arguments_of(complete(client, False, tools=[tool]).choices[0])
    assert before <= arguments["day"] <= datetime.now(ZoneInfo("Asia/Tokyo")).date().isoformat()
