"""How values are spelt in replays and logs. It ignores labels, so a new look never breaks a file."""

from collections import Counter
from collections.abc import Sequence

from rulekit.loader.components.cards import spelling
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, PAWN, PILE, PLAYER, Type


class Spelling:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.parts = game.parts

    def key(self, of: Type, value: int) -> str:
        if of == CARD:
            return self.parts.cards[value].face
        if of == PLAYER:
            return f"player {value + 1}"
        if of == PILE:
            pile = self.parts.piles[value]
            return pile.name if pile.holder == GAME else f"{pile.name} of {self.key(pile.holder, pile.owner)}"
        if of == PAWN:
            pawn = self.parts.pawns[value]
            name = f"{pawn.name} {pawn.ordinal}" if pawn.ordinal else pawn.name
            return name if pawn.owner is None else f"{name} of {self.key(PLAYER, pawn.owner)}"
        return spelling(self.parts, of, value)

    def keys(self, of: Type, options: Sequence[int]) -> list[str]:
        """Options that are spelt alike are numbered from the second on."""
        seen: Counter[str] = Counter()
        keys = []
        for key in (self.key(of, option) for option in options):
            seen[key] += 1
            keys.append(key if seen[key] == 1 else f"{key} #{seen[key]}")
        return keys
