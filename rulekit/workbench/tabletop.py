"""A game's board, pieces and cards as pictures, and a view as what lies where.

The page's `tabletop.js` puts the two together.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256

from attrs import asdict, evolve

from rulekit.model import logic
from rulekit.model.components import Track
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, PLAYER, SPACE
from rulekit.pictures.board import MOST_SPACES_DRAWN, board_picture
from rulekit.pictures.cards import card_in_view
from rulekit.pictures.layout import boards_of
from rulekit.pictures.pieces import piece_of, room_in
from rulekit.pictures.routes import pawns_starting, spaces_of
from rulekit.pictures.score_sheets import ScoreSheet, score_sheets
from rulekit.pictures.spaces import SIZE, described
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.view.data import (
    Item,
    PawnView,
    PileView,
    ShownValue,
    Standing,
    TokenView,
    ValueView,
    View,
)
from rulekit.view.facts import caption, pile_notes
from rulekit.view.options import thing_of
from rulekit.view.wording import OUT_OF_THE_GAME, capitalised
from rulekit.workbench.request import Json

_MOST_CARDS_SPREAD, _MOST_BACKS, _MOST_BLANK_ROWS = 120, 13, 24


def picture_json(picture: Picture) -> Json:
    return {"svg": picture.document(), "width": picture.width, "height": picture.height, "alt": picture.alt}


def boards_json(theme: Theme, changed: Collection[int] = ()) -> list[Json]:
    """Spaces are placed by their centres, in the picture's units. A board too large to draw is left out."""

    def places(number: int, box: Box) -> list[Box]:
        """A yard has one for each pawn that begins there."""
        pawns = pawns_starting(theme.parts, number) if box.height > SIZE else 0
        return room_in(box).tiles(pawns) if pawns else []

    def board_json(board: Sequence[Track]) -> Json:
        picture = board_picture(theme, board, changed=changed)
        spaces = [
            {
                "number": number,
                "label": f"Space {number}: {described(theme, theme.parts.spaces[number])}",
                **asdict(box),
                "places": [asdict(place) for place in places(number, box)],
            }
            for number, box in sorted(picture.spaces.items())
        ]
        return {**picture_json(picture), "spaces": spaces}

    boards = boards_of(theme.parts)
    return [board_json(b) for b in boards if _is_drawn(b)]


class Tabletop:
    """`cards` gathers the picture of each card, die and piece that a scene has shown, and of no other."""

    def __init__(self, game: Game, names: Sequence[str] = ()) -> None:
        self.theme = Theme(game, names)
        self.cards: dict[str, Json] = {}
        self._keys: dict[Hashable, str] = {}
        self._stocks = _stocks(game)
        boards = (board for board in boards_of(game.parts) if _is_drawn(board))
        self._drawn = {number for board in boards for number in spaces_of(game.parts, board)}

    def art(self) -> Json:
        """What is the same in every scene. It tells nothing of any position."""
        theme, parts = self.theme, self.theme.parts
        return {
            "boards": boards_json(theme),
            "pawns": [picture_json(theme.pawn(index)) for index in range(len(parts.pawns))],
            "tokens": {name: picture_json(theme.token(name)) for name in parts.tokens},
        }

    def scene(self, view: View) -> Json:
        """A pile's top card is first."""
        words, piles, values = self.theme.wording, [], []
        lying: dict[int, list[Json]] = defaultdict(list)
        sheets = [_sheet(self.theme, s, view) for s in score_sheets(self.theme.parts) if s.cells(view)]
        on_a_sheet = any(sheet["totals"] for sheet in sheets)
        for item in view.items:
            label = capitalised(caption(words, item).replace(f"the {OUT_OF_THE_GAME}", OUT_OF_THE_GAME))
            about = {"label": label, "owner": item.seat, "is_central": item.name in view.central}
            if self._lies_on_board(item):
                piece = self._key(item, partial(piece_of, self.theme, item))
                count = len(item.cards) if isinstance(item, PileView) else 1
                lying[item.owner] += [{"key": piece, "count": count}] * bool(piece)
            elif isinstance(item, PileView):
                piles.append({"index": item.index, **about, **self._cards(item)})
            elif isinstance(item, ValueView) and not item.variable.each:
                values.append({**about, "value": item.value})
            elif isinstance(item, PawnView) and item.space not in self._drawn:
                values.append({**about, "value": f"on {words.space(item.space)}"})
            elif isinstance(item, Standing):
                values.append({**about, "label": capitalised(item.label), "value": True})
            elif (
                isinstance(item, ShownValue) and not item.is_repeat and (item.seat is None or not on_a_sheet)
            ):
                values.append({**about, "label": item.label, "value": item.text})

        def tokens(seat: int | None) -> list[list[str]]:
            return [[found.name, found.label] for found in view.all(TokenView) if found.seat == seat]

        return {
            "current": view.current,
            "players": [
                {"name": words.player(seat), "colour": seat_colour(seat), "tokens": tokens(seat)}
                for seat in range(view.players)
            ],
            "pawns": [(pawn.index, pawn.space) for pawn in view.all(PawnView)],
            "piles": piles,
            "lying": [[space, things] for space, things in lying.items() if things],
            "rolled": [self._key(die, partial(self.theme.die_face, *die)) for die in view.rolled],
            "box": tokens(None),
            "values": values,
            "sheets": sheets,
        }

    def _lies_on_board(self, item: Item) -> bool:
        if item.holder != SPACE or item.owner not in self._drawn:
            return False
        if isinstance(item, ValueView):
            return item.is_on_space and item.variable.type != CARD
        return isinstance(item, PileView) and not item.is_offered

    def _cards(self, pile: PileView) -> Json:
        cards = pile.laid_out[: _MOST_CARDS_SPREAD if pile.open_cards or pile.is_offered else _MOST_BACKS]
        if pile.index in self._stocks and not pile.is_offered:
            cards = tuple(evolve(card, like=None) for card in cards)
        return {
            "size": len(pile.cards),
            "cards": [self._key(card, partial(card_in_view, self.theme, card)) for card in cards],
            "are_dice": any(card.is_die for card in cards),
            "is_spread": pile.is_offered,
            "is_blank": not any(card.sides for card in cards),
            "is_public": pile.is_public,
            "is_sorted": pile.is_sorted,
            "notes": [
                capitalised(note)
                for note in pile_notes(pile, len(cards) if pile.is_hand or pile.is_offered else 1)
            ],
        }

    def pictures_in(self, scenes: Iterable[Json]) -> dict[str, Json]:
        """The part of `cards` that these scenes show."""

        def keys(scene: Json) -> Iterator[str]:
            yield from (key for pile in scene["piles"] for key in pile["cards"])
            yield from (thing["key"] for _, things in scene["lying"] for thing in things)
            yield from scene["rolled"]

        return {key: self.cards[key] for key in sorted({key for scene in scenes for key in keys(scene)})}

    def _key(self, thing: Hashable, draw: Callable[[], Picture | None]) -> str:
        if thing not in self._keys:
            picture = draw()
            key = self._keys[thing] = sha256(repr(picture).encode()).hexdigest()[:12] if picture else ""
            if picture:
                self.cards[key] = picture_json(picture)
        return self._keys[thing]


