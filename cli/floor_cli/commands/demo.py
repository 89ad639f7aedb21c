"""`granite-floor demo`: a month of made-up results, on a throwaway floor or on a named one."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from floor_api.settings import Settings
from floor_cli import options
from floor_cli.commands.serve import serve
from floor_cli.demo import cast
from floor_cli.demo.results import END_FIELD
from floor_cli.demo.story import story
from floor_cli.render import output
from floor_contract.errors import Refused, Unreachable
from floor_contract.times import MINUTE, now, parse_time
from floor_emitter import Client, Emitter, Receipt
from floor_emitter.address import named_url


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_server(parser, otherwise="a throwaway one, until Ctrl-C")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    if url := named_url(args.url):
        _fill(url, args)
        return 0

    def ready(url: str, _: str | None) -> None:
        _fill(url, args)
        sys.stdout.flush()
        output.warn("Ctrl-C stops this server and removes its data.")

    with TemporaryDirectory(prefix="granite-floor-demo-") as name:
        # Made without the GRANITE_FLOOR_* variables, which may name the real database or bus.
        own = Settings.model_construct(data_dir=Path(name), port=0, nats_port=0, log_level="error")
        serve(own, ready)
    return 0


def _fill(url: str, args: argparse.Namespace) -> None:
    client = Client(url, args.token)
    _refuse_a_floor_in_use(client)
    receipt = _send(url, args.token, _end_of_the_story(client))
    if receipt.spooled:
        cause = receipt.problem or "the server went away"
        raise Unreachable(f"{cause}; run demo again, and it will send the rest")
    if receipt.rejected:
        first = receipt.rejected[0].message
        message = f"{output.plural(len(receipt.rejected), 'record')} refused; the first: {first}"
        raise Refused("invalid", message)
    if args.json:
        counts = ("stored", "duplicates", "conflicts", "queued", "withheld")
        output.print_json({"url": client.url} | {name: getattr(receipt, name) for name in counts})
    elif receipt.withheld:
        output.say(f"Dry run: {output.plural(receipt.withheld, 'made-up record')} not sent.")
    else:
        new = receipt.stored + receipt.queued
        sent = f"Sent {output.plural(new, 'made-up record')} of {len(cast.REPOS)} repos."
        output.say(sent if new else "This server holds the whole demo already.")
        output.say(f"Open {client.url}/")


def _refuse_a_floor_in_use(client: Client) -> None:
    for row in client.rows("runs", mode="ci"):
        if row["repo"] not in cast.REPOS or not row["run_id"].startswith(cast.PREFIX):
            raise Refused(
                "conflict",
                f"{client.url} holds real ci results, such as run {row['run_id']!r} of "
                f"{row['repo']!r}, and made-up ones would mix with them for good. With no "
                "--url, GRANITE_FLOOR_URL or CHATBUS_ENDPOINT, the demo starts its own server",
            )


def _end_of_the_story(client: Client) -> int:
    """A story that was begun keeps its dates, so telling it again adds only what is missing."""
    begun = client.get("events", model=cast.MODEL, limit=1)["events"]
    end = parse_time(str(begun[0]["event"].get(END_FIELD))) if begun else None
    return end or now() // MINUTE * MINUTE


def _send(url: str, token: str | None, end: int) -> Receipt:
    records = list(story(end))
    # A spool of its own: made-up results must never reach a later server at this address.
    with TemporaryDirectory() as spool, output.progress("Sending", len(records)) as advance:
        with Emitter(url, token, spool_dir=spool, warn=lambda _: None) as emitter:
            for record in records:
                emitter.emit(record)
                advance(1)
        return emitter.flush()
