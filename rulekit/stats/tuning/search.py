"""Tries combinations of settings, the nearest to the base first, until one meets the goals."""

from collections.abc import Mapping, Sequence
from itertools import product
from os import PathLike
from pathlib import Path

from attrs import field, frozen

from rulekit.backends import ENGINES
from rulekit.base.errors import InputError, LoadError, RuleFault, RulekitError
from rulekit.batch.batching import usual_count
from rulekit.batch.numbered_games import BatchPlayer
from rulekit.batch.runner import AnyExecutor, Progress, TaskRunner
from rulekit.conform.results import Conformance
from rulekit.conform.suite import run_suite
from rulekit.engine.bots.seeded import Seat
from rulekit.loader.components.cards import spelling
from rulekit.loader.load import load_again
from rulekit.loader.variant_template import variant_with_settings
from rulekit.model.game import Game
from rulekit.stats import sweeps
from rulekit.stats.simulation import Simulation, check_games, player_counts_of, setups_for
from rulekit.stats.tuning.contenders import Contender, Experiment
from rulekit.stats.tuning.goals import Bounds, Goal, goals_of, shortfall
from rulekit.stats.verdicts import FEWEST_GAMES

MOST_COMBINATIONS = 5_000
# A combination's first games and its most, as a part and a multiple of those that `simulate` would play.
_FIRST_SHARE, _MOST_TIMES = 50, 20
_RUNNERS_UP = 8


@frozen
class Tuning:
    """`game` has the `settings` that were found, or if the goals are not `met`, those that came nearest.

    `goals` and `simulations` are of fresh games. `conformance` is None unless the goals are met. Of the
    combinations `tried`, those in `unsettled` were too close to a goal to call, and `skipped` has what was
    wrong with those that could not be played. `variant` is the text of a rule file.
    """

    game: Game = field(eq=False)
    settings: Mapping[str, str] = field(hash=False)
    met: bool
    goals: tuple[Goal, ...]
    simulations: tuple[Simulation, ...]
    conformance: Conformance | None = field(eq=False)
    variant: str
    combinations: int
    tried: int
    games: int
    unsettled: tuple[str, ...]
    skipped: Mapping[str, str] = field(hash=False)

    @property
    def ok(self) -> bool:
        return self.conformance is not None and self.conformance.ok


