"""Plays games with the laws on, and says which of them were broken."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import mul

from attrs import frozen

from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.base.spans import Span
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer, Recorder, Script
from rulekit.engine.sources import Source, Waiting
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Effect, any_has
from rulekit.view.card_marks import breach_values

CONSERVED, NO_FAULTS, GAME_ENDS = "components_conserved", "no_faults", "game_ends"
# A choice asks a bot and checks every standing law.
_CHOICE_COST = 12
_WORK_AN_EFFORT = 200


@frozen
class Violation:
    """`span` is the line that failed. `steps_before` is how much of a traced story led up to it.

    A fault has its `owner`.
    """

    turn: int
    steps_before: int
    span: Span | None = None
    values: tuple[tuple[str, str], ...] = ()
    problem: str = ""
    endless: bool = False
    owner: str = ""


@frozen
class Trial:
    """`actors` has, for the setup and each turn, whose turn it was."""

    turns: int
    finished: bool
    violations: Mapping[str, Violation]
    actors: tuple[int, ...] = ()


class Referee:
    """`effort` adds up the work done. Budgets count in it and not in time, so that a seed repeats a run."""

    def __init__(self, game: Game, *, trace: bool = False, parts: bool = False) -> None:
        self.game = game
        self.program = lower(game, Mode(trace=trace, laws=True, coverage=True, parts=parts))
        self.effort = 0
        choices = {s.span for s in game.statements() if isinstance(s, logic.Choose)}
        self._costs = [_CHOICE_COST if point.span in choices else 1 for point in self.program.points]
        self._machines: dict[tuple[int, bool], Machine] = {}
        self._laws_read_piles = _laws_read_piles(game)

    def machine(self, players: int, *, hopes: bool = False) -> Machine:
        """Only `hopes` tries `sometimes`, which cards that are swapped later could meet falsely."""
        if (players, hopes) not in self._machines:
            machine = self._machines[players, hopes] = Machine(self.program, players)
            for number, point in enumerate(self.program.points):
                if point.kind == "sometimes" and not hopes:
                    machine.hits[number] = -1
        return self._machines[players, hopes]

    def hits(self) -> list[int]:
        """How often each of the program's points was reached, in all games so far."""
        machines = self._machines.values()
        return [sum(max(0, m.hits[number]) for m in machines) for number in range(len(self.program.points))]

    def outcomes(self) -> set[tuple[int, bool]]:
        """With `parts`, each way that each of them has come out so far."""
        return set().union(*(machine.outcomes for machine in self._machines.values()))

    def play(self, machine: Machine, source: Source, turns: int, *, until: str | None = None) -> Trial:
        """A new game of at most `turns`. Given `until`, it stops with the turn that breaks that law."""
        hits, actors, fault = self._cost_of_hits(machine), [0], None
        recorder = None
        if self._laws_read_piles and source.decides_cards:
            source = recorder = source if isinstance(source, Recorder) else Recorder(machine, source)
        try:
            machine.start(source)
            if until is None:
                machine.play_turns(turns)
            while not machine.over and machine.state.turn < turns and not _is_broken(machine, until):
                try:
                    machine.play_turns(1)
                finally:
                    actors.append(machine.state.current)
        except RuleFault as error:
            fault = error
        played = machine.state.turn
        # The last turn's work stands for that of all, as the engine keeps no total.
        work = limits.WORK_PER_TURN - max(0, machine.state.work)
        self.effort += 30 + len(self.game.parts.cards) + played * (2 + machine.players)
        self.effort += (1 if fault else played) * (work // _WORK_AN_EFFORT)
        self.effort += self._cost_of_hits(machine) - hits
        violations = self.violations(machine, fault, recorder)
        return Trial(played, machine.over, violations, tuple(actors))

    def violations(
        self, machine: Machine, fault: RuleFault | None, recorder: Recorder | None
    ) -> dict[str, Violation]:
        """As `violations_on`, for a source that may have swapped unseen cards.

        A law may have read such a card where it lay before. So a breach counts only if it comes again when
        the cards lie from the start as they turned out.
        """
        found = violations_on(machine, fault)
        if not (machine.breaches and recorder and recorder.swapped and self._laws_read_piles):
            return found
        return _breaches_on(self._settled(machine, recorder.answers)) | _built_in(machine, fault)

    def _settled(self, played: Machine, answers: Sequence[Answer]) -> Machine:
        """The same game with no swap, on a machine of its own so that it does not count as coverage."""
        machine = Machine(self.program, played.players)
        while True:
            recorder = Recorder(machine, Script(machine, answers))
            with suppress(RuleFault, Waiting):
                machine.start(recorder)
                machine.play_turns(played.state.turn)
            self.effort += 30 + len(self.game.parts.cards) + self._cost_of_hits(machine)
            if not recorder.swapped or recorder.answers == answers:
                return machine
            answers = recorder.answers

    def _cost_of_hits(self, machine: Machine) -> int:
        return sum(map(mul, machine.hits, self._costs))


def _is_broken(machine: Machine, law: str | None) -> bool:
    return any(breach.site.name == law for breach in machine.breaches)


def _laws_read_piles(game: Game) -> bool:
    parts = [part for law in game.laws for test in law.always for part in test.walk()]
    parts += [part for law in game.laws for reaction in law.reactions for part in reaction.expressions()]
    return any_has(Effect.READS_CARDS, game.with_defines(parts))


def _breaches_on(machine: Machine) -> dict[str, Violation]:
    return {
        breach.site.name: Violation(
            breach.turn,
            breach.steps_before,
            breach.site.span,
            breach_values(machine.game, breach),
            breach.problem,
        )
        for breach in machine.breaches
        if breach.site.role == "law"
    }


def violations_on(machine: Machine, fault: RuleFault | None) -> dict[str, Violation]:
    """Every law that the game on `machine` has broken so far, the built-in ones too."""
    return _breaches_on(machine) | _built_in(machine, fault)


def _built_in(machine: Machine, fault: RuleFault | None) -> dict[str, Violation]:
    found = {}
    now = machine.state.turn, len(machine.steps)
    if fault:
        found[NO_FAULTS] = Violation(*now, fault.span, problem=fault.problem, owner=fault.owner)
    elif problem := _lost_component(machine):
        found[CONSERVED] = Violation(*now, problem=problem)
    elif not machine.over and machine.state.turn >= machine.game.turn_limit:
        found[GAME_ENDS] = Violation(*now, endless=True)
    return found


def _lost_component(machine: Machine) -> str:
    parts, state = machine.game.parts, machine.state
    if sorted(chain.from_iterable(state.piles)) != list(range(len(parts.cards))):
        return f"The piles do not hold each of the {len(parts.cards)} cards once."
    for tokens, counts in zip(parts.tokens.values(), state.tokens, strict=True):
        heaps = (
            held
            for v, held in zip(parts.variables, state.variables, strict=True)
            if v.tokens and v.name == tokens.name
        )
        counts, total = (
            [*counts, *(count or 0 for held in heaps for count in held)],
            tokens.count_for(machine.players),
        )
        if sum(counts) != total or min(counts) < 0:
            return f"The {tokens.name} lie as {counts}, which are not the {total} that there are."
    return ""
