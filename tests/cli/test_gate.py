"""`gate`, as a job runs it."""

import pytest

from tests.support.events import event


@pytest.fixture
def gate(shared_floor, cli):
    return lambda run, *flags: cli("gate", "--run", run, "--url", shared_floor.url, *flags)


def test_a_fail_with_nothing_to_compare_passes_only_with_allow_new(shared_floor, gate):
    shared_floor.send([event(repo="new", run_id="old-model", branch="main")])
    shared_floor.send([event(repo="new", run_id="next", branch="pr", model="m", outcome="fail")])
    done = gate("next")
    assert (done.returncode, "--allow-new" in done.stdout) == (1, True)
    done = gate("next", "--allow-new")
    assert (done.returncode, "nothing was compared" in done.stdout) == (0, True)


def test_a_case_that_expects_something_else_is_listed_and_needs_leave(shared_floor, gate):
    case = {"repo": "edited", "case_id": "loosened"}
    shared_floor.send([event(**case, run_id="exact", expect_hash="the arguments")])
    shared_floor.send([event(**case, run_id="loose", expect_hash="anything", branch="pr")])
    for flags, status in (((), 1), (("--allow-removed",), 0), (("--markdown",), 1)):
        done = gate("loose", *flags)
        assert done.returncode == status
        assert (
            "loosened" in done.stdout.partition("Expecting something else than in the base (1)")[2]
        )
