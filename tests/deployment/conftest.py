import json
import os
import subprocess
from pathlib import Path

import pytest
import trustme

from floor_suites.programs.fetch import from_conda_forge
from tests.support.programs import Postgres, free_port

DOCKER = Path(__file__).parents[2] / "docker"
SECRETS = {"POSTGRES_PASSWORD": "9f3a71", "NATS_TOKEN": "12k7e5", "GRANITE_FLOOR_TOKENS": "c0ffee"}


@pytest.fixture(scope="session")
def compose_config():
    """Runs `docker-compose config`, which needs no Docker engine, with the given variables."""
    program = next(from_conda_forge("docker-compose").rglob("docker-compose"))

    def run(variables):
        options = ["--file", DOCKER / "compose.yaml", "--env-file", os.devnull]
        command = [program, *options, "config", "--format", "json"]
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def services(compose_config):
    done = compose_config(SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="package")
def certificates(tmp_path_factory):
    """A folder with a CA of our own, and the certificate that it gave to 127.0.0.1."""
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    issued.cert_chain_pems[0].write_to_path(folder / "server.crt")
    issued.private_key_pem.write_to_path(folder / "server.key")
    return folder


@pytest.fixture(scope="package")
def remote_postgres(tmp_path_factory, certificates):
    """As a provider runs it: over TCP it wants TLS and a password."""
    folder = tmp_path_factory.mktemp("remote")
    with Postgres(folder, listen_addresses="127.0.0.1", port=str(free_port())) as server:
        server.execute("ALTER SYSTEM SET ssl = on")
        server.stop()
        owner = server.data.stat()
        for name in ("server.crt", "server.key"):
            (server.data / name).write_bytes((certificates / name).read_bytes())
            (server.data / name).chmod(0o600)
            os.chown(server.data / name, owner.st_uid, owner.st_gid)
        rules = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
        (server.data / "pg_hba.conf").write_text(rules)
        server.start()
        yield server
