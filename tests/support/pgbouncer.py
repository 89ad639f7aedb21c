"""The fixture `pgbouncer`: a real PgBouncer, fetched if need be, or a visible skip."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from floor_suites.programs.fetch import NotFetched, from_debian
from tests.support.floor import wait_for
from tests.support.programs import Postgres, free_port

_LIBRARIES = ("libc-ares2", "libevent-2.1-7")


@pytest.fixture
def pgbouncer(tmp_path):
    program, environment = _program()
    with ExitStack() as stack:
        over_tcp = {"listen_addresses": "127.0.0.1", "port": str(free_port())}
        postgres = stack.enter_context(Postgres(tmp_path / "postgres", **over_tcp))

        def start(mode):
            """The URL of an empty database, behind a PgBouncer in that pool mode."""
            port, config = free_port(), tmp_path / "pgbouncer.ini"
            config.write_text(
                f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=floor\n"
                f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
                f"auth_type = any\npool_mode = {mode}\n"
            )
            # It will not run as root. It reads its settings before it changes user.
            account = ["--user", "nobody"] if os.geteuid() == 0 else []
            command = [program, "--quiet", *account, config]
            stack.callback(stack.enter_context(subprocess.Popen(command, env=environment)).kill)
            wait_for(lambda: _listens(port), "PgBouncer to listen")
            return f"postgresql://floor@127.0.0.1:{port}{urlsplit(postgres.create_database()).path}"

        yield start


def _program():
    if installed := shutil.which("pgbouncer"):
        return installed, None
    try:  # conda-forge has none.
        program = from_debian("pgbouncer") / "usr/sbin/pgbouncer"
        folders = [path for name in _LIBRARIES for path in from_debian(name).glob("**/*-linux-*")]
    except NotFetched as problem:
        pytest.skip(f"PgBouncer could not be installed: {problem}")
    environment = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders))}
    tried = subprocess.run([program, "--version"], env=environment, capture_output=True, text=True)
    if tried.returncode:
        pytest.skip(f"PgBouncer cannot run on this host: {tried.stderr.strip()}")
    return program, environment


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
