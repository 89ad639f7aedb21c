"""How the gateway writes a delivery onto the bus, and how the consumer reads any message."""

import re

import msgspec

from floor_contract.addresses import SPOOLED_HEADER
from floor_contract.errors import Refused
from floor_contract.records.record import one_line
from floor_contract.text import storable
from floor_ingest.screening import reject_of, screen_message
from floor_store.deliveries import Delivery, Receipt, Reject

# The gateway's own receipt goes along. If its append did commit, though no reply came, the copy
# on the bus is then not counted as a duplicate.
_RECEIPT = "Floor-Receipt"
_HOLDS = "Floor-Holds"
_RECEIPT_FORM = re.compile(r"(gateway-[0-9a-f]{16}):([0-9]{1,15})")

_decode_rejects = msgspec.json.Decoder(list[Reject]).decode


def to_message(delivery: Delivery) -> tuple[bytes, dict[str, str]]:
    """The gateway's deliveries hold events or rejects, never both."""
    assert delivery.receipt
    headers = {_RECEIPT: "{}:{}".format(*delivery.receipt)}
    if delivery.rejects:
        return msgspec.json.encode(delivery.rejects), headers | {_HOLDS: "rejects"}
    return b"\n".join(one_line(entry.raw) for entry in delivery.entries), headers


async def from_message(
    data: bytes, headers: dict[str, str] | None, receipt: Receipt
) -> list[Delivery]:
    """`receipt` is the stream's own for this message. It is noted beside a gateway's."""
    found = _RECEIPT_FORM.fullmatch(headers.get(_RECEIPT, "")) if headers else None
    if not headers or not found:
        spooled = SPOOLED_HEADER in (headers or ())
        return [Delivery("nats", receipt, *await screen_message(data, spooled))]
    held = ([], _rejects_in(data)) if _HOLDS in headers else await screen_message(data, True)
    return [Delivery("http", (found[1], int(found[2])), *held), Delivery("nats", receipt, [], [])]


def _rejects_in(data: bytes) -> list[Reject]:
    """Anyone on the bus can set a header, so nothing here may be able to break an append."""
    try:
        rejects = _decode_rejects(data)
    except (ValueError, RecursionError):
        return [reject_of(Refused("malformed", f"{_HOLDS} is the gateway's header; leave it out"))]
    return [
        Reject(
            each.code,
            each.field and storable(each.field),
            storable(each.message),
            each.repo and storable(each.repo[:256]),
            storable(each.excerpt),
        )
        for each in rejects
    ]
