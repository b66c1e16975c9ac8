"""Gives up telling or recording a turn that goes on and on, which would take far longer than playing it."""

from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.sources import Source

LONG_TURN = 5_000
# As much of an overlong turn as is worth keeping.
OPENING_OF_A_TURN = 200


class TurnTooLong(Exception):
    """The game is left in the middle of the turn."""


def cap_story(machine: Machine, most: int = LONG_TURN) -> None:
    """If the machine traces, it raises TurnTooLong when one turn has more than `most` steps."""
    narrator, steps = machine.tracer, machine.steps

    def check() -> None:
        if narrator and len(steps) > most and steps[-most - 1].turn == steps[-1].turn:
            narrator.after_step = None
            raise TurnTooLong

    if narrator:
        narrator.after_step = check


class CappedRecorder(Recorder):
    """Caps the story, and also the answers that `inner` gives in one turn."""

    def __init__(self, machine: Machine, inner: Source, most: int = LONG_TURN) -> None:
        super().__init__(machine, inner)
        cap_story(machine, most)
        self._most = self._left = most
        self._turn = 0

    def _note(self, kind: str, subject: str, value: str | None, seat: int | None = None) -> None:
        if self._turn != self._state.turn:
            self._turn, self._left = self._state.turn, self._most
        self._left -= 1
        if self._left < 0:
            raise TurnTooLong
        super()._note(kind, subject, value, seat)
