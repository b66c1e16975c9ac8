"""Says what differs between two simulations, and only what chance cannot explain."""

from collections.abc import Sequence
from math import ceil, log10, sqrt

from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.stats.estimates import Estimate, cutoff, mean_of, share, with_margin
from rulekit.stats.simulation import Simulation, gap_within, leads_of, length_sums, tally_of

# The chance that a whole comparison, however many games it holds, calls any noise a difference.
FALSE_ALARM = 0.01
FEWEST_GAMES = 30
_QUESTIONS = 5
# "No measurable change" is said only where the 95% interval rules out a change this large:
# 5 points of a seat's wins, or 5% of the length.
_MATTERS = 0.05
_MARGIN = cutoff(0.025)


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


@frozen
class Fairness:
    """Whether the gap between the seats' wins is at most `margin`. `is_fair` is None if that is not known."""

    text: str
    margin: float
    is_fair: bool | None

    def __str__(self) -> str:
        return self.text


@frozen
class _Doubt:
    """A figure that may be chance, and how many finished games would settle that."""

    seen: str
    games: float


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
    if simulation.players == 1 or _finished(simulation) < FEWEST_GAMES:
        return None
    leads = leads_of(simulation)
    pair = max(leads, key=leads.__getitem__)
    lead, variance = leads[pair]
    # The error is that of equal seats, which is the larger.
    error = sqrt(variance + lead**2 / (_finished(simulation)))
    return pair if lead > cutoff(FALSE_ALARM / comparisons / len(leads)) * error else None


def fairness_in_words(simulation: Simulation, *, comparisons: int = 1) -> str:
    """A sentence on whether the seats of one game differ. Empty for one player, or if no game finished."""
    finished = _finished(simulation)
    if simulation.players == 1 or not finished:
        return ""
    if seats := best_and_worst(simulation, comparisons=comparisons):
        return f"Seat {seats[0] + 1} wins measurably more often than seat {seats[1] + 1}."
    leads = leads_of(simulation).values()
    if finished >= FEWEST_GAMES and all(_is_small(*lead) for lead in leads):
        return "No seat has a measurable advantage."
    likely = sorted(wins.high for wins in simulation.wins)
    needed = _games_to_settle(min(1, sum(likely[-2:])), FALSE_ALARM / comparisons / len(leads))
    return f"Too few games to judge fairness. About {_rounded_up(needed, [simulation]):,} would settle it."


def check_margin(name: str, margin: object) -> None:
    if not (isinstance(margin, int | float) and 0 < margin < 1):
        raise InputError(f"`{name}` is a share between 0 and 1, such as 0.02 for 2 points, not {margin!r}.")


def judge_fairness(simulation: Simulation, margin: float, *, comparisons: int = 1) -> Fairness:
    """A test of equivalence: too few games can never make a game fair."""
    finished, tail = _finished(simulation), FALSE_ALARM / comparisons
    within = f"fair to within {100 * margin:g} point{'s' * (margin != 0.01)}"
    if simulation.players > 1 and finished < FEWEST_GAMES:
        return Fairness("too few finished games to tell", margin, None)
    gap = gap_within(simulation, tail)
    seen = f"a gap of {100 * gap.value:.1f}{' in finished games' * bool(simulation.unfinished)}"
    if gap.high <= margin:
        return Fairness(f"{within} ({seen})", margin, True)
    if gap.low > margin:
        return Fairness(f"not {within} ({seen})", margin, False)
    # Four times what would just settle the gap seen, as the true one may be nearer to the margin.
    reach = gap.high - gap.value if gap.value <= margin else gap.value - gap.low
    needed = 4 * finished * (reach / max(abs(margin - gap.value), margin / 4)) ** 2
    return Fairness(
        f"too few games to tell ({seen}): try about {_rounded_up(needed, [simulation]):,}", margin, None
    )


