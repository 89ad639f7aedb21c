"""Fetches a missing program into the cache, from conda-forge or Debian. Neither needs root."""

import fcntl
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

_NAME = "granite-floor"
_PATIENCE_SECONDS = 900
_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


class NotFetched(Exception):
    """The source could not give the package; the message is its reason."""


def programs_dir() -> Path:
    # PostgreSQL refuses to run as root, and no other user can run a program under /root.
    cache = Path("/var/cache", _NAME) if os.geteuid() == 0 else platformdirs.user_cache_path(_NAME)
    return cache / "programs"


def fetched(pattern: str) -> list[Path]:
    """The cache's complete installs whose names match."""
    return sorted(mark.parent for mark in programs_dir().glob(f"{pattern}/.complete"))


def from_conda_forge(
    spec: str,
    tell: Callable[[str], object] = lambda line: None,
    *,
    beside: Sequence[str] = (),
    from_pypi: Sequence[str] = (),
    bare: bool = False,
) -> Path:
    """A `bare` package comes without what it depends on, for a script that it holds."""

    def install(prefix: Path) -> None:
        conda = [sys.executable, "-m", "floor_suites.programs.conda", str(prefix)]
        _run([*conda, *["--bare"] * bare, spec, *beside], prefix)
        if from_pypi:
            _run([f"{prefix}/bin/python", "-Im", "pip", "install", *from_pypi], prefix)

    return _once(spec, "conda-forge", install, tell)


def from_debian(
    package: str,
    release: str | None = None,
    tell: Callable[[str], object] = lambda line: None,
    *,
    whole: bool = False,
) -> Path:
    """Takes it from that release or the system's, on its own mirror. Its apt stays as it is.

    A `whole` package comes with all that it depends on, down to the C library.
    """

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
            if whole:
                apt += ["-oDir::State::status=/dev/null", f"-oDir::Cache::Archives={scratch}"]
                apt += ["-oDebug::NoLocking=1", "--download-only", "--no-install-recommends", "-y"]
            _run([*apt, "install" if whole else "download", package], scratch)
            for archive in scratch.glob("*.deb"):
                _run(["dpkg-deb", "--extract", str(archive), str(prefix)], scratch)

    return _once(package, release or "debian", install, tell)


def _once(
    package: str, source: str, install: Callable[[Path], None], tell: Callable[[str], object]
) -> Path:
    prefix = programs_dir() / re.sub("[ =*]+", "-", f"{package} {source}")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / ".complete").exists():
                tell(f"fetching {package} from {source}, once, into {prefix}")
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
