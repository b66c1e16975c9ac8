"""The order in which the cards of a pile are shown."""

from collections.abc import Callable
from functools import lru_cache

from rulekit.engine.card_visibility import FRONT
from rulekit.engine.state import Position, State
from rulekit.model.game import Game
from rulekit.model.rule_analysis import piles_used_in_order, searched_piles
from rulekit.model.types import PLAYER


def sorted_hand(game: Game, state: State | Position, pile: int, sides: Callable[[int], int]) -> list[int]:
    """Empty unless the pile is a hand whose cards all show, and whose own order means nothing in play."""
    parts, cards, faces = game.parts, state.piles[pile][::-1], state.arrays.get("faces")
    held = parts.piles[pile]
    if held.holder != PLAYER or not all(sides(card) & FRONT for card in cards):
        return []
    if faces and all(faces[card] is not None for card in cards):
        return sorted(cards, key=faces.__getitem__)
    has_order = held.sight == "owner" and all(parts.look(parts.cards[card].set_name).order for card in cards)
    if not has_order and (pile not in searched_piles(game) or held.name in piles_used_in_order(game)):
        return []
    return sorted(cards, key=_ranks(game).__getitem__)


@lru_cache(maxsize=4)
def _ranks(game: Game) -> list[tuple[object, ...]]:
    """For each card: its set, the cells that `order` names or else its suit, and the first card like it."""
    parts, first, ranks = game.parts, dict[str, int](), list[tuple[object, ...]]()
    for index, card in enumerate(parts.cards):
        cards = parts.card_sets[card.set_name]
        cells = (card.cells[name] for name in parts.look(cards.name).order or cards.columns.keys() & {"suit"})
        # An empty cell comes last.
        order = [(1,) if cell is None else (0, cell) for cell in cells]
        ranks.append((cards.cards.start, order, first.setdefault(repr((cards.name, card.cells)), index)))
    return ranks
