"""Trying again: which failures deserve it, and how long to wait."""

from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from random import SystemRandom
from time import monotonic, sleep, time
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


def asked_wait(headers: Mapping[str, str]) -> float:
    """The seconds that Retry-After asks for. It holds a number or a date."""
    retry_after = headers.get("retry-after", "")
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    try:
        return max(0.0, mktime_tz(date) - time()) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0


def wait_before(retry: int, retry_after: float, chance: float) -> float:
    """Seconds to wait before retry 0, 1, ... `chance`, from 0 to 1, spreads a crowd of clients."""
    ceiling = min(_FIRST_WAIT * 2.0 ** min(retry, 16), _LONGEST_WAIT)
    return retry_after + ceiling * (1 + chance) / 2


def persist(
    attempt: Callable[[], T],
    retries: int,
    patience: float,
    is_busy: Callable[[Transient], bool] = lambda _: False,
) -> T:
    """Calls `attempt` until it works. No retry begins more than `patience` seconds in.

    A server that `is_busy`, such as one that is loading a model, uses up none of the `retries`.
    """
    deadline, used = monotonic() + patience, 0
    while True:
        try:
            return attempt()
        except Transient as failure:
            wait = wait_before(used, failure.retry_after, SystemRandom().random())
            used += not is_busy(failure)
            if used > max(retries, 0) or monotonic() + wait > deadline:
                raise
            sleep(wait)
