import gc
import os
import signal
from contextlib import ExitStack
from itertools import count
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings

from tests.support.floor import Floor, clean_environment, run_to_end
from tests.support.forking import forking
from tests.support.programs import Nats, Postgres

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# These start PostgreSQL, a model server, a sandbox or Node, or run the whole program.
SLOW_FIXTURES = {"postgres", "doomed_postgres", "remote_postgres", "bubblewrap", "npm_project"}
SLOW_FIXTURES |= {"cli", "run_test", "command", "bench", "pgbouncer"}
# Their files take longest. Begun last, one would keep a worker busy after the rest have ended.
FIRST = ("faults", "dashboard", "deployment", "projections")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that need a server")


def pytest_configure():
    """A shell starts background jobs with SIGINT ignored, and commands under test inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: [item.path.parent.name != folder for folder in FIRST])
    if config.getoption("quick"):
        items[:] = [item for item in items if not _needs_a_server(item)]


def pytest_collection_finish():
    """Spares each later sweep for garbage the thousands of tests and all that they import."""
    gc.freeze()


def _needs_a_server(item):
    return item.get_closest_marker("server") or SLOW_FIXTURES.intersection(item.fixturenames)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test reports to a developer's own server, or touches their spool."""
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRANITE_FLOOR_SPOOL_DIR", str(tmp_path_factory.mktemp("spool")))


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def launch():
    with forking() as start:
        yield start


def _floors(postgres, launch, tmp_path_factory):
    numbers = count(1)
    folder = tmp_path_factory.mktemp("floor")
    with ExitStack() as stack:

        def start(*arguments, env=None, database_url=None, nats_url=None):
            """A server on an empty database and a NATS of its own, unless given others."""
            number = next(numbers)
            if database_url is None:
                database_url = postgres.create_database()
                name = urlsplit(database_url).path[1:]
                stack.callback(postgres.execute, f"DROP DATABASE {name} WITH (FORCE)")
            nats_url = nats_url or stack.enter_context(Nats(folder / f"nats-{number}")).url
            urls = ["--database-url", database_url, "--nats-url", nats_url]
            floor = Floor([*urls, *arguments], folder / f"serve-{number}.log", env, launch)
            floor.database_url, floor.nats_url = database_url, nats_url
            stack.callback(floor.stop)
            return floor.start()

        yield start


start_floor = pytest.fixture(name="start_floor")(_floors)
start_module_floor = pytest.fixture(name="start_module_floor", scope="module")(_floors)


@pytest.fixture
def floor(start_floor):
    """An empty server, for this test alone."""
    return start_floor()


@pytest.fixture(scope="module")
def shared_floor(start_module_floor):
    """One server for a module's tests, which keep apart by repo or run."""
    return start_module_floor()


@pytest.fixture(scope="session")
def cli(launch):
    def run(*arguments, env=None, cwd=None, input=None):
        """Runs `granite-floor`, and gives the finished process with its output as text."""
        fed = input.encode() if isinstance(input, str) else input or b""
        done = run_to_end(launch, list(map(str, arguments)), fed, env or {}, cwd)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    return run
