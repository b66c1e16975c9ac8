"""A game's board, pieces and cards as pictures, and a moment of play as what lies where.

The page's `tabletop.js` puts the two together.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial, reduce
from hashlib import sha256
from itertools import takewhile
from operator import and_

from attrs import asdict

from rulekit.engine.card_visibility import BACK, BOTH, FRONT
from rulekit.engine.machine import Machine
from rulekit.engine.story.wording import OUT_OF_THE_GAME, capitalised, listed
from rulekit.engine.views import ValueView, View, history_of, view_of
from rulekit.model.components import Track
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, PILE, PLAYER, SPACE, Type
from rulekit.pictures.board import MOST_SPACES_DRAWN, board_picture
from rulekit.pictures.cards import card_picture, plain_back
from rulekit.pictures.layout import boards_of
from rulekit.pictures.pieces import room_in, value_picture
from rulekit.pictures.routes import pawns_starting, spaces_of
from rulekit.pictures.score_sheets import score_sheets, totals_of
from rulekit.pictures.spaces import SIZE, described
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Artist, seat_colour
from rulekit.workbench.query import Json

_MOST_CARDS_SPREAD, _MOST_CARDS_FANNED, _MOST_BACKS, _MOST_ROLLS = 120, 4, 13, 8
_MOST_BLANK_ROWS = 24


def picture_json(picture: Picture) -> Json:
    return {"svg": picture.document(), "width": picture.width, "height": picture.height, "alt": picture.alt}


def boards_json(artist: Artist, changed: Collection[int] = ()) -> list[Json]:
    """Spaces are placed by their centres, in the picture's units. A board too large to draw is left out."""

    def places(number: int, box: Box) -> list[Box]:
        """A yard has one for each pawn that begins there."""
        pawns = pawns_starting(artist.parts, number) if box.height > SIZE else 0
        return room_in(box).tiles(pawns) if pawns else []

    def board_json(board: Sequence[Track]) -> Json:
        picture = board_picture(artist, board, changed=changed)
        spaces = [
            {
                "number": number,
                "label": f"Space {number}: {described(artist, artist.parts.spaces[number])}",
                **asdict(box),
                "places": [asdict(place) for place in places(number, box)],
            }
            for number, box in sorted(picture.spaces.items())
        ]
        return {**picture_json(picture), "spaces": spaces}

    boards = boards_of(artist.parts)
    return [board_json(b) for b in boards if _is_drawn(b)]