def tune(
    game: Game,
    ranges: sweeps.Ranges,
    *,
    turns_each: Bounds | None = None,
    gap: float | None = None,
    reports: Mapping[str, Bounds] | None = None,
    players: int | Sequence[int] | None = None,
    games: int | None = None,
    seed: int = 0,
    seats: Seat | Sequence[Seat] = (),
    jobs: int | None = None,
    executor: AnyExecutor | None = None,
    progress: Progress | None = None,
    engine: str = ENGINES[0],
    path: str | PathLike[str] | None = None,
) -> Tuning:
    """Finds the values in `ranges` that are nearest to the game's own and meet the goals, for all `players`.

    `games` is the most that one combination gets, and `progress` is called with the combinations tried and
    in all. `path` is where the variant is meant to be saved, so that it can name its base.
    """
    setups = [setups_for([game], count, seats, seed, engine)[0] for count in player_counts_of(players)]
    check_games(games)
    runner = TaskRunner(jobs, executor)
    goals, axes = goals_of(game, turns_each, gap, reports or {}), sweeps.axes_of(game, ranges)
    if not axes:
        raise InputError("Give a range of values for at least one setting, such as goal=4..16.")
    if (size := sweeps.size_of(axes)) > MOST_COMBINATIONS:
        raise InputError(
            f"That is {size:,} combinations, and the limit is {MOST_COMBINATIONS:,}. Take larger steps."
        )
    place = None if path is None else Path(path)
    # If the variant cannot name its base, say so before the games.
    variant_with_settings(game, place)
    usual = usual_count(BatchPlayer(setups[-1]))
    experiment = Experiment(
        setups, goals, max(FEWEST_GAMES, usual // _FIRST_SHARE), usual, games or _MOST_TIMES * usual, runner
    )
    search = _Search(game, experiment)
    best = search.run(_nearest_first(game, axes, len(setups[-1].seats)), progress or (lambda *_: None))
    checked = (
        run_suite(best.game, seed=seed, engine=engine, jobs=jobs, executor=executor) if best.met else None
    )
    return Tuning(
        game=best.game,
        settings=dict(value.split("=", 1) for value in best.values),
        met=bool(best.met),
        goals=tuple(best.goals),
        simulations=tuple(best.simulations),
        conformance=checked,
        variant=variant_with_settings(best.game, place),
        combinations=size,
        tried=search.tried,
        games=search.games,
        unsettled=tuple(
            " ".join(values) for values in search.unsettled if values != best.values or not best.met
        ),
        skipped={" ".join(values): str(error) for values, error in search.skipped.items()},
    )


def _nearest_first(game: Game, axes: sweeps.Axes, players: int) -> list[tuple[str, ...]]:
    distances = [_distances(_own_value(game, name, players), values) for name, values in axes.items()]
    totals = [round(sum(each), 9) for each in product(*distances)]
    return [
        values
        for _, values in sorted(zip(totals, sweeps.grid_of(axes), strict=True), key=lambda pair: pair[0])
    ]


def _own_value(game: Game, name: str, players: int) -> str:
    if setting := game.parts.settings.get(name):
        return spelling(game.parts, setting.type, setting.value)
    tokens = game.parts.tokens[name]
    return str(tokens.by_players.get(players, tokens.count))


def _distances(own: str, values: Sequence[str]) -> list[float]:
    """From 0 for the game's own value to 1 for the farthest, so that each setting weighs the same."""
    try:
        steps = [abs(int(value) - int(own)) for value in values]
    except ValueError:
        steps = [value.lower() != own for value in values]
    return [step / (max(steps) or 1) for step in steps]


class _Search:
    def __init__(self, base: Game, experiment: Experiment) -> None:
        self._base, self._experiment = base, experiment
        self._runners_up: list[Contender] = []
        self.tried = self.games = 0
        self.unsettled: list[tuple[str, ...]] = []
        self.skipped: dict[tuple[str, ...], RulekitError] = {}

    def run(self, combinations: Sequence[tuple[str, ...]], progress: Progress) -> Contender:
        """The winner, or else the nearest, on fresh games."""
        for values in combinations:
            progress(self.tried, len(combinations))
            self.tried += 1
            try:
                if winner := self._try(values):
                    return winner
            except (LoadError, RuleFault) as error:
                self.skipped[values] = error
        progress(self.tried, len(combinations))
        if not self._runners_up:
            raise next(iter(self.skipped.values()))
        return self._afresh(self._nearest())

    def _try(self, values: tuple[str, ...]) -> Contender | None:
        contender = Contender(
            self._experiment, load_again(self._base, [*self._base.overrides, *values]), values
        )
        while contender.met is None and contender.games < self._experiment.most_games:
            self._play(contender, contender.next_count)
        if contender.met and (fresh := self._afresh(contender)).met:
            return fresh
        if contender.met is not False:
            self.unsettled.append(values)
        self._runners_up = _by_shortfall([*self._runners_up, contender])[:_RUNNERS_UP]
        return None

    def _nearest(self) -> Contender:
        """A few games can flatter, so the nearest ones play on, and the worse half drops out each time."""
        contenders, experiment = self._runners_up, self._experiment
        while len(contenders) > 1:
            for contender in contenders:
                if contender.games < experiment.usual_games:
                    self._play(contender, contender.next_count)
            contenders = _by_shortfall(contenders)[: (len(contenders) + 1) // 2]
        return contenders[0]

    def _afresh(self, contender: Contender) -> Contender:
        """In one go: to stop at a lucky moment would make the intervals untrue."""
        fresh = Contender(self._experiment, contender.game, contender.values, is_fresh=True)
        self._play(
            fresh, min(max(contender.next_count, self._experiment.usual_games), self._experiment.most_games)
        )
        return fresh

    def _play(self, contender: Contender, games: int) -> None:
        self.games += (games - contender.games) * len(self._experiment.setups)
        contender.play_up_to(games)


def _by_shortfall(contenders: Sequence[Contender]) -> list[Contender]:
    return sorted(contenders, key=lambda contender: shortfall(contender.goals))
