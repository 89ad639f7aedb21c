"""`granite-floor milestone`: the shares of tools that are callable, and proven."""

import argparse
from typing import Any

from floor_cli import options
from floor_cli.render.case_lists import tool_name
from floor_cli.render.output import Page, percent, plural, print_json, print_lines
from floor_cli.render.rates import with_repairs
from floor_cli.reply_errors import blaming_usage, having
from floor_contract.proof import WORST_FIRST
from floor_emitter import Client

_MOST = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="default: the server's choice")
    parser.add_argument("--repo", help="only this repo's tools")
    parser.add_argument(
        "--runs", type=options.count, metavar="N", help="judge a tool's last N runs"
    )
    parser.add_argument("--stale-days", type=int, metavar="N", help="a tool is stale after N days")
    parser.add_argument(
        "--threshold", type=options.share, metavar="RATE", help="a tool is unsteady under this rate"
    )
    parser.add_argument(
        "--min-cases", type=options.count, metavar="N", help="N passing cases prove a tool"
    )
    options.add_server(parser)
    options.add_formats(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    names = ("model", "repo", "runs", "stale_days", "threshold", "min_cases")
    given = {name: getattr(args, name) for name in names}
    milestone = having("hosts", client.get("milestone", **given), client)
    if args.json:
        print_json(milestone)
    else:
        print_lines(_page(milestone, args.markdown).lines)
    return 0


def _page(milestone: dict[str, Any], markdown: bool) -> Page:
    page = Page(markdown)
    if not milestone["total"]:
        page.text("No tools are known yet. Send a catalog, or ci results from the main line.")
        return page
    model, tools = milestone["model"] or "the model", plural(milestone["total"], "tool")
    if milestone["by_state"]["untested"] == milestone["total"]:
        page.heading(f"Not tested: {model} has no main-line result for any of {tools}")
        return page
    page.heading(
        f"{percent(milestone['share'])} callable, {percent(milestone['proven_share'])} proven: "
        f"{model} can call {milestone['callable']:,} of {tools}, "
        f"and {milestone['proven']:,} of them on enough cases"
    )
    page.text(", ".join(f"{count:,} {state}" for state, count in milestone["by_state"].items()))
    page.table(
        ["repo", "callable", "share", "proven"],
        (
            [r["repo"], f"{r['callable']}/{r['total']}", percent(r["share"]), r["proven"]]
            for r in sorted(milestone["repos"], key=lambda row: row["share"])
        ),
    )
    open_tools = sorted(
        (tool for tool in milestone["tools"] if not tool["proven"]),
        key=lambda tool: (WORST_FIRST.index(tool["state"]), tool["pass_rate"] or 0),
    )
    if open_tools:
        page.heading("Not proven yet")
        page.table(["state", "repo", "tool", "passed", "needs"], map(_cells, open_tools[:_MOST]))
    if len(open_tools) > _MOST:
        page.text(f"And {len(open_tools) - _MOST:,} more; --repo narrows them, --json lists all.")
    return page


def _cells(tool: dict[str, Any]) -> list[object]:
    passed = with_repairs(f"{tool['passed']}/{tool['total']}", tool)
    needs = tool["proof"].removeprefix("needs-").replace("-", " ")
    if needs == "cases":
        needs = plural(tool["cases_needed"], "more case")
    return [tool["state"], tool["repo"], tool_name(tool), passed, needs]
