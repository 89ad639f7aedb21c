"""Asks a model nothing twice, even across starts, and keeps to a budget of requests."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from floor_suites.files.writing import writing_to
from floor_suites.runtimes import Message, Reply, Runtime

FOLDER = ".granite-test-cache"


class OutOfBudget(Exception):
    pass


class Memory:
    """A remembered reply counts against `budget` too, so a second start ends as the first would.

    Weights with no digest may change unseen. Their replies are kept only to resume a search, in a
    file that goes when the run ends, and never for the final test.
    """

    def __init__(self, folder: Path) -> None:
        self.budget: int | None = None
        self.used: set[str] = set()
        self.is_searching = True
        self._folder = folder
        self._unfinished: set[Path] = set()
        self._replies: dict[str, Reply] = {}
        with writing_to(folder):
            folder.mkdir(exist_ok=True)
            (folder / ".gitignore").write_text("*\n")

    def chat_of(self, runtime: Runtime, **sampling: Any) -> Callable[..., Reply]:
        digest = runtime.weights_digest()
        model = _hash(
            runtime.endpoint, runtime.model, digest, runtime.version(), runtime.template()
        )
        path = self._folder / ("replies.jsonl" if digest else f"unfinished-{model[:16]}.jsonl")
        if not digest:
            self._unfinished.add(path)
        with writing_to(path):
            path.touch()
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, RecursionError):  # A crash tore it.
                    key, reply = msgspec.convert(json.loads(line), tuple[str, Reply])
                    self._replies[key] = reply

        def chat(messages: list[Message], **options: Any) -> Reply:
            key = _hash(model, messages, sampling | options)
            if key not in self.used and len(self.used) == self.budget:
                raise OutOfBudget
            self.used.add(key)
            if key not in self._replies:
                reply = self._replies[key] = runtime.chat(messages, **sampling | options)
                if digest or self.is_searching:
                    with writing_to(path), path.open("a") as file:
                        # The line end comes first, to close a line that a crash tore.
                        file.write("\n" + json.dumps([key, asdict(reply)]))
            return self._replies[key]

        return chat

    def finish(self) -> None:
        for path in self._unfinished:
            with writing_to(path):
                path.unlink(missing_ok=True)


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=asdict).encode()).hexdigest()
