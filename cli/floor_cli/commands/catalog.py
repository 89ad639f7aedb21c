"""`granite-floor catalog`: shows or sets the tools that a repo has."""

import argparse
from pathlib import Path
from typing import Any

from floor_cli import options
from floor_cli.render.output import Page, plural, print_json, print_lines
from floor_cli.reply_errors import blaming_usage, having
from floor_contract.errors import BadInput, Refused
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", type=options.name, metavar="REPO")
    parser.add_argument(
        "tools", nargs="*", metavar="TOOL", help="all the tools it has now (default: show them)"
    )
    parser.add_argument(
        "--host-tool",
        action="append",
        nargs=2,
        default=[],
        metavar=("HOST", "TOOL"),
        help="a host's tool that the repo tests; repeatable",
    )
    parser.add_argument(
        "--file", type=Path, help="the tools as a YAML or JSON list, or as text with one a line"
    )
    parser.add_argument("--clear", action="store_true", help="the repo has no tools any more")
    job = "set only this job's tools (default: replace those of all jobs)"
    parser.add_argument("--job", type=options.name, help=job)
    branch = "its main line, in place of main and master"
    parser.add_argument("--branch", type=options.name, help=branch)
    options.add_server(parser)
    options.add_json(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    tools = [*args.tools, *({"target_host": host, "tool": tool} for host, tool in args.host_tool)]
    branch = args.branch
    if args.file:
        listed, stated_branch = _read(args.file)
        tools, branch = tools + listed, branch or stated_branch
    if args.clear and tools:
        raise BadInput("--clear takes no tools; naming tools already replaces the old ones")
    if args.job:
        if not (tools or args.clear):
            raise BadInput("--job sets one job's tools; name them, or give --clear")
        named = {"branch": branch} if branch else {}
        client.put("catalog", args.repo, body={"tools": tools, "job": args.job, **named})
    elif tools or args.clear or branch:
        current = _current(client, args.repo)
        if not (tools or args.clear):
            if current is None:
                raise BadInput(
                    f"{args.repo} has no catalog yet; name its tools along with --branch"
                )
            tools = current["tools"]
        branch = branch or (current or {}).get("branch")
        client.put("catalog", args.repo, body={"tools": tools, "branch": branch})
    catalog = having("tools", client.get("catalog", args.repo), client)
    if args.json:
        print_json(catalog)
    else:
        print_lines(_page(args.repo, catalog).lines)
    return 0


def _current(client: Client, repo: str) -> dict[str, Any] | None:
    try:
        return having("tools", client.get("catalog", repo), client)
    except Refused as refusal:
        if refusal.code != "not-found":
            raise
        return None


def _read(path: Path) -> tuple[list[Any], str | None]:
    """A list, or what `--json` prints, or an MCP server's answer to tools/list."""
    from floor_suites.files import read_data, read_text

    branch = None
    tools: Any
    if path.suffix.lower() in (".json", ".yaml", ".yml"):
        tools = read_data(path)
        if isinstance(tools, dict):
            tools, branch = tools.get("tools"), tools.get("branch")
    else:
        lines = (line.strip() for line in read_text(path).split("\n"))
        tools = [line for line in lines if line and not line.startswith("#")]
        if any(line[0] in "[{" for line in tools):
            raise BadInput(f"{path}: this looks like JSON; give it a name that ends in .json")
    if not isinstance(tools, list) or not tools:
        raise BadInput(f"{path}: it must list the tools; for a repo with none, use --clear")
    return [
        tool["name"] if isinstance(tool, dict) and "name" in tool else tool for tool in tools
    ], branch


def _page(repo: str, catalog: dict[str, Any]) -> Page:
    page = Page()
    tools = [tool if isinstance(tool, dict) else {"tool": tool} for tool in catalog["tools"]]
    branch = f"; its main line is {catalog['branch']}" if catalog.get("branch") else ""
    page.heading(f"{repo} has {plural(len(tools), 'tool')}{branch}")
    if tools:
        page.table(["tool", "host"], ([tool["tool"], tool.get("target_host")] for tool in tools))
    return page
