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
    """A remembered reply counts against `budget` too, so a second start ends as the first would."""

    def __init__(self, folder: Path) -> None:
        self.budget: int | None = None
        self.used: set[str] = set()
        self._file = folder / "replies.jsonl"
        self._replies: dict[str, Reply] = {}
        with writing_to(folder):
            folder.mkdir(exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
            self._file.touch()
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, RecursionError):  # A crash tore it.
                    key, reply = msgspec.convert(json.loads(line), tuple[str, Reply])
                    self._replies[key] = reply

    def chat_of(self, runtime: Runtime, **sampling: Any) -> Callable[..., Reply]:
        model = runtime.endpoint, runtime.model, runtime.weights_digest(), runtime.version()

        def chat(messages: list[Message], **options: Any) -> Reply:
            request = json.dumps([model, messages, sampling | options], default=asdict)
            key = hashlib.sha256(request.encode()).hexdigest()
            if key not in self.used and len(self.used) == self.budget:
                raise OutOfBudget
            self.used.add(key)
            if key not in self._replies:
                reply = self._replies[key] = runtime.chat(messages, **sampling | options)
                with writing_to(self._file), self._file.open("a") as file:
                    # The line end comes first, to close a line that a crash tore.
                    file.write("\n" + json.dumps([key, asdict(reply)]))
            return self._replies[key]

        return chat
