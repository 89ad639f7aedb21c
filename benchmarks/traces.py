"""Calls a second from OpenTelemetry spans, and whether judging them holds up other requests."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import uvloop

from benchmarks import load, workload
from benchmarks.figures import Figure
from benchmarks.ingest import send_in_bulk
from benchmarks.rig import check_rollups, rig
from tests.support.spans import LAMP, as_protobuf, export, span

EXPORTS, TO_AN_EXPORT, SENDERS = 40, 512, 2  # 512 is the SDKs' default batch.
TOOLS = {f"tool_{n}": LAMP | {"description": "What this one is for. " * 6} for n in range(20)}


def run(rounds):
    events, requests = workload.events(50_000), [_request() for _ in range(EXPORTS + 1)]
    with rig() as servers:
        taken = [_measure(servers, events, requests) for _ in range(rounds)]
    calls, bulk, beside_calls, beside_bulk = map(median, zip(*taken, strict=True))
    work = "spans with 20 tools on offer"
    yield Figure(work, "our bulk HTTP", calls, bulk, "events/s")
    yield Figure("the same", "2,000 a second", calls, 2_000, "events/s", at_least=1)
    slowest = "the slowest `/healthz` meanwhile"
    yield Figure(slowest, "itself during bulk HTTP", beside_calls, beside_bulk, "ms", at_most=1)


def _request():
    calls = [
        (f"tool_{n % 20}", {"room": "hall", "level": n % 10 or "high"}) for n in range(TO_AN_EXPORT)
    ]
    body = as_protobuf(export(*(span(*each, TOOLS) for each in calls)))
    return load.request("POST", "/v1/traces", body, "Content-Type: application/x-protobuf\r\n")


def _measure(servers, events, requests):
    def send_spans():
        started = time.perf_counter()
        uvloop.run(load.send(floor.url, requests[1:], SENDERS))
        floor.get("health")
        return EXPORTS * TO_AN_EXPORT / (time.perf_counter() - started)

    with servers.floor() as floor:
        bulk, beside_bulk = _while_probing(floor, lambda: send_in_bulk(floor, events))
        uvloop.run(load.send(floor.url, requests[:1], 1))  # It starts a worker.
        calls, beside_calls = _while_probing(floor, send_spans)
        check_rollups(floor, len(events) + len(requests) * TO_AN_EXPORT)
    return calls, bulk, beside_calls, beside_bulk


def _while_probing(floor, work):
    slowest = 0
    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        while not working.done():
            started = time.perf_counter()
            floor.get("/healthz")
            slowest = max(slowest, time.perf_counter() - started)
            time.sleep(0.02)
    return working.result(), slowest * 1_000
