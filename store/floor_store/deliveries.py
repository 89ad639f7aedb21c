"""What is handed to the append, and what it answers."""

from typing import Literal

from msgspec import Struct

from floor_contract.errors import Code
from floor_contract.records.parsing import Entry

Source = Literal["http", "nats"]
Verdict = Literal["stored", "duplicate", "conflict", "queued"]
Receipt = tuple[str, int]


class Reject(Struct, gc=False):
    """Something turned away. A conflict also keeps its whole `body`, and an event's `identity`."""

    code: Code
    field: str | None
    message: str
    repo: str | None = None
    excerpt: str = ""
    identity: bytes | None = None
    body: bytes | None = None


class Delivery(Struct, gc=False):
    """One bus message, or one request. However often a receipt comes, it is counted once."""

    source: Source
    receipt: Receipt | None
    entries: list[Entry]
    rejects: list[Reject]


class Appended(Struct):
    """`verdicts` has one for each entry of each delivery; `stored` ends at position `head`."""

    verdicts: list[Verdict]
    stored: list[Entry]
    head: int
