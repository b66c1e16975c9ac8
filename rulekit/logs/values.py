"""How a game's values are written in a log, and what a written value can mean."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from rulekit.base.diagnostics import suggest
from rulekit.engine.state import State
from rulekit.loader.components.cards import telling_columns
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.model.components import Cells, Column
from rulekit.model.game import Game
from rulekit.model.types import CARD, NUMBER, PAWN, PILE, PLAYER, SPACE, TEXT, YESNO, Type, empty_value
from rulekit.view.wording import Wording, listed

Meanings = frozenset[Any]

_YES_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_LONGEST_QUOTE = 300
_MOST_REMEMBERED = 50_000


class Unreadable(Exception):
    """A written value means nothing in this game."""


class Ambiguous(Unreadable):
    """A name is shared, so it does not say which is meant."""


def shortened(text: str) -> str:
    return " ".join(text[:_LONGEST_QUOTE].splitlines()) + "..." * (len(text) > _LONGEST_QUOTE)


def quoted(written: object) -> str:
    return shortened(json.dumps(written, ensure_ascii=False))


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Letter case, spaces and the spelling of accents do not matter in a name."""
    return value_name(normalize("NFC", name))


class Values:
    """`faces` is what the dice in piles show in the game at hand: see `watch`."""

    def __init__(self, game: Game) -> None:
        self.parts = parts = game.parts
        self.words = Wording(game)
        self.faces: Sequence[int | None] = parts.first_faces()
        self._of_cards = {found.name: (index, found) for index, found in parts.card_variables}
        self._state: State | None = None
        self._known: dict[tuple[Type, str], Meanings] = {}
        self._names: dict[Type, dict[str, set[int]]] = {}
        self._nearest: dict[tuple[Any, ...], int] = {}
        self._cards: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for index, card in enumerate(parts.cards):
            if self.faces[index] is None:
                self._cards[_identity(parts.card_columns, card.cells)].append(index)

    def watch(self, state: State) -> None:
        self.faces = state.arrays.get("faces", self.faces)
        self._state = state

    def _now(self, name: str, card: int) -> Any:
        """A card's state of that name, or how many of those tokens lie on it."""
        index, variable = self._of_cards[name]
        return self._state.variables[index][card] if self._state else variable.initial

    def has_changed(self, card: int) -> bool:
        return any(self._now(name, card) != found.initial for name, (_, found) in self._of_cards.items())

    def _face(self, index: int) -> tuple[Type, int]:
        face = self.parts.faces[index]
        return self.parts.dice[face.die].type, face.value

    def _dice_showing(self, written: Any) -> Meanings | None:
        """None if no die has such a face."""
        meant = set()
        for index in range(len(self.parts.faces)):
            of, value = self._face(index)
            with suppress(Unreadable):
                meant |= {index} if value in self.read(of, written) else set()
        return frozenset(die for die, face in enumerate(self.faces) if face in meant) if meant else None

    def write(self, of: Type, value: Any) -> Any:
        if value is None or of in (NUMBER, SPACE, TEXT):
            return value
        if of == YESNO:
            return bool(value)
        if of == PLAYER:
            return value + 1
        if of.item:
            return [self.write(of.item, item) for item in value]
        if of == CARD and (face := self.faces[value]) is not None:
            return self.write(*self._face(face))
        if of == CARD:
            state = {
                n: self.write(found.type, self._now(n, value)) for n, (_, found) in self._of_cards.items()
            }
            return self._write_cells(self.parts.card_columns, self.parts.cards[value].cells) | state
        if of.is_kind and (kind := self.parts.kinds[of.name]).values[value] == f"face {value + 1}":
            return self._write_cells(kind.columns, kind.rows[value])
        key = self.words.key(of, value)
        number = whole_number(key)
        return key if number is None else number

    def _write_cells(self, columns: Mapping[str, Column], cells: Cells) -> dict[str, Any]:
        return {c.name: self.write(c.type, cells[c.name]) for c in telling_columns(columns, cells)}

    def read(self, of: Type, written: Any) -> Meanings:
        """All that `written` can stand for, such as every copy of a card. Raises Unreadable if nothing."""
        if of == CARD and (dice := self._dice_showing(written)) is not None:
            return dice
        if (
            of == CARD
            and isinstance(written, dict)
            and (keys := [k for k in written if folded(k) in self._of_cards])
        ):
            # State that is given tells copies apart.
            cards = self.read(of, {key: cell for key, cell in written.items() if key not in keys})
            for key in keys:
                wanted = self._read_cell(self._of_cards[folded(key)][1].type, written[key])
                cards = frozenset(card for card in cards if self._now(folded(key), card) == wanted)
            if not cards:
                raise Unreadable(f"No copy of this card is now as in {quoted(written)}.")
            return cards
        key = of, repr(written)
        if key not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            self._known[key] = frozenset(self._meanings(of, written))
        return self._known[key]

    def own(self, of: Type, meanings: Meanings, seat: int | None) -> Meanings:
        """Those among some pawns or piles that are a player's."""
        if of == PAWN:
            return frozenset(pawn for pawn in meanings if self.parts.pawns[pawn].owner == seat)
        piles = self.parts.piles
        return frozenset(n for n in meanings if (piles[n].holder, piles[n].owner) == (PLAYER, seat))

    def _meanings(self, of: Type, written: Any) -> Iterable[Any]:
        if of.item:
            items = written.replace(",", " ").split() if isinstance(written, str) else written
            items = items if isinstance(items, list) else [items]
            return [tuple(min(self.read(of.item, item), key=str) for item in items)]
        if written is None:
            return [None]
        if of == CARD:
            return self._cards_like(written)
        if of.is_kind and isinstance(written, dict) and (kind := self.parts.kinds[of.name]).columns:
            wanted = _identity(kind.columns, self._read_cells(kind.columns, written, str(of)))
            if found := [n for n, row in enumerate(kind.rows) if _identity(kind.columns, row) == wanted]:
                return found
        if isinstance(written, list | dict):
            raise Unreadable(f"{quoted(written)} is not {of}.")
        return self._plain(of, written)

    def _plain(self, of: Type, written: str | float) -> Iterable[Any]:
        text = str(int(written) if isinstance(written, float) and written.is_integer() else written)
        name = folded(text)
        number = whole_number(text.lower().removeprefix("player").strip() if of == PLAYER else text)
        if of == TEXT:
            return [text]
        if of == YESNO and text.lower() in _YES_NO:
            return [_YES_NO[text.lower()]]
        if number is not None and (of in (NUMBER, SPACE) or (of == PLAYER and number > 0)):
            return [number - (of == PLAYER)]
        names = self._names_of(of)
        if of == SPACE and len(names.get(name, ())) > 1:
            numbers = shortened(listed([str(space) for space in sorted(names[name])]))
            raise Ambiguous(f"The spaces {numbers} are all called {quoted(written)}. Give the number.")
        if name in names:
            return names[name]
        hint = "Players count from 1." if of == PLAYER else suggest(name, names)
        raise Unreadable(f"{quoted(written)} is not {of}. {hint}".strip())

    def _names_of(self, of: Type) -> Mapping[str, set[int]]:
        if of not in self._names:
            self._names[of] = defaultdict(set)
            for name, value in self._spellings(of):
                self._names[of][folded(name)].add(value)
        return self._names[of]

    def _spellings(self, of: Type) -> Iterable[tuple[str, int]]:
        parts = self.parts
        if of.is_kind:
            yield from ((name, index) for index, name in enumerate(parts.kinds[of.name].values))
        elif of == SPACE:
            yield from ((space.name, number) for number, space in parts.spaces.items() if space.name)
            for grid in [track for track in parts.tracks.values() if track.row_length][:1]:
                yield from ((grid.square(number), number) for number in grid.spaces if grid.square(number))
        elif of == PILE:
            for index, pile in enumerate(parts.piles):
                yield from ((name, index) for name in (pile.name, self.words.key(PILE, index)))
        elif of == PAWN:
            for index, pawn in enumerate(parts.pawns):
                own = [f"{pawn.name} {pawn.ordinal}", str(pawn.ordinal)] if pawn.ordinal else [pawn.name]
                yield from ((name, index) for name in (*own, self.words.key(PAWN, index)))

    def _cards_like(self, written: Any) -> list[int]:
        columns = self.parts.card_columns
        if not self._cards:
            problem = (
                f"No die has the face {quoted(written)}." if self.parts.faces else "This game has no cards."
            )
            raise Unreadable(problem)
        if not isinstance(written, dict):
            example = quoted(self.write(CARD, next(iter(self._cards.values()))[0]))
            raise Unreadable(f"{quoted(written)} is not a card. A card is an object, such as {example}.")
        cells = self._read_cells(columns, written, "a card")
        if cards := self._cards.get(_identity(columns, cells)):
            return cards
        sides = {columns[name].side for name in cells}
        one_side = len(sides) == 1 and any(column.side not in sides for column in columns.values())
        hint = f" Give both sides: {listed(list(columns))}." if one_side else ""
        nearest = quoted(self.write(CARD, self._nearest_card(_identity(columns, cells))))
        raise Unreadable(f"This game has no card {quoted(written)}.{hint}\nThe nearest is {nearest}.")

    def _nearest_card(self, identity: tuple[Any, ...]) -> int:
        if identity not in self._nearest:
            columns, cells = self.parts.card_columns, dict(identity)

            def distance(card: tuple[Any, ...]) -> float:
                theirs = dict(card)
                return sum(_distance(c.type, cells.get(n), theirs.get(n)) for n, c in columns.items())

            self._nearest[identity] = self._cards[min(self._cards, key=distance)][0]
        return self._nearest[identity]

    def _read_cells(self, columns: Mapping[str, Column], written: dict[str, Any], what: str) -> Cells:
        cells = {}
        for key, value in written.items():
            name = folded(key)
            if name not in columns:
                hint = suggest(name, columns)
                raise Unreadable(f"There is no column `{shortened(key)}` on {what}. {hint}".strip())
            if name in cells:
                raise Unreadable(f"The column `{name}` is given twice.")
            cells[name] = self._read_cell(columns[name].type, value)
        return cells

    def _read_cell(self, of: Type, written: Any) -> Any:
        if written is None or written is False or written in ("", []):
            return empty_value(of)
        try:
            return min(self.read(of, written))
        except Unreadable:
            if written == 0:
                return empty_value(of)
            raise


def _identity(columns: Mapping[str, Column], cells: Cells) -> tuple[Any, ...]:
    return tuple((column.name, _plain_cell(cells[column.name])) for column in telling_columns(columns, cells))


def _distance(of: Type, one: Any, other: Any) -> float:
    """How unlike two cells are, from 0 to 2. An empty one is None. A yes or no is the easiest slip."""
    if one == other:
        return 0
    if of == YESNO:
        return 1
    if one is None or other is None:
        return 2
    if of == NUMBER:
        return 2 - 1 / (1 + min(abs(int(one - other)), 1000))
    if isinstance(one, str | tuple):
        return 2 - SequenceMatcher(None, one[:_LONGEST_QUOTE], other[:_LONGEST_QUOTE]).ratio()
    return 1.5


def _plain_cell(value: Any) -> Any:
    if isinstance(value, str):
        return normalize("NFC", value).casefold()
    return tuple(sorted(value, key=str)) if isinstance(value, tuple | list) else value
