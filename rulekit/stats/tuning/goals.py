"""What a designer wants of a game, and whether some games show that it is so."""

from collections.abc import Mapping, Sequence
from math import inf, isnan

from attrs import frozen

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.model.game import Game
from rulekit.stats.estimates import Estimate, share
from rulekit.stats.simulation import Simulation
from rulekit.stats.verdicts import FEWEST_GAMES, check_margin

# The lowest and the highest value that will do. None leaves that side open.
Bounds = tuple[float | None, float | None]
# All other figures leave unfinished games out, and so say little if those are many.
MOST_UNFINISHED = 0.01


@frozen
class Goal:
    """`name` is turns_each, gap, unfinished or report:NAME. What was `measured` is None if no game finished.

    `met` is True if the whole 95% interval is from `low` to `high`, False if none of it is, and else None.
    """

    name: str
    low: float | None
    high: float | None
    players: int = 0
    measured: Estimate | None = None
    met: bool | None = None


def goals_of(
    game: Game, turns_each: Bounds | None, gap: float | None, reports: Mapping[str, Bounds]
) -> list[Goal]:
    """Checks a caller's arguments."""
    goals = [] if turns_each is None else [_between("turns_each", turns_each)]
    if gap is not None:
        check_margin("gap", gap)
        goals.append(Goal("gap", None, gap))
    if not isinstance(reports, Mapping):
        raise InputError('`reports` must be a dictionary, such as {"tricks": (10, 20)}.')
    known = [report.name for report in game.reports]
    for name, bounds in reports.items():
        if str(name).lower() not in known:
            raise InputError(
                f"{game.title} has no report called `{name}`. {suggest(str(name), known)}".strip()
            )
        goals.append(_between(f"report:{name.lower()}", bounds))
    if not goals:
        raise InputError(
            "Give a goal: the turns for each player, a gap between the seats, or a range for a report."
        )
    return [*goals, Goal("unfinished", None, MOST_UNFINISHED)]


def _between(name: str, bounds: Bounds) -> Goal:
    ends = (
        [end for end in bounds if end is not None]
        if isinstance(bounds, Sequence) and len(bounds) == 2
        else []
    )
    if not ends or not all(
        isinstance(end, int | float) and not isnan(end) and abs(end) != inf for end in ends
    ):
        raise InputError(f"The goal for {name} must be (lowest, highest), with None for an open end.")
    if ends != sorted(ends):
        raise InputError(f"The goal for {name} must have its lower number first.")
    return Goal(name, *bounds)


def judged(goal: Goal, found: Simulation) -> Goal:
    measured, met = _figure(goal.name, found), None
    enough = goal.name == "unfinished" or found.games - found.unfinished >= FEWEST_GAMES
    if measured and enough:
        low, high = _ends(goal)
        if measured.high < low or measured.low > high:
            met = False
        elif low <= measured.low and measured.high <= high:
            met = True
    return Goal(goal.name, goal.low, goal.high, found.players, measured, met)


def shortfall(goals: Sequence[Goal]) -> float:
    """By how much the measured values miss, each as a share of the bound that it misses."""
    total = 0.0
    for goal in goals:
        if not goal.measured:
            return inf
        low, high = _ends(goal)
        nearest = min(max(low, goal.measured.value), high)
        # Shares count as they are. By their small bounds, their noise would outweigh all else.
        scale = 1 if goal.name in ("gap", "unfinished") else abs(nearest) or 1
        total += abs(goal.measured.value - nearest) / scale
    return total


def _ends(goal: Goal) -> tuple[float, float]:
    return -inf if goal.low is None else goal.low, inf if goal.high is None else goal.high


def _figure(name: str, found: Simulation) -> Estimate | None:
    if name == "unfinished":
        return share(found.unfinished, found.games)
    if name == "gap":
        return found.gap
    return found.turns_each if name == "turns_each" else found.reports.get(name.removeprefix("report:"))
