"""Events a second, from the bus or in bulk. Ours count only once the rollups show them."""

import asyncio
import time
from contextlib import contextmanager, suppress
from functools import partial

import uvloop
from msgspec.structs import replace
from nats.js.errors import NotFoundError

from benchmarks import load, workload
from benchmarks.figures import Figure
from benchmarks.peers.table import checked_identity
from benchmarks.rig import appended, check_rollups, connected, medians, rig
from floor_cli.gc_tuning import rarely_collecting
from floor_contract.addresses import API_PREFIX, STREAM, SUBJECT
from floor_contract.event_parsing import parse_event
from floor_ingest.bus import Bus, BusSettings
from floor_projections.engine.rebuild import rebuild
from floor_store.append import log_rows
from floor_store.database import Database
from floor_store.migrate import migrations

EVENTS = 200_000
PLAIN_EVENTS = 5_000  # The plain consumer would need minutes for them all.
TO_A_MESSAGE = 500
TO_A_REQUEST = 5_000
BULK_SENDERS = 4


def run(rounds):
    events, scattered = workload.events(EVENTS), workload.scattered(EVENTS)
    rebuilds = []
    with rig() as servers:
        rate = medians(
            rounds,
            single=partial(_drain, servers, events, EVENTS),
            plain=partial(_peer_drain, servers, "plain_consumer", events[:PLAIN_EVENTS]),
            faststream=partial(_peer_drain, servers, "faststream_consumer", events),
            batched=partial(_drain, servers, workload.lines(events, TO_A_MESSAGE), EVENTS),
            copy=partial(_copy, servers, events),
            copy_log=partial(_copy_into_log, servers, events),
            bulk=partial(_bulk_and_rebuild, servers, events, rebuilds),
            rebuild=rebuilds.pop,
            scattered=partial(_bulk, servers, scattered),
        )
    one = "drain the bus, one event a message"
    many = f"drain the bus, {TO_A_MESSAGE} events a message"
    for work, ours, beside, theirs, target in (
        (one, "single", "a plain consumer", "plain", 15),
        (one, "single", "FastStream in batches", "faststream", 2),
        (one, "single", "bare `COPY`", "copy", None),
        (many, "batched", "bare `COPY`", "copy", 0.3),
        ("bulk HTTP", "bulk", "bare `COPY`", "copy", 0.25),
        ("bulk HTTP, scattered", "scattered", "bare `COPY`", "copy", 0.15),
        ("bulk HTTP", "bulk", "bare `COPY` into the log's own table", "copy_log", None),
        ("`rebuild`", "rebuild", "our bulk HTTP", "bulk", 1),
    ):
        yield Figure(work, beside, rate[ours], rate[theirs], "events/s", at_least=target)


def send_in_bulk(floor, events, already=0):
    """Gives the events a second."""
    bodies = workload.lines(events, TO_A_REQUEST)
    requests = [load.request("POST", f"{API_PREFIX}/events", body) for body in bodies]
    started = time.perf_counter()
    uvloop.run(load.send(floor.url, requests, BULK_SENDERS))
    floor.get("health")  # A read waits for the views.
    seconds = time.perf_counter() - started
    check_rollups(floor, already + len(events))
    return len(events) / seconds


def _bulk(servers, events):
    with servers.floor() as floor:
        return send_in_bulk(floor, events)


def _bulk_and_rebuild(servers, events, rebuilds):
    with servers.floor() as floor:
        rate = send_in_bulk(floor, events)
        rebuilds.append(len(events) / uvloop.run(_rebuild(floor.database_url)))
    return rate


async def _rebuild(url):
    with rarely_collecting():
        async with Database(url) as database, database.connection(None) as connection:
            started = time.perf_counter()
            await rebuild(connection)
            return time.perf_counter() - started


def _drain(servers, messages, count):
    with _filled_bus(servers, messages), servers.floor() as floor:
        started = time.perf_counter()
        uvloop.run(appended(floor, count))
        assert floor.get("health")["events_total"] == count
        seconds = time.perf_counter() - started
        check_rollups(floor, count)
    return count / seconds


def _peer_drain(servers, name, events):
    with _filled_bus(servers, events), servers.peer(name, servers.nats.url, len(events)) as peer:
        started = time.perf_counter()
        assert peer.stdout.readline() == "done\n"
        return len(events) / (time.perf_counter() - started)


def _copy(servers, events):
    rows = [(n, checked_identity(raw), raw) for n, raw in enumerate(events, 1)]
    with servers.peer_table() as url:
        return uvloop.run(_copy_rows(url, rows, "events"))


def _copy_into_log(servers, events):
    """The same with all of the log's columns, and the indexes that filtered reads need."""
    entries = [replace(parse_event(raw), received_at=0) for raw in events]
    with servers.database() as url:
        servers.postgres.execute(f"CREATE SCHEMA floor; {';'.join(migrations())}", url)
        return uvloop.run(_copy_rows(url, log_rows(entries, 0), "log", "floor"))


async def _copy_rows(url, rows, table, schema=None):
    """Rows that are ready made, 5,000 to a commit. Gives the rows a second."""
    async with connected(url) as connection:
        started = time.perf_counter()
        for at in range(0, len(rows), TO_A_REQUEST):
            part = rows[at : at + TO_A_REQUEST]
            await connection.copy_records_to_table(table, schema_name=schema, records=part)
        return len(rows) / (time.perf_counter() - started)


@contextmanager
def _filled_bus(servers, messages):
    with servers.nats.not_syncing():  # A sync for each message would make filling take minutes.
        uvloop.run(_fill(servers.nats.url, messages))
    yield
    uvloop.run(_fill(servers.nats.url, []))


async def _fill(url, messages):
    """Leaves a new stream that holds just these messages."""
    bus = Bus(BusSettings(url))
    await bus.connect(10)
    with suppress(NotFoundError):
        await bus.client.jetstream().delete_stream(STREAM)
    await bus.ensure()
    step = max(1, 2_000_000 // len(messages[0])) if messages else 1
    for at in range(0, len(messages), step):
        for message in messages[at : at + step]:
            await bus.client.publish(SUBJECT, message)
        while await bus.pending() != min(at + step, len(messages)):
            await asyncio.sleep(0.005)
    await bus.close()
