"""From bytes to what may enter the log and what is turned away.

It does no I/O, and waits only to let other tasks run.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

import msgspec

from floor_contract.envelope import is_envelope, open_envelope
from floor_contract.errors import Refused
from floor_contract.event_parsing import ParsedEvent, parse_event
from floor_contract.json.framing import split
from floor_contract.json.values import load, members
from floor_contract.limits import MAX_BODY_EVENTS, MAX_EVENT_BYTES, MAX_NAME
from floor_contract.records.parsing import Entry
from floor_contract.text import as_utf8, storable
from floor_store.deliveries import Reject
from floor_store.excerpts import EXCERPT_BYTES, excerpt_of, may_hold_a_prompt

Parser = Callable[[bytes], Entry]

_NEWLINE = ord("\n")
_SPLIT_IN_PLACE_BYTES = 16 * 1024
_TURN_SECONDS = 0.002  # Then other tasks get the event loop, so that a commit is not held up.
_REPO = re.compile(rb'\\?"repo\\?"\s*:\s*\\?"([^"\\]{1,256})\\?"')


def parse_enveloped(raw: bytes) -> ParsedEvent:
    return parse_event(open_envelope(raw))


async def screen_message(
    data: bytes, was_accepted: bool = False
) -> tuple[list[Entry], list[Reject]]:
    """A bus message: one event, one envelope, or several of them."""
    try:
        if _NEWLINE not in data:
            return [parse_event(data)], []
    except Refused:
        pass
    try:
        entries, rejects = await screen(data, lambda raw: _parse_either(raw, was_accepted))
    except Refused as refusal:
        return [], [reject_of(refusal, data)]
    return entries, list(rejects.values())


async def screen(body: bytes, parse: Parser) -> tuple[list[Entry], dict[int, Reject]]:
    """The valid entries, and the rejects by their index. Raises `Refused` for the whole body."""
    # Odd layouts are slow to split, and in a thread they hold up no other task.
    large = len(body) > _SPLIT_IN_PLACE_BYTES
    values = await asyncio.to_thread(values_in, body) if large else values_in(body)
    entries: list[Entry] = []
    rejects: dict[int, Reject] = {}
    turn_ends = monotonic() + _TURN_SECONDS
    for index, raw in enumerate(values):
        try:
            entries.append(parse(raw))
        except Refused as refusal:
            rejects[index] = reject_of(refusal, raw)
        if monotonic() > turn_ends:
            await asyncio.sleep(0)
            turn_ends = monotonic() + _TURN_SECONDS
    # A line break in a prompt cuts its event into pieces, which show no sign of being one.
    pieces = [reject for reject in rejects.values() if "event_kind" not in reject.excerpt]
    if pieces and may_hold_a_prompt(body):
        for piece in pieces:
            piece.excerpt = ""
    return entries, rejects


def values_in(body: bytes) -> list[bytes]:
    """The JSON values in a body, of which there must be some and not too many."""
    values = split(as_utf8(body), MAX_BODY_EVENTS)
    if len(values) > MAX_BODY_EVENTS:
        message = f"a body may hold {MAX_BODY_EVENTS:,} events at most; send them in several"
        raise Refused("too-large", message)
    if not values and body.strip()[:1] != b"[":
        raise Refused("malformed", "the body is empty; send one event, an array, or one a line")
    return values


def reject_of(refusal: Refused, raw: bytes = b"") -> Reject:
    """The reject to list, with the sender's repo and an excerpt where those can be had."""
    parts = _members(raw)
    inner = _unwrapped(raw, parts)
    fields = _fields(parts if inner is raw else _members(inner))
    repo = fields.get("repo")
    if not fields and (found := _REPO.search(inner[:EXCERPT_BYTES])):
        repo = found[1].decode(errors="replace")
    named = storable(repo) if isinstance(repo, str) and 0 < len(repo) <= MAX_NAME else None
    excerpt = excerpt_of(inner, ci=fields.get("mode") == "ci")
    return Reject(refusal.code, refusal.field, storable(refusal.message), named, excerpt)


def _parse_either(raw: bytes, was_accepted: bool) -> Entry:
    try:
        return parse_event(raw, was_accepted)
    except Refused:
        if is_envelope(raw):
            return parse_enveloped(raw)
        raise


def _members(raw: bytes) -> dict[str, bytes]:
    """None at all for what is no object, or too large to be worth reading."""
    try:
        return members(raw, "") if len(raw) <= 8 * MAX_EVENT_BYTES else {}
    except Refused:
        return {}


def _unwrapped(raw: bytes, parts: dict[str, bytes]) -> bytes:
    """The event inside an envelope or a record, if there is one."""
    if "record_kind" in parts:
        return parts.get("body", raw)
    if "content" in parts and "event_kind" not in parts:
        content = parts["content"]
        with suppress(Refused):
            return load(content).encode(errors="replace") if content[:1] == b'"' else content
    return raw


def _fields(parts: dict[str, bytes]) -> dict[str, object]:
    try:
        return {
            name: msgspec.json.decode(parts[name]) for name in ("repo", "mode") if name in parts
        }
    except (ValueError, RecursionError):
        return {}
