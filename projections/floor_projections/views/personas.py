"""Tools that work better for an admin than for a user, or the reverse."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from floor_contract.statistics import fisher
from floor_projections.decisions import read_rules
from floor_projections.folds.cases import CASES
from floor_projections.folds.runs import RUNS
from floor_projections.items import MARK_BYTES
from floor_projections.tally import Stats, Tally, stats
from floor_projections.views.cells import read_groups
from floor_projections.views.queries import Filters, page
from floor_projections.views.runs import FOLDED
from floor_store.database import Connection
from floor_store.read import events_where

_CASE = "repo, tool, persona, target_host, case_id"


class PersonaGap(Struct):
    repo: str
    tool: str
    user: Stats
    admin: Stats
    gap: float  # admin's rate less user's
    p_value: float


class Personas(Struct):
    personas: list[PersonaGap]
    next_cursor: str | None


async def personas(connection: Connection, query: Filters) -> Personas:
    """Tools tested as both, widest gap first, with Fisher's test on each case's latest result."""
    query = replace(query, persona=None)  # Every row is about both.
    groups = {g.key: g for g in await read_groups(connection, query, ["repo", "tool", "persona"])}
    pairs = {
        (repo, tool): (group.tally(), groups[repo, tool, "admin"].tally())
        for (repo, tool, persona), group in groups.items()
        if persona == "user" and (repo, tool, "admin") in groups
    }
    shown, cursor = page(pairs, lambda key: (-abs(_gap(*pairs[key])), *key), query)
    latest = await _latest_outcomes(connection, query, sorted({tool for _, tool in shown}))
    rows = []
    for key in shown:
        user, admin = pairs[key]
        p_value = fisher(_split(latest[*key, "user"]), _split(latest[*key, "admin"]))
        both = Stats(**stats(user)), Stats(**stats(admin))
        rows.append(PersonaGap(*key, *both, _gap(user, admin), p_value))
    return Personas(rows, cursor)


def _split(outcomes: list[bool]) -> tuple[int, int]:
    return outcomes.count(True), outcomes.count(False)


def _gap(user: Tally, admin: Tally) -> float:
    return admin.passed / admin.total - user.passed / user.total


async def _latest_outcomes(
    connection: Connection, query: Filters, tools: list[str]
) -> dict[tuple[str, str, str], list[bool]]:
    """Whether each case's latest result passed, by repo, tool and persona."""
    if query.since or query.until:
        sql, values = await _latest_in_span(connection, query, tools)
    else:
        where = query.where().add("tool = ANY(?)", tools)
        values = where.values
        sql = (
            f"SELECT DISTINCT ON ({_CASE}) repo, tool, persona, "
            f"get_byte(latest, {MARK_BYTES - 1}) = 1 "
            f"FROM {CASES.table} WHERE {where} ORDER BY {_CASE}, latest DESC"
        )
    outcomes: defaultdict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for repo, tool, persona, passed in await connection.fetch(sql, *values):
        outcomes[repo, tool, persona].append(passed)
    return outcomes


async def _latest_in_span(
    connection: Connection, query: Filters, tools: list[str]
) -> tuple[str, list[object]]:
    """No projection knows what was latest on an earlier day, so this reads those days' events."""
    rules = await read_rules(connection)
    start, end = query.span()
    where = events_where(**query.names()).add("tool = ANY(?)", tools).always(FOLDED)
    where.add("recorded_at >= ?", start).add("recorded_at < ?", end)
    suspects = await connection.fetch(
        f"SELECT run_id, repo FROM {RUNS.table} WHERE run_id = ANY($1)",
        [run_id for run_id, _ in rules.retracted],
    )
    retracted = [run for run in suspects if rules.is_retracted(*run)]
    run_ids, repos = (where.parameter([run[column] for run in retracted]) for column in (0, 1))
    where.always(
        f"(run_id, repo) NOT IN (SELECT * FROM unnest({run_ids}::text[], {repos}::text[]))"
    )
    sql = f"""
        SELECT DISTINCT ON ({_CASE}) repo, tool, persona, fail_category IS NULL
        FROM floor.log WHERE {where}
        ORDER BY {_CASE}, least(recorded_at, received_at) DESC, substr(identity, 5, 8) DESC
    """
    return sql, where.values
