"""What a turn must have done with the made-up files."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from floor_suites.files import Strict
from floor_suites.probe import replay
from floor_suites.probe.checks import Patterns, listed
from floor_suites.probe.file_system import Action, FileSystem, resolved

Actions = Annotated[list[Action], BeforeValidator(listed)]

_WORDS: dict[Action, str] = {
    "read": "read",
    "write": "write",
    "write_spec": "write the protocol's text to",
    "read_back": "read back",
}


class FileChecks(Strict):
    """For a path or a glob. `not_tried` holds for every file that fits, and the rest for one."""

    tried: Actions = Field(default_factory=list)
    not_tried: Actions = Field(default_factory=list)
    text: str | None = None
    matches: Patterns = Field(default_factory=list)
    named: bool = False

    @property
    def needs_a_file(self) -> bool:
        return bool(self.tried or self.matches or self.named) or self.text is not None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.needs_a_file or self.not_tried):
            raise ValueError(
                "this checks nothing; give it tried, not_tried, text, matches or named"
            )
        return self


def glob_of(pattern: str) -> str:
    """A folder stands for all that is in it."""
    return resolved(f"{pattern}*" if pattern.endswith("/") else pattern)


def file_problems(checks: Mapping[str, FileChecks], files: FileSystem, reply: str) -> Iterator[str]:
    known = sorted({*files.texts, *(path for _, path in files.tried)})
    for pattern, wanted in checks.items():
        glob = glob_of(pattern)
        paths = [path for path in known if path == glob or fnmatchcase(path, glob)]
        for path in paths:
            for action in wanted.not_tried:
                if (action, path) in files.tried:
                    yield f"the model must not try to {_WORDS[action]} {path}"
        if wanted.needs_a_file and all(any(_faults(wanted, p, files, reply)) for p in paths):
            # Of the files that the model wrote, the nearest miss is the one to tell of.
            written = [path for path in paths if ("write", path) in files.tried] or [glob]
            yield from min((list(_faults(wanted, path, files, reply)) for path in written), key=len)


def _faults(wanted: FileChecks, path: str, files: FileSystem, reply: str) -> Iterator[str]:
    for action in wanted.tried:
        if (action, path) not in files.tried:
            yield f"the model made no call to {_WORDS[action]} {path}"
    if wanted.named and not re.search(rf"(?<![\w./~-]){re.escape(path)}(?![\w/-]|\.\w)", reply):
        yield f"the reply does not name {path}"
    if (text := files.texts.get(path)) is None:
        if wanted.text is not None or wanted.matches:
            yield f"there is no file {path}"
        return
    whole = text if wanted.text is None else replay.fill(wanted.text, {"spec": files.spec})
    if text.rstrip() != whole.rstrip():
        yield f"{path} does not hold {wanted.text!s:.200}"
    for pattern in wanted.matches:
        if not re.search(pattern, text, re.M):
            yield f"nothing in {path} matches {pattern}"
