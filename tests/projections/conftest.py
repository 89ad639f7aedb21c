import pytest

from floor_contract.times import MINUTE, format_time, now
from tests.support.events import event

START = now() - 600 * MINUTE
DAY = 24 * 60
TEN = "ABCDEFGHIJ"
PR = {"branch": "pr", "commit": "proposed"}
ONE, TWO = {"commit": "1"}, {"commit": "2"}
LISTS = {"regressed", "flaky", "excused", "fixed", "new_failing", "removed", "changed"}


def at(minute):
    return format_time(START + minute * MINUTE)


@pytest.fixture
def repo(request):
    """The tests share a floor, and keep apart by repo."""
    return request.node.name


@pytest.fixture
def send(shared_floor, repo):
    """Sends a run with one case for each letter: a capital passes and a small one fails.

    A field that is a function is given the case's id.
    """

    def run(run_id, minute, cases, **fields):
        fields = {"run_id": run_id, "repo": repo, "timestamp": at(minute)} | fields
        shared_floor.send(
            event(
                case_id=case.lower(),
                outcome="pass" if case.isupper() else "fail",
                trial=cases[: index + 1].lower().count(case.lower()),
                **{k: v(case.lower()) if callable(v) else v for k, v in fields.items()},
            )
            for index, case in enumerate(cases)
        )

    return run


@pytest.fixture
def judge(shared_floor, repo):
    """Gives the verdict, with its first part's fields beside its own and cases as their ids.

    `why` is all its reasons as one text, less the repo's name, which may hold any word.
    """

    def ask(run, **params):
        params = {name: value for name, value in ({"repo": repo} | params).items() if value}
        verdict = shared_floor.get("gate", run=run, **params)
        assert verdict["pass"] == (not verdict["reasons"])
        part = next(iter(verdict["parts"]), {})
        for name in part.keys() & LISTS:
            part[name] = "".join(sorted(case["case_id"] for case in part[name]))
        return part | verdict | {"why": " ".join(verdict["reasons"]).replace(repo, "")}

    return ask


@pytest.fixture
def retract(shared_floor, repo):
    def post(run_id):
        body = {"reason": "broken", "repo": repo}
        assert shared_floor.post(f"runs/{run_id}/retract", body).status == 200

    return post


@pytest.fixture
def catalog(shared_floor, repo):
    def put(*tools, **fields):
        reply = shared_floor.request("PUT", f"catalog/{repo}", {"tools": tools} | fields)
        assert reply.status == 200, reply.body

    return put


@pytest.fixture
def tool(shared_floor, repo):
    def read(**params):
        tools = shared_floor.get("milestone", repo=repo, tool="notes.create", **params)["tools"]
        return tools[0]["state"], tools[0]["proven"], tools[0]["cases_needed"]

    return read


@pytest.fixture
def failing(shared_floor, repo):
    return lambda: [row["case_id"] for row in shared_floor.get("failures", repo=repo)["failures"]]
