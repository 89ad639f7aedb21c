"""Trying again: which failures deserve it, and how long to wait."""

import os
from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from floor_contract.errors import Unreachable

T = TypeVar("T")

_FIRST_WAIT = 0.25
_LONGEST_WAIT = 8.0


class Transient(Unreachable):
    """A failure that may pass. `retry_after` is how many seconds the server asked us to wait."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def wait_before(retry: int, retry_after: float, chance: float) -> float:
    """Seconds to wait before retry 0, 1, ... `chance`, from 0 to 1, spreads a crowd of clients."""
    ceiling = min(_FIRST_WAIT * 2.0 ** min(retry, 16), _LONGEST_WAIT)
    return retry_after + ceiling * (1 + chance) / 2


def persist(attempt: Callable[[], T], retries: int, patience: float) -> T:
    """Calls `attempt` until it works. No retry begins more than `patience` seconds in."""
    deadline = monotonic() + patience
    for retry in range(retries):
        try:
            return attempt()
        except Transient as failure:
            wait = wait_before(retry, failure.retry_after, os.urandom(1)[0] / 255)
            if monotonic() + wait > deadline:
                raise
            sleep(wait)
    return attempt()
