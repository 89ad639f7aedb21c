"""Reads what the main line had before a run: each case's baseline, and the run's peer."""

from collections.abc import Collection
from typing import Any

from floor_projections.folds import slices
from floor_projections.rules import baselines as rules
from floor_projections.rules.baselines import ByCase, Outcome, by_case
from floor_projections.rules.runs import Slice
from floor_store.database import Connection
from floor_store.where import Where

_COLUMNS = """
    slice, case_key, position, category IS NULL, mark, prompt_hash, expect_hash,
    tool, target_host, case_id, persona
"""
# For each job that has run a case, its results on the latest commit whose runs meet a condition.
_LATEST = f"""
    WITH RECURSIVE jobs (its_case, its_series) AS (
        SELECT unnest({{cases}}::bigint[]), -1::bigint
        UNION ALL SELECT its_case, (
            SELECT series FROM results
            WHERE case_key = its_case AND series > its_series AND place IS NOT NULL
            ORDER BY series LIMIT 1
        ) FROM jobs WHERE its_series IS NOT NULL
    )
    SELECT found.* FROM jobs, LATERAL (
        SELECT {_COLUMNS} FROM results
        WHERE case_key = its_case AND series = its_series AND place IS NOT NULL AND {{results}}
            AND (
                SELECT true FROM slices WHERE on_line AND line = {{line}} AND series = its_series
                LIMIT 1
            )
            AND (SELECT {{runs}} FROM slices WHERE id = slice)
        ORDER BY place DESC FETCH FIRST ROW WITH TIES
    ) AS found WHERE its_series >= 0
"""
_IS_FINISHED_AND_FULL = "finished AND scope = 'full'"
_STAND_INS_TRIED = 20


async def outcomes_of(connection: Connection, runs: Collection[Slice]) -> dict[int, list[Outcome]]:
    by_id = {run.id: run for run in runs}
    rows = await connection.fetch(f"SELECT {_COLUMNS} FROM results WHERE slice = ANY($1)", [*by_id])
    return by_case(Outcome(by_id[row[0]], *row[1:]) for row in rows)


