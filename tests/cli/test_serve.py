import json
import signal
import socket

import psutil
import pytest

from floor_cli.main import COMMANDS, main
from tests.support.events import event
from tests.support.floor import Floor


def test_serve_needs_no_set_up_keeps_its_data_and_takes_all_of_it_down(cli, tmp_path):
    data = ["--data-dir", tmp_path / "data"]
    floor = Floor([*data, "--nats-port", 0], tmp_path / "serve.log").start()
    try:
        floor.send([event()])
        assert cli("doctor", "--url", floor.url).returncode == 0
        assert cli("verify", *data).returncode == 0
        children = psutil.Process(floor.process.pid).children(recursive=True)
        assert {"postgres", "nats-server"} <= {child.name() for child in children}
        floor.process.send_signal(signal.SIGINT)
        assert floor.process.wait(60) == 0
        assert not psutil.wait_procs(children, 60)[1]
        logged = [json.loads(x) for x in floor.log_file.read_text().splitlines() if x[:1] == "{"]
        assert {line["level"] for line in logged} == {"info"}

        assert cli("rebuild", *data).returncode == 0
        assert floor.start().get("health")["events_total"] == 2
    finally:
        floor.stop()


def test_a_port_in_use_gets_one_line(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli("serve", "--port", port, "--data-dir", tmp_path)
    assert (done.returncode, done.stderr) == (
        2,
        f"port {port} is in use; choose another with --port\n",
    )


@pytest.mark.parametrize("away", ["PostgreSQL", "NATS"])
def test_a_server_that_cannot_be_reached_gets_one_line_without_its_password(cli, postgres, away):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"me:s3cret@127.0.0.1:{closed.getsockname()[1]}"
        database = (
            f"postgresql://{nowhere}/x" if away == "PostgreSQL" else postgres.create_database()
        )
        done = cli(
            "serve", "--port", 0, "--database-url", database, "--nats-url", f"nats://{nowhere}"
        )
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert done.stderr.startswith(f"{away} cannot be reached")
    assert "s3cret" not in done.stderr


@pytest.mark.parametrize(
    ("flags", "env", "start"),
    [
        (["--port", "high"], {}, "--port: "),
        ([], {"GRANITE_FLOOR_ROLE": "boss"}, "GRANITE_FLOOR_ROLE: "),
        (["--token", "secret:"], {}, "a token names an empty repo"),
        (["--token", ""], {}, "a token's secret"),
        (["--read-token", "a", "--public-reads"], {}, "--public-reads opens what"),
        (["--cors-origin", "*"], {}, "--cors-origin must"),
    ],
)
def test_a_bad_setting_is_named(cli, flags, env, start):
    done = cli("serve", *flags, env=env)
    assert (done.returncode, done.stderr[: len(start)]) == (2, start)


@pytest.mark.parametrize("command", [name for group in COMMANDS.values() for name in group])
def test_every_listed_command_exists(command, capsys):
    with pytest.raises(SystemExit) as ended:
        main([command, "--help"])
    assert ended.value.code == 0
    assert f"granite-floor {command}" in capsys.readouterr().out
