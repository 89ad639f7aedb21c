"""What a route is. One definition gives its handler, its checks and its entry in OpenAPI."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from aiohttp import web
from msgspec import Struct

from floor_api.http.access import Grant
from floor_api.http.replies import JSON, encode, tagged_reply
from floor_api.reader import EVERY_REPO
from floor_api.services import Services
from floor_contract.addresses import API_PREFIX
from floor_contract.errors import Refused
from floor_contract.json.shapes import shaped, shown
from floor_contract.json.values import load_object
from floor_contract.limits import MAX_RECORD_BYTES
from floor_contract.text import as_utf8, storable
from floor_store.database import Connection

Query = TypeVar("Query", bound=Struct)
T = TypeVar("T")


class NoQuery(Struct):
    pass


@dataclass(slots=True)
class Call(Generic[Query]):
    """One request that may go ahead. `query` holds its path and query parameters, checked."""

    services: Services
    request: web.Request
    grant: Grant
    query: Query

    async def body(self, shape: type[T]) -> T:
        raw = await self.services.bodies.read(self.request)
        if len(raw) > MAX_RECORD_BYTES:  # It is to become one record, and is slow to decode.
            raise Refused("too-large", f"this body may be {MAX_RECORD_BYTES:,} bytes at most")
        return shaped(load_object(as_utf8(raw).strip() or b"{}", "the body"), shape)


@dataclass(frozen=True)
class Route:
    """A `path` without a leading slash is under the API's prefix."""

    method: Literal["GET", "POST", "PUT"]
    path: str
    handler: Callable[[Call[Any]], Awaitable[web.StreamResponse]]
    query: type[Struct] | None = NoQuery  # None takes any parameters, and reads none.
    body: object = None
    reply: object = None
    media_type: str = JSON
    open: bool = False  # It needs no token, whatever the server's settings.
    badge: bool = False  # It needs one only where a read token is set.
    summary: str = ""
    # Where a protocol has its own form of error: its type, and what gives its body and media type.
    error: tuple[type, Callable[[web.Request, Refused], tuple[bytes, str]]] | None = None

    @property
    def full_path(self) -> str:
        return self.path if self.path.startswith("/") else f"{API_PREFIX}/{self.path}"

    @property
    def description(self) -> str:
        return self.summary or inspect.getdoc(self.handler) or ""

    def parse_query(self, request: web.Request) -> Struct:
        if self.query is None:
            return NoQuery()
        given = dict(request.match_info)
        for name, value in request.query.items():
            if name not in self.query.__struct_fields__ or name in request.match_info:
                known = [n for n in self.query.__struct_fields__ if n not in request.match_info]
                message = f"there is no parameter {shown(name)} here; it takes "
                raise Refused(
                    "invalid", message + (", ".join(known) or "none"), storable(name[:60])
                )
            if name in given:
                raise Refused("invalid", f"{name} is given twice; give it once", name)
            given[name] = value
        query = shaped(given, self.query, from_text=True)
        for name in given:
            if getattr(query, name) is None:  # msgspec reads the word "null" as nothing.
                raise Refused("invalid", f"{name} cannot be null; leave it out", name)
        return query


def view(
    path: str, read: Callable[[Connection, Any], Awaitable[Struct]], *, of_facts: bool = False
) -> Route:
    """A route that answers with a view. Its `query` and reply types come from its signature.

    One `of_facts` reads no rollup and no judgement, and so need not wait for them.
    """

    async def handler(call: Call[Any]) -> web.StreamResponse:
        return await answer(
            call, lambda connection: read(connection, call.query), of_facts=of_facts
        )

    return described(path, handler, read)


def described(
    path: str,
    handler: Callable[[Call[Any]], Awaitable[web.StreamResponse]],
    read: Callable[..., Awaitable[Struct]],
) -> Route:
    """A GET route with a handler of its own, whose parameters and reply are those of `read`."""
    hints = get_type_hints(read)
    summary = inspect.getdoc(read) or ""
    return Route("GET", path, handler, hints["query"], reply=hints["return"], summary=summary)


async def answer(
    call: Call[Any],
    read: Callable[[Connection], Awaitable[Struct]],
    *also: object,
    of_facts: bool = False,
) -> web.Response:
    """Replies with a view, or with 304. `also` is what it depends on besides the URL and log."""

    async def encoded(connection: Connection) -> bytes:
        return encode(await read(connection))

    repo = None if of_facts else getattr(call.query, "repo", None) or EVERY_REPO
    tagged = await call.services.reader.answer((call.request.raw_path, *also), encoded, repo)
    return tagged_reply(call.request, tagged)
