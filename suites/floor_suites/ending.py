"""The one way in which a suite ends. A suite that has nothing to show raises its error instead."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from floor_contract.errors import Unreachable
from floor_contract.records.catalog import Catalog
from floor_contract.records.reports import Report

T = TypeVar("T")


@dataclass(frozen=True)
class Ending(Generic[T]):
    found: T  # What the user is shown, finished or not.
    is_good: bool  # Whether the part that was measured says yes. Only `passed` is the answer.
    stopped: BaseException | None = None
    unmeasured: int = 0  # How many of the planned results it lacks.
    to_send: Sequence[Report | Catalog] = ()

    @property
    def unfinished(self) -> BaseException | None:
        """What kept it from finishing. A gap counts even if the suite names no cause."""
        if self.unmeasured and not self.stopped:
            return Unreachable(f"{self.unmeasured:,} of the planned results could not be measured")
        return self.stopped

    @property
    def passed(self) -> bool:
        return self.is_good and not self.unfinished
