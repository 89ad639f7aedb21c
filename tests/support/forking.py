"""Runs `granite-floor` in a fork of a process that has done the imports, most of a start's cost.

A fork has its own arguments, environment, folder and streams, and ends as any Python does.
"""

import gc
import os
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path

from tests.support.floor import COMMAND, clean_environment, start_afresh

_LOADED = ("serve", "emit", "import_", "smoke", "probe", "verify", "demo")
# Any other variable may be read as Python starts or a library loads, which a fork is past.
_READ_LATE = ("GRANITE_", "CHATBUS_", "GITHUB_", "PYTEST_")


class Fork:
    """As much of a `Popen` as tests use."""

    def __init__(self, line):
        self._line = line
        self.pid = line.recv()
        self.returncode = None

    def poll(self):
        return self.wait() if self._line.closed or self._line.poll() else None

    def wait(self, timeout=None):
        if self.returncode is None:
            if not self._line.poll(timeout):
                raise subprocess.TimeoutExpired(COMMAND, timeout)
            self.returncode = self._line.recv()
            self._line.close()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@contextmanager
def forking():
    """Gives a function like `start_afresh`.

    Two parents take turns, so that a command and its repeat hash their strings differently.
    """
    usual = _read_early(clean_environment())
    with ExitStack() as stack:
        parents = cycle([stack.enter_context(_parent(usual)) for _ in range(2)])

        def start(arguments, *, stdin, stdout, stderr, env, cwd=None):
            if _read_early(env) != usual:
                streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
                return start_afresh(arguments, **streams, env=env, cwd=cwd)
            ours, theirs = socket.socketpair()
            with theirs:
                files = [file.fileno() for file in (stdin, stdout, stderr, theirs)]
                socket.send_fds(next(parents), [b"!"], files)
            line = Connection(ours.detach())
            line.send((arguments, env, str(Path(cwd or ".").resolve())))
            return Fork(line)

        yield start


def _read_early(env):
    return {name: value for name, value in env.items() if not name.startswith(_READ_LATE)}


@contextmanager
def _parent(env):
    ours, theirs = socket.socketpair()
    # Python notes as it starts whether a stream can seek. These cannot, and so may become any file.
    streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
    with subprocess.Popen(command, **streams, env=env, cwd=root) as parent:
        theirs.close()
        with ours:
            yield ours
        assert parent.communicate()[1].decode() == ""


def _fork_on_request():
    """Returns in each fork, with the files that it was sent. The parent ends with its input."""
    with socket.socket(fileno=os.dup(0)) as requests, suppress(KeyboardInterrupt):
        while files := socket.recv_fds(requests, 1, 4)[1]:
            if os.fork() == 0:
                return files
            for file in files:
                os.close(file)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:  # Clears away those that have ended.
                    pass
    os._exit(0)


def _become_the_command(files):
    """Only a parent learns an exit status, so this forks once more, and stays to report it."""
    *streams, line = files
    with Connection(line) as line:
        arguments, env, cwd = line.recv()
        if pid := os.fork():
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                for file in streams:
                    os.close(file)
                line.send(pid)
                line.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            finally:
                os._exit(0)
    for number, file in enumerate(streams):
        os.dup2(file, number)
        os.close(file)
    os.chdir(cwd)
    os.environ.update(env)
    sys.argv[1:], sys.path[0] = arguments, cwd


if __name__ == "__main__":
    for name in _LOADED:
        with suppress(Exception):  # The command's own tests will show it.
            import_module(f"floor_cli.commands.{name}")
    gc.freeze()
    _become_the_command(_fork_on_request())
    try:
        runpy.run_module("floor_cli", run_name="__main__", alter_sys=True)
    finally:
        gc.freeze()  # Spares the exit its sweeps of all that was loaded.
