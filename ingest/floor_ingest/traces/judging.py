"""A worker's job: judges each call in an export, within a limit of time."""

import json
import re
import signal
from collections import Counter
from contextlib import suppress
from hashlib import blake2b
from time import process_time
from typing import Any, NoReturn

from opentelemetry.proto.trace.v1.trace_pb2 import Span

from floor_contract.calls.limits import CHECK_SECONDS, Unchecked
from floor_contract.calls.names import LONGEST_NAME
from floor_contract.errors import Refused
from floor_contract.limits import MAX_BODY_EVENTS, MAX_NAME
from floor_contract.times import now
from floor_ingest.traces.checking import NotShown, Tool, offer_of
from floor_ingest.traces.conventions import Shown, is_agents, shown_by
from floor_ingest.traces.findings import BadSpan, Fault, Findings, JudgedCall, JudgedSpan
from floor_ingest.traces.otlp import spans_in, value_of
from floor_store.traces import SpanCounts

_EXPORT_SECONDS = 6  # With one more span, that is under the 10 after which an exporter gives up.
_TOO_SLOW = "checking a call takes too long; look for a pattern or a schema that nests choices"
_RAISE_THE_LIMIT = "a higher OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
_UNKNOWN = Fault("hallucination", "unknown-tool", "it called a tool that was not on offer")
_READ = ("gen_ai.", "llm.model_name", "llm.tools.", "llm.output_messages.", "openinference.")


class _Overtime(BaseException):
    """No `except` for bad data may swallow this."""


def judge(body: bytes, is_json: bool) -> Findings:
    """Raises `Refused` for the body as a whole."""
    signal.signal(signal.SIGPROF, _stop)
    found, size, ends = Findings([], Counter(), {}), 0, process_time() + _EXPORT_SECONDS
    slow: set[Tool] = set()
    for service, span in spans_in(body, is_json):
        try:
            if process_time() > ends:
                raise BadSpan("the spans before it took all the time that an export may have")
            size += _note(found, service, span, slow)
        except BadSpan as bad:
            found.bad[service, str(bad)] += 1
            size += 1
        if size > MAX_BODY_EVENTS:
            message = f"an export may hold {MAX_BODY_EVENTS:,} calls at most; send smaller batches"
            raise Refused("too-large", message)
    return found


def _note(found: Findings, service: str, span: Span | None, slow: set[Tool]) -> int:
    """Gives how much the span counts towards the limit of an export."""
    if span is None:
        raise BadSpan("it is not a span as OTLP's JSON defines one")
    attributes = {a.key: value_of(a.value) for a in span.attributes if a.key.startswith(_READ)}
    try:
        signal.setitimer(signal.ITIMER_PROF, 1.5 * CHECK_SECONDS)  # For what no other limit ends.
        try:
            if (shown := shown_by(attributes)) is None:
                return 0
            if span.dropped_attributes_count:  # Any tool or call may be among them.
                shown = shown._replace(tools=[], calls=None, setting=_RAISE_THE_LIMIT)
            calls = _judged(span, shown, slow)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (_Overtime, RecursionError):
        raise BadSpan(_TOO_SLOW) from None
    counts = found.counts.setdefault(service, SpanCounts())
    if calls is None:
        # No setting would help a request that failed, or a chat that had no tools.
        is_hopeless = span.status.code == span.status.STATUS_CODE_ERROR or shown.calls == []
        lack = () if is_hopeless else (None, now(), now(), shown.setting)
        counts.add(SpanCounts(0, 1, *lack))
        return 1
    counts.add(SpanCounts(judged=int(bool(calls)), shown_at=now()))
    if calls:
        ids = span.span_id.hex(), span.parent_span_id.hex()
        times = span.start_time_unix_nano // 1_000, span.end_time_unix_nano // 1_000
        offered, model = offer_of(tuple(shown.tools)).number, shown.model[:MAX_NAME]
        found.spans.append(
            JudgedSpan(service, model, *ids, is_agents(attributes), *times, offered, calls)
        )
    return len(calls)


def _judged(span: Span, shown: Shown, slow: set[Tool]) -> list[JudgedCall] | None:
    """None if the span does not show enough. `slow` has the tools that took too long before."""
    if not shown.tools or shown.calls is None:
        return None
    if shown.calls and not (len(span.span_id) == 8 and span.start_time_unix_nano):
        raise BadSpan("it needs a span id of 8 bytes, and a start time")
    calls = []
    tools = offer_of(tuple(shown.tools)).tools if shown.calls else {}
    for call in shown.calls:
        name, arguments = str(call.get("name") or ""), call.get("arguments")
        fault: Fault | None = _UNKNOWN
        if tool := tools.get(name):
            if tool in slow:
                raise BadSpan(_TOO_SLOW)
            try:
                fault = tool.fault_of(arguments)
            except NotShown:
                return None
            except (Unchecked, _Overtime):
                slow.add(tool)
                raise BadSpan(_TOO_SLOW) from None
        else:  # A garbled name can run on into the arguments.
            name = re.split("[^A-Za-z0-9_./-]", name[:LONGEST_NAME])[0]
        calls.append(JudgedCall(name[:MAX_NAME], fault, _fingerprint(span, call, arguments)))
    return calls


def _fingerprint(span: Span, call: dict[str, Any], arguments: Any) -> bytes:
    with suppress(TypeError, ValueError, RecursionError):
        arguments = json.loads(arguments)
    text = json.dumps([span.trace_id.hex(), call.get("id"), call.get("name"), arguments])
    return blake2b(text.encode(), digest_size=16).digest()


def _stop(*_: object) -> NoReturn:
    raise _Overtime
