"""What makes two records the same one. This encoding is stored data: version 1, never to change.

An identity is 24 bytes. The first 8 come from the run id alone, so a run's events lie side by
side in the identity index: appends touch few of its pages, and it doubles as the index by run.
"""

from functools import lru_cache
from hashlib import blake2b

from msgspec import msgpack

from floor_contract.event import Event
from floor_contract.text import storable

_EVENT = blake2b(digest_size=16, person=b"floor.event.v1")
_encode = msgpack.Encoder().encode


def event_identity(event: Event, time: int) -> bytes:
    """A hash of the identifying fields as a MessagePack array. `time` is the timestamp, parsed."""
    e = event
    fields: tuple[object, ...] = (
        e.run_id, e.case_id, e.repo, e.tool, e.target_host, e.persona, e.mode, e.model,
        e.pass_id, e.trial, e.tools_in_context,
    )  # fmt: skip
    if e.mode == "wild":
        decimals = e.timestamp.replace(",", ".").partition(".")[2].upper()
        for zone in "Z+-":
            decimals = decimals.partition(zone)[0]
        fields += (time, decimals[6:].rstrip("0"))
    try:
        encoded = _encode(fields)
    except UnicodeEncodeError:  # Half a surrogate pair has no UTF-8, so the names go as bytes.
        encoded = _encode(
            [f.encode("utf-8", "surrogatepass") if isinstance(f, str) else f for f in fields]
        )
    digest = _EVENT.copy()
    digest.update(encoded)
    return run_prefix(e.run_id) + digest.digest()


@lru_cache(maxsize=1024)
def run_prefix(run_id: str) -> bytes:
    """How the identities of a run's events begin. Run ids that are shown alike share it."""
    return blake2b(storable(run_id).encode(), digest_size=8, person=b"floor.run.v1").digest()


def record_identity(record_id: str) -> bytes:
    """The identity of a record that is not an event."""
    text = record_id.encode("utf-8", "surrogatepass")
    return blake2b(text, digest_size=24, person=b"floor.record.v1").digest()
