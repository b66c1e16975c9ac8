"""Works out a game's `shown` values. Every table, sheet and banner gets them from here."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_
from typing import Any

from attrs import frozen

from rulekit.core.program import Program
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.state import Position
from rulekit.engine.story.wording import listed
from rulekit.model.game import SCORE, Game
from rulekit.model.types import CARD, YESNO, Type


@frozen
class ShownValue:
    """`owner` is a seat, or None for the game. `value` is in words, or is a bool for a yes/no.

    One that `is_repeat` is on the table anyway, as state, tokens or a pile.
    """

    name: str
    label: str
    owner: int | None
    value: str | bool
    is_repeat: bool

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else "yes" if self.value else "no"


def shown_values(machine: Machine, seats: Sequence[int]) -> tuple[ShownValue, ...]:
    """Those that all of `seats` may see. One that is none, or meets a fault, is left out for the moment."""
    found = []
    for shown in machine.game.shown if machine.program.mode.trace else ():
        for owner in (None,) if shown.player is None else machine.seats:
            values = [machine.shown(shown.name, seat, owner or 0) for seat in seats]
            # What two players remember may differ.
            if values[0] is not None and all(value == values[0] for value in values):
                of = shown.value.type
                value = bool(values[0]) if of == YESNO else _in_words(machine, seats, of, values[0])
                found.append(ShownValue(shown.name, shown.label, owner, value, shown.is_repeat))
    return tuple(found)


def _in_words(machine: Machine, seats: Sequence[int], of: Type, value: Any) -> str:
    """Of a card, only the sides that show."""
    if of.innermost != CARD or value is None:
        return machine.wording.value(of, value)
    if of.item:
        return listed([_in_words(machine, seats, of.item, item) for item in value]) or "nothing"
    return machine.wording.card(value, reduce(and_, (machine.sight.sides(value, seat) for seat in seats)))


def shown_in(game: Game, position: Position) -> list[ShownValue]:
    """Those that any player may see, as in a picture with open hands."""
    if not game.shown:
        return []
    machine = Machine(_program(game), position.players)
    machine.state.restore(position)
    order = [shown.name for shown in game.shown]
    seen = {(v.name, v.owner): v for seat in machine.seats for v in shown_values(machine, (seat,))}
    return sorted(seen.values(), key=lambda value: (order.index(value.name), value.owner or 0))


def score_sentence(machine: Machine, seats: Sequence[int]) -> str:
    """For the end of a game. It is empty if the game has no score that all of `seats` may see."""
    scores = [value for value in shown_values(machine, seats) if value.name == SCORE]
    each = (v.text if v.owner is None else f"{machine.wording.player(v.owner)} has {v.text}" for v in scores)
    return f"{scores[0].label}: {', '.join(each)}." if scores else ""


@lru_cache(maxsize=2)
def _program(game: Game) -> Program:
    return prepare(game, trace=True)
