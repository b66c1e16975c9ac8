"""Sifts guesses down to those that hold after the setup and that every step keeps.

All are assumed at first. What some step fails to keep is weakened or dropped, and the steps that assumed it
are tried again, until what is left keeps itself. Only then is any of it known to be true.
"""

import gc
from collections.abc import Collection, Iterable, Sequence
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from rulekit.backends.smt.claims import Claim, Guess, Holds, Linear, OneOf
from rulekit.backends.smt.effects import Footprints
from rulekit.backends.smt.formulas import Num
from rulekit.backends.smt.solver import Effort, size_of
from rulekit.backends.smt.steps import Counterexample, SymbolicStep
from rulekit.core.program import Program, Site
from rulekit.core.state import ENDS, SETUP, STARTS, TAKES
from rulekit.prove.guesses import PHASES
from rulekit.prove.relations import still_true, with_rows

_SHARE_OF_THE_PATH, _FOR_THE_FEW = 3, 4
# `takes` comes last, as it is most often the dearest.
ORDER = (SETUP, STARTS, ENDS, TAKES)


@frozen
class Doubt:
    """Why a law is not proved.

    If there is an `example`, a step of that `phase` may break the law from there, at `site` if that is known.
    Unless it is `exact`, the step was modelled as doing more than it can.
    """

    reason: str = ""
    phase: int = SETUP
    example: Counterexample | None = None
    site: Site | None = None
    exact: bool = True


@frozen
class Allowance:
    """In the solver's steps: for all the guesses, for each question about one, and the same for laws.

    A `thorough` attempt finds invariants of loops. It looks for a plain position for so many `example` steps.
    """

    guesses: int
    each_guess: int
    laws: int
    each_law: int
    example: int
    thorough: bool


