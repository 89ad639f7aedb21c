"""`granite-floor export`: the whole log, one record a line."""

import argparse
import gzip
import os
import sys
from contextlib import nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from floor_cli import options
from floor_cli.render.output import plural, progress, warn
from floor_contract.errors import BadInput, Unreachable
from floor_emitter import Client

# No JSON, so that whoever reads a redirected export later cannot take it for the whole log.
_CUT_OFF = b"THIS EXPORT WAS CUT OFF HERE\n"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="write here, and only if the export is whole; .gz compresses (default: print)",
    )
    options.add_server(parser)
    parser.add_argument("--json", action="store_true", help="changes nothing: an export is JSON")


def run(args: argparse.Namespace) -> int:
    client = Client(args.url, args.token, timeout=120)
    try:
        if args.output is None or str(args.output) == "-":
            with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
                _copy(client, stdout)
        else:
            warn(f"{plural(_save(client, args.output), 'record')} written to {args.output}")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BadInput(f"{args.output or 'stdout'}: cannot be written: {error.strerror}") from None
    return 0


def _save(client: Client, path: Path) -> int:
    """Yesterday's backup is replaced only by a whole one."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as file:
            return _copy(client, file)
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            compress = path.suffix == ".gz"
            with gzip.GzipFile("", "wb", 6, file) if compress else nullcontext(file) as sink:
                count = _copy(client, sink)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return count


def _copy(client: Client, sink: BinaryIO | BufferedIOBase) -> int:
    count = 0
    with progress("records") if not sink.isatty() else nullcontext(None) as advance:
        try:
            for count, record in enumerate(client.export(), 1):
                sink.write(record + b"\n")
                if advance and count % 1_000 == 0:
                    advance(1_000)
        except (Unreachable, KeyboardInterrupt) as error:
            if count:
                sink.write(_CUT_OFF)
            if count and isinstance(error, Unreachable):
                raise Unreachable(f"the export is not whole: {error}") from None
            raise
    return count
