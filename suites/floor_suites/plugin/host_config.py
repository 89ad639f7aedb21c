"""Reads one MCP server from the file in which Claude, Cursor or VS Code lists its servers."""

import json
import os
import re
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Any

import json5
from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from floor_contract.errors import BadInput
from floor_suites.files import read_text
from floor_suites.plugin.secrets import Secrets, is_there

_WORKSPACE = re.compile(
    r"\$\{(workspaceFolder|workspaceRoot|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)(:[^}]*)?\}"
)
# `${NAME}`, `${NAME:-default}`, `${env:NAME}`, `${input:id}` and their like.
_REFERENCE = re.compile(r"\$\{(?:(\w+):(?!-))?([^}:]+)(?::-([^}]*))?\}")


class _Server(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = Field(default_factory=list)
    env: dict[str, bool | str | None] = Field(default_factory=dict)
    env_file: str = Field(default="", alias="envFile")
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict)


def read_server(path: Path, name: str | None, folder: Path) -> tuple[dict[str, Any], Secrets]:
    """The keys that name the server in a config in `folder`, and the values kept out of them."""
    data = _read(path)
    name, server = _pick(path, _servers(data, folder), name)
    root = _workspace(path, server, folder)

    def located(text: str) -> Path:
        text = _WORKSPACE.sub(lambda _: str(root), text).replace("${env:", "${")
        text = re.sub(r"^~(?=/|$)|\$\{userHome\}", lambda _: str(Path.home()), text)
        return root / os.path.expandvars(text)

    cwd = located(server.cwd)
    secrets = Secrets(cwd, name if re.match("[A-Za-z]", name) else "MCP")
    fixed = {"userHome": "${HOME}", "workspaceFolderBasename": root.name}
    fixed |= {"pathSeparator": "/", "/": "/"}

    def variable(found: re.Match[str]) -> str:
        kind, key, default = found.groups()
        if kind in (None, "env"):
            return fixed.get(key) or secrets.variable(key, os.getenv(key, default), is_setting=True)
        key = re.sub("[^A-Z0-9]+", "_", key.upper()).strip("_")
        return secrets.variable(key, os.getenv(key))

    def portable(text: str) -> str:
        """With our variables for the host's, and with paths that hold in another checkout."""
        text = _WORKSPACE.sub(lambda _: os.path.relpath(root, cwd), text)
        if Path(text).is_relative_to(folder):
            text = f"./{os.path.relpath(text, cwd)}"
        return _REFERENCE.sub(variable, text)

    if server.url:
        headers = {key: secrets.credential(key, portable(v)) for key, v in server.headers.items()}
        fetch = {"mcpFetchInit": {"headers": headers}} if headers else {}
        return {"mcpEndpoint": secrets.url(portable(server.url))} | fetch, secrets
    env: dict[str, str | bool | None] = {}
    if server.env_file:
        env |= dotenv_values(stream=StringIO(read_text(located(server.env_file))))
    command = [] if cwd.resolve() == folder else ["cd", os.path.relpath(cwd, folder), "&&"]
    for key, value in (env | server.env).items():
        if value is not None:
            text = value if isinstance(value, str) else json.dumps(value)
            command.append(secrets.setting(key, portable(text)))
    command += secrets.command([portable(word) for word in (server.command, *server.args)])
    return {"mcpCommand": command}, secrets


def _read(path: Path) -> Any:
    """An error quotes nothing, since any part of the file may be a secret."""
    text = read_text(path)
    with suppress(ValueError, RecursionError):  # json5 would take minutes over a ~/.claude.json.
        return json.loads(text)
    try:
        return json5.loads(text)
    except (ValueError, RecursionError) as error:
        line = "".join(re.findall(r"^<string>(:\d+)", str(error)))
        raise BadInput(f"{path}{line}: not valid JSON, even with comments allowed") from None


def _servers(data: Any, folder: Path) -> dict[str, Any]:
    places = [["mcpServers"], ["servers"], ["mcp", "servers"], ["mcp.servers"]]
    # Claude Code keeps a project's own servers in ~/.claude.json.
    places += [["projects", str(at), "mcpServers"] for at in (*reversed(folder.parents), folder)]
    servers: dict[str, Any] = {}
    for place in places:
        node = data
        for key in place:
            node = node.get(key) if isinstance(node, dict) else None
        servers |= node if isinstance(node, dict) else {}
    return servers


def _pick(path: Path, servers: dict[str, Any], name: str | None) -> tuple[str, _Server]:
    if not servers:
        raise BadInput(f"{path}: it lists no server under mcpServers, servers or mcp.servers")
    if name is None and len(servers) == 1:
        [name] = servers
    if name is None or name not in servers:
        problem = "it lists several servers" if name is None else f"it has no server {name}"
        raise BadInput(f"{path}: {problem}; give --server with one of: {', '.join(servers)}")
    try:
        server = _Server.model_validate(servers[name])
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (name, *first["loc"][:2])))
        raise BadInput(f"{path}: {place}: {first['msg'].partition(' or instance')[0]}") from None
    if not (server.command or server.url):
        raise BadInput(f"{path}: {name} has neither a command nor a url")
    return name, server


def _workspace(path: Path, server: _Server, folder: Path) -> Path:
    """Where the host starts the server. A file for all of a user's projects does not say."""
    beside = path.absolute().parent.resolve()
    if beside.name in (".vscode", ".cursor"):
        return folder if beside.parent == Path.home() else beside.parent
    named = (_WORKSPACE.sub(".", word) for word in (server.cwd, server.command, *server.args))
    has_its_files = any(
        word.strip("./") and not Path(word).is_absolute() and is_there(beside / word)
        for word in named
    )
    return beside if path.name == ".mcp.json" or has_its_files else folder
