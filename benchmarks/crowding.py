"""Reads about one repo's CI, beside ten times as many of its other runs."""

from statistics import median

import msgspec

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.rig import read_afresh, rig

FEW, MANY = 30_000, 300_000


def run(rounds):
    suites = workload.events(workload.RUN_SIZE * workload.REPOS * 10)
    last = msgspec.json.decode(suites[-1])
    routes = {"`gate`": f"gate?run={last['run_id']}"}
    with rig() as servers, servers.floor() as few, servers.floor() as many:
        for floor, count in ((few, FEW), (many, MANY)):
            send_in_bulk(floor, [*_other_runs(last, count), *suites])
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        for name, route in routes.items():
            taken = [
                [read_afresh(floor, route) for floor in (many, few)] for _ in range(3 * rounds)
            ]
            times = map(median, zip(*taken, strict=True))
            work, beside = f"{name} beside {MANY:,} other runs", f"itself beside {FEW:,}"
            yield Figure(work, beside, *times, "ms", at_most=1.5)


def _other_runs(event, count):
    """Of one result each: most are `wild`, a tenth pull requests, and a tenth on the main line."""
    earlier = {"timestamp": "2026-01-01T00:00:00Z", "run_planned": 1}
    kinds = [{"mode": "wild", "replay_bundle": None}] * 8 + [{"branch": "proposed"}, {}]
    for number in range(count):
        names = {"run_id": f"other-{number}", "commit": f"{number:040x}"}
        yield msgspec.json.encode(event | earlier | names | kinds[number % 10])
