"""Works out a game's odds from every position that it has, with no sampling."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import inf, nextafter
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from rulekit.base.errors import InputError, check_argument
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import AskKind, Command
from rulekit.core.program import Mode
from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.bots.seeded import Seat, bot_name, is_clever
from rulekit.explore.cards import asks_if_open_card_is_on_top, lower_revealing
from rulekit.explore.chain import Chain, Figures, Imprecise
from rulekit.explore.continuations import Rewrite
from rulekit.explore.driver.sweeps import LOWERS, RAISES
from rulekit.explore.explorer import Budget, Explorer
from rulekit.explore.float_solver import EPSILON
from rulekit.explore.graph import GameResult, Graph
from rulekit.explore.links import Numbers
from rulekit.explore.piles import orderless_piles
from rulekit.explore.questions import Boundary
from rulekit.explore.stepper import Cell, Stepper, unchanged
from rulekit.explore.work import WorkCheck
from rulekit.model.game import Game
from rulekit.probability.best_play import BestPlay, Strategy
from rulekit.probability.counters import LARGEST_STEP, Counters
from rulekit.probability.open_information import SECRET, Secrets, check_openness, refusal
from rulekit.stats.simulation import setups_for

_EFFORT = 1_200_000_000
# Fractions are worked out in Python, so their effort is about a microsecond each.
_SHARE_FOR_FRACTIONS, _MOST_ON_FRACTIONS = 1 / 25, 3_200_000
# No report can have this name.
_TURNS = "the turns"
_WORST_ERROR = 1e-3
_LONGEST_FRACTION = 10**1000
_LARGEST_FIGURE = 10**300


@frozen
class Odds:
    """`wins` has each seat's chance to win or share the win. `seats` is empty under best play.

    `turns` and `reports` are means over the games that end. They are None and empty if none does, or if they
    hang on which of some answers is best, and those are too close to tell apart. `score` is what best play
    makes highest: seat 1's chance to win, with a draw between opponents as half a win.

    No figure is off by more than `error`. If that is 0, `fractions` has them all exactly, by the same names.
    `positions` counts those between turns and at the end. Unless `all_visited`, play that passes up a win
    on the spot was followed only part of the way. It changes no figure, but may hold a fault.

    The figures are of games that are played on past the turn limit, and `past_limit` is about the chance that
    one ends only then. No chance is off by more than `chance_error`.
    """

    game: Game = field(eq=False)
    seats: tuple[Seat, ...]
    wins: tuple[float, ...]
    nobody_wins: float
    never_ends: float
    turns: float | None
    reports: Mapping[str, float] = field(hash=False)
    score: float | None
    positions: int
    error: float
    fractions: Mapping[str, Any] | None = field(hash=False)
    all_visited: bool = True
    past_limit: float = 0.0
    chance_error: float = 0.0


def odds(
    game: Game,
    *,
    players: int | None = None,
    seats: Seat | Sequence[Seat] = (),
    best: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Odds:
    """The odds with those bots, or under `best` play. The turn limit is ignored.

    Raises InputError if the game is too large or unfit for best play, and RuleFault if its rules can fail.
    `progress` is called with the positions found so far.
    """
    check_argument("best", best, bool)
    check_argument("game", game, Game)
    if best and seats:
        raise InputError("Best play makes every choice itself, so it takes no bots.")
    for seat in seats if isinstance(seats, Sequence) else [seats]:
        _check_bot(game, seat)
    (setup,) = setups_for([game], players, seats, 0, "python")
    if best:
        return _odds_at_best(game, len(setup.seats), progress)
    return odds_with_bots(game, setup.seats, _EFFORT, progress)


def _check_bot(game: Game, seat: Seat) -> None:
    check_argument("seats", seat, Seat)
    if seat.bot_label.lower() in STRENGTHS and is_clever(game, seat):
        raise InputError(
            f"`{seat.bot}` plays by sampling, so it has no exact odds. Try `rulekit simulate`, or `--best`."
        )
    bot_name(game, seat.bot, among=game.bot_names)


def odds_with_bots(
    game: Game, seats: tuple[Seat, ...], effort: int, progress: Callable[[int], object] | None = None
) -> Odds:
    mode = Mode(seeded=True, explores=True)
    if asks_if_open_card_is_on_top(game):
        program = lower_revealing(game, mode, len(seats), whole_piles=False)
    else:
        program = lower(game, mode)

    orderless = orderless_piles(game, chooses_by_place=False, may_be_shuffled=True)

    def explore(rewrite: Rewrite, observed: Sequence[Cell]) -> Graph:
        stepper = Stepper(
            program, len(seats), seats=seats, rewrite=rewrite, observed=observed, orderless=orderless
        )
        return Explorer(stepper, Budget(effort), progress, stops_at_fault=True, merges=True).explore()

    graph, amounts = _with_counters_apart(Counters(game, len(seats)), explore)
    WorkCheck(graph, effort).check()
    chain, positions = Chain(graph), sum(graph.by_turn)
    del graph
    found = _odds(
        game,
        len(seats),
        positions,
        seats,
        [*amounts],
        chain.figures([*amounts.values()], _effort_for_fractions(effort)),
    )
    return evolve(found, past_limit=chain.ending_after(game.turn_limit))


def _effort_for_fractions(effort: float) -> float:
    return min(effort * _SHARE_FOR_FRACTIONS, _MOST_ON_FRACTIONS)


def _with_counters_apart(
    counters: Counters, explore: Callable[[Rewrite, Sequence[Cell]], Graph]
) -> tuple[Graph, dict[str, Numbers]]:
    """The graph, and what each position adds to the length and to each report of counters."""
    graph, added = explore(counters.starting_anew, counters.cells), {}
    if np.abs(graph.observed).max(initial=0) > LARGEST_STEP:
        del graph
        graph = explore(unchanged, ())
    else:
        columns = {name: [*map(counters.cells.index, cells)] for name, cells in counters.reported.items()}
        added = {name: graph.observed[:, own].sum(axis=1, dtype=np.int32) for name, own in columns.items()}
    return graph, {_TURNS: graph.asking(Boundary.TURN).astype(np.int8), **added}


def _odds_at_best(game: Game, players: int, progress: Callable[[int], object] | None) -> Odds:
    program = lower_revealing(game, Mode(explores=True), players, whole_piles=True)
    check_openness(program, players)
    secrets, explorers = Secrets(program, players), list[Explorer]()
    # Whether players saw a shuffled card leave a pile depends on its place.
    orderless = orderless_piles(game, chooses_by_place=False, may_be_shuffled=False)

    def explore(rewrite: Rewrite, observed: Sequence[Cell]) -> Graph:
        def telling(command: Command) -> Iterable[Command]:
            return (new for old in secrets.telling(command) for new in rewrite(old))

        stepper = Stepper(
            secrets.program,
            players,
            rewrite=telling,
            heard={SECRET: 1},
            observed=observed,
            orderless=orderless,
        )
        check = partial(_check_sides, players)
        explorers[:] = [
            Explorer(
                stepper, Budget(_EFFORT), progress, stops_at_fault=True, settles=True, check_ending=check
            )
        ]
        secrets.check(graph := explorers[0].explore())
        return graph

    graph, amounts = _with_counters_apart(Counters(game, players), explore)
    is_whole = (work := WorkCheck(graph, _EFFORT)).check_beyond_wins(explorers.pop())
    work.check()
    are_opponents = any(0 < len(ending.winners) < players for ending in graph.endings)

    def halves(ending: GameResult) -> int:
        return (
            1 + (0 in ending.winners) - (1 in ending.winners) if are_opponents else 2 * bool(ending.winners)
        )

    scores, ends = np.zeros(graph.size, np.int8), graph.asking(Boundary.END)
    scores[ends] = np.array([*map(halves, graph.endings)])[graph.subjects[ends]]
    sides = graph.asking(AskKind.PICK, AskKind.RACE) * np.int8(RAISES)
    if are_opponents:
        sides[graph.asking(AskKind.PICK) & (graph.subjects > 0)] = LOWERS
    effort = _effort_for_fractions(_EFFORT)
    strategy = BestPlay(graph, sides, scores, int(are_opponents)).strategy(effort)
    if strategy.sways_draws:
        raise refusal("some answers are too close to tell apart, and may lead to a draw or to no end")
    work.check(strategy.steps)
    chain, positions = Chain(graph, strategy.steps), sum(graph.by_turn)
    del graph, work
    figures = chain.figures([*amounts.values()], effort)
    leads = (chance * (halves(ending) - are_opponents) for ending, chance in figures.endings.items())
    found = _odds(
        game,
        players,
        positions,
        (),
        [*amounts],
        figures,
        (strategy, Fraction(sum(leads) + are_opponents) / 2),
    )
    return evolve(found, all_visited=is_whole, past_limit=chain.ending_after(game.turn_limit))


def _check_sides(players: int, ending: GameResult) -> None:
    if players > 2 and 0 < len(ending.winners) < players:
        raise refusal(f"{players} players do not all win or lose together")


def _odds(
    game: Game,
    players: int,
    positions: int,
    seats: tuple[Seat, ...],
    summed: list[str],
    figures: Figures,
    best: tuple[Strategy, Fraction] | None = None,
) -> Odds:
    """`summed` names the figures' sums. `best` has the strategy, and the score that they show it to get."""
    endings, error = figures.endings, Fraction(figures.error)
    errors = [error]

    def total(weight: Callable[[GameResult], int]) -> Fraction:
        return sum((chance * weight(ending) for ending, chance in endings.items()), Fraction(0))

    def chance(test: Callable[[GameResult], bool]) -> Fraction:
        return min(total(test), Fraction(1))

    ended = chance(lambda _: True) if figures.can_go_on else Fraction(1)

    sums = dict(zip(summed, zip(figures.sums, figures.sum_errors, strict=True), strict=False))

    def mean(name: str, at_end: Callable[[GameResult], int]) -> Fraction:
        on_the_way, its_error = sums.get(name, (0, 0))
        value = total(at_end) + on_the_way
        off = error * max(abs(at_end(ending)) for ending in endings) + Fraction(its_error)
        doubt = error * figures.can_go_on
        if ended <= doubt:
            raise Imprecise
        errors.append((off + abs(value) / ended * doubt) / (ended - doubt))
        return value / ended

    has_means = bool(endings) and not (best and best[0].close_call)
    found: dict[str, Any] = {
        "wins": tuple(chance(lambda e: seat in e.winners) for seat in range(players)),  # noqa: B023
        "nobody_wins": chance(lambda ending: not ending.winners),
        "never_ends": 1 - ended,
        "turns": mean(_TURNS, lambda _: 0) if has_means else None,
        "reports": {
            report.name: mean(report.name, lambda ending: ending.reports[n])  # noqa: B023
            for n, report in enumerate(game.reports if has_means else ())
        },
        "score": best[1] if best else None,
    }
    chance_error = error + (max(abs(best[1] - best[0].low), abs(best[1] - best[0].high)) if best else 0)
    errors.append(chance_error)
    exact = _numbers_in(found)
    if chance_error > _WORST_ERROR or max(map(abs, exact)) > _LARGEST_FIGURE:
        raise Imprecise
    is_exact = not max(errors) and all(value.denominator < _LONGEST_FRACTION for value in exact)
    bound = max(errors) + max(abs(value - Fraction(float(value))) for value in exact)
    if bound > _WORST_ERROR * max(1.0, *(abs(float(value)) for value in exact)):
        raise Imprecise
    return Odds(
        game,
        seats,
        **mapped(float, found),
        positions=positions,
        error=0.0 if is_exact else nextafter(float(bound), inf),
        fractions=found if is_exact else None,
        chance_error=0.0 if is_exact else float(chance_error) + EPSILON,
    )


def mapped(change: Callable[[Fraction], object], figures: Any) -> Any:
    """The same shape, with each fraction changed."""
    if isinstance(figures, dict):
        return {name: mapped(change, inner) for name, inner in figures.items()}
    if isinstance(figures, tuple):
        return tuple(mapped(change, inner) for inner in figures)
    return None if figures is None else change(figures)


def _numbers_in(figures: Any) -> list[Fraction]:
    found: list[Fraction] = []
    mapped(found.append, figures)
    return found
