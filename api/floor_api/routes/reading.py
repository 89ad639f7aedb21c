"""The routes that answer with a view."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from aiohttp import web
from msgspec import Struct

from floor_api.http.replies import LAG, tagged_reply
from floor_api.http.route import Call, Route, answer, described, view
from floor_api.reader import EVERY_REPO
from floor_api.routes.badge import draw_badge
from floor_contract.errors import Refused
from floor_contract.times import MINUTE, now
from floor_projections.rules.gate import GateQuery
from floor_projections.views import (
    cases,
    catalog,
    compare,
    failures,
    log,
    repos,
    rollups,
    runs,
)
from floor_projections.views.diagnoses import count_diagnoses, diagnoses
from floor_projections.views.gate import Outdated, gate
from floor_projections.views.gated_runs import GatedRunsQuery, gated_runs
from floor_projections.views.milestone import HistoryQuery, MilestoneQuery, history, milestone
from floor_projections.views.milestone_tools import milestone_tools
from floor_projections.views.numbered import numbered
from floor_projections.views.persona_gaps import persona_gaps
from floor_projections.views.real_use import real_use
from floor_projections.views.trend import trend
from floor_store.database import Connection

_ViewOfNow = Callable[..., Awaitable[Struct]]


async def _answer_as_of_now(call: Call[Any], read: _ViewOfNow) -> web.Response:
    """For a view in which time passes. Its answer is remembered for the minute at most."""
    at, model = now(), call.services.floor_model
    return await answer(call, lambda c: read(c, call.query, model, at), at // MINUTE)


def _view_of_now(path: str, read: _ViewOfNow) -> Route:
    return described(path, lambda call: _answer_as_of_now(call, read), read)


async def get_history(call: Call[HistoryQuery]) -> web.Response:
    call.query.deadline = call.query.deadline or call.services.deadline
    return await _answer_as_of_now(call, history)


async def judge(call: Call[GateQuery]) -> web.Response:
    of_facts = call.query.min_milestone is None and call.query.min_proven is None
    return await _answer_as_the_gate(call, gate, of_facts)


async def judge_runs(call: Call[GatedRunsQuery]) -> web.Response:
    return await _answer_as_the_gate(call, gated_runs, of_facts=True)


async def _answer_as_the_gate(call: Call[Any], judging: _ViewOfNow, of_facts: bool) -> web.Response:
    """Only from views that hold every result that was sent before."""
    bus_is_away, at = not await call.services.catch_up(), now()
    read = partial(judging, query=call.query, now=at, bus_is_away=bus_is_away)
    while True:
        try:
            reply = await answer(call, read, at // MINUTE, bus_is_away, of_facts=of_facts)
            is_behind = LAG in reply.headers
        except Outdated as outdated:
            if not (is_behind := bool((await call.services.reader.catch_up(str(outdated)))[1])):
                continue
        if is_behind:
            raise Refused("unavailable", "the floor's views are behind the results it has taken")
        return reply


async def badge(call: Call[MilestoneQuery]) -> web.Response:
    """The milestone's two shares, for a README."""
    at = now()

    async def drawn(connection: Connection) -> bytes:
        found = await milestone(connection, call.query, call.services.floor_model, at)
        return draw_badge(found)

    key, repo = (call.request.raw_path, at // MINUTE), call.query.repo or EVERY_REPO
    tagged = await call.services.reader.answer(key, drawn, repo)
    return tagged_reply(call.request, tagged, "image/svg+xml")


ROUTES = [
    view("tools", numbered(rollups.tools, "tools_summary")),
    view("host-tools", numbered(rollups.host_tools, "host_tools")),
    view("runs", runs.runs, of_facts=True),
    view("runs/{run_id}", runs.run, of_facts=True),
    view("events/{position}", log.event, of_facts=True),
    view("rejects", log.rejects, of_facts=True),
    view("catalog/{repo}", catalog.catalog, of_facts=True),
    _view_of_now("milestone", milestone),
    _view_of_now("milestone/tools", numbered(milestone_tools, "tools")),
    described("milestone/history", get_history, history),
    view("repos", numbered(repos.repos, "repos")),
    view("names", repos.names),
    view("failures", numbered(failures.failures, "failures", failures.count_failures)),
    view("failures/tags", failures.tags),
    view("confusions", failures.confusions),
    _view_of_now("diagnoses", numbered(diagnoses, "diagnoses", count_diagnoses)),
    view("flaky", numbered(cases.flaky, "flaky")),
    view("cases", numbered(cases.cases, "cases")),
    view("persona-gaps", numbered(persona_gaps, "gaps")),
    _view_of_now("real-use", numbered(real_use, "tools")),
    view("tool-count", numbered(rollups.tool_count, "points")),
    view("chunks", numbered(rollups.chunks, "chunks")),
    view("models", numbered(rollups.models, "models")),
    view("trend", numbered(trend, "points")),
    view("compare", compare.compare, of_facts=True),
    described("gate", judge, gate),
    described("gate/runs", judge_runs, gated_runs),
    Route("GET", "badge.svg", badge, MilestoneQuery, media_type="image/svg+xml", badge=True),
]
