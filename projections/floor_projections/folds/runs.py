"""A row for each run and repo. A retracted run keeps its row."""

from typing import Any, get_args

from msgspec import Struct

from floor_contract.event import Scope
from floor_contract.identity import run_prefix
from floor_projections.items import Result
from floor_projections.projection import Key, Projection

SCOPES: tuple[Scope, ...] = get_args(Scope)


class Run(Struct, array_like=True):
    total: int = 0
    passed: int = 0
    started_at: int = 2**63
    ended_at: int = 0
    first_position: int = 2**63
    earliest: bytes = b"\xff"
    latest: bytes = b""
    models: set[str] = set()
    modes: set[str] = set()
    scope: Scope = "full"  # Where its events disagree, the one furthest from `full`.
    planned: int | None = None
    # Each is as the latest result that has one says, beside that result's mark.
    commit: tuple[bytes, str] | None = None
    branch: tuple[bytes, str] | None = None
    branches: set[str] = set()  # All that its `ci` results name.

    @property
    def is_complete(self) -> bool:
        return self.total >= (self.planned or 0)

    @property
    def due(self) -> int:
        """How many results it needs. More than were planned means that each model had the plan."""
        planned = self.planned or 0
        return planned * len(self.models) if self.total > planned else planned

    @property
    def met_plan(self) -> bool:
        """A run that gave no plan is taken as complete, but is not known to be."""
        return self.planned is not None and self.total >= self.due


def fold_run(run: Run, results: list[Result]) -> None:
    events = [result.event for result in results]
    times = [result.sample.time for result in results]
    marks = [result.sample.mark for result in results]
    run.total += len(results)
    run.passed += [event.outcome for event in events].count("pass")
    run.started_at = min(run.started_at, *times)
    run.ended_at = max(run.ended_at, *times)
    run.first_position = min(run.first_position, *[result.position for result in results])
    run.earliest = min(run.earliest, *marks)
    run.latest = max(run.latest, *marks)
    run.models |= {event.model for event in events}
    run.modes |= {event.mode for event in events}
    scopes: set[Scope] = {event.run_scope or "full" for event in events}
    run.scope = max(run.scope, *scopes, key=SCOPES.index)
    plans = {run.planned, *[event.run_planned for event in events]}
    run.planned = max((plan for plan in plans if plan is not None), default=None)
    run.commit = _latest(
        run.commit, [(m, e.commit) for m, e in zip(marks, events, strict=True) if e.commit]
    )
    run.branch = _latest(
        run.branch, [(m, e.branch) for m, e in zip(marks, events, strict=True) if e.branch]
    )
    run.branches |= {e.branch for e in events if e.branch and e.mode == "ci"}


def _latest(
    known: tuple[bytes, str] | None, found: list[tuple[bytes, str]]
) -> tuple[bytes, str] | None:
    return max([*found, known] if known else found, default=None)


def _derive(key: Key, run: Run) -> tuple[Any, ...]:
    times = run.first_position, run.started_at, run.ended_at
    return run_prefix(key[0]), *times, "ci" in run.modes, "wild" in run.modes, sorted(run.branches)


RUNS = Projection(
    "runs",
    {"run_id": "text", "repo": "text"},
    lambda result: (result.event.run_id, result.event.repo),
    Run,
    fold_run,
    columns={
        "prefix": "bytea",
        "first_position": "bigint",
        "started_at": "bigint",
        "ended_at": "bigint",
        "ci": "boolean",
        "wild": "boolean",
        "branches": "text[]",
    },
    derive=_derive,
    indexes=[
        "(run_id)",
        *("(first_position)", "(repo, first_position)"),
        # Real use can make a run of each call, among which the CI's runs must still be found.
        *("(first_position) WHERE ci", "(repo, first_position) WHERE ci"),
    ],
)
