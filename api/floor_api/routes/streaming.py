"""The routes that write the log out as they read it: events, the export and the live stream.

No connection to the database is held while a slow client is written to.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from msgspec import Struct
from msgspec.structs import asdict

from floor_api.http.replies import NDJSON, Tagged, encode
from floor_api.http.route import Call, NoQuery, Route, answer, described
from floor_contract.errors import Refused
from floor_contract.event import Count, Mode, Name, Persona
from floor_contract.json.shapes import shaped
from floor_contract.records.record import one_line, record_line
from floor_projections.views.log import EventsQuery, events, logged_event
from floor_store.database import DatabaseAway
from floor_store.read import Row, events_where, is_full, read_page
from floor_store.where import Where

_MOST_STREAMS = 128
_PAGE = 1_000
_PAGE_BYTES = 1024 * 1024
_WRITE_SECONDS = 120
_HEARTBEAT_SECONDS = 5
_EVENT_STREAM = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}


async def get_events(call: Call[EventsQuery]) -> web.StreamResponse:
    query = call.query
    if query.format == "json":
        return await answer(call, lambda connection: events(connection, query), of_facts=True)
    return await _lines(call, query.where(), lambda row: one_line(row.body), query.order == "desc")


class ExportQuery(Struct):
    after: Count = 0


async def get_records(call: Call[ExportQuery]) -> web.StreamResponse:
    """The whole log as it stood when asked, one record a line."""

    def line(row: Row) -> bytes:
        record_id = row.record_id or row.identity.hex()
        return record_line(row.kind, record_id, row.recorded_at, row.received_at, row.body)

    return await _lines(call, Where().add("position > ?", call.query.after), line)


async def _lines(
    call: Call[Any], where: Where, line: Callable[[Row], bytes], descending: bool = False
) -> web.StreamResponse:
    stamp = await call.services.reader.stamp()
    etag = Tagged.of(repr(stamp).encode()).etag
    if etag in call.request.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers={"ETag": etag})
    async with _streaming(call, {"Content-Type": NDJSON, "ETag": etag}) as reply:
        async for rows in _pages(call, where.add("position <= ?", stamp.head), descending):
            await _write(reply, b"".join([line(row) + b"\n" for row in rows]))
    return reply


class StreamQuery(Struct, kw_only=True):
    repo: Name | None = None
    tool: Name | None = None
    persona: Persona | None = None
    mode: Mode | None = None
    model: Name | None = None
    run_id: Name | None = None
    after: Count | None = None


async def get_stream(call: Call[StreamQuery]) -> web.StreamResponse:
    """Server-sent events, one for each result in the log. `id` is its position."""
    filters = asdict(call.query)
    after = filters.pop("after")
    if resumed := call.request.headers.get("Last-Event-ID"):
        try:
            after = shaped({"after": resumed}, ExportQuery, from_text=True).after
        except Refused:
            message = "Last-Event-ID must be the id of an earlier event"
            raise Refused("invalid", message, "Last-Event-ID") from None
    head = (await call.services.reader.stamp()).head
    after = head if after is None else min(after, head)
    follower = call.services.follower
    async with _streaming(call, _EVENT_STREAM) as reply:
        heartbeat_at = 0.0
        while call.request.method != "HEAD" and call.request.transport:
            if (now := time.monotonic()) >= heartbeat_at:
                await _write(
                    reply, b": listening\n\n"
                )  # Only a write shows that a client vanished.
                heartbeat_at = now + _HEARTBEAT_SECONDS
            if await follower.grown_past(after, heartbeat_at - now):
                upto = follower.head
                where = events_where(**filters).add("position > ?", after)
                async for rows in _pages(call, where.add("position <= ?", upto)):
                    await _write(reply, b"".join(map(_server_sent, rows)))
                after = upto
                await asyncio.sleep(0.02)  # Under load, each query then brings many events.
    return reply


async def get_doorbell(call: Call[NoQuery]) -> web.StreamResponse:
    """A stream that says `grown` and ends once the log gains a record of any kind."""
    head = (await call.services.reader.stamp()).head
    async with _streaming(call, _EVENT_STREAM) as reply:
        while call.request.method != "HEAD" and call.request.transport:
            await _write(reply, b": listening\n\n")
            if await call.services.follower.grown_past(head, _HEARTBEAT_SECONDS):
                await _write(reply, b"data: grown\n\n")
                break
    return reply


def _server_sent(row: Row) -> bytes:
    return b"id: %d\ndata: %b\n\n" % (row.position, one_line(encode(logged_event(row))))


async def _pages(
    call: Call[Any], where: Where, descending: bool = False
) -> AsyncIterator[list[Row]]:
    rest = where
    while call.request.method != "HEAD":
        async with call.services.reader.database.connection() as connection:
            rows = await read_page(connection, rest, _PAGE, _PAGE_BYTES, descending=descending)
        if rows:
            yield rows
        if not is_full(rows, _PAGE, _PAGE_BYTES):
            return
        rest = where.copy().add(f"position {'<' if descending else '>'} ?", rows[-1].position)


@asynccontextmanager
async def _streaming(call: Call[Any], headers: dict[str, str]) -> AsyncIterator[web.StreamResponse]:
    streams, task = call.services.streams, asyncio.current_task()
    assert task
    # Each kind has its own limit, so that open dashboards cannot lock out a backup.
    kind = headers["Content-Type"]
    if list(streams.values()).count(kind) >= _MOST_STREAMS:
        raise Refused("unavailable", f"{_MOST_STREAMS} streams are open already; try again later")
    streams[task] = kind
    reply = web.StreamResponse(headers=headers | {"Cache-Control": "no-cache"})
    try:
        await reply.prepare(call.request)
        yield reply
    except (DatabaseAway, TimeoutError, ConnectionError):
        # The status has gone out. Only a broken connection tells a part from the whole.
        if call.request.transport:
            call.request.transport.abort()
    finally:
        del streams[task]


async def _write(reply: web.StreamResponse, data: bytes) -> None:
    async with asyncio.timeout(_WRITE_SECONDS):
        await reply.write(data)


ROUTES = [
    described("events", get_events, events),
    Route("GET", "records", get_records, ExportQuery, media_type=NDJSON),
    Route("GET", "stream", get_stream, StreamQuery, media_type="text/event-stream"),
    Route("GET", "doorbell", get_doorbell, media_type="text/event-stream"),
]
