"""Which code is under test, and whether it is the main line's.

The floor goes by an event's `branch` alone. So code that is off the main line must never carry
the main line's name, nor go without one.
"""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from floor_contract.errors import FloorError
from floor_contract.event import MAIN_BRANCHES
from floor_emitter import Client
from floor_emitter.address import named_url
from floor_suites.ci_systems import is_ci, read_build

# For its other events, such as workflow_run and issue_comment, GitHub names the default branch
# whatever the job checks out.
_GITHUB_BRANCH_EVENTS = ("", "push", "schedule", "workflow_dispatch")


@dataclass(frozen=True)
class Origin:
    repo: str
    commit: str | None
    branch: str | None
    why: str | None  # Why the run is off the main line; None if it is on it.


def find_origin(
    folder: Path,
    environment: Mapping[str, str],
    commit: str | None = None,
    branch: str | None = None,
    main_branch: str | None = None,
) -> Origin:
    """The given commit and branch, else the CI's, else git's.

    `main_branch` is the repo's own name for its main line, besides main and master.
    """
    head = git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    why = None
    if not branch:
        branch, why = ci_branch(environment, head, main_branch)
        if not branch:
            branch, why = _git_branch(folder, head)
        # In CI, it is the build's own steps that change files.
        if head and not why and not is_ci(environment) and _has_edits(folder):
            branch, why = f"uncommitted/{branch}", "tracked files have uncommitted changes"
    if not why and branch not in (*MAIN_BRANCHES, main_branch):
        why = f"its branch is {branch}"
    return Origin(_repo(folder), commit or read_build(environment).commit or head, branch, why)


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
        if name in (*MAIN_BRANCHES, main_branch, build.target):
            name = f"pull-request/{name or build.pull_request}"
        return name, "it tests a pull request"
    if build.tag:
        return f"tag/{build.tag}", "it tests a tag"
    event = environment.get("GITHUB_EVENT_NAME", "")
    if event not in _GITHUB_BRANCH_EVENTS and head != build.commit:
        why = f"GitHub's {event} event does not say which branch is tested; give --branch"
        return f"{event}/{build.branch}", why
    return build.branch or None, None


def catalog_branch(repo: str, url: str | None, token: str | None) -> str | None:
    """The main line's name in the repo's catalog, if a floor is named and tells it."""
    if not named_url(url):
        return None
    try:
        return Client(url, token, timeout=10, retries=0).get("catalog", repo).get("branch")
    except FloorError:
        return None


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


def _repo(folder: Path) -> str:
    remotes = (git(folder, "remote") or "").split()
    remote = "origin" if "origin" in remotes else next(iter(remotes), None)
    url = remote and git(folder, "remote", "get-url", "--", remote)
    name = url and re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return name or folder.resolve().name or "root"
