"""The statistics that replies carry."""

from math import exp, fsum, lgamma, log, sqrt

_Z = 1.959963984540054  # Leaves 2.5% of a normal distribution above it.
SIGNIFICANT = 0.05  # A p-value under this is not put down to chance.


def wilson(passed: float, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval for a rate. `total` is at least 1."""
    centre = passed + _Z * _Z / 2
    spread = _Z * sqrt(passed * (total - passed) / total + _Z * _Z / 4)
    scale = total + _Z * _Z
    low = (centre - spread) / scale if passed else 0.0
    high = (centre + spread) / scale if passed < total else 1.0
    return low, high


def by_case(passed: int, total: int, cases: int) -> tuple[float, float]:
    """A pass rate's interval with the distinct cases as its sample, so no rerun narrows it."""
    return wilson(passed * cases / total, cases)


def mcnemar(regressed: int, fixed: int) -> float:
    """McNemar's exact test, two-sided: were changes in one direction likelier than the other?"""
    changed = regressed + fixed
    if abs(regressed - fixed) <= 1:
        return 1.0
    tail = range(min(regressed, fixed) + 1)
    return min(1.0, 2 * fsum(exp(_log_choose(changed, k) - changed * log(2)) for k in tail))


def pairs_to_settle(pairs: int, regressed: int, fixed: int) -> int:
    """About how many pairs would show a gain to be real, if they went as these did.

    It starts from the normal approximation, which asks for a little too few.
    """
    needed = max(pairs, int(_Z * _Z * pairs * (fixed + regressed) / (fixed - regressed) ** 2))
    while mcnemar(regressed * needed // pairs, fixed * needed // pairs) >= SIGNIFICANT:
        needed += needed // 20 + 1
    return needed


def fisher(first: tuple[int, int], second: tuple[int, int]) -> float:
    """Fisher's exact test, two-sided, on two groups given as (passed, failed)."""
    size, other, passed = sum(first), sum(second), first[0] + second[0]

    def weight(k: int) -> float:
        return _log_choose(size, k) + _log_choose(other, passed - k)

    weights = [weight(k) for k in range(max(0, passed - other), min(size, passed) + 1)]
    # The slack lets tables that are exactly as likely count so, despite rounding.
    bound, peak = weight(first[0]) + 1e-9, max(weights)
    as_extreme = fsum(exp(each - peak) for each in weights if each <= bound)
    return as_extreme / fsum(exp(each - peak) for each in weights)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
