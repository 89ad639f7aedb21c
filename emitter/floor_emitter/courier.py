"""Gets each batch to the server or else into the spool, and keeps the account of both."""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from floor_contract.addresses import SPOOLED_HEADER
from floor_contract.errors import FloorError, Unreachable
from floor_emitter.address import Address
from floor_emitter.receipt import Receipt, conflicts_in_words, warn_of
from floor_emitter.spool import Batch, Spool, Unreadable
from floor_emitter.transport import posting
from floor_emitter.transport.retries import Transient, persist

# After giving up, go straight to the spool for this long, so that an outage costs a job one round
# of retries and not one for each batch.
_REST_SECONDS = 30.0


class Courier:
    """For one thread at a time."""

    def __init__(
        self,
        address: Address,
        spool: Spool,
        retries: int,
        timeout: float,
        warn: Callable[[str], None],
    ) -> None:
        self._address = address
        self._spool = spool
        self._retries = retries
        self._timeout = timeout
        self._warn = warn
        self._rest_until = 0.0
        self._barred_until = 0.0  # The part of the rest that even `wake` does not end.
        self._is_away = False
        self._kept: dict[Path, list[str]] = {}  # Our own spool files, with their lines' origins.
        self._left: set[Path] = set()  # Files that trying again cannot help.
        self.receipt = Receipt()

    def deliver(self, batch: Batch) -> None:
        """Raises `Unreachable` only if the spool fails too, leaving the batch to the caller."""
        try:
            receipt = None if self._resting() else self._send(batch)
        except (KeyboardInterrupt, SystemExit):
            self._rest(_REST_SECONDS)
            raise
        if receipt is None:
            self._keep(batch)
        else:
            self._count(receipt)

    def wake(self) -> None:
        """Ends a rest early: the server may be back, and the job about to end."""
        self._rest_until = self._barred_until

    def drain(self) -> None:
        """Sends what waits in the spool, oldest first, for as long as the server takes it."""
        for path in self._spool.waiting():
            if self._resting():
                return
            if path in self._left:
                continue
            try:
                with self._spool.claim(path) as batch:
                    if batch is not None:
                        self._resend(path, batch)
            except (Unreadable, OSError) as error:
                self._left.add(path)
                self._warn(f"spool: {error}")

    def forget(self) -> None:
        """Starts a new account."""
        self._kept = {}
        self.receipt = Receipt()

    def _resend(self, path: Path, batch: Batch) -> None:
        if origins := self._kept.get(path):
            lines = [ln._replace(origin=o) for ln, o in zip(batch.lines, origins, strict=True)]
            batch = Batch(batch.route, lines)
        receipt = self._send(batch, {SPOOLED_HEADER: "true"})
        if receipt is None:
            if not self._resting():  # The server is there, and will not take this file.
                self._left.add(path)
                self._warn(f"{path} stays in the spool: {self.receipt.problem}")
            return
        if origins:
            self._count(replace(receipt, spooled=-len(self._kept.pop(path))))
        else:
            self._count(Receipt(resent=receipt.delivered))
            if receipt.conflicts:
                self._warn(f"from the spool, {conflicts_in_words(receipt.conflicts)}")
            self._keep_forbidden(batch, receipt)
        path.unlink(missing_ok=True)

    def _keep_forbidden(self, batch: Batch, receipt: Receipt) -> None:
        """Jobs with differently scoped tokens may share a spool: leave each the others' lines."""
        forbidden = {each.origin for each in receipt.rejected if each.code == "forbidden"}
        warn_of([each for each in receipt.rejected if each.code != "forbidden"], self._warn)
        if lines := [line for line in batch.lines if line.origin in forbidden]:
            self._left.add(self._spool.keep(Batch(batch.route, lines)))
            self._warn(f"{len(lines)} stay in {self._spool.folder} for a token that may send them")

    def _send(self, batch: Batch, headers: dict[str, str] | None = None) -> Receipt | None:
        retries = 0 if self._is_away else self._retries
        try:
            receipt = persist(lambda: self._attempt(batch, headers), retries, self._timeout)
        except FloorError as problem:
            if not posting.is_too_large(problem):
                self._rest(problem.retry_after if isinstance(problem, Transient) else 0.0)
            self.receipt += Receipt(problem=problem)
            return None
        self._is_away = False
        return receipt

    def _attempt(self, batch: Batch, headers: dict[str, str] | None) -> Receipt:
        if self._address.is_bus:
            from floor_emitter.transport import bus  # nats-py is slow to load.

            return bus.publish(self._address, batch.lines, self._timeout, headers)
        return posting.post(self._address, batch.route, batch.lines, self._timeout, headers)

    def _keep(self, batch: Batch) -> None:
        try:
            path = self._spool.keep(batch)
        except OSError as error:
            raise Unreachable(
                f"{self.receipt.problem or 'interrupted'}; and the spool {self._spool.folder} "
                f"cannot be written: {error.strerror}. Set GRANITE_FLOOR_SPOOL_DIR to a folder "
                "that can"
            ) from None
        self._kept[path] = [line.origin for line in batch.lines]
        self.receipt += Receipt(spooled=len(batch.lines))

    def _count(self, receipt: Receipt) -> None:
        total = self.receipt + receipt
        self.receipt = total if total.spooled else replace(total, problem=None)

    def _rest(self, at_least: float) -> None:
        self._is_away = True
        self._barred_until = time.monotonic() + at_least
        self._rest_until = max(self._barred_until, time.monotonic() + _REST_SECONDS)

    def _resting(self) -> bool:
        return time.monotonic() < self._rest_until
