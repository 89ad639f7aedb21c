from contextlib import AsyncExitStack

import pytest

from tests.faults.rig import busy_rig
from tests.support.programs import Postgres


@pytest.fixture(scope="package")
def doomed_postgres(tmp_path_factory):
    """Apart from the one that other tests share, since these kill it."""
    with Postgres(tmp_path_factory.mktemp("doomed")) as server:
        yield server


@pytest.fixture
async def start_rig(tmp_path, doomed_postgres, launch):
    async with AsyncExitStack() as stack:

        async def start(roles, *arguments, env=None):
            rig = busy_rig(tmp_path, doomed_postgres, roles, *arguments, env=env, launch=launch)
            return await stack.enter_async_context(rig)

        yield start
