"""A game held at any point, even in mid-step: a snapshot, and the answers since."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import field, frozen

from rulekit.core.state import STARTS
from rulekit.engine.machine import Breach, Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source, Unanswered, Waiting
from rulekit.engine.state import Position
from rulekit.engine.steps import Step


@frozen
class Moment:
    """Equal moments go on alike, however they came about. So unlike positions, they have the same turn.

    `answers` are those of the step that began at `position`. The other fields are as they were then.
    """

    position: Position = field(eq=lambda at: (at, at.current, at.turn, at.round, at.work))
    answers: tuple[object, ...]
    story: tuple[Step, ...] = field(eq=False)
    breaches: tuple[Breach, ...] = field(eq=False)
    broken: tuple[bool, ...] = field(eq=False)


def beginning(machine: Machine) -> Moment:
    machine.reset(Unanswered())
    return moment_of(machine)


def moment_of(machine: Machine) -> Moment:
    """Of a machine that is between two steps."""
    past = tuple(machine.steps), tuple(machine.breaches), tuple(machine.state.arrays["broken"])
    return Moment(machine.state.position(), (), *past)


def rewind(machine: Machine, moment: Moment) -> None:
    """To the start of the moment's step."""
    machine.state.restore(moment.position)
    machine.state.arrays["broken"][:] = moment.broken
    machine.breaches[:] = moment.breaches
    if machine.tracer:
        machine.tracer.begin()
        machine.steps += moment.story


def resume(
    machine: Machine, moment: Moment, source: Source | None = None, *, turns: int | None = None
) -> tuple[Moment, Waiting | None]:
    """Plays on until the source has no answer, the game is over, or turn `turns` is.

    The machine is left where it stopped, to be looked at. Only its `hits` leave out a step that waits, as
    that will be played again. The source must not change the state, for only its answers are kept.
    """
    state, broken = machine.state, machine.state.arrays["broken"]
    last_turn = machine.game.turn_limit if turns is None else turns
    rewind(machine, moment)
    source, position, answers = source or Unanswered(), moment.position, moment.answers
    try:
        while not state.over and (state.phase != STARTS or state.turn < last_turn):
            told, noted, flags, hits = (
                len(machine.steps),
                len(machine.breaches),
                tuple(broken),
                machine.hits[:],
            )
            machine.source = given = _Answers(answers, source)
            machine.run("step")
            position, answers = state.position(), ()
    except Waiting as waiting:
        machine.hits[:] = hits
        past = tuple(machine.steps[:told]), tuple(machine.breaches[:noted]), flags
        return Moment(position, tuple(given.answers), *past), waiting
    finally:
        machine.source = source
    return Moment(position, answers, tuple(machine.steps), tuple(machine.breaches), tuple(broken)), None


class _Answers(Source):
    """Gives a step's answers again. Then it asks the source, and adds what that says."""

    def __init__(self, answers: Sequence[object], source: Source) -> None:
        self.answers = list(answers)
        self._used = 0
        self._source = source

    def _next(self, ask: Callable[[Any], object], request: object) -> Any:
        if self._used == len(self.answers):
            self.answers.append(ask(request))
        self._used += 1
        return self.answers[self._used - 1]

    def shuffle(self, cards: list[int]) -> None:
        def ask(cards: list[int]) -> object:
            self._source.shuffle(cards)
            return tuple(cards), self._source.decides_cards

        cards[:], self.decides_cards = self._next(ask, cards)

    def reveal(self, request: Reveal) -> Any:
        return self._next(self._source.reveal, request)

    def chance(self, request: Chance) -> Any:
        return self._next(self._source.chance, request)

    def pick(self, request: Pick) -> Any:
        several = request.several

        def ask(request: Pick) -> object:
            answer = self._source.pick(request)
            # A bot decides on all of several at once, and must not think again after a pause.
            return (answer, tuple(several.plan)) if several and several.plan is not None else answer

        answer = self._next(ask, request)
        if several and isinstance(answer, tuple):
            answer, several.plan = answer[0], list(answer[1])
        return answer

    def race(self, request: Race) -> Any:
        def ask(request: Race) -> object:
            answer = self._source.race(request)
            # The source's notes are kept too, or a racer who has let it pass would get another try.
            return answer if answer is None or request.notes is None else (*answer, tuple(request.notes))

        answer = self._next(ask, request)
        request.notes = list(answer[2]) if answer and answer[2:] else None
        return answer and answer[:2]