def _stocks(game: Game) -> set[int]:
    """Decks that get a plain back, as their own would be taken for one that a player has before them.

    That loses nothing where no rule reads the top card, and players choose only in races.
    """
    found, piles = [*game.statements()], game.parts.piles
    races, choices = (sum(isinstance(one, sort) for one in found) for sort in (logic.RaceFor, logic.Choose))
    if choices > races or not any(pile.sight == "back" and pile.holder == PLAYER for pile in piles):
        return set()
    tops = (logic.argument_of(logic.Builtin.TOP, part) for part in game.with_defines(game.expressions()))
    read = {top.value for top in tops if isinstance(top, logic.Literal)}
    return {at for at, pile in enumerate(piles) if (pile.sight, pile.holder) == ("back", GAME)} - read


def _is_drawn(board: Sequence[Track]) -> bool:
    return sum(len(track.spaces) for track in board) <= MOST_SPACES_DRAWN


def _sheet(theme: Theme, sheet: ScoreSheet, view: View) -> Json:
    """A table with a row for each key, and a column for each holder whose cells are in view."""
    words, holder, each = theme.wording, sheet.first.holder, sheet.first.each
    assert each
    cells = sheet.cells(view)
    keys, owners = (list(dict.fromkeys(place[at] for place in cells)) for at in (0, 1))
    rows = [
        {
            "thing": thing_of(each, key),
            "label": capitalised(words.value(each, key)),
            "cells": [_cell(cells[key, owner]) for owner in owners],
        }
        for key in keys
    ]
    totals = sheet.totals(theme.game, owners, view)
    return {
        "title": sheet.title(theme),
        "columns": ["" if holder == GAME else capitalised(words.value(holder, owner)) for owner in owners],
        "rows": [row for row in rows if len(rows) <= _MOST_BLANK_ROWS or any(row["cells"])],
        "totals": [{"label": label, "cells": texts} for label, texts in totals],
    }


def _cell(values: Sequence[ValueView]) -> str:
    """A yes that stands beside a number only says that the number counts, even if it is 0."""
    if all(value.is_idle and value.text in ("0", "no", "none") for value in values):
        return ""
    others = [value for value in values if isinstance(value.value, str)]
    if len(values) == 1 or (len(values), len(others)) == (2, 1):
        return (others or values)[0].text
    return ", ".join(v.label + f" {v.text}" * (v in others) for v in values if v.value is not False)
