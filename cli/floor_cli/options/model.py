"""The flags that name a model and its server, shared by every suite that calls one."""

import argparse
import math
import os
import sys

from floor_cli.options import count
from floor_contract.errors import BadInput
from floor_contract.limits import MAX_NAME
from floor_contract.text import printable
from floor_suites.runtimes import Runtime, connect, find_endpoint


def add_model_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """With `several`, `--model` may be repeated and `args.model` is a list."""
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        metavar="NAME",
        action="append" if several else "store",
        help="the model to test" + ("; repeatable" if several else ""),
    )
    group.add_argument(
        "--endpoint",
        metavar="URL",
        help="the model server (default: GRANITE_ENDPOINT, GRANITE_TEST_ENDPOINT, then the "
        "usual local ports of Ollama, LM Studio and llama.cpp)",
    )
    group.add_argument(
        "--runtime",
        choices=("auto", "openai", "ollama"),
        default="auto",
        help="the API that the server speaks (default: ask it)",
    )
    group.add_argument(
        "--api-key", metavar="KEY", help="the model server's key (default: GRANITE_API_KEY)"
    )
    group.add_argument(
        "--timeout",
        type=_seconds,
        default=300.0,
        metavar="SECONDS",
        help="how long to wait for one reply (default: 300)",
    )
    group.add_argument(
        "--context-size",
        type=count,
        metavar="TOKENS",
        help="the context that Ollama is asked for (default: 8192)",
    )


def open_runtime(
    args: argparse.Namespace, model: str | None, endpoint: str | None = None
) -> Runtime:
    """Connects to `model`, such as `args.model or file.model`. `endpoint` outranks the flag."""
    if not model:
        raise BadInput("no model is named; give one with --model")
    if len(model) > MAX_NAME:
        raise BadInput(f"a model's name has at most {MAX_NAME} characters; got {len(model)}")
    own = args.endpoint or os.getenv("GRANITE_ENDPOINT") or os.getenv("GRANITE_TEST_ENDPOINT")
    runtime = connect(
        model,
        endpoint or own or find_endpoint(),
        # --runtime and --api-key describe the flag's server. Another one is not told its key.
        runtime=args.runtime if endpoint in (None, own) else "auto",
        api_key=(args.api_key or os.getenv("GRANITE_API_KEY")) if endpoint in (None, own) else None,
        timeout=args.timeout,
        context_size=args.context_size,
    )
    if doubt := runtime.check_model():
        print(f"warning: {printable(doubt)}", file=sys.stderr)
    return runtime


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most 86400; got {text!r}")
    return seconds
