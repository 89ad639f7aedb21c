"""The routes that record a person's decision: a catalog, a retraction or a redaction."""

from typing import Any

from aiohttp import web
from msgspec import UNSET, Struct, UnsetType

from floor_api.http.replies import encode, json_reply
from floor_api.http.route import Call, Route
from floor_contract.errors import Refused
from floor_contract.event import Label, Name
from floor_contract.event_parsing import stored_event
from floor_contract.json.shapes import shown
from floor_contract.records.catalog import CATALOG_KIND, Catalog, CatalogTool
from floor_contract.records.parsing import parse_record
from floor_contract.records.record import Reason, new_record
from floor_contract.records.redaction import REDACTION_KIND, Redaction
from floor_contract.records.retraction import RESTORATION_KIND, RETRACTION_KIND, Retraction
from floor_projections.views.catalog import CatalogQuery
from floor_projections.views.log import EventQuery, event
from floor_projections.views.runs import read_run
from floor_store import redaction
from floor_store.deliveries import Verdict

_REDACTIONS_AT_ONCE = 1_000


class Recorded(Struct):
    status: Verdict
    record_id: str


async def record(
    call: Call[Any], kind: str, body: Struct, record_id: str | None = None
) -> tuple[Recorded, int]:
    """Appends a record, and gives the reply and its status."""
    made = new_record(kind, body, record_id)
    verdicts = await call.services.gateway.take([parse_record(encode(made))], [])
    return Recorded(verdicts[0], made["record_id"]), await call.services.status_of(verdicts)


class CatalogBody(Struct, forbid_unknown_fields=True):
    """`repo` and `recorded_at` are ignored, so that what GET gave can be put back."""

    tools: list[Name | CatalogTool]
    branch: Name | UnsetType | None = UNSET
    job: Label | None = None
    commit_time: str | None = None
    repo: str | None = None
    recorded_at: str | None = None


async def put_catalog(call: Call[CatalogQuery]) -> web.Response:
    """Sets the tools of one job, or with no job all the repo's tools and its main branch."""
    repo = call.query.repo
    call.grant.require(repo)
    body = await call.body(CatalogBody)
    branch = body.branch if body.job else body.branch or None
    catalog = Catalog(repo, body.tools, branch, body.job, body.commit_time)
    return json_reply(*await record(call, CATALOG_KIND, catalog))


class RunPath(Struct):
    run_id: Name


class RestoreBody(Struct, kw_only=True):
    """A run id that spans repos needs `repo` or `all_repos`."""

    reason: Reason | None = None
    repo: Name | None = None
    all_repos: bool = False


class RetractBody(RestoreBody, kw_only=True):
    reason: Reason


async def retract(call: Call[RunPath]) -> web.Response:
    """Takes a run, with whatever of it arrives later, out of every rollup and insight view."""
    return await _decide_run(call, RETRACTION_KIND, await call.body(RetractBody))


async def restore(call: Call[RunPath]) -> web.Response:
    """Undoes a retraction."""
    return await _decide_run(call, RESTORATION_KIND, await call.body(RestoreBody))


async def _decide_run(call: Call[RunPath], kind: str, body: RestoreBody) -> web.Response:
    run_id, repo = call.query.run_id, body.repo
    if repo and body.all_repos:
        raise Refused("invalid", "give repo or all_repos, not both", "all_repos")
    if repo or body.all_repos:
        call.grant.require(repo)
    slices = await call.services.reader.read(lambda c: read_run(c, run_id, repo))
    repos = sorted({each.repo for each in slices})
    if not body.all_repos:
        if len(repos) > 1:
            names = ", ".join(map(shown, repos[:10]))
            message = f"run {shown(run_id)} spans {names}; give repo, or all_repos: true"
            raise Refused("invalid", message, "repo")
        repo = repos[0]
        call.grant.require(repo)
    return json_reply(*await record(call, kind, Retraction(run_id, repo, body.reason)))


class RedactBody(Struct):
    """`case` extends it to all results so far that have the event's repo, tool and case_id."""

    reason: Reason
    case: bool = False


class Redacted(Recorded):
    redacted: int  # How many results it covers, with those that were redacted before.


async def redact(call: Call[EventQuery]) -> web.Response:
    """Erases the free text of an event, or of all its case's results, for good."""
    body, services = await call.body(RedactBody), call.services
    if body.case:
        await services.catch_up()  # A result that waits on the bus has been accepted too.
    async with services.reader.snapshot() as connection:
        logged = await event(connection, call.query)
        named, identity = stored_event(bytes(logged.event)), bytes.fromhex(logged.record_id)
        call.grant.require(named.repo)
        results = await redaction.of_case(connection, named) if body.case else {identity}
        others = sorted(results - {identity} - await redaction.among(connection, list(results)))
    # Each has a record of its own, so that a copy of the log erases the same ones in any order.
    # The named event is last: should this break off, it does not yet look done.
    for start in range(0, len(others), _REDACTIONS_AT_ONCE):
        some = others[start : start + _REDACTIONS_AT_ONCE]
        await _redact_all(call, [Redaction(each.hex(), body.reason) for each in some])
    [made] = await _redact_all(call, [Redaction(logged.record_id, body.reason)])
    return json_reply(Redacted("stored", made, len(results)), await services.status_of(["stored"]))


async def _redact_all(call: Call[Any], redactions: list[Redaction]) -> list[str]:
    made = [new_record(REDACTION_KIND, each) for each in redactions]
    verdicts = await call.services.gateway.take([parse_record(encode(each)) for each in made], [])
    if "queued" in verdicts:
        raise Refused("unavailable", "the log refused a redaction, so text is left; see `health`")
    return [each["record_id"] for each in made]


ROUTES = [
    Route("PUT", "catalog/{repo}", put_catalog, CatalogQuery, CatalogBody, Recorded),
    Route("POST", "runs/{run_id}/retract", retract, RunPath, RetractBody, Recorded),
    Route("POST", "runs/{run_id}/restore", restore, RunPath, RestoreBody, Recorded),
    Route("POST", "events/{position}/redact", redact, EventQuery, RedactBody, Redacted),
]
