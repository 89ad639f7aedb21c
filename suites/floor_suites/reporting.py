"""How a suite reports: to a floor only if one is named, and never at the cost of its own result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from floor_contract.errors import Refused, Unreachable
from floor_contract.records.catalog import CATALOG_KIND, Catalog
from floor_contract.records.record import new_record
from floor_contract.records.reports import REPORT_KIND, Report
from floor_emitter import Client, Emitter, Receipt
from floor_emitter.address import resolve
from floor_emitter.lines import checked, encode
from floor_suites.files.writing import writing_to

Tell = Callable[[str], None]
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
Send = Callable[..., None]


class Reporter:
    """Sends to the floor at `url`, if there is one. In an outage it warns, and spools.

    `receipt` and what follows from it are final after `close`.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, warn: Tell = lambda line: None
    ) -> None:
        self._emitter = Emitter(url, token, warn=warn) if url else None
        self._is_bus = bool(url) and resolve(url, token).is_bus
        self._warn = warn
        self.url = self._emitter.url if self._emitter else None
        self.token = token
        self.receipt = Receipt()
        # Something is neither on the floor nor in the spool, though the floor did not reject it.
        self.is_lost = False
        self.unsendable: Refused | None = None  # Why a report or catalog could not even be tried.

    @contextmanager
    def streaming(self, copy: Path | None) -> Iterator[Send]:
        """Yields `send(event)`. Events leave as they come, so that a killed run keeps them.

        An invalid one raises `Refused`, with or without a floor. `send(event, fuller)` writes
        another form of it to the copy.
        """
        file = None
        if copy:
            with writing_to(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                file = copy.open("wb")

        def send(event: Mapping[str, object], fuller: Mapping[str, object] | None = None) -> None:
            _, raw = checked(event)
            if file:
                with writing_to(file.name):
                    file.write((encode(fuller) if fuller else raw) + b"\n")
                    file.flush()
            self._emit(raw, f"case {event.get('case_id')} of {event.get('tool')}")

        with file or nullcontext():
            yield send

    def send(self, body: Report | Catalog) -> None:
        kind, record_id = CATALOG_KIND, None
        if isinstance(body, Report):
            kind, record_id = REPORT_KIND, body.report_id
        if self._is_bus:
            self._warn(f"{kind} was not sent: {self.url} is a bus, and only events travel on it")
            self.is_lost |= kind == REPORT_KIND
        elif self.url:
            try:
                self._emit(checked(new_record(kind, body, record_id))[1], kind)
            except Refused as error:
                self.unsendable = Refused(error.code, f"{kind} was not sent: {error}", error.field)

    def reader(self, timeout: float = 30) -> Client | None:
        """A client, if the floor can be asked. What waits in the spool is sent to it first."""
        if self._emitter is None or self._is_bus:
            return None
        with self._despite_outage():
            self.receipt = self._emitter.flush()
        if self.receipt.problem:
            return None
        return Client(self.url, self.token, timeout=timeout, retries=0)

    def close(self) -> None:
        if self._emitter is not None:
            with self._despite_outage():
                try:
                    self.receipt = self._emitter.close()
                except BaseException:
                    self.is_lost = True
                    raise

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


@dataclass(frozen=True)
class Outlets:
    """Where a suite sends things while it runs.

    `tell` takes a line for the user. `progress(label, total)` yields `advance(steps)`.
    """

    tell: Tell = lambda line: None
    progress: Progress = lambda label, total: nullcontext(lambda steps: None)
    reporter: Reporter = field(default_factory=Reporter)

    def warn(self, warning: str) -> None:
        self.tell(f"warning: {warning}")
