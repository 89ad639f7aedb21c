"""The fixture `bubblewrap`: a working bwrap on PATH, fetched if need be, or a visible skip."""

import os
import shutil
import subprocess
import sys

import pytest
import structlog.testing

from floor_suites.programs.fetch import NotFetched, from_conda_forge, from_debian


@pytest.fixture
def bubblewrap(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("bubblewrap needs Linux")
    if not shutil.which("bwrap"):
        with structlog.testing.capture_logs():  # Or it would be taken for the command's output.
            monkeypatch.setenv("PATH", str(_fetched()), prepend=os.pathsep)
    # Tried without our own code, so that a fault of ours fails the tests and does not skip them.
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    tried = subprocess.run(trial, capture_output=True, text=True)
    if tried.returncode:
        pytest.skip(f"bubblewrap cannot run on this host: {tried.stderr.strip()}")


def _fetched():
    problems = []
    for fetch, folder in ((from_debian, "usr/bin"), (from_conda_forge, "bin")):
        try:
            return fetch("bubblewrap") / folder
        except NotFetched as problem:
            problems.append(str(problem))
    return pytest.skip(f"bubblewrap could not be installed: {'; '.join(problems)}")
