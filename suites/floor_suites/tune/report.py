"""Puts what a search changed, and how the held-out cases went, into its report."""

from floor_contract.records.reports.tune import (
    Definition,
    ToolChange,
    TuneReport,
    cases_to_settle,
    held_out_of,
    passes_of,
    verdict_of,
)
from floor_suites.plugin.overlay import Change
from floor_suites.plugin.toolbox import BoundCase, Offer
from floor_suites.tune.search import Faults, Search


def make_report(
    model: str, repo: str, search: Search, at_first: Faults, before: Faults, after: Faults
) -> TuneReport:
    """`before` and `after` are of the held-out cases."""
    held_out = held_out_of(_passed(before), _passed(after))
    offers = {offer.name: offer for offer in search.plugin.box.offers}
    return TuneReport(
        model=model,
        repo=repo,
        verdict=verdict_of(held_out.fixed, held_out.broken),
        changes=[_change(offers[tool], search) for tool in search.overlay.tools],
        tuning=passes_of(_passed(at_first), _passed(search.faults)),
        held_out=held_out,
        cases_to_settle=cases_to_settle(held_out),
    )


def _passed(faults: Faults) -> dict[BoundCase, bool]:
    return {test: fault is None for test, fault in faults.items()}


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
