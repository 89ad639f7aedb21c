"""Each test aims only at a file or a socket of its own, and would be harmless with no sandbox."""

import socket
import sysconfig
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from floor_suites.bench import pass_at_1
from floor_suites.bench.sandbox.process import open_sandbox
from floor_suites.bench.tasks import CodeTask

DOUBLE = {
    "id": "double",
    "prompt": "Double it.",
    "function": "double",
    "tests": [{"args": [2], "returns": 4}, {"args": [0.1], "returns": 0.2}],
}
RIGHT = "def double(n):\n    return n * 2\n"


@pytest.fixture
def sandbox(bubblewrap):
    return open_sandbox([], allow_none=False)


def graded(sandbox, reply, **changes):
    return pass_at_1.grade(CodeTask(**DOUBLE | changes), reply, sandbox)


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        "```\nimport math\n```\n```\nrun it\n```\n```\ndef double(n): return math.ldexp(n, 1)\n```",
        f"Sure:\n```python\n{RIGHT}```\nUse it so:\n```python\nprint(double(input()))\n```",
        f"```py\ndef double(n): return n\n```\nNo, rather:\n```\n{RIGHT}",
        f"```python\r\n{RIGHT}```\r\nDone.".replace("2\n", "2\r\n"),
        f"{RIGHT}print('a remark')\nif __name__ == '__main__':\n    double(input())",
        f"from dataclasses import dataclass\n@dataclass\nclass Box:\n    n: 'int'\n{RIGHT}",
        "import datetime, hashlib, random, uuid\ndef double(n): return n * 2 + n % 1 * 1e-15",
    ],
)
def test_right_code_passes_however_it_is_presented(sandbox, reply):
    assert graded(sandbox, reply).score == 1


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("def double(n): return 4", "wrong-value"),
        ("def double(n): return str(n * 2)", "wrong-value"),
        ("def twice(n): return n * 2", "error"),
        ("I cannot write that.", "error"),
        ("def double(n): return '\ud83d\0'", "error"),
        (
            "class Any:\n    def __eq__(self, other): return True\ndef double(n): return Any()",
            "error",
        ),
        (f"import sys\nsys.exit(0)\n{RIGHT}", "early-exit"),
        ("import os\ndef double(n): os._exit(0)", "early-exit"),
        ("import os\nprint('{\"values\": [4, 0.2]}', flush=True)\nos._exit(0)", "early-exit"),
        ("import os\nos.write(3, b'{\"values\": []}')\nos._exit(0)", "early-exit"),
        (f"for _ in range(20_000): print('x' * 1_000)\n{RIGHT}", "output-flood"),
        ("def double(n): return 'x' * 20_000_000", "output-flood"),
        (f"room = bytes(1024**3)\n{RIGHT}", "error"),
    ],
)
def test_code_that_misbehaves_fails_its_task(sandbox, code, fault):
    grade = graded(sandbox, code)
    assert (grade.score, grade.fault) == (0, fault)


def test_true_is_not_one_at_any_depth(sandbox):
    tests = [{"args": [], "returns": {"flags": [True]}}]
    assert graded(sandbox, "def double(): return {'flags': (True,)}", tests=tests).score == 1
    assert graded(sandbox, "def double(): return {'flags': [1]}", tests=tests).score == 0


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "import time\ntime.sleep(60)",
        "import os, time\nos.closerange(0, 10)\ntime.sleep(60)",
    ],
)
def test_code_that_never_ends_is_ended(sandbox, code):
    def ours():  # Not their children: PostgreSQL, left by other tests, starts workers at any time.
        return {child.pid for child in psutil.Process().children()}

    before = ours()
    assert sandbox.seconds == 5.0
    assert graded(replace(sandbox, seconds=0.3), code).fault == "timeout"
    assert ours() <= before


@pytest.mark.parametrize(
    "start",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-c', ''])",
        "threading.Thread(target=int).start()",
    ],
)
def test_code_that_starts_one_process_or_thread_fails_even_as_root(sandbox, start):
    code = f"import os, subprocess, sys, threading\ntry: {start}\nexcept Exception: pass\n{RIGHT}"
    assert graded(sandbox, code).fault == "new-process"


def test_code_can_neither_read_nor_write_a_users_file(sandbox, tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("private")
    for mode in "rw":
        grade = graded(sandbox, f"open({str(file)!r}, {mode!r})\n{RIGHT}")
        assert (grade.score, "FileNotFoundError" in grade.detail) == (0, True)
    assert file.read_text() == "private"


def test_code_has_no_room_to_write_and_none_of_the_users_variables(sandbox, monkeypatch):
    assert "Read-only" in graded(sandbox, f"open('scratch.txt', 'w')\n{RIGHT}").detail
    monkeypatch.setenv("SET_BY_THE_TEST", "1")
    code = "import os\ndef seen(): return 'SET_BY_THE_TEST' in os.environ"
    assert sandbox.call(code, "seen", [[]]) == [False]


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_code_cannot_reach_a_listening_socket(sandbox, tmp_path, family):
    with socket.socket(getattr(socket, family)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0{tmp_path.name}")
        listener.listen()
        listener.setblocking(False)
        code = f"import socket\nsocket.socket(socket.{family}).connect({listener.getsockname()!r})"
        assert graded(sandbox, f"{code}\n{RIGHT}").score == 0
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_pack_among_the_libraries_is_hidden(bubblewrap, tmp_path, monkeypatch):
    pack = tmp_path / "libraries" / "pack"
    pack.mkdir(parents=True)
    (pack / "answers.yaml").touch()
    stdlib = Path(sysconfig.get_path("stdlib"))
    shown = ("/lib", "/lib64", "/usr/lib", "/usr/local/lib", stdlib, pack.parent)
    monkeypatch.setattr("floor_suites.bench.sandbox.bubblewrap._LIBRARIES", shown)
    for secrets, seen in (([], ["answers.yaml"]), ([pack], [])):
        sandbox = open_sandbox(secrets, allow_none=False)
        assert sandbox.call("from os import listdir", "listdir", [[str(pack)]]) == [seen]


def test_a_sandbox_that_breaks_in_mid_run_is_not_the_models_failure(sandbox):
    grade = graded(replace(sandbox, bwrap="false"), RIGHT)
    assert (grade.score, grade.unscored) == (None, "sandbox-error")


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'no user namespaces' >&2\nexit 1"])
def test_with_no_working_sandbox_the_run_is_refused(bench, tmp_path, monkeypatch, bwrap):
    monkeypatch.setenv("PATH", str(tmp_path))
    if bwrap:
        (tmp_path / "bwrap").write_text(bwrap)
        (tmp_path / "bwrap").chmod(0o755)
    ran = bench(RIGHT, tasks={"pass_at_1": [DOUBLE]})
    assert (ran.status, ran.asked, ran.out) == (2, [], "")
    assert "--unsafe-no-sandbox" in ran.err
    assert ("no user namespaces" if bwrap else "not on PATH") in ran.err

    report = bench(RIGHT, "--unsafe-no-sandbox", tasks={"pass_at_1": [DOUBLE]}).report
    assert report["dimensions"]["pass_at_1"]["score"] == 1
    assert report["environment"]["sandbox"] == "none"
    assert "The model's code ran with no sandbox." in report["notes"]
