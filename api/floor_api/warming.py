"""Works out the overview's views ahead of their reader.

Views remember each repo's part. Without this, the first reader after a night of CI would wait for
the parts of every repo at once.
"""

import asyncio
import time

import structlog

from floor_api.reader import Reader
from floor_api.settings import Settings
from floor_contract.times import now
from floor_projections.engine.follower import Follower
from floor_projections.views.milestone import MilestoneQuery, milestone
from floor_projections.views.notices import notices
from floor_projections.views.queries import Filters
from floor_projections.views.rollups import models
from floor_store.database import Connection

log = structlog.get_logger()

_QUIET_SECONDS = 2
_BUSY_SECONDS = 60  # How long a log that is never quiet can put it off.


async def keep_warm(reader: Reader, follower: Follower, settings: Settings) -> None:
    async def overview(connection: Connection) -> None:
        await milestone(connection, MilestoneQuery(), settings.floor_model, now())
        await notices(connection, settings.floor_model, settings.silent_days, now())
        await models(connection, Filters())

    warmed, busy_since = 0, time.monotonic()
    while True:
        head = follower.head
        await asyncio.sleep(_QUIET_SECONDS)
        if follower.head == warmed:
            busy_since = time.monotonic()
        elif follower.head == head or time.monotonic() - busy_since > _BUSY_SECONDS:
            warmed = follower.head
            try:
                await reader.read(overview)
            except Exception as error:  # A reader who meets it too will be told.
                log.debug("the overview was not worked out ahead", error=str(error))
            busy_since = time.monotonic()
