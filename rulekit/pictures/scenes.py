"""Draws the part of a position that matters to an example: some spaces or a board, piles and state."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from attrs import evolve, frozen

from rulekit.engine.card_visibility import SIDES
from rulekit.engine.shown import ShownValue, shown_in
from rulekit.engine.state import Position
from rulekit.engine.story.wording import OUT_OF_THE_GAME, Wording, capitalised, counted
from rulekit.model.components import Components, Track
from rulekit.model.types import PLAYER, Type
from rulekit.pictures import cards, svg
from rulekit.pictures.board import board_picture
from rulekit.pictures.layout import boards_of
from rulekit.pictures.pieces import card_as_it_lies, pieces_on, value_picture
from rulekit.pictures.routes import spaces_of
from rulekit.pictures.score_sheets import grid_picture, score_sheets, table_picture
from rulekit.pictures.signs import behind_a_screen, turn_order_picture, with_an_eye
from rulekit.pictures.spaces import SIZE, space_picture
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Artist, seat_colour

_WIDTH, _MARGIN = 340, 8
_ROOM = _WIDTH - 2 * _MARGIN
_SPACE, _PAWN, _DIE = 54, 34, 30
_CARD_SCALE, _HAND_SCALE = 0.74, 0.42
_MOST_FANNED, _MOST_HOLDERS, _MOST_KEYS, _MOST_MARKED = 12, 4, 8, 4
_MOST_SPACES_WHOLE = 400


@frozen
class Focus:
    """Indices of what to draw. `tokens` has a token's index and a seat, and `state` a variable and a slot.

    `cards` are shown apart from the piles, each with the sides to show and a letter. `seen` has the cards
    that a rule showed, each with its face if it is a die. `marked` spaces are those that the example changes.
    `shown` has the name and the owner of shown values.
    """

    spaces: Sequence[int]
    pawns: Sequence[int]
    piles: Sequence[int]
    tokens: Sequence[tuple[int, int]]
    cards: Sequence[tuple[int, int, str]] = ()
    state: Sequence[tuple[int, int]] = ()
    seen: Sequence[tuple[int, int | None]] = ()
    marked: Collection[int] = ()
    turn_order: bool = False
    shown: Collection[tuple[str, int | None]] = ()

    @property
    def is_drawn(self) -> bool:
        return any((self.spaces, self.piles, self.cards, self.state, self.seen, self.turn_order, self.shown))


def whole_boards(parts: Components) -> list[tuple[list[Track], list[int]]]:
    """The boards of which a strip would show too little, with their spaces: grids, and those with routes."""
    on_routes = {number for route in parts.routes.values() for way in route.ways for number in way}
    boards = ((board, spaces_of(parts, board)) for board in boards_of(parts))
    return [
        (board, spaces)
        for board, spaces in boards
        if len(spaces) <= _MOST_SPACES_WHOLE and (board[0].row_length or on_routes.intersection(spaces))
    ]


def scene_picture(artist: Artist, focus: Focus, position: Position, alt: str) -> Picture:
    whole = [found for found in whole_boards(artist.parts) if set(found[1]) & set(focus.spaces)]
    boards = [_board(artist, board, focus, position) for board, _ in whole]
    rest = [number for number in focus.spaces if not any(number in spaces for _, spaces in whole)]
    strip = list(_rows(list(_strip(artist, evolve(focus, spaces=rest), position))))
    piles = [_pile(artist, index, position) for index in focus.piles]
    tokens = [
        _tokens(artist, list(artist.parts.tokens)[index], PLAYER, seat, position.tokens[index][seat])
        for index, seat in focus.tokens
    ]
    apart = [_lettered(artist, *card) for card in focus.cards]
    seen = [_seen(artist, *card) for card in focus.seen]
    state = list(_state(artist, focus, position))
    if focus.turn_order:
        state += [_within(turn_order_picture(artist, position.players, position.arrays["way_round"][0]), 96)]
    groups = (_rows(group) for group in (piles, apart, seen, tokens, state))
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


def _board(artist: Artist, board: Sequence[Track], focus: Focus, position: Position) -> Picture:
    picture = board_picture(artist, board, position=position)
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


def _seen(artist: Artist, card: int, face: int | None) -> Picture:
    faces = [face] * len(artist.parts.cards)
    return _within(with_an_eye(cards.card_picture(artist, card, "front", faces)), 52 if face is None else 32)


def _state(artist: Artist, focus: Focus, position: Position) -> Iterator[Picture]:
    """Sheets, heaps, secrets and shown values. Of a sheet, only the rows that matter are drawn."""
    variables, words = artist.parts.variables, artist.wording
    on_a_sheet: Sequence[int] = ()
    for sheet in score_sheets(artist.parts):
        cells = [sheet.first.cell(slot) for index, slot in focus.state if index in sheet.variables]
        holders = sorted({holder for holder, _ in cells})[:_MOST_HOLDERS]
        keys = sorted({key for _, key in cells})[:_MOST_KEYS]
        for group in [[holder] for holder in holders] if sheet.grid or sheet.first.secret else [holders]:
            if sheet.grid:
                picture = _within(
                    grid_picture(artist, sheet, group[0], position), _ROOM / 2 - 44 * sheet.first.secret
                )
            elif group:
                picture = _within(table_picture(artist, sheet, group, keys, position), _ROOM - 44)
                on_a_sheet = group if sheet.has_totals else on_a_sheet
            else:
                continue
            yield behind_a_screen(picture, group[0]) if sheet.first.secret else picture
    for index, slot in [cell for cell in focus.state if not variables[cell[0]].each][:_MOST_KEYS]:
        variable, value = variables[index], position.variables[index][slot]
        if variable.tokens:
            yield _tokens(artist, variable.name, variable.holder, slot, value or 0)
            continue
        name = capitalised(words.state_cell(variable, slot, words.label(variable.name)))
        piece, box = variable.type.is_kind and value_picture(artist, variable, value), Box(40, 46, 76, 40)
        body = svg.fitted(piece, box) if piece else svg.words(words.value(variable.type, value), box, 18)
        yield behind_a_screen(Picture(body + svg.words(name, Box(40, 12, 80, 26), 11), 80, 68), slot)
    for shown in shown_in(artist.game, position) if focus.shown else ():
        if (shown.name, shown.owner) in focus.shown and shown.owner not in on_a_sheet:
            yield _shown(artist, shown)


def _shown(artist: Artist, shown: ShownValue) -> Picture:
    name = shown.label if shown.owner is None else f"{artist.wording.player(shown.owner)}: {shown.label}"
    body = svg.words(name, Box(55, 10, 104, 16), 11, colour=svg.readable(seat_colour(shown.owner)))
    return Picture(body + svg.words(shown.text, Box(55, 30, 104, 22), 16), 110, 44)


def _strip(artist: Artist, focus: Focus, position: Position) -> Iterator[Picture]:
    """Pawns stand above their spaces, and dots take the place of spaces that are left out."""
    rise, spaces = _PAWN - 5, artist.parts.spaces
    for previous, number in zip((None, *focus.spaces), focus.spaces, strict=False):
        if previous is not None and previous != spaces[number].behind and spaces[previous].ahead != number:
            dots = "".join(f"M{x} {rise + _SPACE / 2}h0" for x in (3, 9, 15))
            yield Picture(svg.line(dots, svg.FAINT_INK, 3), 18, rise + _SPACE)
        space = space_picture(artist, number, small=True)
        body = svg.placed(space.body, 0, rise, scale=_SPACE / space.width)
        lying = pieces_on(artist, {number: Box(space.width / 2, space.height / 2, SIZE, SIZE)}, position)
        body += svg.placed(lying, 0, rise, scale=_SPACE / space.width) if lying else ""
        here = [pawn for pawn in focus.pawns if position.pawns[pawn] == number]
        step = (_SPACE - _PAWN) / max(1, len(here) - 1)
        for place, pawn in reversed(list(enumerate(here))):
            left = place * step if len(here) > 1 else step / 2
            body += svg.placed(artist.pawn(pawn).body, left, 0, scale=_PAWN / 100)
        yield Picture(body, _SPACE, rise + _SPACE)


def _pile(artist: Artist, index: int, position: Position) -> Picture:
    pile, held = artist.parts.piles[index], position.piles[index]
    sets = artist.parts.card_sets
    held_sets = [sets[artist.parts.cards[card].set_name] for card in held] or list(sets.values())
    are_dice = all(found.faces for found in held_sets)
    spread = are_dice or pile.sight == "owner" or (pile.sight == "up" and pile.holder == PLAYER)
    scale = _HAND_SCALE if spread else _CARD_SCALE
    wide, high = (_DIE, _DIE) if are_dice else (cards.WIDTH * scale, cards.HEIGHT * scale)
    # Dice lie as they are told, from the top down.
    shown = held[-_MOST_FANNED:][:: -1 if are_dice else 1] if spread else held[-1:]
    step = min(wide, (_WIDTH - 2 * _MARGIN - 12 - wide) / max(1, len(shown) - 1))
    fan = wide + step * max(0, len(shown) - 1)
    width = max(110, fan + 12)
    body = ""
    for place, card in enumerate(shown):
        face = card_as_it_lies(artist, card, pile.sight, position)
        body += svg.fitted(face, Box((width - fan + wide) / 2 + place * step, high / 2, wide, high))
    if not held:
        outline = Box(width / 2, high / 2, wide - 2, high - 2)
        body = svg.panel(outline, "none", radius=6, stroke=svg.FAINT_INK, stroke_dasharray="4 4")
    colour = svg.readable(seat_colour(pile.owner)) if pile.holder == PLAYER else svg.INK
    name = capitalised(
        artist.wording.pile(index).removeprefix("the ").replace(f"cards {OUT_OF_THE_GAME}", OUT_OF_THE_GAME)
    )
    body += svg.words(name, Box(width / 2, high + 11, width - 4, 17), 13, colour=colour)
    size = counted(len(held), *(("die", "dice") if are_dice else ("card",))) if held else "empty"
    body += svg.words(size, Box(width / 2, high + 26, width, 14), 12, colour=svg.FAINT_INK)
    return Picture(body, width, high + 34)


def _lettered(artist: Artist, card: int, sides: int, letter: str) -> Picture:
    two_sided = cards.has_back(artist.parts.card_sets[artist.parts.cards[card].set_name])
    shown = [side for side, bit in SIDES.items() if sides & bit and (two_sided or side == "front")]
    wide, high = cards.WIDTH * _CARD_SCALE, cards.HEIGHT * _CARD_SCALE
    width = wide * len(shown) + 18
    body = "".join(
        svg.placed(cards.card_picture(artist, card, side).body, 9 + place * wide, 0, scale=_CARD_SCALE)
        for place, side in enumerate(shown)
    )
    return Picture(
        body + svg.words(f"Card {letter}", Box(width / 2, high + 11, width, 17), 13), width, high + 22
    )


def _tokens(artist: Artist, name: str, holder: Type, owner: int, count: int) -> Picture:
    body = svg.placed(artist.token(name).body, 6, 4, scale=0.3)
    colour = svg.readable(seat_colour(owner if holder == PLAYER else None))
    body += svg.words(
        capitalised(holder_name(artist.wording, holder, owner)), Box(73, 11, 68, 13), 11, colour=colour
    )
    body += svg.words(artist.wording.tokens(name, count), Box(73, 26, 68, 16), 14)
    return Picture(body, 110, 38)


def holder_name(words: Wording, holder: Type, owner: int) -> str:
    return ("the " if holder.is_kind else "") + words.value(holder, owner)
