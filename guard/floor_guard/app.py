"""Admits a request as a floor would, by its origin, its host name and its token, and relays it."""

from aiohttp import web

from floor_api.http.access import Access
from floor_api.http.replies import STATUS
from floor_contract.errors import Refused
from floor_guard.relay import Guard, Relay, error_of

_ORIGIN = web.RequestKey("origin", str)
_GRACE_SECONDS = 2


def make_runner(guard: Guard, access: Access) -> web.AppRunner:
    async def admit(request: web.Request) -> web.StreamResponse:
        try:
            if origin := access.cors_origin(request.headers):
                request[_ORIGIN] = origin
                if request.method == "OPTIONS":
                    return _preflight(request)
            access.grant(request.headers, "write")
        except Refused as refusal:
            body = error_of(refusal.message, refusal.code)
            return web.json_response(body, status=STATUS[refusal.code])
        return await Relay(guard, request).run()

    app = web.Application()
    app.router.add_route("*", r"/{rest:[\s\S]*}", admit)
    app.on_response_prepare.append(_name_the_origin)
    return web.AppRunner(
        app,
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,  # So a client that leaves ends its request upstream.
        shutdown_timeout=_GRACE_SECONDS,
    )


def _preflight(request: web.Request) -> web.Response:
    headers = {
        "Access-Control-Allow-Methods": request.headers.get("Access-Control-Request-Method", ""),
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
    }
    return web.Response(status=204, headers=headers)


async def _name_the_origin(request: web.Request, reply: web.StreamResponse) -> None:
    """Which pages may read a reply is the guard's to say, not the model server's."""
    reply.headers.popall("Access-Control-Allow-Origin", None)
    if origin := request.get(_ORIGIN):
        reply.headers["Access-Control-Allow-Origin"] = origin
        reply.headers.add("Vary", "Origin")
