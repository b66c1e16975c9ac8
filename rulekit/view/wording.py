"""Puts values into words for people, with the game's labels and the players' names."""

import re
from collections.abc import Sequence
from typing import Any, Self

from attrs import evolve

from rulekit.engine.card_visibility import BACK, BOTH, FRONT, SIDES
from rulekit.engine.machine import Machine
from rulekit.engine.spelling import Spelling
from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import value_name
from rulekit.model.components import IN_BRACES, Column, Look, Variable
from rulekit.model.game import Game
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, TEXT, Type, empty_value

_LONGEST_LIST = 12
# A shared pile with this label is no place on the table, and cards that go there "leave the game".
OUT_OF_THE_GAME = "out of the game"
A_CARD, A_DIE = "a card", "a die"
_SUIT = "suit"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def listed(items: Sequence[str], joiner: str = "and") -> str:
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if abs(count) == 1 else plural or singular + 's'}"


def is_plural(name: str) -> bool:
    """A guess, from its ending."""
    return bool(re.search("[^sui]s$", name.partition(" of ")[0]))


def capitalised(text: str) -> str:
    """A square such as c4 keeps its small letter."""
    return text if re.match(r"[a-z]\d+\b", text) else text[:1].upper() + text[1:]


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('(?!uni|use|one)[aeiou]', noun, re.IGNORECASE) else 'a'} {noun}"


def seat_name(seat: int) -> str:
    return f"Player {seat + 1}"


