"""Proves laws for one number of players: they hold after the setup, and every step keeps them.

All that is guessed is assumed at first. What some step fails to keep is dropped, and the steps that assumed
it are tried again, until what is left keeps itself. Only then is anything proved.
"""

import gc
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from time import monotonic

from attrs import define, evolve, field, frozen

from rulekit.backends.smt.branches import BUDGETS
from rulekit.backends.smt.effects import Footprints
from rulekit.backends.smt.formulas import GaveUp, Num, high, low
from rulekit.backends.smt.piles import PILES
from rulekit.backends.smt.steps import WORK_LEFT, Claim, Counterexample, SymbolicStep
from rulekit.backends.smt.values import is_none
from rulekit.base import limits
from rulekit.base.stack import collector_paused, room_for
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS
from rulekit.core.program import Program, Site
from rulekit.core.state import ENDS, SETUP, STARTS, TAKES
from rulekit.prove.bounds import has_way_out, number_bounds, within
from rulekit.prove.guesses import PHASES, Count, Samples

# Long turns are left aside only if a turn has work for this many goes.
_FEWEST_GOES = 200
_FRAMES = 20_000
_QUESTIONS_IN_THE_TIME = 6
_SECONDS_FOR_AN_EXAMPLE = 4.0
_HARD = "the solver found no answer in time"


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
class Induction:
    """Of the laws that were asked for, each is `proved` or has a doubt. A `sometimes` line is not judged.

    `most_goes` is given if a turn may have more goes than there is work for, though each could be the last.
    The laws in `short_turns_only` leave such a turn aside. `count` is what proves `game_ends`.
    """

    proved: frozenset[str]
    doubts: Mapping[str, Doubt]
    most_goes: int | None = None
    short_turns_only: frozenset[str] = frozenset()
    count: Count | None = None


@define
class _StepFacts:
    """Of the counts, `falls` has those that the step always moves on, and `waits` those that it may leave to
    the `takes` that follows. `spans` says how far each can go. `most_goes` is what one of them allows a turn.

    `overflows` are the numbers that may pass the limit, unless a game is too short for them to grow so far.
    """

    step: SymbolicStep
    costs: dict[str, int]
    most_goes: int | None = None
    overflows: list[tuple[Num, Site | None]] = field(factory=list)
    keeps: set[Count] = field(factory=set)
    falls: set[Count] = field(factory=set)
    waits: set[Count] = field(factory=set)
    spans: dict[Count, int] = field(factory=dict)


@room_for(_FRAMES)
@collector_paused()
def induct(
    program: Program,
    players: int,
    laws: Collection[str],
    seconds: float,
    tick: Callable[[], object] = lambda: None,
) -> Induction:
    """`program` has the laws on. Only `laws` are ever assumed, and of those none that is waived."""
    began = monotonic()
    deadline = began + seconds
    samples = Samples(program, players, monotonic() + seconds / 4)
    claims, result = samples.plain_claims(), None
    counts = {STARTS: [*samples.counts(STARTS)] if GAME_ENDS in laws else [], TAKES: [*samples.counts(TAKES)]}
    try:
        attempt = _Attempt(program, players, laws, claims, counts, deadline, tick)
        result = attempt.run()
        may_help = NO_FAULTS in result.doubts or any(doubt.example for doubt in result.doubts.values())
        if may_help and (more := samples.bold_claims()):
            # Bold guesses must leave time for other numbers of players, and for the search for a game.
            deadline = min(deadline, monotonic() + max(seconds / 10, monotonic() - began))
            second = _Attempt(program, players, laws, [*claims, *more], counts, deadline, tick).run()
            result = second if second.proved >= result.proved else result
    except (GaveUp, RecursionError, MemoryError) as error:
        reason = str(error) if isinstance(error, GaveUp) else "one step is too large to follow"
        result = result or Induction(frozenset(), dict.fromkeys(laws, Doubt(reason)))
    return result


