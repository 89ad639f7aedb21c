"""A redaction erases an event's free text from the log."""

from typing import Annotated, Final

from msgspec import Meta, Struct

from floor_contract.records.record import Reason

REDACTION_KIND: Final = "granite-floor.redaction.v1"


class Redaction(Struct, frozen=True):
    """Names its event by `record_id`, which unlike a position holds on every server."""

    event_id: Annotated[str, Meta(pattern=r"^[0-9a-f]{48}$", max_length=48)]
    reason: Reason
