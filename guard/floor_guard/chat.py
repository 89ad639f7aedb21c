"""What the guard reads of a request for a chat completion, and of the answer to it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from floor_contract.calls.limits import Unchecked
from floor_contract.calls.schema import Schema
from floor_guard.upstream import BadReply
from floor_ingest.traces.checking import Offer, offer_of
from floor_ingest.traces.findings import BadSpan
from floor_suites.runtimes import Message, ToolCall
from floor_suites.runtimes.openai import wire_message
from floor_suites.runtimes.tool_wire import Aliases

Json = dict[str, Any]


class _Fields(msgspec.Struct):
    tools: msgspec.Raw
    model: str | None = None
    stream: bool | None = None
    tool_choice: Any = None
    parallel_tool_calls: bool | None = None


class _Message(msgspec.Struct):
    content: str | list[Json] | None = None
    tool_calls: list[Json] | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class Chat(NamedTuple):
    """A request that offers tools."""

    body: bytes
    model: str | None
    is_streamed: bool
    offer: Offer
    tool_choice: Any
    is_one_at_a_time: bool

    def allows(self, calls: Sequence[ToolCall]) -> bool:
        match self.tool_choice:
            case {"function": {"name": name}} if any(call.name != name for call in calls):
                return False
        return not (self.is_one_at_a_time and len(calls) > 1)

    def continued(self, messages: Iterable[Message]) -> bytes:
        """The request with further turns, for one reply in one piece."""
        body = json.loads(self.body)
        body["messages"] += [wire_message(message, Aliases([])) for message in messages]
        for key in ("n", "stream", "stream_options"):
            body.pop(key, None)
        return json.dumps(body).encode()


class Schemas(Mapping[str, Schema]):
    """Only a tool that is called has its schema read."""

    def __init__(self, offer: Offer) -> None:
        self._tools = offer.tools

    def __getitem__(self, name: str) -> Schema:
        if (schema := self._tools[name].schema) is None:
            raise Unchecked("the schema is not valid")
        return schema

    def __contains__(self, name: object) -> bool:
        return name in self._tools

    def __iter__(self) -> Iterator[str]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)


def read_chat(body: bytes) -> Chat | None:
    """None for a request that can bring no call. The server is to say what is wrong with one."""
    try:
        fields = msgspec.json.decode(body, type=_Fields)
        offer = offer_of((bytes(fields.tools).decode(),))
    except (ValueError, RecursionError, BadSpan):
        return None
    if not offer.tools or fields.tool_choice == "none":
        return None
    is_one_at_a_time = fields.parallel_tool_calls is False
    return Chat(
        body, fields.model, bool(fields.stream), offer, fields.tool_choice, is_one_at_a_time
    )


def read_completion(body: bytes) -> Json:
    """Raises `BadReply`."""
    try:
        completion: Json = json.loads(body)
        msgspec.convert(completion, _Completion)
    except (ValueError, RecursionError):
        raise BadReply("answered with something that is no chat completion") from None
    check_not_aborted(completion["choices"])
    return completion


def check_not_aborted(choices: Iterable[Json]) -> None:
    if any(choice.get("finish_reason") in ("error", "abort") for choice in choices):
        raise BadReply("gave up in the middle of its reply")
