"""The route that takes OpenTelemetry's spans, and answers in OTLP's own forms."""

from typing import Any

from aiohttp import web
from msgspec import Struct

from floor_api.http.replies import JSON, encode
from floor_api.http.route import Call, Route
from floor_api.routes.sending import turn_away
from floor_contract.errors import Refused

_PROTOBUF = "application/x-protobuf"


class RpcStatus(Struct):
    message: str


class PartialSuccess(Struct, rename="camel"):
    rejected_spans: str
    error_message: str


class Exported(Struct, rename="camel", omit_defaults=True):
    partial_success: PartialSuccess | None = None


async def post_traces(call: Call[Any]) -> web.Response:
    """Takes spans by OTLP/HTTP, as protobuf or JSON. Each tool call becomes a `wild` event."""
    request = call.request
    try:
        body = await call.services.bodies.read(request)
        rejects = await call.services.traces.take(body, _is_json(request), call.grant.covers)
    except Refused as refusal:
        await turn_away(call, refusal)
    await call.services.follower.make_room()
    why = "; ".join(dict.fromkeys(reject.message for reject in rejects))
    if _is_json(request):
        exported = Exported(PartialSuccess(str(len(rejects)), why) if rejects else None)
        return web.Response(body=encode(exported), content_type=JSON)
    partial = {"rejected_spans": len(rejects), "error_message": why} if rejects else None
    answer = _messages().ExportTraceServiceResponse(partial_success=partial)
    return web.Response(body=answer.SerializeToString(), content_type=_PROTOBUF)


def _as_status(request: web.Request, refusal: Refused) -> tuple[bytes, str]:
    """A `google.rpc.Status`, whose code OTLP does not use."""
    if _is_json(request):
        return encode(RpcStatus(refusal.message)), JSON
    # Its message is the string in field 2, as this one's is, so no further package is needed.
    status = _messages().ExportTracePartialSuccess(error_message=refusal.message)
    return status.SerializeToString(), _PROTOBUF


def _is_json(request: web.Request) -> bool:
    return request.content_type not in (_PROTOBUF, "application/protobuf")


def _messages() -> Any:
    from opentelemetry.proto.collector.trace.v1 import trace_service_pb2  # Only once it is used.

    return trace_service_pb2


ROUTES = [
    Route(
        "POST",
        "/v1/traces",
        post_traces,
        None,
        dict[str, Any],
        Exported,
        error=(RpcStatus, _as_status),
    )
]
