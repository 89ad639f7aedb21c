"""What must not grow with the length of a run, the number of commits or the number of names."""

import random
from functools import partial
from hashlib import sha256
from statistics import median

import msgspec
import uvloop

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.memory import peak_of_process
from benchmarks.rig import connected, read_afresh, rig, side_by_side
from floor_contract.times import DAY, format_time, now

RESULTS, COMMITS, NAMES = (20_000, 2_000), (500, 50), (300_000, 3_000)
ONE_BY_ONE = 51


def run(rounds):
    with rig() as servers:
        # One floor at a time, since all databases write to one WAL.
        written = [_wal_for_one_more(servers, count) for count in RESULTS]
        work = f"WAL for one more result in a run of {RESULTS[0]:,}"
        yield Figure(work, f"itself in a run of {RESULTS[1]:,}", *written, "bytes", at_most=1.5)
        yield from _after_commits(servers, rounds)
        peaks = [_peak_memory(servers, count) for count in NAMES]
        work = f"the server's peak memory with {NAMES[0]:,} invented tool names"
        yield Figure(work, f"itself with {NAMES[1]:,}", *peaks, "MB", at_most=1.3)


def _wal_for_one_more(servers, count):
    events = workload.one_long_run(count + ONE_BY_ONE)

    async def written(floor):
        async with connected(floor.database_url) as connection:
            so_far = partial(connection.fetchval, "SELECT pg_current_wal_insert_lsn()")
            amounts = []
            for event in events[count:]:
                before = await so_far()
                assert floor.post("events", event).json["stored"] == 1
                floor.settle()
                amounts.append(await so_far() - before)
            return amounts

    with servers.floor() as floor:
        send_in_bulk(floor, events[:count])
        servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        return median(uvloop.run(written(floor)))


def _after_commits(servers, rounds):
    with servers.floor() as many, servers.floor() as few:
        for floor, count in zip((many, few), COMMITS, strict=True):
            send_in_bulk(floor, list(map(msgspec.json.encode, _changing_suite(count))))
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
        for route in ("gate?run=proposed", "milestone", "failures"):
            times = side_by_side(9 * rounds, partial(read_afresh, route=route), (many, few))
            work = f"`{route.partition('?')[0]}` after {COMMITS[0]} commits that each change a case"
            yield Figure(work, f"itself after {COMMITS[1]}", *times, "ms", at_most=1.5)


def _changing_suite(commits):
    """A run of each commit, as the runner sends it, and then one of a pull request."""
    chance, versions = random.Random(0), [0] * workload.RUN_SIZE
    span = workload.DAYS * DAY
    first, step = now() - span, span // (commits + 1)
    for number in range(commits + 1):
        start = first + number * step
        versions[number % len(versions)] += 1
        declared = {"job": "granite-floor.yaml llama.cpp", "commit_time": format_time(start)}
        if number == commits:
            declared |= {"run_id": "proposed", "branch": "proposed"}
        for event, version in zip(workload.suite_run(chance, 0, start), versions, strict=True):
            case = f"{event['case_id']}.{version}"
            digest = sha256(case.encode()).hexdigest()
            hashes = {"prompt_hash": digest[:16], "expect_hash": digest[-16:]}
            yield event | declared | hashes | {"case_id": case}


def _peak_memory(servers, names):
    """Each floor gets as many events. Half of the runs are `wild`, and half on the main line."""
    modes = [{}, {"mode": "wild", "replay_bundle": None}]
    events = [
        msgspec.json.encode(
            msgspec.json.decode(raw)
            | modes[number // workload.RUN_SIZE % 2]
            | {"tool": f"invented.{number % names}"}
        )
        for number, raw in enumerate(workload.events(NAMES[0]))
    ]
    with servers.floor() as floor:
        send_in_bulk(floor, events)
        assert len(floor.get("tools", limit=50)["tools_summary"]) == 50
        return peak_of_process(floor.process.pid)
