"""`granite-floor init`: a starter config and a CI workflow for a plugin."""

import argparse
import os
import shlex
from pathlib import Path
from typing import Any

from floor_cli import options
from floor_cli.render import output
from floor_contract.errors import BadInput
from floor_suites.files import validate
from floor_suites.origin import find_origin, git
from floor_suites.toolcalls.config import CONFIG_NAMES, Config, find_config
from floor_suites.toolcalls.starter import own_source, starter_config, workflow
from floor_suites.toolcalls.toolbox import make_offer, served_tools

DEFAULT_MODEL = "granite4:350m"
_AUTH_VARIABLE = "MCP_AUTH_HEADER"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=Path(), help="the plugin's (default: this one)")
    server = parser.add_mutually_exclusive_group()
    server.add_argument(
        "--mcp-command", metavar="COMMAND", help='starts its MCP server, such as "node server.js"'
    )
    server.add_argument(
        "--mcp-endpoint",
        metavar="URL",
        help=f"its running MCP server; {_AUTH_VARIABLE} gives the Authorization header",
    )
    add("--model", default=DEFAULT_MODEL, metavar="NAME", help="default: %(default)s")
    add(
        "--repo",
        type=options.name,
        help="its name on the floor (default: the git remote's, else the folder's)",
    )
    add(
        "--install-from",
        metavar="URL",
        help="where CI gets Granite Floor (default: the git URL that this copy came from)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    folder = args.folder.resolve()
    if not folder.is_dir():
        raise BadInput(f"{args.folder} is not a folder; name the plugin's")
    if args.install_from is not None and "/" not in args.install_from:
        raise BadInput("Granite Floor is not on PyPI; give --install-from git+https://HOST/PATH")
    root = Path(git(folder, "rev-parse", "--show-toplevel") or folder).resolve()
    default_branch = git(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD") or ""
    source = args.install_from or own_source()
    config_path = find_config(folder) or folder / CONFIG_NAMES[0]
    suffix = "" if folder == root else f"-{folder.name}"
    workflow_path = root / ".github" / "workflows" / f"granite-floor{suffix}.yml"
    texts = {}
    if not config_path.exists():
        texts[config_path] = _config(args, config_path)
    if not workflow_path.exists():
        texts[workflow_path] = workflow(
            model=args.model,
            repo=args.repo or find_origin(folder, os.environ).repo,
            folder=folder,
            root=root,
            source=source,
            branch=default_branch.removeprefix("origin/"),
        )
    if not texts:
        raise BadInput(f"{config_path} and {workflow_path} exist; delete one to have it anew")
    for path, text in texts.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}") from None
    kept = [path for path in (config_path, workflow_path) if path not in texts]
    if args.json:
        output.print_json({"written": list(map(str, texts)), "kept": list(map(str, kept))})
        return 0
    for path in (config_path, workflow_path):
        output.say(f"{'Kept' if path in kept else 'Wrote'} {os.path.relpath(path)}")
    output.say(f"Next: {shlex.join(['granite-floor', 'test', os.path.relpath(config_path)])}")
    if workflow_path in texts:
        needed = "GRANITE_FLOOR_URL" if source else "GRANITE_FLOOR_SOURCE and GRANITE_FLOOR_URL"
        output.say(f"For CI, set {needed} on GitHub; the top of the workflow explains.")
    return 0


def _config(args: argparse.Namespace, path: Path) -> str:
    settings: dict[str, Any] = {"model": args.model}
    if args.mcp_command is not None:
        try:
            settings["mcpCommand"] = shlex.split(args.mcp_command)
        except ValueError as error:
            raise BadInput(f"--mcp-command cannot be split into words: {error}") from None
    if args.mcp_endpoint:
        settings["mcpEndpoint"] = args.mcp_endpoint
        if os.getenv(_AUTH_VARIABLE):
            settings["mcpAuthHeader"] = f"${{{_AUTH_VARIABLE}}}"
    served, _ = served_tools(validate(settings | {"tools": []}, Config, path.name), path)
    if served == []:
        raise BadInput("the MCP server lists no tool, so there is nothing to test")
    offers = None if served is None else [make_offer(tool) for tool in served]
    for offer in offers or ():
        if offer.problem:
            output.warn(
                f"warning: the MCP server's tool {offer.name} gets no case: {offer.problem}"
            )
    return starter_config(settings, offers)
