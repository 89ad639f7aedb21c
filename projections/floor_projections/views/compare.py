"""What changed between two runs."""

from asyncio import to_thread
from typing import Any, Literal

from msgspec import Struct

from floor_contract.errors import Refused
from floor_contract.event import Name, Persona
from floor_contract.json.shapes import shown
from floor_contract.statistics import SIGNIFICANT, mcnemar
from floor_projections.rules.gate import ChangedCase
from floor_projections.tally import rate
from floor_projections.views.queries import in_order
from floor_projections.views.runs import read_run
from floor_store.database import Connection
from floor_store.where import Where


class CompareQuery(Struct, kw_only=True):
    base: Name
    head: Name
    repo: Name | None = None
    tool: Name | None = None
    persona: Persona | None = None
    model: Name | None = None  # for both runs
    base_model: Name | None = None
    head_model: Name | None = None


class Side(Struct):
    run_id: str
    model: str
    total: int
    passed: int
    failed: int
    pass_rate: float | None
    pass_rate_raw: float | None
    pass_rate_post_repair: float | None
    cases: int


class Comparison(Struct):
    regressed: list[ChangedCase]
    fixed: list[ChangedCase]
    added: list[ChangedCase]
    removed: list[ChangedCase]
    base: Side
    head: Side
    p_value: float
    verdict: Literal["same", "unclear", "worse", "better"]  # of the head; unclear could be chance


# For each case, whether it passed, and the position of its first fail or else its first result.
_Outcomes = dict[tuple[Any, ...], tuple[bool, int]]


async def compare(connection: Connection, query: CompareQuery) -> Comparison:
    """The cases that regressed, were fixed, added or removed, and McNemar's exact test."""
    base, before = await _side(connection, query, "base", query.base, query.base_model)
    head, after = await _side(connection, query, "head", query.head, query.head_model)
    return await to_thread(_compared, base, before, head, after)


def _compared(base: Side, before: _Outcomes, head: Side, after: _Outcomes) -> Comparison:
    def listed(keys: set[tuple[Any, ...]]) -> list[ChangedCase]:
        return [
            ChangedCase(*key, position=(after.get(key) or before[key])[1])  # type: ignore[misc]
            for key in sorted(keys, key=in_order)
        ]

    changed = {key for key in before.keys() & after.keys() if before[key][0] != after[key][0]}
    regressed = {key for key in changed if before[key][0]}
    fixed = changed - regressed
    p_value = mcnemar(len(regressed), len(fixed))
    leaning: Literal["worse", "better"] = "worse" if len(regressed) > len(fixed) else "better"
    return Comparison(
        regressed=listed(regressed),
        fixed=listed(fixed),
        added=listed(after.keys() - before.keys()),
        removed=listed(before.keys() - after.keys()),
        base=base,
        head=head,
        p_value=p_value,
        verdict=leaning if p_value < SIGNIFICANT else "unclear" if changed else "same",
    )


async def _side(
    connection: Connection, query: CompareQuery, side: str, run_id: str, model: str | None
) -> tuple[Side, _Outcomes]:
    slices = await read_run(connection, run_id, query.repo, side)
    if not (slices := [each for each in slices if not each.retracted]):
        raise Refused("not-found", f"run {shown(run_id)} is retracted; restore it first", side)
    models = sorted({each.model for each in slices})
    model = model or query.model or (models[0] if len(models) == 1 else None)
    if model is None or model not in models:
        choice = ", ".join(map(shown, models[:10]))
        message = f"{side}_model must be one of the models in run {shown(run_id)}: {choice}"
        raise Refused("invalid", message, f"{side}_model")

    where = Where().equal(tool=query.tool, persona=query.persona)
    where.add("slice = ANY(?)", [each.id for each in slices if each.model == model])
    rows = await connection.fetch(
        f"""
        SELECT (SELECT repo FROM slices WHERE id = slice),
            tool, nullif(target_host, ''), case_id, persona,
            count(*) AS total, count(category) AS failed,
            count(*) FILTER (WHERE passed_raw) AS raw,
            count(*) FILTER (WHERE passed_post_repair) AS repaired,
            coalesce(min(position) FILTER (WHERE category IS NOT NULL), min(position)) AS at
        FROM results WHERE {where} GROUP BY 1, 2, 3, 4, 5
        """,
        *where.values,
    )
    return await to_thread(_summed, run_id, model, rows)


def _summed(run_id: str, model: str, rows: list[Any]) -> tuple[Side, _Outcomes]:
    total, failed, raw, repaired = (
        sum(row[count] for row in rows) for count in ("total", "failed", "raw", "repaired")
    )
    passed = total - failed
    rates = rate(passed, total), rate(raw, total), rate(repaired, total)
    summary = Side(run_id, model, total, passed, failed, *rates, len(rows))
    return summary, {row[:5]: (not row["failed"], row["at"]) for row in rows}
