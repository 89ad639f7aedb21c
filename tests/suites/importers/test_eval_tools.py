"""promptfoo, Inspect and CTRF: no failure is lost, and no error is blamed on the model."""

import json
from pathlib import Path

import pytest
from backports.zstd import zipfile
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_contract.event_parsing import parse_event
from floor_suites.importers import FORMATS
from floor_suites.importers.results import events

DATA = Path(__file__).parents[4] / "shared" / "data"
HEADER = {"status": "success", "eval": {"task": "lamps", "model": "m"}}


def read(form, path, content=None, model=""):
    if content is not None:
        path.write_text(json.dumps(content))
    return FORMATS[form].read([path], "r", model)


def archive(path, members, method=zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, text in members.items():
            file.writestr(name, text)
    return path


@pytest.mark.skipif(not DATA.exists(), reason=f"the public data is not in {DATA}")
@pytest.mark.parametrize(
    ("file", "passed", "failed", "skipped", "complete"),
    [
        ("promptfoo/lamps.json", 3, 2, 1, False),
        ("promptfoo/v1-simple-cli.json", 8, 0, 0, True),
        ("inspect/lamps.eval", 6, 4, 2, False),
        ("inspect/log_streaming.eval", 3, 1, 0, True),
        ("inspect/popularity.eval", 8, 2, 0, True),
        ("inspect/popularity-cancelled.json", 2, 1, 0, False),
        ("ctrf/ctrf-report.json", 5, 2, 3, True),
        ("ctrf/comprehensive.json", 2, 1, 0, True),
        ("ctrf/with-retries.json", 2, 0, 0, True),
    ],
)
def test_real_totals_come_out_of_the_api_once(
    shared_floor, command, file, passed, failed, skipped, complete
):
    flags = ("--repo", file, "--url", shared_floor.url, "--json")
    for _ in range(2):
        [said] = command("import", file.partition("/")[0], DATA / file, *flags).json["runs"]
        [run] = shared_floor.get("runs", repo=file)["runs"]
        found = run["passed"], run["failed"], said["skipped"], run["complete"]
        assert found == (passed, failed, skipped, complete)
    assert shared_floor.get("health")["conflicts_total"] == 0


def row(name, provider="a", **more):
    test = {"description": name, "vars": more.pop("vars", {}), "metadata": more.pop("meta", {})}
    return {"success": True, "provider": {"id": provider}, "testCase": test} | more


def test_promptfoo_gives_a_run_for_each_provider_from_json_or_lines(tmp_path):
    rows = [
        row("set", meta={"tool": "lamp_set"}, latencyMs=7, response={"cached": True}),
        row("each", vars={"n": 1}, success=False, error="wrong", response={"output": "x"}),
        row("each", vars={"n": 2}, latencyMs=9),
        row("set", "b"),
        row("old", "b", success=False, error="500", response={"error": "500"}),
        row("set", "down", success=False, failureReason=2),
    ]
    (lines := tmp_path / "out.jsonl").write_text("\r\n".join(map(json.dumps, rows)), "utf-16")
    a, b = runs = read("promptfoo", lines)
    assert runs == read("promptfoo", tmp_path / "out.json", {"results": {"results": rows}})
    assert [(r.tool, r.case_id, bool(r.failure), r.latency_ms) for r in a.results] == [
        ("promptfoo", 'each | {"n": 1}', True, None),
        ("promptfoo", 'each | {"n": 2}', False, 9),
        ("lamp_set", "set", False, None),
    ]
    assert (a.missing, b.missing, len(b.results)) == (0, 1, 1)
    assert a.notes == ["down gave only errors or unchecked answers, and has no run"]
    assert [run.model for run in read("promptfoo", lines, model="b")] == ["b"]
    with pytest.raises(BadInput, match="--model down has no result here; these have: b"):
        read("promptfoo", tmp_path / "two.json", rows[3:], "down")


@pytest.mark.parametrize(
    ("values", "outcomes"),
    [
        *(([value], ["pass"]) for value in ("C", 1, 1.0, True, {"a": "C", "b": 1})),
        *(([value], ["fail"]) for value in ("I", "P", "N", 0.9, False, {"a": 1, "b": 0}, [], 7)),
        (["C", "I"], ["fail"]),
        (["C", float("nan")], []),
        ([], []),
    ],
)
def test_an_inspect_sample_passes_only_with_full_marks(tmp_path, values, outcomes):
    scores = {f"s{n}": {"value": value} for n, value in enumerate(values)}
    other = {"id": "z", "scores": {"s": {"value": "C"}}}
    samples = [{"id": 1, "epoch": 2, "scores": scores, "metadata": {"tool": "t"}}, other]
    [run] = read("inspect", tmp_path / "log.json", HEADER | {"samples": samples})
    *made, _ = events(run, "run", "2026-01-01T00:00Z")
    assert [(e["outcome"], e["trial"], e["tool"]) for e in made] == [(o, 2, "t") for o in outcomes]
    assert run.missing == 1 - len(outcomes)


def test_model_picks_among_the_logs_of_a_folder(tmp_path):
    samples = [{"id": 1, "scores": {"s": {"value": "C"}}}]
    for model in "ab":
        log = HEADER | {"eval": {"task": model, "model": model}, "samples": samples}
        (tmp_path / f"{model}.json").write_text(json.dumps(log))
    assert [(run.name, run.model) for run in read("inspect", tmp_path, model="b")] == [("b", "b")]


def test_an_inspect_run_that_was_killed_is_incomplete(tmp_path):
    sample = json.dumps({"id": 1, "scores": {"s": {"value": "C"}}})
    members = {
        "_journal/start.json": json.dumps({"eval": HEADER["eval"]}),
        "samples/1.json": sample,
    }
    [run] = read("inspect", archive(tmp_path / "log.eval", members))
    assert (len(run.results), run.missing) == (1, 1)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (" " * 2**24 + "{}", "16,777,216 bytes at most"),
        ("[" * 200 + "]" * 200, "nested more than 128"),
        ("[" * 100_000, "nested more than 128"),
        ("{", "not valid JSON"),
        ("{}", "missing required field `id`"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_member_of_an_archive_is_named(tmp_path, sample, message):
    members = {"header.json": json.dumps(HEADER), "samples/1.json": sample}
    with pytest.raises(BadInput, match=message):
        read("inspect", archive(tmp_path / "log.eval", members))


@given(st.data())
def test_a_damaged_archive_is_read_or_refused(tmp_path_factory, data):
    sample = json.dumps({"id": 1, "scores": {"s": {"value": "C"}}})
    members = {"header.json": json.dumps(HEADER), "samples/1.json": sample}
    path = archive(tmp_path_factory.getbasetemp() / "damaged.eval", members)
    raw = bytearray(path.read_bytes())
    raw[data.draw(st.integers(0, len(raw) - 1))] = data.draw(st.integers(0, 255))
    path.write_bytes(raw)
    try:
        [run] = read("inspect", path)
    except BadInput:
        return
    assert [result.failure for result in run.results] == [None]


@given(st.text(), st.none() | st.text() | st.lists(st.text()), st.none() | st.floats())
def test_any_ctrf_test_gives_a_valid_event(tmp_path_factory, name, suite, number):
    test = {"name": name, "status": "failed", "suite": suite, "duration": number, "start": number}
    report = {"results": {"tests": [test], "summary": {"tests": 1, "failed": 2}}}
    [run] = read("ctrf", tmp_path_factory.getbasetemp() / "ctrf.json", report, "m")
    [made] = events(run, "run", "2026-01-01T00:00Z")
    assert parse_event(json.dumps(made).encode()).event.run_planned == 2  # A failure is not listed.


@pytest.mark.parametrize("form", ["promptfoo", "inspect", "ctrf"])
@pytest.mark.parametrize("content", [{}, [], {"results": 1}, {"results": {"tests": []}}, HEADER])
def test_a_file_with_no_result_is_an_error(tmp_path, form, content):
    with pytest.raises(BadInput, match=r"other\.json: "):
        read(form, tmp_path / "other.json", content)
