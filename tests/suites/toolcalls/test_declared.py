"""What `test` tells the floor, so that the floor need not guess."""

import json

import pytest

from floor_cli.main import main
from floor_suites.origin import CatalogBranch, find_origin
from floor_suites.plugin.config import Case
from floor_suites.plugin.hashes import prompt_hash
from tests.suites.plugin.configs import cable, entry, obeys
from tests.suites.test_origin import checkout, git
from tests.suites.toolcalls.test_proof import obeys_first_word, tool
from tests.support.scripted_model import call


def catalogs(floor, repo):
    records = map(json.loads, floor.request("GET", "records").body.splitlines())
    return [r["body"] for r in records if "tools" in r["body"] and r["body"]["repo"] == repo]


def test_a_prompts_hash_sets_aside_only_case_spacing_and_closing_punctuation():
    def hashes(*prompts):
        return {prompt_hash(Case.model_construct(prompt=prompt)) for prompt in prompts}

    assert len(hashes("Size 2.5 mm", " size  2.5\nMM ?!", "Size 2.5 mm…")) == 1
    assert len(hashes("Add 2.5", "Add 25", "Add -25", "Add 25%", "Add \ud83d")) == 5


def test_the_expect_hash_changes_with_the_grade_and_with_nothing_else(run_test):
    def hashes(*cases, **config):
        entries = cable({"type": "object"})
        base = entries[0]["cases"][0]
        entries[0]["cases"] = [base | {"case_id": str(n)} | case for n, case in enumerate(cases)]
        return [e["expect_hash"] for e in run_test({"tools": entries} | config, "no").events]

    def args(**expected):
        return {"expected_tool_args": expected}

    other, less = {"tool": "load.current"}, args(amps=1)
    unlike = hashes(
        {}, args(), args(amps=17), args(amps="16"), args(amps={"$optional": 16}),
        args(amps={"$oneOf": [16, 17]}), args(amps=[1, 2]), args(amps=[2, 1]),
        {"also_right": [other]}, {"also_right": [less]}, args() | {"expect": "no-call"},
        {"match_mode": "exact"}, {"max_latency_ms": 9}, {"permitDualEmission": True},
        {"expected_multiturn": ["load.current", "cable.size"]},
        {"expected_multiturn": ["cable.size", "load.current"]},
    ) + hashes({}, toolCountPolicy={"chunkLatencyBudgetMs": 10})  # fmt: skip
    assert len(set(unlike)) == len(unlike) == 17
    alike = hashes(
        args(a=1, b={"$oneOf": [1, 2]}) | {"also_right": [other, less]},
        args(b={"$oneOf": [2, 1]}, a=1.0) | {"also_right": [less, other], "prompt": "Other"},
    )
    assert alike[0] == alike[1]


def test_shards_share_out_the_whole_run(run_test, shared_floor):
    config = [tool("a"), tool("b", 3)]
    flags = ["--run-id", "7", "--repeat", "2", "--repo", "sharded"]

    def placed(events):
        keys = ("tool", "case_id", "trial", "tools_in_context", "run_planned", "run_scope", "job")
        return sorted(tuple(event[key] for key in keys) for event in events)

    whole = run_test(config, obeys_first_word, *flags)
    flags += ["--url", shared_floor.url]
    shards = [run_test(config, obeys_first_word, *flags, "--shard", f"{n}/3") for n in (1, 2, 3)]
    assert [(ran.status, len(ran.events)) for ran in shards] == [(0, 10), (0, 8), (0, 8)]
    assert placed(event for ran in shards for event in ran.events) == placed(whole.events)
    assert all("cannot tell which tools are proven" in ran.out for ran in shards)
    assert [each["tools"] for each in catalogs(shared_floor, "sharded")] == [["a", "b"]] * 3
    assert shared_floor.get("runs/7")["complete"]


def test_a_shard_needs_a_run_id_and_may_be_empty(run_test):
    assert "needs --run-id" in run_test([entry("a")], obeys, "--shard", "1/2").err
    empty = run_test([entry("a")], obeys, "--shard", "2/2", "--run-id", "7", "--json")
    assert (empty.status, empty.events) == (0, [])
    assert not json.loads(empty.out)["evidence"][0]["all_passed"]


def test_the_job_the_commits_time_and_the_default_branch_go_with_the_catalog(
    run_test, shared_floor, tmp_path, monkeypatch
):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-05-24T11:30:00+02:00")
    checkout(tmp_path, "trunk")
    git(tmp_path, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    config = tmp_path / "plugin" / "a.json"
    config.parent.mkdir()
    config.write_text(json.dumps([entry("a")]))
    flags = ["--url", shared_floor.url, "--repo", "trunked"]
    event = run_test(config, obeys, *flags, dialect="ollama").event
    said = {"job": "plugin/a.json on ollama", "commit_time": "2026-05-24T11:30:00+02:00"}
    assert event.items() >= said.items()
    off = run_test(config, obeys, *flags, "--branch", "main", "--job", "j", "--commit", "absent")
    assert "does not count for the main line: its branch is main, not trunk" in off.out
    assert (off.event["job"], "commit_time" in off.event) == ("j", False)
    assert catalogs(shared_floor, "trunked") == [
        {"repo": "trunked", "tools": ["a"], "branch": "trunk"} | said
    ]


@pytest.mark.parametrize(
    ("on_floor", "stated", "counts"),
    [
        (CatalogBranch(), None, True),
        (CatalogBranch("trunk"), None, False),
        (CatalogBranch(is_known=False), None, False),
        (CatalogBranch(), "trunk", False),
        (CatalogBranch("trunk"), "dev", True),
        (CatalogBranch("dev"), "trunk", True),
    ],
)
def test_the_ci_may_rename_the_main_line_and_origin_head_may_not(
    tmp_path, on_floor, stated, counts
):
    checkout(tmp_path, "dev")
    git(tmp_path, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/dev")
    (event := tmp_path / "event").write_text(json.dumps({"repository": {"default_branch": stated}}))
    for variables in ({"GITHUB_EVENT_PATH": str(event)}, {"CI_DEFAULT_BRANCH": stated or ""}):
        origin = find_origin(tmp_path, variables, on_floor=on_floor)
        assert (origin.why is None, origin.main_branch == "dev") == (counts, counts)
    fork = {"GITHUB_EVENT_PATH": str(event), "GITHUB_HEAD_REF": stated or on_floor.name or "dev"}
    assert find_origin(tmp_path, fork, on_floor=on_floor).branch.startswith("pull-request/")


def test_an_import_of_the_junit_proves_no_more_than_the_run(run_test, tmp_path, capsys):
    config = [tool("a", also_right=[{"tool": "b"}]), tool("b", 0)]
    flags = ["--junit", "r.xml", "--run-id", "7"]
    assert "called another tool, and do not count: a" in run_test(config, call("b"), *flags).out
    ran = run_test(config, call("b"), *flags, "--shard", "1/2")

    def imported(*flags):
        assert main(["import", "junit", "r.xml", "--events", "imported", *flags]) == 0
        return list(map(json.loads, (tmp_path / "imported").read_text().splitlines()))

    for sent, read in zip(ran.events, imported(), strict=True):
        assert all(sent[key] == read[key] for key in ("called_tool", "prompt_hash", "expect_hash"))
        assert (read["run_scope"], "job" in read) == ("partial", False)
    [one, *_], [other, *_] = imported("--job", "one"), imported("--job", "other")
    assert (one["job"], one["run_id"] != other["run_id"]) == ("one", True)
