"""Gathers what the gate's rules need to judge a run."""

from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from floor_contract.errors import Refused
from floor_contract.event_parsing import ParsedEvent, stored_event
from floor_contract.records.parsing import parse_record
from floor_projections.folds.histories import histories
from floor_projections.items import key_of
from floor_projections.rules.baselines import ByCase, Changes, Pair, compare, compare_stand_in
from floor_projections.rules.cases import WINDOW, flakiness
from floor_projections.rules.gate import (
    Facts,
    GateQuery,
    GateVerdict,
    Part,
    faults,
    listed,
    remarks,
    verdict,
)
from floor_projections.rules.runs import Slice
from floor_projections.views.milestone import MilestoneQuery, milestone
from floor_projections.views.precedents import MainLine, outcomes_of
from floor_projections.views.runs import find_run, widest_scope
from floor_store.database import Connection
from floor_store.read import read_at
from floor_store.rejects import conflicting_events


class Outdated(Exception):
    """The results of this repo are being given new places. Ask again once they have them."""


class _Job(NamedTuple):
    """One job of the run that is judged, under one repo and model."""

    head: Slice
    scope: str
    line: MainLine
    cases: ByCase
    peers: list[Slice]
    had: ByCase  # The peers' cases.
    is_known: bool  # The peers are its own job's.


async def gate(
    connection: Connection, query: GateQuery, now: int, bus_is_away: bool
) -> GateVerdict:
    """Whether a run may be merged. It answers 503 while the views are behind."""
    if query.base == query.run:
        message = "base is the run itself, which nothing can regress from; name another"
        raise Refused("invalid", message, "base")
    slices = await find_run(connection, query.run, query.repo)
    if bus_is_away and not (slices and all(run.due and run.finished for run in slices)):
        raise Refused("unavailable", "NATS cannot be reached, and may hold more of this run")
    await _require_every_record(connection, {run.repo for run in slices})
    place = f" in {query.repo}" if query.repo else ""
    said = [] if slices else [f"the floor knows no run {query.run}{place}; were its results sent?"]
    parts, remarked = [], []
    for repo, of_repo in _grouped(slices, "repo"):
        if of_repo[0].retracted:
            said.append(f"{repo}: the run is retracted; restore it, or run it again")
            continue
        for job, its in _grouped(of_repo, "job"):
            if not its[0].finished:
                said.append(
                    f"{repo}{f', {job}' * bool(job)}: the run is incomplete: "
                    f"{sum(run.total for run in its)} of {its[0].due} arrived; run all of it again"
                )
        for model, its in _grouped(of_repo, "model"):
            if query.model in (None, model):
                part, found, facts = await _part(connection, query, its, now)
                found.jobs_not_run -= {run.job for run in of_repo}
                parts.append(part)
                said += faults(part, found, facts, query)
                remarked.append(list(remarks(part, found)))
    return verdict(query, parts, said, remarked)


async def _require_every_record(connection: Connection, repos: set[str]) -> None:
    """A record of these repos that the views lack could be the very fail or baseline."""
    missing = {row[0] for row in await connection.fetch("SELECT DISTINCT repo FROM skipped")}
    for row in await connection.fetch("SELECT record FROM floor.set_aside"):
        entry = parse_record(row[0])
        missing.add(entry.event.repo if isinstance(entry, ParsedEvent) else None)
    if missing & {None, *repos} or (missing and not repos):
        raise Refused("unavailable", "the views lack records of this repo; `health` says why")
    sql = "SELECT repo FROM dirty WHERE repo = ANY($1) AND cause = 'moved' LIMIT 1"
    if repo := await connection.fetchval(sql, repos):
        raise Outdated(repo)


