"""`granite-floor redact`: erases an event's free text, for good."""

import argparse

from floor_cli import options
from floor_cli.render.output import plural, print_json, say
from floor_cli.reply_errors import blaming_usage, having
from floor_contract.errors import BadInput
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "position", type=options.count, metavar="POSITION", help="the event's place in the log"
    )
    parser.add_argument("--reason", required=True, help="why; it is kept, so leave the secret out")
    parser.add_argument(
        "--case",
        action="store_true",
        help="also every other result so far with the same repo, tool and case_id",
    )
    options.add_server(parser)
    options.add_json(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token, timeout=600)  # A case may have very many results.
    body = {"reason": args.reason, "case": args.case}
    answer = having("record_id", client.post("events", args.position, "redact", body=body), client)
    if args.case and "redacted" not in answer:
        raise BadInput(
            f"{client.url} is too old for --case, and redacted only event {args.position}; "
            "upgrade it, and run this again"
        )
    if args.json:
        print_json(answer)
        return 0
    if args.case:
        say(f"Redacted {plural(answer['redacted'], 'result')}: the case of event {args.position}.")
        say("Take the text out of the case too, or its next run will send it again.")
    else:
        say(f"Event {args.position} lost its free text, such as fail_detail and replay_bundle.")
        say("Other runs of its case may hold the same text; --case redacts them all.")
    say("Names, such as its case_id, stay. Exports and backups made before now hold all of it.")
    return 0
