"""PostgreSQL and NATS as other people set them up."""

import json

import nats
import pytest

from floor_contract.addresses import STREAM
from floor_contract.errors import BadInput
from floor_store.database import Database, DatabaseAway
from tests.ingest.test_verdicts import publish
from tests.support.events import event
from tests.support.floor import Floor, wait_for
from tests.support.pgbouncer import pgbouncer  # noqa: F401
from tests.support.programs import Nats, Postgres


async def setting(url, name, **settings):
    async with Database(url, **settings) as database, database.connection() as connection:
        return await connection.fetchval(f"SHOW {name}")


@pytest.mark.parametrize(
    ("server", "asked", "used"),
    [
        ("off", {}, "on"),
        ("local", {}, "local"),
        ("remote_apply", {}, "remote_apply"),
        ("on", {"synchronous_commit": "off"}, "off"),
    ],
)
async def test_a_session_waits_for_the_disk_unless_it_asks_not_to(postgres, server, asked, used):
    url = postgres.create_database()
    alter = f"ALTER DATABASE %I SET synchronous_commit = {server}"
    postgres.execute(f"DO $$ BEGIN EXECUTE format('{alter}', current_database()); END $$", url)
    assert await setting(url, "synchronous_commit", **asked) == used


@pytest.mark.server
def test_what_was_stored_outlives_a_crash_of_a_careless_postgres(tmp_path):
    careless = {"synchronous_commit": "off", "wal_writer_delay": "10s", "fsync": "off"}
    with Postgres(tmp_path / "postgres", **careless) as server, Nats(tmp_path / "nats") as bus:
        floor = Floor(["--database-url", server.url, "--nats-url", bus.url], tmp_path / "log")
        try:
            floor.start()
            server.execute("CHECKPOINT")
            assert [floor.send([event()])["stored"] for _ in range(10)] == [1] * 10
            assert floor.log_file.read_text().count("fsync off") == 1
            server.kill()
            server.start()
            wait_for(lambda: floor.request("GET", "events").status == 200, "the database")
            assert len(floor.restart().get("events")["events"]) == 10
        finally:
            floor.stop()


async def test_a_url_may_have_libpqs_usual_parameters(postgres):
    usual = (
        "connect_timeout=10&channel_binding=prefer&gssencmode=disable&keepalives=1"
        "&keepalives_idle=30&application_name=other&options=-c%20work_mem%3D7MB"
    )
    assert await setting(f"{postgres.url}&{usual}", "work_mem") == "7MB"


@pytest.mark.parametrize(
    "demand",
    ["gssencmode=require", "require_auth=scram-sha-256", "channel_binding=require&sslmode=disable"],
)
async def test_a_protection_that_cannot_be_given_is_refused_by_name(postgres, demand):
    with pytest.raises(BadInput, match=demand.partition("=")[0]):
        await setting(f"{postgres.url}&{demand}", "work_mem")


@pytest.mark.parametrize("demand", ["channel_binding=require", "sslrootcert=system"])
async def test_a_demand_for_a_proven_server_has_its_certificate_verified(
    remote_postgres, certificates, monkeypatch, demand
):
    remote_postgres.execute("ALTER ROLE floor PASSWORD 'word'")
    url = f"postgresql://floor:word@127.0.0.1:{remote_postgres.port}/postgres?{demand}"
    monkeypatch.delenv("PGSSLROOTCERT", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates / "ca.crt"))
    assert await setting(f"{url}&sslmode=require", "ssl") == "on"
    with pytest.raises(DatabaseAway, match="not valid for"):
        await setting(f"{url}&sslmode=require".replace("127.0.0.1", "localhost"), "ssl")


async def test_pgbouncer_works_in_session_mode(pgbouncer, start_floor):  # noqa: F811
    url = pgbouncer("session")
    assert await setting(url, "lock_timeout") == "2s"
    floor = start_floor(database_url=url)
    assert floor.send([event() for _ in range(300)])["stored"] == 300
    health = await publish(floor.restart(), [json.dumps(event())])
    assert (health["status"], health["events_total"]) == ("ok", 301)


async def test_pgbouncer_is_refused_in_transaction_mode(pgbouncer):  # noqa: F811
    url = pgbouncer("transaction")
    await setting(url, "lock_timeout")
    with pytest.raises(DatabaseAway, match="session mode"):
        await setting(url, "lock_timeout")


@pytest.mark.parametrize("limits", ["max_request_batch: 7", "max_ack_pending: 5"])
async def test_the_bus_drains_within_a_servers_limits(start_floor, tmp_path, limits):
    config = f'jetstream {{ store_dir: "{tmp_path}/store", limits {{ {limits} }} }}'
    with Nats(tmp_path, config=config) as bus:
        floor = start_floor(nats_url=bus.url)
        health = await publish(floor, [json.dumps(event()) for _ in range(50)])
        assert (health["status"], health["events_total"]) == ("ok", 50)
        floor.stop()


async def limit_consumer(floor, **config):
    bus = await nats.connect(floor.nats_url)
    [consumer] = await bus.jetstream().consumers_info(STREAM)
    request = {"stream_name": STREAM, "config": consumer.config.as_dict() | config}
    subject = f"$JS.API.CONSUMER.DURABLE.CREATE.{STREAM}.{consumer.name}"
    reply = await bus.request(subject, json.dumps(request).encode(), timeout=30)
    await bus.close()
    assert "error" not in json.loads(reply.data)


async def test_health_names_a_limit_that_stops_the_bus_until_it_is_lifted(floor):
    await limit_consumer(floor, max_bytes=1_000)
    wait_for(lambda: floor.get("health")["status"] == "degraded", "a pull to be refused")
    assert b"Exceeded MaxRequestMaxBytes" in floor.request("GET", "health").body
    await limit_consumer(floor, max_bytes=0)
    health = await publish(floor, [json.dumps(event())])
    assert (health["status"], health["events_total"]) == ("ok", 1)
