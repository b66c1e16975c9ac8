"""Measures a game for its rulebook, quickly, and with the same figures on every machine."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from attrs import frozen

from rulekit.engine.bots import Seeded
from rulekit.engine.compiler.program import Program, prepare
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick
from rulekit.errors import RuleFault
from rulekit.model.game import Game
from rulekit.model.library import SUFFIX
from rulekit.rulebook.figures import HowItPlays, Measured
from rulekit.stats.simulation import Simulation, simulate
from rulekit.stats.verdicts import best_and_worst, judge

_MOST_PLAYER_COUNTS = 6
_COUNTS_OF_GAMES = (1_000, 500, 400, 300, 200, 100, 50, 30, 10, 5, 1)
# Effort is counted in turns. A decision costs half of one, and four for each further option to weigh.
_EFFORT, _MOST_EFFORT = 22_000, 100_000
# A game that declares a flaw is played for longer, so that its figures can bear it out.
_MORE_FOR_A_FLAW = 3
_ENOUGH_GAMES = 100
_TRIAL_GAMES, _TRIAL_EFFORT = 10, 600


def how_it_plays(game: Game, base: Game | None) -> HowItPlays:
    allowed, shown = game.players, min(len(game.players), _MOST_PLAYER_COUNTS)
    counts = [allowed[place * (len(allowed) - 1) // max(1, shown - 1)] for place in range(shown)]
    try:
        rows = tuple(_measured(game, base, players, shown) for players in counts)
    except RuleFault as fault:
        problem = f"{fault.owner}: " * bool(fault.owner) + fault.problem.partition("\n")[0]
        return HowItPlays(game.bot_names[0], _seed(game), (), problem=problem)
    broken = frozenset(law for players in counts for law in _trial(game, players).broken)
    return HowItPlays(game.bot_names[0], _seed(game), rows, broken)


def _measured(game: Game, base: Game | None, players: int, comparisons: int) -> Measured:
    played, change = _played(game, players), ""
    if base and players in base.players:
        with suppress(RuleFault):
            change = judge(_played(base, players), played, comparisons=comparisons).text
    low, high = played.percentile(10), played.percentile(90)
    return Measured(
        players=players,
        games=played.games,
        unfinished=played.unfinished,
        turns=played.turns.value if played.turns else None,
        usual=None if low is None or high is None else (low, high),
        wins=tuple(share.value for share in played.wins),
        uneven=best_and_worst(played, comparisons=comparisons),
        nobody_wins=played.nobody_wins.value if played.nobody_wins else 0,
        change=change,
    )


@lru_cache(maxsize=64)
def _played(game: Game, players: int) -> Simulation:
    flawed = any(remark.kind == "flaw" for remark in game.remarks)
    effort = _trial(game, players).effort / (_MORE_FOR_A_FLAW if flawed else 1)
    fitting = (n for n in _COUNTS_OF_GAMES if n * effort <= (_EFFORT if n > _ENOUGH_GAMES else _MOST_EFFORT))
    return simulate(game, players=players, games=next(fitting, 1), seed=_seed(game), jobs=1)


@lru_cache(maxsize=2)
def _prepared(game: Game) -> Program:
    return prepare(game, laws=True)


@frozen
class _Trial:
    """A few games, to learn the effort of one and whether a law is plainly broken."""

    effort: float
    broken: set[str]


@lru_cache(maxsize=64)
def _trial(game: Game, players: int) -> _Trial:
    machine = Machine(_prepared(game), players)
    source, games, broken = _Toiling(machine, 0), 0, set()
    while games < _TRIAL_GAMES and source.effort < _TRIAL_EFFORT:
        turns = machine.play(source).turns
        source.effort += turns
        games += 1
        broken |= {breach.site.name for breach in machine.breaches}
    return _Trial(source.effort / games, broken)


class _Toiling(Seeded):
    effort = 0.0

    def pick(self, request: Pick) -> int | None:
        self.effort += 0.5
        return super().pick(request)

    def decide(self, choice: str, seat: int, options: Sequence[int], optional: bool) -> int | None:
        self.effort += 4 * (len(options) - 1)
        return super().decide(choice, seat, options, optional)


def _seed(game: Game) -> int:
    """A variant never shares its base's seed, and a base has the same figures on every page."""
    return sum(file.name.lower().endswith(SUFFIX) for file in game.files) + bool(game.overrides)
