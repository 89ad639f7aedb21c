"""Evaluates a TypeScript or JavaScript config in the user's Node, and returns it as plain data."""

import hashlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import platformdirs

from floor_contract.errors import BadInput, Unreachable
from floor_suites.files import read_text
from floor_suites.reporting import Tell

SCRIPT_SUFFIXES = (".ts", ".mts", ".js", ".mjs", ".cjs")

_NODE_FILES = Path(__file__).with_name("node")
_PATIENCE_SECONDS = 120


def evaluate(path: Path, tell: Tell) -> Any:
    source = read_text(path)
    if not source.strip():
        raise BadInput(f"{path}: the file is empty")
    node = shutil.which("node")
    if node is None:
        raise BadInput(
            f"{path}: reading it takes Node.js 20 or later, and there is no node on PATH"
        )
    lock = (_NODE_FILES / "package-lock.json").read_bytes()
    cache = platformdirs.user_cache_path("granite-floor")
    packages = cache / f"node-{hashlib.sha256(lock).hexdigest()[:12]}"
    answer = _ask_node(node, path, source, packages)
    if "needs" in answer:
        tell(f"fetching {answer['needs']} from npm into {packages}, once")
        _install(packages, answer["needs"], path)
        answer = _ask_node(node, path, source, packages)
    if "config" not in answer:
        line = f":{answer['line']}" if answer.get("line") else ""
        problem = answer.get("error") or f"{packages} is damaged; delete it and try again"
        raise BadInput(f"{path}{line}: {problem}")
    return answer["config"]


def _ask_node(node: str, path: Path, source: str, packages: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        # The answer comes in a file, since a config may print what it likes.
        answer = Path(scratch, "answer.json")
        try:
            done = subprocess.run(
                [node, _NODE_FILES / "evaluate.mjs", path.resolve(), packages, answer],
                input=source.encode(),
                cwd=path.parent,
                capture_output=True,
                timeout=_PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise BadInput(f"{path}: it was still running after {_PATIENCE_SECONDS} s") from None
        if not answer.exists():
            said = done.stderr.decode(errors="replace").strip()[-500:]
            raise BadInput(
                f"{path}: node ended with status {done.returncode} before the config was "
                f"exported\n{said}".strip()
            )
        found: dict[str, Any] = json.loads(answer.read_bytes())
        return found


def _install(packages: Path, needed: str, path: Path) -> None:
    """Puts the pinned packages in the user's cache, whole or not at all."""
    try:
        packages.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=packages.parent) as scratch:
            staged = shutil.copytree(_NODE_FILES, Path(scratch, "node"))
            command = [shutil.which("npm") or "npm", "ci", "--ignore-scripts", "--no-audit"]
            subprocess.run(command, cwd=staged, capture_output=True, check=True, timeout=600)
            staged.rename(packages)
    except (OSError, subprocess.SubprocessError) as error:
        if packages.exists():  # Another run got there first.
            return
        said = getattr(error, "stderr", None)
        reason = " ".join(said.decode(errors="replace").split())[:300] if said else error
        raise Unreachable(
            f"{path}: reading it takes the npm package {needed}, which could not be fetched "
            f"({reason}); add it to the project with: npm install --save-dev {needed}"
        ) from None
