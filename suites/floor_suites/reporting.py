"""How a suite reports: to a floor only if one is named, and never at the cost of its own result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from floor_contract.errors import Refused, Unreachable
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND, Report
from floor_emitter import Emitter, Receipt
from floor_emitter.address import named_url, resolve
from floor_emitter.lines import checked
from floor_suites.files.writing import writing_to

Tell = Callable[[str], None]
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


@dataclass
class Delivery:
    """What became of all that was reported through one `Outlets`, once each `Reporter` closed."""

    receipt: Receipt = field(default_factory=Receipt)
    # Something is neither on the floor nor in the spool, though the floor did not reject it.
    is_lost: bool = False

    @property
    def is_refused(self) -> bool:
        """The floor said no to a result, or to the token."""
        waits_in_vain = self.receipt.spooled and isinstance(self.receipt.problem, Refused)
        return bool(self.receipt.rejected or waits_in_vain)

    @property
    def failure(self) -> str | None:
        """Why the floor did not get everything."""
        if self.is_lost:
            return "not all of it reached the floor or the spool"
        if self.is_refused:
            return "the floor refused some or all of it"
        return "it waits in the spool, not on the floor" if self.receipt.spooled else None

    @property
    def not_stored(self) -> str | None:
        """Why the floor does not hold these very results."""
        if conflicts := self.receipt.conflicts:
            return f"the floor kept earlier results in place of {conflicts:,} (conflicts)"
        return "a dry run sends nothing" if self.receipt.withheld else self.failure


@dataclass(frozen=True)
class Outlets:
    """Where a suite sends things as it runs: results to the floor at `url`, the rest to callbacks.

    `tell` takes a line for the user. `progress(label, total)` yields `advance(steps)`.
    """

    url: str | None = None
    token: str | None = None
    tell: Tell = lambda line: None
    progress: Progress = lambda label, total: nullcontext(lambda steps: None)
    delivery: Delivery = field(default_factory=Delivery)

    def warn(self, warning: str) -> None:
        self.tell(f"warning: {warning}")


class Reporter:
    """Use it in a `with` block, so that an interrupted suite keeps what it had measured.

    A server that is away costs a warning and the results go to the spool. Safe between threads.
    `url` is None when no server is named. `receipt` is final after the block.
    """

    def __init__(self, outlets: Outlets, events_file: Path | None = None) -> None:
        url, token, self._warn = outlets.url, outlets.token, outlets.warn
        self._emitter = Emitter(url, token, warn=self._warn) if named_url(url) else None
        self._takes_records = self._emitter is not None and not resolve(url, token).is_bus
        self._file: BinaryIO | None = None
        self._delivery = outlets.delivery
        self.url = self._emitter.url if self._emitter else None
        self.receipt = Receipt()
        if events_file is not None:
            with writing_to(events_file):
                events_file.parent.mkdir(parents=True, exist_ok=True)
                self._file = events_file.open("wb")

    def event(self, event: Mapping[str, object]) -> None:
        """Raises `Refused` for an invalid event, with or without a server."""
        _, raw = checked(event)
        if self._file is not None:
            with writing_to(self._file.name):
                self._file.write(raw + b"\n")
                self._file.flush()
        self._emit(raw, f"case {event.get('case_id')} of {event.get('tool')}")

    def record(self, kind: str, body: object, record_id: str | None = None) -> None:
        """Sends a catalog, report or ruling. `body` is plain values or a msgspec struct."""
        if self._takes_records:
            self._emit(checked(new_record(kind, body, record_id))[1], kind)
        elif self.url is not None:
            self._warn(f"{kind} was not sent: {self.url} is a bus, and only events travel on it")

    def report(self, report: Report) -> None:
        self.record(REPORT_KIND, report, report.report_id)
        if self.url is not None and not self._takes_records:
            self._delivery.is_lost = True

    def flush(self) -> Receipt:
        """Sends what is pending or spooled now, for a suite that reads from the server next."""
        if self._emitter is not None:
            with self._despite_outage():
                self.receipt = self._emitter.flush()
        return self.receipt

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._file or nullcontext(), self._despite_outage():
            if self._emitter is not None:
                try:
                    self.receipt = self._emitter.close()
                except BaseException:
                    self._delivery.is_lost = True
                    raise
                self._delivery.receipt += self.receipt

    def _emit(self, raw: bytes, origin: str) -> None:
        if self._emitter is not None:
            with self._despite_outage():
                self._emitter.emit(raw, origin=origin)

    @contextmanager
    def _despite_outage(self) -> Iterator[None]:
        """Results that neither the server nor the spool took stay pending, with one warning."""
        try:
            yield
        except Unreachable as error:
            if self.receipt.problem is None:
                self._warn(str(error))
            self.receipt += Receipt(problem=error)
