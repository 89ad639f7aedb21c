"""Fetches a missing program into the cache, from conda-forge or Debian. Neither needs root."""

import fcntl
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import structlog

from floor_cli.local.folders import programs_dir

_log = structlog.get_logger()
_PATIENCE_SECONDS = 900
_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


class NotFetched(Exception):
    """The source could not give the package; the message is its reason."""


def fetched(pattern: str) -> list[Path]:
    """The cache's complete installs whose names match."""
    return sorted(mark.parent for mark in programs_dir().glob(f"{pattern}/.complete"))


def from_conda_forge(spec: str) -> Path:
    def install(prefix: Path) -> None:
        _run([sys.executable, "-m", "floor_cli.local.conda", spec, str(prefix)], prefix)

    return _once(spec, "conda-forge", install)


def from_debian(package: str, release: str | None = None) -> Path:
    """Takes it from that release or the system's, on its own mirror. Its apt stays as it is."""

    def install(prefix: Path) -> None:
        own = platform.freedesktop_os_release().get("VERSION_CODENAME")
        ask = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
        mirror = _run([*ask, f"Release: {own}", "Component: main"], prefix).partition("\n")[0]
        source = f"deb [signed-by={_KEYS}] {mirror} {release or own} main\n"
        (prefix / "debian.list").write_text(source)
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / "partial").mkdir()
            apt = ["apt-get", f"-oDir::State::Lists={scratch}", f"-oDir::Cache={scratch}"]
            apt += ["-oDir::Etc::SourceList=/dev/null", f"-oDir::Etc::SourceParts={prefix}"]
            _run([*apt, "update"], scratch)
            _run([*apt, "download", package], scratch)
            for archive in scratch.glob("*.deb"):
                _run(["dpkg-deb", "--extract", str(archive), str(prefix)], scratch)

    return _once(package, release or "debian", install)


def _once(package: str, source: str, install: Callable[[Path], None]) -> Path:
    prefix = programs_dir() / f"{package.replace('=', '-')}-{source}"
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / ".complete").exists():
                _log.info("fetching a program", package=package, source=source, into=str(prefix))
                shutil.rmtree(prefix, ignore_errors=True)
                prefix.mkdir()
                install(prefix)
                (prefix / ".complete").touch()
    except (OSError, subprocess.TimeoutExpired, NotFetched) as error:
        raise NotFetched(f"{source}: {error}") from None
    return prefix


def _run(command: list[str], folder: Path) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        umask=0o022,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_PATIENCE_SECONDS,
    )
    if done.returncode != 0:
        raise NotFetched(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    return done.stdout
