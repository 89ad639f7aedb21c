"""The floor at 1,000,000 events beside itself at 100,000, with the same tools, cases and days."""

from functools import partial
from statistics import median

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.memory import peak_of_command, peak_of_process
from benchmarks.rig import read_afresh, retract, rig, side_by_side
from tests.support.floor import COMMAND

SMALL, LARGE = 100_000, 1_000_000
_BESIDE = f"itself at {SMALL:,}"
_ROLLUPS = ["health", "tools", "host-tools", "runs?limit=500"]
_INSIGHT = [
    *("milestone", "milestone/history", "badge.svg", "repos", "failures", "flaky", "persona-gaps"),
    *("tool-count", "chunks", "models", "trend", "compare"),
]


def run(rounds):
    with rig() as servers, servers.floor() as small, servers.floor() as large:
        floors = (large, small)
        # The small ones go first, or vacuuming the large one would slow them down.
        small_rate = median([*_fill_others(servers, rounds - 1), *_fill(small, SMALL)])
        rates = [median(_fill(large, LARGE)[-rounds:]), small_rate]
        at = f"at {LARGE:,}"
        yield Figure(f"bulk ingest {at}", _BESIDE, *rates, "events/s", at_least=0.8)
        servers.postgres.execute("CHECKPOINT")
        for floor in floors:  # As autovacuum would have, had the events come over 30 days.
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        for route in _ROLLUPS + _INSIGHT:
            target = 1.5 if route in _ROLLUPS else 2
            times = side_by_side(3 * rounds, partial(_read, route), floors)
            yield Figure(f"`{route}` {at}", _BESIDE, *times, "ms", at_most=target)
        yield Figure(
            f"`export`'s peak memory {at}", _BESIDE, *map(_export, floors), "MB", None, 1.2
        )
        peaks = [peak_of_process(floor.process.pid) for floor in floors]
        yield Figure(f"the server's peak memory {at}", _BESIDE, *peaks, "MB", at_most=1.2)
        yield Figure("the same", "200 MB", peaks[0], 200, "MB", at_most=1)
        times = side_by_side(rounds, _retract, floors)
        yield Figure(f"a retraction {at}", _BESIDE, *times, "ms", at_most=2)


def _fill(floor, count):
    """Gives the rate of each 100,000."""
    events = workload.events(count)
    return [send_in_bulk(floor, events[at : at + SMALL], at) for at in range(0, count, SMALL)]


def _fill_others(servers, how_many):
    for _ in range(how_many):
        with servers.floor() as floor:
            yield from _fill(floor, SMALL)


def _read(route, floor):
    if route == "compare":
        head, base = floor.get("runs", repo="plug-00", model=workload.MODEL, limit=2)["runs"]
        route = f"compare?base={base['run_id']}&head={head['run_id']}"
    return read_afresh(floor, route)


def _export(floor):
    return peak_of_command([*COMMAND, "export", "--url", floor.url])


def _retract(floor):
    return retract(floor, floor.get("runs", model=workload.MODEL, limit=1)["runs"][0]["run_id"])
