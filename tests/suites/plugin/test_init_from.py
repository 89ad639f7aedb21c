"""`init --from` finds the server that a host would start, and lets none of its secrets out."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_suites.files import read_data
from floor_suites.plugin.host_config import read_server
from floor_suites.plugin.samples import sample
from floor_suites.plugin.secrets import Secrets
from tests.suites.plugin.configs import PAGED_SERVER, serve

CONFIG = Path("granite-test.config.yaml")
SECRET = "q7Zx91kLm3"
SERVER = {"command": sys.executable, "args": PAGED_SERVER[1:]}
# It serves only if it is given the secret both ways, and otherwise tells what it got.
GUARDED = f"""
import os, runpy, sys
got = [os.getenv("API_KEY"), sys.argv[-1]]
if got != [{SECRET!r}] * 2:
    sys.exit(f"refused {{got}}")
runpy.run_path({PAGED_SERVER[1]!r}, run_name="__main__")
"""


def host_file(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(data))
    return name


def guarded(key):
    Path("guarded.py").write_text(GUARDED)
    server = {"command": sys.executable, "args": ["guarded.py", "--token", SECRET]}
    return host_file(".mcp.json", {"mcpServers": {"hr": server | {"env": {"API_KEY": key}}}})


def test_the_server_gets_its_secrets_and_the_config_gets_variables(command, monkeypatch):
    serve({"a": {}, "b": {"properties": {"k": {"default": SECRET}}, "required": ["k"]}})
    ended = command("init", "--from", guarded(SECRET))
    assert (ended.status, "here and in CI: API_KEY, HR_TOKEN" in ended.out) == (0, True)
    assert SECRET not in ended.out + ended.err + CONFIG.read_text()
    assert "API_KEY is not set" in command("test", "--dry-run").err
    monkeypatch.setenv("API_KEY", SECRET)
    monkeypatch.setenv("HR_TOKEN", SECRET)
    assert command("test", "--dry-run").status == 0
    monkeypatch.setenv("API_KEY", "hunter")
    err = command("test", "--dry-run").err
    assert ("refused" in err, SECRET in err, "hunter" in err) == (True, False, False)


def test_a_value_that_was_taken_out_is_masked_however_a_server_spells_it():
    secrets = Secrets(Path("/nowhere"))
    values = {"CLOCKIFY_API": "correct-horse", "PW": "Grün\\24", "SMTP_PASSWORD": "./Sommer24"}
    assert [secrets.setting(*each) for each in values.items()] == [f"{n}=${{{n}}}" for n in values]
    said = secrets.masked(f"{values} {json.dumps(values)}")
    assert not any(part in said for part in ("horse", "Gr", "Sommer"))


def test_a_server_that_fails_does_not_print_its_secrets(command):
    ended = command("init", "--from", guarded("hunter"))
    assert (ended.status, "refused" in ended.err, CONFIG.exists()) == (3, True, False)
    assert SECRET not in ended.err
    assert "hunter" not in ended.err


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"s": @}}',
        '\ufeff// Mine.\r\n{"inputs": [], /* x */ "servers": {"s": @,},}',
        '{"editor.tabSize": 2, "mcp": {"servers": {"s": @}}}',
        '{"mcp.servers": {"s": @}}',
        '{"projects": {"/": {"mcpServers": {"s": @}}, "/other": {"mcpServers": {"t": {}}}}}',
    ],
)
def test_each_hosts_layout_is_read(tmp_path, text):
    path = tmp_path / "mcp.json"
    path.write_text(text.replace("@", '{"command": "npx", "args": ["-y", "@a/b@1.2", 80]}'))
    assert read_server(path, None, tmp_path)[0] == {"mcpCommand": ["npx", "-y", "@a/b@1.2", "80"]}


def test_one_of_several_servers_is_picked_by_name(command):
    serve({"a": {}})
    name = host_file("mcp.json", {"servers": {"one": {"command": "false"}, "two": SERVER}})
    for flags in ([], ["--server", "three"]):
        ended = command("init", "--from", name, *flags)
        assert (ended.status, "--server with one of: one, two" in ended.err) == (2, True)
    assert command("init", "--from", name, "--server", "two").status == 0


@pytest.mark.parametrize(
    "server",
    [
        {"args": ["${workspaceFolder}/run.py"]},
        {"args": ["run.py"]},
        {"args": ["../run.py"], "cwd": "${workspaceFolder}/plugin"},
    ],
)
def test_relative_paths_work_from_the_configs_folder(command, server):
    Path("plugin").mkdir()
    serve({"a": {}})
    Path("plugin/server.json").write_text(Path("server.json").read_text())
    Path("run.py").write_text(
        f"import runpy; runpy.run_path({PAGED_SERVER[1]!r}, None, '__main__')"
    )
    name = host_file(".vscode/mcp.json", {"servers": {"s": SERVER | server}})
    assert command("init", "plugin", "--from", name).status == 0
    assert str(Path.cwd()) not in str(read_data("plugin" / CONFIG)["mcpCommand"])
    assert command("test", "plugin", "--dry-run").status == 0


def test_a_hosts_variables_become_ours(tmp_path):
    (tmp_path / ".env").write_text(f"export D='{SECRET}'\n")
    env = {"A": "${env:MINE}", "B": "${input:api-key}", "C": f"${{THEIRS:-{SECRET}}}", "E": True}
    server = {"command": "${userHome}/run", "env": env, "envFile": "${workspaceFolder}/.env"}
    path = Path(host_file(tmp_path / "mcp.json", {"servers": {"s": server}}))
    found, secrets = read_server(path, None, tmp_path)
    assert found["mcpCommand"] == [
        "D=${D}", "A=${MINE}", "B=${API_KEY}", "C=${THEIRS}", "E=true", "${HOME}/run"
    ]  # fmt: skip
    assert secrets.values == {"D": SECRET, "THEIRS": SECRET}


def test_an_http_server_keeps_its_address_and_loses_its_credentials(tmp_path):
    url = f"https://ann:pw@example.com/s/{SECRET}/mcp?key=abc"
    headers = {"Authorization": "Bearer abcd", "X-Team": "blue", "X-Key": "${input:key}"}
    path = host_file(tmp_path / "mcp.json", {"servers": {"hr": {"url": url, "headers": headers}}})
    found, secrets = read_server(path, None, tmp_path)
    assert found["mcpEndpoint"] == "https://${HR_LOGIN}@example.com/s/${HR_PATH}/mcp?key=${HR_KEY}"
    assert found["mcpFetchInit"]["headers"] == {
        "Authorization": "Bearer ${HR_AUTHORIZATION}", "X-Team": "${HR_X_TEAM}", "X-Key": "${KEY}"
    }  # fmt: skip
    assert secrets.filled(found["mcpEndpoint"]) == url


@given(
    st.from_regex(r"zq[a-zA-Z0-9_+!-]{4,30}", fullmatch=True),
    st.sampled_from(
        [
            "--token|@",
            "--api-key=@",
            "-p|@",
            "-p@",
            "-u|ann:@",
            "-e|DB=@",
            "--env=DB=@",
            "--header|Authorization: Bearer @",
            "postgresql://ann:@\0db/hr",
            "redis://:@\0db",
            "ann:@\0tcp(db)/hr",
            "Server=db;User Id=ann;Password=@",
            "jdbc:mysql://db/hr?password=@",
            "https://ann:a/@\0example.com/mcp",
            "--url=https://example.com/mcp?k=@",
            '--config|{"k": "@"}',
            "-c|run --token @",
            "--token @",
        ]
    ),
)
def test_a_secret_argument_is_taken_out_and_can_be_put_back(secret, form):
    words = form.replace("@", secret).replace("\0", "@").split("|")
    secrets = Secrets(Path("/nowhere"))
    kept = secrets.command(words)
    assert secret not in " ".join(kept)
    assert list(map(secrets.filled, kept)) == words


@pytest.mark.parametrize(
    "line",
    [
        "npx -y @modelcontextprotocol/server-filesystem@2025.8.21 /Users/ann/Desktop",
        "docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN ghcr.io/github/github-mcp-server",
        "uvx --from mcp-server-time==0.6.2 mcp-server-time --local-timezone=Europe/Berlin",
        "python3 -u server.py --no-auth --port 8080 -t stdio",
    ],
)
def test_an_ordinary_command_is_kept_whole(line):
    assert Secrets(Path("/nowhere")).command(line.split()) == line.split()


@pytest.mark.parametrize(
    "text", ['{"servers": {"s": {"args": "@"}}}', '{"servers": {"s": "@"}}', '{"a": @}', "[]", ""]
)
def test_a_bad_file_is_refused_without_being_quoted(command, text):
    Path("mcp.json").write_text(text.replace("@", SECRET))
    ended = command("init", "--from", "mcp.json")
    assert (ended.status, "mcp.json" in ended.err, SECRET in ended.err) == (2, True, False)


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"examples": ["noon"], "default": "dawn"}, "noon"),
        ({"default": "dawn", "enum": ["noon", "dawn"]}, "dawn"),
        ({"description": "When, e.g. '9 am'."}, "9 am"),
        ({"description": "As HH:MM."}, "09:00"),
        ({"format": "date"}, "2030-01-31"),
        ({}, "2030-01-31T09:00:00Z"),
        ({"anyOf": [{"type": "null"}, {"type": "string", "format": "date"}]}, "2030-01-31"),
    ],
)
def test_a_starter_takes_its_values_from_the_schema(schema, value):
    assert sample({"type": "string"} | schema, "start_time") == value
