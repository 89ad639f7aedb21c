"""Finds Chromium, or gets it, on a machine that has never run these tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# With no network, Chromium otherwise spends its start trying to reach Google.
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-first-run"]
# It has no window of its own to draw, so a new page costs it a quarter of the processor time.
SHELL = "chromium-headless-shell"


def find_chromium(playwright):
    """The path of a browser: on PATH, else from apt-get as root, else Playwright's download."""

    def found():
        own = playwright.chromium.executable_path
        names = (SHELL, "chromium", "google-chrome", "google-chrome-stable")
        return next(filter(None, map(shutil.which, names)), own if Path(own).exists() else None)

    ways = [[[sys.executable, "-m", "playwright", "install", "chromium"]]]
    if shutil.which("apt-get") and os.geteuid() == 0:
        apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
        install = [*apt, "install", "-y", "--no-install-recommends", SHELL, "fonts-liberation"]
        ways.insert(0, [[*apt, "update"], install])
    complaints = []
    for commands in ways:
        if not found():
            complaints += filter(None, map(_complaint, commands))
    return found() or pytest.fail(
        "The dashboard's tests need Chromium and could not get it. Install it so that `chromium` "
        "is on PATH.\n" + "\n".join(complaints),
        pytrace=False,
    )


def _complaint(command):
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    return done.returncode and f"{' '.join(command)}: {(done.stderr or done.stdout)[-400:]}"
