"""The emitter for asyncio: the same one, with every wait moved off the event loop."""

import os
from asyncio import to_thread
from collections.abc import Callable
from typing import Self

from floor_emitter.emitter import Emitter, log_warning
from floor_emitter.lines import Sendable
from floor_emitter.receipt import Receipt


class AsyncEmitter:
    """Like `Emitter`, with the same options. Cancelling a call does not cancel its delivery."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        batch_size: int = 1_000,
        flush_after: float | None = 2.0,
        retries: int = 4,
        timeout: float = 30.0,
        spool_dir: str | os.PathLike[str] | None = None,
        dry_run: bool = False,
        warn: Callable[[str], None] = log_warning,
    ) -> None:
        self._emitter = Emitter(
            url,
            token,
            batch_size=batch_size,
            flush_after=flush_after,
            retries=retries,
            timeout=timeout,
            spool_dir=spool_dir,
            dry_run=dry_run,
            warn=warn,
        )

    @property
    def url(self) -> str:
        return self._emitter.url

    async def emit(self, event: Sendable, *, origin: str | None = None) -> None:
        await to_thread(self._emitter.emit, event, origin=origin)

    async def flush(self) -> Receipt:
        return await to_thread(self._emitter.flush)

    async def close(self) -> Receipt:
        return await to_thread(self._emitter.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
