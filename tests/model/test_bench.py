"""The benchmark on the real model. Its scores are the model's own, so none is pinned here."""

import json

import pytest

from floor_cli.main import main
from tests.model import servers
from tests.support.bubblewrap import bubblewrap  # noqa: F401


@pytest.fixture
def bench(tmp_path, capsys):
    def run(served, *flags):
        common = ["--timeout", "1200", "--out", str(tmp_path), "--json"]
        status = main(["bench", *served.flags, *common, *flags])
        printed = capsys.readouterr()
        report = json.loads(printed.out)
        gaps = {sample["unscored"] for sample in samples(report)} - {None, "no-judge"}
        assert status == (3 if gaps else 0), printed.err
        return report

    return run


def samples(report):
    return [sample for task in report["tasks"] for sample in task["samples"]]


@pytest.mark.usefixtures("bubblewrap")
def test_two_quick_runs_with_one_seed_agree_or_the_report_says_where_not(bench, llama_cpp):
    flags = ("--profile", "quick", "--judge", llama_cpp.model)
    first, second = bench(llama_cpp, *flags), bench(llama_cpp, *flags)

    assert first["environment"] == second["environment"]
    assert first["environment"]["weights_digest"].startswith("sha256:")
    assert all(each["score"] is not None for each in first["dimensions"].values())
    assert any(each["score"] is not None for each in first["categories"].values())
    assert any(sample["score"] == 1 for sample in samples(first) if sample["lenient"])

    differing = second["agreement"]["differing"]
    pairs = zip(samples(first), samples(second), strict=True)
    changed = sum(one["reply"] != other["reply"] for one, other in pairs)
    assert changed == sum(not label.startswith("the judge") for label in differing)
    if differing:
        assert any("did not repeat itself" in note for note in second["notes"])
    else:
        assert first["categories"] == second["categories"]
        assert first["dimensions"] == second["dimensions"]


def test_retrieval_is_scored_on_ten_thousand_tokens_by_the_runtimes_count(bench, monkeypatch):
    # On a CPU, flash attention is the slower way to read a long prompt.
    monkeypatch.setenv("OLLAMA_FLASH_ATTENTION", "0")
    with servers.ollama() as served:
        report = bench(served, "--only", "vault-code")
    assert len(samples(report)) == 9
    assert all(10_000 <= sample["prompt_tokens"] < 10_500 for sample in samples(report))
    assert report["dimensions"]["long_context"]["unscored_samples"] == 0


def test_a_prompt_beyond_the_servers_context_is_reported_and_not_scored(bench, llama_cpp):
    report = bench(llama_cpp, "--only", "vault-code", "--long-context-tokens", "20000")
    assert {sample["unscored"] for sample in samples(report)} == {"prompt-overflow"}
    assert report["dimensions"]["long_context"]["score"] is None
