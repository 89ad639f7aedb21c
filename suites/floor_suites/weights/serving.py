"""Runs llama.cpp's server on a GGUF file, for us alone."""

import math
import os
import re
import secrets
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from floor_contract.errors import BadInput, FloorError, Unreachable
from floor_suites.programs.tether import tethered
from floor_suites.reporting import Tell
from floor_suites.runtimes import Runtime
from floor_suites.runtimes.openai import OpenAIRuntime
from floor_suites.runtimes.transport import Transport
from floor_suites.weights.tools import llama_server

CONTEXT_SIZE = 16_384


@contextmanager
def served(
    gguf: Path,
    tell: Tell,
    context_size: int | None = None,
    *,
    name: str | None = None,
    timeout: float = 300,
) -> Iterator[Runtime]:
    """The model is called `name`, or else by the file's stem."""
    _check(gguf)
    server, name = llama_server(tell), name or gguf.stem
    port, key = _free_port(), secrets.token_hex()
    command = [*server.command, "--model", gguf.absolute(), "--alias", name, "--jinja"]
    command += ["--ctx-size", str(context_size or CONTEXT_SIZE), "--parallel", "1"]
    command += ["--threads", str(threads()), "--host", "127.0.0.1", "--port", str(port)]
    # A stray LLAMA_ARG_CHAT_TEMPLATE would change what is tested.
    env = {each: value for each, value in os.environ.items() if not each.startswith("LLAMA_")}
    # Any web page may call a local port, so there is a key. Old prompts get 1 GiB, and not 8.
    env |= server.settings | {"LLAMA_API_KEY": key, "LLAMA_ARG_CACHE_RAM": "1024"}
    transport = Transport(f"http://127.0.0.1:{port}", key, timeout)
    tell(f"starting llama.cpp on {name}")
    with (
        tempfile.TemporaryFile() as log,
        tethered(command, cwd=server.folder, env=env, stdout=log, stderr=log) as child,
    ):
        deadline = time.monotonic() + max(timeout, 300)
        while not transport.glance("/health"):
            if child.poll() is not None:
                log.seek(0)
                raise _failure(gguf, child.returncode, log.read().decode(errors="replace"))
            if time.monotonic() > deadline:
                raise Unreachable(f"llama.cpp is still loading {gguf}; raise --timeout")
            time.sleep(0.05)
        runtime = OpenAIRuntime(transport, name)
        runtime.warn = tell
        yield runtime


def threads() -> int:
    """The physical cores that we may use. Threads spin as they wait, so one too many is slow."""
    limits = [psutil.cpu_count(logical=False) or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # A container's share, unless that is `max`.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    return min(limits)


def _check(gguf: Path) -> None:
    try:
        with gguf.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise BadInput(f"{gguf} is not a GGUF file")
    except OSError as error:
        raise BadInput(
            f"{gguf} cannot be read: {error.strerror}; if a server has a model of that name, "
            "give its --endpoint"
        ) from None


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _failure(gguf: Path, status: int, log: str) -> FloorError:
    if cause := re.search(r"error loading model: (.*)", log):
        return BadInput(f"llama.cpp cannot load {gguf}: {cause[1]}")
    last = "; ".join(log.strip().splitlines()[-3:])
    return Unreachable(f"llama.cpp ended with status {status} as it loaded {gguf}: {last}")
