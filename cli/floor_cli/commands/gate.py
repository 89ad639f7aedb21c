"""`granite-floor gate`: fails a CI job when a run regressed."""

import argparse
from typing import Any

from floor_cli import options
from floor_cli.render.case_lists import add_cases
from floor_cli.render.job_summary import add_to_job_summary
from floor_cli.render.output import Page, percent, print_json, print_lines
from floor_cli.reply_errors import blaming_usage, having
from floor_emitter import Client
from floor_emitter.transport.retries import persist

_PATIENCE_SECONDS = 30
_SWITCHES = {
    "strict": "also fail if a new case fails, a passing one was removed, nothing was compared, "
    "or the run is partial",
    "ignore_flaky": "excuse cases that other runs have confirmed as flaky",
    "net": "excuse regressions if more cases were fixed",
    "allow_removed": "accept that passing cases were removed, or now expect something else",
    "allow_new": "accept failing cases where nothing was compared, as for a new model",
}
_VALUES = ("run", "base", "repo", "model", "min_pass_rate", "min_milestone", "min_proven", "expect")
_LISTS = {
    "regressed": "Regressed",
    "flaky": "Regressed, but known as flaky",
    "excused": "Regressed, but outnumbered by fixes",
    "new_failing": "New, and failing",
    "removed": "In the base, not in this run",
    "changed": "Expecting something else than in the base",
    "fixed": "Fixed",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", required=True, type=options.name, help="the run to judge")
    add(
        "--base",
        type=options.name,
        metavar="RUN",
        help="default: for each case, the latest earlier main-line commit that has it",
    )
    add("--repo", help="judge only this repo's part of the run")
    add("--model", type=options.name, help="judge only this model's part of the run")
    add("--min-pass-rate", type=options.share, metavar="RATE", help="such as 0.9")
    for flag, kind in (("--min-milestone", "callable"), ("--min-proven", "proven")):
        words = f"of {kind} tools on the main line: in --repo, else in all repos"
        add(flag, type=options.share, metavar="SHARE", help=words)
    add("--expect", type=options.count, metavar="N", help="fail if fewer results arrived")
    for name, words in _SWITCHES.items():
        add(f"--{name.replace('_', '-')}", action="store_true", help=words)
    options.add_server(parser)
    options.add_formats(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    given = {name: getattr(args, name) for name in _VALUES}
    given |= {name: True for name in _SWITCHES if getattr(args, name)}
    # The floor says when to ask again for as long as its views are behind.
    answer = persist(
        lambda: client.get("gate", **given), 0, _PATIENCE_SECONDS, lambda busy: busy.retry_after > 0
    )
    verdict = having("headline", answer, client)
    page = _page(verdict, args.markdown)
    add_to_job_summary(page)
    if args.json:
        print_json(verdict)
    else:
        print_lines(page.lines)
    return 0 if verdict["pass"] is True else 1


def _page(verdict: dict[str, Any], markdown: bool) -> Page:
    page = Page(markdown)
    page.heading(verdict["headline"])
    page.bullets(verdict["reasons"])
    parts = verdict["parts"]
    if parts:
        page.table(["repo", "model", "passed", "rate", "compared", "base"], map(_cells, parts))
    for name, heading in _LISTS.items():
        add_cases(page, heading, [case for part in parts for case in part.get(name, ())])
    return page


def _cells(part: dict[str, Any]) -> list[object]:
    passed, total, more = part["passed"], part["total"], len(part["bases"]) - 1
    base = f"{part['base']} and {more} more" if more > 0 else part["base"]
    figures = [f"{passed}/{total}", percent(passed / total), part["compared"]]
    return [part["repo"], part["model"], *figures, base]
