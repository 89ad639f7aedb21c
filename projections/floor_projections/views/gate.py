"""Gathers what the gate's rules need to judge a run."""

from asyncio import to_thread
from collections.abc import Iterable

from floor_contract.errors import Refused
from floor_contract.event_parsing import ParsedEvent
from floor_contract.records.parsing import parse_record
from floor_projections.decisions import read_rules
from floor_projections.folds.main_runs import RunResults, derive
from floor_projections.folds.runs import Run
from floor_projections.items import Case, Rules, Sample, case_of, mark_position, read_batch
from floor_projections.projection import LIVE
from floor_projections.rules.baselines import Precedent, changes, from_base, from_main_line
from floor_projections.rules.flaky import is_confirmed, window_of
from floor_projections.rules.gate import (
    ChangedCase,
    GateQuery,
    GateVerdict,
    Part,
    faults,
    sort_fails,
    verdict,
)
from floor_projections.rules.main_line import MainRun, Roster
from floor_projections.views.histories import fills_the_window, histories
from floor_projections.views.main_runs import main_run, runs_before
from floor_projections.views.milestone import MilestoneQuery, milestone
from floor_projections.views.queries import in_order
from floor_projections.views.runs import FOLDED, find_run
from floor_store.database import Connection
from floor_store.read import events_where, read_pages
from floor_store.rejects import conflicting_events


async def gate(
    connection: Connection, query: GateQuery, now: int, bus_is_away: bool
) -> GateVerdict:
    """Whether a run may be merged. It answers 503 while the views are behind."""
    if query.base == query.run:
        message = "base is the run itself, which nothing can regress from; name another"
        raise Refused("invalid", message, "base")
    by_repo = await find_run(connection, query.run, query.repo)
    if bus_is_away and not (by_repo and all(run.met_plan for run in by_repo.values())):
        raise Refused("unavailable", "NATS cannot be reached, and may hold more of this run")
    await _require_every_record(connection, set(by_repo))
    rules = await read_rules(connection)
    parts: list[Part] = []
    said: list[str] = []
    if not by_repo:
        place = f" in {query.repo}" if query.repo else ""
        said.append(f"the floor knows no run {query.run}{place}; were its results sent?")
    for repo, run in sorted(by_repo.items()):
        if rules.is_retracted(query.run, repo):
            said.append(f"{repo}: the run is retracted")
            continue
        if run.total < run.due:
            said.append(f"{repo}: the run is incomplete: {run.total} of {run.due} arrived")
        for model in sorted(run.models):
            if query.model in (None, model):
                part, its_faults = await _part(connection, query, rules, repo, model, run, now)
                parts.append(part)
                said += its_faults
    return verdict(query, parts, said)


async def _require_every_record(connection: Connection, repos: set[str]) -> None:
    """A record of these repos that the views lack could be the very fail or baseline."""
    skipped = await connection.fetch(
        f"SELECT DISTINCT repo FROM {LIVE}.skipped JOIN floor.log USING (position)"
    )
    missing = {row[0] for row in skipped}
    for row in await connection.fetch("SELECT record FROM floor.set_aside"):
        entry = parse_record(row[0])
        missing.add(entry.event.repo if isinstance(entry, ParsedEvent) else None)
    if missing & {None, *repos} or (missing and not repos):
        raise Refused("unavailable", "the views lack records of this repo; `health` says why")


async def _part(
    connection: Connection,
    query: GateQuery,
    rules: Rules,
    repo: str,
    model: str,
    whole: Run,
    now: int,
) -> tuple[Part, list[str]]:
    samples = await _logged(connection, query.run, repo, model)
    head = await to_thread(_as_main_run, query.run, repo, whole, samples)
    problem, base_model = None, model
    if query.base is None:
        precedent = await to_thread(
            from_main_line, head, await runs_before(connection, head, model)
        )
    else:
        base = (await find_run(connection, query.base, repo)).get(repo)
        precedent = Precedent({}, None)
        if base is None or rules.is_retracted(query.base, repo):
            problem = f"the base {query.base} is {'retracted' if base else 'unknown'}"
        elif model not in base.models and len(base.models) > 1:
            problem = f"the base {query.base} has several models, but not this one"
        else:
            base_model = model if model in base.models else min(base.models)
            before = await _logged(connection, query.base, repo, base_model, model)
            precedent = from_base(
                head, await to_thread(_as_main_run, query.base, repo, base, before)
            )
    found = await to_thread(changes, head, precedent)
    flaky: set[Case] = set()
    if query.ignore_flaky and found.regressed:
        flaky = await _flaky_without(connection, head, model, found.regressed | found.fixed)
    gone: list[Sample] = []
    if precedent.peer and found.removed:
        gone = await _logged(connection, precedent.peer.run_id, repo, base_model, model)
    first: dict[Case, Sample] = {}
    for side in (samples, gone):
        for sample in sorted(side, key=lambda s: (s.category is None, mark_position(s.mark))):
            first.setdefault(sample.case, sample)

    def listed(cases: Iterable[Case]) -> list[ChangedCase]:
        return [
            ChangedCase(repo, *case[1:], mark_position(first[case].mark))
            for case in sorted(cases, key=in_order)
        ]

    fails = sort_fails(found, flaky, query)
    bases = sorted(found.bases, key=lambda run_id: (-found.bases[run_id], run_id))
    part = Part(
        repo=repo,
        model=model,
        total=len(samples),
        passed=sum(sample.category is None for sample in samples),
        compared=found.bases.total(),
        base=query.base or next(iter(bases), None),
        bases=bases,
        base_problem=problem,
        regressed=listed(fails.regressed),
        flaky=listed(fails.flaky),
        excused=listed(fails.excused),
        fixed=listed(found.fixed),
        new_failing=listed(fails.new_failing),
        removed=listed(found.removed),
    )
    if query.min_milestone is not None or query.min_proven is not None:
        shares = await milestone(connection, MilestoneQuery(repo=query.repo), model, now)
        part.milestone, part.proven = shares.share, shares.proven_share
    resent = await conflicting_events(connection, query.run, repo)
    lost = {case_of(e) for e in resent if e.model == model and e.outcome == "fail"}
    return part, faults(part, found, query, lost_fails=len(lost - head.fails.keys()))


async def _logged(
    connection: Connection, run_id: str, repo: str, model: str, as_model: str | None = None
) -> list[Sample]:
    """A run's results for one model, from the log, since it need not be on the main line."""
    samples: list[Sample] = []
    where = events_where(run_id=run_id, repo=repo, model=model).always(FOLDED)
    async for rows in read_pages(connection, where):
        batch = await to_thread(read_batch, rows)
        samples += [sample for results in batch.results for sample in results.samples]
    for sample in samples:
        sample.case = (as_model or model, *sample.case[1:])
    return samples


def _as_main_run(run_id: str, repo: str, run: Run, samples: list[Sample]) -> MainRun:
    state = RunResults(run, samples, [sample for sample in samples if sample.category])
    return main_run((run_id, repo, *derive((run_id, repo), state)), Roster(samples), None)


async def _flaky_without(
    connection: Connection, head: MainRun, model: str, cases: set[Case]
) -> set[Case]:
    """Which of these cases are confirmed flaky by the main line's other runs."""
    found = await histories(
        connection, head.repo, model, lambda _: cases, fills_the_window, without=head.run_id
    )
    return {case for case, history in found.items() if is_confirmed(*window_of(history))}