def judge(first: Simulation, other: Simulation, *, comparisons: int = 1, margins: bool = False) -> Verdict:
    """The two must have the same number of players, and different seeds.

    With `margins`, the text gives each share with its margin.
    """
    tail = FALSE_ALARM / (comparisons * _QUESTIONS) / 2
    unfinished = _change_of_share((first.unfinished, first.games), (other.unfinished, other.games), tail)
    clauses = _about_ending(first, other, unfinished is not None, margins)
    before, after = _finished(first), _finished(other)
    if min(before, after) < FEWEST_GAMES:
        clauses.append("too few finished games to compare length or fairness")
        if min(before, after):
            needed = _games_to_settle(0.5, tail / first.players)
            clauses[-1] += f": try about {_rounded_up(needed, [first, other]):,}"
        return Verdict("; ".join(clauses), unfinished=unfinished)

    gap, unchanged, doubts = None, [], []
    if first.players > 1:
        gap = _change_of_gap(first, other, tail)
        changes = _about_seats(first, other, tail / first.players, margins) + _about_gap(first, other, gap)
        clauses += changes
        if not changes and (doubt := _doubt_of_seats(first, other, tail / first.players, margins)):
            doubts.append(doubt)
        elif not changes:
            unchanged.append("fairness")

    length = _change_of_length(first, other, tail)
    # The games that were cut off are the longest, so a plain "shorter" could be untrue.
    all_finished = not (first.unfinished or other.unfinished)
    if length is not None:
        size = f"{abs(length):.0%}" if abs(length) >= 0.02 else percent(abs(length))
        subject = "" if all_finished else "finished games are "
        clauses.append(f"{subject}{size} {'shorter' if length < 0 else 'longer'}")
    elif doubt := _doubt_of_length(first, other, tail):
        doubts.append(doubt)
    else:
        unchanged.insert(0, "length" if all_finished else "the length of finished games")

    lost = (tally_of(first).lost_games, before), (tally_of(other).lost_games, after)
    if (nobody_wins := _change_of_share(*lost, tail)) is not None:
        was, now = (_in_words(share(*counts), margins) for counts in lost)
        clauses.append(f"nobody wins {now} of games (was {was})")
    if doubts:
        seen = " and ".join(doubt.seen for doubt in doubts)
        games = _rounded_up(max(doubt.games for doubt in doubts), [first, other])
        clauses.append(f"{seen}, but the games are too few to tell: about {games:,} would settle it")
    clauses += [f"no measurable change in {what}" for what in unchanged]
    return Verdict("; ".join(clauses), length, gap, unfinished, nobody_wins)


def _finished(simulation: Simulation) -> int:
    return simulation.games - simulation.unfinished


def _about_ending(first: Simulation, other: Simulation, changed: bool, margins: bool) -> list[str]:
    if not changed:
        return []
    was, now = (_in_words(share(found.unfinished, found.games), margins) for found in (first, other))
    limits = first.game.turn_limit, other.game.turn_limit
    if limits[0] != limits[1]:
        return [f"{now} of games do not finish in {limits[1]:,} turns (was {was} in {limits[0]:,})"]
    return [f"{now} of games do not finish (was {was})"]


def _about_seats(first: Simulation, other: Simulation, tail: float, margins: bool) -> list[str]:
    """The seats whose share of wins has measurably changed, the greatest gain first."""
    counts = _win_counts(first, other)
    changes = {seat: change for seat, pair in enumerate(counts) if (change := _change_of_share(*pair, tail))}
    if changes and len(set(counts)) == 1:
        names = {0: "each seat"}
    else:
        names = {seat: f"seat {seat + 1}" for seat in sorted(changes, key=lambda seat: -changes[seat])}
    figures = {
        name: _shares_in_words(first.wins[seat], other.wins[seat], margins) for seat, name in names.items()
    }
    return [f"{name} now wins {now}, was {was}" for name, (was, now) in figures.items()]


def _about_gap(first: Simulation, other: Simulation, change: float | None) -> list[str]:
    if change is None:
        return []
    sizes = f"{100 * gap_of(other):.1f} points between the best and worst seat, was {100 * gap_of(first):.1f}"
    return [f"{'fairer' if change < 0 else 'less fair'} ({sizes})"]


def _in_words(found: Estimate, margins: bool) -> str:
    return with_margin(found) if margins else percent(found.value)


def _shares_in_words(before: Estimate, after: Estimate, margins: bool) -> tuple[str, str]:
    """Whole percentages, unless they would hide the change or round to none or all."""
    was, now = before.value, after.value
    if margins or abs(now - was) < 0.02 or not (min(was, now) >= 0.01 and max(was, now) <= 0.99):
        return _in_words(before, margins), _in_words(after, margins)
    return f"{was:.0%}", f"{now:.0%}"