class Wording(Spelling):
    def __init__(
        self, game: Game, faces: Sequence[int | None] | None = None, names: Sequence[str] = ()
    ) -> None:
        """`faces` is the state's array of that name. Without it, dice in piles show their first face."""
        super().__init__(game)
        self.faces = faces or game.parts.first_faces()
        self.names = names

    @classmethod
    def of(cls, machine: Machine) -> Self:
        return cls(machine.game, machine.faces, machine.names)

    def label(self, name: str, within: str = "") -> str:
        return self.parts.look(name, within).label or spaced(name)

    def is_spinner(self, die: str) -> bool:
        return "spinner" in self.label(die).lower().split()

    def value(self, of: Type, value: Any) -> str:
        if value is None:
            return "none"
        if of.item:
            items = [self.value(of.item, item) for item in value[:_LONGEST_LIST]]
            rest = [f"{len(value) - len(items)} more"] if len(value) > len(items) else []
            return listed(items + rest) or "nothing"
        if of.is_kind:
            spelt = self.parts.kinds[of.name].values[value]
            return (
                self.parts.look(value_name(spelt), of.name).label
                or self._unnamed_face(of, value)
                or spaced(spelt)
            )
        tellers = {PLAYER: self.player, CARD: self.card, SPACE: self.space, PILE: self.pile, PAWN: self.pawn}
        if of in tellers:
            return tellers[of](value)  # type: ignore[operator,no-any-return]
        return {BOX: "the box", GAME: "the game"}.get(of) or spelling(self.parts, of, value)

    def _unnamed_face(self, of: Type, value: int) -> str:
        kind = self.parts.kinds[of.name]
        if kind.values[value] != f"face {value + 1}":
            return ""
        return ", ".join(
            filter(None, (self.cell(c, kind.rows[value][c.name], of.name) for c in kind.columns.values()))
        )

    def player(self, seat: int) -> str:
        return self.names[seat] if 0 <= seat < len(self.names) else seat_name(seat)

    def space(self, number: int) -> str:
        space, parts = self.parts.spaces[number], self.parts
        if space.name:
            return f"{spaced(space.name)} ({number})"
        if space.owner is not None:
            label = parts.look(f"space.{number}").label
            return f"{self.player(space.owner)}'s {label or f'space {number}'}"
        if square := parts.tracks[space.track].square(number):
            grids = [track.name for track in parts.tracks.values() if track.row_length]
            return square if space.track == grids[0] else f"{square} of the {self.label(space.track)}"
        return f"space {number}"

    def state_cell(self, variable: Variable, slot: int, name: str) -> str:
        """As in `Player 1's score for full house`. `slot` is a place in the state's array."""
        holder, key = variable.cell(slot)
        which = f" for {self.value(variable.each, key)}" if variable.each else ""
        return self.belonging(variable.holder, holder, name) + which

    def pile(self, index: int) -> str:
        pile = self.parts.piles[index]
        if pile.is_box:
            return "the box"
        label = self.label(pile.name)
        return self.belonging(
            pile.holder, pile.owner, f"cards {label}" if label == OUT_OF_THE_GAME else label
        )

    def pawn(self, index: int) -> str:
        pawn = self.parts.pawns[index]
        name = f"{self.label(pawn.name)} {pawn.ordinal}" if pawn.ordinal else self.label(pawn.name)
        return self.belonging(GAME if pawn.owner is None else PLAYER, pawn.owner or 0, name)

    def belonging(self, holder: Type, owner: int, thing: str) -> str:
        if holder == GAME:
            return f"the {thing}"
        if holder == PLAYER:
            return f"{self.player(owner)}'s {thing}"
        exists = holder != SPACE or owner in self.parts.spaces
        return f"the {thing} of {self.value(holder, owner) if exists else owner}"

    def tokens(self, name: str, count: int) -> str:
        """A label may give both forms, as in `goose/geese`. Otherwise the singular is guessed."""
        singular, _, plural = self.label(name).rpartition("/")
        guess = plural[:-2] if plural.endswith(("sses", "shes", "ches", "xes")) else plural.removesuffix("s")
        return counted(count, singular or (plural[:-3] + "y" if plural.endswith("ies") else guess), plural)

    def column_look(self, name: str, within: str = "") -> Look:
        """A column that is called like some tokens shares their look, but for the label's singular."""
        look = self.parts.look(name, within)
        return evolve(look, label=look.label.rpartition("/")[2]) if name in self.parts.tokens else look

    def cell(self, column: Column, value: Any, within: str = "") -> str:
        """Nothing for an empty cell."""
        if value == empty_value(column.type) or column.type == TEXT:
            return ""
        look = self.column_look(column.name, within)
        if column.type == NUMBER and value < 0 and look.negative_label:
            return look.negative_label.replace("{n}", str(-value))
        shown = self.value(column.type, value)
        if value is True:
            return look.label or spaced(column.name)
        if "{n}" in look.label:
            signed = look.label.replace("+{n}", "{n}") if shown.startswith("-") else look.label
            return signed.replace("{n}", shown)
        speaks_for_itself = (column.type.item or column.type).is_kind and column.side == "front"
        return (
            shown if speaks_for_itself and not look.label else f"{look.label or spaced(column.name)} {shown}"
        )

    def card_side(self, index: int, side: str, showing: int | None = None) -> str:
        card = self.parts.cards[index]
        if (number := self.faces[index] if showing is None else showing) is not None:
            face = self.parts.faces[number]
            return self.value(self.parts.dice[face.die].type, face.value) if side == "front" else ""
        columns = [c for c in self.parts.card_sets[card.set_name].columns.values() if c.side == side]
        titles = (card.cells[c.name] for c in columns if c.type == TEXT and c.name in ("label", "name"))
        text, after_kind = next(filter(None, titles), ""), False
        for column in () if text else columns:
            if part := self.cell(column, card.cells[column.name], card.set_name):
                between_kinds = " of " if column.name == _SUIT else " "
                text += (between_kinds if after_kind and column.type.is_kind else ", " if text else "") + part
                after_kind = column.type.is_kind
        return text or ("blank" if columns and side == "front" else "")

    def besides_name(self, index: int) -> str:
        """The front of a card that is called by its `name`, which leaves its other cells unsaid."""
        card = self.parts.cards[index]
        columns = [c for c in self.parts.card_sets[card.set_name].columns.values() if c.side == "front"]
        if not any(c.type == TEXT and c.name == "name" and card.cells[c.name] for c in columns):
            return ""
        shown = (c for c in columns if not self.parts.is_bookkeeping(c.name))
        return ", ".join(filter(None, (self.cell(c, card.cells[c.name], card.set_name) for c in shown)))

    def card(self, index: int, sides: int = BOTH, showing: int | None = None) -> str:
        """A die may be `showing` another face than it has now."""
        shown = [self.card_side(index, side, showing) for side, bit in SIDES.items() if sides & bit]
        return f"[{' / '.join(filter(None, shown))}]" if any(shown) else self.hidden([index])

    def card_in_sentence(self, index: int, sides: int, showing: int | None = None) -> str:
        """By its `name` in `looks`, if it has one for just what shows."""
        card, text, sets = self.parts.cards[index], self.card(index, sides, showing), self.parts.card_sets
        if self.faces[index] is not None or not text.startswith("["):
            return text
        front, *_ = self.parts.look(card.set_name).name or [""]
        # A back must not tell which set its card is of.
        backed = [name for name in sets if any(c.side == "back" for c in sets[name].columns.values())]
        backs = {self.parts.look(name).name[1:] for name in backed}
        if sides == BACK:
            name = "".join(backs.pop()) if len(backs) == 1 else ""
            return self._named(index, name) or f"a card with {text} on its back"
        if sides != FRONT and card.set_name in backed:
            return text
        return (
            self._named(index, front)
            or "the " * (card.cells.get(_SUIT) is not None and " of " in text) + text
        )

    def _named(self, index: int, name: str) -> str:
        """A part between commas is left out if all its cells are empty."""
        card = self.parts.cards[index]
        columns = self.parts.card_sets[card.set_name].columns

        def cell(found: re.Match[str]) -> str:
            of, value = columns[found[1]].type, card.cells[found[1]]
            return (
                ""
                if value == empty_value(of)
                else spaced(found[1])
                if value is True
                else self.value(of, value)
            )

        parts = (part for part in name.split(", ") if any([*map(cell, IN_BRACES.finditer(part))] or [True]))
        article, _, rest = (text := " ".join(IN_BRACES.sub(cell, ", ".join(parts)).split())).partition(" ")
        if article.lower() in ("a", "an", "the") and rest:
            return f"{'the' if article.lower() == 'the' else indefinite(rest).partition(' ')[0]} [{rest}]"
        return text and f"[{text}]"

    def hidden(self, cards: Sequence[int]) -> str:
        """What is said of cards or dice whose faces do not show."""
        one, many = (
            ("die", "dice") if all(self.faces[card] is not None for card in cards) else ("card", "cards")
        )
        return (A_CARD if one == "card" else A_DIE) if len(cards) == 1 else counted(len(cards), one, many)
