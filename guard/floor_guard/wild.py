"""Grades the calls that a client was given, as traces are graded. The result holds no value."""

import json
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from floor_contract.limits import MAX_NAME
from floor_contract.times import now
from floor_guard.chat import Chat, Json
from floor_guard.mending import Verdict
from floor_ingest.traces.checking import UNKNOWN, NotShown, Offer
from floor_ingest.traces.events import Aliases, events_of
from floor_ingest.traces.findings import Fault, JudgedSpan
from floor_ingest.traces.sighting import family_of, hashed, sighted
from floor_suites.repair.notations import calls_in
from floor_suites.repair.replies import Mended, listed
from floor_suites.runtimes import ToolCall

_IN_TEXT = Fault("silent-fail", "unparsed-call", "the call was left in the reply's text")
_TRACEPARENT = re.compile("[0-9a-f]{2}-([0-9a-f]{32})-([0-9a-f]{16})-")


class Arrival(NamedTuple):
    """What is known of a request before its reply."""

    repo: str
    time: int
    traceparent: str


class Graded(NamedTuple):
    """The calls of one choice, and each one's repairs."""

    span: JudgedSpan
    repairs: list[list[dict[str, str]]]

    def events(self, aliases: Aliases) -> Iterator[Json]:
        events = events_of(self.span, aliases, lambda repo: True)
        for event, repairs in zip(events, self.repairs, strict=True):
            passed = event["outcome"] == "pass"
            yield event | {
                "outcome_raw": "pass" if passed and not repairs else "fail",
                "outcome_post_repair": "pass" if passed else "unrepairable",
                "applied_repairs": repairs,
            }


def grade(verdict: Verdict, chat: Chat, completion: Json, arrival: Arrival) -> Graded:
    """Raises `Unchecked` and `BadSpan`. `completion` gives its id and model."""
    mended, model = verdict.mended, str(chat.model or completion.get("model") or "(unknown)")
    traced = _TRACEPARENT.match(arrival.traceparent)
    seen = {
        "service": arrival.repo,
        "trace": traced[1] if traced else "",
        "span": secrets.token_hex(8),
        "parent": traced[2] if traced else "",
        "start": arrival.time,
        "end": now(),
        "witness": hashed("guard"),
        "reply": hashed(completion["id"]) if completion.get("id") else "",
        "family": family_of(model),
    }
    # The ids as the host sees them, and so as its traces show them.
    ids = [entry.get("id") for entry in verdict.choice["message"].get("tool_calls") or ()]
    calls, repairs = [], []
    for number, call in enumerate(_calls_meant(mended)):
        fault = None if mended.is_well_formed else _fault_of(call, chat.offer)
        call_id = "" if call.from_text else str(ids[number] or "")
        # In text that is no JSON, what was taken for the name may be an argument's value.
        name = "" if fault is UNKNOWN and call.from_text and call.malformed else call.name
        calls.append(sighted(call_id, name, fault, seen))
        own = (each for each in mended.applied if each.call in (None, number))
        repairs.append(listed((each.rule_id, each.reason) for each in own))
    return Graded(JudgedSpan(model[:MAX_NAME], False, chat.offer.number, calls), repairs)


def _calls_meant(mended: Mended) -> Sequence[ToolCall]:
    """A call that stays in the text is a failure too, in whichever notation."""
    if mended.reply.calls:
        return mended.reply.calls
    return [replace(call, from_text=True) for call in calls_in(mended.reply.text)]


def _fault_of(call: ToolCall, offer: Offer) -> Fault | None:
    if (tool := offer.tools.get(call.name)) is None:
        return UNKNOWN
    if call.from_text:
        return _IN_TEXT
    try:
        return tool.fault_of(call.arguments if call.malformed else json.dumps(call.arguments))
    except NotShown:  # The tool has no schema, and so takes anything.
        return None
