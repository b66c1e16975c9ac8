"""The symbols that a game's looks ask for, and plain stand-ins for those that it does not give."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.loader.components.cells import value_name
from rulekit.model.components import Column, Look, Space, Stroke
from rulekit.model.game import Game
from rulekit.model.rule_analysis import rules_of_spaces
from rulekit.model.types import SPACE, Type
from rulekit.pictures import svg
from rulekit.pictures.routes import starts_of
from rulekit.pictures.svg import Box, Picture
from rulekit.view.wording import Wording

SILHOUETTE, CROSSED_OUT = "silhouette", "crossed-out"
STYLES = (SILHOUETTE, CROSSED_OUT)

_SEAT_COLOURS = ("#d83030", "#1e6fd0", "#d99a00", "#2e8b47", "#8a4fc0", "#e0661a", "#12958f", "#c2438a")
_CROSS = "#f0302a"
# Places in a square of three by three.
_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}
_WHOLE = Box(50, 50, 100, 100)


def seat_colour(seat: int | None) -> str:
    return svg.FAINT_INK if seat is None else _SEAT_COLOURS[seat % len(_SEAT_COLOURS)]


class Theme:
    """How the things of one game look."""

    def __init__(self, game: Game, names: Sequence[str] = ()) -> None:
        self.game = game
        self.parts = game.parts
        self.wording = Wording(game, names=names)
        self.rules_of_spaces = rules_of_spaces(game)
        self.most_players = game.players[-1]
        self.starts = starts_of(game.parts)
        self.spaces_hold_things = any(v.holder == SPACE for v in game.parts.variables) or any(
            pile.holder == SPACE for pile in game.parts.piles
        )
        self._drawn: dict[tuple[str, bool], str] = {}
        self._signed: dict[tuple[Type, str], bool] = {}

    def look(self, name: str, *, within: str = "") -> Look:
        """A thing with no symbol takes the drawing of its own name, if there is one."""
        look = self.wording.column_look(name, within)
        return evolve(look, symbol=name) if not look.symbol and name in self.parts.drawings else look

    def look_of_value(self, kind: Type, value: int) -> Look:
        return self.look(value_name(self.parts.kinds[kind.name].values[value]), within=kind.name)

    def seat_of(self, space: Space) -> int | None:
        """Whose colour it has: its owner's, or that of the seat which starts on it."""
        return self.starts.get(space.number, space.owner)

    def space_name(self, number: int) -> str:
        """What is written on it: `c4` in a grid, and otherwise its number."""
        track = self.parts.tracks.get(self.parts.spaces[number].track)
        return (track and track.square(number)) or str(number)

    def is_drawing(self, symbol: str) -> bool:
        return symbol.lower() in self.parts.drawings

    def _is_wording(self, symbol: str) -> bool:
        return not self.is_drawing(symbol) and sum(map(str.isalnum, symbol)) > 1

    def symbol(self, symbol: str, box: Box, *, colour: str = "", style: str = "") -> str:
        """The drawing of that name, or else the text itself."""
        size = min(box.width, box.height)
        if self.is_drawing(symbol):
            drawing = self._drawing(symbol.lower(), dark=style in STYLES)
            body = svg.placed(drawing, box.x - size / 2, box.y - size / 2, scale=size / 100)
        else:
            ink = svg.readable(colour) if colour and style not in STYLES else svg.INK
            body = svg.words(symbol, box, size * 0.8, colour=ink)
        if style == CROSSED_OUT:
            left, right, top, bottom = (at + size * side for at in (box.x, box.y) for side in (-0.45, 0.45))
            cross = f"M{left:.1f} {top:.1f}L{right:.1f} {bottom:.1f}M{left:.1f} {bottom:.1f}"
            cross += f"L{right:.1f} {top:.1f}"
            # Bold behind and thin in front, so that the shape can still be made out.
            body = svg.line(cross, _CROSS, size * 0.09) + body + svg.line(cross, _CROSS, size * 0.03)
        return body

    def _drawing(self, name: str, *, dark: bool) -> str:
        if (name, dark) not in self._drawn:
            self._drawn[name, dark] = "".join(
                _path(stroke, dark=dark) for stroke in self.parts.drawings[name]
            )
        return self._drawn[name, dark]

    def numeral(self, column: Column, value: int, holder: Type) -> str:
        """With its sign, in a column that goes both ways."""
        if (holder, column.name) not in self._signed:
            rows = self.parts.rows_of(holder).values()
            self._signed[holder, column.name] = any(row[column.name] < 0 for row in rows)
        return f"{value:+}".replace("-", "−") if self._signed[holder, column.name] else str(value)

    def pawn(self, index: int) -> Picture:
        """A disc in its seat's colour, with the seat's number."""
        pawn = self.parts.pawns[index]
        colour, symbol = seat_colour(pawn.owner), self.look(pawn.name).symbol or self.look("pawn").symbol
        number = "" if pawn.owner is None else str(pawn.owner + 1)
        if symbol:
            body = svg.tag(
                "circle", cx=50, cy=50, r=45, fill=svg.tint(colour, 0.2), stroke=colour, stroke_width=9
            )
            # The number may hide a corner of a picture, but no part of a word.
            body += self.symbol(
                symbol, Box(50, 39, 58, 30) if self._is_wording(symbol) else Box(50, 49, 66, 66)
            )
            if number:
                body += svg.tag("circle", cx=77, cy=77, r=22, fill=colour, stroke=svg.WHITE, stroke_width=2)
                body += svg.words(number, Box(77, 77, 38, 36), 36, colour=svg.WHITE)
        else:
            body = svg.tag(
                "circle", cx=50, cy=50, r=46, fill=colour, stroke=svg.readable(colour), stroke_width=6
            )
            body += svg.words(
                number or self.wording.label(pawn.name), Box(50, 50, 62, 58), 56, colour=svg.WHITE
            )
        return Picture(body, 100, 100, self.wording.pawn(index))

    def disc(self, seat: int) -> Picture:
        """It stands for a player where state holds one. The number is for those who cannot tell colours."""
        colour = seat_colour(seat)
        body = svg.tag("circle", cx=50, cy=50, r=47, fill=colour, stroke=svg.readable(colour), stroke_width=4)
        body += svg.tag(
            "circle", cx=50, cy=50, r=33, fill="none", stroke=svg.tint(colour, 0.6), stroke_width=3
        )
        body += svg.words(str(seat + 1), Box(50, 50, 46, 40), 36, colour=svg.WHITE)
        return Picture(body, 100, 100, self.wording.player(seat))

    def token(self, name: str) -> Picture:
        look = self.look(name)
        colour = look.colour or svg.palette(list(self.parts.tokens).index(name))
        label = self.wording.label(name).partition("/")[0]
        body = svg.tag(
            "circle", cx=50, cy=50, r=47, fill=svg.tint(colour, 0.2), stroke=colour, stroke_width=4
        )
        symbol = look.symbol or label
        body += self.symbol(symbol, Box(50, 50, 70, 50 if self._is_wording(symbol) else 70), colour=colour)
        return Picture(body, 100, 100, label)

    def die_face(self, name: str, face: int) -> Picture:
        die = self.parts.dice[name]
        look = self.look_of_value(die.type, face) if die.type.is_kind else Look()
        colour, label = look.colour or self.look(name).colour, self.wording.value(die.type, face)
        fill = svg.tint(colour, 0.3) if colour else svg.WHITE
        body = svg.panel(
            Box(50, 50, 92, 92),
            fill,
            radius=18,
            stroke=svg.readable(colour) if colour else svg.INK,
            stroke_width=5,
        )
        if not die.type.is_kind and set(die.faces) <= _PIPS.keys():
            pips = "".join(f"M{27 + n % 3 * 23} {27 + n // 3 * 23}h0" for n in _PIPS[face])
            return Picture(body + svg.line(pips, svg.INK, 17), 100, 100, label)
        return Picture(body + self.symbol(look.symbol or label, Box(50, 50, 76, 70)), 100, 100, label)

    def value(self, kind: Type, value: int, *, style: str = "") -> Picture:
        look, label = self.look_of_value(kind, value), self.wording.value(kind, value)
        body = svg.panel(_WHOLE, svg.PAPER, radius=14)
        body += self.symbol(look.symbol or label, Box(50, 50, 88, 88), colour=look.colour, style=style)
        return Picture(body, 100, 100, label)


def _path(stroke: Stroke, *, dark: bool) -> str:
    fill, edge = (
        (svg.INK if dark else colour) if colour else "none" for colour in (stroke.fill, stroke.stroke)
    )
    return svg.tag("path", d=stroke.path, fill=fill, stroke=edge, stroke_width=stroke.width)
