"""Finds PostgreSQL and NATS: on PATH, in the usual places, in our cache, or by fetching them."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import structlog

from floor_contract.errors import Unreachable
from floor_suites.programs.fetch import NotFetched, fetched, from_conda_forge, from_debian

_log = structlog.get_logger()

OLDEST_POSTGRES = 14
FETCHED_POSTGRES = 17
OLDEST_NATS = (2, 10)  # The first that can sync a message before it acknowledges it.

_POSTGRES_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/libexec/postgresql*",
    "usr/local/pgsql/bin",
    "usr/local/opt/postgresql*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)
_NATS_PLACES = ("usr/sbin", "usr/local/sbin", "usr/local/bin", "opt/homebrew/bin")


@dataclass(frozen=True)
class Program:
    path: Path
    version: tuple[int, int]


def find_postgres(major: int | None, account: dict[str, Any]) -> Program:
    """A PostgreSQL that the account can run: of that major version, or any recent one."""

    def first_fit(folders: list[Path]) -> Program | None:
        for folder in folders:
            found = _identify(folder / "postgres", account)
            if found and found.path.with_name("initdb").exists():
                has = found.version[0]
                if has == major or (major is None and has >= OLDEST_POSTGRES):
                    return found
        return None

    cached = [prefix / "bin" for prefix in fetched("postgresql-*")]
    if found := first_fit(_folders(_POSTGRES_PLACES) + cached):
        return found
    try:
        prefix = from_conda_forge(f"postgresql={major or FETCHED_POSTGRES}", _log.info)
        if found := first_fit([prefix / "bin"]):
            return found
        reason = f"the copy in {prefix} does not run"
    except NotFetched as error:
        reason = str(error)
    wanted = f"{major}, which wrote this data," if major else f"{OLDEST_POSTGRES} or later"
    raise Unreachable(
        f"PostgreSQL {wanted} is not installed and could not be fetched ({reason}); install it "
        "(apt install postgresql, brew install postgresql), or give --database-url"
    )


def find_nats() -> Program:
    def first_fit(folders: list[Path]) -> Program | None:
        programs = (_identify(folder / "nats-server", {}) for folder in folders)
        return next((found for found in programs if found and found.version >= OLDEST_NATS), None)

    def inside(prefix: Path) -> list[Path]:
        return [prefix / "bin", prefix / "usr/sbin", prefix / "usr/bin"]

    cached = [folder for prefix in fetched("nats-server-*") for folder in inside(prefix)]
    if found := first_fit(_folders(_NATS_PLACES) + cached):
        return found
    reasons = []
    # Debian stays as a second source, since some mirrors of conda-forge have no nats-server.
    for fetch in (from_conda_forge, lambda package, tell: from_debian(package, "trixie", tell)):
        try:
            prefix = fetch("nats-server", _log.info)
            if found := first_fit(inside(prefix)):
                return found
            reasons.append(f"the copy in {prefix} is too old or does not run")
        except NotFetched as error:
            reasons.append(str(error))
    raise Unreachable(
        "nats-server 2.10 or later is not installed and could not be fetched "
        f"({'; '.join(reasons)}); put it on PATH, or give --nats-url"
    )


def _folders(places: tuple[str, ...]) -> list[Path]:
    usual = [found for place in places for found in sorted(Path("/").glob(place), reverse=True)]
    return [Path(folder) for folder in os.get_exec_path() if folder] + usual


def _identify(path: Path, account: dict[str, Any]) -> Program | None:
    if not os.access(path, os.X_OK):
        return None
    path = path.resolve()
    try:
        said = subprocess.run(
            [path, "--version"], capture_output=True, cwd="/", timeout=60, **account
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(rb"(\d+)(?:\.(\d+))?", said.stdout)
    return Program(path, (int(version[1]), int(version[2] or 0))) if version else None
