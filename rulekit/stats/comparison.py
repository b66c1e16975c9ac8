"""Measures several games side by side."""

from collections.abc import Sequence

from attrs import frozen

from rulekit.backends import ENGINES
from rulekit.engine.bots.seeded import Seat
from rulekit.errors import InputError
from rulekit.model.game import Game
from rulekit.stats.parallel import Executor, Progress
from rulekit.stats.simulation import Simulation, setups_for, simulate_all
from rulekit.stats.verdicts import Verdict, judge


@frozen
class Comparison:
    """`verdicts` has one for each of `others`, which says how it differs from `first`."""

    first: Simulation
    others: tuple[Simulation, ...]
    verdicts: tuple[Verdict, ...]


def compare(
    first: Game,
    *others: Game,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    seats: Seat | Sequence[Seat] = (),
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    engine: str = ENGINES[0],
) -> Comparison:
    """Takes the arguments of `simulate`. The games get `seed`, `seed + 1` and so on, to be independent."""
    if not others:
        raise InputError("It takes two games to compare.")
    setups = setups_for([first, *others], players, seats, seed, engine)
    baseline, *rest = simulate_all(setups, games, jobs, executor, progress)
    verdicts = tuple(judge(baseline, other, comparisons=len(rest)) for other in rest)
    return Comparison(baseline, tuple(rest), verdicts)
