"""How many events each repo has sent, retracted or not: the health counters."""

from msgspec import Struct

from floor_projections.items import Result
from floor_projections.projection import Projection


class Arrivals(Struct, array_like=True):
    total: int = 0
    wild: int = 0
    passed: int = 0
    last_received_at: int = 0


def _fold(state: Arrivals, results: list[Result]) -> None:
    state.total += len(results)
    state.wild += [result.event.mode for result in results].count("wild")
    state.passed += sum([result.sample.category is None for result in results])
    state.last_received_at = max(state.last_received_at, *[r.received_at for r in results])


ARRIVALS = Projection(
    "arrivals", {"repo": "text"}, lambda result: (result.event.repo,), Arrivals, _fold
)
