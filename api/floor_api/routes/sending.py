"""The routes that take events and records."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from floor_api.http.access import Grant
from floor_api.http.replies import error_reply, json_reply
from floor_api.http.route import Call, Route
from floor_api.routes.address_fields import address_fields, with_fields
from floor_contract.addresses import MESSAGES_PATH, SPOOLED_HEADER
from floor_contract.errors import Code, Refused
from floor_contract.event import Event, Name
from floor_contract.event_parsing import ParsedEvent, parse_event
from floor_contract.records.catalog import Catalog
from floor_contract.records.parsing import Entry, parse_record
from floor_contract.records.retraction import Retraction
from floor_contract.text import as_utf8
from floor_ingest.screening import parse_enveloped, reject_of, screen
from floor_store.deliveries import Reject, Verdict


class Envelope(Struct, kw_only=True):
    """`content` is the event, or the event as a JSON string. `to_role` may stand for `to`."""

    content: str | Event
    to: str = "@floor"
    thread: str | None = None
    group: str | None = None


class Record(Struct):
    record_kind: str
    record_id: Name
    recorded_at: str
    body: dict[str, Any]
    received_at: str | None = None


class Status(Struct):
    status: Verdict


class Rejected(Struct):
    index: int
    code: Code
    field: str | None
    message: str


class Counts(Struct):
    stored: int
    duplicates: int
    conflicts: int
    queued: int
    rejected: list[Rejected]


async def post_message(call: Call[Any]) -> web.Response:
    """Takes one event in a chat envelope, as plugin CI sends it.

    The parameters `branch`, `commit`, `job` and `commit_time` fill in what the event lacks.
    """
    raw = b""
    try:
        raw = as_utf8(await call.services.bodies.read(call.request))
        try:
            given = address_fields(call.request)
        except Refused as refusal:
            await _count(call, refusal, raw)
            return error_reply(refusal, 400)
        entry = _permitted(with_fields(parse_enveloped(raw), given), call.grant)
    except Refused as refusal:
        await turn_away(call, refusal, raw)
    verdicts = await call.services.gateway.take([entry], [])
    return json_reply(Status(verdicts[0]), await call.services.status_of(verdicts))


async def post_events(call: Call[Any]) -> web.Response:
    """Takes one event, an array, or one a line; plain or gzip. A bad one harms no other."""
    return await _take_many(call, parse_event)


async def post_records(call: Call[Any]) -> web.Response:
    """Takes records of any kind, as an export holds them."""
    return await _take_many(call, parse_record)


async def _take_many(call: Call[Any], parse: Callable[[bytes, bool], Entry]) -> web.Response:
    spooled = SPOOLED_HEADER in call.request.headers
    try:
        body = await call.services.bodies.read(call.request)
        entries, rejects = await screen(
            body, lambda raw: _permitted(parse(raw, spooled), call.grant)
        )
    except Refused as refusal:
        await turn_away(call, refusal)
    verdicts = await call.services.gateway.take(entries, _owned(rejects.values(), call.grant))
    status = await call.services.status_of(verdicts)
    count = verdicts.count
    rejected = [Rejected(index, r.code, r.field, r.message) for index, r in rejects.items()]
    counts = Counts(
        count("stored"), count("duplicate"), count("conflict"), count("queued"), rejected
    )
    return json_reply(counts, 422 if rejected else status)


def _permitted(entry: Entry, grant: Grant) -> Entry:
    if grant.repos is not None:
        if isinstance(entry, ParsedEvent):
            grant.require(entry.event.repo)
        else:
            grant.require(entry.body.repo if isinstance(entry.body, Catalog | Retraction) else None)
        entry.received_at = None  # Only the server's own people may say when something arrived.
    return entry


def _owned(rejects: Iterable[Reject], grant: Grant) -> list[Reject]:
    """One repo's CI may not add to another's count of rejects. `forbidden` counts for no repo."""
    return [
        each if each.code == "forbidden" or grant.covers(each.repo) else replace(each, repo=None)
        for each in rejects
    ]


async def turn_away(call: Call[Any], refusal: Refused, raw: bytes = b"") -> NoReturn:
    """Tells the sender once the reject is counted. While it cannot be, the answer is 503."""
    if refusal.code != "unavailable":
        await _count(call, refusal, raw)
    raise refusal


async def _count(call: Call[Any], refusal: Refused, raw: bytes) -> None:
    await call.services.gateway.take([], _owned([reject_of(refusal, raw)], call.grant))


ROUTES = [
    # The client that posts here drops its batch on any error, so a stray parameter is none.
    Route("POST", MESSAGES_PATH, post_message, query=None, body=Envelope, reply=Status),
    Route("POST", "events", post_events, body=Event | list[Event], reply=Counts),
    Route("POST", "records", post_records, body=Record | list[Record], reply=Counts),
]
