"""Gives a list what a table in a page needs: numbered pages, any order, and a search."""

import re
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import wraps
from math import ceil
from operator import attrgetter, itemgetter
from typing import Annotated, Any, get_args, get_type_hints

from msgspec import UNSET, Meta, Struct, UnsetType, defstruct
from msgspec.structs import asdict, fields, replace

from floor_contract.errors import Refused
from floor_contract.event import Name
from floor_contract.json.shapes import shown
from floor_projections.views.queries import Search
from floor_store.database import Connection

MOST_ROWS = 200_000

View = Callable[..., Awaitable[Any]]

_PARAMETERS = [
    ("page", Annotated[int, Meta(ge=1, le=MOST_ROWS)] | None, None),
    ("sort", Name | None, None),
    ("search", Search | None, None),
]
_TIMES = ("_at", "_since", "_seen")
_FIGURES = [("page", int | UnsetType, UNSET), ("matching", int | UnsetType, UNSET)]


def numbered(read: View, key: str, count: View | None = None) -> View:
    """The same view, whose rows are under `key`, with the parameters `page`, `sort` and `search`.

    Those read the whole list, since most figures exist only once a row is made. A view that can
    `count` its rows is read no further than the page, as long as it keeps its own order.
    """
    hints = get_type_hints(read)
    query_type, reply_type = hints["query"], hints["return"]
    paths = list(_paths(get_args(get_type_hints(reply_type)[key])[0]))
    reply = _extended(reply_type, _FIGURES)

    @wraps(read)
    async def view(connection: Connection, query: Any, *more: object) -> Any:
        if not (query.page or query.sort or query.search):
            return await read(connection, query, *more)
        if query.cursor:
            raise Refused("invalid", "cursor cannot go with page, sort or search", "cursor")
        if query.sort and query.sort.removeprefix("-") not in paths:
            message = f"sort must be a field of the rows, such as {paths[0]} or -{paths[0]}"
            raise Refused("invalid", f"{message}; got {shown(query.sort)}", "sort")
        page, size, total = query.page or 1, query.limit, None
        if count and not (query.sort or query.search):
            total = await count(connection, query, *more)
        needed = MOST_ROWS + 1 if total is None else min(page * size, MOST_ROWS + 1)
        whole = await read(connection, replace(query, limit=needed), *more)
        if len(getattr(whole, key)) > MOST_ROWS:
            raise Refused("invalid", f"this list has over {MOST_ROWS:,} rows; filter it first")
        rows = await to_thread(_chosen, getattr(whole, key), query.search, query.sort)
        total = len(rows) if total is None else total
        page = max(1, min(page, ceil(total / size)))
        own = {key: rows[(page - 1) * size : page * size], "next_cursor": None}
        return reply(**asdict(whole) | own, page=page, matching=total)

    view.__annotations__ = {"query": _extended(query_type, _PARAMETERS), "return": reply}
    return view


def _extended(base: type[Struct], more: list[Any]) -> type[Struct]:
    return defstruct(base.__name__, more, bases=(base,), kw_only=True)


def _paths(row: Any) -> Iterator[str]:
    """A field of a struct inside the row has a path such as `latency_ms.p50`."""
    for field in fields(row):
        if isinstance(field.type, type) and issubclass(field.type, Struct):
            yield from (f"{field.name}.{path}" for path in _paths(field.type))
        else:
            yield field.name


def _chosen(rows: list[Any], search: str | None, sort: str | None) -> list[Any]:
    """Rows that tie keep their order, and those with no value go last."""
    if words := (search or "").casefold().split():
        texts = map(_searched, rows)
        rows = [r for r, text in zip(rows, texts, strict=True) if all(w in text for w in words)]
    if not sort:
        return rows
    ranks = map(_rank, map(attrgetter(sort.removeprefix("-")), rows))
    pairs = list(zip(ranks, rows, strict=True))
    known = sorted([p for p in pairs if p[0] != ""], key=itemgetter(0), reverse=sort[0] == "-")
    return [row for _, row in known] + [row for rank, row in pairs if rank == ""]


def _searched(row: Struct) -> str:
    """Its text, and the names of its flags that are set. A time would match any digit."""
    own = ((name, value) for name, value in asdict(row).items() if not name.endswith(_TIMES))
    return " ".join([name if value is True else _text(value) for name, value in own])


def _rank(value: object) -> float | str:
    """Numbers inside a name sort as numbers."""
    if isinstance(value, int | float):
        return value
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), _text(value))


def _text(value: object) -> str:
    """The words of a name, of a list of names, or of the names that a table of counts has."""
    names: Iterable[object] = value if isinstance(value, list | dict) else [value]
    return " ".join([name for name in names if isinstance(name, str)]).casefold()
