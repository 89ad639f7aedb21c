"""What a projection is: a table in which each key holds one folded state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, Generic, TypeVar

from msgspec import Struct, msgpack

LIVE = "floor_views"
"""The schema of the tables that serve."""

BLOCK = 65_536
"""A key's `block` is a position divided by this. It bounds how much of the log one row holds."""

Key = tuple[Any, ...]
State = TypeVar("State", bound=Struct)
Item = TypeVar("Item")

encode = msgpack.Encoder().encode


@dataclass(frozen=True, eq=False)
class Projection(Generic[State, Item]):
    """`Item` is `Results` for a fold of events, and a `Record` for a fold of other records.

    `fold` updates the state in place. It reads nothing else, and gives an equal state whatever the
    batching of the items.
    """

    name: str
    key_columns: Mapping[str, str]
    key: Callable[[Item], Key | None]  # None leaves the item out.
    state: type[State]
    fold: Callable[[State, list[Item]], None]
    # What queries must see without decoding a state, and how to get it.
    columns: Mapping[str, str] = field(default_factory=dict)
    derive: Callable[[Key, State], tuple[Any, ...]] = lambda key, state: ()
    indexes: Sequence[str] = ()
    # How many rows the engine may hold in memory at once.
    rows_at_once: int = 2_000
    # For a projection whose rows are sums of another's: that one, and how to add one of its states.
    sums: "tuple[Projection[Any, Item], Callable[[State, Any], None]] | None" = None

    @property
    def table(self) -> str:
        return f"{LIVE}.{self.name}"

    @cached_property
    def decode(self) -> Callable[[bytes], State]:
        return msgpack.Decoder(self.state).decode


AnyProjection = Projection[Any, Any]


def key_hash(key: Key) -> bytes:
    """A row's primary key. The names themselves can be longer than an index entry may be."""
    return blake2b(encode(key), digest_size=16).digest()
