from contextlib import ExitStack

import pytest

from tests.guard.runtime import Runtime
from tests.support.guard import guarding


@pytest.fixture(scope="module")
def runtime():
    with Runtime() as server:
        yield server


@pytest.fixture(scope="module")
def guard(runtime, launch, tmp_path_factory):
    with guarding(runtime.url, tmp_path_factory.mktemp("guard"), launch=launch) as process:
        yield process


@pytest.fixture
def start_guard(runtime, launch, tmp_path):
    with ExitStack() as stack:

        def start(*flags, endpoint=f"{runtime.url}/v1", **options):
            started = guarding(endpoint, tmp_path, *flags, launch=launch, **options)
            return stack.enter_context(started)

        yield start


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
