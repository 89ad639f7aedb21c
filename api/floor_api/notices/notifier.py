"""Tells one receiver when notices open and close, once, however many processes share it."""

import asyncio
from contextlib import suppress
from hashlib import blake2b

import structlog

from floor_api.health import Monitor
from floor_api.notices.board import Board
from floor_api.notices.sending import Changes, Message, Receiver
from floor_projections.rules.notices import Notice
from floor_store.database import Database, DatabaseAway
from floor_store.receivers import Standing, claim, note_told

_SETTLE_SECONDS = 3  # What happens in this time shares a message.
_LAST_SECONDS = 10

log = structlog.get_logger()


class Notifier:
    """`database` is a pool of one, whose session holds the lock on the receiver.

    While the database is away, the process that held the lock last goes on, to say just that.
    """

    def __init__(
        self, url: str, number: int, database: Database, board: Board, monitor: Monitor
    ) -> None:
        self._receiver = Receiver(url, number)
        self._key = int.from_bytes(blake2b(ascii(url).encode(), digest_size=8).digest()) >> 1
        self._database, self._board, self._monitor = database, board, monitor
        self._standing = Standing(is_ours=False, told={}, is_failing=False)
        self._unsaved: Changes = {}

    async def run(self, every: float) -> None:
        while True:
            try:
                await self._tell(min(every, _SETTLE_SECONDS))
            except Exception as error:  # Its words could quote the URL.
                log.error("notifying failed", to=self._receiver.name, error=type(error).__name__)
            await asyncio.sleep(every)

    async def _tell(self, settle: float) -> None:
        await self._sync()
        if not self._standing.is_ours:
            return
        if any(await self._news()):
            await asyncio.sleep(settle)
            await self._sync()
        messages = await asyncio.to_thread(self._receiver.messages, *await self._news())
        if not messages and self._standing.is_ours:
            await self._sync(is_failing=False)
        for message in messages:
            if not self._standing.is_ours:
                return
            sending = asyncio.create_task(self._send(message))
            try:
                if not await asyncio.shield(sending):
                    return
            finally:  # A server that stops must still note what it sent, or the next repeats it.
                await asyncio.wait([sending], timeout=_LAST_SECONDS)

    async def _send(self, message: Message) -> bool:
        if is_sent := await asyncio.to_thread(self._receiver.send, message):
            self._unsaved |= message.changes
        else:
            log.warning("a message was not delivered", to=self._receiver.name)
        await self._sync(is_failing=not is_sent)
        return is_sent

    async def _news(self) -> tuple[list[Notice], dict[str, str]]:
        look = await self._board.look()
        told = {k: v for k, v in (self._standing.told | self._unsaved).items() if v is not None}
        current = {each.id: each for each in look.notices}

        def may_change(notice: str) -> bool:
            if notice.startswith("degraded"):  # A new process takes two minutes to open it again.
                return notice in current or look.health.status == "ok"
            return look.is_current

        opened = [each for key, each in current.items() if key not in told and may_change(key)]
        return opened, {key: told[key] for key in told if key not in current and may_change(key)}

    async def _sync(self, is_failing: bool | None = None) -> None:
        """Saves what has changed, and finds out whose turn it is."""
        is_news = is_failing not in (None, self._standing.is_failing)
        if is_news:
            self._standing = self._standing._replace(is_failing=bool(is_failing))
        with suppress(DatabaseAway):
            async with self._database.connection(5) as connection:
                if self._unsaved or is_news:
                    await note_told(connection, self._key, self._unsaved, self._standing.is_failing)
                self._standing = await claim(connection, self._key)
                self._unsaved = {}
        self._monitor.undelivered[self._receiver.name] = self._standing.is_failing
