"""The children of `serve`: where they run, who can reach them, and how they end."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import asyncpg
import nats
import psutil
import pytest

from floor_cli.local import local_database, local_servers, programs
from floor_contract.errors import BadInput, Unreachable
from floor_contract.limits import MAX_BUS_MESSAGE_BYTES
from tests.support.programs import Postgres, child, has_ended
from tests.support.waiting import until

pytestmark = pytest.mark.server


def both(folder, token=None):
    return local_servers(folder, postgres=True, nats_port=0, nats_token=token)


def bus_only(folder, port=0, token=None):
    return local_servers(folder, postgres=False, nats_port=port, nats_token=token)


async def ask(url, sql):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


async def answers(url):
    with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
        return await ask(url, "SELECT true")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with Postgres(folder) as postgres:
        postgres.execute("CREATE TABLE kept AS SELECT 7 AS n")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    """A data folder restored by a plain copy, which under root changes the files' owner."""
    return shutil.copytree(original, tmp_path / "data")


async def test_children_are_private_durable_and_end_with_their_parent(folder):
    async with both(folder) as servers:
        started = [child(folder, "postgres"), child(folder, "nats")]
        assert await ask(servers.database_url, "SELECT n FROM kept") == 7
        for setting, value in [("fsync", "on"), ("listen_addresses", ""), ("jit", "off")]:
            assert await ask(servers.database_url, f"SHOW {setting}") == value
        assert started[0].uids().effective != 0
        assert all(os.getpgid(process.pid) != os.getpgrp() for process in started)
        bus = await nats.connect(servers.nats_url)
        assert bus.max_payload > MAX_BUS_MESSAGE_BYTES
        await bus.close()
    assert all(map(has_ended, started))


async def test_a_folder_with_a_long_and_odd_name_works_and_no_permission_above_changes(tmp_path):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    async with both(closed / ("café, \"$HOME\" & 'more' " + "x" * 100)) as servers:
        assert await ask(servers.database_url, "SHOW server_encoding") == "UTF8"
    assert closed.stat().st_mode & 0o777 == 0o700


async def test_a_second_owner_of_a_folder_is_refused_and_harms_nothing(tmp_path):
    async with bus_only(tmp_path):
        first = child(tmp_path, "nats")
        with pytest.raises(BadInput, match=rf"in use .*process {os.getpid()}.*--data-dir"):
            async with bus_only(tmp_path):
                pass
        assert not has_ended(first)


async def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BadInput, match=rf"port {port}: address already in use.*--nats-port"):
            async with bus_only(tmp_path, port):
                pass


async def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match="file: it is not a folder"):
        async with bus_only(tmp_path / "file"):
            pass


async def test_the_bus_asks_for_its_credential_and_shows_it_nowhere(tmp_path):
    secret = '12k"s3cret\\ $HOME@:/é'
    async with bus_only(tmp_path, token=secret) as servers:
        address = urlsplit(servers.nats_url)
        bare = f"nats://127.0.0.1:{address.port}"
        assert unquote(address.username) == secret
        await (await nats.connect(bare, token=secret)).close()
        for wrong in (None, "guess"):
            with pytest.raises(nats.errors.Error, match="Authorization"):
                await nats.connect(bare, token=wrong, allow_reconnect=False)
        shown = [repr(servers), *child(tmp_path, "nats").cmdline()]
    assert "s3cret" not in "".join([*shown, (tmp_path / "nats.log").read_text()])
    assert (tmp_path / "nats/nats.conf").stat().st_mode & 0o077 == 0


HOLD = """
import asyncio, pathlib, sys
from floor_cli.local import local_servers
async def hold():
    folder = pathlib.Path(sys.argv[1])
    async with local_servers(folder, postgres=True, nats_port=0, nats_token=None):
        print("up", flush=True)
        sys.stdin.read()
asyncio.run(hold())
"""


async def test_children_left_by_a_killed_parent_are_ended(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, folder], **pipes) as parent:
        assert b"up\n" in parent.stdout
        parent.kill()
    left = [child(folder, "postgres"), child(folder, "nats")]
    assert not any(map(has_ended, left))
    async with both(folder) as servers:
        assert all(map(has_ended, left))
        assert await ask(servers.database_url, "SELECT n FROM kept") == 7


async def test_a_stranger_with_the_id_of_an_old_child_is_left_alone(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        born = psutil.Process(stranger.pid).create_time() - psutil.boot_time()
        (tmp_path / "nats.pid").write_text(f"{stranger.pid} {born:.2f}\n")
        async with bus_only(tmp_path):
            assert stranger.poll() is None


async def test_a_start_that_is_interrupted_leaves_no_child(folder):
    async def serve():
        async with both(folder):
            await asyncio.Future()

    serving = asyncio.create_task(serve())
    await until((folder / "nats.pid").exists, "NATS to be spawned")
    serving.cancel()
    await asyncio.wait([serving])
    for name in ("postgres", "nats"):
        with suppress(psutil.NoSuchProcess):
            assert has_ended(child(folder, name))


async def test_a_database_that_dies_is_back_at_the_same_url(folder):
    async with both(folder) as servers:
        first = child(folder, "postgres")
        first.kill()
        await until(lambda: has_ended(first), "PostgreSQL to die")
        await until(lambda: answers(servers.database_url), "PostgreSQL to return")


async def test_a_command_shares_the_running_database_or_starts_its_own(folder):
    async with both(folder) as servers:
        async with local_database(folder) as url:
            assert url == servers.database_url
        assert await answers(url)
    async with local_database(folder) as url:
        assert await ask(url, "SELECT n FROM kept") == 7
    assert not await answers(url)


async def test_a_command_does_not_make_a_database_in_a_mistyped_folder(tmp_path):
    with pytest.raises(BadInput, match="holds no database"):
        async with local_database(tmp_path / "typo"):
            pass
    assert not (tmp_path / "typo").exists()


async def test_data_is_never_opened_by_another_major_version(folder, monkeypatch):
    def offline(spec, tell):
        raise programs.NotFetched(f"no {spec}")

    monkeypatch.setattr(programs, "from_conda_forge", offline)
    (folder / "postgres/data/PG_VERSION").write_text("99\n")
    with pytest.raises(
        Unreachable, match=r"PostgreSQL 99, which wrote .*no postgresql=99.*install"
    ):
        async with both(folder):
            pass


async def test_a_nats_that_cannot_sync_is_passed_over(tmp_path, monkeypatch):
    (old := tmp_path / "nats-server").write_text("#!/bin/sh\necho nats-server: v2.9.25\n")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    async with bus_only(tmp_path) as servers:
        bus = await nats.connect(servers.nats_url)
        version = bus.connected_server_version
        await bus.close()
    assert (version.major, version.minor) >= (2, 10)
    assert "sync_interval: always" in (tmp_path / "nats/nats.conf").read_text()


async def test_a_server_that_cannot_start_says_why(folder):
    with (folder / "postgres/data/postgresql.conf").open("a") as config:
        config.write("shared_buffers = plenty\n")
    with pytest.raises(
        Unreachable, match=r"postgres did not start: .*postgresql.conf.*postgres.log"
    ):
        async with both(folder):
            pass
