"""Draws a track in rows as a grid, and says in a few letters what lies on a space."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from string import ascii_lowercase

from wcwidth import center, clip, rjust, width

from rulekit.loader.components.cells import value_name
from rulekit.model.components import HEXAGONS, MAP, Components, Track
from rulekit.model.types import PLAYER, SPACE
from rulekit.view.data import PileView, ValueView, View

_WIDEST_CELL = 12
_EMPTY, _FACE_DOWN, _YES, _CUT = ".", "##", "x", "+"


def grid_lines(track: Track, contents: Mapping[int, str], columns: int) -> list[str]:
    """The top row comes first, and the names of the columns last."""
    across, rows = track.row_length, track.row_count
    has_letters = across <= len(ascii_lowercase)
    firsts = track.frame[::across]
    heads = [str(row + 1 if has_letters else firsts[row]) for row in range(rows)]
    margin = max(map(len, heads))
    wanted = max(width(contents.get(space, "")) for space in track.spaces)
    # Each row of hexagons begins half a cell further right, if there is room.
    is_slanted = track.shape == HEXAGONS and 3 * (2 * across + rows - 1) <= 2 * (columns - margin)
    note = ["(Hexagons also touch along \\.)"] * (track.shape == HEXAGONS and not is_slanted)
    room = 2 * (columns - margin) // (2 * across + (rows - 1) * is_slanted)
    size = max(2, min(wanted, _WIDEST_CELL, room - 1))
    size += is_slanted and size % 2 == 0 and size + 1 < room
    present = set(track.spaces)

    def line(head: str, cells: Iterator[str], row: int = 0) -> str:
        fitted = (cell if width(cell) <= size else clip(cell, 0, size - 1) + _CUT for cell in cells)
        indent = is_slanted * row * (size + 1) // 2
        return " ".join([rjust(head, margin + indent), *(center(cell, size) for cell in fitted)]).rstrip()

    body = [
        line(
            heads[row],
            (contents.get(n) or _EMPTY * (n in present) for n in range(first, first + across)),
            row,
        )
        for row, first in enumerate(firsts)
    ]
    return [*reversed(body), *[line("", iter(ascii_lowercase[:across]))] * has_letters, *note]


class SpaceContents:
    """`common` is what lies on each space. `own` has a player's grid by their seat and its label.

    `drawn` are the values and piles that these stand for.
    """

    def __init__(self, parts: Components, view: View, badge: Callable[[int], str]) -> None:
        self._parts = parts
        self._badge = badge
        self.common: dict[int, str] = defaultdict(str)
        self.own: dict[tuple[int, str], dict[int, str]] = defaultdict(dict)
        self.drawn: set[ValueView | PileView] = set()
        for value in view.all(ValueView):
            state = value.variable
            if value.is_on_space and (state.tokens or self._has_room(value.owner)):
                self._add(value.owner, value, self._sign(value))
            elif state.holder == PLAYER and state.each == SPACE and self._is_in_rows(value.index):
                self.own[value.owner, state.name][value.index] = self._sign(value)
                self.drawn.add(value)
        for pile in view.all(PileView):
            if pile.holder == SPACE and self._is_square(pile.owner):
                signs = (
                    card.text[1:-1] if card.sides else " ".join([_FACE_DOWN, *card.marks])
                    for card in pile.cards
                )
                self._add(pile.owner, pile, next(signs, "") + f"*{len(pile.cards)}" * bool(pile.cards[1:]))

    def _add(self, space: int, thing: ValueView | PileView, sign: str) -> None:
        self.common[space] = f"{self.common[space]} {sign}".strip()
        self.drawn.add(thing)

    def _is_square(self, space: int) -> bool:
        track = self._parts.tracks.get(self._parts.spaces[space].track)
        return bool(track and track.is_laid_out)

    def _is_on_a_map(self, space: int) -> bool:
        track = self._parts.tracks.get(self._parts.spaces[space].track)
        return bool(track and track.shape == MAP)

    def _is_in_rows(self, space: int) -> bool:
        track = self._parts.tracks.get(self._parts.spaces[space].track)
        return bool(track and track.row_length)

    def _has_room(self, space: int) -> bool:
        return self._is_square(space) or bool(self._parts.routes)

    def _sign(self, value: ValueView) -> str:
        of = value.variable.type
        if isinstance(value.value, bool) or value.number is None:
            return _YES * (value.value is True)
        if value.variable.tokens and self._is_on_a_map(value.owner):
            # There a space has its own number beside it.
            return f"({value.number})" * bool(value.number)
        if of == PLAYER:
            return "@" + self._badge(value.number)
        if of.is_kind:
            symbol = self._parts.look(
                value_name(self._parts.kinds[of.name].values[value.number]), of.name
            ).symbol
            # A longer symbol names a drawing.
            return symbol if 0 < len(symbol) <= 2 else value.value
        return value.value.strip("[]") if value.value != "0" or value.variable.tokens else ""
