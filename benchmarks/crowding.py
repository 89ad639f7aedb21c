"""Work on one repo's CI, beside ten times as many of its other runs."""

from functools import partial

import msgspec

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.rig import read_afresh, retract, rig, side_by_side

FEW, MANY = 30_000, 300_000


def run(rounds):
    suites = workload.events(workload.RUN_SIZE * workload.REPOS * 10)
    last = msgspec.json.decode(suites[-1])
    works = {
        "`gate`": (partial(read_afresh, route=f"gate?run={last['run_id']}"), 1.5),
        "`runs?repo=…&mode=ci`": (
            partial(read_afresh, route=f"runs?repo={last['repo']}&mode=ci&limit=10"),
            1.5,
        ),
        "a retraction": (partial(retract, run_id=last["run_id"]), 2),
    }
    with rig() as servers, servers.floor() as few, servers.floor() as many:
        for floor, count in ((few, FEW), (many, MANY)):
            send_in_bulk(floor, [*suites, *_other_runs(last, count)])
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        for name, (measure, target) in works.items():
            times = side_by_side(3 * rounds, measure, (many, few))
            work, beside = f"{name} beside {MANY:,} other runs", f"itself beside {FEW:,}"
            yield Figure(work, beside, *times, "ms", at_most=target)


def _other_runs(event, count):
    """Of one result each: most are `wild`, a tenth pull requests, and a tenth on the main line."""
    earlier = {"timestamp": "2026-01-01T00:00:00Z", "run_planned": 1}
    kinds = [{"mode": "wild", "replay_bundle": None}] * 8 + [{"branch": "proposed"}, {}]
    for number in range(count):
        names = {"run_id": f"other-{number}", "commit": f"{number:040x}"}
        yield msgspec.json.encode(event | earlier | names | kinds[number % 10])
