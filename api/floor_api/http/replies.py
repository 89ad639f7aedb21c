"""JSON replies, errors among them."""

from hashlib import blake2b
from typing import NamedTuple

import msgspec
from aiohttp import web
from msgspec import Struct

from floor_contract.errors import Code, Refused

LAG = "Granite-Floor-Lag"
JSON = "application/json"
NDJSON = "application/x-ndjson"

STATUS: dict[Code, int] = {
    "malformed": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not-found": 404,
    "conflict": 409,
    "too-large": 413,
    "unavailable": 503,
}

encode = msgspec.json.Encoder().encode


class Problem(Struct):
    code: Code
    message: str
    field: str | None


class Error(Struct):
    error: Problem


class Tagged(NamedTuple):
    """A body and its ETag, which is a hash: it changes only when the answer does."""

    body: bytes
    etag: str
    lag: int = 0  # How many records it lacks, because the projections are stuck.

    @classmethod
    def of(cls, body: bytes) -> "Tagged":
        return cls(body, f'"{blake2b(body, digest_size=16).hexdigest()}"')


def json_reply(value: object, status: int = 200) -> web.Response:
    return web.Response(body=encode(value), status=status, content_type=JSON)


def tagged_reply(request: web.Request, tagged: Tagged, content_type: str = JSON) -> web.Response:
    headers = {"ETag": tagged.etag, "Cache-Control": "no-cache"}
    if tagged.lag:
        headers[LAG] = str(tagged.lag)
    known = request.headers.get("If-None-Match")
    if known and (tagged.etag in known or known == "*"):
        return web.Response(status=304, headers=headers)
    return web.Response(body=tagged.body, headers=headers | {"Content-Type": content_type})


def error_reply(refusal: Refused, status: int | None = None) -> web.Response:
    error = Error(Problem(refusal.code, refusal.message, refusal.field))
    reply = json_reply(error, status or STATUS.get(refusal.code, 422))
    if refusal.code == "unavailable":
        reply.headers["Retry-After"] = "1"
    elif refusal.code == "unauthorized":
        reply.headers["WWW-Authenticate"] = "Bearer"
    return reply
