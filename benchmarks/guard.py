"""What `granite-floor guard` adds to a call, with every call reported to a real floor."""

import asyncio
import json
import time
from contextlib import closing
from http.client import HTTPConnection
from statistics import median

from benchmarks.figures import Figure
from benchmarks.rig import appended, rig
from tests.support.guard import function, guarding
from tests.support.scripted_model import ScriptedModel, call

TOOLS, CALLS = 25, 300
BUDGET_MS = 5

_PROPERTIES = {
    "id": {"type": "integer", "description": "The job's number, as its list shows it."},
    "status": {"enum": ["open", "done"], "description": "What the job is to become."},
    "due": {"type": "string", "format": "date", "description": "The day by which it must be done."},
}
_OFFER = [function(f"jobs_step{number}", ["id"], **_PROPERTIES) for number in range(TOOLS)]


def run(rounds):
    for kind, job in (("a well-formed call", 7), ("a call that it repairs", "7")):
        direct, guarded = _medians(job, CALLS * rounds)
        work = f"`guard`: {kind} among {TOOLS} tools"
        yield Figure(work, "a direct request", guarded, direct, "ms")
        yield Figure(
            f"{work}, time added", "its budget", guarded - direct, BUDGET_MS, "ms", None, 1
        )


def _medians(job, calls):
    """The two ways take turns, so that a slow spell of the machine hits both."""
    model = ScriptedModel(lambda asked: call(asked.prompt, id=job, status="done", due="2027-06-01"))
    with (
        rig() as servers,
        servers.floor() as floor,
        model,
        guarding(model.url, servers.folder, "--url", floor.url) as guard,
    ):
        taken = [(_ms(model.url, n, job), _ms(guard.url, n, 7)) for n in range(calls)]
        asyncio.run(appended(floor, calls))
    return map(median, zip(*taken, strict=True))


def _ms(url, number, expected):
    messages = [{"role": "user", "content": f"jobs_step{number % TOOLS}"}]
    body = json.dumps({"model": "scripted", "messages": messages, "tools": _OFFER}).encode()
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        started = time.perf_counter()
        connection.request("POST", "/v1/chat/completions", body)
        reply = connection.getresponse().read()
        seconds = time.perf_counter() - started
    [made] = json.loads(reply)["choices"][0]["message"]["tool_calls"]
    assert json.loads(made["function"]["arguments"])["id"] == expected
    return seconds * 1_000
