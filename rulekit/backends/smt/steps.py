"""One step of a game, from any position that meets some claims."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from time import monotonic

from attrs import frozen

from rulekit.backends.smt.branches import BUDGETS, Branch
from rulekit.backends.smt.effects import Footprints
from rulekit.backends.smt.executor import Executor, Luck
from rulekit.backends.smt.formulas import Formulas, Num, low
from rulekit.backends.smt.piles import PILES, any_piles
from rulekit.backends.smt.solver import Solver
from rulekit.backends.smt.values import Algebra, Cells, Symbolic, is_none, maybe, number
from rulekit.base import limits
from rulekit.core.program import Program, report_entry
from rulekit.core.state import SETUP, STARTS, TAKES, Array, Lifetime
from rulekit.core.translate import HOOK

# What each budget is taken to have left, at the least, as a step begins.
WORK_LEFT = limits.WORK_PER_TURN // 2
CURRENT, OTHERS = "<current>", "<others>"
CHANGING = (Lifetime.POSITION, Lifetime.CLOCK, Lifetime.BUDGET)
# No statement can come to a larger number, and no game lasts for so many turns or moves.
_ANY_NUMBER = -limits.NUMBER, limits.NUMBER
_STANDING_LAWS = HOOK + "check_laws"
# The arrays of a position, with each list as its length. No game need ever come to it.
Counterexample = Mapping[str, Sequence[int | None]]


class Aspect(Enum):
    """A list is read as its length."""

    EACH = auto()  # each cell that is not `none`
    NONES = auto()  # whether each cell is `none`
    GAP = auto()  # each cell, which is to be outside the interval
    SUM = auto()
    COUNT = auto()  # of the cells that are not 0


@frozen
class Claim:
    """Some cells of an array are in an interval whenever a step of that phase comes next.

    With `only_if`, the cells are one for each seat, and the claim is about the CURRENT seat, the OTHERS,
    or those for which that array is not 0. A sum takes in all cells of the arrays in `plus`, and a
    count has the one value of the array `minus` taken off.
    """

    phase: int
    array: str
    cells: tuple[int, ...]
    aspect: Aspect
    low: int
    high: int
    only_if: str = ""
    plus: tuple[str, ...] = ()
    minus: str = ""


class SymbolicStep:
    """Runs as it is made. `before` meets the claims and the `always` lines of those laws, by number.

    `after` is the position if the game goes on. `ended` is the position once it is over.
    """

    def __init__(
        self,
        program: Program,
        players: int,
        phase: int,
        claims: Sequence[Claim],
        laws: Collection[int],
        effects: Footprints,
        deadline: float,
    ) -> None:
        self.f = f = Formulas()
        self.v = Algebra(f)
        self.solver = Solver(f, deadline)
        self._program, self._players, self._effects = program, players, effects
        self._phase = phase
        self.before = self._initial() if phase == SETUP else self._any_position(phase, claims)
        for claim in claims:
            self.solver.assume(self.meets(self.before, claim))
        for test in self.breaks_always(self.before, laws).values():
            self.solver.assume(f.no(test))
        self.run = run = self._executor()
        self.after = run.call("step", [], self.before.given(1))
        halted = run.merged(run.halts)
        self.ended = halted and run.call("end_game", [], halted)
        for report in program.game.reports if self.ended else ():
            run.call(report_entry(report.name), [], self.ended.given(1) if self.ended else self.before)

    def _executor(self) -> Executor:
        return Executor(self._program, self._players, self._effects, self.v, self.solver)

    def _arrays(self) -> Iterable[Array]:
        return (array for array in self._program.arrays.values() if array.lifetime in CHANGING)

    def _initial(self) -> Branch:
        cells = {a.name: tuple(map(self.v.known, a.initial(self._players))) for a in self._arrays()}
        return Branch((), {name: Cells(len(values), values) for name, values in cells.items()}, {})

    def _any_position(self, phase: int, claims: Sequence[Claim]) -> Branch:
        """Claims about single cells are built into the unknowns, where they can simplify what follows."""
        f, v = self.f, self.v
        intervals: dict[tuple[str, int], tuple[int, int]] = {}
        never_none: set[tuple[str, int]] = set()
        always_none: set[tuple[str, int]] = set()
        for claim in claims:
            for cell in ((claim.array, at) for at in claim.cells if not claim.only_if):
                if claim.aspect is Aspect.EACH:
                    least, most = intervals.get(cell, _ANY_NUMBER)
                    intervals[cell] = max(least, claim.low), min(most, claim.high)
                elif claim.aspect is Aspect.NONES:
                    (always_none if claim.low else never_none).add(cell)

        def any_value(array: Array, at: int) -> Symbolic:
            least, most = intervals.get((array.name, at), _ANY_NUMBER)
            if array.name == PILES:
                return f.unknown(max(0, least), min(len(self._program.game.parts.cards), most))
            if array.type.item:
                return v.any_list(most) if most > 0 else v.empty
            missing = (
                0 if (array.name, at) in never_none else 1 if (array.name, at) in always_none else f.flag()
            )
            return maybe(missing, f.unknown(least, most))

        values = {
            array.name: tuple(any_value(array, at) for at in range(len(array.initial(self._players))))
            for array in self._arrays()
        }
        values |= {"phase": (phase,), "over": (0,)}
        values |= {name: (f.unknown(WORK_LEFT, limits.WORK_PER_TURN),) for name in BUDGETS}
        arrays = {name: Cells(len(cells), cells) for name, cells in values.items()}
        sizes, cards = [*map(number, values[PILES])], len(self._program.game.parts.cards)
        self.solver.assume(f.equal(f.total(sizes), cards))
        return Branch((), arrays | any_piles(v, sizes, cards, 1), {})

    def cell(self, position: Branch, array: str, at: int = 0) -> Symbolic:
        """A list is given as its length."""
        value = self.v.load(position.arrays[array], at)
        return self.v.items(value).length if self._program.arrays[array].type.item else value

    def total(self, position: Branch, array: str, cells: Iterable[int]) -> Num:
        return self.f.total(number(self.cell(position, array, at)) for at in cells)

    def comes_next(self, phase: int) -> Num:
        """The test that the game goes on, with a step of that phase."""
        if not self.after:
            return 0
        return self.f.both(*self.after.tests, self.v.same(self.cell(self.after, "phase"), phase))

    def another_go(self) -> tuple[Num, list[Luck]]:
        """Follows the go that comes next. Gives the test that yet another does, and the luck in it."""
        if not self.after:
            return 0, []
        run, start = self._executor(), self.after.given(self.comes_next(TAKES))
        start.arrays |= {"phase": Cells(1, (TAKES,)), **{name: self.before.arrays[name] for name in BUDGETS}}
        end = run.call("step", [], start)
        return self.f.both(*end.tests, self.v.same(self.cell(end, "phase"), TAKES)) if end else 0, run.luck

    def meets(self, position: Branch, claim: Claim) -> Num:
        f, values = self.f, [self.cell(position, claim.array, at) for at in claim.cells]

        def inside(x: Num) -> Num:
            return f.between(claim.low, x, claim.high)

        match claim.aspect:
            case Aspect.SUM:
                more = (self.total(position, name, range(position.arrays[name].size)) for name in claim.plus)
                return inside(f.total([*map(number, values), *more]))
            case Aspect.COUNT:
                less = number(self.cell(position, claim.minus)) if claim.minus else 0
                return inside(f.sub(f.total(map(self.v.truth, values)), less))
            case Aspect.NONES:
                tests = [inside(is_none(x)) for x in values]
            case Aspect.GAP:
                tests = [f.either(is_none(x), f.no(inside(number(x)))) for x in values]
            case Aspect.EACH:
                tests = [f.either(is_none(x), inside(number(x))) for x in values]
        return f.both(*(f.implies(self._applies(position, claim, at), test) for at, test in enumerate(tests)))

    def _applies(self, position: Branch, claim: Claim, seat: int) -> Num:
        if claim.only_if in (CURRENT, OTHERS):
            is_current = self.v.same(self.cell(position, "current"), seat)
            return is_current if claim.only_if == CURRENT else self.f.no(is_current)
        return self.v.truth(self.cell(position, claim.only_if, seat)) if claim.only_if else 1

    def breaks_always(self, position: Branch, laws: Collection[int]) -> dict[int, Num]:
        """For each law, the test that its `always` lines, tried with all the work they need, do not hold."""
        run, start = self._executor(), position.given(1)
        run.tallies_are_open = False
        start.arrays |= {name: Cells(1, (limits.WORK_PER_TURN,)) for name in BUDGETS}
        if laws and _STANDING_LAWS in self._program.functions:
            run.call(_STANDING_LAWS, [], start)
        return {law: self.f.either(*(test for found, test in run.breaches if found == law)) for law in laws}

    def cost(self, budget: str) -> int:
        """The most work that the step can take from that budget."""
        # These two steps begin by filling it.
        start = limits.WORK_PER_TURN if self._phase in (SETUP, STARTS) else WORK_LEFT
        left = [low(number(self.cell(end, budget))) for end in (self.after, self.ended) if end]
        return start - min(left, default=start)

    def example(self, test: Num, seconds: float) -> Counterexample:
        """The solver has just found the test possible. For so long, it looks for a plainer position."""
        f, end, position = self.f, monotonic() + seconds, self._solution()
        test = f.both(test, self.v.same(self.cell(self.before, "current"), position["current"][0]))
        arrays = [a for a in self._arrays() if a.name in position and a.lifetime is not Lifetime.BUDGET]
        start = {
            (array.name, at): len(value) if isinstance(value, tuple) else value
            for array in arrays
            for at, value in enumerate(array.initial(self._players))
        }

        def is_at(cell: tuple[str, int], value: int | None) -> Num:
            return self.v.same(self.cell(self.before, *cell), self.v.known(value))

        def possible(*tests: Num) -> bool | None:
            return self.solver.possible(f.both(*tests), end - monotonic()) if monotonic() < end else None

        plain = test
        for cell, value in start.items():
            if position[cell[0]][cell[1]] != value:
                if not possible(plain, is_at(cell, value)):
                    continue
                position = self._solution()
            plain = f.both(plain, is_at(cell, value))
        return position

    def _solution(self) -> dict[str, list[int | None]]:
        def known(value: Symbolic) -> int | None:
            return None if self.solver.value(is_none(value)) else self.solver.value(number(value))

        return {
            name: [known(self.cell(self.before, name, at)) for at in range(cells.size)]
            for name, cells in self.before.arrays.items()
            if isinstance(cells.base, tuple)
        }