class Tabletop:
    """`cards` gathers the picture of each card, die and piece that a scene has shown, and of no other."""

    def __init__(self, game: Game) -> None:
        self.artist = Artist(game)
        self.cards: dict[str, Json] = {}
        self._keys: dict[Hashable, str] = {}
        boards = (board for board in boards_of(game.parts) if _is_drawn(board))
        self._drawn = {number for board in boards for number in spaces_of(game.parts, board)}

    def art(self) -> Json:
        """What is the same in every scene. It tells nothing of any position."""
        artist, parts = self.artist, self.artist.parts
        return {
            "boards": boards_json(artist),
            "pawns": [picture_json(artist.pawn(index)) for index in range(len(parts.pawns))],
            "tokens": {name: picture_json(artist.token(name)) for name in parts.tokens},
        }

    def scene(
        self,
        machine: Machine,
        seats: Sequence[int],
        *,
        open_hands: bool = False,
        spread: Collection[int] = (),
    ) -> Json:
        """What all of `seats` may see, or with `open_hands` what any may. A pile's top card is first.

        Of the piles in `spread`, every card is laid out.
        """
        view, words, parts = view_of(machine, seats), machine.wording, machine.game.parts
        turned_up, piles = _turned_up(machine, seats), []
        lying: dict[int, list[Json]] = defaultdict(list)
        for pile in view.piles:
            declared = parts.piles[pile.index]
            cards = self._showing(machine, seats, pile.index, open_hands, spread=pile.index in spread)
            if pile.index in turned_up:
                cards = [self.card(machine, card, BOTH) for card in machine.state.piles[pile.index][::-1]]
            if declared.holder == SPACE and declared.owner in self._drawn and pile.index not in spread:
                lying[declared.owner] += [{"key": key, "count": pile.size} for key in cards[:1]]
                continue
            top = machine.state.piles[pile.index][-1:]
            are_dice = any(words.faces[card] is not None for card in top)
            about = {
                "index": pile.index,
                "label": capitalised(pile.label.replace(f"the {OUT_OF_THE_GAME}", OUT_OF_THE_GAME)),
                "owner": pile.owner,
                "size": pile.size,
            }
            piles.append({**about, "cards": cards, "are_dice": are_dice, "is_spread": pile.index in spread})
        values = []
        for value in view.values:
            state, owner = value.held.variable, value.held.owner
            if state.holder == SPACE and not state.each and owner in self._drawn and state.type != CARD:
                lying[owner] += [{"key": key, "count": 1} for key in self._piece(value)]
            elif not state.each:
                values.append({"label": capitalised(value.label), "owner": value.owner, "value": value.value})
        sheets = _sheets(machine, view)
        on_a_sheet = any(sheet["totals"] for sheet in sheets)
        values += [
            {"label": shown.label, "owner": shown.owner, "value": shown.text}
            for shown in view.shown
            if not shown.is_repeat and (shown.owner is None or not on_a_sheet)
        ]
        players = [
            {
                "name": words.player(seat),
                "colour": seat_colour(seat),
                "tokens": [[name, words.tokens(name, counts[seat])] for name, counts in view.tokens],
                "missing_turn": view.missing_turn[seat],
                "sitting_out": view.sitting_out[seat],
                "finished": seat in view.finished,
            }
            for seat in machine.seats
        ]
        return {
            "current": machine.state.current if machine.state.turn else None,
            "players": players,
            "pawns": view.pawns,
            "piles": piles,
            "lying": [[space, things] for space, things in lying.items() if things],
            "rolled": self._rolled(machine, seats),
            "box": [[name, words.tokens(name, counts[-1])] for name, counts in view.tokens],
            "values": values,
            "sheets": sheets,
        }

    def pictures_in(self, scenes: Iterable[Json]) -> dict[str, Json]:
        """The part of `cards` that these scenes show."""

        def keys(scene: Json) -> Iterator[str]:
            yield from (key for pile in scene["piles"] for key in pile["cards"])
            yield from (thing["key"] for _, things in scene["lying"] for thing in things)
            yield from scene["rolled"]

        return {key: self.cards[key] for key in sorted({key for scene in scenes for key in keys(scene)})}

    def card(self, machine: Machine, card: int, sides: int) -> str:
        """The key in `cards` of what shows of a card. Equal sides have one key."""
        parts, faces = self.artist.parts, machine.wording.faces

        def draw() -> Picture:
            if sides & (FRONT | BACK):
                return card_picture(self.artist, card, "front" if sides & FRONT else "back", faces)
            # Which set a hidden card is of is hidden too, though a die cannot pass for a card.
            is_die = faces[card] is not None
            return plain_back(
                self.artist, next(s for s in parts.card_sets.values() if bool(s.faces) == is_die)
            )

        return self._key((card, sides, faces[card]), draw)

    def _key(self, thing: Hashable, draw: Callable[[], Picture | None]) -> str:
        if thing not in self._keys:
            picture = draw()
            key = self._keys[thing] = sha256(repr(picture).encode()).hexdigest()[:12] if picture else ""
            if picture:
                self.cards[key] = picture_json(picture)
        return self._keys[thing]

    def _piece(self, value: ValueView) -> list[str]:
        state = value.held.variable
        thing = "piece", state.name, value.number
        return (
            [key]
            if (key := self._key(thing, lambda: value_picture(self.artist, state, value.number)))
            else []
        )

    def _rolled(self, machine: Machine, seats: Sequence[int]) -> list[str]:
        """The dice of the latest throw. Those in piles show where they lie."""
        dice, keys = machine.game.parts.dice, list[str]()
        for step in reversed(machine.steps) if dice else ():
            if not history_of(machine.game, [step], seats):
                continue
            if step.event[:1] == ("roll",) and (die := dice.get(step.event[1])):
                face = next(f for f in die.faces if machine.wording.key(die.type, f) == step.event[2])
                keys.insert(0, self._key(step.event, partial(self.artist.die_face, die.name, face)))
            elif keys:
                break
        return keys[-_MOST_ROLLS:]

    def _showing(
        self, machine: Machine, seats: Sequence[int], pile: int, open_hands: bool, *, spread: bool
    ) -> list[str]:
        """Hands and dice are laid out. A shared open pile shows a few cards, and any other its top one."""

        def sides(*, on_top: bool) -> int:
            seen = [machine.sight.sides_at(pile, seat, on_top=on_top) for seat in seats]
            return max(seen) if open_hands else reduce(and_, seen)

        lying, declared = machine.state.piles[pile], machine.game.parts.piles[pile]
        top, rest = sides(on_top=True), sides(on_top=False)
        if spread or (rest and declared.holder == PLAYER):
            most = _MOST_CARDS_SPREAD
        elif declared.sight == "owner" or (lying and machine.wording.faces[lying[-1]] is not None):
            most = _MOST_BACKS
        else:
            most = _MOST_CARDS_FANNED if rest else 1
        return [
            self.card(machine, card, rest if depth else top) for depth, card in enumerate(lying[::-1][:most])
        ]


