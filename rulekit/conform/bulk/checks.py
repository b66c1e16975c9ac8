"""The parts of the driver that differ from game to game, as core functions."""

from collections.abc import Callable, Iterator

from attrs import frozen

from rulekit.backends.wasm.driver import DRIVER
from rulekit.core import nodes as core
from rulekit.core.nodes import NO, NONE, YES, ZERO, Binary, Const, Function, ListOp, Load, Local, OnList, Term
from rulekit.core.program import Program
from rulekit.core.state import tokens_array, variable_array
from rulekit.model.types import NUMBER

_MOST_CELLS_GAUGED, _MOST_GAUGES = 64, 24
_AT, _VALUE, _HIGH, _LOW, _SUM = map(Local, ("at", "value", "high", "low", "sum"))
_PLAYERS = core.scalar("players")


@frozen
class Gauge:
    """Cells of an array whose highest and lowest values are goals. Of a pile, it is the size."""

    array: str
    start: Term
    stop: Term


def gauges_of(program: Program, players: int) -> list[Gauge]:
    """`players` is the fewest that play."""
    parts = program.game.parts
    numbers = (variable_array(variable) for variable in parts.variables if variable.type == NUMBER)
    found = [
        Gauge(array, ZERO, _length(program, array))
        for array in numbers
        if len(program.arrays[array].initial(players)) <= _MOST_CELLS_GAUGED
    ]
    for array in map(tokens_array, parts.tokens):
        found += Gauge(array, ZERO, _PLAYERS), Gauge(array, _PLAYERS, _length(program, array))
    found += [Gauge("piles", Const(pile), Const(pile + 1)) for pile in range(len(parts.piles))]
    return found[:_MOST_GAUGES]


def gauging(gauges: list[Gauge], first_goal: int) -> Function:
    body: list[core.Command] = []
    for number, gauge in enumerate(gauges):
        cell = Load(gauge.array, _AT)
        widening = (
            core.Assign(end.name, core.Select(Binary(sign, _VALUE, end), _VALUE, end))
            for end, sign in ((_HIGH, ">"), (_LOW, "<"))
        )
        reading = core.Assign(_VALUE.name, core.Len(cell) if gauge.array == "piles" else cell)
        body += [
            core.Assign(_HIGH.name, Const(-(2**60))),
            core.Assign(_LOW.name, Const(2**60)),
            _for(gauge.start, gauge.stop, reading, core.If(Binary("!=", _VALUE, NONE), tuple(widening))),
            core.Call(None, DRIVER + "note_extremes", (Const(first_goal + 2 * number), _HIGH, _LOW)),
        ]
    return Function("gauge", (), tuple(body))


def conservation(program: Program) -> Function:
    """The built-in law: the piles hold each card once, and no token is lost, made or owed."""
    parts = program.game.parts
    seen = Local("seen")

    def cards() -> Iterator[core.Command]:
        yield core.Call(seen.name, DRIVER + "zeros", (Const(len(parts.cards)),))
        marking = (
            _unless(Binary("==", core.At(seen, _VALUE), ZERO)),
            core.Mutate(core.EditOp.SET, seen, (_VALUE, YES)),
            _adding(core.ONE),
        )
        yield _for(ZERO, Const(len(parts.piles)), core.For(_VALUE.name, Load("piles", _AT), marking))

    def tokens(name: str) -> Iterator[core.Command]:
        heaps = (variable_array(found) for found in parts.variables if found.tokens and found.name == name)
        for array in (tokens_array(name), *heaps):
            cell = Load(array, _AT)
            yield _for(ZERO, _length(program, array), _unless(Binary(">=", cell, ZERO)), _adding(cell))

    sums: list[tuple[Iterator[core.Command], Term]] = [(cards(), Const(len(parts.cards)))]
    sums += [(tokens(name), _by_players(program, found.count_for)) for name, found in parts.tokens.items()]
    body: list[core.Command] = []
    for adding, total in sums:
        body += [core.Assign(_SUM.name, ZERO), *adding, _unless(Binary("==", _SUM, total))]
    return Function("is_conserved", (), (*body, core.Return(YES)))


def _by_players(program: Program, number: Callable[[int], int]) -> Term:
    counts = program.game.players
    numbers = tuple(map(number, counts))
    if len(set(numbers)) == 1:
        return Const(numbers[0])
    return core.At(Const(numbers), Binary("-", _PLAYERS, Const(counts[0])))


def _length(program: Program, array: str) -> Term:
    return _by_players(program, lambda players: len(program.arrays[array].initial(players)))


def _for(start: Term, stop: Term, *body: core.Command) -> core.For:
    return core.For(_AT.name, OnList(ListOp.RANGE, (start, stop)), body)


def _adding(term: Term) -> core.Assign:
    return core.Assign(_SUM.name, Binary("+", _SUM, term))


def _unless(test: Term) -> core.If:
    return core.If(core.negation(test), (core.Return(NO),))
