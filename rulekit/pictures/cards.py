"""Draws the sides of a card from its cells."""

from collections.abc import Callable, Sequence
from math import ceil, sqrt

from attrs import Factory, define

from rulekit.engine.card_visibility import FRONT
from rulekit.model.components import Card, CardSet, Column, Look
from rulekit.model.types import CARD, NUMBER, TEXT, YESNO, empty_value
from rulekit.pictures import svg
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import STYLES, Theme
from rulekit.view.data import CardView
from rulekit.view.wording import capitalised, spaced

WIDTH, HEIGHT = 120, 168
_MOST_REPEATS, _MOST_DOTS = 6, 10
_MOST_BLOCKS = 8
_PLAIN_BACK, _EITHER_SIDE = "#2b78d0", "#b9b1a4"

Block = tuple[float, Callable[[Box], str]]


def has_back(cards: CardSet) -> bool:
    return any(column.side == "back" for column in cards.columns.values())


def card_picture(theme: Theme, index: int, side: str, die_face: int | None = None) -> Picture:
    """A die in a pile shows `die_face`, or else its first face."""
    card = theme.parts.cards[index]
    cards = theme.parts.card_sets[card.set_name]
    if cards.faces and side == "front":
        shown = theme.parts.faces[die_face or cards.faces[0]]
        return theme.die_face(shown.die, shown.value)
    if side == "back" and not has_back(cards):
        return plain_back(theme, cards)
    face = _Face(theme, card)
    for column in cards.columns.values():
        if column.side == side and card.cells[column.name] != empty_value(column.type):
            face.add(column)
    return Picture(face.drawn(), WIDTH, HEIGHT, capitalised(theme.wording.card_side(index, side)))


def card_in_view(theme: Theme, card: CardView) -> Picture:
    if card.like is None:
        return plain_back(theme, theme.parts.card_sets[card.set_name])
    return card_picture(theme, card.like, "front" if card.sides & FRONT else "back", card.face)


def both_sides(theme: Theme, index: int) -> Picture:
    """The front, and beside it the back if that has anything to say."""
    front = card_picture(theme, index, "front")
    if not has_back(theme.parts.card_sets[theme.parts.cards[index].set_name]):
        return front
    back = card_picture(theme, index, "back")
    body = front.body + svg.placed(back.body, WIDTH + 2, 0)
    return Picture(body, 2 * WIDTH + 2, HEIGHT, f"Front: {front.alt}. Back: {back.alt}.")


def plain_back(theme: Theme, cards: CardSet) -> Picture:
    """For a two-sided card it is grey, and stands for a card that nobody looks at."""
    if cards.faces:
        body = svg.panel(Box(50, 50, 92, 92), _EITHER_SIDE, radius=18, stroke=svg.FAINT_INK, stroke_width=5)
        return Picture(
            body + svg.words("?", Box(50, 50, 70, 70), 56, colour=svg.WHITE), 100, 100, "A hidden die"
        )
    look = theme.look(cards.name)
    colour = _EITHER_SIDE if has_back(cards) else look.colour or _PLAIN_BACK
    body = _blank(colour) + svg.panel(Box(60, 84, 104, 152), colour, radius=6)
    dots = "".join(f"M{x + y % 32 // 2} {y}h0" for y in range(20, 150, 16) for x in range(16, 100, 16))
    body += svg.line(dots, svg.tint(colour, 0.6), 4)
    if look.symbol:
        body += svg.tag("circle", cx=60, cy=84, r=36, fill=svg.PAPER)
        body += theme.symbol(look.symbol, Box(60, 84, 52, 52), colour=colour)
    return Picture(body, WIDTH, HEIGHT, "A card, face down")


def _blank(edge: str) -> str:
    return svg.panel(Box(60, 84, WIDTH - 3, HEIGHT - 3), svg.WHITE, stroke=edge, stroke_width=2.5)


def _dots(count: int, box: Box, colour: str) -> str:
    """For a child who can count but not yet read a number."""
    cells = Box(box.x, box.y, min(box.width - 4, 16 * count), box.height).columns(count)
    return svg.line(
        "".join(f"M{c.x:.1f} {c.y:.1f}h0" for c in cells), colour, min(cells[0].width - 3, box.height)
    )


