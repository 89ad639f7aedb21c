"""Sends a batch over HTTP, and believes only a reply that accounts for every line of it."""

from collections.abc import Sequence

import msgspec

from floor_contract.addresses import API_PREFIX
from floor_contract.errors import FloorError, Refused
from floor_emitter.address import Address
from floor_emitter.receipt import Line, Receipt, Rejection, Route
from floor_emitter.transport import floor_http


class _Rejected(msgspec.Struct):
    index: int
    code: str
    message: str
    field: str | None = None


class _Answer(msgspec.Struct):
    stored: int
    duplicates: int
    conflicts: int
    queued: int
    rejected: list[_Rejected]


def post(
    address: Address,
    route: Route,
    lines: Sequence[Line],
    timeout: float,
    headers: dict[str, str] | None,
) -> Receipt:
    body = b"".join(line.raw + b"\n" for line in lines)
    reply = floor_http.request(
        address, "POST", f"{API_PREFIX}/{route}", body, timeout, headers=headers
    )
    receipt = _confirmed(reply.body, lines)
    if receipt is not None and reply.status in (200, 202, 403, 422):
        return receipt
    failure = reply.failure()
    if len(lines) == 1 or not is_too_large(failure):
        raise failure
    # A proxy on the way may take less than the floor does.
    half = len(lines) // 2
    try:
        first = post(address, route, lines[:half], timeout, headers)
    except Refused as refusal:
        if is_too_large(refusal):  # One line that never fits must not hold back those after it.
            post(address, route, lines[half:], timeout, headers)
        raise
    return first + post(address, route, lines[half:], timeout, headers)


def is_too_large(failure: FloorError) -> bool:
    """Such a failure is the batch's own, and says nothing about the next one."""
    return isinstance(failure, Refused) and failure.code == "too-large"


def _confirmed(body: object, lines: Sequence[Line]) -> Receipt | None:
    try:
        answer = msgspec.convert(body, _Answer)
    except msgspec.ValidationError:
        return None
    counts = (answer.stored, answer.duplicates, answer.conflicts, answer.queued)
    if min(counts) < 0 or sum(counts) + len(answer.rejected) != len(lines):
        return None
    if not all(0 <= entry.index < len(lines) for entry in answer.rejected):
        return None
    return Receipt(
        stored=answer.stored,
        duplicates=answer.duplicates,
        conflicts=answer.conflicts,
        queued=answer.queued,
        rejected=tuple(
            Rejection(lines[entry.index].origin, entry.code, entry.field, entry.message)
            for entry in answer.rejected
        ),
    )
