"""The Compose file's services, and a JetStream cluster, as plain processes."""

import subprocess

from floor_cli.local.programs import find_nats
from floor_contract.addresses import STREAM
from tests.deployment.conftest import DOCKER, SECRETS
from tests.faults.rig import IMPATIENT, bare_rig
from tests.support.programs import Nats, free_port


def run_nats_service(service, port, folder, stack):
    program = find_nats()
    config = (DOCKER / "nats.conf").read_text()
    (folder / "nats.conf").write_text(config)
    here = {"/etc/nats/floor.conf": folder / "nats.conf", "/data": folder, "8222": "-1"}
    arguments = [here.get(word, word) for word in service["command"][1:]]
    command = [program.path, *arguments, "--addr", "127.0.0.1", "--port", str(port)]
    server = stack.enter_context(subprocess.Popen(command, env=service["environment"]))
    stack.callback(server.kill)


async def test_the_compose_services_work_together(services, remote_postgres, tmp_path):
    remote_postgres.execute(f"ALTER ROLE floor PASSWORD '{SECRETS['POSTGRES_PASSWORD']}'")
    remote_postgres.execute("CREATE DATABASE floor")
    port = free_port()

    def here(value):
        value = value.replace("@postgres:5432", f"@127.0.0.1:{remote_postgres.port}")
        return value.replace("@nats:4222", f"@127.0.0.1:{port}")

    async with bare_rig(tmp_path) as rig:
        run_nats_service(services["nats"], port, tmp_path, rig.stack)
        for name in ("api", "ingest"):
            env = {key: here(value) for key, value in services[name]["environment"].items()}
            rig.add(*services[name]["command"][1:], env=env)
        await rig.begin([env["GRANITE_FLOOR_NATS_URL"]], SECRETS["GRANITE_FLOOR_TOKENS"])
        for node in rig.nodes:
            assert await node.status_of("/healthz") == 200
        assert rig.nodes[0].floor.post("events", [], token="wrong").status == 401
        assert await rig.violations() == []


async def test_a_cluster_of_three_loses_nothing_when_its_leader_is_killed(postgres, tmp_path):
    ports = [free_port() for _ in range(3)]
    routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in ports)
    async with bare_rig(tmp_path) as rig:
        cluster = []
        for port in ports:
            config = f'cluster {{ name: floor, listen: "127.0.0.1:{port}", routes: [{routes}] }}'
            cluster.append(rig.stack.enter_context(Nats(tmp_path / str(port), config=config)))
        urls = [server.url for server in cluster]
        where = ["--database-url", postgres.create_database(), "--nats-url", ",".join(urls)]
        for role in ("api", "ingest", "ingest"):
            rig.add(*where, *IMPATIENT, "--role", role, "--nats-replicas", 3)
        await rig.begin(urls)

        placed = (await rig.senders.bus.jetstream().stream_info(STREAM)).cluster
        assert len(placed.replicas) == 2
        (leader,) = [server for server in cluster if server.server_name == placed.leader]
        leader.kill()
        await rig.senders.hear(("nats", "ack"), ("message", 200), times=20)
        assert await rig.violations() == []
        assert not rig.ledger.doubtful
