"""The files that start a plugin off: a config with a case for each tool, and a CI workflow."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from floor_contract.calls.limits import Unchecked
from floor_contract.errors import BadInput, Unreachable
from floor_suites.files import validate
from floor_suites.files.writing import write
from floor_suites.files.yaml_file import to_yaml
from floor_suites.origin import git, origin_head, repo_name
from floor_suites.plugin.config import CONFIG_NAMES, USUAL_CAP, Config, Policy, find_config
from floor_suites.plugin.expectations import obstacle
from floor_suites.plugin.host_config import read_server
from floor_suites.plugin.plan import cut
from floor_suites.plugin.quoting import texts_in
from floor_suites.plugin.samples import sample
from floor_suites.plugin.secrets import VARIABLE, Secrets
from floor_suites.plugin.toolbox import Offer, make_offer, served_tools
from floor_suites.reporting import Outlets
from floor_suites.runtimes import Tool

AUTH_VARIABLE = "MCP_AUTH_HEADER"
_GIVEN = ("HOME", "PATH", "GRANITE_FLOOR_PYTHON")  # Variables that nobody has to set.
_HEADER = """\
# Each case was made from its tool's schema and spells out its own answer, so it proves nothing.
# Add ten cases for each tool in your users' own words, without `source: starter`.
# `granite-floor cases --writer MODEL` has a model write them.
"""
_SAMPLE_TOOL = Tool(
    "notes.create",
    "Save a note",
    {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)
# The first lock file that the plugin has says how its dependencies are installed.
_INSTALLERS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "package.json": "npm install",
    "uv.lock": "pipx install uv && uv sync",
    "requirements.txt": "pip install --requirement requirements.txt",
    "pyproject.toml": "pip install .",
}


@dataclass(frozen=True)
class StarterSettings:
    folder: Path
    model: str
    repo: str | None = None
    mcp_command: str | None = None
    mcp_endpoint: str | None = None
    install_from: str | None = None
    host_config: Path | None = None
    server: str | None = None


class StarterFiles(NamedTuple):
    config: Path
    workflow: Path
    written: list[Path]  # Those of the two that did not exist yet.
    source: str  # Where CI installs Granite Floor from; empty if that is not known.
    variables: list[str]  # Those that a new config needs in the environment.


def run(settings: StarterSettings, outlets: Outlets) -> StarterFiles:
    validate({"model": settings.model, "tools": []}, Config, "--model")
    folder, install_from = settings.folder, settings.install_from
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder; name the plugin's")
    folder = folder.resolve()
    if settings.server and not settings.host_config:
        raise BadInput("--server picks one of the servers in a file; give that as --from FILE")
    if install_from is not None and "/" not in install_from:
        raise BadInput("Granite Floor is not on PyPI; give --install-from git+https://HOST/PATH")
    root = Path(git(folder, "rev-parse", "--show-toplevel") or folder).resolve()
    source = install_from or own_source()
    config_path = find_config(folder) or folder / CONFIG_NAMES[0]
    suffix = "" if folder == root else f"-{folder.name}"
    workflow_path = root / ".github" / "workflows" / f"granite-floor{suffix}.yml"
    texts, variables = {}, []
    if not config_path.exists():
        server, secrets = _server(settings, folder)
        variables = [v for v in dict.fromkeys(VARIABLE.findall(str(server))) if v not in _GIVEN]
        if secrets and (unset := [v for v in variables if not secrets.filled(f"${{{v}}}")]):
            outlets.warn(f"{', '.join(unset)}: not set, so the server is tried with no value there")
        offers = _offers(server, secrets, config_path, outlets)
        texts[config_path] = starter_config({"model": settings.model} | server, offers, secrets)
    if not workflow_path.exists():
        repo = settings.repo or repo_name(folder)
        branch = origin_head(folder) or ""
        texts[workflow_path] = workflow(
            model=settings.model, repo=repo, folder=folder, root=root, source=source, branch=branch
        )
    if not texts:
        raise BadInput(f"{config_path} and {workflow_path} exist; delete one to have it anew")
    for path, text in texts.items():
        write(path, text.encode())
    return StarterFiles(config_path, workflow_path, list(texts), source, variables)


def _server(given: StarterSettings, folder: Path) -> tuple[dict[str, Any], Secrets | None]:
    """The config's keys that name the MCP server, and the values that were kept out of them."""
    if given.host_config:
        return read_server(given.host_config, given.server, folder)
    settings: dict[str, Any] = {}
    if given.mcp_command is not None:
        try:
            settings["mcpCommand"] = shlex.split(given.mcp_command)
        except ValueError as error:
            raise BadInput(f"--mcp-command cannot be split into words: {error}") from None
    if given.mcp_endpoint:
        settings["mcpEndpoint"] = given.mcp_endpoint
        if os.getenv(AUTH_VARIABLE):
            settings["mcpAuthHeader"] = f"${{{AUTH_VARIABLE}}}"
    return settings, None


