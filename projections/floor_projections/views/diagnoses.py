"""The failing cases summed up by tool: since when, why, and what to do about it."""

from asyncio import to_thread
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct, json
from msgspec.structs import asdict

from floor_contract.event import Event
from floor_contract.held_out import falls_out
from floor_contract.proof import Worth
from floor_contract.times import format_time, parse_time
from floor_projections.folds.tools import FOREVER
from floor_projections.items import time_of
from floor_projections.rules.diagnosis import Cause, Remedy, Suite, Tuned, cause_of, remedy_for
from floor_projections.rules.milestone import Criteria, stale_before
from floor_projections.tables import fetch_each
from floor_projections.views.cases import IS_CURRENT, where_cases
from floor_projections.views.failures import FAILING, with_events
from floor_projections.views.queries import Filters, after_cursor, cut
from floor_store.database import Connection
from floor_store.where import Where

# As for the milestone, a host's tool is as fresh as the latest repo to have tested it.
_TOOLS = f"""
    WITH hosted AS (
        SELECT tool, target_host, model, max(last_run_at) AS last_run_at FROM tool_days
        WHERE until = {FOREVER} AND target_host <> '' GROUP BY 1, 2, 3
    )
    SELECT * FROM (
        SELECT failing.*, coalesce(hosted.last_run_at, (
            SELECT last_run_at FROM tool_days WHERE tool_key = failing.tool_key
            ORDER BY day DESC LIMIT 1
        )) < {{stale_before}} AS stale FROM (
            SELECT count(*) AS cases, repo, tool, target_host, model, tool_key,
                count(*) FILTER (WHERE is_new) AS newly_failing, array_agg(DISTINCT job) AS jobs,
                (array_agg(onset ORDER BY onset))[1] AS onset,
                (array_agg(onset_position ORDER BY onset))[1] AS position,
                array_agg(position ORDER BY streak DESC, case_id, persona) AS positions
            FROM cases WHERE {{where}} GROUP BY 2, 3, 4, 5, 6
        ) AS failing LEFT JOIN hosted USING (tool, target_host, model)
    ) AS tools
"""
# Among this many cases, enough are held out, so a larger suite need not be read to its end.
_SUITES = f"""
    SELECT found.* FROM unnest($1::text[], $2::text[], $3::text[])
        AS asked (its_repo, its_model, its_job), LATERAL (
        SELECT repo, model, job, tool, nullif(target_host, ''), case_id, persona, prompt_hash, worth
        FROM cases WHERE repo = its_repo AND model = its_model AND job = its_job
            AND NOT is_gone AND {IS_CURRENT}
        ORDER BY tool, case_key LIMIT 1000
    ) AS found
"""
_SEARCHES = """
    SELECT DISTINCT ON (name, model) name, model, created_at, listed FROM reports
    WHERE suite = 'tune' AND name = ANY($1) ORDER BY name, model, created_at DESC
"""


class CauseRow(Cause, frozen=True):
    cases: int
    position: int  # of one of them


class Diagnosis(Remedy, kw_only=True):
    repo: str
    tool: str
    target_host: str | None
    model: str
    cases: int
    newly_failing: int  # cases that passed until their latest run
    stale: bool  # The tool is, so its fails may be too old to act on.
    failing_since: str  # These three are of the fail that began it, going by whole runs.
    commit: str | None
    run_id: str
    causes: list[CauseRow]  # the commonest first
    cause: CauseRow  # the one that the step is for


class Diagnoses(Struct):
    diagnoses: list[Diagnosis]
    next_cursor: str | None


class DiagnosesQuery(Filters, kw_only=True):
    stale: bool | None = None


def _tools(query: DiagnosesQuery, now: int) -> tuple[str, Where]:
    """The SQL for the failing tools, and the filter on its rows."""
    where = where_cases(query).always(FAILING)
    sql = _TOOLS.format(where=where, stale_before=where.parameter(stale_before(Criteria(), now)))
    return sql, where.beside().equal(stale=query.stale)