class Invariants:
    """`claims` are built into the steps, which are made anew if one falls. `guesses` are only given to them.

    Those that are `proved` are tried again only after the setup. `lapses` tells how an `always` law came to
    be dropped. The `undecided` claims were dropped for want of an answer.
    """

    def __init__(
        self,
        program: Program,
        players: int,
        claims: Iterable[Claim],
        guesses: Iterable[Guess],
        proved: Collection[Guess],
        allowance: Allowance,
        effort: Effort,
    ) -> None:
        self._program, self._players, self._allowance, self._effort = program, players, allowance, effort
        self._effects, self._proved = Footprints(program), set(proved)
        self.claims, self.guesses = [*claims], [*guesses]
        self.steps: dict[int, SymbolicStep] = {}
        self.undecided: list[Claim] = []
        self.lapses: dict[str, Doubt] = {}
        self._pending = set(ORDER)
        self._plainly_kept: set[Guess] = set()
        self._needs_path: WeakKeyDictionary[SymbolicStep, set[Guess]] = WeakKeyDictionary()

    def settle(self) -> None:
        while self._pending:
            self._pending.remove(phase := min(self._pending, key=ORDER.index))
            if phase not in self.steps:
                # Else the solver of a step that was given up would stay in memory.
                gc.collect(0)
                claims = [claim for claim in self.claims if claim.phase == phase]
                arguments = self._program, self._players, phase, claims, self._effects, self._effort
                hints = [guess for guess in self.guesses if guess.phase == phase]
                self.steps[phase] = SymbolicStep(
                    *arguments, hints=hints if self._allowance.thorough else None
                )
                self.steps[phase].solver.start_afresh()
            self._try(self.steps[phase])

    def _try(self, step: SymbolicStep) -> None:
        # What the claims already say is not worth a proof of its own.
        self.guesses = [
            g for g in self.guesses if g.phase != step.phase or step.tests(step.before, g)[0] != 1
        ]
        step.given = [
            step.tests(step.before, guess)[0] for guess in self.guesses if guess.phase == step.phase
        ]
        following = [phase for phase in PHASES if step.comes_next(phase) != 0]
        self._plainly_kept = self._kept_on_any_path(step, following)
        for claim in [*self.claims]:
            if claim.phase in following and (answer := self._may_fail(step, claim, following)) is not False:
                self.undecided += [] if answer else [claim]
                self.claims.remove(claim)
                self.steps.pop(claim.phase, None)
                self._pending.add(claim.phase)
        tried: set[Guess] = set()
        while guess := next((g for g in self.guesses if g.phase in following and g not in tried), None):
            tried.add(guess)
            if (answer := self._may_fail(step, guess, following)) is not False:
                self._weaken(step, guess, is_shown=bool(answer))
                self._pending.add(guess.phase)

    def _kept_on_any_path(self, step: SymbolicStep, following: Sequence[int]) -> set[Guess]:
        """Most guesses are about things that little of the step touches, and are settled without the rest."""
        kept, failed = set[Guess](), self._needs_path.setdefault(step, set())
        guesses = [g for g in (*self.claims, *self.guesses) if g.phase in following and g not in self._proved]
        most = size_of(step.f.both(*step.after.tests)) // _SHARE_OF_THE_PATH if step.after else 0
        for guess in guesses:
            if step.after and guess not in failed and not isinstance(guess, Holds):
                comes = step.v.same(step.cell(step.after, "phase"), guess.phase)
                fails = step.f.both(comes, step.tests(step.after, guess)[1])
                steps, is_small = self._steps_for(guess), size_of(fails, most) < most
                is_kept = is_small and step.solver.possible(fails, steps, given=step.given) is False
                (kept if is_kept else failed).add(guess)
        return kept

    def _steps_for(self, guess: Guess) -> int:
        """Equations, conditions of laws and the ways of pawns are few, and much hangs on each."""
        is_rare = isinstance(guess, Linear | Holds)
        is_rare |= isinstance(guess, OneOf) and guess.rows[0][0].array == "pawns"
        return self._allowance.each_guess * (_FOR_THE_FEW if is_rare else 1)

    def _equations(self, phase: int) -> list[Linear]:
        return [guess for guess in self.guesses if isinstance(guess, Linear) and guess.phase == phase]

    def _may_fail(self, step: SymbolicStep, guess: Guess, following: Sequence[int]) -> bool | None:
        if (
            isinstance(guess, Holds)
            and evolve(guess, phase=step.phase) in self.guesses
            and step.leaves_alone(guess)
        ):
            return False
        is_known = guess in self._plainly_kept or (guess in self._proved and step.phase != SETUP)
        if is_known or not step.after or (fails := step.tests(step.after, guess)[1]) == 0:
            return False
        reading = [step.tests(step.after, one)[1] for one in self._equations(guess.phase)]

        def ask(test: Num) -> bool | None:
            return step.solver.possible(
                test,
                self._steps_for(guess),
                given=step.given,
                reading=reading if isinstance(guess, Linear) else (),
                with_instances=self._allowance.thorough or isinstance(guess, Holds),
            )

        # Most guesses are the same for each phase, and then one answer serves for all.
        twins = [evolve(guess, phase=phase) for phase in following]
        is_shared = len(twins) > 1 and all(twin in self.claims or twin in self.guesses for twin in twins)
        if is_shared and not (answer := ask(step.f.both(*step.after.tests, fails))):
            return answer
        return ask(step.f.both(step.comes_next(guess.phase), fails))

    def _weaken(self, step: SymbolicStep, guess: Guess, *, is_shown: bool) -> None:
        """If it `is_shown` to fail, the solver has the case in which it does."""
        after, value = step.after or step.before, step.solver.value
        gone: Sequence[Guess] = [guess]
        weaker: Sequence[Guess | None] = []
        if is_shown and isinstance(guess, OneOf):
            rows = [tuple(value(step.feature(after, feature)) for feature in row) for row in guess.rows]
            weaker = [with_rows(guess, rows)]
        elif is_shown and isinstance(guess, Linear):
            errors = {
                one: sum(times * value(step.feature(after, feature)) for feature, times in one.terms)
                - one.total
                for one in self._equations(guess.phase)
            }
            if errors[guess]:
                gone, weaker = [*errors], still_true(errors)
        elif is_shown and isinstance(guess, Holds) and guess.is_always and guess.law not in self.lapses:
            fails = step.f.both(step.comes_next(guess.phase), step.tests(after, guess)[1])
            self.lapses[guess.law] = doubt_of(step, fails, self._allowance)
        elif isinstance(guess, Holds) and not guess.is_always:
            # It was a guess that this holds at all times.
            gone = [evolve(guess, phase=phase) for phase in PHASES]
            self._pending.update(PHASES)
        self.guesses = [*dict.fromkeys([*(g for g in self.guesses if g not in gone), *filter(None, weaker)])]


def doubt_of(step: SymbolicStep, test: Num, allowance: Allowance, site: Site | None = None) -> Doubt:
    """The solver has just found the test possible."""
    return Doubt("", step.phase, step.example(test, allowance.example), site, step.run.exact)
