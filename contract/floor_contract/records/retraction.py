"""A retraction takes a run out of the figures, and a restoration puts it back."""

from typing import Final

from msgspec import Struct

from floor_contract.event import Name
from floor_contract.records.record import Reason

RETRACTION_KIND: Final = "granite-floor.retraction.v1"
RESTORATION_KIND: Final = "granite-floor.restoration.v1"


class Retraction(Struct, frozen=True):
    """The body of a retraction or a restoration. With no `repo` it covers every repo's run."""

    run_id: Name
    repo: Name | None = None
    reason: Reason | None = None
