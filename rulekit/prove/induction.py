"""Proves laws for one number of players: no step breaks them from any position that meets the invariants.

The first attempt has plain guesses and little effort. The second builds on what that one proved.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from math import inf

from attrs import evolve, frozen

from rulekit.backends.smt.branches import BUDGETS
from rulekit.backends.smt.claims import Claim, Guess
from rulekit.backends.smt.formulas import GaveUp, Num
from rulekit.backends.smt.program import solver_program
from rulekit.backends.smt.solver import OUT_OF_TIME, Effort
from rulekit.backends.smt.steps import WORK_LEFT, SymbolicStep
from rulekit.base import limits
from rulekit.base.stack import collector_paused, room_for
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS
from rulekit.core.program import Site
from rulekit.core.state import SETUP, STARTS, TAKES
from rulekit.model.game import Game
from rulekit.prove.bounds import has_way_out, number_bounds, within
from rulekit.prove.endings import EndProof, ending_of, fall_of, may_be_shown
from rulekit.prove.guesses import PHASES, Samples
from rulekit.prove.invariants import ORDER, Allowance, Doubt, Invariants, doubt_of
from rulekit.prove.relations import relations

# Long turns are left aside only if a turn has work for this many goes.
_FEWEST_GOES = 200
_FRAMES = 20_000
_M = 1_000_000
_FIRST = Allowance(40 * _M, 3 * _M // 2, 20 * _M, 3 * _M, 0, thorough=False)
_SECOND = Allowance(150 * _M, 5 * _M, 60 * _M, 12 * _M, _M, thorough=True)
_HARD = "the solver found no answer within its steps"


@frozen
class Induction:
    """Of the laws that were asked for, each is `proved` or has a doubt. A `sometimes` line is not judged.

    `most_goes` is given if a turn may have more goes than there is work for, though each could be the last.
    The laws in `short_turns_only` leave such a turn aside. `ending` is what proves `game_ends`. The `claims`
    and `helpers` are proved, unlike those that are `undecided`. `steps` is what the solver spent.
    """

    proved: frozenset[str]
    doubts: Mapping[str, Doubt]
    most_goes: int | None = None
    short_turns_only: frozenset[str] = frozenset()
    ending: EndProof | None = None
    claims: tuple[Claim, ...] = ()
    helpers: tuple[Guess, ...] = ()
    undecided: tuple[Claim, ...] = ()
    steps: int = 0


@frozen
class Task:
    """Only conditions of the `laws` are ever assumed, and of none that is waived.

    With an `earlier` result it is the second attempt, at those of its doubts that are `wanted`.
    """

    game: Game
    players: int
    laws: tuple[str, ...]
    seed: int = 0
    deadline: float = inf
    earlier: Induction | None = None
    wanted: tuple[str, ...] = ()


def induct(game: Game, players: int, laws: Collection[str], deadline: float = inf) -> Induction:
    """Both attempts, one after the other."""
    first = attempt(task := Task(game, players, tuple(laws), deadline=deadline))
    return attempt(evolve(task, earlier=first, wanted=tuple(first.doubts))) if first.doubts else first


@room_for(_FRAMES)
@collector_paused()
def attempt(task: Task) -> Induction:
    """If it must give up, it keeps what it has finished."""
    earlier, work = task.earlier or Induction(frozenset(), {}), _Attempt(task)
    try:
        work.run()
    except (GaveUp, RecursionError, MemoryError) as error:
        reason = str(error) if isinstance(error, GaveUp) else "one step is too large to follow"
        for law in work.unproved():
            is_known = law in earlier.doubts and reason != OUT_OF_TIME
            work.doubts.setdefault(law, earlier.doubts[law] if is_known else Doubt(reason))
    proved, doubts = frozenset(work.proved), {**earlier.doubts, **work.doubts}
    return Induction(
        proved,
        {law: doubts[law] for law in task.laws if law not in proved},
        min(filter(None, (earlier.most_goes, work.most_goes)), default=None),
        earlier.short_turns_only | (work.short_turns_only & proved - earlier.proved),
        earlier.ending or work.ending,
        work.claims,
        work.helpers,
        work.undecided,
        earlier.steps + work.effort.spent,
    )


class _Attempt:
    def __init__(self, task: Task) -> None:
        self._task, self._game, earlier = task, task.game, task.earlier
        self._allowance = _SECOND if earlier else _FIRST
        self._laws = task.wanted if earlier else task.laws
        self.effort = Effort(self._allowance.guesses, task.deadline)
        self.proved = set(earlier.proved if earlier else ())
        self.doubts: dict[str, Doubt] = {}
        self.claims, self.helpers = (earlier.claims, earlier.helpers) if earlier else ((), ())
        self.undecided: tuple[Claim, ...] = ()
        self.most_goes: int | None = None
        self.short_turns_only = frozenset[str]()
        self.ending: EndProof | None = None

    def unproved(self) -> list[str]:
        return [law for law in self._laws if law not in self.proved]

    def run(self) -> None:
        self.effort.check_time()
        task = self._task
        self._samples = Samples(self._game, task.players, task.seed, self.effort)
        if task.wanted == (GAME_ENDS,) and not may_be_shown(self._samples):
            return
        self._find_invariants()
        self.effort.steps = self.effort.spent + self._allowance.laws
        self._bound_turns()
        numbers = {law.name: number for number, law in enumerate(self._game.laws)}
        built_in = (NO_FAULTS, GAME_ENDS)
        waiting = [
            *(law for law in self._laws if law not in built_in),
            *(law for law in built_in if law in self._laws),
        ]
        end = self.effort.steps
        for done, law in enumerate(waiting):
            # No law may take all that is left.
            self.effort.steps = self.effort.spent + (end - self.effort.spent) // min(2, len(waiting) - done)
            for step in self._steps.values():
                step.solver.start_afresh()
            doubt = self._breach(law, numbers[law]) if law in numbers else None
            doubt = doubt or (
                self._fault() if law == NO_FAULTS else self._no_end() if law == GAME_ENDS else None
            )
            if doubt := doubt or self._overworked.get(law):
                self.doubts[law] = doubt
            else:
                self.proved.add(law)

    def _find_invariants(self) -> None:
        task, samples = self._task, self._samples
        self._program, conditions = solver_program(self._game)
        claims = samples.plain_claims()
        # The conditions of a law that is given up are the likeliest to be hard.
        laws = {*self._laws, *self.proved}
        usable = (found for found in conditions if found.law in laws and (found.is_always or task.earlier))
        guesses: list[Guess] = [evolve(found, phase=phase) for found in usable for phase in PHASES]
        if task.earlier:
            more = [*claims, *samples.bold_claims(), *relations(samples), *guesses]
            known = set(claims := [*self.claims, *task.earlier.undecided])
            guesses = [guess for guess in dict.fromkeys(more) if guess not in known]
        proved = (*samples.conserved(), *self.claims, *self.helpers)
        found = Invariants(self._program, task.players, claims, guesses, proved, self._allowance, self.effort)
        found.settle()
        self._steps = {phase: found.steps[phase] for phase in ORDER}
        self.claims, self.helpers, self._lapses = tuple(found.claims), tuple(found.guesses), found.lapses
        self.undecided = tuple(found.undecided)

    def _ask(self, step: SymbolicStep, test: Num, reading: Sequence[Num] = ()) -> bool | None:
        return step.solver.possible(
            test, self._allowance.each_law, given=step.given, reading=reading, with_instances=True
        )

    def _doubt(self, step: SymbolicStep, test: Num, site: Site | None = None) -> Doubt | None:
        if (answer := self._ask(step, test)) is False:
            return None
        return doubt_of(step, test, self._allowance, site) if answer else Doubt(_HARD)

    def _breach(self, law: str, number: int) -> Doubt | None:
        for step in self._steps.values():
            for test in step.breaches(number):
                if doubt := self._doubt(step, test):
                    # The step that first made an `always` law false says more than the one that checks it.
                    return self._lapses.get(law, doubt)
        return None

    def _fault(self) -> Doubt | None:
        # Numbers that may pass the limit, unless a game is too short for them to grow so far.
        overflows: list[tuple[SymbolicStep, Num, Site | None]] = []
        for step in self._steps.values():
            for raised in step.faults:
                test = step.run.reached(raised.branch)
                site = self._program.sites[raised.site] if isinstance(raised.site, int) else None
                if raised.code == "number" and self._ask(step, test) is not False:
                    overflows.append((step, test, site))
                elif doubt := self._doubt(step, test, site):
                    return doubt
        for bounds in number_bounds(self._program, self._steps, self._goes, self._ask) if overflows else ():
            tests = {
                step: within(step, step.before, bounds) if step.phase != SETUP else 1
                for step in self._steps.values()
            }
            bounded = ((step, step.f.both(test, tests[step]), site) for step, test, site in overflows)
            if not (overflows := [found for found in bounded if self._ask(*found[:2]) is not False]):
                break
        for _, _, site in overflows:
            place = f" in {site} ({site.span})" if site else ""
            return Doubt(f"a number{place} may grow past the limit of {limits.NUMBER:,}")
        return None

    def _no_end(self) -> Doubt | None:
        if NO_FAULTS not in self.proved:
            return Doubt("it is not proved that no fault stops the game first")
        ending = ending_of(self._samples, self._steps, self._ask, circles=self._allowance.thorough)
        if not ending:
            return Doubt("no count was found that falls in every turn")
        if NO_FAULTS in self.short_turns_only:
            if not ending.has_circles:
                return Doubt("a count falls in every turn, but nothing bounds the goes of one turn")
            self.short_turns_only |= {GAME_ENDS}
        self.ending = ending
        return None

    def _most_goes(self) -> int | None:
        """A turn has few if some count moves on in each go before another, and has not far to go."""
        step = self._steps[TAKES]
        f, again = step.f, step.comes_next(TAKES)
        if self._ask(step, again) is False:
            return 1
        counts = dict.fromkeys(chain(self._samples.counts(STARTS), self._samples.counts(TAKES)))
        falls = sorted((fall_of(step, count, self._game) for count in counts), key=lambda found: found[1])
        spans = (span for fall, span in falls if self._ask(step, f.both(again, f.at_most(fall, 0))) is False)
        return next((span + 1 for span in spans), None)

    def _bound_turns(self) -> None:
        """Rules that run out of work only stop the game, but a law that does so is broken."""
        payers = dict(zip(BUDGETS, ([NO_FAULTS], [law.name for law in self._game.laws]), strict=True))
        paid_for = {budget: self._goes_paid_for(budget) for budget in BUDGETS}
        # Each further go costs the rules some work, so no turn has more.
        goes = min(self._most_goes() or limits.WORK_PER_TURN, limits.WORK_PER_TURN // limits.PASS_COST + 1)
        short = {budget: most for budget, most in paid_for.items() if most < goes}
        enough = [most for most in short.values() if most >= _FEWEST_GOES]
        if enough and has_way_out(self._steps[TAKES], min(enough), self._ask):
            self.most_goes = min(enough)
        self._goes = min(goes, paid_for["work"])
        self.short_turns_only = frozenset(law for budget in short for law in payers[budget])
        self._overworked: dict[str, Doubt] = {}
        for budget, most in short.items():
            if most < _FEWEST_GOES or not self.most_goes:
                what = "no go breaks it, but so many may come that they take" if most else "a turn may take"
                too_much = Doubt(f"{what} more than the limit of {limits.WORK_PER_TURN:,} units of work")
                self._overworked |= dict.fromkeys(payers[budget], too_much)

    def _goes_paid_for(self, budget: str) -> int:
        """How many a turn can have, with each of its steps beginning on as much work as was assumed."""
        costs = {phase: step.cost(budget) for phase, step in self._steps.items()}
        if max(costs.values()) > WORK_LEFT:
            return 0
        return (limits.WORK_PER_TURN - WORK_LEFT - costs[STARTS]) // max(1, costs[TAKES])
