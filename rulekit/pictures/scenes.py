"""Draws the part of a position that matters to an example: some spaces or a board, piles and state."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from attrs import evolve, frozen

from rulekit.engine.card_visibility import SIDES
from rulekit.model.components import Components, Track
from rulekit.model.types import CARD, SPACE
from rulekit.pictures import cards, svg
from rulekit.pictures.board import board_picture
from rulekit.pictures.layout import boards_of
from rulekit.pictures.pieces import pieces_on, value_picture
from rulekit.pictures.routes import spaces_of
from rulekit.pictures.score_sheets import grid_picture, score_sheets, table_picture
from rulekit.pictures.signs import behind_a_screen, turn_order_picture, with_an_eye
from rulekit.pictures.spaces import SIZE, space_picture
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.view.data import (
    Item,
    ItemId,
    PawnView,
    PileView,
    ShownValue,
    Standing,
    TokenView,
    ValueView,
    View,
)
from rulekit.view.facts import holder_name, pile_size
from rulekit.view.wording import OUT_OF_THE_GAME, capitalised

_WIDTH, _MARGIN = 340, 8
_ROOM = _WIDTH - 2 * _MARGIN
_SPACE, _PAWN, _DIE = 54, 34, 30
_CARD_SCALE, _HAND_SCALE = 0.74, 0.42
_MOST_FANNED, _MOST_HOLDERS, _MOST_KEYS, _MOST_MARKED = 20, 6, 15, 4
_MOST_OF_A_SORT, _MOST_SEEN = 9, 20
_MOST_SPACES_WHOLE = 400


@frozen
class Focus:
    """What to draw. Of the `items`, the last are left out first, and `more_spaces` already have been.

    `cards` are shown apart from the piles, each with the sides to show and a letter. `seen` has the cards
    that a rule showed, each with its face if it is a die. `marked` spaces are those that the example changes.
    """

    spaces: Sequence[int]
    items: Sequence[ItemId]
    cards: Sequence[tuple[int, int, str]] = ()
    seen: Sequence[tuple[int, int | None]] = ()
    marked: Collection[int] = ()
    turn_order: bool = False
    more_spaces: int = 0


def whole_boards(parts: Components) -> list[tuple[list[Track], list[int]]]:
    """The boards of which a strip would show too little, with their spaces: grids, maps, and with routes."""
    on_routes = {number for route in parts.routes.values() for way in route.ways for number in way}
    boards = ((board, spaces_of(parts, board)) for board in boards_of(parts))
    return [
        (board, spaces)
        for board, spaces in boards
        if len(spaces) <= _MOST_SPACES_WHOLE and (board[0].is_laid_out or on_routes.intersection(spaces))
    ]


def scene_picture(theme: Theme, focus: Focus, view: View, alt: str) -> Picture | None:
    """None if there is nothing to draw but the players' tokens."""
    whole = [found for found in whole_boards(theme.parts) if set(found[1]) & set(focus.spaces)]
    boards = [_board(theme, board, focus, view) for board, _ in whole]
    on_boards = {number for _, spaces in whole for number in spaces}
    rest = [number for number in focus.spaces if number not in on_boards]
    items = view.among(focus.items)
    strip = list(_rows(list(_strip(theme, rest, view))))
    drawn, left_out = _within_room([item for item in items if _stands_apart(item, on_boards)])
    drawn.sort(key=lambda item: (item.seat is None, view.items.index(item)))
    piles = [_pile(theme, item) for item in drawn if isinstance(item, PileView)]
    tokens = [_tokens(theme, item, item.count) for item in drawn if isinstance(item, TokenView)]
    apart = [_lettered(theme, *card) for card in focus.cards]
    seen = [_seen(theme, *card) for card in focus.seen[:_MOST_SEEN]]
    state = list(_state(theme, drawn, view))
    if focus.turn_order:
        way = -1 if any(found.name == "reversed" for found in view.all(Standing)) else 1
        state += [_within(turn_order_picture(theme, view.players, way), 96)]
    if not any((boards, strip, piles, apart, seen, state)):
        return None
    left_out += focus.more_spaces + len(focus.seen) - len(seen)
    more = Picture(svg.words(f"and {left_out:,} more", Box(55, 9, 104, 16), 12), 110, 18)
    # Without a heading, they would pass for more cards or dice of the pile above them.
    seen[:0] = [Picture(svg.words("Shown on the way:", Box(_ROOM / 2, 12, _ROOM, 16), 12), _ROOM, 18)] * bool(
        seen
    )
    groups = (_rows(group) for group in (piles, apart, seen, tokens, state, [more] * bool(left_out)))
    body, top = "", float(_MARGIN)
    for row in chain(_rows(boards), strip, *groups):
        goes_on = len(strip) > 1 and row in strip
        left = _MARGIN if goes_on else (_WIDTH - sum(piece.width for piece in row)) / 2
        for piece in row:
            body += svg.placed(piece.body, left, top)
            left += piece.width
        top += max(piece.height for piece in row) + 4
    height = top + _MARGIN - 4
    return Picture(
        svg.panel(Box(_WIDTH / 2, height / 2, _WIDTH, height), svg.PAPER) + body, _WIDTH, height, alt
    )


