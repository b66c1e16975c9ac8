"""Tables, stacked decks and openings, and short scenarios that branch. All come from the run's seed alone."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

from attrs import evolve

from rulekit.conform.cases import LEANS, SEEDS, Case, Steered, Table
from rulekit.conform.findings import Finding
from rulekit.conform.referee import Referee, Violation
from rulekit.engine.long_turns import TurnTooLong, capped
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.state import Position
from rulekit.errors import RuleFault

LONGEST_OPENING = 12
ANSWERS = 256
# About as many turns as a scenario plays.
SCENARIO_TURNS = 60
_SCENARIO_STEPS = 10
_LONGEST_STRETCH = 25
_FEW = 6

Note = Callable[[Finding, Mapping[str, Violation]], None]


def any_case(random: Random, tables: Sequence[Table]) -> Case:
    opening = _answers(random, random.randint(0, LONGEST_OPENING))
    return Case(random.choice(tables), random.randrange(SEEDS), random.choice(LEANS), opening)


def _answers(random: Random, count: int) -> tuple[int, ...]:
    """Often the same answer comes again, as runs of one face or one choice find what chance seldom does."""
    pool = [random.randrange(ANSWERS) for _ in range(random.choice((1, 2, count + 1, count + 1)))]
    return tuple(random.choices(pool, k=count))


class Scenario:
    """Plays on, forces a turn or goes back, so that one late position is tried in several ways."""

    def __init__(self, referee: Referee, case: Case, note: Note) -> None:
        self._referee = referee
        self._note = note
        self._seats = case.seats
        self._machine = machine = referee.machine(len(case.seats))
        self._steering = Steered(machine, case)
        self._recorder = Recorder(machine, capped(machine, self._steering))
        self._earlier: list[tuple[Position, int]] = []
        self._stopped = False

    def run(self, random: Random) -> None:
        try:
            self._watch(lambda: self._machine.start(self._recorder))
            for _ in range(_SCENARIO_STEPS):
                random.choice((self._play_on, self._force_a_turn, self._go_back_a_little))(random)
        except TurnTooLong:
            # The rest of the turn is played without a record.
            finding, machine = evolve(self._finding(), complete=False), self._machine
            trial = self._referee.play(machine, finding.source(machine), machine.state.turn)
            self._note(finding, trial.violations)

    def _play_on(self, random: Random) -> None:
        for _ in range(random.randint(1, _LONGEST_STRETCH)):
            self._play_turn()

    def _force_a_turn(self, random: Random) -> None:
        if self._stopped:
            self._go_back(1)
        self._steering.forced.extend(_answers(random, random.randint(1, _FEW)))
        self._play_turn()
        self._steering.forced.clear()

    def _go_back_a_little(self, random: Random) -> None:
        self._go_back(random.randint(1, _FEW))

    def _go_back(self, turns: int) -> None:
        if self._earlier:
            position, answers = self._earlier[-turns:][0]
            del self._earlier[-turns:], self._recorder.answers[answers:]
            self._machine.state.restore(position)
            self._stopped = False

    def _play_turn(self) -> None:
        if not self._stopped:
            self._earlier.append((self._machine.state.position(), len(self._recorder.answers)))
            self._watch(lambda: self._machine.play_turns(1))

    def _finding(self) -> Finding:
        return Finding(Case(self._seats, 0), tuple(self._recorder.answers), complete=True)

    def _watch(self, action: Callable[[], None]) -> None:
        machine, fault = self._machine, None
        try:
            action()
        except RuleFault as error:
            fault = error
        self._stopped = bool(fault) or machine.over or machine.state.turn >= machine.game.turn_limit
        if violations := self._referee.violations(machine, fault, self._recorder):
            self._note(self._finding(), violations)
            machine.breaches.clear()
