"""Draws the sides of a card from its cells."""

from collections.abc import Callable, Sequence
from math import ceil, sqrt

from attrs import Factory, define, evolve

from rulekit.engine.card_visibility import FRONT
from rulekit.loader.components.cells import value_name
from rulekit.loader.components.looks import as_hex
from rulekit.model.components import CORNER, PICTURE, PROSE, TITLE, CardSet
from rulekit.model.types import CARD, NUMBER, TEXT, YESNO, kind_type
from rulekit.pictures import svg
from rulekit.pictures.card_fields import COLOUR_COLUMNS, CardField, fields_of
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import STYLES, Theme
from rulekit.view.data import CardView
from rulekit.view.wording import capitalised, spaced

WIDTH, HEIGHT = 120, 168
_MOST_REPEATS, _MOST_DOTS = 6, 10
# On the largest card that is printed, this is type of 6 points.
SMALLEST_TYPE = 3.1
_TEXT_WIDTH, _TEXT_SIZE, _SMALLEST_PICTURE = 104, 9.5, 26
_CORNERS = (19, 18), (101, 18), (19, 141), (101, 141)
_PLAIN_BACK, _EITHER_SIDE, _LABEL = "#2b78d0", "#b9b1a4", "#ffe08a"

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
    face = _Face(theme)
    for field in fields_of(theme, card, side):
        face.add(field)
    name = capitalised(theme.wording.card_side(index, side))
    unsaid = (text for text in face.told if text.lower() not in name.lower())
    return Picture(face.drawn(), WIDTH, HEIGHT, ". ".join(text.rstrip(".") for text in (name, *unsaid)))


def has_words(theme: Theme, cards: CardSet) -> bool:
    """Whether its cards have to be shown large enough to read."""
    sides = (
        fields_of(theme, theme.parts.cards[n], side) for n in cards.cards[:1] for side in ("front", "back")
    )
    return any(field.place in (CORNER, PROSE) for fields in sides for field in fields)


def card_in_view(theme: Theme, card: CardView) -> Picture:
    if card.like is None:
        picture = plain_back(theme, theme.parts.card_sets[card.set_name])
    else:
        picture = card_picture(theme, card.like, "front" if card.sides & FRONT else "back", card.face)
    return _marked(picture, card.marks) if card.marks else picture


def _marked(card: Picture, marks: Sequence[str]) -> Picture:
    """A label under the title, where it shows in a fan as well."""
    text, height = "\n".join(marks), min(22 * len(marks), 66)
    label = Box(card.width / 2, 36 + height / 2, card.width - 12, height)
    body = svg.panel(label, _LABEL, radius=8, stroke=svg.INK, stroke_width=1.5, opacity=0.92)
    body += svg.words(text, label.scaled(0.92), 17)
    return Picture(card.body + body, card.width, card.height, f"{card.alt}: {', '.join(marks)}")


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


def _words(text: str, box: Box, size: float, colour: str = svg.INK) -> str:
    return svg.words(text, box, size, colour=colour, smallest=SMALLEST_TYPE)