def _stands_apart(item: Item, on_boards: Collection[int]) -> bool:
    """Of state, that is sheets, secrets and heaps. The rest is only told, or lies on its space."""
    if isinstance(item, ValueView):
        state = item.variable
        return bool(
            state.each or (state.secret and state.type != CARD) or (state.tokens and item.holder != SPACE)
        )
    if isinstance(item, PileView):
        return item.holder != SPACE or item.owner not in on_boards
    return isinstance(item, TokenView | ShownValue)


def _within_room(items: Sequence[Item]) -> tuple[list[Item], int]:
    """The first of each sort, and how many are left out. A sheet has room for some rows and columns."""
    taken: dict[object, set[object]] = defaultdict(set)
    kept = []
    for item in items:
        needs: list[tuple[object, object, int]] = [(type(item), item.id, _MOST_OF_A_SORT)]
        if isinstance(item, ValueView) and (each := item.variable.each):
            needs = [(item.holder, item.owner, _MOST_HOLDERS)]
            needs += [((item.holder, each), item.index, _MOST_KEYS)] * (each != SPACE)
        if all(len(taken[room] | {place}) <= most for room, place, most in needs):
            kept.append(item)
            for room, place, _ in needs:
                taken[room].add(place)
    return kept, len(items) - len(kept)


def _rows(pieces: Sequence[Picture]) -> Iterator[list[Picture]]:
    row: list[Picture] = []
    for piece in pieces:
        if row and sum(placed.width for placed in row) + piece.width > _WIDTH - _MARGIN - 1:
            yield row
            row = []
        row.append(piece)
    if row:
        yield row


def _within(picture: Picture, width: float, height: float = _WIDTH) -> Picture:
    """Made smaller if need be, with a little room at its sides."""
    scale = min(1, (width - 6) / picture.width, height / picture.height)
    return Picture(
        svg.placed(picture.body, 3, 0, scale=scale), picture.width * scale + 6, picture.height * scale
    )


def _board(theme: Theme, board: Sequence[Track], focus: Focus, view: View) -> Picture:
    picture = board_picture(theme, board, view=view)
    rings = "".join(
        svg.panel(
            evolve(box, width=box.width + 8, height=box.height + 8),
            "none",
            radius=20,
            stroke=svg.INK,
            stroke_width=5,
        )
        for number, box in picture.spaces.items()
        if number in focus.marked and len(focus.marked) <= _MOST_MARKED
    )
    return _within(evolve(picture, body=picture.body + rings), _ROOM)


def _seen(theme: Theme, card: int, face: int | None) -> Picture:
    return _within(with_an_eye(cards.card_picture(theme, card, "front", face)), 52 if face is None else 32)


def _state(theme: Theme, items: Sequence[Item], view: View) -> Iterator[Picture]:
    """Sheets, heaps, secrets and shown values. Of a sheet, only the rows that matter are drawn."""
    words, values = theme.wording, [item for item in items if isinstance(item, ValueView)]
    on_a_sheet: Sequence[int] = ()
    for sheet in score_sheets(theme.parts):
        cells = [value for value in values if value.variable in sheet.variables]
        holders, keys = sorted({cell.owner for cell in cells}), sorted({cell.index for cell in cells})
        for group in [[holder] for holder in holders] if sheet.grid or sheet.first.secret else [holders]:
            if sheet.grid:
                room = _ROOM / 2 - 44 * sheet.first.secret
                picture = _within(grid_picture(theme, sheet, group[0], view), room)
            elif group:
                picture = _within(table_picture(theme, sheet, group, keys, view), _ROOM - 44)
                on_a_sheet = group if sheet.has_totals else on_a_sheet
            else:
                continue
            yield behind_a_screen(picture, group[0]) if sheet.first.secret else picture
    for value in values:
        if value.variable.tokens:
            yield _tokens(theme, value, value.number or 0)
        elif not value.variable.each:
            name, box = (
                capitalised(words.belonging(value.holder, value.owner, value.label)),
                Box(40, 46, 76, 40),
            )
            piece = value.variable.type.is_kind and value_picture(theme, value.variable, value.number)
            body = svg.fitted(piece, box) if piece else svg.words(value.text, box, 18)
            body += svg.words(name, Box(40, 12, 80, 26), 11)
            yield behind_a_screen(Picture(body, 80, 68), value.owner)
    yield from (_shown(theme, i) for i in items if isinstance(i, ShownValue) and i.seat not in on_a_sheet)


