"""Measures one combination of settings, with more games only while it is in doubt."""

from collections.abc import Sequence

from attrs import evolve, frozen

from rulekit.batch.batching import Run, play_out
from rulekit.batch.runner import TaskRunner
from rulekit.batch.setups import Setup
from rulekit.model.game import Game
from rulekit.stats.simulation import Simulation
from rulekit.stats.tuning.goals import Goal, judged

_GROWTH = 4


@frozen
class Experiment:
    """`setups` has the base's setup for each number of players. The counts of games are for each of them."""

    setups: Sequence[Setup]
    goals: Sequence[Goal]
    first_games: int
    usual_games: int
    most_games: int
    runner: TaskRunner


class Contender:
    def __init__(
        self, experiment: Experiment, game: Game, values: tuple[str, ...], *, is_fresh: bool = False
    ) -> None:
        """A fresh one has another seed, so the luck that got its game picked does not count again."""
        self.game, self.values, self._experiment = game, values, experiment
        self._setups = [evolve(setup, game=game, seed=setup.seed + is_fresh) for setup in experiment.setups]
        self._runs = [Run(setup, experiment.first_games) for setup in self._setups]
        self.games = 0
        self.goals: list[Goal] = []

    @property
    def simulations(self) -> list[Simulation]:
        pairs = zip(self._setups, self._runs, strict=True)
        return [Simulation(self.game, setup.seats, setup.seed, run.tally) for setup, run in pairs]

    @property
    def met(self) -> bool | None:
        verdicts = {goal.met for goal in self.goals}
        return False if False in verdicts else True if verdicts == {True} else None

    @property
    def next_count(self) -> int:
        wanted = _GROWTH * self.games or self._experiment.first_games
        return min(wanted, self._experiment.most_games)

    def play_up_to(self, games: int) -> None:
        if games > self.games:
            for run in self._runs:
                run.games = games
            play_out(self._runs, self._experiment.runner)
            self.games = games
            self.goals = [
                judged(goal, found) for found in self.simulations for goal in self._experiment.goals
            ]