def _doubt_of_seats(first: Simulation, other: Simulation, tail: float, margins: bool) -> _Doubt | None:
    changes = [_difference(*pair) for pair in _win_counts(first, other)]
    if all(_is_small(*change) for change in changes):
        return None
    # Of two seats that moved equally far, name the one that gained.
    seat = max(range(first.players), key=lambda n: (round(abs(changes[n][0]), 9), changes[n][0]))
    was, now = _shares_in_words(first.wins[seat], other.wins[seat], margins)
    # A share varies most at a half, so allow for the nearest to that which is likely.
    likely = [min(max(0.5, wins.low), wins.high) for wins in (*first.wins, *other.wins)]
    variance = 2 * max(chance * (1 - chance) for chance in likely)
    return _Doubt(f"seat {seat + 1} won {now} (was {was})", _games_to_settle(variance, tail))


def _doubt_of_length(first: Simulation, other: Simulation, tail: float) -> _Doubt | None:
    before, after = length_sums(first), length_sums(other)
    was, now = mean_of(before).value, mean_of(after).value
    scale = was or 1
    if _is_small((now - was) / scale, (before.variance_of_mean + after.variance_of_mean) / scale**2):
        return None
    variance = sum(sums.variance_of_mean * sums.count for sums in (before, after)) / scale**2
    return _Doubt(f"a finished game took {now:,.1f} turns (was {was:,.1f})", _games_to_settle(variance, tail))


def _is_small(difference: float, variance: float) -> bool:
    return abs(difference) + _MARGIN * sqrt(variance) < _MATTERS


def _games_to_settle(variance_of_one: float, tail: float) -> float:
    """So many that any difference found is either measurable or known to be small."""
    return variance_of_one * ((cutoff(tail) + _MARGIN) / _MATTERS) ** 2


def _rounded_up(finished: float, simulations: Sequence[Simulation]) -> int:
    """The games to play for that many to finish, as a round number above those played."""
    games = max(max(finished / _finished(one), 1.2) * one.games for one in simulations)
    unit: int = 10 ** int(log10(games))
    return ceil(games / unit) * unit


def _win_counts(first: Simulation, other: Simulation) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """For each seat, its wins and the finished games, before and after."""
    before, after = tally_of(first).wins, tally_of(other).wins
    return [((before[n], _finished(first)), (after[n], _finished(other))) for n in range(first.players)]


def _difference(before: tuple[int, int], after: tuple[int, int]) -> tuple[float, float]:
    """The change in a share, and the larger of its pooled and Agresti-Caffo variances.

    Each of the two is too bold somewhere.
    """
    pooled = (before[0] + after[0]) / (before[1] + after[1])
    variances = (
        pooled * (1 - pooled) * (1 / before[1] + 1 / after[1]),
        sum((count + 1) * (games - count + 1) / (games + 2) ** 3 for count, games in (before, after)),
    )
    return after[0] / after[1] - before[0] / before[1], max(variances)


def _change_of_share(before: tuple[int, int], after: tuple[int, int], tail: float) -> float | None:
    change, variance = _difference(before, after)
    return change if abs(change) > cutoff(tail) * sqrt(variance) else None


def _change_of_length(first: Simulation, other: Simulation, tail: float) -> float | None:
    """Welch's test, with the cautious degrees of freedom."""
    before, after = length_sums(first), length_sums(other)
    was, now = mean_of(before).value, mean_of(after).value
    error = sqrt(before.variance_of_mean + after.variance_of_mean)
    measurable = abs(now - was) > cutoff(tail, min(before.count, after.count) - 1) * error
    return (now - was) / (was or 1) if measurable else None


def _change_of_gap(first: Simulation, other: Simulation, tail: float) -> float | None:
    """A gap is wider only if one lead of a seat over another beats every lead in the other game."""
    before, after = leads_of(first), leads_of(other)
    bar = cutoff(tail / len(before))

    def beats(lead: tuple[float, float], rival: tuple[float, float]) -> bool:
        return lead[0] - rival[0] > bar * sqrt(lead[1] + rival[1])

    for wider, narrower in ((after, before), (before, after)):
        widest = max(wider.values())
        if all(beats(widest, rival) for rival in narrower.values()):
            return gap_of(other) - gap_of(first)
    return None