def _offers(
    server: dict[str, Any], secrets: Secrets | None, path: Path, outlets: Outlets
) -> list[Offer] | None:
    if secrets:
        server = _filled(server, secrets)
    try:
        served, _ = served_tools(validate(server | {"tools": []}, Config, path.name), path)
    except (BadInput, Unreachable) as error:
        raise type(error)(secrets.masked(str(error)) if secrets else str(error)) from None
    if served == []:
        raise BadInput("the MCP server lists no tool, so there is nothing to test")
    offers = None if served is None else [make_offer(tool) for tool in served]
    for offer in offers or ():
        if offer.problem:
            outlets.warn(f"the MCP server's tool {offer.name} gets no case: {offer.problem}")
    return offers


def _filled(value: Any, secrets: Secrets) -> Any:
    if isinstance(value, dict):
        return {key: _filled(part, secrets) for key, part in value.items()}
    return secrets.filled(value) if isinstance(value, str) else [*map(secrets.filled, value)]


def starter_config(
    settings: dict[str, Any], served: Sequence[Offer] | None, secrets: Secrets | None = None
) -> str:
    """With no server's tools, it holds one made-up tool that shows the form."""
    offers = [make_offer(_SAMPLE_TOOL)] if served is None else served
    if len(offers) > USUAL_CAP:
        settings = settings | {"toolCountPolicy": _policy(offers)}
    entries = []
    for offer in offers:
        written = {"description": offer.tool.description, "parameters": offer.tool.parameters}
        cases = [] if offer.problem else [_case(offer)]
        # A server may put what it was given into a description or a default.
        if secrets and any(map(secrets.is_in, texts_in(cases))):
            cases = []
        entries.append({"tool": offer.name, **(written if served is None else {}), "cases": cases})
    return _HEADER + to_yaml(settings | {"tools": entries})


def _policy(offers: Sequence[Offer]) -> dict[str, Any]:
    """The first that gives every tool a rival."""
    policies: list[dict[str, Any]] = [{"maxToolsPerRun": USUAL_CAP}]
    policies += [
        {"maxToolsPerRun": cap, "chunkBy": "flat-batch"} for cap in range(USUAL_CAP, 1, -1)
    ]
    for policy in policies:
        if all(len(chunk.offers) > 1 for chunk in cut(offers, Policy.model_validate(policy))):
            break
    return policy


def _fits(offer: Offer, arguments: dict[str, Any]) -> bool:
    try:
        return not obstacle(offer.schema, arguments, exact=False)
    except Unchecked:
        return False


def _case(offer: Offer) -> dict[str, Any]:
    tool = offer.tool
    made_up = sample(tool.parameters | {"type": "object"})
    # Where no value could be made up, as for a pattern, the model has to find one.
    arguments = {key: value for key, value in made_up.items() if _fits(offer, {key: value})}
    task = (
        re.split(r"(?<=\w)\.\s|\n", tool.description.strip())[0].rstrip(".") or f"Use {tool.name}"
    )
    given = ", ".join(f"{k} {json.dumps(v, ensure_ascii=False)}" for k, v in arguments.items())
    prompt = f"{task}: {given}." if given else f"{task}."
    return {
        "case_id": "basic",
        "source": "starter",
        "prompt": prompt,
        "expected_tool_args": arguments,
    }


def workflow(*, model: str, repo: str, folder: Path, root: Path, source: str, branch: str) -> str:
    """GitHub Actions for the plugin in `folder`, in the repository at `root`."""
    lock = next((n for n in _INSTALLERS for at in (folder, root) if (at / n).exists()), None)
    values: dict[str, object] = {
        "branches": list(dict.fromkeys(filter(None, [branch, "main", "master"]))),
        "folder": folder.relative_to(root).as_posix(),
        "model": model,
        "repo": repo,
        "prepare": _INSTALLERS[lock] if lock else "echo Nothing to install",
    }
    filled = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
    if any("${{" in text for text in (*filled.values(), source)):
        raise BadInput("GitHub would run a name with ${{ in it as an expression; choose another")
    if not re.fullmatch(r"[\w@:/.+%=?&#~-]*", source):
        raise BadInput(f"--install-from must be a URL like git+https://HOST/PATH; got {source!r}")
    filled["source"] = f"'{source}'"
    template = Path(__file__).with_name("workflow.yml").read_text()
    return re.sub(r"<<(\w+)>>", lambda found: filled[found[1]], template)


def own_source() -> str:
    """The git URL and commit that this copy was installed from, if it was."""
    try:
        origin = json.loads(distribution("granite-floor").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return ""
    url = urlsplit(origin.get("url", ""))
    if "vcs_info" not in origin or url.scheme != "https" or "@" in url.netloc:
        return ""
    return f"git+{url.geturl()}@{origin['vcs_info']['commit_id']}"
