"""Single events and polls, beside the plainest aiohttp server that could answer them."""

from contextlib import contextmanager
from multiprocessing import Event, Process
from statistics import median

import msgspec
import uvloop

from benchmarks import load, workload
from benchmarks.figures import Figure
from benchmarks.rig import check_rollups, rig
from floor_contract.addresses import API_PREFIX, MESSAGES_PATH
from tests.support.programs import free_port

SENDERS = 64
MANY, FEW, POLLS = 20_000, 1_500, 40_000
WATCHED = 8_000
DASHBOARDS, POLL_SECONDS = 5, 0.7  # The dashboard's shortest rest.
_OVERVIEW = [
    *("health", "names", "milestone/history", "notices?limit=6"),
    "milestone/tools?repaired=true&sort=pass_rate_raw&limit=5",
    "diagnoses?stale=false&page=1&limit=5",
    *(f"{route}=true&page=1&limit=1" for route in ("failures?new", "flaky?confirmed")),
    *(f"{route}?clear=true&page=1&limit=1" for route in ("persona-gaps", "real-use")),
]


def run(rounds):
    posts = [
        load.request(
            "POST", MESSAGES_PATH, msgspec.json.encode({"content": raw.decode(), "to": "@floor"})
        )
        for raw in workload.events(MANY + FEW + WATCHED)
    ]
    with rig() as servers:
        taken = [(*_ours(servers, posts), *_theirs(servers, posts)) for _ in range(rounds)]
    rate, latency, watched, polls, their_rate, their_latency, their_polls = map(
        median, zip(*taken, strict=True)
    )
    peer = "a commit for each request"
    yield Figure(
        f"`POST /api/messages`, {SENDERS} senders", peer, rate, their_rate, "events/s", 1.6
    )
    yield Figure("one sender's median latency", peer, latency, their_latency, "ms", at_most=1.5)
    yield Figure(
        f"the same while {DASHBOARDS} dashboards poll",
        "itself alone",
        watched,
        latency,
        "ms",
        at_most=2,
    )
    yield Figure("a poll with an unchanged ETag", "a constant", polls, their_polls, "polls/s", 0.5)


def _ours(servers, posts):
    with servers.floor() as floor:
        posting = _post(floor.url, posts)
        with _dashboards(floor):
            watched = _latency(floor.url, posts[-WATCHED:])
        check_rollups(floor, len(posts))
        known = f"If-None-Match: {floor.request('GET', 'tools').headers['ETag']}\r\n"
        return (
            *posting,
            watched,
            _poll(floor.url, load.request("GET", f"{API_PREFIX}/tools", b"", known), 304),
        )


def _theirs(servers, posts):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with servers.peer("handler", port):
        return *_post(url, posts), _poll(url, load.request("GET", "/constant"), 200)


def _post(url, posts):
    seconds, _ = uvloop.run(load.send(url, posts[:MANY], SENDERS))
    return MANY / seconds, _latency(url, posts[MANY : MANY + FEW])


def _latency(url, posts):
    return median(uvloop.run(load.send(url, posts, 1))[1]) * 1_000


@contextmanager
def _dashboards(floor):
    done = Event()
    watchers = [Process(target=_watch, args=(floor, done)) for _ in range(DASHBOARDS)]
    for watcher in watchers:
        watcher.start()
        done.wait(POLL_SECONDS / DASHBOARDS)
    try:
        yield
    finally:
        done.set()
        for watcher in watchers:
            watcher.join()
    assert not any(watcher.exitcode for watcher in watchers)


def _watch(floor, done):
    while not done.wait(POLL_SECONDS):
        for route in _OVERVIEW:
            assert floor.request("GET", route).status == 200


def _poll(url, request, status):
    seconds, _ = uvloop.run(load.send(url, [request] * POLLS, SENDERS, status))
    return POLLS / seconds
