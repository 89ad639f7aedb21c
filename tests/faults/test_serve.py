"""`serve` with children of its own: killed, started twice, and stopped under its clients."""

import asyncio
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from floor_cli.local import local_servers
from floor_contract.addresses import API_PREFIX
from tests.faults import faults
from tests.faults.rig import IMPATIENT, bare_rig
from tests.support.floor import COMMAND, clean_environment
from tests.support.programs import child, free_port, has_ended

pytestmark = pytest.mark.server


def children(data_dir):
    return [child(data_dir, "postgres"), child(data_dir, "nats")]


@pytest.fixture
async def data_dir(tmp_path):
    yield tmp_path / "data"
    async with local_servers(tmp_path / "data", postgres=False, nats_port=0, nats_token=None):
        pass  # Ends whatever a failed test left.


async def test_serve_outlives_kills_a_twin_and_a_stop_with_clients_connected(tmp_path, data_dir):
    nats_port = free_port()
    async with bare_rig(tmp_path) as rig:
        node = rig.add("--data-dir", data_dir, "--nats-port", nats_port, *IMPATIENT)
        await rig.begin([f"nats://127.0.0.1:{nats_port}"])

        status, said = await faults.run("serve", "--data-dir", data_dir, "--port", 0)
        assert (status, said.count("\n")) == (2, 1)
        assert "in use" in said

        for server in children(data_dir):
            server.kill()
            await rig.senders.hear(("message", 200), ("nats", "ack"), times=10)

        orphans = children(data_dir)
        async with faults.killed(node):
            assert not any(map(has_ended, orphans))
        assert all(map(has_ended, orphans))
        await rig.senders.all_is_well()

        running = children(data_dir)
        async with rig.senders.http.get(f"{rig.nodes[0].floor.url}{API_PREFIX}/stream") as stream:
            await stream.content.readline()
            async with faults.stopped(node):
                assert all(map(has_ended, running))
        await rig.senders.all_is_well()
        assert await rig.violations() == []


async def test_ctrl_c_at_the_very_start_takes_everything_down_cleanly(data_dir):
    serve = await asyncio.create_subprocess_exec(
        *[*COMMAND, "serve", "--data-dir", data_dir, "--port", "0", "--nats-port", "0"],
        env=clean_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        await serve.stdout.readuntil(b"is listening on")
        os.killpg(serve.pid, signal.SIGINT)
        said, _ = await asyncio.wait_for(serve.communicate(), 60)
    finally:
        with suppress(ProcessLookupError):
            serve.kill()
    assert (serve.returncode, b"Traceback" in said) == (0, False)
    assert "database system is shut down" in (data_dir / "postgres.log").read_text()
    assert "Server Exiting" in (data_dir / "nats.log").read_text()