def _shown(theme: Theme, shown: ShownValue) -> Picture:
    name = shown.label if shown.seat is None else f"{theme.wording.player(shown.owner)}: {shown.label}"
    body = svg.words(name, Box(55, 10, 104, 16), 11, colour=svg.readable(seat_colour(shown.seat)))
    return Picture(body + svg.words(shown.text, Box(55, 30, 104, 22), 16), 110, 44)


def _strip(theme: Theme, numbers: Sequence[int], view: View) -> Iterator[Picture]:
    """Pawns stand above their spaces, and dots take the place of spaces that are left out."""
    rise, spaces = _PAWN - 5, theme.parts.spaces
    for previous, number in zip((None, *numbers), numbers, strict=False):
        if previous is not None and previous != spaces[number].behind and spaces[previous].ahead != number:
            dots = "".join(f"M{x} {rise + _SPACE / 2}h0" for x in (3, 9, 15))
            yield Picture(svg.line(dots, svg.FAINT_INK, 3), 18, rise + _SPACE)
        space = space_picture(theme, number, small=True)
        body = svg.placed(space.body, 0, rise, scale=_SPACE / space.width)
        box = Box(space.width / 2, space.height / 2, SIZE, SIZE)
        lying = pieces_on(theme, {number: box}, view, with_pawns=False)
        body += svg.placed(lying, 0, rise, scale=_SPACE / space.width) if lying else ""
        here = [pawn.index for pawn in view.all(PawnView) if pawn.space == number]
        step = (_SPACE - _PAWN) / max(1, len(here) - 1)
        for place, pawn in reversed(list(enumerate(here))):
            left = place * step if len(here) > 1 else step / 2
            body += svg.placed(theme.pawn(pawn).body, left, 0, scale=_PAWN / 100)
        yield Picture(body, _SPACE, rise + _SPACE)


def _pile(theme: Theme, pile: PileView) -> Picture:
    shown, sets = pile.laid_out[:_MOST_FANNED], theme.parts.card_sets.values()
    are_dice = all(card.is_die for card in shown) if shown else all(found.faces for found in sets)
    scale = _HAND_SCALE if pile.is_hand else _CARD_SCALE
    wide, high = (_DIE, _DIE) if are_dice else (cards.WIDTH * scale, cards.HEIGHT * scale)
    step = min(wide if pile.is_hand else 12, (_ROOM - 12 - wide) / max(1, len(shown) - 1))
    fan = wide + step * max(0, len(shown) - 1)
    width = max(110, fan + 12)
    body = ""
    # Dice lie as they are told, from the top down.
    for place, card in enumerate(shown if are_dice else shown[::-1]):
        box = Box((width - fan + wide) / 2 + place * step, high / 2, wide, high)
        face = svg.fitted(cards.card_in_view(theme, card), box)
        body += f'<g class="covered">{face}</g>' if step < wide and place < len(shown) - 1 else face
    if not shown:
        outline = Box(width / 2, high / 2, wide - 2, high - 2)
        body = svg.panel(outline, "none", radius=6, stroke=svg.FAINT_INK, stroke_dasharray="4 4")
    colour = svg.INK if pile.seat is None else svg.readable(seat_colour(pile.seat))
    name = capitalised(
        theme.wording.pile(pile.index)
        .removeprefix("the ")
        .replace(f"cards {OUT_OF_THE_GAME}", OUT_OF_THE_GAME)
    )
    body += svg.words(name, Box(width / 2, high + 11, width - 4, 17), 13, colour=colour)
    size = pile_size(pile) if shown else "empty"
    if len(shown) < len(pile.cards):
        size = f"{len(shown)} of {size}" if shown[1:] else f"a stack of {size}"
    body += svg.words(size, Box(width / 2, high + 26, width, 14), 12, colour=svg.FAINT_INK)
    return Picture(body, width, high + 34)


def _lettered(theme: Theme, card: int, sides: int, letter: str) -> Picture:
    two_sided = cards.has_back(theme.parts.card_sets[theme.parts.cards[card].set_name])
    shown = [side for side, bit in SIDES.items() if sides & bit and (two_sided or side == "front")]
    wide, high = cards.WIDTH * _CARD_SCALE, cards.HEIGHT * _CARD_SCALE
    width = wide * len(shown) + 18
    body = "".join(
        svg.placed(cards.card_picture(theme, card, side).body, 9 + place * wide, 0, scale=_CARD_SCALE)
        for place, side in enumerate(shown)
    )
    return Picture(
        body + svg.words(f"Card {letter}", Box(width / 2, high + 11, width, 17), 13), width, high + 22
    )


def _tokens(theme: Theme, item: Item, count: int) -> Picture:
    body = svg.placed(theme.token(item.name).body, 6, 4, scale=0.3)
    name, colour = capitalised(holder_name(theme.wording, item)), svg.readable(seat_colour(item.seat))
    body += svg.words(name, Box(73, 11, 68, 13), 11, colour=colour)
    body += svg.words(theme.wording.tokens(item.name, count), Box(73, 26, 68, 16), 14)
    return Picture(body, 110, 38)
