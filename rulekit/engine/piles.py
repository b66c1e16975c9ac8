"""Moves cards, and settles which shuffled card is where at the moment it is first seen."""

from collections.abc import Callable, Sequence

from rulekit import limits
from rulekit.engine.sources import Reveal
from rulekit.engine.state import State
from rulekit.engine.wording import Wording
from rulekit.errors import RuleFault


class Piles:
    def __init__(self, state: State, wording: Wording) -> None:
        self.state = state
        self.wording = wording
        self.piles = state.piles
        self.where = state.where
        self.unseen = state.unseen
        self.runs_out: Callable[[int], object] | None = None
        self.runs_out_is_heard = False

    def shuffle(self, pile: int) -> None:
        cards, source = self.piles[pile], self.state.source
        self.state.spend(limits.STEP_COST * len(cards))
        # Sorted first, so that a shuffle never depends on an order that nobody has seen.
        cards.sort()
        source.shuffle(cards)
        if source.decides_cards:
            self.unseen.update(dict.fromkeys(cards, sorted(cards)))

    def reveal(self, pile: int, index: int, onto: int | None = None) -> int:
        """The card at `index`. The source may swap it for any unseen card of the same shuffle."""
        cards, where = self.piles[pile], self.where
        lying = cards[index]
        if lying in self.unseen:
            chosen = self.state.source.reveal(Reveal(pile, lying, self.unseen[lying], onto))
            if chosen != lying:
                home = self.piles[where[chosen]]
                home[home.index(chosen)] = lying
                cards[index] = chosen
                where[lying], where[chosen] = where[chosen], pile
            self.unseen.pop(chosen).remove(chosen)
        return cards[index]

    def top(self, pile: int) -> int | None:
        cards = self.piles[pile]
        if not cards:
            return None
        return self.reveal(pile, -1) if self.unseen else cards[-1]

    def bottom(self, pile: int) -> int | None:
        return self.reveal(pile, 0) if self.piles[pile] else None

    def cards_in(self, pile: int) -> tuple[int, ...]:
        """From the top down."""
        cards = self.piles[pile]
        self.state.spend(len(cards))
        if self.unseen and not self.unseen.keys().isdisjoint(cards):
            return tuple(self.reveal(pile, index) for index in range(len(cards) - 1, -1, -1))
        return tuple(cards[::-1])

    # Laws, bots and reports read cards as they lie, and so never ask the source.

    def lying_top(self, pile: int) -> int | None:
        return self.piles[pile][-1] if self.piles[pile] else None

    def lying_bottom(self, pile: int) -> int | None:
        return self.piles[pile][0] if self.piles[pile] else None

    def lying_cards_in(self, pile: int) -> tuple[int, ...]:
        self.state.spend(len(self.piles[pile]))
        return tuple(self.piles[pile][::-1])

    def refill(self, pile: int) -> None:
        if self.runs_out_is_heard:
            self.state.enter_event()
        if self.runs_out:
            self.runs_out(pile)
        self.state.depth -= self.runs_out_is_heard
        if not self.piles[pile]:
            raise RuleFault(f"A card must be drawn from {self.wording.pile(pile)}, which is empty.")

    def draw(self, source: int, target: int) -> int:
        cards = self.piles[source]
        if not cards:
            self.refill(source)
        if self.unseen:
            self.reveal(source, -1, target)
        card = cards.pop()
        self.piles[target].append(card)
        self.where[card] = target
        return card

    def draw_under(self, source: int, target: int) -> int:
        card = Piles.draw(self, source, target)
        self.piles[target].insert(0, self.piles[target].pop())
        return card

    def draw_several(self, count: int, source: int, target: int, under: bool) -> None:
        self.state.spend(limits.STEP_COST * max(0, count))
        for _ in range(count):
            (self.draw_under if under else self.draw)(source, target)

    def put(self, card: int, target: int, under: bool) -> None:
        self.piles[self.where[card]].remove(card)
        if card in self.unseen:
            self.unseen.pop(card).remove(card)
        if under:
            self.piles[target].insert(0, card)
        else:
            self.piles[target].append(card)
        self.where[card] = target

    def put_pile(self, source: int, target: int, under: bool) -> None:
        self.state.spend(len(self.piles[source]))
        if (cards := self.piles[source]) and source != target:
            self._lay(cards, target, under)
            cards.clear()

    def put_cards(self, cards: Sequence[int], target: int, under: bool) -> None:
        """The first of `cards` ends up highest."""
        self.state.spend(len(cards))
        moving = dict.fromkeys(cards)
        homes = [self.piles[pile] for pile in set(map(self.where.__getitem__, moving))]
        all_move = sum(map(len, homes)) == len(moving)
        for home in homes:
            home[:] = () if all_move else [card for card in home if card not in moving]
        for card in self.unseen.keys() & moving.keys() if self.unseen else ():
            self.unseen.pop(card).remove(card)
        self._lay(list(reversed(moving)), target, under)

    def _lay(self, cards: list[int], target: int, under: bool) -> None:
        where = self.where
        for card in cards:
            where[card] = target
        if under:
            self.piles[target][:0] = cards
        else:
            self.piles[target] += cards
