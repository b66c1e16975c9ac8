"""Who may see which side of which card."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from rulekit.core.state import EVERY_CARD, TOP_CARD, exposure
from rulekit.engine.state import Position, State
from rulekit.model.components import Components

NEITHER, FRONT, BACK, BOTH = 0, 1, 2, 3
SIDES = {"front": FRONT, "back": BACK}


class Sight:
    def __init__(self, parts: Components, state: State | Position) -> None:
        self.piles = state.piles
        self.where = state.where
        self._declared = parts.piles

    def sides(self, card: int, seat: int) -> int:
        pile = self.where[card]
        needed = TOP_CARD if self.piles[pile][-1] == card else EVERY_CARD
        return sum(bit for side, bit in SIDES.items() if exposure(self._declared[pile], seat, side) >= needed)

    def sides_for_all(self, card: int, seats: Sequence[int]) -> int:
        return reduce(and_, (self.sides(card, seat) for seat in seats))

    def place(self, card: int) -> tuple[int, int]:
        """Its pile, and how many cards lie on it."""
        lying = self.piles[self.where[card]]
        return self.where[card], len(lying) - 1 - lying.index(card)