class _Attempt:
    def __init__(
        self,
        program: Program,
        players: int,
        laws: Collection[str],
        claims: Iterable[Claim],
        counts: Mapping[int, Sequence[Count]],
        deadline: float,
        tick: Callable[[], object],
    ) -> None:
        game = program.game
        self._program, self._players, self._laws, self._counts = program, players, laws, counts
        self._deadline, self._tick = deadline, tick
        self._patience = (deadline - monotonic()) / _QUESTIONS_IN_THE_TIME
        self._effects = Footprints(program)
        self._claims = {phase: [c for c in claims if c.phase == phase] for phase in (SETUP, *PHASES)}
        usable = {
            n for n, law in enumerate(game.laws) if law.always and law.name in {*laws} - {*game.waivers}
        }
        # An `always` law is not tried after every step, so it may hold before some kinds of step only.
        self._standing = {SETUP: set[int](), **{phase: set(usable) for phase in PHASES}}
        self._doubts: dict[str, Doubt] = {}
        # The step that first made an `always` law false says more than the later one that checks it.
        self._lapses: dict[str, Doubt] = {}
        self._facts: dict[int, _StepFacts] = {}
        # The steps that are still to be tried with what is now assumed.
        self._pending = {SETUP, *PHASES}

    def run(self) -> Induction:
        while self._pending:
            # `takes` comes last, as it is most often the dearest.
            phase = min(self._pending, key=(SETUP, STARTS, ENDS, TAKES).index)
            self._pending.remove(phase)
            self._facts.pop(phase, None)
            self._try(phase)
            # Else the solver of each step would stay in memory.
            gc.collect(0)
        return self._conclusion()

    def _try(self, phase: int) -> None:
        claims, standing = self._claims[phase], self._standing[phase]
        step = SymbolicStep(
            self._program, self._players, phase, claims, standing, self._effects, self._deadline
        )
        # In the order of play, as each answer helps with those that follow.
        for law, test in step.run.breaches:
            self._check(step, phase, self._program.game.laws[law].name, test)
        self._check_claims(step)
        self._check_standing(step, phase)
        if phase in self._pending:
            return
        facts = self._facts[phase] = _StepFacts(step, {budget: step.cost(budget) for budget in BUDGETS})
        if phase == TAKES:
            facts.most_goes = self._most_goes(step)
        self._check_faults(step, phase, facts)
        if phase != SETUP:
            self._check_counts(step, facts)

    def _ask(self, step: SymbolicStep, test: Num) -> bool | None:
        self._tick()
        return step.solver.possible(test, self._patience)

    def _check_claims(self, step: SymbolicStep) -> None:
        f = step.f
        for phase in PHASES:
            if not step.after or (comes := step.comes_next(phase)) == 0:
                continue
            fails = {c: f.both(comes, f.no(step.meets(step.after, c))) for c in self._claims[phase]}
            # Most claims are the same for each phase, and then one answer serves for all.
            anywhere = {c: f.both(*step.after.tests, f.no(step.meets(step.after, c))) for c in fails}
            kept = [
                claim
                for claim, test in fails.items()
                if (self._is_shared(claim) and self._ask(step, anywhere[claim]) is False)
                or self._ask(step, test) is False
            ]
            if len(kept) < len(fails):
                self._claims[phase] = kept
                self._pending.add(phase)

    def _is_shared(self, claim: Claim) -> bool:
        return all(evolve(claim, phase=phase) in self._claims[phase] for phase in (TAKES, ENDS))

    def _check_standing(self, step: SymbolicStep, after: int) -> None:
        laws = set().union(*self._standing.values())
        for law, test in step.breaks_always(step.after, laws).items() if step.after else ():
            if step.after and self._ask(step, step.f.both(*step.after.tests, test)) is False:
                continue
            for phase in PHASES:
                fails = step.f.both(step.comes_next(phase), test)
                if law in self._standing[phase] and (answer := self._ask(step, fails)) is not False:
                    name = self._program.game.laws[law].name
                    if answer and name not in self._lapses:
                        self._lapses[name] = self._doubt(step, after, fails)
                    self._standing[phase].remove(law)
                    self._pending.add(phase)

    def _doubt(self, step: SymbolicStep, phase: int, test: Num, site: Site | None = None) -> Doubt:
        example = step.example(test, min(_SECONDS_FOR_AN_EXAMPLE, self._patience / 4))
        return Doubt("", phase, example, site, step.run.exact)

    def _check(self, step: SymbolicStep, phase: int, law: str, test: Num, site: Site | None = None) -> None:
        if law not in self._laws or law in self._doubts or (answer := self._ask(step, test)) is False:
            return
        self._doubts[law] = Doubt(_HARD)
        if answer:
            self._doubts[law] = self._lapses.get(law) or self._doubt(step, phase, test, site)
        for assuming, standing in self._standing.items():
            if failed := {n for n in standing if self._program.game.laws[n].name == law}:
                standing -= failed
                self._pending.add(assuming)

    def _check_faults(self, step: SymbolicStep, phase: int, facts: _StepFacts) -> None:
        for raised in (*step.run.faults, *step.run.bot_faults):
            if NO_FAULTS not in self._laws or NO_FAULTS in self._doubts:
                return
            test = step.run.reached(raised.branch)
            site = self._program.sites[raised.site] if isinstance(raised.site, int) else None
            if raised.code == "number" and self._ask(step, test) is not False:
                facts.overflows.append((test, site))
            else:
                self._check(step, phase, NO_FAULTS, test, site)

    def _check_overflows(self, goes: int) -> None:
        left = [(phase, *found) for phase, facts in self._facts.items() for found in facts.overflows]
        steps = {phase: facts.step for phase, facts in self._facts.items()}
        for bounds in number_bounds(self._program, steps, goes, self._ask) if left else ():
            tests = {phase: within(step, step.before, bounds) for phase, step in steps.items()} | {SETUP: 1}
            bounded = ((phase, steps[phase].f.both(test, tests[phase]), site) for phase, test, site in left)
            if not (
                left := [found for found in bounded if self._ask(steps[found[0]], found[1]) is not False]
            ):
                return
        for _, _, site in left[:1]:
            place = f" in {site} ({site.span})" if site else ""
            self._doubts[NO_FAULTS] = Doubt(f"a number{place} may grow past the limit of {limits.NUMBER:,}")

    def _fall(self, step: SymbolicStep, count: Count) -> tuple[Num, int]:
        """By how much the step moves the count on, and how far it can go in all."""
        f, end = step.f, step.after or step.before
        before, after = (step.total(at, count.array, count.cells) for at in (step.before, end))
        no_number = f.either(*(is_none(step.cell(end, count.array, at)) for at in count.cells))
        span = high(before) - low(before)
        if count.array == PILES:
            span = min(span, len(self._program.game.parts.cards))
        return f.ite(no_number, -1, f.times(f.sub(before, after), count.sign)), span

    def _most_goes(self, step: SymbolicStep) -> int | None:
        """A turn has few if some count moves on in each go before another, and has not far to go."""
        f, again = step.f, step.comes_next(TAKES)
        if self._ask(step, again) is False:
            return 1
        falls = (self._fall(step, count) for count in dict.fromkeys(chain(*self._counts.values())))
        spans = (span for fall, span in falls if self._ask(step, f.both(again, f.at_most(fall, 0))) is False)
        return min((span + 1 for span in spans), default=None)

    def _check_counts(self, step: SymbolicStep, facts: _StepFacts) -> None:
        f, goes_on = step.f, step.f.both(*step.after.tests) if step.after else 0
        for count in self._counts[STARTS]:
            fall, facts.spans[count] = self._fall(step, count)
            stays = f.both(goes_on, f.at_most(fall, 0))
            for found, fails in (
                (facts.keeps, f.both(goes_on, f.less(fall, 0))),
                (facts.falls, stays),
                (facts.waits, f.both(stays, f.no(step.comes_next(TAKES)))),
            ):
                if self._ask(step, fails) is False:
                    found.add(count)

    def _conclusion(self) -> Induction:
        game, takes, doubts = self._program.game, self._facts[TAKES], self._doubts
        # Rules that run out of work only stop the game, but a law that does so is broken.
        payers = dict(zip(BUDGETS, ([NO_FAULTS], [law.name for law in game.laws]), strict=True))
        paid_for = {budget: self._goes_paid_for(budget) for budget in BUDGETS}
        # Each further go costs the rules some work, so no turn has more.
        goes = min(takes.most_goes or limits.WORK_PER_TURN, limits.WORK_PER_TURN // limits.PASS_COST + 1)
        short = {budget: most for budget, most in paid_for.items() if most < goes}
        enough = [most for most in short.values() if most >= _FEWEST_GOES]
        most_goes = min(enough) if enough and has_way_out(takes.step, min(enough), self._ask) else None
        for budget, most in short.items():
            if most < _FEWEST_GOES or not most_goes:
                what = "no go breaks it, but so many may come that they take" if most else "a turn may take"
                too_much = Doubt(f"{what} more than the limit of {limits.WORK_PER_TURN:,} units of work")
                doubts |= {law: too_much for law in payers[budget] if law not in doubts}
        if NO_FAULTS in self._laws and NO_FAULTS not in doubts:
            self._check_overflows(min(goes, paid_for["work"]))
        count = next(filter(self._ends_the_game, self._counts[STARTS]), None)
        if not count:
            doubts.setdefault(GAME_ENDS, Doubt("no count was found that falls in every turn"))
        elif NO_FAULTS in doubts or NO_FAULTS not in self._laws:
            doubts[GAME_ENDS] = Doubt("a count falls in every turn, but a fault may stop the game first")
        elif "work" in short:
            doubts[GAME_ENDS] = Doubt("a count falls in every turn, but nothing bounds the goes of one turn")
        return Induction(
            frozenset(self._laws) - doubts.keys(),
            {law: doubt for law, doubt in doubts.items() if law in self._laws},
            most_goes,
            frozenset(law for budget in short for law in payers[budget]),
            count,
        )

    def _goes_paid_for(self, budget: str) -> int:
        """How many a turn can have, with each of its steps beginning on as much work as was assumed."""
        costs = {phase: found.costs[budget] for phase, found in self._facts.items()}
        if max(costs.values()) > WORK_LEFT:
            return 0
        return (limits.WORK_PER_TURN - WORK_LEFT - costs[STARTS]) // max(1, costs[TAKES])

    def _ends_the_game(self, count: Count) -> bool:
        starts, takes, ends = (self._facts[phase] for phase in PHASES)
        in_each_turn = count in starts.falls | ends.falls or count in takes.falls & starts.waits
        return (
            count in starts.keeps & takes.keeps & ends.keeps
            and in_each_turn
            and starts.spans[count] < self._program.game.turn_limit
        )
