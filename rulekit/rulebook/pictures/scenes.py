"""Draws the part of a position that matters to an example: some spaces with their pawns, and some piles."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from rulekit.engine.sight import SIDES
from rulekit.engine.state import Position
from rulekit.engine.story.wording import OUT_OF_THE_GAME, capitalised, counted
from rulekit.model.types import PLAYER
from rulekit.rulebook.pictures import cards, svg
from rulekit.rulebook.pictures.spaces import space_picture
from rulekit.rulebook.pictures.svg import Box, Picture
from rulekit.rulebook.pictures.symbols import Artist, seat_colour

_WIDTH, _MARGIN = 340, 8
_SPACE, _PAWN = 54, 34
_CARD_SCALE, _HAND_SCALE = 0.74, 0.42
_MOST_FANNED = 12


@frozen
class Focus:
    """Indices of what to draw. `tokens` has a token's index and a seat.

    `cards` are shown apart from the piles, each with the sides to show and a letter.
    """

    spaces: Sequence[int]
    pawns: Sequence[int]
    piles: Sequence[int]
    tokens: Sequence[tuple[int, int]]
    cards: Sequence[tuple[int, int, str]] = ()


def scene_picture(artist: Artist, focus: Focus, position: Position, alt: str) -> Picture:
    strip = list(_rows(list(_strip(artist, focus, position))))
    piles = [_pile(artist, index, position) for index in focus.piles]
    tokens = [_tokens(artist, index, seat, position) for index, seat in focus.tokens]
    apart = [_lettered(artist, *card) for card in focus.cards]
    body, top = "", float(_MARGIN)
    for row in (*strip, *_rows(piles), *_rows(apart), *_rows(tokens)):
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


def _strip(artist: Artist, focus: Focus, position: Position) -> Iterator[Picture]:
    """Pawns stand above their spaces, and dots take the place of spaces that are left out."""
    rise, spaces = _PAWN - 5, artist.parts.spaces
    for previous, number in zip((None, *focus.spaces), focus.spaces, strict=False):
        if previous is not None and previous != spaces[number].behind and spaces[previous].ahead != number:
            dots = "".join(f"M{x} {rise + _SPACE / 2}h0" for x in (3, 9, 15))
            yield Picture(svg.line(dots, svg.FAINT_INK, 3), 18, rise + _SPACE)
        space = space_picture(artist, number, small=True)
        body = svg.placed(space.body, 0, rise, scale=_SPACE / space.width)
        here = [pawn for pawn in focus.pawns if position.pawns[pawn] == number]
        step = (_SPACE - _PAWN) / max(1, len(here) - 1)
        for place, pawn in reversed(list(enumerate(here))):
            left = place * step if len(here) > 1 else step / 2
            body += svg.placed(artist.pawn(pawn).body, left, 0, scale=_PAWN / 100)
        yield Picture(body, _SPACE, rise + _SPACE)


def _pile(artist: Artist, index: int, position: Position) -> Picture:
    pile, held = artist.parts.piles[index], position.piles[index]
    spread = pile.sight == "owner" or (pile.sight == "up" and pile.holder == PLAYER)
    scale = _HAND_SCALE if spread else _CARD_SCALE
    wide, high = cards.WIDTH * scale, cards.HEIGHT * scale
    shown = held[-_MOST_FANNED:] if spread else held[-1:]
    step = min(wide, (_WIDTH - 2 * _MARGIN - 12 - wide) / max(1, len(shown) - 1))
    fan = wide + step * max(0, len(shown) - 1)
    width = max(110, fan + 12)
    body = ""
    for place, card in enumerate(shown):
        settled = not position.unseen[card]
        if pile.sight == "down" or not settled:
            face = cards.plain_back(artist, artist.parts.card_sets[artist.parts.cards[card].set_name])
        else:
            face = cards.card_picture(artist, card, "back" if pile.sight == "back" else "front")
        body += svg.placed(face.body, (width - fan) / 2 + place * step, 0, scale=scale)
    if not held:
        outline = Box(width / 2, high / 2, wide - 2, high - 2)
        body = svg.panel(outline, "none", radius=6, stroke=svg.FAINT_INK, stroke_dasharray="4 4")
    colour = svg.readable(seat_colour(pile.owner)) if pile.holder == PLAYER else svg.INK
    name = capitalised(
        artist.wording.pile(index).removeprefix("the ").replace(f"cards {OUT_OF_THE_GAME}", OUT_OF_THE_GAME)
    )
    body += svg.words(name, Box(width / 2, high + 11, width - 4, 17), 13, colour=colour)
    size = counted(len(held), "card") if held else "empty"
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


def _tokens(artist: Artist, index: int, seat: int, position: Position) -> Picture:
    name = list(artist.parts.tokens)[index]
    body = svg.placed(artist.token(name).body, 6, 4, scale=0.3)
    owner = svg.readable(seat_colour(seat))
    body += svg.words(artist.wording.player(seat), Box(73, 11, 68, 13), 11, colour=owner)
    body += svg.words(artist.wording.tokens(name, position.tokens[index][seat]), Box(73, 26, 68, 16), 14)
    return Picture(body, 110, 38)
