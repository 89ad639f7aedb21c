"""`granite-floor compare`: what changed between two runs."""

import argparse
from typing import Any

from floor_cli import options
from floor_cli.render.case_lists import add_cases
from floor_cli.render.output import Page, percent, plural, print_json, print_lines
from floor_cli.render.rates import with_repairs
from floor_cli.reply_errors import blaming_usage, having
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", type=options.name, metavar="BASE", help="the earlier run")
    parser.add_argument("head", type=options.name, metavar="HEAD", help="the later run")
    parser.add_argument("--repo", help="only this repo's cases")
    parser.add_argument("--base-model", metavar="MODEL", help="needed if BASE holds several")
    parser.add_argument("--head-model", metavar="MODEL", help="needed if HEAD holds several")
    options.add_server(parser)
    options.add_formats(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    names = ("base", "head", "repo", "base_model", "head_model")
    client = Client(args.url, args.token)
    given = {name: getattr(args, name) for name in names}
    changes = having("verdict", client.get("compare", **given), client)
    if args.json:
        print_json(changes)
        return 0
    page = Page(args.markdown)
    page.heading(f"From {args.base} to {args.head}")
    page.text(_in_words(changes))
    sides = {side: changes[side] for side in ("base", "head")}
    page.table(
        ["", "run", "model", "passed", "rate"],
        (
            [
                side,
                run["run_id"],
                run["model"],
                f"{run['passed']}/{run['total']}",
                with_repairs(percent(run["pass_rate"]), run),
            ]
            for side, run in sides.items()
        ),
    )
    for name in ("regressed", "fixed", "added", "removed"):
        add_cases(page, name.capitalize(), changes[name])
    print_lines(page.lines)
    return 0


def _in_words(changes: dict[str, Any]) -> str:
    regressed, fixed, p_value = len(changes["regressed"]), len(changes["fixed"]), changes["p_value"]
    if changes["verdict"] == "same":
        return "No case that both runs have changed its outcome."
    if changes["verdict"] == "unclear":
        reading = "Chance alone could explain the balance"
    else:
        reading = f"The head is {changes['verdict']} than chance explains"
    return (
        f"{plural(regressed, 'case')} regressed and {fixed:,} got fixed. "
        f"{reading} (McNemar's exact p = {p_value:.4g})."
    )
