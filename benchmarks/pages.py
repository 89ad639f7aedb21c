"""A page of a list at 5,400 tools beside 540, and the milestone's history beside the milestone."""

from functools import partial

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.rig import medians, read_afresh, rig, side_by_side

FEW, MANY = workload.REPOS, 10 * workload.REPOS
RUNS = 10


def run(rounds):
    with rig() as servers, servers.floor() as few, servers.floor() as many:
        repos = {few: FEW, many: MANY}
        for floor, count in repos.items():
            send_in_bulk(floor, workload.events(workload.RUN_SIZE * count * RUNS, repos=count))
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)

        def read(route, everyone, floor):
            news = workload.one_case_again(repos[floor] if everyone else 1)
            return read_afresh(floor, route, news)

        for everyone, after in enumerate(["after one repo has sent", "after all repos have"]):
            for route in ("cases", "failures", "flaky"):
                measure = partial(read, f"{route}?limit=50", everyone)
                times = side_by_side(3 * rounds, measure, (many, few))
                work = f"a page of `{route}` at {MANY * workload.TOOLS:,} tools, {after}"
                beside = f"itself at {FEW * workload.TOOLS}"
                target = 2 if everyone and route in ("failures", "flaky") else 3
                yield Figure(work, beside, *times, "ms", at_most=target)
            times = medians(
                3 * rounds,
                history=partial(read, "milestone/history", everyone, few),
                now=partial(read, "milestone", everyone, few),
            )
            work = f"`milestone/history`, {after}"
            yield Figure(work, "`milestone`", *times.values(), "ms", at_most=2)
