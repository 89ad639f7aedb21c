"""A request full of rejects, beside one full of good events."""

import time

import msgspec

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.rig import medians, rig

COUNT = 5_000


def run(rounds):
    turns = 3 * rounds
    events = workload.events(COUNT * turns)
    good = iter(workload.lines(events, COUNT))
    # Each is a whole event, whose one fault only the careful reader can word.
    spoiled = [msgspec.json.decode(raw) | {"latency_ms": 912.5} for raw in events[:COUNT]]
    bad = b"\n".join(map(msgspec.json.encode, spoiled))
    with rig() as servers, servers.floor() as floor:
        taken = medians(
            turns,
            bad=lambda: _milliseconds(floor, bad, rejected=COUNT),
            good=lambda: _milliseconds(floor, next(good), rejected=0),
        )
    work, beside = f"{COUNT:,} rejects", f"{COUNT:,} good events"
    yield Figure(work, beside, taken["bad"], taken["good"], "ms", at_most=2)


def _milliseconds(floor, body, rejected):
    floor.settle()
    started = time.perf_counter()
    reply = floor.post("events", body)
    seconds = time.perf_counter() - started
    assert (reply.json["stored"], len(reply.json["rejected"])) == (COUNT - rejected, rejected)
    return seconds * 1_000
