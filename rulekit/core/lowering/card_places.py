"""Tells which cards a bot has got at by their places. Of those alone it may count the tokens unseen.

To count the tokens on a hidden card that it picked out of a set would tell it where that card lies.
"""

from collections.abc import Collection

from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr

_OF_A_PILE = (Builtin.TOP, Builtin.BOTTOM, Builtin.CARDS_IN)
_OF_A_LIST = (Builtin.FIRST, Builtin.LAST, Builtin.ITEM, Builtin.REVERSED)


def is_by_place(cards: Expr, placed: Collection[int]) -> bool:
    """Of a card or a list of cards. `placed` has the locals that hold such a card."""
    match cards:
        case logic.LocalName():
            return cards.number in placed
        case logic.Present() | logic.Join():
            return all(is_by_place(part, placed) for part in cards.operands)
        case logic.Apply() if cards.function in _OF_A_LIST:
            return is_by_place(cards.arguments[0], placed)
        case logic.Comprehension(clauses=[clause]) if logic.is_local(cards.element, clause.name.number):
            return is_by_place(clause.source, placed)
    return isinstance(cards, logic.Apply) and cards.function in _OF_A_PILE
