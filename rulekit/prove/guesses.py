"""Guesses, from the state and a few played games, what holds between steps. Nothing here is trusted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from math import gcd

from attrs import frozen

from rulekit.backends.smt.branches import BUDGETS
from rulekit.backends.smt.claims import CURRENT, OTHERS, Aspect, Claim
from rulekit.backends.smt.effects import unused_cells
from rulekit.backends.smt.formulas import HUGE, runs_of
from rulekit.backends.smt.piles import PILES
from rulekit.backends.smt.solver import Effort
from rulekit.backends.smt.steps import CHANGING
from rulekit.base import limits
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
from rulekit.engine.machine import Machine, prepare
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, PAWN, PLAYER, SPACE, YESNO

PHASES = (STARTS, TAKES, ENDS)
# The solver has its own account of these.
_LEFT_OUT = (*BUDGETS, "where", "unseen", "known", "open_shuffles", "phase", "over")
_ONLY_COUNTERS = ("moves", "late_go")
_CLOCKS = (*_ONLY_COUNTERS, "turn", "again")
_GAMES = 120
_STEPS_A_GAME = 900
_POSITIONS = 4_000
_WORK_OF_A_POSITION = 10_000
_MOST_SINGLE_CELLS = 12
_GAMES_FOR_EACH_MEETING = 5
# The arrays of one position. A list is given as its length.
Numbers = dict[str, tuple[int | None, ...]]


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
    """The positions between the steps of some games. `arrays` are those that are worth a guess."""

    def __init__(self, game: Game, players: int, seed: int, effort: Effort) -> None:
        program = self._program = prepare(game)
        self.game, self.players = game, players
        changing = [array for array in program.arrays.values() if array.lifetime in CHANGING]
        self.arrays = [array for array in changing if array.name not in _LEFT_OUT]
        self.games: list[list[Numbers]] = []
        machine, lineups = Machine(program, players), lineups_for(game, players)
        noted, left, state = [*self.arrays, program.arrays["phase"]], _POSITIONS, machine.state
        for number in range(_GAMES):
            positions: list[Numbers] = []
            self.games.append(positions)
            try:
                machine.start(Case(lineups[number % len(lineups)], seed * _GAMES + number).source(machine))
                while not machine.over and len(positions) < _STEPS_A_GAME and left > 0:
                    effort.check_time()
                    positions.append(numbers_of(machine, noted))
                    work = limits.WORK_PER_TURN if state.phase == STARTS else state.work
                    machine.run("step")
                    left -= 1 + (work - state.work) // _WORK_OF_A_POSITION
            except RuleFault:
                left -= _POSITIONS // 2
            if left <= 0:
                break
        self._by_phase = {
            phase: [own for game in self.games if (own := [p for p in game if p["phase"][0] == phase])]
            for phase in PHASES
        }

    def _at(self, phase: int) -> list[list[Numbers]]:
        return self._by_phase[phase]

    def positions(self, phase: int) -> list[Numbers]:
        return [position for game in self._at(phase) for position in game]

    def groups(self, array: Array) -> list[tuple[int, ...]]:
        """Cells that are likely to behave alike."""
        parts, players = self.game.parts, self.players
        groups: dict[object, list[int]] = defaultdict(list)
        size, unused = len(array.initial(players)), unused_cells(self.game, array)
        for at in (at for at in range(size) if at not in unused):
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

    def conserved(self) -> list[Claim]:
        """These are no guesses. No statement can do more than move a token, or put a pawn on some space."""
        claims = [claim for phase in PHASES for claim in _conservation(self._program, self.players, phase)]
        pawns = self._program.arrays["pawns"]
        gaps = runs_of(set(pawns.bounds) - self.game.parts.spaces.keys())
        for phase, cells in product(PHASES, self.groups(pawns)):
            claims.append(Claim(phase, pawns.name, cells, Aspect.EACH, pawns.bounds[0], pawns.bounds[-1]))
            claims += (Claim(phase, pawns.name, cells, Aspect.GAP, *gap) for gap in gaps)
        return claims

    def plain_claims(self) -> list[Claim]:
        claims = self.conserved()
        claims += [c for phase in PHASES for array in self.arrays for c in self._plain_claims(phase, array)]
        # No position meets this, so it says that a step which no game came to never comes.
        claims += [Claim(phase, "over", (0,), Aspect.EACH, 1, 1) for phase in PHASES if not self._at(phase)]
        return list(dict.fromkeys(claims))

    def _plain_claims(self, phase: int, array: Array) -> Iterator[Claim]:
        games, name, initial = self._at(phase), array.name, array.initial(self.players)
        rows = [{found[name] for found in game} for game in games]
        for cells in self.groups(array):
            claim = partial(Claim, phase, name, cells)
            seen = [{row[at] for row in game for at in cells} for game in rows]
            nones = {value is None for values in seen for value in values}
            if len(nones) < 2:
                yield claim(Aspect.NONES, int(True in nones), int(True in nones))
            if not (array.type.item or name.startswith(TOKENS)) and 0 < array.bounds.stop < 2**32:
                yield claim(Aspect.EACH, array.bounds[0], array.bounds[-1])
            if name == "way_round":
                yield claim(Aspect.GAP, 0, 0)
            if array.type == PLAYER:
                yield claim(Aspect.EACH, 0, self.players - 1)
            if array.type == SPACE:
                gaps = runs_of(set(array.bounds) - self.game.parts.spaces.keys())
                yield from (claim(Aspect.GAP, *gap) for gap in gaps)
            numbers = [found for values in seen if (found := {int(x) for x in values if x is not None})]
            if numbers and name not in _ONLY_COUNTERS:
                intervals = (
                    found for found in _intervals(array, numbers) if not array.type.item or found != (0, HUGE)
                )
                yield from (claim(Aspect.EACH, *interval) for interval in intervals)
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
        for array in self.arrays:
            games = [{found[array.name] for found in game} for game in self._at(phase)]
            rows = set[tuple[int | None, ...]]().union(*games)
            for cells in self.groups(array):
                claim = partial(Claim, phase, array.name, cells)
                seen = {int(x) for row in rows for at in cells if (x := row[at]) is not None}
                if len(seen) > 1 and (array.type == NUMBER or array.type.item) and array.name not in _CLOCKS:
                    for bound, span in ((min(seen), (min(seen), HUGE)), (max(seen), (-HUGE, max(seen)))):
                        meeting = sum(any(row[at] == bound for row in game for at in cells) for game in games)
                        is_new = span != (0, HUGE) or not array.type.item
                        if is_new and _GAMES_FOR_EACH_MEETING * meeting > len(games):
                            yield claim(Aspect.EACH, *span)
                    if (factor := gcd(*seen)) > 1:
                        yield claim(Aspect.MULTIPLE, factor, factor)
                # A board that is full may end the game, though few games fill it.
                if len(cells) > _MOST_SINGLE_CELLS and array.initial(self.players)[0] is None:
                    yield claim(Aspect.PRESENT, 0, len(cells) - 1)
                if len(seen) > 1 and array.type == SPACE:
                    unseen = (n for n in marks if n in array.bounds and n not in seen)
                    yield from (claim(Aspect.GAP, n, n) for n in unseen)
                elif len(seen) > 1 and array.type == NUMBER and array.name.startswith((TOKENS, VARIABLES)):
                    for mark in [n for n in marks if n > max(seen)][:1]:
                        yield from (claim(Aspect.EACH, -HUGE, most) for most in (mark - 1, mark))
                    for mark in [n for n in marks if n < min(seen)][-1:]:
                        yield from (claim(Aspect.EACH, least, HUGE) for least in (mark + 1, mark))

    def _linking_claims(self, phase: int) -> Iterator[Claim]:
        positions, seats = self.positions(phase), range(self.players)
        of_position = [array for array in self.arrays if array.lifetime is Lifetime.POSITION]
        flags = [a.name for a in of_position if a.holder == PLAYER and not a.name.startswith(TOKENS)]
        for array, cells in ((a, cells) for a in of_position for cells in self.groups(a)):
            name = array.name
            rows = {found[name] for found in positions} if len(cells) == self.players else set()
            if len({row[at] for row in rows for at in cells}) < 2:
                continue
            for only_if in (CURRENT, OTHERS, *(flag for flag in flags if flag != name)):
                tested = "current" if only_if in (CURRENT, OTHERS) else only_if
                pairs = {(found[name], found[tested]) for found in positions}
                values = {row[cells[n]] for row, tests in pairs for n in seats if _applies(tests, only_if, n)}
                if len(values) == 1 and (value := values.pop()) is not None:
                    yield Claim(phase, name, cells, Aspect.EACH, int(value), int(value), only_if)
            counts = [sum(bool(row[at]) for at in cells) for row in rows]
            if max(counts) == 1:
                yield Claim(phase, name, cells, Aspect.COUNT, min(counts), 1)

    def counts(self, phase: int) -> Iterator[Count]:
        """Those that moved the same way in every turn, or for TAKES in every go before another."""
        games = self._at(STARTS) if phase == STARTS else self.games
        pairs = (pair for game in games for pair in pairwise(game))
        turns = [(a, b) for a, b in pairs if a["phase"][0] == b["phase"][0] == phase]
        for array in self.arrays:
            if array.name == PILES or (
                array.name.startswith((TOKENS, VARIABLES)) and array.type in (NUMBER, YESNO)
            ):
                name, size = array.name, len(array.initial(self.players))
                changes = {(a[name], b[name]) for a, b in turns}
                moves = [{_sign((a[at] or 0) - (b[at] or 0)) for a, b in changes} for at in range(size)]
                one_way = (tuple(at for at in range(size) if moves[at] - {0} == {way}) for way in (1, -1))
                for cells in dict.fromkeys((*self.groups(array), *filter(None, one_way))):
                    falls = [sum((a[at] or 0) - (b[at] or 0) for at in cells) for a, b in changes]
                    if falls and (min(falls) > 0 or max(falls) < 0):
                        yield Count(name, cells, 1 if falls[0] > 0 else -1)


def _conservation(program: Program, players: int, phase: int) -> Iterator[Claim]:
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


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _applies(tested: Sequence[int | None], only_if: str, seat: int) -> bool:
    if only_if in (CURRENT, OTHERS):
        return (tested[0] == seat) == (only_if == CURRENT)
    return bool(tested[seat])
