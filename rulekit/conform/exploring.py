"""What Hypothesis chooses: tables, stacked decks and openings, and short scenarios that branch."""

from collections.abc import Callable, Mapping, Sequence

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, stateful
from hypothesis import strategies as st

from rulekit.conform.cases import LEANS, SEEDS, Case, Steered, Table
from rulekit.conform.findings import Finding
from rulekit.conform.referee import Referee, Violation, violations_on
from rulekit.engine.scripts import Recorder
from rulekit.engine.state import Position
from rulekit.errors import RuleFault

_LONGEST_OPENING = 12
_SCENARIO_STEPS = 10
_LONGEST_STRETCH = 25
_answers = st.integers(0, 255)


def cases(tables: Sequence[Table]) -> st.SearchStrategy[Case]:
    openings = st.lists(_answers, max_size=_LONGEST_OPENING).map(tuple)
    return st.builds(
        Case, st.sampled_from(tables), st.integers(0, SEEDS - 1), st.sampled_from(LEANS), openings
    )


def _settings(count: int) -> settings:
    """Hypothesis only generates. Whole games are too long for its shrinker, so we have our own."""
    return settings(
        max_examples=count,
        stateful_step_count=_SCENARIO_STEPS,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )


def try_openings(tables: Sequence[Table], count: int, run_seed: int, attempt: Callable[[Case], None]) -> None:
    @seed(run_seed)
    @_settings(count)
    @given(cases(tables))
    def each(case: Case) -> None:
        attempt(case)

    each()


def try_scenarios(
    referee: Referee,
    tables: Sequence[Table],
    count: int,
    run_seed: int,
    note: Callable[[Finding, Mapping[str, Violation]], None],
) -> None:
    """A scenario plays on, forces a turn or goes back, so one late position is tried in several ways."""

    class Scenario(stateful.RuleBasedStateMachine):
        @stateful.initialize(case=cases(tables))
        def sit_down(self, case: Case) -> None:
            self.case = case
            self.machine = referee.machine(len(case.seats))
            self.steering = Steered(self.machine, case)
            self.recorder = Recorder(self.machine, self.steering)
            self.earlier: list[tuple[Position, int]] = []
            self.watch(lambda: self.machine.start(self.recorder))

        @stateful.rule(turns=st.integers(1, _LONGEST_STRETCH))
        def play_on(self, turns: int) -> None:
            for _ in range(turns):
                self.play_turn()

        @stateful.rule(answers=st.lists(_answers, min_size=1, max_size=6))
        def force_a_turn(self, answers: list[int]) -> None:
            if self.stopped:
                self.go_back(1)
            self.steering.forced.extend(answers)
            self.play_turn()
            self.steering.forced.clear()

        @stateful.rule(turns=st.integers(1, 6))
        def go_back(self, turns: int) -> None:
            if self.earlier:
                position, answers = self.earlier[-turns:][0]
                del self.earlier[-turns:], self.recorder.answers[answers:]
                self.machine.state.restore(position)
                self.stopped = False

        def play_turn(self) -> None:
            if not self.stopped:
                self.earlier.append((self.machine.state.position(), len(self.recorder.answers)))
                self.watch(lambda: self.machine.play_turns(1))

        def watch(self, action: Callable[[], None]) -> None:
            machine, fault = self.machine, None
            try:
                action()
            except RuleFault as error:
                fault = error
            self.stopped = bool(fault) or machine.over or machine.state.turn >= machine.game.turn_limit
            if violations := violations_on(machine, fault):
                note(
                    Finding(Case(self.case.seats, 0), tuple(self.recorder.answers), complete=True), violations
                )
                machine.breaches.clear()

    stateful.run_state_machine_as_test(seed(run_seed)(Scenario), settings=_settings(count))
