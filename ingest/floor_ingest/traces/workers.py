"""Judges exports in other processes, so that no span or schema can hold up the server."""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from floor_contract.errors import Refused
from floor_ingest.traces.findings import Findings

_WORKERS = 2  # One slow export then holds up no other.


class Workers:
    """None starts before an export needs it."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def judge(self, body: bytes, is_json: bool) -> Findings:
        context = multiprocessing.get_context("spawn")
        pool = self._pool = self._pool or ProcessPoolExecutor(_WORKERS, context, _start)
        try:
            return await asyncio.wrap_future(pool.submit(_judge, body, is_json))
        except BrokenExecutor:
            self._pool = None if self._pool is pool else self._pool
            raise Refused("unavailable", "a worker ended; send this again") from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


def _start() -> None:
    """A worker leaves signals to the server, and ends with it even after a `kill -9`."""

    def end_with_the_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=end_with_the_server, daemon=True).start()
    os.nice(5)


def _judge(body: bytes, is_json: bool) -> Findings:
    from floor_ingest.traces.judging import judge  # The server itself never loads its libraries.

    return judge(body, is_json)
