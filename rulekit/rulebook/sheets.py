"""Lays out the print-and-play set, on sheets that fit both A4 and Letter."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import frozen

from rulekit.model.components import Components
from rulekit.model.types import SPACE
from rulekit.pictures.cards import card_picture, has_back
from rulekit.pictures.spaces import SIZE
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import card_sets, markers

MOST_CARDS_PRINTED = 1_000
MOST_TOKENS_PRINTED = 200
MOST_MARKERS_PRINTED = 400
_ACROSS, _DOWN = 3, 3
_PIECES_A_SHEET = 88
# In millimetres, as in sheets.css.
_BOARD_WIDTH, _BOARD_HEIGHT, _PIECE, _LARGEST_SPACE, _SMALLEST_CARD = 188, 222, 22, 40, 30
# A pawn, as it is cut out, leaves the edge of its space in sight.
_PAWN_TO_SPACE = 0.85


@frozen
class Sheet:
    """None is an empty place. The first `pawns` of the pictures are sized to stand on a space."""

    title: str
    pictures: Sequence[Picture | None]
    pawns: int = 0


def card_sheets(theme: Theme, *, two_sided: bool) -> Iterator[Sheet]:
    """A sheet of backs follows its fronts, mirrored, so that printing on both sides pairs them."""
    chosen = [cards for cards in card_sets(theme.parts) if has_back(cards) == two_sided]
    cards = [card for found in chosen for card in found.cards][:MOST_CARDS_PRINTED]
    for start in range(0, len(cards), _ACROSS * _DOWN):
        batch = cards[start : start + _ACROSS * _DOWN]
        title = f"Cards {start + 1} to {start + len(batch)}"
        yield Sheet(
            f"{title}, fronts" if two_sided else title, [card_picture(theme, n, "front") for n in batch]
        )
        if two_sided:
            backs = [*(card_picture(theme, n, "back") for n in batch), *[None] * (-len(batch) % _ACROSS)]
            rows = (backs[first : first + _ACROSS] for first in range(0, len(backs), _ACROSS))
            yield Sheet(f"{title}, backs", [back for row in rows for back in reversed(row)])


def piece_sheets(theme: Theme) -> Iterator[Sheet]:
    pieces = [
        theme.pawn(n) for n, pawn in enumerate(theme.parts.pawns) if not theme.parts.is_bookkeeping(pawn.name)
    ]
    for _, sorts in markers(theme):
        copies = min(len(theme.parts.spaces), max(1, MOST_MARKERS_PRINTED // len(sorts)))
        pieces += [piece for piece in sorts[:MOST_MARKERS_PRINTED] for _ in range(copies)]
    on_spaces = len(pieces)
    for name, tokens in theme.parts.tokens.items():
        pieces += [theme.token(name)] * min(tokens.count, MOST_TOKENS_PRINTED)
    for start in range(0, len(pieces), _PIECES_A_SHEET):
        yield Sheet("Pieces", pieces[start : start + _PIECES_A_SHEET], max(0, on_spaces - start))


def board_width(board: Picture) -> float:
    """In millimetres."""
    return round(board.width * _scale(board), 1)


def pawn_width(boards: Iterable[Picture]) -> float:
    """In millimetres: a pawn fits the spaces of every board."""
    return round(min([_PIECE, *(_PAWN_TO_SPACE * SIZE * _scale(board) for board in boards)]), 1)


def card_height(parts: Components, boards: Iterable[Picture]) -> float | None:
    """In millimetres, if cards lie on spaces and so must fit them."""
    heights = [max(_SMALLEST_CARD, round(SIZE * _scale(board), 1)) for board in boards]
    return min(heights) if heights and any(pile.holder == SPACE for pile in parts.piles) else None


def sheet_width(sheet: Picture) -> float:
    """In millimetres, for a score sheet. Its rows are large enough to write in, if the page allows."""
    return round(sheet.width * min(_BOARD_WIDTH / sheet.width, _BOARD_HEIGHT / sheet.height, 0.38), 1)


def _scale(board: Picture) -> float:
    return min(_BOARD_WIDTH / board.width, _BOARD_HEIGHT / board.height, _LARGEST_SPACE / SIZE)
