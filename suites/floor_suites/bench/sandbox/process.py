"""Calls a model's function in a separate Python, and watches its time and its output."""

import contextlib
import json
import os
import platform
import selectors
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from floor_contract.errors import BadInput
from floor_suites.bench.grade import Grade, failed
from floor_suites.bench.sandbox import bubblewrap, seccomp

SECONDS = 5.0
MAX_OUTPUT_BYTES = 1024 * 1024
_START_SECONDS = 60.0
_HARNESS = Path(__file__).with_name("harness.py")
_READY = b"ready\n"


class SandboxFailed(Exception):
    """The code never started, so the model is not to blame."""


@dataclass(frozen=True)
class Sandbox:
    """With no `bwrap`, only the limits on time, memory and output hold."""

    description: str
    bwrap: str | None
    secrets: tuple[Path, ...] = ()
    seconds: float = SECONDS

    def call(self, code: str, function: str, calls: Sequence[Sequence[Any]]) -> list[Any] | Grade:
        """What `function` returned for each list of arguments, or why it gave no values."""
        job = {"code": code, "function": function, "calls": calls, "seconds": self.seconds}
        try:
            with self._started(json.dumps(job).encode()) as process:
                return _watch(process, self.seconds)
        except OSError as error:
            raise SandboxFailed(str(error)) from error

    @contextlib.contextmanager
    def _started(self, job: bytes) -> Iterator[subprocess.Popen[bytes]]:
        # No site packages, and a fixed hash seed: the order of a set must not decide a score.
        command = [str(bubblewrap.PYTHON), "-SBP", "-Xutf8", "-c", _HARNESS.read_text("utf-8")]
        with (
            tempfile.TemporaryDirectory() as folder,
            _readable(job) as job_fd,
            _readable(seccomp.filter_for(platform.machine()) or b"") as filter_fd,
        ):
            if self.bwrap:
                command = [self.bwrap, *bubblewrap.arguments(filter_fd, self.secrets), *command]
            with subprocess.Popen(
                command,
                stdin=job_fd,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env={"PYTHONHASHSEED": "0", "HOME": "/nonexistent"},
                pass_fds=[filter_fd] if self.bwrap else [],
                start_new_session=True,
            ) as process:
                try:
                    yield process
                finally:
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)


def open_sandbox(secrets: Sequence[Path], *, allow_none: bool) -> Sandbox:
    """A sandbox that has been seen to work, or with `allow_none` a bare process in its place."""
    try:
        return _proven(tuple(path.resolve() for path in secrets))
    except SandboxFailed as problem:
        if allow_none:
            return Sandbox("none", None)
        raise BadInput(
            f"pass_at_1 runs the model's code, and there is no sandbox for it: {problem}\n"
            "Install bubblewrap (Linux, with user namespaces allowed), choose other tasks with "
            "--only, or run the code with your own rights with --unsafe-no-sandbox."
        ) from None


def _proven(secrets: tuple[Path, ...]) -> Sandbox:
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise SandboxFailed("bwrap is not on PATH")
    if seccomp.filter_for(platform.machine()) is None:
        raise SandboxFailed(
            f"processes can be capped on x86_64 and aarch64, not {platform.machine()}"
        )
    # It imports compiled modules, so that a library left outside is not blamed on the model.
    trial = "import decimal, math, unicodedata\ndef root(n): return math.isqrt(n)"
    outcome = Sandbox("", bwrap, secrets).call(trial, "root", [[49]])
    if outcome != [7]:
        raise SandboxFailed(f"Python does not work inside it: {outcome}")
    version = subprocess.run([bwrap, "--version"], capture_output=True, text=True, check=False)
    return Sandbox(version.stdout.strip() or "bubblewrap", bwrap, secrets)


@contextlib.contextmanager
def _readable(content: bytes) -> Iterator[int]:
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file.fileno()


def _watch(process: subprocess.Popen[bytes], seconds: float) -> list[Any] | Grade:
    assert process.stdout and process.stderr
    result, printed = bytearray(), bytearray()
    deadline, started = time.monotonic() + _START_SECONDS, False
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, result)
        selector.register(process.stderr, selectors.EVENT_READ, printed)
        while selector.get_map() and (left := deadline - time.monotonic()) > 0:
            for key, _ in selector.select(left):
                if chunk := os.read(key.fd, 65_536):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if not started and result.startswith(_READY):
                # The clock starts here, so that a slow start is not charged to the code.
                deadline, started = time.monotonic() + seconds, True
            if len(result) + len(printed) > MAX_OUTPUT_BYTES:
                return failed("output-flood", f"wrote more than {MAX_OUTPUT_BYTES:,} bytes")
    if not started:
        raise SandboxFailed(printed.decode(errors="replace").strip()[-300:] or "it did not start")
    try:
        status = process.wait(max(deadline - time.monotonic(), 0))
    except subprocess.TimeoutExpired:
        return failed("timeout", f"still running after {seconds} s")
    return _outcome(bytes(result).removeprefix(_READY), status)


def _outcome(result: bytes, status: int) -> list[Any] | Grade:
    if status == 128 + signal.SIGSYS:
        return failed("new-process", "tried to start a process or a thread")
    try:
        answer = json.loads(result)
    except (ValueError, RecursionError):
        answer = None
    match answer:
        case {"values": list(values)}:
            return values
        case {"error": str(error)}:
            return failed("error", error[:300])
    return failed("early-exit", f"ended with status {status} before it had returned")
