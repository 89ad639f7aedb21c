"""A run is on the main line only on evidence."""

import json
import subprocess
from pathlib import Path

import pytest

from floor_contract.event import MAIN_BRANCHES
from floor_suites.origin import Origin, find_origin
from tests.support.floor import clean_environment

LINES = (Path(__file__).parents[1] / "cases/origins.jsonl").read_text().splitlines()


def git(folder, *arguments):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True).strip()


def checkout(folder, state):
    git(folder, "init", "--quiet", f"--initial-branch={state.removesuffix('-dirty')}")
    (folder / "tracked").write_text("committed")
    git(folder, "add", "tracked")
    git(folder, "commit", "--quiet", "--message=first")
    (folder / "untracked").touch()
    if state == "detached":
        git(folder, "checkout", "--quiet", "--detach")
    if state.endswith("-dirty"):
        (folder / "tracked").write_text("edited")
    return folder


@pytest.fixture(scope="module")
def checkouts(tmp_path_factory):
    states = ("main", "main-dirty", "feature", "detached")
    return {state: checkout(tmp_path_factory.mktemp(state), state) for state in states}


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["name"])
def test_the_floor_and_the_summary_agree_on_the_main_line(case, checkouts):
    origin, want = find_origin(checkouts[case["git"]], case["env"]), case["want"]
    assert (origin.branch in MAIN_BRANCHES) == (origin.why is None) == want["main_line"]
    assert origin.branch == want.get("branch", origin.branch)
    if case["env"].keys() - {"CI"}:
        assert origin.commit.startswith("5d1c0ffee")


def test_the_ci_that_runs_these_tests_is_hidden_from_them(checkouts, monkeypatch):
    for line in LINES:
        for name, value in json.loads(line)["env"].items():
            monkeypatch.setenv(name, value)
    folder = checkouts["main-dirty"]
    assert find_origin(folder, clean_environment()) == find_origin(folder, {})


BUILDS = """
main                GITHUB_EVENT_NAME=schedule GITHUB_REF=refs/heads/main TAG_NAME=latest
origin/main         GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/origin/main
tag/main            GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/main GITHUB_REF_NAME=main
workflow_run/main   GITHUB_EVENT_NAME=workflow_run GITHUB_REF=refs/heads/main GITHUB_SHA=a
issue_comment/main  GITHUB_EVENT_NAME=issue_comment GITHUB_REF=refs/heads/main GITHUB_SHA=a
pull-request/7/merge GITHUB_EVENT_NAME=pull_request_review GITHUB_REF=refs/pull/7/merge
pull-request/trunk  GITHUB_HEAD_REF=trunk GITHUB_BASE_REF=trunk
main                CI_COMMIT_REF_NAME=main CI_COMMIT_BRANCH=main CI_DEFAULT_BRANCH=main
tag/main            CI_COMMIT_REF_NAME=main CI_COMMIT_TAG=main
merge-queue/fix     CI_COMMIT_REF_NAME=fix CI_MERGE_REQUEST_EVENT_TYPE=merge_train
pull-request/main   CI_COMMIT_REF_NAME=main CI_EXTERNAL_PULL_REQUEST_IID=7
tag/v1              CI_COMMIT_BRANCH=main CI_COMMIT_REF=refs/tags/v1
tag/v1              DRONE_BRANCH=main DRONE_TAG=v1
fix                 CI_COMMIT_BRANCH=main DRONE_PULL_REQUEST=7 DRONE_SOURCE_BRANCH=fix
tag/v1              BUILD_SOURCEBRANCH=refs/tags/v1
main                BRANCH_NAME=main GIT_BRANCH=main
main                GIT_BRANCH=refs/remotes/origin/main
tag/main            BRANCH_NAME=main TAG_NAME=main
pull-request/main   BRANCH_NAME=PR-7 CHANGE_ID=7 CHANGE_BRANCH=main
fix                 GIT_BRANCH=origin/main gitlabMergeRequestId=7 gitlabSourceBranch=fix
pull-request/7      GIT_BRANCH=origin/main GERRIT_CHANGE_NUMBER=7
main                CIRCLE_BRANCH=main CIRCLE_PULL_REQUEST=https://git.example/pull/7
tag/v1              CIRCLE_TAG=v1
merge-queue/q       BUILDKITE_BRANCH=q BUILDKITE_MERGE_QUEUE_BASE_BRANCH=main
main                BITBUCKET_BRANCH=main
pull-request/main   BITBUCKET_BRANCH=main BITBUCKET_PR_ID=7
main                TRAVIS_BRANCH=main TRAVIS_PULL_REQUEST=false TRAVIS_TAG=
tag/v1              TRAVIS_BRANCH=v1 TRAVIS_PULL_REQUEST=false TRAVIS_TAG=v1
pull-request/7      APPVEYOR_REPO_BRANCH=main APPVEYOR_PULL_REQUEST_NUMBER=7
fix                 SEMAPHORE_GIT_BRANCH=main SEMAPHORE_GIT_PR_NUMBER=7 SEMAPHORE_GIT_PR_BRANCH=fix
pull/7              CIRRUS_BRANCH=pull/7 CIRRUS_PR=7
main                CODEBUILD_WEBHOOK_TRIGGER=branch/main
pull-request/main   CODEBUILD_WEBHOOK_TRIGGER=pr/7 CODEBUILD_WEBHOOK_HEAD_REF=refs/heads/main
pull-request/main   BITRISE_GIT_BRANCH=main BITRISE_PULL_REQUEST=7
pull-request/main   CF_BRANCH=main CF_PULL_REQUEST_NUMBER=7
"""


