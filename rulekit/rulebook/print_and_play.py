"""Lays out the print-and-play set, on sheets that fit both A4 and Letter."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf

from attrs import frozen

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.base.errors import LoadError
from rulekit.model.types import SPACE
from rulekit.pictures import svg
from rulekit.pictures.cards import WIDTH, both_sides, card_picture, has_back, has_words
from rulekit.pictures.spaces import SIZE
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import card_markers, card_sets, faces_of, markers

MOST_CARDS_PRINTED = 1_000
MOST_TOKENS_PRINTED = 200
MOST_MARKERS_PRINTED = 400
# The width of a card in millimetres, and how many go across and down a sheet.
_CARD_SIZES = {54: 3, 82: 2}
_SMALLEST_TYPE = 2.1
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


def card_width(theme: Theme) -> int:
    """In millimetres: the least at which every card can be read. Refuses a card that no size holds."""
    smallest, cut = inf, []
    for cards in card_sets(theme.parts):
        for card in islice(faces_of(theme, cards), MOST_CARDS_PRINTED):
            body = both_sides(theme, card).body
            smallest = min(smallest, svg.smallest_type(body))
            if texts := svg.cut_texts(body):
                title = f"The card {theme.wording.card(card)[:60]} has more text than fits the largest card."
                hint = f'Shorten "{texts[0][:40]}…", and put the rest in the sentence of a rule.'
                cut.append(Diagnostic(Code.PAST_A_LIMIT, title, cards.span, hint))
    if cut:
        raise LoadError(cut)
    return next((mm for mm in _CARD_SIZES if smallest * mm / WIDTH >= _SMALLEST_TYPE), max(_CARD_SIZES))


def card_sheets(theme: Theme, width: int, *, two_sided: bool) -> Iterator[Sheet]:
    """A sheet of backs follows its fronts, mirrored, so that printing on both sides pairs them."""
    chosen, across = (
        [found for found in card_sets(theme.parts) if has_back(found) == two_sided],
        _CARD_SIZES[width],
    )
    cards = [card for found in chosen for card in found.cards][:MOST_CARDS_PRINTED]
    for start in range(0, len(cards), across**2):
        batch = cards[start : start + across**2]
        title = f"Cards {start + 1} to {start + len(batch)}"
        yield Sheet(
            f"{title}, fronts" if two_sided else title, [card_picture(theme, n, "front") for n in batch]
        )
        if two_sided:
            backs = [*(card_picture(theme, n, "back") for n in batch), *[None] * (-len(batch) % across)]
            rows = (backs[first : first + across] for first in range(0, len(backs), across))
            yield Sheet(f"{title}, backs", [back for row in rows for back in reversed(row)])


def piece_sheets(theme: Theme) -> Iterator[Sheet]:
    pieces = [
        theme.pawn(n) for n, pawn in enumerate(theme.parts.pawns) if not theme.parts.is_bookkeeping(pawn.name)
    ]
    for variable, sorts in markers(theme):
        wanted = theme.parts.look(variable.name).pieces or len(theme.parts.spaces)
        copies = min(wanted, max(1, MOST_MARKERS_PRINTED // len(sorts)))
        pieces += [piece for piece in sorts[:MOST_MARKERS_PRINTED] for _ in range(copies)]
    on_spaces = len(pieces)
    for variable, marker in card_markers(theme):
        wanted = theme.parts.look(variable.name).pieces or len(theme.parts.cards)
        pieces += [marker] * min(wanted, MOST_MARKERS_PRINTED)
    for name, tokens in theme.parts.tokens.items():
        pieces += [theme.token(name)] * min(tokens.count, MOST_TOKENS_PRINTED)
    for start in range(0, len(pieces), _PIECES_A_SHEET):
        pawns = min(max(0, on_spaces - start), _PIECES_A_SHEET)
        yield Sheet("Pieces", pieces[start : start + _PIECES_A_SHEET], pawns)


def board_width(board: Picture) -> float:
    """In millimetres."""
    return round(board.width * _scale(board), 1)


def pawn_width(boards: Iterable[Picture]) -> float:
    """In millimetres: a pawn fits the spaces of every board."""
    return round(min([_PIECE, *(_PAWN_TO_SPACE * SIZE * _scale(board) for board in boards)]), 1)


def card_height(theme: Theme, boards: Iterable[Picture]) -> float | None:
    """In millimetres, if cards lie on spaces and so must fit them. To be read matters more."""
    heights = [max(_SMALLEST_CARD, round(SIZE * _scale(board), 1)) for board in boards]
    are_read = any(has_words(theme, cards) for cards in card_sets(theme.parts))
    lie_on_spaces = heights and any(pile.holder == SPACE for pile in theme.parts.piles)
    return min(heights) if lie_on_spaces and not are_read else None


def sheet_width(sheet: Picture) -> float:
    """In millimetres, for a score sheet. Its rows are large enough to write in, if the page allows."""
    return round(sheet.width * min(_BOARD_WIDTH / sheet.width, _BOARD_HEIGHT / sheet.height, 0.38), 1)


def _scale(board: Picture) -> float:
    return min(_BOARD_WIDTH / board.width, _BOARD_HEIGHT / board.height, _LARGEST_SPACE / SIZE)