async def _part(
    connection: Connection, query: GateQuery, slices: list[Slice], now: int
) -> tuple[Part, Changes, Facts]:
    repo, model = slices[0].repo, slices[0].model
    cases, found = await outcomes_of(connection, slices), Changes()
    problem, base = await _base(connection, query, repo, model)
    jobs = [await _job(connection, query, its, cases, base) for _, its in _grouped(slices, "job")]
    # A case may move to another job. Leaving one of two that ran it is a loss.
    moved = {case for job in jobs for case in job.cases if not (job.is_known and case in job.had)}
    is_unchecked = False
    for head, scope, line, own, peers, had, is_known in jobs:
        still_run = own.keys() | moved if is_known else cases
        missing = {case: had[case] for case in had if case not in still_run}
        if scope == "partial":
            found.not_run += len(missing)
            found.peer_cases += len(had)
        missing = missing if scope == "full" else {}
        baselines = had if query.base else await line.baselines([*own, *missing], own)
        compare(found, head, own, missing, baselines)
        if not (peers or query.base) and (other := await line.stand_in(own)):
            had = await outcomes_of(connection, [other])
            compare_stand_in(found, head, own, had, cases if scope == "full" else None)
        if not (found.baselines or head.is_main or query.base):
            is_unchecked = await line.has_another_branch()
    found.jobs_not_run = await _jobs_beside(connection, query, [r for j in jobs for r in j.peers])

    flaky = await _flaky(connection, query.run, found)
    ignored = flaky if query.ignore_flaky else set()
    regressed = found.regressed.keys() - ignored
    # A flaky case's lucky pass is no more of a fix than its fail is a regression.
    is_gain = query.net and len(found.fixed.keys() - ignored) > len(regressed)
    excused = regressed if is_gain else set()
    bases = Counter(each.run.run_id for each in found.baselines.values())
    by_share = sorted(bases, key=lambda run_id: (-bases[run_id], run_id))
    part = Part(
        repo=repo,
        model=model,
        total=sum(run.total for run in slices),
        passed=sum(run.passed for run in slices),
        compared=len(found.baselines),
        base=query.base or next(iter(by_share), None),
        bases=by_share,
        base_problem=problem,
        regressed=listed(found.regressed, regressed - excused),
        flaky=listed(found.regressed, found.regressed.keys() & ignored),
        excused=listed(found.regressed, excused),
        fixed=listed(found.fixed),
        changed=listed(found.changed),
        new_failing=listed(found.new_failing),
        removed=listed(found.removed),
    )
    if query.min_milestone is not None or query.min_proven is not None:
        shares = await milestone(connection, MilestoneQuery(repo=query.repo), model, now)
        part.milestone, part.proven = shares.share, shares.proven_share
    lost = {
        key_of(e.repo, e.tool, e.target_host or "", e.case_id, e.persona)
        for e in await conflicting_events(connection, query.run, repo)
        if e.model == model and e.outcome == "fail"
    }
    facts = Facts(
        lost_fails=sum(all(each.passed for each in cases.get(case, ())) for case in lost),
        is_partial=any(run.scope != "full" for run in slices),
        is_unchecked=is_unchecked,
        flaky=[each.case_id for each in listed(found.regressed, regressed & flaky)],
        runtimes=await _runtimes(connection, [found.regressed[case] for case in regressed]),
    )
    return part, found, facts


async def _job(
    connection: Connection, query: GateQuery, slices: list[Slice], cases: ByCase, base: list[Slice]
) -> _Job:
    latest = max(slices, key=attrgetter("first"))
    head = replace(latest, first=min(run.first for run in slices), id=min(run.id for run in slices))
    own = {c: some for c in cases if (some := [e for e in cases[c] if e.run.job == head.job])}
    line = MainLine(connection, head)
    if query.base:
        peers = [run for run in base if run.job == head.job] or base
    else:
        peers = list(filter(None, [await line.peer(own, query.strict)]))
    had, is_known = await outcomes_of(connection, peers), any(r.job == head.job for r in peers)
    return _Job(head, widest_scope(slices), line, own, peers, had, is_known)


async def _jobs_beside(connection: Connection, query: GateQuery, peers: list[Slice]) -> set[str]:
    """The other jobs that ran under the peers' run ids."""
    usual = set()
    for run_id, repo in {(run.run_id, run.repo) for run in peers}:
        beside = await find_run(connection, run_id, repo)
        usual |= {run.job for run in beside if run.on_line and query.model in (None, run.model)}
    return usual - {run.job for run in peers}


async def _base(
    connection: Connection, query: GateQuery, repo: str, model: str
) -> tuple[str | None, list[Slice]]:
    """Why the named base cannot be used, or its slices. Its only model may be another."""
    if query.base is None:
        return None, []
    base = await find_run(connection, query.base, repo)
    if not base or base[0].retracted:
        return f"the base {query.base} is {'retracted' if base else 'unknown'}; name another", []
    own = [run for run in base if run.model == model]
    if not own and len({run.model for run in base}) > 1:
        return f"the base {query.base} has several models, but not this one; name another", []
    return None, own or base


async def _flaky(connection: Connection, run_id: str, found: Changes) -> set[int]:
    """The cases that other main-line runs confirm as flaky, in each job where they regressed."""
    doubted = found.regressed | found.fixed if found.regressed else set()
    asked = {(broke, case, its): (None, 0) for case, its, broke in found.series if case in doubted}
    results = await histories(connection, asked, {}, 0, without=run_id)
    flaky = {key for key, its in results.items() if flakiness(its[-WINDOW:])[1]}
    return {key[1] for key in flaky} - {key[1] for key in results.keys() - flaky if key[0]}


async def _runtimes(connection: Connection, pairs: list[Pair]) -> tuple[str | None, str | None]:
    """They are read from the log, so that a redaction reaches them."""
    if not pairs:
        return None, None
    positions = min([now[0].position, before.position] for now, before, _ in pairs if before)
    rows = await read_at(connection, positions)
    now, before = (stored_event(rows[position].body).runtime for position in positions)
    return now and now[:100], before and before[:100]


def _grouped(slices: list[Slice], name: str) -> list[tuple[str, list[Slice]]]:
    found = defaultdict(list)
    for run in slices:
        found[getattr(run, name)].append(run)
    return sorted(found.items())
