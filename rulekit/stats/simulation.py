"""Measures one game."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate, permutations
from math import sqrt

from attrs import evolve, field, frozen

from rulekit.backends import ENGINES
from rulekit.base import limits
from rulekit.base.errors import InputError, check_argument
from rulekit.batch.batching import Run, play_out
from rulekit.batch.runner import AnyExecutor, Progress, TaskRunner
from rulekit.batch.setups import Setup, usual_players
from rulekit.batch.tallies import Sums, Tally
from rulekit.engine.bots.seeded import Seat, with_bot_named
from rulekit.model.game import Game
from rulekit.model.types import YESNO
from rulekit.stats.estimates import TAIL, Estimate, cutoff, mean_of, share
from rulekit.stats.options import OptionFigures, figures_of


@frozen
class Simulation:
    """What `games` games came to. `seats` has each player's bot, seat 1 first.

    All figures but `unfinished` are about finished games. If there are none, they are None or empty.
    """

    game: Game = field(eq=False)
    seats: tuple[Seat, ...]
    seed: int
    _tally: Tally = field(repr=False, hash=False)

    @property
    def players(self) -> int:
        return len(self.seats)

    @property
    def games(self) -> int:
        return self._tally.games

    @property
    def unfinished(self) -> int:
        """How many games were stopped at the turn limit."""
        return self.games - self._tally.lengths.total()

    @property
    def lengths(self) -> Mapping[int, int]:
        """For each number of turns, shortest first, how many games took that many."""
        return dict(sorted(self._tally.lengths.items()))

    @property
    def turns(self) -> Estimate | None:
        """The mean length."""
        return mean_of(length_sums(self)) if self._tally.lengths else None

    @property
    def turns_each(self) -> Estimate | None:
        """The mean length, divided among the players."""
        turns = self.turns
        return (
            Estimate(*(end / self.players for end in (turns.value, turns.low, turns.high))) if turns else None
        )

    @property
    def gap(self) -> Estimate | None:
        """Between the shares of the seats that win most and least."""
        return gap_within(self, TAIL) if self._tally.lengths else None

    def percentile(self, percent: float) -> int | None:
        """The fewest turns within which that many games in 100 were over."""
        if not 0 <= percent <= 100:
            raise InputError(f"A percentile is from 0 to 100, not {percent}.")
        if not (lengths := self.lengths):
            return None
        so_far = [100 * games for games in accumulate(lengths.values())]
        return list(lengths)[bisect_left(so_far, percent * sum(lengths.values()))]

    @property
    def wins(self) -> tuple[Estimate, ...]:
        """For each seat, the share of games that it won or shared."""
        return self._shares([self._tally.wins[seat] for seat in range(self.players)])

    @property
    def shared_wins(self) -> tuple[Estimate, ...]:
        """For each seat, the share of games that it won together with another."""
        return self._shares([self._tally.shared[seat] for seat in range(self.players)])

    @property
    def nobody_wins(self) -> Estimate | None:
        return next(iter(self._shares([self._tally.lost_games])), None)

    @property
    def rules(self) -> Mapping[str, Estimate]:
        """How often each rule fires in a game. Rules with no logic are left out."""
        names = (rule.name for rule in self.game.rules if rule.reactions)
        return {name: mean_of(sums) for name, sums in zip(names, self._tally.rules, strict=False)}

    @property
    def reports(self) -> Mapping[str, Estimate]:
        """The mean of each `report` at the game's end."""
        pairs = zip(self.game.reports, self._tally.reports, strict=False)
        return {
            report.name: share(sums.total, sums.count) if report.value.type == YESNO else mean_of(sums)
            for report, sums in pairs
        }

    @property
    def scores(self) -> tuple[Estimate | None, ...]:
        """For each seat, the mean `score` at the game's end. It is empty if the game has no score."""
        return tuple(mean_of(sums) if sums.count else None for sums in self._tally.scores)

    @property
    def options(self) -> tuple[OptionFigures, ...]:
        """Empty unless they were asked for."""
        return figures_of(self.game, self._tally)

    def _shares(self, counts: Sequence[int]) -> tuple[Estimate, ...]:
        finished = self.games - self.unfinished
        return tuple(share(count, finished) for count in counts if finished)


def tally_of(simulation: Simulation) -> Tally:
    """The raw counts, which are no part of the public result."""
    return simulation._tally


def length_sums(simulation: Simulation) -> Sums:
    lengths = simulation.lengths.items()
    return sum((Sums(games, games * turns, games * turns**2) for turns, games in lengths), Sums())


