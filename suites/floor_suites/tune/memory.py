"""Asks a model nothing twice, even across starts, and keeps to a budget of requests."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
from cachelib import FileSystemCache
from cachelib.serializers import JSONSerializer

from floor_suites.files.writing import writing_to
from floor_suites.runtimes import Message, Reply, Runtime

FOLDER = ".granite-test-cache"


class OutOfBudget(Exception):
    pass


class _Cache(FileSystemCache):
    # The folder may come with a repo, so nothing in it is ever unpickled.
    serializer: Any = JSONSerializer()


class Memory:
    """A remembered reply counts against `budget` too, so a second start ends as the first would.

    Weights with no digest may change unseen. Their replies are kept only to resume a search, in a
    folder that goes when the run ends, and never for the final test.
    """

    def __init__(self, folder: Path) -> None:
        self.budget: int | None = None
        self.used: set[str] = set()
        self.is_searching = True
        self._folder = folder
        self._unfinished: set[Path] = set()
        self._unkept: dict[str, Reply] = {}
        with writing_to(folder):
            folder.mkdir(exist_ok=True)
            (folder / ".gitignore").write_text("*\n")

    def chat_of(self, runtime: Runtime, **sampling: Any) -> Callable[..., Reply]:
        digest = runtime.weights_digest()
        # Known weights are the same on any port, and a file is served on a new one each time.
        model = _hash(
            digest or runtime.endpoint, runtime.model, runtime.version(), runtime.template()
        )
        path = self._folder / ("replies" if digest else f"unfinished-{model[:16]}")
        if not digest:
            self._unfinished.add(path)
        with writing_to(path):
            kept = _Cache(str(path), threshold=0, default_timeout=0)  # No limit, and no expiry.

        def chat(messages: list[Message], **options: Any) -> Reply:
            key = _hash(model, messages, sampling | options)
            if key not in self.used and len(self.used) == self.budget:
                raise OutOfBudget
            self.used.add(key)
            with suppress(msgspec.ValidationError):  # There is none, or it is damaged.
                return self._unkept.get(key) or msgspec.convert(kept.get(key), Reply)
            reply = runtime.chat(messages, **sampling | options)
            if not ((digest or self.is_searching) and kept.set(key, asdict(reply))):
                self._unkept[key] = reply
            return reply

        return chat

    def finish(self) -> None:
        for path in self._unfinished:
            with writing_to(path), suppress(FileNotFoundError):
                shutil.rmtree(path)


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=asdict).encode()).hexdigest()
