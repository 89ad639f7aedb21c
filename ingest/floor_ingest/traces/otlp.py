"""Reads the spans of an OTLP export, from protobuf or JSON."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import DecodeError
from msgspec import Struct
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from floor_contract.errors import Refused
from floor_contract.limits import MAX_NAME
from floor_contract.text import storable

_IDS = {"traceId": "trace_id", "spanId": "span_id", "parentSpanId": "parent_span_id"}
_READ = ("attributes", "startTimeUnixNano", "endTimeUnixNano", "droppedAttributesCount", "status")
_UNREADABLE = (ParseError, ValueError, TypeError, AttributeError, SystemError, RecursionError)


class _Scope(Struct):
    scope: dict[str, Any] | None = None
    spans: list[Any] | None = None


class _Resource(Struct, rename="camel"):
    resource: dict[str, Any] | None = None
    scope_spans: list[_Scope] | None = None


class _Export(Struct, rename="camel"):
    resource_spans: list[_Resource] | None = None


def spans_in(body: bytes, is_json: bool) -> Iterator[tuple[str, str, Span | None]]:
    """Each span after its service's and its scope's name; None if unreadable. Raises `Refused`."""
    try:
        if is_json:
            yield from _from_json(body)
            return
        for part in ExportTraceServiceRequest.FromString(body).resource_spans:
            service = _service(part.resource)
            for scope in part.scope_spans:
                yield from ((service, scope.scope.name, span) for span in scope.spans)
    except (DecodeError, *_UNREADABLE):  # The libraries' own messages quote the body.
        form = "JSON" if is_json else "protobuf"
        message = f"the body is no OTLP trace export in {form}, or is nested too deep"
        raise Refused("malformed", message) from None


def value_of(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case "array_value":
            return list(map(value_of, value.array_value.values))
        case "kvlist_value":
            return {pair.key: value_of(pair.value) for pair in value.kvlist_value.values}
        case None | "bytes_value":
            return None
        case kind:
            return getattr(value, kind)


def _from_json(body: bytes) -> Iterator[tuple[str, str, Span | None]]:
    """Span by span, so that a bad one spares the rest."""
    data = json.loads(body)
    export = msgspec.convert(data, _Export)
    if data and "resourceSpans" not in data:  # Or a body meant for another route would get a 200.
        raise ValueError
    for part in export.resource_spans or ():
        service = _service(ParseDict(part.resource or {}, Resource(), ignore_unknown_fields=True))
        for scope in part.scope_spans or ():
            name = str((scope.scope or {}).get("name") or "")
            yield from ((service, name, _span(each)) for each in scope.spans or ())


def _span(data: Any) -> Span | None:
    with suppress(*_UNREADABLE):
        # OTLP writes ids in hex, where protobuf's own JSON has base64.
        ids: Any = {name: bytes.fromhex(data.get(key) or "") for key, name in _IDS.items()}
        read = {key: data.get(key) for key in _READ}
        return ParseDict(read, Span(**ids), ignore_unknown_fields=True)
    return None


def _service(resource: Resource) -> str:
    names = (each.value.string_value for each in resource.attributes if each.key == "service.name")
    return storable(next(names, "")[:MAX_NAME]) or "unknown_service"
