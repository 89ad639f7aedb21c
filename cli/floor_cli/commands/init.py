"""`granite-floor init`: a starter config and a CI workflow for a plugin."""

import argparse
import os
import shlex
from pathlib import Path

from floor_cli import options
from floor_cli.options.suite import settings_from
from floor_cli.render import output
from floor_suites.plugin import starter
from floor_suites.reporting import Outlets

DEFAULT_MODEL = "granite4:350m"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=Path(), help="the plugin's (default: this one)")
    server = parser.add_mutually_exclusive_group()
    text = 'starts its MCP server, such as "node server.js"'
    server.add_argument("--mcp-command", metavar="COMMAND", help=text)
    text = f"its running MCP server; {starter.AUTH_VARIABLE} gives the Authorization header"
    server.add_argument("--mcp-endpoint", metavar="URL", help=text)
    text = "the mcp.json of Claude, Cursor or VS Code; no secret is copied out of it"
    server.add_argument("--from", dest="host_config", type=Path, metavar="FILE", help=text)
    add("--server", metavar="NAME", help="which server of that file, if it lists several")
    add("--model", default=DEFAULT_MODEL, metavar="NAME", help="default: %(default)s")
    text = "its name on the floor (default: the git remote's, else the folder's)"
    add("--repo", type=options.name, help=text)
    text = "where CI gets Granite Floor (default: the git URL that this copy came from)"
    add("--install-from", metavar="URL", help=text)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    files = starter.run(settings_from(args, starter.StarterSettings), Outlets(tell=output.warn))
    both = (files.config, files.workflow)
    if args.json:
        kept = [str(path) for path in both if path not in files.written]
        written = list(map(str, files.written))
        output.print_json({"written": written, "kept": kept, "variables": files.variables})
        return 0
    for path in both:
        output.say(f"{'Wrote' if path in files.written else 'Kept'} {os.path.relpath(path)}")
    if files.variables:
        output.say(f"Set these variables, here and in CI: {', '.join(files.variables)}")
    if args.host_config and files.config in files.written:
        output.say("Read the config before you commit it: a secret that looks plain may be in it.")
    output.say(f"Next: {shlex.join(['granite-floor', 'test', os.path.relpath(files.config)])}")
    output.say("Then granite-floor lint, and granite-floor cases to get from starters to proof.")
    if files.workflow in files.written:
        needed = ("" if files.source else "GRANITE_FLOOR_SOURCE and ") + "GRANITE_FLOOR_URL"
        output.say(f"For CI, set {needed} on GitHub; the top of the workflow explains.")
    return 0
