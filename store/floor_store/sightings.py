"""Finds the traced calls that the log already holds. Runs under the append's lock."""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from msgspec import msgpack

from floor_contract.event_parsing import ParsedEvent
from floor_contract.records.parsing import Entry
from floor_contract.sighting import Sighting, is_repeat, sighting_of
from floor_store.database import Connection

# The spans of one call end at about the same time, so each is held against those that end
# nearest to it: this many before, and as many after.
_NEAR = 16
_NEIGHBOURS = f"""
    SELECT DISTINCT near.* FROM unnest($1::text[], $2::bigint[]) AS new (mark, ended), LATERAL (
        (SELECT * FROM floor.sightings WHERE mark = new.mark AND ended <= new.ended
         ORDER BY ended DESC LIMIT {_NEAR})
        UNION ALL
        (SELECT * FROM floor.sightings WHERE mark = new.mark AND ended > new.ended
         ORDER BY ended LIMIT {_NEAR})
    ) AS near ORDER BY ended
"""
# A span's place, run and start tell it, whichever catalog or release filed its call.
_SENT_BEFORE = """
    SELECT case_id, run_id, recorded_at FROM floor.log
    WHERE left(case_id, 32) = ANY($1) AND substr(case_id, 17, 1) = '-'
"""

_decode = msgpack.Decoder(Sighting).decode
_ended = itemgetter(0)


async def repeats(connection: Connection, entries: Sequence[Entry]) -> set[int]:
    """The indexes of the entries whose call is counted already. Notes the others as counted."""
    sighted = [
        (index, entry, sighting)
        for index, entry in enumerate(entries)
        if isinstance(entry, ParsedEvent) and (sighting := sighting_of(entry))
    ]
    if not sighted:
        return set()
    places = {index: (e.event.case_id, e.event.run_id, e.time) for index, e, _ in sighted}
    case_ids = [place[0] for place in places.values()]
    sent = set(map(tuple, await connection.fetch(_SENT_BEFORE, case_ids)))
    wanted = {(mark, each.end) for _, _, each in sighted for mark in _marks(each)}
    counted: defaultdict[str, list[tuple[int, str, Sighting]]] = defaultdict(list)
    for mark, ended, repo, raw in await connection.fetch(_NEIGHBOURS, *zip(*wanted, strict=True)):
        counted[mark].append((ended, repo, _decode(raw)))

    found, rows = set(), []
    # Those in the log go first, since an earlier release noted no sighting of them.
    for index, entry, later in sorted(sighted, key=lambda each: places[each[0]] not in sent):
        repo, passed = entry.event.repo, entry.event.outcome == "pass"
        near = []
        for mark in _marks(later):
            at = bisect(counted[mark], later.end, key=_ended)
            near += counted[mark][max(at - _NEAR, 0) : at + _NEAR]
        if places[index] in sent:
            found.add(index)
        elif any(is_repeat(later, passed, s, its in (repo, later.service)) for _, its, s in near):
            found.add(index)
            continue
        sent.add(places[index])
        if all(first != later for _, _, first in near):
            for mark in _marks(later):
                insort(counted[mark], (later.end, repo, later), key=_ended)
                rows.append((mark, later.end, repo, msgpack.encode(later)))
    await connection.copy_records_to_table("sightings", schema_name="floor", records=rows)
    return found


def _marks(sighting: Sighting) -> list[str]:
    return [sighting.call, sighting.grade] if sighting.is_unique else [sighting.grade]
