"""`granite-floor retract`: takes a run that measured nothing out of the figures."""

import argparse

from floor_cli import options
from floor_cli.render.output import print_json, say
from floor_cli.reply_errors import blaming_usage, having
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser, *, needs_reason: bool = True) -> None:
    parser.add_argument("run", type=options.name, metavar="RUN")
    parser.add_argument("--reason", required=needs_reason, help="why; it is kept in the log")
    repos = parser.add_mutually_exclusive_group()
    repos.add_argument("--repo", help="only this repo's part of a run that spans repos")
    repos.add_argument("--all-repos", action="store_true", help="every repo's part of it")
    options.add_server(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    return record(args, "retract", "is retracted; `granite-floor restore` undoes that")


@blaming_usage()
def record(args: argparse.Namespace, action: str, outcome: str) -> int:
    body = {"reason": args.reason, "repo": args.repo, "all_repos": args.all_repos or None}
    given = {key: value for key, value in body.items() if value is not None}
    client = Client(args.url, args.token)
    answer = having("record_id", client.post("runs", args.run, action, body=given), client)
    if args.json:
        print_json(answer)
    else:
        say(f"Run {args.run}{f' of {args.repo}' if args.repo else ''} {outcome}.")
    return 0
