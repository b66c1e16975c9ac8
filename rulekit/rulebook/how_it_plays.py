"""Measures a game for its rulebook, quickly, and with the same figures on every machine."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from attrs import evolve

from rulekit.base.errors import InputError, RuleFault
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS
from rulekit.core.program import Program
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick, Race
from rulekit.loader.library import SUFFIX
from rulekit.model.game import Game
from rulekit.rulebook.law_search import search_laws
from rulekit.rulebook.measurements import HowItPlays, Measured, Share
from rulekit.stats.estimates import Estimate, with_margin
from rulekit.stats.simulation import Simulation, seated, simulate
from rulekit.stats.verdicts import fairness_in_words, judge

_MOST_PLAYER_COUNTS = 6
_COUNTS_OF_GAMES = (1_000, 500, 400, 300, 200, 100, 50, 30, 10, 5, 1)
_EFFORT, _MOST_EFFORT = 22_000, 100_000
# A game that declares a flaw is played for longer, so that its figures can bear it out.
_MORE_FOR_A_FLAW = 3
_ENOUGH_GAMES = 100
# Under a second, for each number of players.
_EFFORT_OF_ODDS = 300_000
# Far below the last digit of a mean, and of a chance, that is called exact.
_MOST_ERROR, _MOST_CHANCE_ERROR = 1e-5, 5e-10
_TRIAL_GAMES, _TRIAL_EFFORT = 10, 600


def how_it_plays(game: Game, base: Game | None, replays: Path | None = None) -> HowItPlays:
    allowed, shown = game.players, min(len(game.players), _MOST_PLAYER_COUNTS)
    counts = [allowed[place * (len(allowed) - 1) // max(1, shown - 1)] for place in range(shown)]
    rows: tuple[Measured, ...] = ()
    laws, problem = search_laws(game, replays), ""
    try:
        rows = tuple(_measured(game, base, players, shown) for players in counts)
        rows = _exact_where_quick(game, rows)
        broken = {GAME_ENDS for row in rows if row.unfinished or row.never_ends}
    except RuleFault as fault:
        problem = f"{fault.owner}: " * bool(fault.owner) + fault.problem.partition("\n")[0]
        broken = {NO_FAULTS}
    return HowItPlays(
        game.bot_names[0], _seed(game), rows, evolve(laws, broken=laws.broken | broken), problem
    )


def _measured(game: Game, base: Game | None, players: int, comparisons: int) -> Measured:
    played, change = _played(game, players), ""
    if base and players in base.players:
        with suppress(RuleFault):
            change = judge(_played(base, players), played, comparisons=comparisons, margins=True).text
    low, high = played.percentile(10), played.percentile(90)
    return Measured(
        players=players,
        games=played.games,
        unfinished=played.unfinished,
        turns=played.turns.value if played.turns else None,
        usual=None if low is None or high is None else (low, high),
        wins=tuple(map(_share, played.wins)),
        fairness=fairness_in_words(played, comparisons=comparisons),
        nobody_wins=_share(played.nobody_wins) if played.nobody_wins and played.nobody_wins.value else None,
        change=change,
    )


def _exact_where_quick(game: Game, rows: tuple[Measured, ...]) -> tuple[Measured, ...]:
    """Once it is too dear or too rough, more players are not tried."""
    exact = []
    with suppress(InputError, RuleFault):
        from rulekit.probability.odds import odds_with_bots

        for row in rows:
            found = odds_with_bots(game, seated(game, row.players, ()), _EFFORT_OF_ODDS)
            if found.error > _MOST_ERROR or (error := found.chance_error) > _MOST_CHANCE_ERROR:
                break
            wins, nobody, never = (
                found.fractions[name] if found.fractions else getattr(found, name)
                for name in ("wins", "nobody_wins", "never_ends")
            )
            exact.append(
                evolve(
                    row,
                    is_exact=True,
                    turns=found.turns and round(found.turns, 6),
                    wins=tuple(_chance(chance, error) for chance in wins),
                    fairness=_exact_fairness([*map(Fraction, wins)], error)
                    if row.players > 1 and any(wins)
                    else "",
                    nobody_wins=_chance(nobody, error) if nobody else None,
                    never_ends=_chance(never, error) if never else None,
                )
            )
    return (*exact, *rows[len(exact) :])


def _exact_fairness(wins: Sequence[Fraction], error: float) -> str:
    best, worst = (
        next(seat for seat, chance in enumerate(wins, 1) if abs(chance - end) <= 2 * error)
        for end in (max(wins), min(wins))
    )
    if best != worst:
        return f"Seat {best} wins more often than seat {worst}."
    return "No seat has a measurable advantage." if error else "No seat has an advantage."


def _chance(value: Fraction | float, error: float) -> Share:
    """The last digits may depend on the machine."""
    rounded = round(float(value), 9)
    if 0 < value < 0.00005 or (rounded >= 0.99995 and 1 - value > error):
        return Share(rounded, "under 0.01%" if value < 0.5 else "over 99.99%")
    return Share(rounded, f"{100 * rounded:.2f}".rstrip("0").rstrip(".") + "%")


def _share(estimate: Estimate) -> Share:
    return Share(estimate.value, with_margin(estimate))


@lru_cache(maxsize=64)
def _played(game: Game, players: int) -> Simulation:
    flawed = any(remark.kind == "flaw" for remark in game.remarks)
    effort = _effort_of_a_game(game, players) / (_MORE_FOR_A_FLAW if flawed else 1)
    fitting = (n for n in _COUNTS_OF_GAMES if n * effort <= (_EFFORT if n > _ENOUGH_GAMES else _MOST_EFFORT))
    return simulate(game, players=players, games=next(fitting, 1), seed=_seed(game), jobs=1)


@lru_cache(maxsize=2)
def _prepared(game: Game) -> Program:
    return prepare(game)


class _Metered(Seeded):
    """Effort is counted in turns. A decision costs half of one, and more for a second and a third option."""

    effort = 0.0

    def pick(self, request: Pick) -> int | None:
        self.effort += 0.5 + 4 * min(2, len(request.options) - 1)
        return super().pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self.effort += sum(4 * (len(options) - 1) for options in request.options.values())
        return super().race(request)


def _effort_of_a_game(game: Game, players: int) -> float:
    machine = Machine(_prepared(game), players)
    source, games = _Metered(machine, 0), 0
    while games < _TRIAL_GAMES and source.effort < _TRIAL_EFFORT:
        turns = machine.play(source).turns
        source.effort += turns
        games += 1
    return source.effort / games


def _seed(game: Game) -> int:
    """A variant never shares its base's seed, and a base has the same figures on every page."""
    return sum(file.name.lower().endswith(SUFFIX) for file in game.files) + bool(game.overrides)
