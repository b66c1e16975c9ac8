"""Says what differs between two simulations, and only what chance cannot explain."""

from itertools import permutations
from math import sqrt

from attrs import frozen

from rulekit.stats.estimates import cutoff
from rulekit.stats.simulation import Simulation, length_sums, tally_of

# The chance that a whole comparison, however many games it holds, calls any noise a difference.
FALSE_ALARM = 0.01
FEWEST_GAMES = 30
_QUESTIONS = 5


@frozen
class Verdict:
    """How a game differs from the first one. Each change is None unless it is measurable.

    `length` is relative: -0.12 is 12% shorter. The others are differences of shares. `gap` is that
    between the seats that win most and least, so a negative change is fairer.
    """

    text: str
    length: float | None = None
    gap: float | None = None
    unfinished: float | None = None
    nobody_wins: float | None = None

    def __str__(self) -> str:
        return self.text


def percent(share: float) -> str:
    """Never rounds to none or all what is neither."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}".replace(".0%", "%")


def gap_of(simulation: Simulation) -> float:
    shares = [estimate.value for estimate in simulation.wins]
    return max(shares) - min(shares)


def best_and_worst(simulation: Simulation, *, comparisons: int = 1) -> tuple[int, int] | None:
    """The seats that win most and least, from 0, if they differ measurably."""
    if simulation.players == 1 or simulation.games - simulation.unfinished < FEWEST_GAMES:
        return None
    leads = _leads(simulation)
    pair = max(leads, key=leads.__getitem__)
    lead, variance = leads[pair]
    # The error is that of equal seats, which is the larger.
    error = sqrt(variance + lead**2 / (simulation.games - simulation.unfinished))
    return pair if lead > cutoff(FALSE_ALARM / comparisons / len(leads)) * error else None


def judge(first: Simulation, other: Simulation, *, comparisons: int = 1) -> Verdict:
    """The two must have the same number of players, and different seeds."""
    tail = FALSE_ALARM / (comparisons * _QUESTIONS) / 2
    unfinished = _change_of_share((first.unfinished, first.games), (other.unfinished, other.games), tail)
    clauses = _about_ending(first, other, unfinished is not None)
    before, after = first.games - first.unfinished, other.games - other.unfinished
    if min(before, after) < FEWEST_GAMES:
        clauses.append("too few finished games to compare length or fairness")
        return Verdict("; ".join(clauses), unfinished=unfinished)

    length = _change_of_length(first, other, tail)
    # The games that were cut off are the longest, so a plain "shorter" could be untrue.
    some = "finished games" if first.unfinished or other.unfinished else ""
    if length is None:
        clauses.append(f"no measurable change in {f'the length of {some}' if some else 'length'}")
    else:
        size = f"{abs(length):.0%}" if abs(length) >= 0.02 else percent(abs(length))
        clauses.append(f"{f'{some} are ' if some else ''}{size} {'shorter' if length < 0 else 'longer'}")

    gap = None
    if first.players > 1:
        gap, words = _change_of_fairness(first, other, tail)
        clauses.append(words)
    lost = (tally_of(first).lost_games, before), (tally_of(other).lost_games, after)
    if (nobody_wins := _change_of_share(*lost, tail)) is not None:
        was, now = (percent(count / games) for count, games in lost)
        clauses.append(f"nobody wins {now} of games (was {was})")
    return Verdict("; ".join(clauses), length, gap, unfinished, nobody_wins)


def _about_ending(first: Simulation, other: Simulation, changed: bool) -> list[str]:
    if not changed:
        return []
    was, now = (percent(found.unfinished / found.games) for found in (first, other))
    limits = first.game.turn_limit, other.game.turn_limit
    if limits[0] != limits[1]:
        return [f"{now} of games do not finish in {limits[1]:,} turns (was {was} in {limits[0]:,})"]
    return [f"{now} of games do not finish (was {was})"]


def _change_of_share(before: tuple[int, int], after: tuple[int, int], tail: float) -> float | None:
    """Both the pooled and the Agresti-Caffo error must allow it: each is too bold somewhere."""
    change = after[0] / after[1] - before[0] / before[1]
    pooled = (before[0] + after[0]) / (before[1] + after[1])
    variances = (
        pooled * (1 - pooled) * (1 / before[1] + 1 / after[1]),
        sum((count + 1) * (games - count + 1) / (games + 2) ** 3 for count, games in (before, after)),
    )
    return change if abs(change) > cutoff(tail) * sqrt(max(variances)) else None


def _change_of_length(first: Simulation, other: Simulation, tail: float) -> float | None:
    """Welch's test, with the cautious degrees of freedom."""
    before, after = length_sums(first), length_sums(other)
    was, now = before.mean().value, after.mean().value
    error = sqrt(before.variance_of_mean + after.variance_of_mean)
    measurable = abs(now - was) > cutoff(tail, min(before.count, after.count) - 1) * error
    return (now - was) / (was or 1) if measurable else None


def _change_of_fairness(first: Simulation, other: Simulation, tail: float) -> tuple[float | None, str]:
    """A gap is wider only if one lead of a seat over another beats every lead in the other game."""
    before, after = _leads(first), _leads(other)
    bar = cutoff(tail / len(before))

    def beats(lead: tuple[float, float], rival: tuple[float, float]) -> bool:
        return lead[0] - rival[0] > bar * sqrt(lead[1] + rival[1])

    was, now = gap_of(first), gap_of(other)
    for wider, narrower, word in ((after, before, "less fair"), (before, after, "fairer")):
        widest = max(wider.values())
        if all(beats(widest, rival) for rival in narrower.values()):
            sizes = f"{100 * now:.1f} points between the best and worst seat, was {100 * was:.1f}"
            return now - was, f"{word} ({sizes})"
    gains = [(after[pair][0] - before[pair][0], pair) for pair in before if beats(after[pair], before[pair])]
    if gains:
        gainer, loser = max(gains)[1]
        return None, f"no measurable change in fairness, but seat {gainer + 1} gains on seat {loser + 1}"
    return None, "no measurable change in fairness"


def _leads(simulation: Simulation) -> dict[tuple[int, int], tuple[float, float]]:
    """For each ordered pair of seats, the first one's lead and its variance. Shared wins only lessen that."""
    wins, games = tally_of(simulation).wins, simulation.games - simulation.unfinished
    leads = {}
    for seat, rival in permutations(range(simulation.players), 2):
        ahead = wins[seat] - wins[rival]
        either = min(1.0, (wins[seat] + wins[rival] + 2) / (games + 2))
        leads[seat, rival] = ahead / games, (either - (ahead / (games + 2)) ** 2) / games
    return leads
