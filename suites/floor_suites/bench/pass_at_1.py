"""Code: does the model's function pass every hidden test?"""

import ast
import json
import math
import re

from floor_suites.bench.fences import fenced
from floor_suites.bench.grade import PASSED, Grade, failed
from floor_suites.bench.sandbox.process import Sandbox, SandboxFailed
from floor_suites.bench.tasks import CodeTask


def prompt(task: CodeTask) -> str:
    return (
        f"Write the Python function {task.function}.\n\n{task.prompt.strip()}\n\n"
        "Use the standard library only, and no files, network, threads or processes. "
        "Reply with one code block and no examples."
    )


def grade(task: CodeTask, reply: str, sandbox: Sandbox) -> Grade:
    calls = [test.args for test in task.tests]
    try:
        values = sandbox.call(_code_in(reply, task.function), task.function, calls)
    except SandboxFailed as problem:
        return Grade(unscored="sandbox-error", detail=str(problem))
    if isinstance(values, Grade):
        return values
    if len(values) != len(calls):
        return failed("early-exit", f"gave {len(values)} values for {len(calls)} tests")
    for number, (test, value) in enumerate(zip(task.tests, values, strict=True), 1):
        if not _same(test.returns, value):
            wanted = json.dumps(test.returns)
            return failed("wrong-value", f"test {number}: wanted {wanted}; got {_shown(value)}")
    return PASSED


def _code_in(reply: str, function: str) -> str:
    """The last block that defines the function, since a model may correct itself.

    Earlier blocks come with it if they only import and define.
    """
    blocks = fenced(reply)
    defining = [n for n, block in enumerate(blocks) if re.search(rf"\bdef {function}\b", block)]
    last = defining[-1] if defining else 0
    earlier = [block for n, block in enumerate(blocks[:last]) if n not in defining]
    return "\n".join([*filter(_only_defines, earlier), blocks[last]])


def _only_defines(code: str) -> bool:
    kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return all(isinstance(statement, kinds) for statement in statements)


def _same(wanted: object, got: object) -> bool:
    """`2` is `2.0`, and floats may differ by rounding, but `True` is not `1`."""
    match wanted, got:
        case (bool(), _) | (_, bool()):
            return wanted is got
        case list(), list():
            return len(wanted) == len(got) and all(map(_same, wanted, got))
        case dict(), dict():
            return wanted.keys() == got.keys() and all(_same(wanted[k], got[k]) for k in wanted)
        case float(), float():
            return math.isclose(wanted, got, rel_tol=1e-9, abs_tol=1e-12)
    return wanted == got


def _shown(value: object) -> str:
    try:
        return json.dumps(value)[:200]
    except RecursionError:
        return "a value nested too deeply to show"
