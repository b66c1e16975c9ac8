"""Draws what lies on spaces in a position: pawns, state, tokens and the tops of piles."""

from collections import defaultdict
from collections.abc import Mapping

from attrs import evolve

from rulekit.model.components import Variable
from rulekit.model.types import CARD, PAWN, PLAYER, SPACE, YESNO
from rulekit.pictures import svg
from rulekit.pictures.cards import card_in_view
from rulekit.pictures.routes import pawns_starting
from rulekit.pictures.spaces import SIZE
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme
from rulekit.view.data import (
    Item,
    PawnView,
    PileView,
    ValueView,
    View,
)

_MOST_ON_A_SPACE, _MOST_SEEDS = 16, 24
_WHOLE = Box(50, 50, 100, 100)


def room_in(box: Box) -> Box:
    """The part of a space on which things lie. A large space keeps its top for its name."""
    if box.height <= SIZE:
        return box.scaled(0.9)
    return Box(box.x, box.y + box.height * 0.07, max(SIZE, box.width * 0.66), box.height * 0.66)


def pieces_on(theme: Theme, boxes: Mapping[int, Box], view: View, *, with_pawns: bool = True) -> str:
    """What lies on those spaces, to be drawn over them."""
    parts, lying, standing = theme.parts, defaultdict(list), defaultdict(list)
    for item in view.items:
        if item.holder == SPACE and item.owner in boxes and (piece := piece_of(theme, item)):
            lying[item.owner].append(
                _counted(piece, len(item.cards)) if isinstance(item, PileView) else piece
            )
        elif isinstance(item, PawnView) and with_pawns and item.space in boxes:
            standing[item.space].append(theme.pawn(item.index))
    body = "".join(heaped(pieces, room_in(boxes[number])) for number, pieces in lying.items())
    for number, pieces in standing.items():
        box = boxes[number]
        if number in lying:
            # Pawns make way for what lies there.
            body += heaped(pieces, Box(box.x + box.width * 0.36, box.y + box.height * 0.3, 38, 38))
        else:
            body += heaped(pieces, room_in(box), pawns_starting(parts, number) if box.height > SIZE else 0)
    return body


def _counted(top: Picture, count: int) -> Picture:
    corner = Box(top.width * 0.7, top.height * 0.8, top.width * 0.6, top.height * 0.4)
    body = svg.words(f"\N{MULTIPLICATION SIGN}{count}", corner, top.width * 0.4, halo=svg.WHITE)
    return evolve(top, body=top.body + body) if count > 1 else top


def heaped(pieces: list[Picture], room: Box, places: int = 0) -> str:
    """Side by side, on the first of so many `places` if they are enough."""
    shown, rest = pieces, len(pieces) - _MOST_ON_A_SPACE + 1
    if rest > 1:
        shown = [*pieces[rest:], Picture(svg.words(f"+{rest}", _WHOLE, 70, halo=svg.WHITE), 100, 100)]
    return "".join(
        svg.fitted(piece, tile.scaled(min(1, SIZE * 0.9 / tile.width)))
        for piece, tile in zip(shown, room.tiles(max(places, len(shown))), strict=False)
    )


def piece_of(theme: Theme, item: Item) -> Picture | None:
    """What stands for it on a space: the top card of a pile, or the value of state."""
    if isinstance(item, PileView) and item.cards:
        return card_in_view(theme, item.cards[0])
    if isinstance(item, ValueView) and item.is_on_space:
        return value_picture(theme, item.variable, item.number)
    return None


def value_picture(theme: Theme, variable: Variable, value: int | None) -> Picture | None:
    """Nothing stands for none, no and 0. A card may be hidden where it lies, so it is not drawn."""
    of = variable.type
    if value is None or of == CARD or (not value and of not in (PLAYER, PAWN, SPACE) and not of.is_kind):
        return None
    if of == PLAYER:
        return theme.disc(value)
    if of == PAWN:
        return theme.pawn(value)
    if of.is_kind:
        return theme.value(of, value)
    if of == YESNO and not theme.look(variable.name).symbol:
        tick = svg.line("M26 54L44 72L76 30", svg.WHITE, 20) + svg.line("M26 54L44 72L76 30", svg.AHEAD, 11)
        return Picture(tick, 100, 100, theme.wording.label(variable.name))
    if variable.tokens:
        return _heap(theme, variable.name, value)
    look = theme.look(variable.name)
    text = look.symbol if of == YESNO else theme.wording.value(of, value)
    body = svg.panel(_WHOLE.scaled(0.66), svg.WHITE, radius=20, opacity=0.85)
    return Picture(body + theme.symbol(text, _WHOLE.scaled(0.62), colour=look.colour), 100, 100, text)


def _heap(theme: Theme, name: str, count: int) -> Picture:
    """The count, under a dot for each or, if they are too many to tell, under a mound."""
    colour = theme.look(name).colour or svg.palette(list(theme.parts.tokens).index(name))
    body = svg.tag("path", d="M14 58Q50 -4 86 58Z", fill=colour)
    if count <= _MOST_SEEDS:
        body = "".join(
            svg.tag("circle", cx=tile.x, cy=tile.y, r=min(8, tile.width * 0.44), fill=colour)
            for tile in Box(50, 42, 76, 34).tiles(count)
        )
    body += svg.words(str(count), Box(50, 78, 60, 36), 34, halo=svg.WHITE)
    return Picture(body, 100, 100, theme.wording.tokens(name, count))
