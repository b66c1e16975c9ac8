"""Finds what has stopped changing in a game that does not end."""

from collections.abc import Sequence

from rulekit.engine.holdings import holdings
from rulekit.engine.state import Position
from rulekit.model.game import Game
from rulekit.model.types import SPACE
from rulekit.view.build import Onlooker, view_at
from rulekit.view.data import Item, PawnView, PileView, TokenView, ValueView
from rulekit.view.facts import facts
from rulekit.view.wording import Wording, capitalised, listed

_MOST_FACTS = _SPACES_SHOWN = 12


def frozen_facts(game: Game, positions: Sequence[Position]) -> list[tuple[int, str]]:
    """What has been the same for the second half of the game, each with the turn in which it came to be."""
    words, half = Wording(game), len(positions) // 2
    view = view_at(game, positions[-1], Onlooker.ALL)

    def told(item: Item) -> str:
        return facts(words, view, [item], 1, {})[0]

    boxes = view.all(TokenView)[view.players :: view.players + 1]
    settled = [(_last_change([p.tokens[n] for p in positions]), told(box)) for n, box in enumerate(boxes)]
    roaming: list[tuple[int, str]] = []
    for pawn in view.all(PawnView):
        haunts = {p.pawns[pawn.index] for p in positions[half:]}
        if len(haunts) <= _SPACES_SHOWN or 2 * len(haunts) < len(game.parts.spaces):
            fact = capitalised(f"{words.pawn(pawn.index)} keeps to {_stretches(words, haunts)}.")
            within = [p.pawns[pawn.index] in haunts for p in positions]
            (settled if len(haunts) == 1 else roaming).append((_last_change(within), fact))
    histories: list[tuple[Item, Sequence[object]]] = [
        (pile, [len(p.piles[pile.index]) for p in positions]) for pile in view.all(PileView)
    ]
    for value, held in zip(view.all(ValueView), holdings(game, view.players), strict=True):
        if value.holder != SPACE and held.value_in(positions[0]) != held.value_in(positions[-1]):
            histories.append((value, [held.value_in(p) for p in positions]))
    settled += [(_last_change(past), told(item)) for item, past in histories if past[0] != past[-1]]
    settled = [(turn, fact) for turn, fact in settled if turn <= half]
    # One late detour of a roaming pawn must not hide that all else was stuck long before.
    since = max((turn for turn, _ in settled), default=0) or half
    settled += [(turn, fact) for turn, fact in roaming if turn <= since]
    rest = len(settled) - _MOST_FACTS
    return settled[:_MOST_FACTS] + [(0, f"And {rest:,} more.")] * (rest > 0)


def _last_change(history: Sequence[object]) -> int:
    return next((turn for turn in range(len(history) - 1, 0, -1) if history[turn] != history[turn - 1]), 0)


def _stretches(words: Wording, spaces: set[int]) -> str:
    if len(spaces) == 1:
        return words.space(*spaces)
    starts = sorted(space for space in spaces if space - 1 not in spaces)
    ends = sorted(space for space in spaces if space + 1 not in spaces)
    return "spaces " + listed([f"{a} to {b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)])
