"""What needs a person now. Each rule gives its notice, or None."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from operator import itemgetter
from typing import Literal
from urllib.parse import urlencode

from msgspec import Struct

from floor_contract.times import DAY, MINUTE, format_day, format_time
from floor_projections.items import key_of
from floor_store.traces import SpanCounts

Kind = Literal["degraded", "regressed", "rejected", "refused", "silent", "unjudged"]

_WEEK = 7 * DAY


class Notice(Struct, frozen=True):
    id: str  # the same for as long as the notice lasts
    kind: Kind
    repo: str | None
    since: str
    message: str
    link: str


class Notices(Struct):
    notices: list[Notice]
    matching: int  # with those that a `limit` left out


def foremost(notices: list[Notice], most: int) -> list[Notice]:
    """Takes each kind's first before any kind's second, and keeps their order."""
    kinds: defaultdict[Kind, Iterator[int]] = defaultdict(count)
    ranked = sorted(enumerate(notices), key=lambda pair: next(kinds[pair[1].kind]))
    return [notice for _, notice in sorted(ranked[:most], key=itemgetter(0))]


def regressed(repo: str, tool: str, host: str | None, model: str, since: list[int]) -> Notice:
    """`since` has an entry for each case that once passed and now fails."""
    cases = (
        "a case that once passed fails"
        if len(since) == 1
        else f"{len(since)} cases that once passed fail"
    )
    message = f"{tool} in {repo} has regressed: {cases} with {model}"
    scope = {"repo": repo, "tool": tool, "target_host": host, "model": model}
    return _notice("regressed", repo, min(since), message, "tool", **scope)


def silent(repo: str, heard_at: int, days: float, now: int) -> Notice | None:
    if now - heard_at < days * DAY:
        return None
    message = f"{repo} is silent: it has sent no CI result since {format_day(heard_at // DAY)}"
    return _notice("silent", repo, heard_at, message, "states", repo=repo)


def rejected(repo: str, last_at: int, now: int) -> Notice | None:
    message = f"events of {repo} were turned away, or conflict with earlier ones"
    notice = _notice("rejected", repo, last_at, message, "health", repo=repo)
    return notice if now - last_at < _WEEK else None


def refused(last_at: int, now: int) -> Notice | None:
    message = "a write got 401 or 403: a sender's token is missing, wrong or too narrow"
    return _notice("refused", None, last_at, message, "health") if now - last_at < DAY else None


def unjudged(service: str, counts: SpanCounts, now: int) -> Notice | None:
    """It has sent such spans in the last week, and none that showed enough in the week before."""
    last, since = counts.last_unjudged_at, (counts.shown_at or 0) + _WEEK
    if last is None or now - last >= _WEEK or last < since:
        return None
    message = f"the spans of {service} could not be judged; it needs {counts.setting}"
    since = max(since, counts.first_unjudged_at or 0)
    return _notice("unjudged", service, since, message, "health")


def degraded(since: int | None, problems: list[str], now: int) -> Notice | None:
    if since is None or now - since < 2 * MINUTE:
        return None
    message = f"the floor is degraded: {'; '.join(problems)}"
    return _notice("degraded", None, since, message, "health")


def _notice(
    kind: Kind, repo: str | None, since: int, message: str, page: str, /, **scope: str | None
) -> Notice:
    link = "/?" + urlencode({"page": page} | {key: value for key, value in scope.items() if value})
    name = f"{kind}-{key_of(repo, scope.get('tool'), scope.get('target_host')):016x}"
    return Notice(name, kind, repo, format_time(since), message, link)