class MainLine:
    """The main line as it was before `head`, which stands for one job's slices of the run."""

    def __init__(self, connection: Connection, head: Slice) -> None:
        self._connection, self._head = connection, head
        self._runs: dict[int, Slice] = {}

    async def peer(self, cases: Collection[int], is_strict: bool) -> Slice | None:
        head = self._head
        for is_own in (False, True) if head.on_line else (False,):
            if not head.job:
                giving = await self._baselines(cases, is_own, _IS_FINISHED_AND_FULL)
                if found := rules.likeliest_peer(giving):
                    return found
            series = head.series if head.job else None
            where = self._earlier(is_own).equal(line=head.line, series=series)
            if found := await self._latest_full_run(where):
                return found
        if head.is_main or not head.job:
            return None
        # Moving a config renames its job, and must not hide the cases that were dropped with it.
        found = rules.likeliest_peer(await self._baselines(cases, False, _IS_FINISHED_AND_FULL))
        had = await self._cases_of(found) if found else set()
        return found if is_strict or 2 * len(had.intersection(cases)) > len(had) else None

    async def stand_in(self, cases: Collection[int]) -> Slice | None:
        """What a run with no peer may have been meant to follow."""
        head = self._head

        def earlier(condition: str) -> Where:
            where = self._before().always(f"mode = 'ci' AND NOT retracted AND {condition}")
            return where.equal(repo=head.repo)

        if head.is_main:  # A commit that ran first, but is dated later.
            where = earlier("on_line").equal(series=head.series)
            where.add("id < (SELECT arrival FROM commits WHERE key = ?)", head.commit_key)
            return await self._latest_full_run(where)
        if found := await self._latest_full_run(earlier("on_line").equal(job=head.job)):
            return found  # It is another model's.
        for run in await self._full_runs(earlier("on_line"), _STAND_INS_TRIED):
            if run.model != head.model and (await self._cases_of(run)).intersection(cases):
                return run  # Another runtime renames the job and the model at once.
        # A main line that no catalog names. The runner, which dates its commits, would name it.
        where = earlier("true").equal(job=head.job).add("commit_key <> ?", head.commit_key)
        where.always(
            f"""branch = (
                SELECT branch FROM slices WHERE {where} GROUP BY 1
                ORDER BY count(DISTINCT commit_key) DESC, max(id) DESC LIMIT 1
            )"""
        )
        found = await self._latest_full_run(where)
        return None if found and found.branch == head.branch and head.commit_time else found

    async def baselines(self, cases: Collection[int], now: ByCase) -> dict[int, list[Outcome]]:
        found = await self._baselines(cases, False)
        if self._head.on_line:
            for case, own in (await self._latest(cases, True)).items():
                its = found.get(case, []), own, now.get(case, [])
                found[case] = rules.with_own_commit(*its, self._head.job)
        return found

    async def has_another_branch(self) -> bool:
        where = self._before().equal(repo=self._head.repo).add("branch <> ?", self._head.branch)
        sql = f"SELECT true FROM slices WHERE mode = 'ci' AND NOT retracted AND {where} LIMIT 1"
        return bool(await self._connection.fetchval(sql, *where.values))

    async def _cases_of(self, run: Slice) -> set[int]:
        return set(await outcomes_of(self._connection, [run]))

    async def _latest_full_run(self, where: Where) -> Slice | None:
        return next(iter(await self._full_runs(where, 1)), None)

    async def _full_runs(self, where: Where, most: int) -> list[Slice]:
        where.always(_IS_FINISHED_AND_FULL)
        sql = f"SELECT * FROM slices WHERE {where} ORDER BY place DESC, first DESC LIMIT {most}"
        return [Slice(*row) for row in await self._connection.fetch(sql, *where.values)]

    async def _baselines(
        self, cases: Collection[int], is_own: bool, runs: str = "true"
    ) -> dict[int, list[Outcome]]:
        found = await self._latest(cases, is_own, runs)
        if doubted := [case for case in found if rules.may_be_a_pull_requests(found[case])]:
            sure = await self._latest(
                doubted, is_own, f"{runs} AND (category IS NULL OR branch <> '')"
            )
            found |= {c: its for c, its in sure.items() if rules.has_passed_lately(its, self._head)}
        return found

    async def _latest(
        self, cases: Collection[int], is_own: bool, runs: str = "true"
    ) -> dict[int, list[Outcome]]:
        where = self._earlier(is_own).always(runs)
        sql = _LATEST.format(
            cases=where.parameter(list(cases)),
            line=where.parameter(self._head.line),
            results=f"place = {where.parameter(self._head.place)}" if is_own else "true",
            runs=where,
        )
        rows: list[Any] = await self._connection.fetch(sql, *where.values)
        if unknown := {row[0] for row in rows} - self._runs.keys():
            self._runs |= await slices.read(self._connection, unknown)
        found = by_case(Outcome(self._runs[row[0]], *row[1:]) for row in rows)
        return {case: rules.of_job(its, self._head.job) for case, its in found.items()}

    def _before(self) -> Where:
        """By the clock or by arrival, so that a slow clock hides nothing."""
        where, head = Where(), self._head
        began, arrived = where.parameter(head.first[:8]), where.parameter(head.id)
        return where.add("run_id <> ?", head.run_id).always(f"(first < {began} OR id < {arrived})")

    def _earlier(self, is_own: bool) -> Where:
        """The runs of earlier commits, or the earlier runs of the head's own."""
        where, head = self._before().always("on_line"), self._head
        if not head.on_line:
            return where
        own = where.parameter(head.commit_key)
        if is_own:
            return where.always(f"commit_key = {own}")
        return where.always(
            f"""commit_key <> {own} AND (slices.place < {where.parameter(head.place)} OR (
                SELECT its.arrival < own.arrival
                    AND (its.commit_time IS NULL OR own.commit_time IS NULL)
                FROM commits AS its, commits AS own WHERE its.key = commit_key AND own.key = {own}
            ))"""
        )
