"""One step of a game, from any position that meets some claims."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

from rulekit.backends.smt.branches import BUDGETS, Branch
from rulekit.backends.smt.claims import CURRENT, OTHERS, Aspect, Claim, Feature, Guess, Holds, Linear, OneOf
from rulekit.backends.smt.effects import Footprints, unused_cells
from rulekit.backends.smt.executor import Executor, Luck, Policy, Raised
from rulekit.backends.smt.formulas import Formulas, Num, low
from rulekit.backends.smt.piles import PILES, any_piles
from rulekit.backends.smt.program import KNOWN
from rulekit.backends.smt.solver import Effort, Solver
from rulekit.backends.smt.summaries import any_cells
from rulekit.backends.smt.values import Algebra, Cells, Symbolic, is_none, maybe, number
from rulekit.base import limits
from rulekit.core.program import Program, report_entry
from rulekit.core.state import SETUP, STARTS, TAKES, Array, Lifetime
from rulekit.model.logic import Builtin, argument_of

# What each budget is taken to have left, at the least, as a step begins.
WORK_LEFT = limits.WORK_PER_TURN // 2
CHANGING = (Lifetime.POSITION, Lifetime.CLOCK, Lifetime.BUDGET)
# No statement can come to a larger number, and no game lasts for so many turns or moves.
_ANY_NUMBER = -limits.NUMBER, limits.NUMBER
# The arrays of a position, with each list as its length. No game need ever come to it.
Counterexample = Mapping[str, Sequence[int | None]]


class SymbolicStep:
    """Runs as it is made. `before` meets the claims.

    With `hints`, loops get invariants, which may be any of those or of the claims.
    `after` is the position if the game goes on. `ended` is the position once it is over.
    """

    def __init__(
        self,
        program: Program,
        players: int,
        phase: int,
        claims: Sequence[Claim],
        effects: Footprints,
        effort: Effort,
        *,
        hints: Sequence[Guess] | None = None,
    ) -> None:
        self.f = f = Formulas()
        self.v = Algebra(f)
        self.solver = Solver(f, effort)
        self._program, self._players, self._effects = program, players, effects
        self.phase = phase
        # What else is taken to hold of `before`. Unlike the claims, it can be taken back.
        self.given: Sequence[Num] = ()
        self.before = self._initial() if phase == SETUP else self._any_position(phase, claims)
        for claim in claims:
            self.solver.assume(self.meets(self.before, claim))
        self._tests: dict[tuple[Branch, object], tuple[Num, Num]] = {}
        self.run = self._executor()
        if hints is not None:
            plain = (hint for hint in (*claims, *hints) if not isinstance(hint, Holds))
            self.run.hints = [partial(self._holds, hint) for hint in plain]
        self.after = self.run.call("step", [], self.before.given(1))

    @cached_property
    def ended(self) -> Branch | None:
        halted = self.run.merged(self.run.halts)
        return halted and self.run.call("end_game", [], halted.given(1))

    def breaches(self, law: int) -> list[Num]:
        """In the order of play, as each answer helps with those that follow."""
        _ = self.ended
        return [test for found, test in self.run.breaches if found == law]

    @cached_property
    def faults(self) -> list[Raised]:
        """Of rules, reports and bots."""
        for report in self._program.game.reports:
            if self.ended:
                self.run.call(report_entry(report.name), [], self.ended.given(1))
        _ = self.ended
        return [*self.run.faults, *self.run.bot_faults()]

    def following(self, policy: Policy) -> Branch | None:
        """The position after the same step under that policy, if the game goes on."""
        run = self._executor()
        run.policy = policy
        return run.call("step", [], self.before.given(1))

    def _executor(self) -> Executor:
        return Executor(self._program, self._players, self._effects, self.v, self.solver)

    def _arrays(self) -> Iterable[Array]:
        """What players know is left out, and so may be anything, unless a law asks."""
        parts = (part for law in self._program.game.laws for part in law.expressions())
        left_out = "" if any(argument_of(Builtin.KNOWN, part) for part in parts) else KNOWN
        return (a for a in self._program.arrays.values() if a.lifetime in CHANGING and a.name != left_out)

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
            array.name: tuple(
                v.known(first) if at in unused else any_value(array, at)
                for at, first in enumerate(array.initial(self._players))
            )
            for array in self._arrays()
            for unused in [unused_cells(self._program.game, array)]
        }
        values |= {"phase": (phase,), "over": (0,)}
        values |= {name: (f.unknown(WORK_LEFT, limits.WORK_PER_TURN),) for name in BUDGETS}
        arrays = {name: Cells(len(cells), cells) for name, cells in values.items()}
        if KNOWN in arrays:
            arrays[KNOWN] = any_cells(v, arrays[KNOWN].size)
        sizes, cards = [*map(number, values[PILES])], len(self._program.game.parts.cards)
        self.solver.assume(f.equal(f.total(sizes), cards))
        return Branch((), arrays | any_piles(v, sizes, cards, 1), {})

    def cell(self, position: Branch, array: str, at: int = 0) -> Symbolic:
        """A list is given as its length."""
        value = self.v.load(position.arrays[array], at)
        return self.v.items(value).length if self._program.arrays[array].type.item else value

    def total(self, position: Branch, array: str, cells: Iterable[int]) -> Num:
        return self.f.total(self.v.amount(self.cell(position, array, at)) for at in cells)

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
                return inside(f.total([*map(self.v.amount, values), *more]))
            case Aspect.COUNT:
                return inside(f.total(map(self.v.truth, values)))
            case Aspect.PRESENT:
                return inside(f.total(f.no(is_none(x)) for x in values))
            case Aspect.MULTIPLE:
                tests = [f.equal(f.remainder(self.v.amount(x), claim.low), 0) for x in values]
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

    def feature(self, position: Branch, feature: Feature) -> Num:
        f, v = self.f, self.v
        if feature.is_sum:
            return self.total(position, feature.array, feature.cells)
        cells = (self.cell(position, feature.array, at) for at in feature.cells)
        return f.total(f.no(v.same(x, v.known(feature.unlike))) for x in cells)

    def tests(self, position: Branch, guess: Guess) -> tuple[Num, Num]:
        """That the guess holds, and that it fails. Where a loop is followed roughly, neither need be so."""
        key = position, guess.function if isinstance(guess, Holds) else guess
        if key not in self._tests:
            self._tests[key] = self._tests_of(position, guess)
        return self._tests[key]

    def _holds(self, guess: Guess, position: Branch) -> Num:
        return self._tests_of(position, guess)[0]

    def leaves_alone(self, guess: Holds) -> bool:
        """Whether the step changes nothing that the condition reads."""
        read = self._effects.of(guess.function).reads.difference(BUDGETS)
        before, after = self.before.arrays, (self.after or self.before).arrays
        return all(
            before[name] is after[name]
            if name in before
            else self._program.arrays[name].lifetime is Lifetime.CONSTANT
            for name in read
        )

    def _tests_of(self, position: Branch, guess: Guess) -> tuple[Num, Num]:
        f = self.f
        match guess:
            case Claim():
                test = self.meets(position, guess)
            case Linear():
                terms = (f.times(self.feature(position, feature), times) for feature, times in guess.terms)
                test = f.equal(f.total(terms), guess.total)
            case OneOf():
                rows = [[self.feature(position, feature) for feature in row] for row in guess.rows]
                test = f.both(*(self._is_among(row, guess.allowed) for row in rows))
            case Holds():
                run, start = self._executor(), position.given(1)
                start.arrays |= {name: Cells(1, (limits.WORK_PER_TURN,)) for name in BUDGETS}
                end = run.call(guess.function, [], start, "holds")
                reached, result = (run.reached(end), self.v.truth(end.locals["holds"])) if end else (0, 0)
                faults = (run.reached(raised.branch) for raised in run.faults)
                return f.both(reached, result), f.either(f.both(reached, f.no(result)), *faults)
        return test, f.no(test)

    def _is_among(self, row: Sequence[Num], allowed: Sequence[tuple[int, ...]]) -> Num:
        if len(row) == 1:
            return self.f.among(row[0], (value for (value,) in allowed))
        return self.f.either(*(self.f.both(*map(self.f.equal, row, values)) for values in allowed))

    def cost(self, budget: str) -> int:
        """The most work that the step can take from that budget."""
        # These two steps begin by filling it.
        start = limits.WORK_PER_TURN if self.phase in (SETUP, STARTS) else WORK_LEFT
        left = [low(number(self.cell(end, budget))) for end in (self.after, self.ended) if end]
        return start - min(left, default=start)

    def example(self, test: Num, steps: int) -> Counterexample:
        """The solver has just found the test possible. For so many steps, it looks for a plainer position."""
        f, effort, position = self.f, self.solver.effort, self._solution()
        end = effort.spent + steps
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
            return effort.spent < end and self.solver.possible(
                f.both(*tests), end - effort.spent, given=self.given
            )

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
