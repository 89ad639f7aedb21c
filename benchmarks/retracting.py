"""One repo's gate while a long run of another is retracted, beside itself when all is calm."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import msgspec

from benchmarks import workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.rig import aside, rig

RETRACTED, CALM_ANSWERS = 50_000, 30


def run(rounds):
    suites = workload.events(workload.RUN_SIZE * 10, repos=1)
    head = msgspec.json.decode(suites[-1])["run_id"]
    calm, busy = [], []
    with rig() as servers, servers.floor() as floor, ThreadPoolExecutor() as threads:
        send_in_bulk(floor, [*suites, *workload.one_long_run(RETRACTED)])
        for _ in range(rounds):
            servers.postgres.execute("VACUUM ANALYZE", floor.database_url)
            calm += [_gate(floor, head) for _ in range(CALM_ANSWERS)]
            assert floor.post("runs/long/retract", {"reason": "measuring"}).status == 200
            settling = threads.submit(floor.settle)
            busy.append(_gate(floor, head))
            while not settling.done():
                busy.append(_gate(floor, head))
            settling.result()
            assert floor.post("runs/long/restore", {}).status == 200
            floor.settle()
    assert math.inf not in calm
    typical = math.inf if math.inf in busy else median(busy)
    work = f"another repo's `gate` while {RETRACTED:,} events are retracted"
    yield Figure(work, "itself when calm", typical, median(calm), "ms", at_most=2)
    yield Figure("the slowest of those", "the slowest when calm", max(busy), max(calm), "ms")


def _gate(floor, run_id):
    """The milliseconds for an answer right after a result. A 503 or a stale answer takes for ever.

    Nothing here asks for `health`, which would wait for the retraction.
    """
    sent = floor.post("events", [aside()])
    started = time.perf_counter()
    reply = floor.request("GET", "gate", run=run_id)
    seconds = time.perf_counter() - started
    is_sound = sent.status == reply.status == 200 and "Granite-Floor-Lag" not in reply.headers
    return seconds * 1_000 if is_sound else math.inf
