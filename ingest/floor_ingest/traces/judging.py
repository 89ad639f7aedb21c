"""A worker's job: judges each call in an export, within a limit of time."""

import signal
from collections import Counter
from time import process_time
from typing import NoReturn

from opentelemetry.proto.trace.v1.trace_pb2 import Span

from floor_contract.calls.limits import CHECK_SECONDS, Unchecked
from floor_contract.errors import Refused
from floor_contract.limits import MAX_BODY_EVENTS, MAX_NAME
from floor_contract.times import now
from floor_ingest.traces.checking import NOT_JSON, UNKNOWN, NotShown, Tool, offer_of
from floor_ingest.traces.conventions import LOST, READ, Shown, is_agents, reply_id, shown_by
from floor_ingest.traces.findings import CUT, BadSpan, Fault, Findings, JudgedSpan
from floor_ingest.traces.otlp import spans_in, value_of
from floor_ingest.traces.sighting import family_of, hashed, sighted
from floor_store.traces import SpanCounts

_EXPORT_SECONDS = 6  # With one more span, that is under the 10 after which an exporter gives up.
_TOO_SLOW = "checking a call takes too long; look for a pattern or a schema that nests choices"
_RAISE_THE_LIMIT = "a higher OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"


class _Overtime(BaseException):
    """No `except` for bad data may swallow this."""


def judge(body: bytes, is_json: bool) -> Findings:
    """Raises `Refused` for the body as a whole."""
    signal.signal(signal.SIGPROF, _stop)
    found, size, ends = Findings([], Counter(), {}), 0, process_time() + _EXPORT_SECONDS
    slow: set[Tool] = set()
    for service, scope, span in spans_in(body, is_json):
        try:
            if process_time() > ends:
                raise BadSpan("the spans before it took all the time that an export may have")
            size += _note(found, service, scope, span, slow)
        except BadSpan as bad:
            found.bad[service, str(bad)] += 1
            size += 1
        if size > MAX_BODY_EVENTS:
            message = f"an export may hold {MAX_BODY_EVENTS:,} calls at most; send smaller batches"
            raise Refused("too-large", message)
    return found


def _note(found: Findings, service: str, scope: str, span: Span | None, slow: set[Tool]) -> int:
    """Gives how much the span counts towards the limit of an export."""
    if span is None:
        raise BadSpan("it is not a span as OTLP's JSON defines one")
    attributes = {a.key: value_of(a.value) for a in span.attributes if a.key.startswith(READ)}
    try:
        signal.setitimer(signal.ITIMER_PROF, 1.5 * CHECK_SECONDS)  # For what no other limit ends.
        try:
            if (shown := shown_by(attributes, scope)) is None:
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
        agents = is_agents(attributes)
        seen = {
            "service": service,
            "trace": span.trace_id[:16].hex(),
            "span": span.span_id.hex(),
            "parent": span.parent_span_id[:8].hex(),
            "start": span.start_time_unix_nano // 1_000,
            "end": span.end_time_unix_nano // 1_000,
            "witness": hashed(scope, agents),
            "reply": (reply := reply_id(attributes)) and hashed(reply),
            "family": family_of(shown.model),
        }
        judged = [sighted(*call, seen) for call in calls]
        offered = offer_of(tuple(shown.tools)).number
        found.spans.append(JudgedSpan(shown.model[:MAX_NAME], agents, offered, judged))
    return len(calls)


def _judged(
    span: Span, shown: Shown, slow: set[Tool]
) -> list[tuple[str, str, Fault | None]] | None:
    """Each call's id, name and fault, or None if the span does not show enough.

    `slow` has the tools that took too long before.
    """
    if not shown.tools or shown.calls is None:
        return None
    if shown.calls and not (len(span.span_id) == 8 and span.start_time_unix_nano):
        raise BadSpan("it needs a span id of 8 bytes, and a start time")
    calls = []
    tools = offer_of(tuple(shown.tools)).tools if shown.calls else {}
    for call in shown.calls:
        name, arguments = str(call.get("name") or ""), call.get("arguments")
        fault: Fault | None = UNKNOWN
        if call is LOST:
            name, fault = "".join(tools) if len(tools) == 1 else "", NOT_JSON
        elif tool := tools.get(name):
            if tool in slow:
                raise BadSpan(_TOO_SLOW)
            try:
                fault = tool.fault_of(arguments)
            except NotShown:
                return None
            except (Unchecked, _Overtime):
                slow.add(tool)
                raise BadSpan(_TOO_SLOW) from None
            if fault is NOT_JSON and _is_cut(str(arguments), span):
                raise BadSpan(CUT)
        calls.append((str(call.get("id") or ""), name, fault))
    return calls


def _is_cut(arguments: str, span: Span) -> bool:
    """A limit on length leaves no longer text, and either cuts a second or is a round number."""
    texts = [each.value.string_value for each in span.attributes]
    for encoding, width in (("utf-32-le", 4), ("utf-16-le", 2)):  # As Python and JavaScript count.
        own, *lengths = (len(t.encode(encoding, "replace")) // width for t in [arguments, *texts])
        if own == max(lengths) and (lengths.count(own) > 1 or own % 100 == 0 or own % 128 == 0):
            return True
    return False


def _stop(*_: object) -> NoReturn:
    raise _Overtime