def _is_drawn(board: Sequence[Track]) -> bool:
    return sum(len(track.spaces) for track in board) <= MOST_SPACES_DRAWN


def _turned_up(machine: Machine, seats: Sequence[int]) -> set[int]:
    """The piles whose one card, or whose dice, all of `seats` were shown in this turn as they now lie."""
    laid, found = set[str](), set[int]()
    for step in takewhile(lambda step: step.turn == machine.state.turn, reversed(machine.steps)):
        if step.kind in ("draw", "cards", "roll"):
            laid.update(step.event[1:2] if step.kind != "roll" else [""])
        elif step.event[:1] == ("sees",) and {str(seat + 1) for seat in seats} <= {*step.event[1].split()}:
            card = step.cards[0][0]
            pile = machine.state.where[card]
            is_there = machine.wording.key(PILE, pile) == step.event[2] and step.event[2] not in laid
            are_dice = machine.wording.faces[card] is not None
            is_whole = {shown for shown, _ in step.cards} >= set(machine.state.piles[pile])
            if is_there and is_whole and ("" not in laid if are_dice else len(step.cards) == 1):
                found.add(pile)
    return found


def _totals(machine: Machine, view: View) -> list[Json]:
    cells = {(shown.name, shown.owner): shown.text for shown in view.shown}
    return [
        {"label": shown.label, "cells": [cells.get((shown.name, seat), "") for seat in machine.seats]}
        for shown in totals_of(machine.game)
    ]


def _sheets(machine: Machine, view: View) -> list[Json]:
    """State `for each` of a type, as one table with a column for each holder.

    The players' shown values stand under the sheet that the rulebook has them on.
    """
    words = machine.wording
    grouped: dict[tuple[Type, Type], list[ValueView]] = defaultdict(list)
    for value in view.values:
        if each := value.held.variable.each:
            grouped[value.held.variable.holder, each].append(value)

    def cell(values: Sequence[ValueView]) -> list[str]:
        """A yes that stands beside a number only says that the number counts, even if it is 0."""
        if all(v.number == v.held.variable.initial and v.held.variable.type != CARD for v in values):
            return []
        others = [v.value for v in values if isinstance(v.value, str)]
        if len(values) <= 2 and len(others) == 1:
            return others
        if len(values) == 1:
            return ["yes" if values[0].value else "no"]
        named = ((words.label(v.held.variable.name), v.value) for v in values if v.value is not False)
        return [name if value is True else f"{name} {value}" for name, value in named]

    sheets = []
    totalled = next((sheet.first for sheet in score_sheets(machine.game.parts) if sheet.has_totals), None)
    for (holder, each), values in grouped.items():
        cells: dict[tuple[int, int], list[ValueView]] = defaultdict(list)
        for value in values:
            cells[value.held.key, value.held.owner].append(value)
        keys, owners = (list(dict.fromkeys(place[at] for place in cells)) for at in (0, 1))
        rows = [
            {
                "thing": f"{each.name} {key}" if each in (SPACE, PLAYER) else f"key {each.name} {key}",
                "label": capitalised(words.value(each, key)),
                "cells": [", ".join(cell(cells[key, owner])) for owner in owners],
            }
            for key in keys
        ]
        names = list(dict.fromkeys(words.label(value.held.variable.name) for value in values))
        has_totals = owners == [*machine.seats] and any(v.held.variable is totalled for v in values)
        sheets.append(
            {
                "title": capitalised(listed(names)),
                "columns": ["" if holder == GAME else capitalised(words.value(holder, o)) for o in owners],
                "rows": [row for row in rows if len(rows) <= _MOST_BLANK_ROWS or any(row["cells"])],
                "totals": _totals(machine, view) if has_totals else [],
            }
        )
    return sheets
