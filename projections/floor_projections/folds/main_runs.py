"""A row for each run on the main line, holding its results. The gate and the milestone read it."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from floor_projections.folds.runs import Run, fold_run
from floor_projections.items import Results, Sample, commit_key, mark_time, short_hash
from floor_projections.projection import Key, Projection, encode


class RunResults(Struct, array_like=True):
    run: Run = field(default_factory=Run)
    samples: list[Sample] = []  # in the order of their marks
    fails: list[Sample] = []
    roster: int = 0  # A sum of hashes. Runs of the same cases share it, whatever their outcomes.


@lru_cache(maxsize=1_024)
def _weight(model: str, proof: int) -> int:
    return short_hash((model, proof)) | 1


def _fold(state: RunResults, batch: list[Results]) -> None:
    fold_run(state.run, batch)
    samples = [sample for results in batch for sample in results.samples]
    state.samples = sorted(state.samples + samples, key=attrgetter("mark"))
    state.fails = [sample for sample in state.samples if sample.category]
    added = sum([sample.case_hash * _weight(sample.case[0], sample.proof) for sample in samples])
    state.roster = (state.roster + added) % 2**61


def derive(key: Key, state: RunResults) -> tuple[Any, ...]:
    run_id, repo = key
    run = state.run
    is_full = run.scope == "full"
    return (
        state.roster << 2 | is_full << 1 | run.met_plan,
        commit_key(repo, run.commit and run.commit[1], run_id),
        run.latest,
        mark_time(run.earliest),
        run.first_position,
        is_full,
        run.met_plan,
        encode(state.fails),
    )


MAIN_RUNS = Projection(
    "main_runs",
    {"run_id": "text", "repo": "text"},
    lambda results: (results.run_id, results.repo) if results.judged else None,
    RunResults,
    _fold,
    columns={
        "roster": "bigint",
        "commit": "bigint",
        "latest": "bytea",
        "began": "bigint",
        "first_position": "bigint",
        "is_full": "boolean",
        "met_plan": "boolean",
        "fails": "bytea",
    },
    derive=derive,
    indexes=["(repo, roster, latest)", "(commit, latest)"],
    rows_at_once=200,
)
