"""Puts the routes behind what every request passes through: origin, token, limits and errors."""

import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

import structlog
from aiohttp import web

from floor_api.http.access import READING, Access, Use
from floor_api.http.openapi import document_routes
from floor_api.http.replies import error_reply
from floor_api.http.route import Call, Route
from floor_api.routes import (
    dashboard,
    deciding,
    monitoring,
    reading,
    reports,
    sending,
    streaming,
    traces,
)
from floor_api.services import Services
from floor_contract.errors import Refused
from floor_store.database import DatabaseAway

API_ROUTES = [
    *sending.ROUTES,
    *traces.ROUTES,
    *reading.ROUTES,
    *streaming.ROUTES,
    *deciding.ROUTES,
    *reports.ROUTES,
    *monitoring.ROUTES,
]

_MOST_REQUESTS = 1_024
_ORIGIN = web.RequestKey("origin", str)
_SAFE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Vary": "Origin",
}
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, POST, PUT",
    "Access-Control-Allow-Headers": (
        "Authorization, Content-Type, Content-Encoding, If-None-Match, Last-Event-ID"
    ),
    "Access-Control-Max-Age": "600",
}

log = structlog.get_logger()

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def make_runner(
    services: Services, access: Access, *, monitoring_only: bool = False
) -> web.AppRunner:
    routes = [*API_ROUTES, *document_routes(API_ROUTES), *dashboard.file_routes()]
    door = _Door(services, access)
    app = web.Application()
    paths: defaultdict[str, dict[str, Handler]] = defaultdict(dict)
    for route in monitoring.ROUTES if monitoring_only else routes:
        for method in ("GET", "HEAD") if route.method == "GET" else (route.method,):
            paths[route.full_path][method] = door.handler_for(route)
    for path, handlers in paths.items():
        # aiohttp's own pattern for a parameter would miss a name with a brace in it.
        resource = app.router.add_resource(re.sub(r"{(\w+)}", r"{\1:[^/]+}", path))
        for method, handler in [*handlers.items(), ("*", door.unrouted(list(handlers)))]:
            resource.add_route(method, handler)
    app.router.add_route("*", r"/{rest:[\s\S]*}", door.unrouted([]))
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(door.end_streams)
    return web.AppRunner(
        app,
        access_log=None,
        auto_decompress=False,  # `Bodies` unpacks, and counts as it goes.
        max_line_size=65_536,  # The longest names fit in a query, percent-encoded.
        shutdown_timeout=10,
    )


class _Door:
    def __init__(self, services: Services, access: Access) -> None:
        self._services = services
        self._access = access
        self._requests = 0

    def handler_for(self, route: Route) -> Handler:
        path = route.full_path

        async def handler(request: web.Request) -> web.StreamResponse:
            def refuse(refusal: Refused, status: int | None = None) -> web.Response:
                reply = error_reply(refusal, status)
                if route.error:
                    reply.body, reply.headers["Content-Type"] = route.error[1](request, refusal)
                return reply

            started = time.perf_counter()
            self._requests += 1
            try:
                reply = await self._admit(route, request)
            except Refused as refusal:
                reply = refuse(refusal)
            except DatabaseAway as away:
                reply = refuse(Refused("unavailable", f"{away}; try again later"))
            except ConnectionError:
                reply = refuse(Refused("malformed", "the connection ended early"))
            except Exception:
                log.exception("a request failed", route=path)
                reply = refuse(Refused("unavailable", "the server failed; see its log"), 500)
            finally:
                self._requests -= 1
            if reply.status in (401, 403) and route.method != "GET":
                self._services.monitor.refused += 1
            seconds = time.perf_counter() - started
            self._services.metrics.observe(route.method, path, reply.status, seconds)
            return reply

        return handler

    async def _admit(self, route: Route, request: web.Request) -> web.StreamResponse:
        self._note_origin(request)
        writes = route.method != "GET"
        use: Use = "write" if writes else "badge" if route.badge else "read"
        grant = READING if route.open else self._access.grant(request.headers, use)
        if self._requests > _MOST_REQUESTS and route not in monitoring.ROUTES:
            raise Refused("unavailable", "the server has too many requests at once; try again")
        try:
            call = Call(self._services, request, grant, route.parse_query(request))
            if not writes:
                return await route.handler(call)
        except Refused as refusal:
            return error_reply(refusal, 400 if refusal.code == "invalid" else None)
        try:
            return await route.handler(call)
        finally:
            self._services.bodies.release(request)

    def unrouted(self, methods: list[str]) -> Handler:
        """Answers for a path that takes only these methods, or none."""

        async def handler(request: web.Request) -> web.StreamResponse:
            try:
                self._note_origin(request)
            except Refused as refusal:
                return error_reply(refusal)
            if not methods:
                return error_reply(Refused("not-found", "no such route; /openapi.json lists them"))
            if request.method == "OPTIONS" and _ORIGIN in request:
                return web.Response(status=204, headers=_PREFLIGHT_HEADERS)
            allowed = ", ".join(sorted(methods))
            reply = error_reply(Refused("invalid", f"this route takes {allowed}"), 405)
            reply.headers["Allow"] = allowed
            return reply

        return handler

    async def end_streams(self, _: web.Application) -> None:
        """An open stream would hold up shutdown. Other requests get to finish."""
        for task in self._services.streams:
            task.cancel()

    def _note_origin(self, request: web.Request) -> None:
        if origin := self._access.cors_origin(request.headers):
            request[_ORIGIN] = origin


async def _add_headers(request: web.Request, reply: web.StreamResponse) -> None:
    reply.headers.update(_SAFE_HEADERS)
    if origin := request.get(_ORIGIN):
        reply.headers["Access-Control-Allow-Origin"] = origin
        reply.headers["Access-Control-Expose-Headers"] = "ETag, Retry-After, Granite-Floor-Lag"
