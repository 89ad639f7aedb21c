"""The flags that the suites' commands share, and the settings and callbacks made from them."""

import argparse
import dataclasses
import math
import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from floor_cli.options import add_server, count, name
from floor_cli.render import output
from floor_contract.errors import Unreachable
from floor_suites.ci_systems import is_ci
from floor_suites.reporting import Delivery, Outlets
from floor_suites.runtimes import MAX_TOKENS
from floor_suites.runtimes.model_server import ModelServer

T = TypeVar("T")


def add_model_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """With `several`, `--model` may be repeated and `args.model` is a list."""
    add = parser.add_argument_group("model").add_argument
    if several:
        add("--model", **repeatable("NAME", "the model to test"))
    else:
        add("--model", metavar="NAME", help="the model to test")
    add(
        "--endpoint",
        metavar="URL",
        help="the model server (default: GRANITE_ENDPOINT, GRANITE_TEST_ENDPOINT, then the "
        "usual local ports of Ollama, LM Studio and llama.cpp)",
    )
    text = "the API that the server speaks (default: ask it)"
    add("--runtime", choices=("auto", "openai", "ollama"), default="auto", help=text)
    add("--api-key", metavar="KEY", help="the model server's key (default: GRANITE_API_KEY)")
    text = "how long to wait for one reply (default: 300)"
    add("--timeout", type=_seconds, default=300.0, metavar="SECONDS", help=text)
    context = "the context that Ollama is asked for (default: 8192)"
    add("--context-size", type=count, metavar="TOKENS", help=context)


def add_config(parser: argparse.ArgumentParser, default: Path | None = Path()) -> None:
    text = "a file or its folder (default: granite-test.config.*)"
    parser.add_argument("config", nargs="?", type=Path, default=default, help=text)


def add_test_options(parser: argparse.ArgumentParser) -> None:
    """For a command that runs a plugin's cases and reports how they went."""
    parser.add_argument(
        "--repo", type=name, help="default: the git remote's name, else the folder's"
    )
    longest = "the longest reply (default: %(default)s)"
    parser.add_argument("--max-tokens", **counted(longest, MAX_TOKENS))
    add_floor(parser)
    add_model_options(parser)


def add_floor(parser: argparse.ArgumentParser) -> None:
    """For a command that `delivers`."""
    add_server(parser, otherwise="none, and nothing is reported")
    text = "do not exit 3 when the floor is away and the results are safe in the spool"
    parser.add_argument("--spool-ok", action="store_true", help=text)


def delivers(
    command: Callable[[argparse.Namespace, Outlets], int],
) -> Callable[[argparse.Namespace], int]:
    """Makes a suite's `run`, which in CI must deliver: there the spool goes with the runner."""

    def run(args: argparse.Namespace) -> int:
        status = command(args, outlets := outlets_from(args))
        if status in (0, 1) and is_ci(os.environ):
            require_delivery(args, outlets.delivery)
        return status

    return run


def require_delivery(args: argparse.Namespace, delivery: Delivery) -> None:
    only_waits = not (delivery.is_lost or delivery.is_refused)
    if delivery.failure and not (only_waits and args.spool_ok):
        advice = "; if the spool will be kept and sent later, give --spool-ok" * only_waits
        raise Unreachable(f"the run was not delivered: {delivery.failure}{advice}")


def add_writer(parser: argparse.ArgumentParser, meaning: str, *, required: bool = False) -> None:
    parser.add_argument("--writer", metavar="MODEL", required=required, help=meaning)
    parser.add_argument("--writer-endpoint", metavar="URL", help="its server (default: --endpoint)")


def repeatable(metavar: str, meaning: str) -> dict[str, Any]:
    """The keywords of `add_argument` for a flag that may be given several times."""
    return {"action": "append", "default": [], "metavar": metavar, "help": f"{meaning}; repeatable"}


def counted(meaning: str, default: int | None = None) -> dict[str, Any]:
    """The keywords of `add_argument` for a flag that takes a whole number from 1."""
    return {"type": count, "default": default, "metavar": "N", "help": meaning}


def settings_from(args: argparse.Namespace, kind: type[T]) -> T:
    """Fills each field of a dataclass from the flag of the same name."""
    fields = dataclasses.fields(kind)  # type: ignore[arg-type]
    return kind(**{field.name: getattr(args, field.name) for field in fields})


def server_from(args: argparse.Namespace) -> ModelServer:
    return settings_from(args, ModelServer)


def outlets_from(args: argparse.Namespace) -> Outlets:
    return Outlets(args.url, args.token, output.warn, output.progress)


def progress_until_cancelled(label: str, total: int) -> Any:
    """From here on, the SIGTERM that cancels a CI job keeps its results as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return output.progress(label, total)


def show(args: argparse.Namespace, result: T, as_text: Callable[[T], None]) -> None:
    (output.print_json if args.json else as_text)(result)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most 86400; got {text!r}")
    return seconds
