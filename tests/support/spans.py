"""Exports of spans, as OTLP's JSON, for tests and benchmarks to vary."""

import json
import os
import time

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

LAMP = {"properties": {"room": {"type": "string"}, "level": {"type": "integer"}}}
LAMP |= {"type": "object", "required": ["room"]}


def span(
    name="lamp_set", arguments='{"room": "hall"}', tools=None, more=(), call_id="call_1", **fields
):
    """A model's span by the GenAI convention. `tools` has each tool's schema by its name."""
    tools = [{"name": n, "parameters": s} for n, s in (tools or {"lamp_set": LAMP}).items()]
    parts = [{"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}]
    attributes = {
        "gen_ai.request.model": "tiny",
        "gen_ai.tool.definitions": json.dumps(tools),
        "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": parts}]),
    } | dict(more)
    start = time.time_ns()
    return {
        "traceId": os.urandom(16).hex(),
        "spanId": os.urandom(8).hex(),
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + 25_000_000),
        "attributes": _pairs(attributes),
    } | fields


def export(*spans, service="lamp-host", scope=""):
    resource = {"attributes": _pairs({"service.name": service})}
    scoped = {"scope": {"name": scope}, "spans": list(spans)}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [scoped]}]}


def as_protobuf(export):
    request = ParseDict(export, ExportTraceServiceRequest())
    given = export["resourceSpans"][0]["scopeSpans"][0]["spans"]
    for made, each in zip(request.resource_spans[0].scope_spans[0].spans, given, strict=True):
        made.trace_id, made.span_id = bytes.fromhex(each["traceId"]), bytes.fromhex(each["spanId"])
    return request.SerializeToString()


def _pairs(values):
    return [{"key": key, "value": _value(v)} for key, v in values.items() if v is not None]


def _value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(_value, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}
