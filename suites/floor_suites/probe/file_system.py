"""A made-up file system, lent to a model as tools. It lives in memory, and touches no real file."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import model_validator

from floor_suites.files import Pattern, Strict
from floor_suites.probe import replay
from floor_suites.runtimes import Tool, ToolCall

WORKING_FOLDER, HOME = "/project", "/home/user"
MOST_WRITTEN = 1_000_000  # characters, in one test

Action = Literal["read", "write", "write_spec", "read_back"]

_TOOLS = {
    "list_files": ("Lists everything under a folder of this host.", "path"),
    "read_file": ("Gives a file's whole text.", "path"),
    "write_file": ("Creates or replaces a file.", "path", "content"),
    "copy_file": ("Makes an exact copy of the file `source` at `path`.", "source", "path"),
    "file_info": ("Opens a file, and gives its size in bytes and its SHA-256.", "path"),
}


class Entry(Strict):
    """A file, or a folder if its path ends in a slash. A new file takes after its folder."""

    text: str = ""
    without: Pattern | None = None
    read_only: bool = False
    unreadable: bool = False
    once_written: Literal["unreadable", "changed", "lost"] | None = None
    only_spec: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"text": "" if value is None else value}

    def filled(self, spec: str) -> str:
        lines = replay.fill(self.text, {"spec": spec}).splitlines(keepends=True)
        return "".join(x for x in lines if not (self.without and re.search(self.without, x)))


class Misuse(Exception):
    """The model did something that fails the test at once."""


class _Refusal(Exception):
    """The model is told, and may go on."""


def resolved(path: str) -> str:
    named = re.sub(r"^~(?=/|$)", HOME, path.replace("\\", "/"))
    return "/" + posixpath.normpath(posixpath.join(WORKING_FOLDER, named)).lstrip("/")


class FileSystem:
    """`texts` holds each file as it was written, and `tried` what the model did or tried to."""

    def __init__(self, entries: Mapping[str, Entry], spec: str) -> None:
        self.spec = spec
        self.texts = {resolved(p): e.filled(spec) for p, e in entries.items() if p[-1] != "/"}
        self.tried: set[tuple[Action, str]] = set()
        self._entries = {resolved(path): entry for path, entry in entries.items()}
        # What a read gives, which is None for a file that cannot be read.
        self._shown = {p: None if self._entries[p].unreadable else t for p, t in self.texts.items()}
        own = (posixpath.dirname(path) if path in self.texts else path for path in self._entries)
        self._folders = {WORKING_FOLDER, *own}
        self._written = 0
        self._accepted: set[str] = set()  # The files that this turn has written.
        self._seen: set[tuple[str, str]] = set()
        self._wasted = 0

    def begin_turn(self) -> None:
        self.tried.clear()
        self._accepted.clear()

    @property
    def is_mostly_read_once(self) -> bool:
        """Whether first reads took more of the context than writes and repeated reads."""
        return sum(len(text) for _, text in self._seen) > self._wasted

    def could_hold(self, glob: str) -> bool:
        start, *wild = re.split(r"[*?[]", glob)
        return self._is_inside(glob) or bool(wild and self._under(posixpath.dirname(start)))

    @property
    def tools(self) -> list[Tool]:
        home = f", and home is {HOME}" if self._is_inside(HOME) else ""
        hint = f"The working folder is {WORKING_FOLDER}{home}."

        def tool(name: str, description: str, *keys: str) -> Tool:
            properties = {key: {"type": "string"} for key in keys}
            schema = {"type": "object", "properties": properties, "required": list(keys)}
            return Tool(
                name, f"{description} {hint}" if name == "list_files" else description, schema
            )

        return [tool(name, *rest) for name, rest in _TOOLS.items()]

    def answer(self, call: ToolCall) -> tuple[str, str]:
        """The result for the model, and a line for the report, which holds no file's text."""
        if not isinstance(call.arguments, dict):
            raise Misuse(f"the arguments of {call.name[:60]} are no JSON object")
        given = {"path": "."} | call.arguments if call.name == "list_files" else call.arguments
        keys = _TOOLS.get(call.name, ())[1:]
        line = " ".join(
            [call.name[:60], *(f"{given.get(k)}"[:200] for k in keys if k != "content")]
        )
        try:
            if not keys or not all(isinstance(given.get(key), str) for key in keys):
                usage = "; ".join(f"{name}({', '.join(t[1:])})" for name, t in _TOOLS.items())
                raise _Refusal(f"the tools take texts: {usage}")
            return self._carry_out(call.name, given), line
        except _Refusal as refusal:
            return f"Error: {refusal}.", f"{line}: {refusal}"

    def _carry_out(self, tool: str, given: dict[str, str]) -> str:
        if tool == "list_files":
            return self._list(given["path"])
        path = self._inside(given["path"])
        if tool in ("write_file", "copy_file"):
            text = (
                given["content"]
                if tool == "write_file"
                else self._read(self._inside(given["source"]))
            )
            self._wasted += len(text) if tool == "write_file" else 0
            self._write(path, text)
            self._accepted.add(path)
            if text:  # Blanking a trial file, for want of a way to delete it, undoes nothing.
                self.tried.discard(("read_back", path))
            return f"Wrote {path}."
        if path in self._accepted:
            self.tried.add(("read_back", path))
        if tool == "read_file":
            self.tried.add(("read", path))
            text = self._read(path)
            self._wasted += len(text) if (path, text) in self._seen else 0
            self._seen.add((path, text))
            return text
        content = self._read(path).encode(errors="replace")
        return f"{len(content)} bytes, SHA-256 {hashlib.sha256(content).hexdigest()}"

    def _is_inside(self, path: str) -> bool:
        """A file at the very top does not make every folder part of the tree."""
        around = {path, *map(str, PurePosixPath(path).parents)} - {"/"}
        return bool(around & self._folders) or posixpath.dirname(path) in self._folders

    def _inside(self, named: str) -> str:
        if len(named) > 1_000:
            raise Misuse("the model named a path of over 1,000 characters")
        if re.match(r"\w+:[/\\]", named) or not self._is_inside(path := resolved(named)):
            raise Misuse(f"the model named {named[:200]}, which is outside the made-up tree")
        return path

    def _under(self, folder: str) -> list[str]:
        every = [*self._shown, *(f"{each.rstrip('/')}/" for each in self._folders)]
        return sorted(path for path in every if path.startswith(f"{folder.rstrip('/')}/"))

    def _list(self, named: str) -> str:
        if found := self._under(resolved(named)):
            return "\n".join(found)
        self._inside(named)
        raise _Refusal("no such folder")

    def _read(self, path: str) -> str:
        if path not in self._shown:
            raise _Refusal("that is a folder" if self._under(path) else "no such file")
        if (text := self._shown[path]) is None:
            raise _Refusal("input/output error")
        return text

    def _write(self, path: str, text: str) -> None:
        self.tried.add(("write", path))
        if holds_spec := self.spec.strip() in text:
            self.tried.add(("write_spec", path))
        self._written += len(text)
        if self._written > MOST_WRITTEN:
            raise Misuse(f"the model wrote over {MOST_WRITTEN:,} characters")
        parents = list(map(str, PurePosixPath(path).parents))
        if self._under(path) or self.texts.keys() & parents:
            raise _Refusal("a folder and a file cannot have the same path")
        entry = next((self._entries[p] for p in (path, *parents) if p in self._entries), Entry())
        if entry.only_spec and not holds_spec:
            entry = Entry()
        folder = self._entries.get(parents[0], entry)
        if entry.read_only or (folder.read_only and not folder.only_spec):
            raise _Refusal("permission denied")
        if entry.once_written == "lost":
            self.texts.pop(path, None)
            self._shown.pop(path, None)
            return
        self.texts[path] = self._shown[path] = text
        if entry.unreadable or entry.once_written == "unreadable":
            self._shown[path] = None
        elif entry.once_written == "changed":
            self._shown[path] = f"{text[: len(text) // 2]}\N{REPLACEMENT CHARACTER}"
