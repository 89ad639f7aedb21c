"""The parameters that views share, and paging."""

import base64
from collections.abc import Awaitable, Callable, Iterable
from datetime import date
from operator import itemgetter
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from floor_contract.errors import Refused
from floor_contract.event import Mode, Name, Persona, TargetKind
from floor_contract.limits import DEFAULT_PAGE, MAX_COUNT, MAX_PAGE
from floor_contract.text import storable
from floor_contract.times import DAY, day_number
from floor_projections.views.per_repo import per_repo
from floor_store.database import Connection

T = TypeVar("T")
Limit = Annotated[int, Meta(ge=1, le=MAX_PAGE)]


class Paged(Struct, kw_only=True):
    limit: Limit = DEFAULT_PAGE
    cursor: str | None = None


class ByRepoAndModel(Paged, kw_only=True):
    repo: Name | None = None
    model: Name | None = None


class Filters(Paged, kw_only=True):
    repo: Name | None = None
    tool: Name | None = None
    target_host: Name | None = None
    target_kind: TargetKind | None = None
    persona: Persona | None = None
    mode: Mode | None = None
    model: Name | None = None
    since: date | None = None
    until: date | None = None

    def names(self) -> dict[str, Any]:
        """The filters that name a column's value, which is None where they are not given."""
        columns = ("repo", "tool", "target_host", "persona", "mode", "model")
        return {column: getattr(self, column) for column in columns}

    def is_of_kind(self, target_host: str | None) -> bool:
        return self.target_kind in (None, "host-tool" if target_host else "plugin-tool")

    def kind_condition(self) -> str:
        """`is_of_kind`, for a row of the log."""
        host = "target_host IS NOT NULL"
        return {None: "true", "host-tool": host, "plugin-tool": f"NOT {host}"}[self.target_kind]

    def span(self) -> tuple[int | None, int | None]:
        """The first moment of `since`, and the first one after `until`."""
        return (
            None if self.since is None else day_number(self.since) * DAY,
            None if self.until is None else (day_number(self.until) + 1) * DAY,
        )

    def covers(self, time: int) -> bool:
        start, end = self.span()
        return (start is None or start <= time) and (end is None or time < end)


def page(
    rows: Iterable[T], order: Callable[[T], tuple[Any, ...]], query: Paged
) -> tuple[list[T], str | None]:
    """One page of the rows, and the next cursor. No two rows may have the same `order`.

    A cursor is the last row's place in that order, so a row that arrives shifts no page.
    """
    ordered = sorted([(order(row), row) for row in rows], key=itemgetter(0))
    if after := _place(query):
        try:
            ordered = [pair for pair in ordered if pair[0] > after]
        except TypeError:
            raise _bad_cursor() from None
    cursor = None
    if len(ordered) > query.limit:
        cursor = base64.urlsafe_b64encode(msgspec.json.encode(ordered[query.limit - 1][0])).decode()
    return [row for _, row in ordered[: query.limit]], cursor


async def page_by_repo(
    connection: Connection,
    rows_of: Callable[[Connection, str, Filters], Awaitable[list[T]]],
    order: Callable[[T], tuple[Any, ...]],
    query: Filters,
) -> tuple[list[T], str | None]:
    """As `page`, for an `order` that starts with the repo. It works out only the page's repos."""
    start = storable(str(next(iter(_place(query)), "")))
    rows: list[T] = []
    later = 0  # How many of the rows are sure to come after the cursor.
    async for repo, part in per_repo(connection, rows_of, query, only=query.repo, start=start):
        rows += part
        later += len(part) * (repo != start)
        if later > query.limit:
            break
    return page(rows, order, query)


_Place = list[str | int | float]


def _place(query: Paged) -> tuple[Any, ...]:
    if query.cursor is None:
        return ()
    try:
        return tuple(msgspec.json.decode(base64.urlsafe_b64decode(query.cursor), type=_Place))
    except (ValueError, RecursionError):
        raise _bad_cursor() from None


def numbered_cursor(query: Paged) -> int | None:
    """The cursor of a list that goes by position, or by some other serial number."""
    cursor = query.cursor
    if cursor is None:
        return None
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < len(str(MAX_COUNT))):
        raise _bad_cursor()
    return int(cursor)


def in_order(values: Iterable[object]) -> tuple[Any, ...]:
    """A sort key for names, some of which may be absent."""
    return tuple(["" if value is None else value for value in values])


def _bad_cursor() -> Refused:
    return Refused("invalid", "cursor must be the next_cursor of an earlier reply", "cursor")
