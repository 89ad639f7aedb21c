"""How many events each repo has sent, retracted or not: the health counters."""

from msgspec import Struct

from floor_projections.items import Results
from floor_projections.projection import Projection


class Arrivals(Struct, array_like=True):
    total: int = 0
    wild: int = 0
    passed: int = 0
    last_received_at: int = 0


def _fold(state: Arrivals, batch: list[Results]) -> None:
    for results in batch:
        state.total += len(results.samples)
        state.wild += len(results.samples) * (results.mode == "wild")
        state.passed += [sample.category for sample in results.samples].count(None)
        state.last_received_at = max(state.last_received_at, results.received_at)


ARRIVALS = Projection(
    "arrivals",
    {"repo": "text"},
    lambda r: (r.repo,),
    Arrivals,
    _fold,
    columns={"total": "bigint", "ci": "bigint"},
    derive=lambda key, state: (state.total, state.total - state.wild),
)
