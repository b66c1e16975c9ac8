"""Gives one form to positions that differ only in the order of unseen cards, or in which copy lies where."""

from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import Any

from rulekit.core.program import Program
from rulekit.core.state import VARIABLES
from rulekit.engine.state import State
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Effect, any_has, expressions_in, statements_in
from rulekit.model.types import CARD

# These treat all cards alike. Any other array about cards might not, and then no two count as copies.
_EVEN_HANDED = ("piles", "where", "unseen")


class CardForms:
    """`live` are the arrays that some position holds."""

    def __init__(self, program: Program, state: State, live: Collection[str]) -> None:
        self._state = state
        about = [a for a in map(program.arrays.__getitem__, live) if CARD in (a.holder, a.type.innermost)]
        others = [array for array in about if array.name not in _EVEN_HANDED]
        self._naming = {array.name for array in others}
        are_alike = all(a.name.startswith(VARIABLES) and not a.type.item for a in others)
        cards = program.game.parts.cards
        copies: dict[object, list[int]] = {}
        if are_alike and not lists_cards_in_order(program.game):
            for number, card in enumerate(cards):
                copies.setdefault((card.set_name, repr(card.cells)), []).append(number)
        self._copies = {card: found for found in copies.values() for card in found if found[1:]}

    def sort_unseen(self, spared: int | None) -> None:
        """Any order of a shuffle's unseen cards is as likely as any other. `spared` stays where it lies."""
        state = self._state
        unseen, where = state.unseen, state.where
        places: dict[int, list[tuple[int, int]]] = {}
        for number, pile in enumerate(state.piles):
            for depth, card in enumerate(pile):
                if unseen[card]:
                    places.setdefault(unseen[card], []).append((number, depth))
        for shuffle, lying in enumerate(places.values(), 1):
            if spared in (cards := sorted([state.piles[pile][depth] for pile, depth in lying])):
                cards.remove(spared)
                unseen[spared] = shuffle
                lying = [(pile, depth) for pile, depth in lying if state.piles[pile][depth] != spared]
            for (number, depth), card in zip(lying, cards, strict=True):
                state.piles[number][depth], where[card], unseen[card] = card, number, shuffle
        state.arrays["open_shuffles"][0] = len(places)

    def rename_copies(self, live: Collection[str]) -> dict[int, int]:
        """Numbers the copies of each card in the order in which they lie, and gives each one's new number.

        Only for between turns, when no local can hold a card.
        """
        state, copies, taken, renamed = self._state, self._copies, dict[int, int](), {}
        for pile in state.piles if copies else ():
            for card in pile:
                if found := copies.get(card):
                    count = taken[found[0]] = taken.get(found[0], -1) + 1
                    if found[count] != card:
                        renamed[card] = found[count]
        if renamed:
            for values in (*state.piles, *(state.arrays[name] for name in self._naming if name in live)):
                values[:] = [renamed.get(card, card) for card in values]
            for values in state.where, state.unseen:
                before = values[:]
                for old, new in renamed.items():
                    values[new] = before[old]
        return renamed

    def candidates(self, lying: int, held: list[Any], live: Collection[str]) -> list[int]:
        """What an unseen card may turn out to be, with one copy standing for each of the others.

        `held` are the locals under way. They have no types, so any number there may name a copy.
        """
        cards = self._state.shuffled_with(lying)
        if not self._copies:
            return cards
        named = [*_numbers_in([held, *(self._state.arrays[name] for name in self._naming if name in live)])]
        # The reveal itself holds it, only to swap it.
        named.remove(lying)
        first: dict[int, int] = {}
        return sorted(
            first.setdefault(self._copies[card][0], card)
            if card in self._copies and card not in named
            else card
            for card in cards
        )


def _numbers_in(values: Iterable[Any]) -> Iterator[int]:
    for value in values:
        if isinstance(value, list):
            yield from _numbers_in(value)
        elif type(value) is int:
            yield value


def lists_cards_in_order(game: Game) -> bool:
    """A set of cards is a list, by which `first(pack)` could tell two copies apart."""
    watching = [reaction for law in game.laws for reaction in law.reactions]
    whole = [
        *(condition for law in game.laws for condition in (*law.always, *law.sometimes)),
        *(reaction.guard for reaction in watching if reaction.guard),
        *(condition for bot in game.bots for condition in bot.accepts.values()),
        *(report.value for report in game.reports),
    ]
    parts = game.with_defines(
        [
            *(part for expr in whole for part in expr.walk()),
            *(part for reaction in watching for part in expressions_in(reaction.body)),
            *(part for rule in game.rules for part in rule.expressions()),
        ]
    )
    harmless = [part.items for part in parts if isinstance(part, logic.InList)]
    # Up to the first shuffle, setup lays out the same cards in every game.
    setups = [found for _, found in game.reactions() if game.events[found.event].builtin == "setup"]
    if all(found.timing == "when" for found in setups):
        opening = takewhile(_is_plain, statements_in(s for found in setups for s in found.body))
        harmless += [found.cards for found in opening if isinstance(found, logic.PutAll)]
    return any(
        isinstance(part, logic.Literal) and part.type.innermost == CARD and part.value not in (None, ())
        for part in parts
        if part not in harmless
    )


def _is_plain(statement: logic.Stmt) -> bool:
    return not (
        statement.blocks or isinstance(statement, logic.Shuffle) or any_has(Effect.RAISES, [statement])
    )
