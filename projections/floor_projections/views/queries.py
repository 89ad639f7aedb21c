"""The parameters that views share, and paging."""

import base64
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from operator import itemgetter
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from floor_contract.errors import Refused
from floor_contract.event import Mode, Name, Persona, TargetKind
from floor_contract.limits import DEFAULT_PAGE, MAX_COUNT, MAX_NAME, MAX_PAGE
from floor_contract.times import DAY, day_number
from floor_store.where import Where

T = TypeVar("T")
Limit = Annotated[int, Meta(ge=1, le=MAX_PAGE)]
Search = Annotated[str, Meta(max_length=MAX_NAME)]  # Words that a row must all hold, in any case.

_TYPES = {
    "text": Annotated[str, Meta(pattern=r"\A[^\0]*\Z")],
    "bigint": Annotated[int, Meta(ge=-MAX_COUNT, le=MAX_COUNT)],
    "float8": float,
}


class Paged(Struct, kw_only=True):
    limit: Limit = DEFAULT_PAGE
    cursor: str | None = None


class FindingsQuery(Paged, kw_only=True):
    repo: Name | None = None
    model: Name | None = None
    clear: bool | None = None  # Whether the finding is more than chance.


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

    def on(self, *columns: str) -> Where:
        """The filters on these columns, and on `target_kind`, for a table of the projections."""
        kind = {None: "true", "host-tool": "target_host <> ''", "plugin-tool": "target_host = ''"}
        return Where(kind[self.target_kind]).equal(**{c: getattr(self, c) for c in columns})

    def span(self) -> tuple[int | None, int | None]:
        """The first moment of `since`, and the first one after `until`."""
        return (
            None if self.since is None else day_number(self.since) * DAY,
            None if self.until is None else (day_number(self.until) + 1) * DAY,
        )


def page(
    rows: Iterable[T], order: Callable[[T], tuple[Any, ...]], query: Paged
) -> tuple[list[T], str | None]:
    """One page of rows that only Python can sort. No two may have the same `order`.

    A cursor is the last row's place in that order, so a row that arrives shifts no page.
    """
    ordered = sorted([(order(row), row) for row in rows], key=itemgetter(0))
    if after := _place(query, tuple[str | int | float, ...]):
        try:
            ordered = [pair for pair in ordered if pair[0] > after]
        except TypeError:
            raise _bad_cursor() from None
    shown, cursor = cut(ordered, itemgetter(0), query)
    return [row for _, row in shown], cursor


def after_cursor(where: Where, order: Mapping[str, str], query: Paged) -> str:
    """Starts `where` at the cursor, and gives the rest of the SQL for `cut`.

    `order` has each expression to sort by, with its type in SQL.
    """
    kinds = tuple(_TYPES[kind] for kind in order.values())
    if after := _place(query, tuple[kinds]):  # type: ignore[valid-type]
        values = map("{}::{}".format, map(where.parameter, after), order.values())
        where.always(f"({', '.join(order)}) > ({', '.join(values)})")
    return f"ORDER BY {', '.join(order)} LIMIT {query.limit + 1:d}"


def cut(
    rows: list[T], order: Callable[[T], tuple[Any, ...]], query: Paged
) -> tuple[list[T], str | None]:
    """The page's rows, and a cursor if there are more."""
    if len(rows) <= query.limit:
        return rows, None
    place = msgspec.json.encode(order(rows[query.limit - 1]))
    return rows[: query.limit], base64.urlsafe_b64encode(place).decode()


def _place(query: Paged, kind: Any) -> Any:
    try:
        if query.cursor is not None:
            return msgspec.json.decode(base64.urlsafe_b64decode(query.cursor), type=kind)
    except (ValueError, RecursionError):
        raise _bad_cursor() from None
    return None


def numbered_cursor(query: Paged) -> int | None:
    """The cursor of a list that goes by position, or by some other serial number."""
    cursor = query.cursor
    if cursor is None:
        return None
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < len(str(MAX_COUNT))):
        raise _bad_cursor()
    return int(cursor)


def searching(where: Where, search: str | None, columns: str) -> str:
    """The condition that these columns hold all the words. It is empty where there are none."""
    text = f"""lower(concat_ws(' ', {columns}) COLLATE "default")"""
    words = map(where.parameter, (search or "").split())
    return " AND ".join(f"strpos({text}, lower({word})) > 0" for word in words)


def in_order(values: Iterable[object]) -> tuple[Any, ...]:
    """A sort key for names, some of which may be absent."""
    return tuple(["" if value is None else value for value in values])


def _bad_cursor() -> Refused:
    return Refused("invalid", "cursor must be the next_cursor of an earlier reply", "cursor")
