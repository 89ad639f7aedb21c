"""What became of the things that were sent."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from floor_contract.errors import FloorError

Route = Literal["events", "records"]

MOST_WARNINGS = 100  # Of rejects. Past that, one line says how many more there were.


class Line(NamedTuple):
    """A valid event or record as one line of JSON, and where it came from."""

    raw: bytes
    origin: str


class Rejection(Struct, frozen=True):
    """One event or record that the server turned away. `origin` says which."""

    origin: str
    code: str
    field: str | None
    message: str


class Receipt(Struct, frozen=True, kw_only=True):
    """Each event or record is in exactly one of the counts, or in `rejected`.

    `resent` stands apart: it counts what earlier runs left in the spool and is now delivered.
    `unlisted` counts rejects beyond those in `rejected`; an `Emitter` lists all of its own.
    `problem` is why something is still undelivered.
    """

    stored: int = 0
    duplicates: int = 0
    conflicts: int = 0
    queued: int = 0
    rejected: tuple[Rejection, ...] = ()
    spooled: int = 0
    withheld: int = 0
    resent: int = 0
    unlisted: int = 0
    problem: FloorError | None = None

    @property
    def delivered(self) -> int:
        """How many the server confirmed that it has."""
        return self.stored + self.duplicates + self.conflicts + self.queued

    def __str__(self) -> str:
        others = {
            "queued on the bus": self.queued,
            "duplicate" if self.duplicates == 1 else "duplicates": self.duplicates,
            "conflict" if self.conflicts == 1 else "conflicts": self.conflicts,
            "rejected": len(self.rejected) + self.unlisted,
            "spooled": self.spooled,
            "withheld by the dry run": self.withheld,
            "sent from the spool": self.resent,
        }
        parts = [f"{count:,} {what}" for what, count in others.items() if count]
        return ", ".join(
            parts if self.queued and not self.stored else [f"{self.stored:,} stored", *parts]
        )

    def __add__(self, later: "Receipt") -> "Receipt":
        return Receipt(
            stored=self.stored + later.stored,
            duplicates=self.duplicates + later.duplicates,
            conflicts=self.conflicts + later.conflicts,
            queued=self.queued + later.queued,
            rejected=self.rejected + later.rejected,
            spooled=self.spooled + later.spooled,
            withheld=self.withheld + later.withheld,
            resent=self.resent + later.resent,
            unlisted=self.unlisted + later.unlisted,
            problem=later.problem or self.problem,
        )


def warn_of(rejections: Sequence[Rejection], warn: Callable[[str], None]) -> None:
    for rejection in rejections[:MOST_WARNINGS]:
        warn(f"{rejection.origin}: {rejection.message}")
    if len(rejections) > MOST_WARNINGS:
        warn(f"and {len(rejections) - MOST_WARNINGS:,} more that the server rejected")


def conflicts_in_words(count: int) -> str:
    return (
        f"{count} not stored: the floor has other results with the same identity. "
        "A new run needs a new run_id, and a repeat a trial number"
    )
