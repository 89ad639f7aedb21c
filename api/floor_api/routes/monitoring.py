"""The routes for monitoring, which every role serves."""

from typing import Any

from aiohttp import web
from msgspec import Struct
from prometheus_client import CONTENT_TYPE_LATEST

from floor_api.health import Health
from floor_api.http.replies import Tagged, encode, json_reply, tagged_reply
from floor_api.http.route import Call, Route
from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_projections.rules.notices import Notices, foremost
from floor_projections.views.queries import Limit


class Ready(Struct):
    status: str = "ok"


async def health(call: Call[Any]) -> web.Response:
    """The counters, and how each part is doing. Always 200 while the process lives."""
    return tagged_reply(call.request, Tagged.of(encode(await call.services.monitor.check())))


async def healthz(call: Call[Any]) -> web.Response:
    """200 while the database answers, and 503 while it does not."""
    await call.services.reader.stamp()
    return json_reply(Ready())


class NoticesQuery(Struct):
    repo: Name | None = None
    limit: Limit | None = None


async def notices(call: Call[NoticesQuery]) -> web.Response:
    """What needs a person now."""
    look = await call.services.board.look()
    if not (look.notices or look.health.database.connected):  # "None" would not be earned.
        raise Refused("unavailable", "PostgreSQL cannot be reached; try again later")
    found = [each for each in look.notices if call.query.repo in (None, each.repo)]
    shown = Notices(foremost(found, call.query.limit or len(found)), len(found))
    return tagged_reply(call.request, Tagged.of(encode(shown)))


async def metrics(call: Call[Any]) -> web.Response:
    """Prometheus metrics."""
    body = call.services.metrics.render(await call.services.board.look())
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


ROUTES = [
    Route("GET", "health", health, reply=Health),
    Route("GET", "notices", notices, NoticesQuery, reply=Notices),
    Route("GET", "/healthz", healthz, query=None, reply=Ready, open=True),
    Route("GET", "/metrics", metrics, query=None, media_type="text/plain"),
]
