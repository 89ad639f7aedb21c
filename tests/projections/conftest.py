import pytest

from floor_contract.times import MINUTE, format_time, now
from tests.support.events import event

START = now() - 600 * MINUTE


@pytest.fixture
def repo(request):
    """The tests share a floor, and keep apart by repo."""
    return request.node.name


@pytest.fixture
def send(shared_floor, repo):
    """Sends a run with one case for each letter: a capital passes and a small one fails."""

    def run(run_id, minute, cases, **fields):
        time = format_time(START + minute * MINUTE)
        fields = {"run_id": run_id, "repo": repo, "timestamp": time} | fields
        shared_floor.send(
            event(
                case_id=case.lower(),
                outcome="pass" if case.isupper() else "fail",
                trial=cases[: index + 1].lower().count(case.lower()),
                **fields,
            )
            for index, case in enumerate(cases)
        )

    return run
