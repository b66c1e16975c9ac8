"""Draws one space: its number, its name and what it does."""

import re

from attrs import frozen

from rulekit.loader.components.cells import value_name
from rulekit.model.components import CHEQUERED, HEXAGONS, MAP, Column, Look, Space
from rulekit.model.rule_analysis import sure_destination
from rulekit.model.types import NUMBER, SPACE, TEXT, empty_value
from rulekit.pictures import svg
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import STYLES, Theme, seat_colour
from rulekit.view.wording import capitalised, spaced

SIZE = 84
_SQUARE = Box(0, 0, SIZE, SIZE)
_MOST_ROWS = 5
LOOK_COLUMNS = ("label", "colour", "color", "symbol", "negative")
_NAMED, _PLAIN_EDGE, _DARK_SQUARE = "#6c7f93", "#b9a583", "#dcc398"
# From its centre to a corner.
_HEXAGON = 54


@frozen
class Mark:
    """A space's name or rule, or one of its cells. `text` stands alone; `caption` goes with the `badge`."""

    text: str
    caption: str
    colour: str
    symbol: str = ""
    badge: str = ""
    column: Column | None = None
    backwards: bool = False
    target: int | None = None


def marks_of(theme: Theme, space: Space) -> list[Mark]:
    own, named = theme.parts.looks.get(f"space.{space.number}", Look()), theme.look(value_name(space.name))
    label, symbol = own.label or named.label or spaced(space.name), own.symbol or named.symbol
    rule = theme.rules_of_spaces.get(space.number)
    label = label or (capitalised(spaced(rule.name)) if rule else "")
    track = theme.parts.tracks.get(space.track)
    unwritten = (*LOOK_COLUMNS, "x", "y") if track and track.shape == MAP else LOOK_COLUMNS
    marks = [
        _mark(theme, space, column, svg.palette(index))
        for index, column in enumerate(theme.parts.space_columns.values())
        if space.cells[column.name] != empty_value(column.type) and column.name not in unwritten
    ]
    colour = own.colour or named.colour or (marks[0].colour if marks else _NAMED)
    target = sure_destination(rule) if rule else None
    return [Mark(label, label, colour, symbol, target=target), *marks] if label or symbol else marks


def _mark(theme: Theme, space: Space, column: Column, plain_colour: str) -> Mark:
    value, look = space.cells[column.name], theme.look(column.name, within=space.track)
    text = value if column.type == TEXT else capitalised(theme.wording.cell(column, value, space.track))
    symbol = "" if look.symbol in STYLES else look.symbol
    if column.type == SPACE:
        back, there = value < space.number, theme.space_name(value)
        title = (look.negative_label if back else "") or look.label or spaced(column.name)
        text = capitalised(
            title.replace("{n}", there) if "{n}" in title else f"{leap_name(title)} to {there}"
        )
        colour = look.colour or (svg.BEHIND if back else svg.AHEAD)
        return Mark(text, f"to {there}", colour, symbol, column=column, backwards=back, target=value)
    if column.type == NUMBER:
        text = text.replace(str(value), str(value).replace("-", "−"))
        colour = svg.BEHIND if value < 0 else look.colour or plain_colour
        caption = text if "{n}" in look.label else capitalised(look.label or spaced(column.name))
        caption = text if value < 0 and look.negative_label else caption
        return Mark(text, caption, colour, symbol, theme.numeral(column, value, SPACE), column, value < 0)
    if column.type.is_kind:
        own = theme.look_of_value(column.type, value)
        return Mark(
            text, text, own.colour or look.colour or plain_colour, own.symbol or symbol, column=column
        )
    return Mark(text, text, look.colour or plain_colour, symbol, column=column)


def leap_name(label: str) -> str:
    """The label of a column of spaces, without a "to" at its end."""
    return re.sub(r"\bto\s*$", "", label, flags=re.IGNORECASE).strip() or "go"


def described(theme: Theme, space: Space) -> str:
    return ", ".join(mark.text for mark in marks_of(theme, space) if mark.text) or "Plain"