def leads_of(simulation: Simulation) -> dict[tuple[int, int], tuple[float, float]]:
    """For each ordered pair of seats, the first one's lead and its variance. Shared wins only lessen that."""
    wins, games = tally_of(simulation).wins, simulation.games - simulation.unfinished
    leads = {}
    for seat, rival in permutations(range(simulation.players), 2):
        ahead = wins[seat] - wins[rival]
        either = min(1.0, (wins[seat] + wins[rival] + 2) / (games + 2))
        leads[seat, rival] = ahead / games, (either - (ahead / (games + 2)) ** 2) / games
    return leads


def gap_within(simulation: Simulation, tail: float) -> Estimate:
    """Each end is wrong with at most the chance `tail`.

    The upper end is wrong only if the truly widest lead is underrated. Any lead can spoil the lower one.
    """
    if not (leads := leads_of(simulation).values()):
        return Estimate(0.0, 0.0, 0.0)
    low = max(lead - cutoff(tail / len(leads)) * sqrt(variance) for lead, variance in leads)
    high = max(lead + cutoff(tail) * sqrt(variance) for lead, variance in leads)
    return Estimate(max(leads)[0], max(0.0, low), min(1.0, high))


def simulate(
    game: Game,
    *,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    seats: Seat | Sequence[Seat] = (),
    jobs: int | None = None,
    executor: AnyExecutor | None = None,
    progress: Progress | None = None,
    engine: str = ENGINES[0],
    options: bool = False,
) -> Simulation:
    """Plays `games` games: by default 10,000, or fewer if they are long. Raises RuleFault if the rules fail.

    `seats` has one Seat for all players or one for each. The result does not depend on `jobs`, which
    is one for each core by default, on `executor`, or on whether `engine` is "wasm" or "python".
    `progress` is called with games done and in all. With `options`, each option of each choice is counted.
    """
    (setup,) = setups_for([game], players, seats, seed, engine)
    return simulate_all(
        [evolve(setup, counts_options=bool(options))], games, TaskRunner(jobs, executor), progress
    )[0]


def setups_for(
    games: Sequence[Game], players: int | None, seats: Seat | Sequence[Seat], seed: int, engine: str
) -> list[Setup]:
    """Checks a caller's arguments. The games get `seed`, `seed + 1` and so on, to be independent."""
    seats = seats if isinstance(seats, Sequence) else [seats]
    for game in games:
        check_argument("game", game, Game)
    for seat in seats:
        check_argument("seats", seat, Seat)
    check_argument("seed", seed, int)
    if engine not in ENGINES:
        raise InputError(f"`engine` must be {' or '.join(map(repr, ENGINES))}, not {engine!r}.")
    count = player_count(games, players, seats)
    check_argument("players", count, int)
    return [
        Setup(game, seated(game, count, seats), seed + number, engine) for number, game in enumerate(games)
    ]


def simulate_all(
    setups: Sequence[Setup], games: int | None, runner: TaskRunner, progress: Progress | None
) -> list[Simulation]:
    check_games(games)
    runs = [Run(setup, games) for setup in setups]
    play_out(runs, runner, progress)
    return [Simulation(s.game, s.seats, s.seed, run.tally) for s, run in zip(setups, runs, strict=True)]


def check_games(games: int | None) -> None:
    if games is not None and not (isinstance(games, int) and 1 <= games <= limits.GAMES):
        raise InputError(f"`games` must be a whole number from 1 to {limits.GAMES:,}, not {games}.")


def player_counts_of(players: int | Sequence[int] | None) -> Sequence[int | None]:
    if not isinstance(players, Sequence):
        return [players]
    if not 1 <= len(players) <= limits.PLAYERS:
        raise InputError(f"`players` must be a number, or a list of 1 to {limits.PLAYERS} numbers.")
    return players


def player_count(games: Sequence[Game], players: int | None, seats: Sequence[Seat]) -> int:
    """As asked, or one for each of several seats, or as near to two as all the games allow."""
    if players is not None:
        return players
    return len(seats) if len(seats) > 1 else usual_players(games)


def seated(game: Game, players: int, seats: Sequence[Seat]) -> tuple[Seat, ...]:
    game.check_players(players)
    if len(seats) not in (0, 1, players):
        raise InputError(
            f"There are {len(seats)} bots for {players} seats. Give one for all, or one for each."
        )
    everyone = seats if len(seats) == players else [*(seats or [Seat()])] * players
    return tuple(with_bot_named(game, seat) for seat in everyone)
