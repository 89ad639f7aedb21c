"""The emitter: validates, gathers batches, and hands them to the courier."""

import atexit
import logging
import os
import threading
from collections.abc import Callable
from typing import Self

from floor_contract.errors import BadInput, FloorError
from floor_contract.limits import MAX_BODY_EVENTS
from floor_emitter.address import resolve
from floor_emitter.courier import Courier
from floor_emitter.lines import Sendable, checked
from floor_emitter.receipt import Line, Receipt, Route, conflicts_in_words, warn_of
from floor_emitter.spool import Batch, Spool

_BATCH_BYTES = 4 * 1024 * 1024


def log_warning(message: str) -> None:
    logging.getLogger("floor_emitter").warning("%s", message)


class Emitter:
    """Sends events to a floor, over HTTP or NATS. Safe to share between threads.

    A batch leaves when it is full, `flush_after` seconds after its first event, on `flush` or
    `close`, and when Python exits. What the server does not confirm goes to the spool, and the
    next flush for that server, by any process, sends it.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        batch_size: int = 1_000,
        flush_after: float | None = 2.0,
        retries: int = 4,
        timeout: float = 30.0,
        spool_dir: str | os.PathLike[str] | None = None,
        dry_run: bool = False,
        warn: Callable[[str], None] = log_warning,
    ) -> None:
        if not 1 <= batch_size <= MAX_BODY_EVENTS:
            raise BadInput(f"batch_size must be from 1 to {MAX_BODY_EVENTS}; got {batch_size}")
        self._address = resolve(url, token)
        self._spool = Spool(self._address.url, spool_dir)
        self._courier = Courier(self._address, self._spool, retries, timeout, warn)
        self._batch_size = batch_size
        self._flush_after = flush_after
        self._dry_run = dry_run or os.environ.get("GRANITE_TEST_DRY_RUN") in ("1", "true")
        self._warn = warn
        # Events go first: a record may speak of an event, but never the other way round.
        self._pending: dict[Route, list[Line]] = {"events": [], "records": []}
        self._pending_bytes = 0
        self._emitted = 0
        self._told = Receipt()
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()
        self._process = os.getpid()

    @property
    def url(self) -> str:
        return self._address.url

    @property
    def dry_run(self) -> bool:
        return self._dry_run

    def emit(self, event: Sendable, *, origin: str | None = None) -> None:
        """Takes an event or a record, as a mapping or as JSON. An invalid one raises `Refused`.

        `origin` names it if the server rejects it. The call that fills a batch waits while that
        is sent, which keeps memory bounded.
        """
        route, raw = checked(event)
        if route == "records" and self._address.is_bus:
            raise BadInput(f"{self.url} is a bus, which only takes events; records need HTTP")
        self._notice_fork()
        with self._lock:
            self._emitted += 1
            if self._dry_run:
                self._courier.receipt += Receipt(withheld=1)
                return
            if not self._pending_bytes:
                self._watch()
            self._pending[route].append(Line(raw, origin or f"event {self._emitted}"))
            self._pending_bytes += len(raw)
            if len(self._pending[route]) >= self._batch_size or self._pending_bytes >= _BATCH_BYTES:
                self._send_pending()

    def flush(self) -> Receipt:
        """Sends what is pending, then what is spooled. Returns the account of all so far.

        An outage raises nothing and shows in the receipt, unless the spool cannot be written
        either: that raises `Unreachable`, and the events stay pending.
        """
        self._notice_fork()
        with self._lock:
            self._courier.wake()
            return self._send_all()

    def close(self) -> Receipt:
        """Flushes, and warns of whatever was not stored."""
        receipt = self.flush()
        with self._lock:
            told, self._told = self._told, receipt
            if not self._pending_bytes:
                atexit.unregister(self._close_unattended)
        warn_of(receipt.rejected[len(told.rejected) :], self._warn)
        if receipt.conflicts > told.conflicts:
            self._warn(conflicts_in_words(receipt.conflicts))
        if receipt.spooled > told.spooled:
            self._warn(
                f"{receipt.problem or 'interrupted'}; {receipt.spooled} kept in "
                f"{self._spool.folder} for the next run, or `granite-floor emit --spool`"
            )
        if receipt.withheld > told.withheld:
            self._warn(f"dry run: {receipt.withheld} valid, nothing sent")
        return receipt

    def discard(self) -> None:
        """Gives up what is pending, as after a `flush` that raised."""
        with self._lock:
            self._pending = {"events": [], "records": []}
            self._pending_bytes = 0
            atexit.unregister(self._close_unattended)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _send_all(self) -> Receipt:
        with self._lock:
            if not self._dry_run:
                self._send_pending()
                self._courier.drain()
            return self._courier.receipt

    def _send_pending(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        for route, lines in self._pending.items():
            while lines:
                batch = Batch(route, lines[: self._batch_size])
                try:
                    self._courier.deliver(batch)
                except (KeyboardInterrupt, SystemExit):
                    # The courier now rests, so this goes to the spool with no further wait.
                    self._send_pending()
                    raise
                del lines[: len(batch.lines)]
        self._pending_bytes = 0

    def _watch(self) -> None:
        """Makes sure that the batch which begins now leaves, even if no more calls come."""
        atexit.unregister(self._close_unattended)
        atexit.register(self._close_unattended)
        if self._flush_after is not None:
            self._timer = threading.Timer(self._flush_after, self._unattended, [self._send_all])
            self._timer.daemon = True
            self._timer.start()

    def _close_unattended(self) -> None:
        self._unattended(self.close)

    def _unattended(self, step: Callable[[], Receipt]) -> None:
        try:
            step()
        except FloorError as error:
            self._warn(str(error))

    def _notice_fork(self) -> None:
        """What was pending is the parent's to send, and a lock that it held would never open."""
        if self._process == os.getpid():
            return
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._pending = {"events": [], "records": []}
        self._pending_bytes = 0
        self._timer = None
        self._courier.forget()
        self._told = Receipt()
