"""Guesses, from the state and a few played games, what holds between steps. Nothing here is trusted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from time import monotonic

from attrs import frozen

from rulekit.backends.smt.branches import BUDGETS
from rulekit.backends.smt.formulas import HUGE, runs_of
from rulekit.backends.smt.piles import PILES
from rulekit.backends.smt.steps import CHANGING, CURRENT, OTHERS, Aspect, Claim
from rulekit.base.errors import RuleFault
from rulekit.conform.cases import Case, lineups_for
from rulekit.core import nodes as core
from rulekit.core.program import Program
from rulekit.core.state import (
    ENDS,
    STARTS,
    TAKES,
    TOKENS,
    VARIABLES,
    Array,
    Lifetime,
    tokens_array,
    variable_array,
)
from rulekit.engine.machine import Machine
from rulekit.model.types import NUMBER, PAWN, PLAYER, SPACE, YESNO

PHASES = (STARTS, TAKES, ENDS)
# The solver has its own account of these.
_LEFT_OUT = (*BUDGETS, "where", "unseen", "phase", "over")
_ONLY_COUNTERS = ("moves", "late_go")
_GAMES = 24
_STEPS_A_GAME = 400
_MOST_SINGLE_CELLS = 12
# The arrays of one position. A list is given as its length.
Numbers = dict[str, Sequence[int | None]]


@frozen
class Count:
    """The sum of some cells of an array, which goes down in every turn or go, or up if `sign` is -1."""

    array: str
    cells: tuple[int, ...]
    sign: int


def numbers_of(machine: Machine, arrays: Sequence[Array]) -> Numbers:
    held = machine.state.arrays
    return {a.name: tuple(map(len, held[a.name]) if a.type.item else held[a.name]) for a in arrays}


class Samples:
    """The positions between the steps of some games."""

    def __init__(self, program: Program, players: int, deadline: float) -> None:
        self._program, self._game, self._players = program, program.game, players
        changing = [array for array in program.arrays.values() if array.lifetime in CHANGING]
        self._arrays = [array for array in changing if array.name not in _LEFT_OUT]
        self.games: list[list[Numbers]] = []
        machine, lineups = Machine(program, players), lineups_for(program.game, players)
        noted = [*self._arrays, program.arrays["phase"]]
        for seed in range(_GAMES):
            positions: list[Numbers] = []
            self.games.append(positions)
            with suppress(RuleFault):
                machine.start(Case(lineups[seed % len(lineups)], seed).source(machine))
                while not machine.over and len(positions) < _STEPS_A_GAME and monotonic() < deadline:
                    positions.append(numbers_of(machine, noted))
                    machine.run("step")
            if monotonic() > deadline:
                break

    def _at(self, phase: int) -> list[list[Numbers]]:
        games = ([found for found in game if found["phase"][0] == phase] for game in self.games)
        return [game for game in games if game]

    def _groups(self, array: Array) -> list[tuple[int, ...]]:
        """Cells that are likely to behave alike."""
        parts, players = self._game.parts, self._players
        groups: dict[object, list[int]] = defaultdict(list)
        for at in range(size := len(array.initial(players))):
            key: object = at if size <= _MOST_SINGLE_CELLS else None
            if array.name == PILES:
                pile = parts.piles[at]
                key = pile.name, pile.holder, pile.holder == PLAYER and pile.owner >= players
            elif array.holder == PAWN:
                key = parts.pawns[at].name, (parts.pawns[at].owner or 0) >= players
            elif array.holder == PLAYER:
                key = at >= players
            groups[key].append(at)
        return [*map(tuple, groups.values())]

    def plain_claims(self) -> list[Claim]:
        claims = [claim for phase in PHASES for claim in conservation(self._program, self._players, phase)]
        claims += [c for phase in PHASES for array in self._arrays for c in self._plain_claims(phase, array)]
        # No position meets this, so it says that a step which no game came to never comes.
        claims += [Claim(phase, "over", (0,), Aspect.EACH, 1, 1) for phase in PHASES if not self._at(phase)]
        return list(dict.fromkeys(claims))

    def _plain_claims(self, phase: int, array: Array) -> Iterator[Claim]:
        games, name, initial = self._at(phase), array.name, array.initial(self._players)
        for cells in self._groups(array):
            claim = partial(Claim, phase, name, cells)
            seen = [{found[name][at] for found in game for at in cells} for game in games]
            nones = {value is None for values in seen for value in values}
            if len(nones) < 2:
                yield claim(Aspect.NONES, int(True in nones), int(True in nones))
            if not (array.type.item or name.startswith(TOKENS)) and 0 < array.bounds.stop < 2**32:
                yield claim(Aspect.EACH, array.bounds[0], array.bounds[-1])
            if array.type == PLAYER:
                yield claim(Aspect.EACH, 0, self._players - 1)
            if array.type == SPACE:
                gaps = runs_of(set(array.bounds) - self._game.parts.spaces.keys())
                yield from (claim(Aspect.GAP, *gap) for gap in gaps)
            numbers = [found for values in seen if (found := {int(x) for x in values if x is not None})]
            if numbers and name not in _ONLY_COUNTERS:
                yield from (claim(Aspect.EACH, *interval) for interval in _intervals(array, numbers))
        if name.startswith(VARIABLES) and array.type == NUMBER and len(initial) > 1:
            sums = {sum(x or 0 for x in found[name]) for game in games for found in game}
            if len(sums) == 1:
                yield Claim(phase, name, tuple(range(len(initial))), Aspect.SUM, min(sums), min(sums))

    def bold_claims(self) -> list[Claim]:
        """Such as tie one thing of a player's to another. Many are false, and each of those costs time."""
        return [c for phase in PHASES for c in (*self._linking_claims(phase), *self._limits(phase))]

    def _limits(self, phase: int) -> Iterator[Claim]:
        """A space that nobody stood on, or a number in the rules that nothing came to, may end the game."""
        bodies = (function.body for function in self._program.functions.values())
        terms = (term for body in bodies for term in core.terms_in(core.commands_in(body)))
        tests = (t for t in terms if isinstance(t, core.Binary) and t.sign in ("==", "<", "<=", ">", ">="))
        sides = {side.value for t in tests for side in (t.left, t.right) if isinstance(side, core.Const)}
        marks = sorted(value for value in sides if isinstance(value, int))
        positions = [found for game in self._at(phase) for found in game]
        for array in self._arrays:
            for cells in self._groups(array):
                claim = partial(Claim, phase, array.name, cells)
                seen = {x for found in positions for at in cells if (x := found[array.name][at]) is not None}
                if len(seen) > 1 and array.type == SPACE:
                    unseen = (n for n in marks if n in array.bounds and n not in seen)
                    yield from (claim(Aspect.GAP, n, n) for n in unseen)
                elif len(seen) > 1 and array.type == NUMBER and array.name.startswith((TOKENS, VARIABLES)):
                    for mark in [n for n in marks if n > max(seen)][:1]:
                        yield from (claim(Aspect.EACH, -HUGE, most) for most in (mark - 1, mark))
                    for mark in [n for n in marks if n < min(seen)][-1:]:
                        yield from (claim(Aspect.EACH, least, HUGE) for least in (mark + 1, mark))

    def _linking_claims(self, phase: int) -> Iterator[Claim]:
        positions, seats = [found for game in self._at(phase) for found in game], range(self._players)
        of_position = [array for array in self._arrays if array.lifetime is Lifetime.POSITION]
        flags = [a.name for a in of_position if a.holder == PLAYER and not a.name.startswith(TOKENS)]
        singles = [a.name for a in of_position if a.type == NUMBER and len(a.initial(self._players)) == 1]
        for array, cells in ((a, cells) for a in of_position for cells in self._groups(a)):
            name = array.name
            if (
                len(cells) != self._players
                or len({found[name][at] for found in positions for at in cells}) < 2
            ):
                continue
            for only_if in (CURRENT, OTHERS, *(flag for flag in flags if flag != name)):
                values = {
                    found[name][cells[seat]]
                    for found in positions
                    for seat in seats
                    if _applies(found, only_if, seat)
                }
                if len(values) == 1 and (value := values.pop()) is not None:
                    yield Claim(phase, name, cells, Aspect.EACH, int(value), int(value), only_if)
            counts = [sum(bool(found[name][at]) for at in cells) for found in positions]
            if max(counts) == 1:
                yield Claim(phase, name, cells, Aspect.COUNT, min(counts), 1)
            for single in singles:
                if counts == [found[single][0] for found in positions]:
                    yield Claim(phase, name, cells, Aspect.COUNT, 0, 0, minus=single)

    def counts(self, phase: int) -> Iterator[Count]:
        """Those that moved the same way in every turn, or for TAKES in every go before another."""
        games = self._at(STARTS) if phase == STARTS else self.games
        pairs = (pair for game in games for pair in pairwise(game))
        turns = [(a, b) for a, b in pairs if a["phase"][0] == b["phase"][0] == phase]
        for array in self._arrays:
            if array.name == PILES or (
                array.name.startswith((TOKENS, VARIABLES)) and array.type in (NUMBER, YESNO)
            ):
                for cells in self._groups(array):
                    name = array.name
                    falls = [sum((a[name][at] or 0) - (b[name][at] or 0) for at in cells) for a, b in turns]
                    if falls and (min(falls) > 0 or max(falls) < 0):
                        yield Count(name, cells, 1 if falls[0] > 0 else -1)


