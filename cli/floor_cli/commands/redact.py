"""`granite-floor redact`: erases an event's free text, for good."""

import argparse

from floor_cli import options
from floor_cli.render.output import print_json, say
from floor_cli.reply_errors import blaming_usage, having
from floor_emitter import Client


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "position", type=options.count, metavar="POSITION", help="the event's place in the log"
    )
    parser.add_argument("--reason", required=True, help="why; it is kept, so leave the secret out")
    options.add_server(parser)
    options.add_json(parser)


@blaming_usage()
def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token)
    answer = client.post("events", args.position, "redact", body={"reason": args.reason})
    having("record_id", answer, client)
    if args.json:
        print_json(answer)
    else:
        say(f"Event {args.position} lost its free text, such as fail_detail and replay_bundle.")
        say("Exports and backups made before now still hold them.")
    return 0