async def count_diagnoses(
    connection: Connection, query: DiagnosesQuery, floor_model: str | None, now: int
) -> int:
    sql, where = _tools(query, now)
    sql = f"SELECT count(*) FROM ({sql} WHERE {where}) AS found"
    return int(await connection.fetchval(sql, *where.values))


async def diagnoses(
    connection: Connection, query: DiagnosesQuery, floor_model: str | None, now: int
) -> Diagnoses:
    """For each tool and model in `failures`: since when, why now, and the step to take next."""
    sql, where = _tools(query, now)
    order = {"-cases": "bigint"} | dict.fromkeys(("repo", "tool", "target_host", "model"), "text")
    rest = after_cursor(where, order, query)
    found = await connection.fetch(f"{sql} WHERE {where} {rest}", *where.values)
    shown, cursor = cut(found, lambda tool: (-tool[0], *tool[1:5]), query)
    jobs = {(tool["repo"], tool["model"], job) for tool in shown for job in tool["jobs"]}
    suites = await to_thread(_suites, await fetch_each(connection, _SUITES, jobs))
    found = await connection.fetch(_SEARCHES, [repo for repo, _, _ in jobs])
    searches = {row[:2]: (row["created_at"], json.decode(row["listed"])) for row in found}

    fails: defaultdict[int, list[tuple[int, Cause, Remedy]]] = defaultdict(list)
    latest = [{"position": at, "of": tool} for tool in shown for at in tool["positions"]]
    async for case, fail, is_redacted in with_events(connection, latest):
        tuned = _tuned(fail, _began(case["of"]), searches.get((fail.repo, fail.model)))
        suite = suites[fail.repo, fail.model, fail.job or ""]
        remedy = remedy_for(fail, is_redacted, suite, tuned)
        fails[case["of"]["tool_key"]].append((case["position"], cause_of(fail), remedy))
    rows = []
    async for tool, onset, _ in with_events(connection, shown):
        its = fails[tool["tool_key"]]
        counts, steps = Counter(cause for _, cause, _ in its), Counter(r.step for *_, r in its)
        first = {cause: at for at, cause, _ in reversed(its)}
        causes = {
            c: CauseRow(**asdict(c), cases=n, position=first[c]) for c, n in counts.most_common()
        }
        _, cause, remedy = max(its, key=lambda fail: (steps[fail[2].step], counts[fail[1]]))
        row = Diagnosis(
            repo=onset.repo,
            tool=onset.tool,
            target_host=onset.target_host,
            model=onset.model,
            cases=tool["cases"],
            newly_failing=tool["newly_failing"],
            stale=bool(tool["stale"]),
            failing_since=format_time(_began(tool)),
            commit=onset.commit,
            run_id=onset.run_id,
            causes=list(causes.values()),
            cause=causes[cause],
            **asdict(remedy),
        )
        rows.append(row)
    return Diagnoses(rows, cursor)


def _began(tool: Any) -> int:
    return time_of(tool["onset"][-24:])


def _suites(cases: list[Any]) -> dict[tuple[str, str, str], Suite]:
    """By repo, model and job."""
    jobs = defaultdict(list)
    for case in cases:
        jobs[case[:3]].append(case)
    suites = {}
    for key, its in jobs.items():
        real = [case for case in its if case["worth"] != Worth.STARTER]
        held = [case for case in real if case["worth"] != Worth.TRAINED and falls_out(*case[3:7])]
        is_taught = any(case["worth"] == Worth.TRAINED for case in its)
        suites[key] = Suite(
            len({case[3:5] for case in its}), _prompts(real), _prompts(held), is_taught
        )
    return suites


def _prompts(cases: list[Any]) -> int:
    return len({case["prompt_hash"] or case[3:6] for case in cases})


def _tuned(fail: Event, began: int, search: tuple[int, Any] | None) -> Tuned | None:
    if search is None or search[0] < began:
        return None
    made_at, report = search
    is_changed = not {fail.tool, fail.called_tool}.isdisjoint(report["summary"]["tools"])
    is_latest = (parse_time(fail.commit_time or fail.timestamp) or 0) < made_at
    return Tuned(report["report_id"], report["verdict"] == "BETTER" and is_changed, is_latest)
