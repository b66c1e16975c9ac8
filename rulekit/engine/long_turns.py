"""Gives up telling or recording a turn that goes on and on, which would take far longer than playing it."""

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source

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


def capped(machine: Machine, source: Source, most: int = LONG_TURN) -> Source:
    """Caps the story, and also the answers that `source` gives in one turn."""
    cap_story(machine, most)
    return _Capped(machine, source, most)


class _Capped(Source):
    def __init__(self, machine: Machine, inner: Source, most: int) -> None:
        self.decides_cards = inner.decides_cards
        self._state = machine.state
        self._inner = inner
        self._most = self._left = most
        self._turn = 0

    def _count(self) -> None:
        if self._turn != self._state.turn:
            self._turn, self._left = self._state.turn, self._most
        self._left -= 1
        if self._left < 0:
            raise TurnTooLong

    def shuffle(self, cards: list[int]) -> None:
        self._inner.shuffle(cards)

    def reveal(self, request: Reveal) -> int:
        self._count()
        return self._inner.reveal(request)

    def chance(self, request: Chance) -> int:
        self._count()
        return self._inner.chance(request)

    def pick(self, request: Pick) -> int | None:
        self._count()
        return self._inner.pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self._count()
        return self._inner.race(request)
