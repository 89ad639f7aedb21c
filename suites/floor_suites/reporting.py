"""How a suite reports: to a floor only if one is named, and never at the cost of its own result."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, Self

from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_contract.records.record import new_record
from floor_contract.text import printable
from floor_emitter import Emitter, Receipt
from floor_emitter.address import named_url, resolve
from floor_emitter.lines import checked


class Reporter:
    """Use it in a `with` block, so that an interrupted suite keeps what it had measured.

    A server that is away costs a warning and the results go to the spool. Safe between threads.
    `url` is None when no server is named. `receipt` is final after the block.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, events_file: Path | None = None
    ) -> None:
        self._emitter = Emitter(url, token, warn=_warn) if named_url(url) else None
        self._takes_records = self._emitter is not None and not resolve(url, token).is_bus
        self._file: BinaryIO | None = None
        self.url = self._emitter.url if self._emitter else None
        self.receipt = Receipt()
        if events_file is not None:
            try:
                events_file.parent.mkdir(parents=True, exist_ok=True)
                self._file = events_file.open("wb")
            except OSError as error:
                raise BadInput(f"{events_file} cannot be written: {error.strerror}") from None

    def event(self, event: Mapping[str, object]) -> None:
        """Raises `Refused` for an invalid event, with or without a server."""
        _, raw = checked(event)
        if self._file is not None:
            try:
                self._file.write(raw + b"\n")
                self._file.flush()
            except OSError as error:
                raise BadInput(f"{self._file.name} cannot be written: {error.strerror}") from None
        self._emit(raw, f"case {event.get('case_id')} of {event.get('tool')}")

    def record(self, kind: str, body: object, record_id: str | None = None) -> None:
        """Sends a catalog, report or ruling. `body` is plain values or a msgspec struct."""
        if self._takes_records:
            self._emit(checked(new_record(kind, body, record_id))[1], kind)
        elif self.url is not None:
            _warn(f"{kind} was not sent: {self.url} is a bus, and only events travel on it")

    def flush(self) -> Receipt:
        """Sends what is pending or spooled now, for a suite that reads from the server next."""
        if self._emitter is not None:
            try:
                self.receipt = self._emitter.flush()
            except Unreachable as error:
                self._failed(error)
        return self.receipt

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        try:
            if self._emitter is not None:
                self.receipt = self._emitter.close()
        except Unreachable as failure:
            self._failed(failure)
        finally:
            if self._file is not None:
                self._file.close()

    def _emit(self, raw: bytes, origin: str) -> None:
        if self._emitter is not None:
            try:
                self._emitter.emit(raw, origin=origin)
            except Unreachable as error:
                self._failed(error)

    def _failed(self, error: FloorError) -> None:
        """Neither the server nor the spool took the results. They stay pending."""
        if self.receipt.problem is None:
            _warn(str(error))
        self.receipt += Receipt(problem=error)


def _warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)
