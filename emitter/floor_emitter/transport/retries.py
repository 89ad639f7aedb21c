"""Trying again: which failures deserve it, and how long to wait."""

from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from time import sleep, time
from typing import Any, TypeVar

import tenacity

from floor_contract.errors import Unreachable

T = TypeVar("T")

_BACKOFF = tenacity.wait_exponential(multiplier=0.15, max=4) + tenacity.wait_random(0, 0.15)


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


def persist(
    attempt: Callable[[], T],
    retries: int,
    patience: float,
    is_busy: Callable[[Transient], bool] = lambda _: False,
) -> T:
    """Calls `attempt` until it works. No retry begins more than `patience` seconds in.

    A server that `is_busy`, such as one that is loading a model, uses up none of the `retries`.
    """
    failures = count(1)

    def is_spent(state: Any) -> bool:
        return not is_busy(state.outcome.exception()) and next(failures) > retries

    def wait(state: Any) -> float:
        return float(state.outcome.exception().retry_after + _BACKOFF(state))

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Transient),
        stop=lambda state: is_spent(state) or tenacity.stop_before_delay(patience)(state),
        wait=wait,
        sleep=sleep,
        reraise=True,
    )(attempt)
