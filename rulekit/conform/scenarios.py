"""Short scenarios that branch, so that one late position is tried in several ways."""

from collections.abc import Callable, Mapping

from attrs import evolve

from rulekit.base.errors import RuleFault
from rulekit.conform.cases import Case, TapedSource, opening
from rulekit.conform.findings import Finding
from rulekit.conform.plans import Action, Plan, ScenarioStep
from rulekit.conform.referee import Referee, Violation
from rulekit.engine.long_turns import CappedRecorder, TurnTooLong
from rulekit.engine.state import Position

Note = Callable[[Finding, Mapping[str, Violation]], None]


class Scenario:
    """Plays on, forces a turn or goes back, as its plan says."""

    def __init__(self, referee: Referee, plan: Plan, note: Note) -> None:
        case, self._steps = plan.case, plan.steps
        self._referee = referee
        self._note = note
        self._seats = case.seats
        self._machine = machine = referee.machine(len(case.seats))
        self._source = TapedSource(machine, case)
        self._recorder = CappedRecorder(machine, self._source)
        self._earlier: list[tuple[Position, int]] = []
        self._stopped = False

    def run(self) -> None:
        try:
            self._watch(lambda: self._machine.start(self._recorder))
            for step in self._steps:
                self._make(step)
        except TurnTooLong:
            # The rest of the turn is played without a record.
            finding, machine = evolve(self._finding(), complete=False), self._machine
            trial = self._referee.play(machine, finding.source(machine), machine.state.turn)
            self._note(finding, trial.violations)

    def _make(self, step: ScenarioStep) -> None:
        if step.action is Action.GO_BACK:
            self._go_back(step.turns)
            return
        if self._stopped and step.action is Action.FORCE_A_TURN:
            self._go_back(1)
        if forced := opening(step.answers):
            self._source.draws.extend(forced.draws)
        for _ in range(step.turns):
            self._play_turn()
        self._source.draws.clear()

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