def conservation(program: Program, players: int, phase: int) -> Iterator[Claim]:
    """That no token is made or lost."""
    parts = program.game.parts
    for tokens in parts.tokens.values():
        name, total = tokens_array(tokens.name), tokens.count_for(players)
        heaps = tuple(variable_array(v) for v in parts.variables if v.tokens and v.name == tokens.name)
        cells = {a: tuple(range(len(program.arrays[a].initial(players)))) for a in (name, *heaps)}
        yield Claim(phase, name, cells[name], Aspect.SUM, total, total, plus=heaps)
        yield from (Claim(phase, array, cells[array], Aspect.EACH, 0, total) for array in cells)


def _intervals(array: Array, games: Sequence[set[int]]) -> Iterator[tuple[int, int]]:
    """A bound that most games come up against is likely to be one of the rules."""
    least, most = min(map(min, games)), max(map(max, games))
    if least == most:
        yield least, most
    if not (array.type == NUMBER or array.type.item) or array.name.startswith(TOKENS):
        return
    yield from ((floor, HUGE) for floor in (0, 1) if least >= floor)
    if array.lifetime is Lifetime.POSITION and array.name != "again":
        if 2 * sum(min(game) == least for game in games) > len(games):
            yield least, HUGE
        if 2 * sum(max(game) == most for game in games) > len(games):
            yield -HUGE, most


def _applies(position: Numbers, only_if: str, seat: int) -> bool:
    if only_if in (CURRENT, OTHERS):
        return (position["current"][0] == seat) == (only_if == CURRENT)
    return bool(position[only_if][seat])
