"""Shows of a game that can come round again that it can always still end, and in time.

This is for games in which the players take turns in order, and each has one number or pawn that lasts from
turn to turn. It shows the same as a visit to every position does. The turns that lead to any position and on
to an end fit into the limit. So does any game, if the turns among which it can go round are counted as one.
"""

from collections.abc import Mapping, Sequence
from itertools import product

from rulekit.backends.smt.branches import Branch
from rulekit.backends.smt.executor import Policy
from rulekit.backends.smt.formulas import Num
from rulekit.backends.smt.steps import SymbolicStep
from rulekit.backends.smt.values import is_none, number
from rulekit.core.state import ENDS, SETUP, STARTS, TAKES, VARIABLES, Lifetime
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, PLAYER
from rulekit.prove.bounds import Query
from rulekit.prove.guesses import PHASES, Samples

# While turns go round in order, these follow from their number.
_TURN_ORDER = ("next", "due", "turns_due", "phase")
_CLOCKS = (logic.Fact.TURN_NUMBER, logic.Fact.ROUND_NUMBER)
_MOST_WAYS = 12
_MOST_SPACES = 300
_OVER = -1


def lasting_cells(samples: Samples) -> tuple[str, list[int]] | None:
    """The one array that was seen to change from turn to turn, with each seat's cell."""
    positions, seats = samples.positions(STARTS), [*range(samples.players)]
    arrays = (a for a in samples.arrays if a.lifetime is Lifetime.POSITION and a.name not in _TURN_ORDER)
    match [array for array in arrays if len({found[array.name] for found in positions}) > 1]:
        case [array] if array.name == "pawns":
            owners = [pawn.owner for pawn in samples.game.parts.pawns]
            return (
                (array.name, [*map(owners.index, seats)]) if all(seat in owners for seat in seats) else None
            )
        case [array] if array.name.startswith(VARIABLES) and (array.holder, array.type) == (PLAYER, NUMBER):
            return array.name, seats
    return None


def can_always_end(samples: Samples, steps: Mapping[int, SymbolicStep], ask: Query) -> bool:
    """No step may fault."""
    if not (lasting := lasting_cells(samples)) or _reads_the_clock(samples.game) or not steps[TAKES].after:
        return False
    race = _Race(samples.game, steps, ask, *lasting)
    if not (race.goes_in_order() and race.keeps_nothing_else() and (first := race.first_values())):
        return False
    return race.walks_to_the_end(first) if lasting[0] == "pawns" else race.counts_to_the_end(sum(first))


def _reads_the_clock(game: Game) -> bool:
    parts = [part for _, reaction in game.reactions() for part in reaction.expressions()]
    parts += (part for define in game.defines for part in define.body.walk())
    return any(isinstance(part, logic.Status) and part.fact in _CLOCKS for part in parts)


