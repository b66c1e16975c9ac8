"""Figures from a sample, with their 95% intervals."""

from math import ceil, cos, inf, pi, sin, sqrt, tan
from statistics import NormalDist

from attrs import evolve, frozen

from rulekit.batch.tallies import Ratio, Sums

TAIL = 0.025
# With more degrees of freedom, a short series is right to six digits.
_MOST_SUMMED = 100


@frozen
class Estimate:
    """A measured `value`, and the 95% interval from `low` to `high`. One game gives a mean no bounds."""

    value: float
    low: float
    high: float


def mean_of(sums: Sums) -> Estimate:
    value = sums.total / sums.count
    margin = cutoff(TAIL, sums.count - 1) * sqrt(sums.variance_of_mean) if sums.count > 1 else inf
    return Estimate(value, value - margin, value + margin)


def share(count: float, out_of: float) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    z = cutoff(TAIL)
    middle = (count + z * z / 2) / (out_of + z * z)
    margin = z * sqrt(count * (out_of - count) / out_of + z * z / 4) / (out_of + z * z)
    return Estimate(
        count / out_of, middle - margin if count else 0.0, middle + margin if count < out_of else 1.0
    )


def ratio_of(sums: Ratio) -> Estimate:
    """What happens within one game is not independent, so the cases count only for what they are worth.

    That is as many independent ones as would vary as much from game to game (Korn and Graubard, 1998).
    """
    part, whole, games = sums.part, sums.whole, sums.games
    spread = sums.part_squares * whole**2 - 2 * part * whole * sums.products + part**2 * sums.whole_squares
    worth: float = games
    if spread and games > 1:
        worth = min(whole, part * (whole - part) * whole**2 / spread * (games - 1) / games)
    return evolve(share(part / whole * worth, worth), value=part / whole)


def with_margin(found: Estimate) -> str:
    """A share in whole percent, with the wider side of its interval. Only 0 and 1 are "0%" and "100%"."""
    value = found.value
    size = "under 1%" if 0 < value <= 0.005 else "over 99%" if 0.995 <= value < 1 else f"{value:.0%}"
    return f"{size}\u00a0±{ceil(100 * max(value - found.low, found.high - value))}"


def cutoff(tail: float, freedom: float = inf) -> float:
    """What Student's t exceeds with the chance `tail`."""
    z = -NormalDist().inv_cdf(tail)
    if freedom <= _MOST_SUMMED:
        low, high = 0.0, pi / 2
        for _ in range(60):
            angle = (low + high) / 2
            low, high = (angle, high) if _inside(angle, int(freedom)) < 1 - 2 * tail else (low, angle)
        return sqrt(freedom) * tan(low)
    # Fisher's series.
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def _inside(angle: float, freedom: int) -> float:
    """The chance that t is within sqrt(freedom) * tan(angle) of 0, which is a finite sum of cosines."""
    is_odd = freedom % 2
    total, term = 0.0, cos(angle) if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if is_odd else sin(angle) * total
