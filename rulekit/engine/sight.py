"""Who may see which side of which card."""

from collections.abc import Collection, Sequence

from rulekit.engine.state import State
from rulekit.errors import RuleFault
from rulekit.model.components import Components

NEITHER, FRONT, BACK, BOTH = 0, 1, 2, 3
SIDES = {"front": FRONT, "back": BACK}

Cards = int | Sequence["Cards"] | None


class Sight:
    def __init__(self, parts: Components, state: State) -> None:
        self.piles = state.piles
        self.where = state.where
        seats = range(state.players)
        # For each pile and seat: the sides that show on every card, and on the top card.
        self._throughout = [
            [
                BOTH if pile.sight == "up" or (pile.sight == "owner" and pile.owner == seat) else NEITHER
                for seat in seats
            ]
            for pile in parts.piles
        ]
        self._on_top = [
            [sides | SIDES.get(pile.sight, NEITHER) for sides in by_seat]
            for pile, by_seat in zip(parts.piles, self._throughout, strict=True)
        ]

    def sides_at(self, pile: int, seat: int, *, on_top: bool) -> int:
        return (self._on_top if on_top else self._throughout)[pile][seat]

    def sides(self, card: int, seat: int) -> int:
        pile = self.where[card]
        return self.sides_at(pile, seat, on_top=self.piles[pile][-1] == card)

    def seen(self, card: int, side: int, seat: int) -> int:
        """A bot's only way to a card's face."""
        pile = self.where[card]
        if (self._on_top if self.piles[pile][-1] == card else self._throughout)[pile][seat] & side:
            return card
        which = "the back of a card" if side == BACK else "a card"
        raise RuleFault(f"The bot looks at {which} that its player may not see.")

    def recognised(self, cards: Cards, seat: int) -> Cards:
        """Telling one card from another takes as much as reading it. Takes lists of any depth."""
        level: Collection[Cards] = [cards]
        while level:
            # A list may hold another many times over, and one look at that is enough.
            lists = {id(inner): inner for inner in level if isinstance(inner, Sequence)}
            for card in level:
                if isinstance(card, int):
                    self.seen(card, FRONT, seat)
            level = [item for inner in lists.values() for item in inner]
        return cards
