"""Puts what a search changed, and how the held-out cases went, into its report."""

from floor_contract.records.reports.tune import (
    Definition,
    HeldOut,
    Passes,
    ToolChange,
    TuneReport,
    verdict_of,
)
from floor_contract.statistics import mcnemar
from floor_suites.plugin.overlay import Change
from floor_suites.plugin.toolbox import Offer
from floor_suites.tune.search import Faults, Search


def make_report(
    model: str, repo: str, search: Search, at_first: Faults, before: Faults, after: Faults
) -> TuneReport:
    """`before` and `after` are of the held-out cases."""
    fixed = sum(bool(before[test]) and not after[test] for test in before)
    broken = sum(not before[test] and bool(after[test]) for test in before)
    verdict = verdict_of(fixed, broken)
    offers = {offer.name: offer for offer in search.plugin.box.offers}
    return TuneReport(
        model=model,
        repo=repo,
        verdict=verdict,
        changes=[_change(offers[tool], search) for tool in search.overlay.tools],
        tuning=Passes(*_passes(at_first, search.faults)),
        held_out=HeldOut(*_passes(before, after), fixed, broken, mcnemar(broken, fixed)),
        cases_to_settle=_to_settle(len(before), fixed, broken) if verdict == "UNPROVEN" else None,
    )


def _passes(before: Faults, after: Faults) -> tuple[int, int, int]:
    return len(before), list(before.values()).count(None), list(after.values()).count(None)


def _to_settle(total: int, fixed: int, broken: int) -> int:
    """It starts from the normal approximation, which asks for a little too few."""
    cases = max(total, int(1.96**2 * total * (fixed + broken) / (fixed - broken) ** 2))
    while verdict_of(fixed * cases // total, broken * cases // total) != "BETTER":
        cases += cases // 20 + 1
    return cases


def _change(offer: Offer, search: Search) -> ToolChange:
    change = search.overlay.tools[offer.name]
    effects = [
        (f"{t.entry.tool} {t.case.case_id}", n) for t, n in search.effects[offer.name].items()
    ]
    return ToolChange(
        offer.name,
        _definition(offer, change),
        None if change.hide else _definition(change.applied(offer), change),
        fixed=[case for case, effect in effects if effect > 0],
        broken=[case for case, effect in effects if effect < 0],
    )


def _definition(offer: Offer, change: Change) -> Definition:
    parts = offer.tool.parameters.get("properties", {})
    arguments = {name: (parts[name] or {}).get("description", "") for name in change.arguments}
    return Definition(offer.tool.name, offer.tool.description, arguments)