@define
class _Face:
    """Gathers a side's cells. The picture has drawings in a spread, signs such as a rank, then the rest."""

    theme: Theme
    colour: str = ""
    titles: list[str] = Factory(list)
    corners: list[CardField] = Factory(list)
    texts: list[str] = Factory(list)
    told: list[str] = Factory(list)
    drawings: list[tuple[str, str]] = Factory(list)
    signs: list[tuple[str, str]] = Factory(list)
    blocks: list[Block] = Factory(list)
    banners: list[Block] = Factory(list)

    def add(self, field: CardField) -> None:
        if field.place == CORNER:
            self.corners.append(field)
        if not field.is_filled:
            return
        if field.place == PICTURE:
            self._add_to_picture(field)
            return
        text = self._in_words(field)
        self.told.append(text)
        {TITLE: self.titles, PROSE: self.texts}.get(field.place, []).append(text)
        if field.column.type.is_kind:
            look = self.theme.look_of_value(field.column.type, field.value)
            self.colour = self.colour or look.colour
            if look.symbol:
                self._add_symbol(look.symbol, "")

    def _in_words(self, field: CardField) -> str:
        if field.column.type == TEXT:
            return str(field.value)
        return capitalised(self.theme.wording.cell(field.column, field.value, field.table))

    def _colour_of(self, field: CardField) -> str:
        columns, name = list(self.theme.parts.card_columns), field.column.name
        if field.column.type == NUMBER and field.value < 0:
            return svg.BEHIND
        usual = svg.palette(columns.index(name) if name in columns else len(name))
        return self.theme.look(name, within=field.table).colour or usual

    def _add_to_picture(self, field: CardField) -> None:
        theme, column, value = self.theme, field.column, field.value
        look, text, colour = (
            theme.look(column.name, within=field.table),
            self._in_words(field),
            self._colour_of(field),
        )
        if (of := column.type.item or column.type).is_kind:
            for item in value if column.type.item else [value]:
                own = theme.look_of_value(of, item)
                self._add_symbol(own.symbol or theme.wording.value(of, item), look.symbol)
                self.colour = self.colour or own.colour
        elif column.type == NUMBER:
            self._add_number(field, colour)
            self.colour = self.colour or colour
        elif column.type == YESNO:
            self.banners.append((1.1, lambda box: self._banner(look.symbol, text, colour, box)))
        elif column.type != TEXT:
            self.blocks.append((1.2, lambda box: _words(text, box, 15)))
        elif column.name in COLOUR_COLUMNS and (named := as_hex(value)):
            self.colour = named
        else:
            self._add_symbol(value, "")

    def _add_symbol(self, symbol: str, style: str) -> None:
        (self.drawings if self.theme.is_drawing(symbol) else self.signs).append((symbol, style))

    def _numeral(self, field: CardField) -> str:
        holder = CARD if field.table in self.theme.parts.card_sets else kind_type(field.table)
        return self.theme.numeral(field.column, field.value, holder)

    def _caption(self, field: CardField) -> str:
        look = self.theme.look(field.column.name, within=field.table)
        worded = "{n}" in look.label or (
            field.column.type == NUMBER and field.value < 0 and look.negative_label
        )
        return self._in_words(field) if worded else capitalised(look.label or spaced(field.column.name))

    def _add_number(self, field: CardField, colour: str) -> None:
        theme, value, numeral = self.theme, field.value, self._numeral(field)
        look = theme.look(field.column.name, within=field.table)
        self.blocks.append((2.2, lambda box: theme.symbol(numeral, box, colour=colour)))
        if look.symbol and look.symbol not in STYLES:
            copies = [(look.symbol, "")] * (value if 0 < value <= _MOST_REPEATS else 1)
            self.blocks.append((1.9, lambda box: self._grid(copies, box, min(3, len(copies)))))
        elif abs(value) <= _MOST_DOTS:
            self.blocks.append((0.5, lambda box: _dots(abs(value), box, colour)))
        self.blocks.append((1.1, lambda box: _words(self._caption(field), box, 17)))

    def _banner(self, symbol: str, text: str, colour: str, box: Box) -> str:
        height = min(box.height - 4, 30)
        body = svg.panel(Box(box.x, box.y, box.width, height), svg.tint(colour, 0.25), radius=8)
        room = height if symbol else 0
        if symbol:
            icon = Box(box.x - box.width / 2 + room / 2 + 2, box.y, room - 4, room - 4)
            body += self.theme.symbol(symbol, icon, colour=colour)
        return body + _words(text, Box(box.x + room / 2, box.y, box.width - room - 8, height), 14)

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

    def _picture(self, box: Box) -> str:
        blocks: list[Block] = []
        if self.drawings:
            blocks.append((2.5 * min(3, len(self.drawings)), self._spread))
        if self.signs:
            columns = ceil(len(self.signs) / 4) if box.height > box.width / 2 else len(self.signs)
            blocks.append((2.2 * min(3, len(self.signs)), lambda box: self._grid(self.signs, box, columns)))
        blocks += [*self.blocks, *self.banners]
        weights = [weight for weight, _ in blocks]
        rows = evolve(box, height=min(box.height, 36 * sum(weights))).rows(weights)
        return "".join(draw(row) for (_, draw), row in zip(blocks, rows, strict=True))

    def _initial(self, title: str, box: Box) -> str:
        """For a card that has no picture, so that it can still be told at a glance."""
        colour, side = self.colour or svg.palette(sum(map(ord, title))), min(box.height - 6, 56)
        disc = svg.tag("circle", cx=box.x, cy=box.y, r=side / 2, fill=svg.tint(colour, 0.25))
        return disc + _words(
            title[0].upper(), Box(box.x, box.y, side, side), side * 0.6, svg.readable(colour)
        )

    def _corner(self, field: CardField, x: float, y: float) -> str:
        theme, colour, column = self.theme, self._colour_of(field), field.column
        own = theme.look_of_value(column.type, field.value).symbol if column.type.is_kind else ""
        sign = self._numeral(field) if column.type == NUMBER else own or self._in_words(field)
        body = svg.tag("circle", cx=x, cy=y, r=11, fill=svg.tint(colour, 0.25), stroke=colour)
        box = Box(x, y, 19, 19)
        body += theme.symbol(sign, box) if theme.is_drawing(sign) else _words(sign, box, 14)
        return body + (
            _words(self._caption(field), Box(x, y + 18, 28, 12), 6.5) if column.type == NUMBER else ""
        )

    def drawn(self) -> str:
        title, text = " ".join(self.titles), "\n".join(self.texts)
        named = self.theme.parts.drawings.keys() & {value_name(title)}
        self.drawings = self.drawings or [(name, "") for name in named]
        body, top, bottom = _blank(self.colour or svg.FAINT_INK), 7.0, 161.0
        for field, (x, y) in zip(self.corners, _CORNERS, strict=False):
            body += self._corner(field, x, y) if field.is_filled else ""
        if title or self.corners:
            left, right = 34 if self.corners else 7, 86 if self.corners[1:] else 113
            body += _words(title, Box((left + right) / 2, 22, right - left, 32), 15)
            top, bottom = 43, 128 if any(field.is_filled for field in self.corners[2:]) else bottom
        elif len(self.signs) == 2 and not text:
            # As on playing cards, for a hand that is fanned out.
            body, top = body + self._grid(self.signs, Box(19, 24, 28, 36), 1), 43
        has_picture = bool(self.drawings or self.signs or self.blocks or self.banners)
        high = min(
            svg.text_height(text, _TEXT_WIDTH, _TEXT_SIZE), bottom - top - _SMALLEST_PICTURE * has_picture
        )
        high = high if text else 0
        area = Box(60, (top + bottom - high) / 2, 106, bottom - top - high)
        if has_picture:
            body += self._picture(area)
        elif title and area.height >= _SMALLEST_PICTURE:
            body += self._initial(title, area)
        return body + (
            _words(text, Box(60, bottom - high / 2, _TEXT_WIDTH, high), _TEXT_SIZE) if text else ""
        )
