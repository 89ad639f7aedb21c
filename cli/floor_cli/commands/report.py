"""`granite-floor report`: the rollups as a table."""

import argparse
from typing import Any

from floor_cli import options
from floor_cli.render.output import Page, percent, plural, print_json, print_lines
from floor_cli.render.rates import RATES, with_repairs
from floor_cli.reply_errors import blaming_usage, having
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser) -> None:
    for name in ("repo", "tool", "model"):
        parser.add_argument(f"--{name}", help=f"only this {name}")
    parser.add_argument("--persona", choices=("user", "admin", "any"))
    parser.add_argument("--mode", choices=("ci", "wild"))
    parser.add_argument("--since", type=options.day, metavar="DATE", help="the first UTC day")
    parser.add_argument("--until", type=options.day, metavar="DATE", help="the last UTC day")
    options.add_server(parser)
    options.add_formats(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    names = ("repo", "tool", "model", "persona", "mode", "since", "until")
    filters = {name: getattr(args, name) for name in names}
    rows = [having("causes", row, client) for row in client.rows("tools", **filters)]
    if args.json:
        print_json({"tools_summary": rows})
        return 0
    page = Page(args.markdown)
    if rows:
        header = [
            "repo",
            "tool",
            "persona",
            "mode",
            "passed",
            "rate",
            "cases",
            "95% interval",
            "p95",
        ]
        page.table([*header, "commonest failure"], map(_cells, rows))
        page.text(_totals(rows))
        _add_rules(page, rows)
    elif any(filters.values()):
        page.text("No result matches.")
    else:
        page.text("No results yet. Send some with granite-floor emit, test or demo.")
    print_lines(page.lines)
    return 0


def _cells(row: dict[str, Any]) -> list[object]:
    p95 = (row["latency_ms"] or {}).get("p95")
    return [
        row["repo"],
        row["tool"],
        row["persona"],
        row["mode"],
        f"{row['passed']}/{row['total']}",
        with_repairs(percent(row["pass_rate"]), row),
        row["cases"],
        f"{percent(row['by_case_low'])} to {percent(row['by_case_high'])}",
        None if p95 is None else f"{p95:,.0f} ms",
        next((f"{name} ({number})" for name, number in row["causes"].items()), ""),
    ]


def _totals(rows: list[dict[str, Any]]) -> str:
    passed, total = (sum(row[key] for row in rows) for key in ("passed", "total"))
    raw, repaired = (sum(round(row[key] * row["total"]) for row in rows) / total for key in RATES)
    text = f"{passed:,} of {plural(total, 'result')} passed ({percent(passed / total)})."
    if raw != repaired:
        text += f" That is {percent(raw)} raw, and {percent(repaired)} repaired."
    if blended := sum(len(row["models"]) > 1 for row in rows):
        text += f" Several models are blended in {plural(blended, 'row')}; --model picks one."
    return text


def _add_rules(page: Page, rows: list[dict[str, Any]]) -> None:
    names = ["repo", "tool", "persona", "mode"]
    fired = [
        [*(row[name] for name in names), rule, f"{results}/{row['total']}"]
        for row in rows
        for rule, results in row.get("repair_rules", {}).items()
    ]
    if fired:
        page.heading("Repair rules")
        page.table([*names, "rule", "fired in"], fired)
        page.text("A rule that fires often points to a description that should say more.")