class _Race:
    def __init__(
        self, game: Game, steps: Mapping[int, SymbolicStep], ask: Query, array: str, cells: Sequence[int]
    ) -> None:
        self._steps, self._ask, self._array, self._cells = steps, ask, array, cells
        self._game, self._limit, self._players, self._go = game, game.turn_limit, len(cells), steps[TAKES]
        self._ways = min(_MOST_WAYS, max((luck.outcomes for luck in self._go.run.luck), default=2))

    def _always(self, step: SymbolicStep, test: Num) -> bool:
        """Of each step after which the game goes on."""
        return not step.after or self._ask(step, step.f.both(*step.after.tests, step.f.no(test))) is False

    def _stays(self, step: SymbolicStep, array: str, at: int = 0) -> Num:
        return step.v.same(step.cell(step.before, array, at), step.cell(step.after or step.before, array, at))

    def _values(self, step: SymbolicStep, position: Branch) -> list[Num]:
        return [step.v.amount(step.cell(position, self._array, at)) for at in self._cells]

    def goes_in_order(self) -> bool:
        """Nobody finishes, and every turn has a go."""
        starts, steps = self._steps[STARTS], [self._steps[phase] for phase in PHASES]
        if not starts.after or any(isinstance(found, logic.Finish) for found in self._game.statements()):
            return False
        f, seat = starts.f, number(starts.cell(starts.before, "next"))
        moves_on = f.equal(
            number(starts.cell(starts.after, "next")), f.remainder(f.add(seat, 1), self._players)
        )
        is_own = f.equal(number(starts.cell(starts.after, "current")), seat)
        return self._always(starts, f.both(moves_on, is_own, starts.comes_next(TAKES))) and all(
            self._always(step, self._stays(step, "next")) for step in steps[1:]
        )

    def keeps_nothing_else(self) -> bool:
        """All else never changes, or is as at first whenever a turn begins. Only a go changes the cells."""
        starts, steps = self._steps[STARTS], [self._steps[phase] for phase in PHASES]
        for name, array in starts.run.program.arrays.items():
            if array.lifetime is not Lifetime.POSITION or name in (*_TURN_ORDER, self._array):
                continue
            if name not in starts.before.arrays:
                return False
            is_untouched = all(not s.after or s.after.arrays[name] is s.before.arrays[name] for s in steps)
            first = [0 if isinstance(x, tuple) else x for x in array.initial(self._players)]
            same = (
                starts.v.same(starts.cell(starts.before, name, at), starts.v.known(x))
                for at, x in enumerate(first)
            )
            if not is_untouched and self._ask(starts, starts.f.no(starts.f.both(*same))) is not False:
                return False
        return all(
            (
                step.phase == TAKES
                and at in self._cells
                and is_none(step.cell(step.before, self._array, at)) == 0
            )
            or self._always(step, self._stays(step, self._array, at))
            for step, at in product(steps, range(starts.before.arrays[self._array].size))
        ) and all(is_none(starts.cell(starts.before, self._array, at)) == 0 for at in self._cells)

    def first_values(self) -> list[int] | None:
        setup = self._steps[SETUP]
        values = self._values(setup, setup.after) if setup.after else []
        known = [value for value in values if isinstance(value, int)]
        return known if known == values else None

    def counts_to_the_end(self, first: int) -> bool:
        return any(self._counts_to_the_end(first, sign) for sign in (1, -1))

    def _counts_to_the_end(self, first: int, sign: int) -> bool:
        """No number ever moves back, and some go moves one on. In between, only the seats come round."""
        go, f = self._go, self._go.f
        before = self._values(go, go.before)

        def gain(position: Branch) -> list[Num]:
            return [
                f.times(f.sub(b, a), sign) for a, b in zip(before, self._values(go, position), strict=True)
            ]

        # Each total lasts a round without coming round, and takes one turn on the way to the end.
        most = self._limit // (self._players + 1) - 1
        if not (go.after and self._always(go, f.both(*(f.at_most(0, found) for found in gain(go.after))))):
            return False
        if self._ask(go, f.less(most, f.times(f.sub(f.total(before), first), sign))) is not False:
            return False
        in_vain = []
        for policy in product(range(self._ways), (False, True)):
            after = go.following(Policy(*policy))
            is_last = go.v.same(go.cell(after, "phase"), ENDS) if after else 0
            helps = f.both(is_last, f.less(0, f.total(gain(after)))) if after else 0
            in_vain.append(f.both(*after.tests, f.no(helps)) if after else 0)
        return self._ask(go, f.both(*in_vain)) is False

    def walks_to_the_end(self, first: Sequence[int]) -> bool:
        """Each pawn walks by itself, so all follows from the ways of one."""
        # Else one pawn's place may end the game for another, and so bar its way.
        for step in (self._steps[STARTS], self._steps[ENDS]):
            if self._ask(step, step.f.either(*map(step.run.reached, step.run.halts))) is not False:
                return False
        if not (ways := self._ways_from_each_space()):
            return False
        # Where each pawn can be after so many rounds, until that repeats.
        rounds = [tuple(frozenset([space]) for space in first)]
        while rounds[-1] not in rounds[:-1]:
            if len(rounds) > self._limit or not all(spaces <= ways.keys() for spaces in rounds[-1]):
                return False
            rounds.append(tuple(frozenset(y for x in own for y in ways[x]) - {_OVER} for own in rounds[-1]))
        spaces, near, furthest = {x for found in rounds for own in found for x in own}, {_OVER}, 0
        while nearer := {x for x in spaces - near if near.intersection(ways[x])}:
            near, furthest = near | nearer, furthest + 1
        # A round can come again, unless in it a pawn goes where it has no way back from.
        one_way = self._players * len(spaces) + 2
        return spaces <= near and self._players * max(len(rounds) + furthest + 1, one_way) <= self._limit

    def _ways_from_each_space(self) -> dict[int, list[int]] | None:
        """Where a turn can leave a pawn, if that depends on nothing but its space, and it moves no other."""
        go, f, value = self._go, self._go.f, self._go.solver.value
        seat = number(go.cell(go.before, "current"))
        others = (
            f.either(f.equal(seat, n), self._stays(go, self._array, at)) for n, at in enumerate(self._cells)
        )
        if not self._always(go, f.both(go.comes_next(ENDS), *others)):
            return None

        def space_in(position: Branch | None) -> Num:
            if not position:
                return _OVER
            return f.ite(f.both(*position.tests), f.pick(seat, self._values(go, position)), _OVER)

        here, ends = space_in(go.before), [space_in(go.following(Policy(n))) for n in range(self._ways)]
        ways: dict[int, list[int]] = {}
        while (answer := self._ask(go, f.no(f.among(here, ways)), ends)) is not False:
            if not answer or len(ways) > _MOST_SPACES:
                return None
            ways[value(here)] = [*map(value, ends)]
        as_found = (f.implies(f.equal(here, x), f.both(*map(f.equal, ends, ys))) for x, ys in ways.items())
        is_one_of_them = f.either(*(f.equal(space_in(go.after), end) for end in ends))
        is_right = self._ask(go, f.no(f.both(*as_found))) is False and self._always(go, is_one_of_them)
        return ways if is_right else None