def space_ground(theme: Theme, space: Space, box: Box = _SQUARE, *, radius: float = 16) -> str:
    """Ground and face are apart so that an arrow can pass between them. Both are centred on 0, 0."""
    marks, seat = marks_of(theme, space), theme.seat_of(space)
    colour = theme.parts.look(f"space.{space.number}").colour or ("" if seat is None else seat_colour(seat))
    colour = colour or (marks[0].colour if marks else "")
    fill = svg.tint(colour, 0.24 if seat is None else 0.38) if colour else svg.WHITE
    edge = 2 if not colour else 3 if seat is None else 4
    track = theme.parts.tracks.get(space.track)
    if track and track.shape == CHEQUERED and not colour and sum(track.place_of(space.number)) % 2 == 0:
        fill = _DARK_SQUARE
    if track and track.shape == HEXAGONS and box is not _SQUARE:
        corners = (_HEXAGON * 1j ** (1 + corner * 2 / 3) for corner in range(6))
        points = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in corners)
        return svg.tag("polygon", points=points, fill=fill, stroke=colour or _PLAIN_EDGE, stroke_width=edge)
    return svg.panel(box, fill, radius=radius, stroke=colour or _PLAIN_EDGE, stroke_width=edge)


def space_face(theme: Theme, space: Space, *, small: bool = False) -> str:
    """A `small` face leaves out the words that its symbols say."""
    marks, number = marks_of(theme, space), theme.space_name(space.number)
    if not marks and theme.spaces_hold_things:
        return svg.words(number, Box(0, -28, 40, 16), 15, colour=svg.FAINT_INK)
    if not marks:
        return svg.words(number, Box(0, 0, 64, 40), 28, colour=svg.FAINT_INK, halo=svg.WHITE)
    size = 19 if small else 15
    width = min(svg.text_width(number) * size + 1, 60)
    body = svg.words(number, Box(-35 + width / 2, -37 + size / 2, width, size), size)
    if len(marks) > 1 and not any(mark.symbol for mark in marks):
        return body + _stacked(marks)
    signs = [(mark, sign) for mark in marks for sign in (mark.symbol, mark.badge) if sign]
    if signs[_MOST_ROWS:]:
        signs[_MOST_ROWS - 1 :] = [(marks[0], "…")]
    wordless = [mark for mark in marks if not (mark.symbol or mark.badge)]
    captions = [mark.caption for mark in (wordless if small else marks) if mark.caption]
    caption = ", ".join(captions).replace(", to ", " to ")
    if not signs:
        return body + svg.words(caption, Box(0, 9, 70, 52), 21, halo=svg.tint(marks[0].colour, 0.24))
    tall = svg.text_width(caption) * 11 > 76
    area = Box(0, 9, 76, 54) if not caption else Box(0, -5, 72, 36) if tall else Box(0, -1, 72, 44)
    for (mark, sign), box in zip(signs, area.columns(len(signs)), strict=True):
        body += theme.symbol(sign, box, colour=mark.colour)
    return body + svg.words(caption, Box(0, 25, 70, 25) if tall else Box(0, 29, 70, 14), 12)


def _stacked(marks: list[Mark]) -> str:
    """A row for each, and a name gets the most room."""
    if marks[_MOST_ROWS:]:
        more = f"and {len(marks) - _MOST_ROWS + 1} more"
        marks = [*marks[: _MOST_ROWS - 1], Mark(more, more, svg.INK, column=marks[-1].column)]
    texts = {mark.text if mark.target is None else mark.caption: mark for mark in marks}
    rows = Box(0, 9, 70, 54).rows(1 if mark.column else 1.8 for mark in texts.values())
    return "".join(
        svg.words(
            text, row, 13 if mark.column else 16, colour=svg.readable(mark.colour) if mark.column else svg.INK
        )
        for (text, mark), row in zip(texts.items(), rows, strict=True)
    )


def space_picture(theme: Theme, number: int, *, small: bool = False) -> Picture:
    space = theme.parts.spaces[number]
    body = space_ground(theme, space) + space_face(theme, space, small=small)
    middle = SIZE / 2 + 2
    alt = f"Space {theme.space_name(number)}: {described(theme, space)}"
    return Picture(svg.placed(body, middle, middle), 2 * middle, 2 * middle, alt)
