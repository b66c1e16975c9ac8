"""Measures several games side by side."""

from collections.abc import Sequence

from attrs import frozen

from rulekit.backends import ENGINES
from rulekit.base.errors import InputError
from rulekit.batch.runner import AnyExecutor, Progress, TaskRunner
from rulekit.engine.bots.seeded import Seat
from rulekit.model.game import Game
from rulekit.stats.simulation import Simulation, player_counts_of, setups_for, simulate_all
from rulekit.stats.verdicts import Fairness, Verdict, check_margin, judge, judge_fairness


@frozen
class Comparison:
    """`verdicts` has one for each of `others`, which says how it differs from `first`.

    If a margin was stated, `fairness` has one for `first` and then one for each of `others`.
    """

    first: Simulation
    others: tuple[Simulation, ...]
    verdicts: tuple[Verdict, ...]
    fairness: tuple[Fairness, ...] = ()


def compare(
    first: Game,
    *others: Game,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    seats: Seat | Sequence[Seat] = (),
    jobs: int | None = None,
    executor: AnyExecutor | None = None,
    progress: Progress | None = None,
    engine: str = ENGINES[0],
    fair_within: float | None = None,
) -> Comparison:
    """Takes the arguments of `simulate`. The games get `seed`, `seed + 1` and so on, to be independent.

    With `fair_within`, it also says of each game whether the gap between its seats is at most that share.
    """
    if not others and fair_within is None:
        raise InputError("It takes two games to compare.")
    if isinstance(players, Sequence):
        raise InputError("`players` must be of type int. Compare once for each number of players.")
    arguments = players, games, seed, seats, jobs, executor, progress, engine, fair_within
    return compare_by_players([first, *others], *arguments)[0]


def compare_by_players(
    compared: Sequence[Game],
    players: int | Sequence[int] | None,
    games: int | None,
    seed: int,
    seats: Seat | Sequence[Seat],
    jobs: int | None,
    executor: AnyExecutor | None,
    progress: Progress | None,
    engine: str,
    fair_within: float | None,
) -> list[Comparison]:
    """One for each number of players. They share one chance of a false alarm."""
    if fair_within is not None:
        check_margin("fair_within", fair_within)
    counts = player_counts_of(players)
    setups = [setup for count in counts for setup in setups_for(compared, count, seats, seed, engine)]
    found, comparisons = simulate_all(setups, games, TaskRunner(jobs, executor), progress), []
    for start in range(0, len(found), len(compared)):
        first, *rest = group = found[start : start + len(compared)]
        verdicts = [judge(first, other, comparisons=len(found) - len(counts)) for other in rest]
        fairness = [judge_fairness(one, fair_within, comparisons=len(found)) for one in group if fair_within]
        comparisons.append(Comparison(first, tuple(rest), tuple(verdicts), tuple(fairness)))
    return comparisons
