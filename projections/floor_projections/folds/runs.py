"""A row for each run and repo. A retracted run keeps its row."""

from typing import Any, get_args

from msgspec import Struct

from floor_contract.event import Scope
from floor_contract.identity import run_prefix
from floor_projections.items import Results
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


def fold_run(run: Run, batch: list[Results]) -> None:
    for results in batch:
        samples = results.samples
        times, marks = [sample.time for sample in samples], [sample.mark for sample in samples]
        latest = max(marks)
        run.total += len(samples)
        run.passed += [sample.category for sample in samples].count(None)
        run.started_at = min(run.started_at, *times)
        run.ended_at = max(run.ended_at, *times)
        run.first_position = min(run.first_position, results.first_position)
        run.earliest = min(run.earliest, *marks)
        run.latest = max(run.latest, latest)
        run.models.update([cell[3] for cell in results.cells])
        run.modes.add(results.mode)
        if results.scope:
            run.scope = max(run.scope, results.scope, key=SCOPES.index)
        if results.planned is not None:
            run.planned = max(run.planned or 0, results.planned)
        if results.commit and (not run.commit or latest > run.commit[0]):
            run.commit = latest, results.commit
        if results.branch and (not run.branch or latest > run.branch[0]):
            run.branch = latest, results.branch
        if results.branch and results.mode == "ci":
            run.branches.add(results.branch)


def _derive(key: Key, run: Run) -> tuple[Any, ...]:
    times = run.first_position, run.started_at, run.ended_at
    return run_prefix(key[0]), *times, "ci" in run.modes, "wild" in run.modes, sorted(run.branches)


RUNS = Projection(
    "runs",
    {"run_id": "text", "repo": "text"},
    lambda results: (results.run_id, results.repo),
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
