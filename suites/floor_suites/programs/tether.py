"""Runs a child that cannot outlive us, even if we are killed."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

# The shell becomes the program. It leaves a watcher on a pipe that only we hold open, and the
# watcher kills the process group when the pipe closes.
_TETHER = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null'


@contextmanager
def tethered(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """`options` are those of `Popen`."""
    words = ["/bin/sh", "-c", _TETHER, "sh", *map(str, command)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, start_new_session=True, **options) as child:
        try:
            yield child
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
