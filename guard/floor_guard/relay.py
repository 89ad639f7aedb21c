"""One request's way to the model server, and its reply's way back."""

import json
from asyncio import to_thread
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from traceback import extract_tb

import structlog
from aiohttp import ClientError, ClientResponse, http, web

from floor_contract.calls.limits import Unchecked
from floor_contract.times import now
from floor_guard.chat import Chat, Json, Schemas, read_chat, read_completion
from floor_guard.config import GuardConfig
from floor_guard.mending import mend
from floor_guard.outbox import Outbox
from floor_guard.streams import ServersError, Stream, as_event
from floor_guard.upstream import BadReply, Upstream, crossing, head_of, is_whole, joined
from floor_guard.wild import Arrival, grade
from floor_ingest.traces.findings import BadSpan
from floor_suites.repair.settings import Kit, RepairSettings
from floor_suites.runtimes import Message

_FAILURES = (BadReply, ClientError, http.HttpProcessingError, TimeoutError)

log = structlog.get_logger()


@dataclass(frozen=True)
class Guard:
    """What all requests share."""

    upstream: Upstream
    config: GuardConfig
    repo: str
    outbox: Outbox | None


def error_of(message: str, code: str) -> Json:
    """In OpenAI's form, which its clients raise."""
    return {"error": {"message": f"granite-floor guard: {message}", "type": code, "code": code}}


class Relay:
    def __init__(self, guard: Guard, request: web.Request) -> None:
        self._guard, self._request = guard, request
        self._arrival = Arrival(guard.repo, now(), request.headers.get("traceparent", ""))
        self._reply = web.StreamResponse()
        self._is_between_events = False

    async def run(self) -> web.StreamResponse:
        try:
            await self._forward()
        except web.RequestPayloadError:  # aiohttp would log it, and quote the body.
            body = error_of("the body does not match its HTTP framing", "malformed")
            return web.json_response(body, status=400)
        except _FAILURES as error:
            transport = self._request.transport
            if transport is None or transport.is_closing():  # It is the client that left.
                return self._reply
            log.warning(message := self._guard.upstream.blame(error))
            body = error_of(message, "bad_gateway")
            if not self._reply.prepared:
                return web.json_response(body, status=502)
            if self._is_between_events:
                await self._write(as_event(body))
            else:
                transport.close()  # With no proper end, the client cannot take it for whole.
        return self._reply

    async def _forward(self) -> None:
        request, upstream = self._request, self._guard.upstream
        head, chat = b"", None
        if request.method == "POST" and request.path.endswith("/chat/completions"):
            head = await head_of(request.content)
            chat = read_chat(head) if is_whole(head) else None
        body = head if request.content.at_eof() else joined(head, request.content)
        async with upstream.send(request, body, to_read=chat is not None) as answer:
            self._reply.set_status(answer.status, answer.reason)
            unpacked = ("Content-Encoding", "Content-Length") if chat else ()
            self._reply.headers.extend(crossing(answer.headers, *unpacked))
            if chat is None or answer.status != 200:
                await self._pass(answer.content.iter_any())
            elif chat.is_streamed:
                await self._stream(chat, answer)
            else:
                await self._complete(chat, answer)

    async def _complete(self, chat: Chat, answer: ClientResponse) -> None:
        body = await head_of(answer.content)
        if not is_whole(body):
            return await self._pass(joined(body, answer.content))
        completion = read_completion(body)
        choices = dict(enumerate(completion["choices"]))
        if repaired := await self._repaired(chat, completion, choices):
            body = json.dumps(completion | {"choices": [*(choices | repaired).values()]}).encode()
        self._reply.content_length = len(body)
        return await self._write(body)

    async def _stream(self, chat: Chat, answer: ClientResponse) -> None:
        stream, self._is_between_events = Stream(), True
        try:
            while not stream.is_done and (data := await answer.content.readany()):
                for free in stream.feed(data):
                    await self._write(free)
                if stream.is_too_large:
                    return await self._pass(joined(stream.rest({}), answer.content))
        except ServersError as error:
            return await self._write(error.args[0])
        repaired = await self._repaired(chat, stream.about, stream.choices())
        return await self._write(stream.rest(repaired))

    async def _repaired(
        self, chat: Chat, completion: Json, choices: Mapping[int, Json]
    ) -> dict[int, Json]:
        """Those of the choices that the rules changed. Every call is reported."""

        async def ask(messages: Iterable[Message]) -> Json | None:
            upstream = self._guard.upstream
            with suppress(*_FAILURES):
                async with upstream.send(
                    self._request, chat.continued(messages), to_read=True
                ) as answer:
                    choice: Json = read_completion(await head_of(answer.content))["choices"][0]
                    return choice
            log.warning("the model server gave no reply to a retry, so the first one stands")
            return None

        config, outbox, repaired = self._guard.config, self._guard.outbox, {}
        time = datetime.now().astimezone(config.timezone)
        kit = Kit(Schemas(chat.offer), config.repair or RepairSettings(), config.timezone, time)
        for index, choice in choices.items():
            calls = choice["message"].get("tool_calls") or ()
            if not all(call.keys() & {"function", "custom"} for call in calls):
                raise BadReply("answered with a call that names no function")
            try:
                verdict = await mend(choice, chat, kit, ask)
                if verdict.choice is not choice:
                    repaired[index] = verdict.choice
                if outbox and (verdict.mended.reply.calls or not verdict.mended.is_well_formed):
                    outbox.put(await to_thread(grade, verdict, chat, completion, self._arrival))
            except (Unchecked, BadSpan):
                log.warning("a call passed unjudged: its schema is not valid, or past the limits")
            except Exception as error:
                # Such as a kind of call that is no function's. The error may quote the reply.
                place = extract_tb(error.__traceback__)[-1]
                cause = f"{type(error).__name__} at {place.filename}:{place.lineno}"
                log.warning("a reply passed unjudged: it could not be read", cause=cause)
        return repaired

    async def _pass(self, parts: AsyncIterator[bytes]) -> None:
        self._is_between_events = False
        await self._reply.prepare(self._request)
        async for part in parts:
            await self._reply.write(part)

    async def _write(self, data: bytes) -> None:
        """The status waits for the first bytes, so that an early failure can still change it."""
        await self._reply.prepare(self._request)
        await self._reply.write(data)
