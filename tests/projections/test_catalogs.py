"""Which tools a repo has, when its jobs each send a catalog."""

import pytest

from tests.projections.conftest import DAY, TEN, at


@pytest.fixture
def tools(shared_floor, repo):
    return lambda: {tool["tool"] for tool in shared_floor.get("milestone", repo=repo)["tools"]}


def test_a_second_jobs_catalog_hides_no_failure_of_the_first(shared_floor, send, catalog, repo):
    send("hard", 0, "a", job="hard")
    catalog("notes.create", job="hard")
    send("easy", 1, TEN, job="easy", tool="easy")
    catalog("easy", job="easy")
    milestone = shared_floor.get("milestone", repo=repo)
    states = {tool["tool"]: tool["state"] for tool in milestone["tools"]}
    assert states == {"notes.create": "failing", "easy": "callable"}
    assert set(shared_floor.get(f"catalog/{repo}")["tools"]) == states.keys()


@pytest.mark.parametrize("job", ["hard", None], ids=["old", "none"])
def test_a_tool_stays_while_it_fails_in_a_job_with_no_catalog(send, catalog, tools, failing, job):
    if job:
        catalog("notes.create", job=job, commit_time=at(-20 * DAY))
    send("hard", 0, "a", job=job)
    catalog("easy", job="easy", commit_time=at(1))
    assert (tools(), failing()) == ({"notes.create", "easy"}, ["a"])


def test_a_catalog_replaces_its_own_jobs_and_with_no_job_all(catalog, tools):
    catalog("a", job="unit")
    catalog("b", job="e2e")
    catalog("c", job="unit")
    assert tools() == {"b", "c"}
    catalog("d")
    assert tools() == {"d"}


def test_an_older_commits_catalog_never_replaces_a_newer_ones(catalog, tools):
    catalog("new", job="unit", commit_time=at(1))
    catalog("old", job="unit", commit_time=at(0))
    catalog("older", commit_time=at(-1))
    assert tools() == {"new", "older"}


def test_a_catalog_that_is_14_days_behind_drops_out(catalog, tools):
    catalog("retired", job="retired", commit_time=at(-14 * DAY))
    catalog("live", job="live", commit_time=at(-1))
    assert tools() == {"retired", "live"}
    catalog("live", job="live", commit_time=at(0))
    assert tools() == {"live"}
