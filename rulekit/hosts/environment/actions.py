"""Numbers the options of a game's choices, so that an action means the same in every position."""

from collections.abc import Sequence

from rulekit.loader.secrets.offers import Offer, offers
from rulekit.model.components import holder_count
from rulekit.model.game import Game
from rulekit.model.types import CARD, NUMBER, PILE, YESNO, Type
from rulekit.view.for_programs import Listed

DECLINE = 0
# The numbers from 0 up to this have actions of their own.
_NUMBERS = 101
_FEWEST_SPARES = 16


def value_count(game: Game, of: Type, players: int) -> int:
    parts = game.parts
    counts = {YESNO: 2, NUMBER: _NUMBERS, CARD: len(parts.cards) + len(parts.faces), PILE: len(parts.piles)}
    return counts[of] if of in counts else holder_count(parts, of, players)


class Actions:
    """After DECLINE, each choice has an action for each value of its type. Spare actions come last.

    The spares take the other options in the order listed: those that are hidden, that look like an earlier
    one, or that are numbers out of the range. If they are too few, each stands for a group of options.
    """

    def __init__(self, game: Game, players: int) -> None:
        self._blocks: dict[str, range] = {}
        first = DECLINE + 1
        for choice, of in game.choices.items():
            count = (
                0 if offers(game)[choice] is Offer.BLIND and of != YESNO else value_count(game, of, players)
            )
            self._blocks[choice] = range(first, first := first + count)
        spares = max(_FEWEST_SPARES, len(game.parts.cards) * (CARD in game.choices.values()))
        self._spares = range(first, first + spares)
        self.count = self._spares.stop

    def numbered(self, choice: str, options: Sequence[Listed]) -> dict[int, Sequence[Listed]]:
        block, others = self._blocks[choice], []
        found: dict[int, Sequence[Listed]] = {}
        for one in options:
            if one.option.declines:
                found[DECLINE] = [one]
            elif one.number is not None and 0 <= one.number < len(block) and block[one.number] not in found:
                found[block[one.number]] = [one]
            else:
                others.append(one)
        return found | self.grouped(others)

    def grouped(self, options: Sequence[Listed]) -> dict[int, Sequence[Listed]]:
        size = max(1, -(-len(options) // len(self._spares)))
        groups = (options[first : first + size] for first in range(0, len(options), size))
        return dict(zip(self._spares, groups, strict=False))
