"""Puts what a search changed, and how the held-out cases went, into its report."""

from floor_contract.records.reports.tune import (
    Definition,
    HeldOut,
    Passes,
    ToolChange,
    TuneReport,
    verdict_of,
)
from floor_contract.statistics import mcnemar, pairs_to_settle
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
    to_settle = pairs_to_settle(len(before), broken, fixed) if verdict == "UNPROVEN" else None
    offers = {offer.name: offer for offer in search.plugin.box.offers}
    return TuneReport(
        model=model,
        repo=repo,
        verdict=verdict,
        changes=[_change(offers[tool], search) for tool in search.overlay.tools],
        tuning=Passes(*_passes(at_first, search.faults)),
        held_out=HeldOut(*_passes(before, after), fixed, broken, mcnemar(broken, fixed)),
        cases_to_settle=to_settle,
    )


def _passes(before: Faults, after: Faults) -> tuple[int, int, int]:
    return len(before), list(before.values()).count(None), list(after.values()).count(None)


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
    arguments = {name: _argument(offer, name, change) for name in change.arguments}
    return Definition(offer.tool.name, offer.tool.description, arguments)


def _argument(offer: Offer, name: str, change: Change) -> str:
    """Its description, with a mark if it is hidden, or is one that the change requires."""
    schema = offer.tool.parameters
    if name not in schema["properties"]:
        return "(hidden)"
    is_marked = change.arguments[name].required and name in schema.get("required", ())
    described: str = (schema["properties"][name] or {}).get("description", "")
    return f"(required) {described}".strip() if is_marked else described
