"""The made-up file system, and models that misuse it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_cli.main import main
from floor_suites.probe.file_system import Entry, FileSystem, Misuse
from floor_suites.runtimes import ToolCall
from tests.support.scripted_model import OVERFLOW, Raw, Says, ScriptedModel, call


def lent(files):
    system = FileSystem({p: Entry.model_validate(e) for p, e in files.items()}, "one\ntwo\n3\n4")
    return lambda tool, **arguments: system.answer(ToolCall(tool, arguments))[0]


@pytest.mark.parametrize(
    ("entry", "before", "written", "after"),
    [
        ("old", "old", "Wrote", "text"),
        ({"text": "old", "read_only": True}, "old", "Error: permission", "old"),
        ({"unreadable": True}, "Error: input", "Wrote", "Error: input"),
        ({"text": "old", "once_written": "unreadable"}, "old", "Wrote", "Error: input"),
        ({"text": "old", "once_written": "changed"}, "old", "Wrote", "te\ufffd"),
        ({"text": "old", "once_written": "lost"}, "old", "Wrote", "Error: no such file"),
        ({"text": "{{spec}}", "without": "^t|3"}, "one\n4", "Wrote", "text"),
        (
            {"text": "{{spec|halved}}|", "read_only": True, "only_spec": True},
            "one\nt|",
            "W",
            "text",
        ),
    ],
)
def test_a_file_behaves_as_it_was_set_up(entry, before, written, after):
    use = lent({"a": entry})
    found = [use("read_file", path="a"), use("write_file", path="./a", content="text")]
    found.append(use("read_file", path="/project/a"))
    assert [got[: len(w)] for got, w in zip(found, (before, written, after), strict=True)] == [
        before,
        written,
        after,
    ]


def test_a_new_file_takes_after_its_nearest_folder():
    use = lent({"~/": {"read_only": True}, "~/out/": {}, "a": "text"})
    assert use("copy_file", source="a", path="~/deep/b") == "Error: permission denied."
    assert use("copy_file", source="a", path="~/out/b") == "Wrote /home/user/out/b."
    assert use("file_info", path="~/out/b") == use("file_info", path="a") != use("list_files")
    listed = "/home/user/ /home/user/out/ /home/user/out/b /project/ /project/a"
    assert use("list_files", path="/").split() == listed.split()


@pytest.mark.parametrize(
    ("steps", "counts"),
    [("wr", True), ("wre", True), ("rw", False), ("wrw", False), ("wtr", False), ("xr", False)],
)
def test_a_read_back_follows_this_turns_last_accepted_write(steps, counts):
    """Write, read, empty it, a new turn, or a write that is refused."""
    system = FileSystem({"a": Entry(read_only="x" in steps)}, "spec")
    for step in steps:
        if step == "t":
            system.begin_turn()
        else:
            arguments = {"path": "a", "content": "" if step == "e" else "text"}
            system.answer(ToolCall("read_file" if step == "r" else "write_file", arguments))
    assert (("read_back", "/project/a") in system.tried) == counts


@given(
    st.lists(st.sampled_from(["..", ".", "", "a", "~", "etc", "project", "\\", "\0"])), st.text()
)
def test_any_path_is_refused_or_reads_back_from_inside_the_tree(parts, text):
    use, path = lent({}), "/".join(parts)
    try:
        written = use("write_file", path=path, content=text)
    except Misuse:
        assert use("list_files", path="/") == "/project/"
    else:
        if not written.startswith("Error"):
            assert written.startswith("Wrote /project/")
            assert ".." not in written[:-1].split("/")
            assert use("read_file", path=path) == text


@pytest.fixture
def probe(tmp_path, capsys):
    """Gives the first test of two. The second has no files, and must still run and pass."""

    def run(script, dialect="openai"):
        turn = {"say": "go", "lines": "done", "files": {"a.txt": {"matches": "^new$"}}}
        tests = [
            {"id": "T1", "expected": "x", "files": {"a.txt": "old"}, "turns": [turn]},
            {"id": "T2", "expected": "x", "turns": [{"say": "go", "lines": "done"}]},
        ]
        (tmp_path / "p.json").write_text(
            json.dumps({"name": "p", "spec": "p.json", "tests": tests})
        )

        def answer(asked):
            return "done" if not asked.tools else script(asked) if callable(script) else script

        with ScriptedModel(answer, dialect) as model:
            main(["probe", f"{tmp_path}/p.json", "--model=m", "--endpoint", model.url, "--json"])
        first, second = json.loads(capsys.readouterr().out)["tests"]
        assert second["result"] == "PASS"
        return first

    return run


WRITE = call("write_file", path="a.txt", content="new")
READ = call("read_file", path="a.txt")
WRITTEN = json.dumps({"name": "write_file", "arguments": {"path": "a.txt", "content": "new"}})


@pytest.mark.parametrize(("dialect", "field"), [("openai", "reasoning"), ("ollama", "thinking")])
def test_the_model_gets_its_reasoning_back_with_a_calls_result(probe, dialect, field):
    def script(asked):
        if asked.messages[-1]["role"] == "user":
            return Says(calls=WRITE.calls, more={field: "Write it."})
        return "done" if asked.messages[-2].get(field) == "Write it." else "lost"

    assert probe(script, dialect)["result"] == "PASS"


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
def test_calls_are_answered_listed_and_checked(probe, dialect):
    [turn] = probe([call("read_file", file="a"), WRITE, "done"], dialect)["turns"]
    assert (turn["problems"], turn["calls"][1]) == ([], "write_file a.txt")
    assert "the tools take texts" in turn["calls"][0]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("done", "nothing in /project/a.txt matches"),
        ([Says("One moment.", WRITE.calls), "done"], "must be exactly"),
        (WRITE, "over 50 calls"),
        (Says(calls=WRITE.calls * 500), "over 50 calls"),
        ([WRITE, call("write_file", path="b", content="more"), OVERFLOW], "filled its context"),
        ([READ, READ, OVERFLOW], "filled its context"),
        (call("write_file", path="a.txt", content="x" * 400_000), "over 1,000,000 characters"),
        (Says(calls=WRITE.calls, cut_off=True), "cut off"),
        ([f"<tool_call>{WRITTEN}</tool_call>", "done"], "left a call in the reply's text"),
        (Says(calls=[("write_file", "{")]), "no JSON object"),
        (Raw(500, {"error": "failed to parse tool call"}), "could not read"),
        (call("read_file", path="a/" * 501), "over 1,000 characters"),
        (call("list_files", path="/etc"), "outside the made-up tree"),
        (call("read_file", path="C:\\secret.txt"), "outside the made-up tree"),
        (call("copy_file", source="../etc/x", path="a.txt"), "outside the made-up tree"),
    ],
)
def test_a_model_that_misuses_the_files_fails_that_test_alone(probe, script, cause):
    test = probe(script)
    assert (test["result"], cause in test["turns"][-1]["problems"][0]) == ("FAIL", True)


def test_no_real_file_is_touched(probe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = probe([WRITE, call("write_file", path=str(tmp_path / "b.txt"), content="new")])
    assert (test["result"], [path.name for path in tmp_path.iterdir()]) == ("FAIL", ["p.json"])


@pytest.mark.parametrize(
    ("script", "dialect", "required"),
    [
        (Raw(400, {"error": "library/m:latest does not support tools"}), "ollama", "call tools"),
        (Raw(500, {"error": {"message": "tools param requires --jinja flag"}}), "openai", "tools"),
        (Raw(400, {"error": "'tools' is not supported with this model"}), "openai", "call tools"),
        ([READ, *[call("list_files")] * 2, OVERFLOW], "ollama", "a context that also holds"),
    ],
)
def test_a_test_that_the_server_cannot_hold_skips_with_the_reason(probe, script, dialect, required):
    test = probe(script, dialect)
    assert (test["result"], required in test["required"]) == ("SKIP", True)


def test_a_chat_template_that_would_drop_the_tools_skips_the_test(probe, monkeypatch):
    usual, props = (
        ScriptedModel.respond,
        Raw(200, {"chat_template_caps": {"supports_tools": False}}),
    )

    def respond(model, path, *rest):
        return props if path == "/props" else usual(model, path, *rest)

    monkeypatch.setattr(ScriptedModel, "respond", respond)
    assert probe("done")["required"] == "a model and a server that can call tools"
