"""What each CI system's variables say about the code that it builds."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Build(NamedTuple):
    """An empty field is one that the CI does not give. `source` and `target` are the branches of
    a pull request, and mean nothing without one."""

    commit: str = ""
    branch: str = ""
    tag: str = ""
    pull_request: str = ""
    source: str = ""
    target: str = ""
    merge_queue: str = ""
    default_branch: str = ""


# A system is the prefix of its variables and, for each field, the variables to try in turn.
# `NAME=text` fits only a value that starts with that text, and gives what follows it.
# Order matters: Drone also sets GitLab's variables, and any job may set names like Jenkins's.
# fmt: off
_SYSTEMS = (
    ("GITHUB_", Build(  # Also Gitea and Forgejo.
        "SHA", "REF REF_NAME", "", "HEAD_REF REF=refs/pull/ EVENT_NAME=pull_request",
        "HEAD_REF", "BASE_REF", "EVENT_NAME=merge_group")),
    ("DRONE_", Build(  # Also Harness.
        "COMMIT_SHA COMMIT", "BRANCH COMMIT_BRANCH", "TAG COMMIT_REF=refs/tags/",
        "PULL_REQUEST BUILD_EVENT=pull_request", "SOURCE_BRANCH", "TARGET_BRANCH",
        default_branch="REPO_BRANCH")),
    ("CI_", Build(  # GitLab and Woodpecker.
        "COMMIT_SHA", "COMMIT_REF_NAME COMMIT_BRANCH", "COMMIT_TAG COMMIT_REF=refs/tags/",
        "MERGE_REQUEST_IID MERGE_REQUEST_SOURCE_BRANCH_NAME EXTERNAL_PULL_REQUEST_IID "
        "COMMIT_PULL_REQUEST PIPELINE_SOURCE=merge_request_event PIPELINE_EVENT=pull_request",
        "MERGE_REQUEST_SOURCE_BRANCH_NAME COMMIT_SOURCE_BRANCH COMMIT_REF_NAME",
        "MERGE_REQUEST_TARGET_BRANCH_NAME COMMIT_TARGET_BRANCH DEFAULT_BRANCH",
        "MERGE_REQUEST_EVENT_TYPE=merge_train", "DEFAULT_BRANCH REPO_DEFAULT_BRANCH")),
    ("", Build(  # Azure Pipelines.
        "BUILD_SOURCEVERSION", "BUILD_SOURCEBRANCH", "",
        "SYSTEM_PULLREQUEST_PULLREQUESTID BUILD_REASON=PullRequest",
        "SYSTEM_PULLREQUEST_SOURCEBRANCH", "SYSTEM_PULLREQUEST_TARGETBRANCH")),
    ("BUILDKITE_", Build(
        "COMMIT", "BRANCH", "TAG", "PULL_REQUEST", "BRANCH", "PULL_REQUEST_BASE_BRANCH",
        "MERGE_QUEUE_BASE_BRANCH", "PIPELINE_DEFAULT_BRANCH")),
    # CircleCI builds the branch itself, whatever pull request is open, unless it is a fork's.
    ("CIRCLE_", Build("SHA1", "BRANCH", "TAG", "PR_NUMBER", "BRANCH")),
    ("BITBUCKET_", Build(
        "COMMIT", "BRANCH", "TAG", "PR_ID", "BRANCH", "PR_DESTINATION_BRANCH",
        "MERGE_QUEUE_PR_IDS")),
    ("TRAVIS_", Build("COMMIT", "BRANCH", "TAG", "PULL_REQUEST", "PULL_REQUEST_BRANCH", "BRANCH")),
    ("APPVEYOR_", Build(
        "REPO_COMMIT", "REPO_BRANCH", "REPO_TAG_NAME", "PULL_REQUEST_NUMBER",
        "PULL_REQUEST_HEAD_REPO_BRANCH", "REPO_BRANCH")),
    ("SEMAPHORE_GIT_", Build("SHA", "BRANCH", "TAG_NAME", "PR_NUMBER", "PR_BRANCH", "BRANCH")),
    ("CIRRUS_", Build(
        "CHANGE_IN_REPO", "BRANCH", "TAG", "PR", "BRANCH", "BASE_BRANCH", "", "DEFAULT_BRANCH")),
    ("CODEBUILD_", Build(
        "RESOLVED_SOURCE_VERSION", "WEBHOOK_TRIGGER=branch/ WEBHOOK_HEAD_REF",
        "WEBHOOK_TRIGGER=tag/", "WEBHOOK_TRIGGER=pr/ WEBHOOK_EVENT=PULL_REQUEST SOURCE_VERSION=pr/",
        "WEBHOOK_HEAD_REF", "WEBHOOK_BASE_REF")),
    ("BITRISE", Build(
        "_GIT_COMMIT", "_GIT_BRANCH", "_GIT_TAG", "_PULL_REQUEST", "_GIT_BRANCH",
        "IO_GIT_BRANCH_DEST")),
    ("CF_", Build(  # Codefresh.
        "REVISION", "BRANCH", "", "PULL_REQUEST_NUMBER", "BRANCH", "PULL_REQUEST_TARGET")),
    ("", Build(  # Jenkins, with its plugins for GitHub, GitLab and Gerrit.
        "GIT_COMMIT",
        "BRANCH_NAME GIT_BRANCH=origin/ GIT_BRANCH=refs/remotes/origin/ GIT_BRANCH", "TAG_NAME",
        "CHANGE_ID CHANGE_BRANCH ghprbPullId gitlabMergeRequestId GERRIT_CHANGE_NUMBER",
        "CHANGE_BRANCH ghprbSourceBranch gitlabSourceBranch",
        "CHANGE_TARGET ghprbTargetBranch gitlabTargetBranch")),
)
# fmt: on
# Most systems set the first. A laptop sets none.
_MARKERS = "CI GITHUB_ACTIONS TF_BUILD JENKINS_URL TEAMCITY_VERSION CODEBUILD_BUILD_ID"


def read_build(environment: Mapping[str, str]) -> Build:
    builds = (
        Build(*(_first(environment, prefix, names) for names in fields))
        for prefix, fields in _SYSTEMS
    )
    build = next(filter(any, builds), Build())
    if build.branch.startswith("refs/tags/"):
        build = build._replace(tag=build.branch.removeprefix("refs/tags/"))
    # Buildkite says HEAD until it has looked the commit up.
    return build._replace(commit="") if build.commit == "HEAD" else build


def default_branch(environment: Mapping[str, str]) -> str | None:
    """The repo's default branch, where the CI says it. GitHub does so only in its event's file."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        event = json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes())
        if isinstance(name := event["repository"]["default_branch"], str) and name:
            return name
    build = read_build(environment)
    is_primary = environment.get("BRANCH_IS_PRIMARY") == "true"  # Jenkins
    return (build.branch if is_primary else build.default_branch) or None


def is_ci(environment: Mapping[str, str]) -> bool:
    return bool(_first(environment, "", _MARKERS))


def _first(environment: Mapping[str, str], prefix: str, names: str) -> str:
    for name, _, start in (each.partition("=") for each in names.split()):
        value = environment.get(prefix + name, "")
        # Buildkite and Travis say "false" where there is no pull request.
        if value.lower() not in ("", "false") and value.startswith(start):
            return (value.removeprefix(start) or value).removeprefix("refs/heads/")
    return ""
