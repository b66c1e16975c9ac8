"""Chooses a few short games that between them reach every rule and branch."""

from collections.abc import Iterator
from itertools import cycle, product

from attrs import frozen

from rulekit.core.program import Program
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Source
from rulekit.logs.check import unreached_rules
from rulekit.logs.values import Values
from rulekit.logs.writer import LogWriter, Written
from rulekit.model.game import Game
from rulekit.model.types import CARD

MOST_GAMES = 10_000
# The search stops at whichever comes first.
_SEARCHED_GAMES = 2_000
_SEARCHED_TURNS = 150_000
# Enough to choose short games from, if they reach everything.
_FEWEST_SEARCHED = 200


@frozen
class Vectors:
    games: list[list[Written]]
    complete: int
    unreached_rules: tuple[str, ...]


@frozen(eq=False)
class _Played:
    """`covers` has the program's points that the game reached, and its number of players negated."""

    players: int
    bot: str
    seed: int
    turns: int
    finished: bool
    covers: frozenset[int]


def choose_vectors(game: Game, seed: int, *, games: int | None = None, players: int | None = None) -> Vectors:
    """As few games as it takes, or exactly `games`. Raises RuleFault if the rules fail in play."""
    program, values = prepare(game, coverage=True), Values(game)
    machines = {number: Machine(program, number) for number in ([players] if players else game.players)}
    played = list(_search(program, values, machines, seed, games or 0))
    chosen = _covering(played)[:games]
    if games:
        rest = sorted(
            (other for other in played if other not in chosen), key=lambda other: not other.finished
        )
        chosen += rest[: games - len(chosen)]
    logs = []
    for one in chosen:
        machine = machines[one.players]
        logs.append(LogWriter(machine, values, _source(machine, one.bot, one.seed)).play(one.turns))
    reached = {program.points[point].owner for one in chosen for point in one.covers if point >= 0}
    return Vectors(logs, sum(one.finished for one in chosen), unreached_rules(program, reached))


def _source(machine: Machine, bot: str, seed: int) -> Seeded:
    return Seeded(machine, seed, [Seat(bot)] * machine.players)


def _search(
    program: Program, values: Values, machines: dict[int, Machine], seed: int, at_least: int
) -> Iterator[_Played]:
    wanted = {number for number, point in enumerate(program.points) if point.kind in ("rule", "then", "else")}
    missing, turns = set(wanted), 0
    cards = range(len(program.game.parts.cards))
    has_copies = any(len(values.read(CARD, values.write(CARD, card))) > 1 for card in cards)
    tables = list(product(program.game.bot_names, machines.values()))
    for number, (bot, machine) in enumerate(cycle(tables)):
        spent = number >= _SEARCHED_GAMES or turns >= _SEARCHED_TURNS
        if number >= max(at_least, len(tables)) and (spent or (not missing and number >= _FEWEST_SEARCHED)):
            return
        machine.hits[:] = [0] * len(machine.hits)
        own_seed = seed * MOST_GAMES + number
        source: Source = _source(machine, bot, own_seed)
        if has_copies:
            # The writer takes the first of equal cards, which can change the rest of the game.
            source = LogWriter(machine, values, source)
        outcome = machine.play(source)
        covers = {point for point in wanted if machine.hits[point]}
        missing -= covers
        turns += outcome.turns
        yield _Played(
            machine.players,
            bot,
            own_seed,
            outcome.turns,
            outcome.finished,
            frozenset({*covers, -machine.players}),
        )


def _covering(played: list[_Played]) -> list[_Played]:
    """Takes, again and again, the finished game that adds most, and of those the shortest."""
    chosen: list[_Played] = []
    missing = frozenset().union(*(one.covers for one in played))
    while missing:
        useful = (one for one in played if one.covers & missing)
        chosen.append(max(useful, key=lambda one: (one.finished, len(one.covers & missing), -one.turns)))
        missing -= chosen[-1].covers
    return chosen
