"""Which code is under test, and whether it is the main line's.

The floor goes by an event's `branch` alone. So code that is off the main line must never carry
the main line's name, nor go without one.
"""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from floor_contract.errors import FloorError, Refused
from floor_contract.event import MAIN_BRANCHES
from floor_contract.times import parse_time
from floor_emitter import Client
from floor_suites.ci_systems import default_branch, is_ci, read_build

# For its other events, such as workflow_run and issue_comment, GitHub names the default branch
# whatever the job checks out.
_GITHUB_BRANCH_EVENTS = ("", "push", "schedule", "workflow_dispatch")


@dataclass(frozen=True)
class Origin:
    repo: str
    commit: str | None
    branch: str | None
    why: str | None  # Why the run is off the main line; None if it is on it.
    main_branch: str | None = None  # The main line's name, if anything says it.


class CatalogBranch(NamedTuple):
    """What the floor calls a repo's main line. A floor that gave no answer may have any name."""

    name: str | None = None
    is_known: bool = True


_UNNAMED = CatalogBranch()


def find_origin(
    folder: Path,
    environment: Mapping[str, str],
    commit: str | None = None,
    branch: str | None = None,
    on_floor: CatalogBranch = _UNNAMED,
) -> Origin:
    """The given commit and branch, else the CI's, else git's.

    A run on the CI's default branch renames the main line. `origin/HEAD` is only a guess, since it
    may be stale or a feature branch, so it names one only where the floor surely has no name.
    """
    stated, guessed = default_branch(environment), origin_head(folder)
    main = on_floor.name or stated or (guessed if on_floor.is_known else None)
    head = git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    why = None
    if not branch:
        branch, why = ci_branch(environment, head, main or guessed)
        if not branch:
            branch, why = _git_branch(folder, head)
        # In CI, it is the build's own steps that change files.
        if head and not why and not is_ci(environment) and _has_edits(folder):
            branch, why = f"uncommitted/{branch}", "tracked files have uncommitted changes"
    if stated and branch == stated:
        main = stated
    if not (why or is_main_line(branch, main)):
        why = f"its branch is {branch}" + (f", not {main}" if main else "")
    commit = commit or read_build(environment).commit or head
    return Origin(repo_name(folder), commit, branch, why, main)


def is_main_line(branch: str | None, main_branch: str | None) -> bool:
    return branch in ((None, "", main_branch) if main_branch else MAIN_BRANCHES)


def origin_head(folder: Path) -> str | None:
    target = git(folder, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return target.removeprefix("refs/remotes/origin/") if target else None


def commit_time(folder: Path, commit: str | None) -> str | None:
    """None for a commit that the checkout does not have."""
    show = ("log", "-1", "--no-show-signature", "--format=%cI", "--end-of-options")
    time = commit and git(folder, *show, f"{commit}^{{commit}}", "--")
    return time if time and parse_time(time) is not None else None


def ci_branch(
    environment: Mapping[str, str], head: str | None, main_branch: str | None
) -> tuple[str | None, str | None]:
    """The branch by the CI's variables, and why it is off the main line whatever its name.

    `head` is the commit that is checked out.
    """
    build = read_build(environment)
    if build.merge_queue:
        return f"merge-queue/{build.branch}", "it tests an entry of a merge queue"
    if build.pull_request:
        name = build.source
        # A fork's main is not this repo's.
        if name in (*MAIN_BRANCHES, main_branch, default_branch(environment), build.target):
            name = f"pull-request/{name or build.pull_request}"
        return name, "it tests a pull request"
    if build.tag:
        return f"tag/{build.tag}", "it tests a tag"
    event = environment.get("GITHUB_EVENT_NAME", "")
    if event not in _GITHUB_BRANCH_EVENTS and head != build.commit:
        why = f"GitHub's {event} event does not say which branch is tested; give --branch"
        return f"{event}/{build.branch}", why
    return build.branch or None, None


def catalog_branch(repo: str, url: str | None, token: str | None) -> CatalogBranch:
    if url is None:
        return _UNNAMED
    try:
        catalog = Client(url, token, timeout=10, retries=0).get("catalog", repo)
    except FloorError as error:
        return CatalogBranch(is_known=isinstance(error, Refused) and error.code == "not-found")
    return CatalogBranch(catalog.get("branch"))


def checkout_of(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def git(folder: Path, *arguments: str) -> str | None:
    return output_of("git", "-C", str(folder), *arguments)


def output_of(*command: str) -> str | None:
    """What the program printed, or None if it failed or is not installed."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()


def _git_branch(folder: Path, head: str | None) -> tuple[str | None, str | None]:
    branch = git(folder, "branch", "--show-current")
    if branch is None:
        if checkout_of(folder):
            return "unknown-branch", "git is missing or refuses this checkout; try `git status`"
        return None, None
    if not branch:
        return "detached-head", "HEAD is detached and no CI names its branch; give --branch"
    if not head:
        return f"uncommitted/{branch}", "its branch has no commit yet"
    return branch, None


def _has_edits(folder: Path) -> bool:
    """True as well if git cannot tell."""
    return git(folder, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no") != ""


def repo_name(folder: Path) -> str:
    remotes = (git(folder, "remote") or "").split()
    remote = "origin" if "origin" in remotes else next(iter(remotes), None)
    url = remote and git(folder, "remote", "get-url", "--", remote)
    name = url and re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return name or folder.resolve().name or "root"