@define
class _Face:
    """Gathers a side's cells: drawings in a spread, signs such as a rank in a stack, then the rest."""

    theme: Theme
    card: Card
    colour: str = ""
    drawings: list[tuple[str, str]] = Factory(list)
    signs: list[tuple[str, str]] = Factory(list)
    titles: list[Block] = Factory(list)
    blocks: list[Block] = Factory(list)
    banners: list[Block] = Factory(list)

    def add(self, column: Column) -> None:
        theme, value = self.theme, self.card.cells[column.name]
        look = theme.look(column.name, within=self.card.set_name)
        text = capitalised(theme.wording.cell(column, value, self.card.set_name))
        colour = look.colour or svg.palette(list(theme.parts.card_columns).index(column.name))
        if (of := column.type.item or column.type).is_kind:
            for item in value if column.type.item else [value]:
                own = theme.look_of_value(of, item)
                self._add_symbol(own.symbol or theme.wording.value(of, item), look.symbol)
                self.colour = self.colour or own.colour
        elif column.type == NUMBER:
            colour = svg.BEHIND if value < 0 else colour
            self._add_number(column, look, text, colour)
            self.colour = self.colour or colour
        elif column.type == YESNO:
            self.banners.append((1.1, lambda box: self._banner(look.symbol, text, colour, box)))
        elif column.type != TEXT:
            self.blocks.append((1.2, lambda box: svg.words(text, box, 15)))
        elif column.name == "symbol":
            self._add_symbol(value, "")
        elif column.name in ("name", "label"):
            self.titles = [(1.3, lambda box: svg.words(value, box, 19))]
        elif column.name not in ("colour", "color"):
            self.blocks.append((2, lambda box: svg.words(value, box, 13)))

    def _add_symbol(self, symbol: str, style: str) -> None:
        (self.drawings if self.theme.is_drawing(symbol) else self.signs).append((symbol, style))

    def _add_number(self, column: Column, look: Look, text: str, colour: str) -> None:
        theme, value = self.theme, self.card.cells[column.name]
        numeral = theme.numeral(column, value, CARD)
        self.blocks.append((2.2, lambda box: theme.symbol(numeral, box, colour=colour)))
        if look.symbol and look.symbol not in STYLES:
            copies = [(look.symbol, "")] * (value if 0 < value <= _MOST_REPEATS else 1)
            self.blocks.append((1.9, lambda box: self._grid(copies, box, min(3, len(copies)))))
        elif abs(value) <= _MOST_DOTS:
            self.blocks.append((0.5, lambda box: _dots(abs(value), box, colour)))
        worded = "{n}" in look.label or (value < 0 and look.negative_label)
        caption = text if worded else capitalised(look.label or spaced(column.name))
        self.blocks.append((1.1, lambda box: svg.words(caption, box, 17)))

    def _banner(self, symbol: str, text: str, colour: str, box: Box) -> str:
        height = min(box.height - 4, 30)
        body = svg.panel(Box(box.x, box.y, box.width, height), svg.tint(colour, 0.25), radius=8)
        room = height if symbol else 0
        if symbol:
            icon = Box(box.x - box.width / 2 + room / 2 + 2, box.y, room - 4, room - 4)
            body += self.theme.symbol(symbol, icon, colour=colour)
        return body + svg.words(text, Box(box.x + room / 2, box.y, box.width - room - 8, height), 14)

    def _grid(self, symbols: Sequence[tuple[str, str]], box: Box, columns: int) -> str:
        rows = box.rows([1] * ceil(len(symbols) / columns))
        cells = [
            cell
            for n, row in enumerate(rows)
            for cell in row.columns(min(columns, len(symbols) - n * columns))
        ]
        return "".join(
            self.theme.symbol(symbol, cell, colour=self.colour, style=style)
            for (symbol, style), cell in zip(symbols, cells, strict=True)
        )

    def _spread(self, box: Box) -> str:
        """Two or three drawings zigzag down the card, which lets each be larger than in a grid."""
        count = len(self.drawings)
        if count not in (2, 3):
            return self._grid(self.drawings, box, ceil(sqrt(count * 0.7)))
        size = min(box.width * 0.6, box.height * 1.06 / count)
        across, down = (box.width - size) / 2 - 1, (box.height - size) / (count - 1)
        top = box.y - (box.height - size) / 2
        return "".join(
            self.theme.symbol(
                symbol, Box(box.x - across * (-1) ** n, top + n * down, size, size), style=style
            )
            for n, (symbol, style) in enumerate(self.drawings)
        )

    def drawn(self) -> str:
        blocks = [*self.titles]
        if self.drawings:
            blocks.append((2.5 * min(3, len(self.drawings)), self._spread))
        if self.signs:
            columns = ceil(len(self.signs) / 4)
            blocks.append((2.2 * min(3, len(self.signs)), lambda box: self._grid(self.signs, box, columns)))
        blocks = [*blocks, *self.blocks, *self.banners][:_MOST_BLOCKS]
        weights = [weight for weight, _ in blocks]
        rows = Box(60, 84, 106, min(154, 36 * sum(weights))).rows(weights)
        return _blank(self.colour or svg.FAINT_INK) + "".join(
            draw(row) for (_, draw), row in zip(blocks, rows, strict=True)
        )
