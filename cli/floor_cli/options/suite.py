"""The flags that the suites' commands share, and the settings made from them."""

import argparse
import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from floor_cli.options import add_server, count, name
from floor_cli.render import output
from floor_suites.runtimes import MAX_TOKENS
from floor_suites.runtimes.connect import RUNTIMES
from floor_suites.runtimes.model_server import ModelServer

T = TypeVar("T")


def add_model_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """With `several`, `--model` may be repeated and `args.model` is a list."""
    add = parser.add_argument_group("model").add_argument
    model = "the model to test: a name on the model server, FILE.gguf or hf:OWNER/NAME"
    if several:
        add("--model", **repeatable("NAME", model))
    else:
        add("--model", metavar="NAME", help=model)
    add(
        "--endpoint",
        metavar="URL",
        help="the model server (default: GRANITE_ENDPOINT, GRANITE_TEST_ENDPOINT, then the "
        "usual local ports of Ollama, LM Studio and llama.cpp)",
    )
    text = "the API that the server speaks (default: ask it)"
    add("--runtime", choices=("auto", *RUNTIMES), default="auto", help=text)
    add("--api-key", metavar="KEY", help="the model server's key (default: GRANITE_API_KEY)")
    text = "how long to wait for one reply (default: 300)"
    add("--timeout", type=_seconds, default=300.0, metavar="SECONDS", help=text)
    context = "the context for Ollama (default: 8192), or for FILE.gguf and hf: (default: 16384)"
    add("--context-size", type=count, metavar="TOKENS", help=context)


def add_config(parser: argparse.ArgumentParser, default: Path | None = Path()) -> None:
    text = "a file or its folder (default: granite-test.config.*)"
    parser.add_argument("config", nargs="?", type=Path, default=default, help=text)


def add_test_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """For a command that runs a plugin's cases and reports how they went."""
    parser.add_argument(
        "--repo", type=name, help="default: the git remote's name, else the folder's"
    )
    longest = "the longest reply (default: %(default)s)"
    parser.add_argument("--max-tokens", **counted(longest, MAX_TOKENS))
    add_floor(parser)
    add_model_options(parser, several=several)


def add_floor(parser: argparse.ArgumentParser) -> None:
    """For a command that reports to a floor, if one is named."""
    add_server(parser, otherwise="none, and nothing is reported")
    text = "do not exit 3 when the floor is away and the results are safe in the spool"
    parser.add_argument("--spool-ok", action="store_true", help=text)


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
    return settings_from(argparse.Namespace(**vars(args), tell=output.warn), ModelServer)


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