@pytest.mark.parametrize("build", BUILDS.strip().splitlines())
def test_a_builds_branch_says_what_it_is_even_where_git_says_main(build, checkouts):
    branch, *variables = build.split()
    origin = find_origin(checkouts["main"], dict(each.split("=") for each in variables))
    assert (origin.branch, origin.why is None) == (branch, branch == "main")


def test_an_indirect_github_event_counts_if_the_default_branch_is_checked_out(checkouts):
    head = git(checkouts["main"], "rev-parse", "HEAD")
    variables = {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_REF_NAME": "main", "GITHUB_SHA": head}
    assert find_origin(checkouts["main"], variables).why is None


def test_a_stray_variable_does_not_excuse_a_laptops_edits(checkouts):
    origin = find_origin(checkouts["main-dirty"], {"GIT_BRANCH": "main", "CI": "false"})
    assert origin.branch == "uncommitted/main"


def test_what_the_user_gives_outranks_the_ci_and_git(checkouts):
    variables = {"GITHUB_HEAD_REF": "fix", "GITHUB_SHA": "a"}
    origin = find_origin(checkouts["main-dirty"], variables, "b", "main")
    assert (origin.commit, origin.branch, origin.why) == ("b", "main", None)


def test_git_gives_the_repo_and_any_commit_that_the_ci_does_not(tmp_path):
    git(checkout(tmp_path, "main"), "remote", "add", "up", "git@example.com:team/plug-elec.git")
    origin = find_origin(tmp_path, {"BUILDKITE_COMMIT": "HEAD"})
    assert origin == Origin("plug-elec", git(tmp_path, "rev-parse", "HEAD"), "main", None)


def test_a_folder_outside_git_counts_and_a_repo_with_no_commit_does_not(tmp_path):
    assert find_origin(tmp_path, {}) == Origin(tmp_path.name, None, None, None)
    git(tmp_path, "init", "--quiet", "--initial-branch=main")
    assert find_origin(tmp_path, {}).branch == "uncommitted/main"


@pytest.mark.parametrize("fault", [("PATH", ""), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")])
def test_a_checkout_that_git_cannot_read_counts_only_on_the_cis_word(fault, tmp_path, monkeypatch):
    plugin = checkout(tmp_path, "main") / "plugin"
    plugin.mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")  # It may call every folder safe.
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv(*fault)
    origin = find_origin(plugin, {})
    assert (origin.branch, "git status" in origin.why) == ("unknown-branch", True)
    assert find_origin(plugin, {"CI": "true", "CIRCLE_BRANCH": "main"}).why is None
