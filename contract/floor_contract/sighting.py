"""One span's view of a tool call, and whether two of them show the same call."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from floor_contract.event import Name
from floor_contract.event_parsing import ParsedEvent

Hex = Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,32}\Z")]
Time = Annotated[int, Meta(ge=0, lt=1 << 62)]

_AT_ONCE = 250_000  # Microseconds.


class Sighting(Struct, frozen=True, omit_defaults=True, gc=False):
    """The `sighting` of a `wild` event. Nothing in it derives from an argument's value."""

    service: Name
    trace: Hex
    span: Hex
    parent: Hex
    start: Time
    end: Time
    witness: Hex  # A hash of the instrumentation's name, and of whether the span is an agent's.
    grade: Hex  # A hash of the tool's name and the call's fault.
    call: Hex = ""  # A hash of the call's own id and the tool's name.
    is_unique: bool = False  # That id is more than a counter, such as `call_0`.
    reply: Hex = ""  # A hash of the id that the model server gave its reply.
    family: Hex = ""  # A hash of the first word of the model's name, which senders spell alike.


class _Sighted(Struct):
    sighting: Sighting


_decode = msgspec.json.Decoder(_Sighted).decode


def sighting_of(entry: object) -> Sighting | None:
    """A value of any other shape is the sender's own, and means nothing here."""
    if isinstance(entry, ParsedEvent) and entry.event.mode == "wild" and b'"sighting"' in entry.raw:
        with suppress(msgspec.DecodeError):
            return _decode(entry.raw).sighting
    return None


def is_repeat(later: Sighting, passed: bool, first: Sighting, is_same_repo: bool) -> bool:
    """Whether `later`, which `passed` or not, shows the call that `first` was counted for.

    One instrumentation shows a call once, so its spans are different calls even at one moment.
    A fail repeats only the same fail, so that no pass can hide it.
    """
    if first.span == later.span or _differ(first.call, later.call):
        return False
    has_its_id = later.is_unique and first.call == later.call
    has_its_reply = bool(later.reply) and first.reply == later.reply
    # Anyone can name a service, so it takes more than that to stand for another repo's call.
    is_known = has_its_id or has_its_reply or is_same_repo
    is_in_its_trace = bool(later.trace) and first.trace == later.trace
    if not (is_in_its_trace or (is_known and first.service == later.service)):
        return False
    is_nested = first.span == later.parent or first.parent == later.span
    is_second_view = is_nested or first.witness != later.witness
    if has_its_id and is_second_view:
        return passed or first.grade == later.grade
    # Where nothing ties the two, one long call must not stand for all that were made meanwhile.
    ends_with_it = abs(first.end - later.end) < _AT_ONCE and not _differ(first.family, later.family)
    return (
        (has_its_id or is_second_view)
        and (has_its_id or has_its_reply or is_in_its_trace or ends_with_it)
        and first.grade == later.grade
        and not _differ(first.reply, later.reply)
        and (is_nested or (first.start <= later.end and later.start <= first.end))
    )


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)
