"""`granite-floor emit`: sends the events and records in files."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from floor_cli import options
from floor_cli.render.output import print_json, progress, say, warn
from floor_contract.errors import BadInput, Refused
from floor_emitter import Emitter, Receipt, Rejection
from floor_emitter.event_files import read_frames
from floor_emitter.file_only import without_marked_replay
from floor_emitter.receipt import MOST_WARNINGS
from floor_emitter.spool import Spool

_STEP = 1_000
_MOST_LISTED = 1_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="events, or an export; - is standard input"
    )
    parser.add_argument("--dry-run", action="store_true", help="validate, and send nothing")
    parser.add_argument("--spool", action="store_true", help="only send what waits in the spool")
    parser.add_argument(
        "--spool-ok",
        action="store_true",
        help="exit 0, not 3, when the server is away and the events are safe in the spool",
    )
    options.add_server(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    emitter = Emitter(args.url, args.token, batch_size=5_000, dry_run=args.dry_run, warn=warn)
    invalid: list[Rejection] = []
    invalid_total = 0
    unreadable: list[str] = []
    try:
        for origin, raw in _shown(_values(args.files, unreadable)):
            try:
                emitter.emit(without_marked_replay(raw), origin=origin)
            except Refused as refusal:
                invalid_total += 1
                if invalid_total <= MOST_WARNINGS:
                    warn(f"{origin}: {refusal}")
                if invalid_total <= _MOST_LISTED:
                    invalid.append(Rejection(origin, refusal.code, refusal.field, refusal.message))
    except BadInput as error:
        unreadable.append(str(error))
    if invalid_total > MOST_WARNINGS:
        warn(f"and {invalid_total - MOST_WARNINGS:,} more that are invalid")
    receipt = Receipt(rejected=tuple(invalid), unlisted=invalid_total - len(invalid))
    receipt += emitter.close()
    if args.json:
        print_json(_as_json(receipt))
    elif emitter.dry_run:
        say(f"{receipt.withheld:,} valid, {invalid_total:,} rejected")
    elif receipt.delivered or receipt.rejected or receipt.resent or not receipt.problem:
        say(str(receipt))
    if args.spool:
        spool = Spool(emitter.url)
        _tell_what_waits(spool, receipt)
        if spool.waiting() and not (receipt.problem or emitter.dry_run):
            return 1  # The server is there, and something was still not sent.
    if unreadable:
        raise BadInput("\n".join(unreadable))
    return _status(receipt, args)


def _check_usage(args: argparse.Namespace) -> None:
    if args.spool and args.files:
        raise BadInput("--spool takes no files; `emit FILE` sends the spool as well")
    if not args.spool and not args.files:
        raise BadInput("name the files to send, or - for standard input; or use --spool")
    for name in args.files:
        if name != "-" and not Path(name).exists():
            raise BadInput(f"{name}: there is no such file; nothing was sent")
        if name != "-" and Path(name).is_dir():
            raise BadInput(f"{name}: this is a folder; name the files in it")


def _values(names: list[str], unreadable: list[str]) -> Iterator[tuple[str, bytes]]:
    """Every value with its origin. A file that cannot be read does not stop the others."""
    for name in names:
        label, is_empty = "stdin" if name == "-" else name, True
        try:
            with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
                for frame in read_frames(file, label):
                    is_empty = False
                    yield f"{label}:{frame.line}", frame.raw
            if is_empty:
                warn(f"{label}: it holds no events")
        except OSError as error:
            unreadable.append(f"{label}: cannot be read: {error.strerror}")
        except BadInput as error:
            unreadable.append(str(error))


def _shown(values: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """The bar appears only once there is enough to wait for."""
    with ExitStack() as stack:
        advance = None
        for number, value in enumerate(values, 1):
            yield value
            if number % _STEP == 0:
                advance = advance or stack.enter_context(progress("events"))
                advance(_STEP)


def _as_json(receipt: Receipt) -> dict[str, object]:
    counts = ("stored", "duplicates", "conflicts", "queued", "spooled", "withheld", "resent")
    rejected = []
    for rejection in receipt.rejected[:_MOST_LISTED]:
        file, _, line = rejection.origin.rpartition(":")
        verdict = {"code": rejection.code, "field": rejection.field, "message": rejection.message}
        rejected.append({"file": file, "line": int(line), **verdict})
    return {
        **{name: getattr(receipt, name) for name in counts},
        "rejected": rejected,
        "rejected_total": len(receipt.rejected) + receipt.unlisted,
        "problem": receipt.problem and str(receipt.problem),
    }


def _tell_what_waits(spool: Spool, receipt: Receipt) -> None:
    if receipt.problem:
        warn(f"{receipt.problem}; the spool stays in {spool.folder}")
    for server in spool.other_servers():
        warn(f"more waits for {server}; send it with --spool --url {server}")


def _status(receipt: Receipt, args: argparse.Namespace) -> int:
    # With files, what earlier runs left behind is no part of the answer.
    problem = receipt.problem if receipt.spooled or args.spool else None
    if problem and not (args.spool_ok and problem.exit_status == 3):
        return problem.exit_status
    return 1 if receipt.rejected else 0
