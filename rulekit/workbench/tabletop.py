"""A game's board, pieces and cards as pictures, and a moment of play as what lies where.

The page's `tabletop.js` puts the two together.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from hashlib import sha256
from operator import and_

from rulekit.engine.machine import Machine
from rulekit.engine.sight import BACK, FRONT
from rulekit.engine.story.wording import capitalised
from rulekit.engine.views import view_of
from rulekit.model.components import Track
from rulekit.model.game import Game
from rulekit.rulebook.pictures.board import MOST_SPACES_DRAWN, board_picture
from rulekit.rulebook.pictures.cards import card_picture, plain_back
from rulekit.rulebook.pictures.layout import boards_of
from rulekit.rulebook.pictures.spaces import described
from rulekit.rulebook.pictures.svg import Picture
from rulekit.rulebook.pictures.symbols import Artist, seat_colour
from rulekit.workbench.query import Json

_MOST_CARDS_SPREAD = 60


def picture_json(picture: Picture) -> Json:
    return {"svg": picture.document(), "width": picture.width, "height": picture.height, "alt": picture.alt}


def boards_json(artist: Artist, changed: Collection[int] = ()) -> list[Json]:
    """Spaces are placed by their centres, in the picture's units. A board too large to draw is left out."""

    def board_json(board: Sequence[Track]) -> Json:
        picture = board_picture(artist, board, changed=changed)
        spaces = [
            {
                "number": number,
                "label": f"Space {number}: {described(artist, artist.parts.spaces[number])}",
                **{"x": box.x, "y": box.y, "width": box.width, "height": box.height},
            }
            for number, box in sorted(picture.spaces.items())
        ]
        return {**picture_json(picture), "spaces": spaces}

    boards = boards_of(artist.parts)
    return [board_json(b) for b in boards if sum(len(track.spaces) for track in b) <= MOST_SPACES_DRAWN]


class Tabletop:
    """`cards` gathers the picture of each side that a scene has shown, and of no other."""

    def __init__(self, game: Game) -> None:
        self.artist = Artist(game)
        self.cards: dict[str, Json] = {}
        self._keys: dict[tuple[int, int], str] = {}

    def art(self) -> Json:
        """What is the same in every scene. It tells nothing of any position."""
        artist, parts = self.artist, self.artist.parts
        return {
            "boards": boards_json(artist),
            "pawns": [picture_json(artist.pawn(index)) for index in range(len(parts.pawns))],
            "tokens": {name: picture_json(artist.token(name)) for name in parts.tokens},
        }

    def scene(self, machine: Machine, seats: Sequence[int], *, open_hands: bool = False) -> Json:
        """What all of `seats` may see, or with `open_hands` what any may. A pile's top card is first."""
        view, words = view_of(machine, seats), machine.wording
        piles = [
            {
                "index": pile.index,
                "label": capitalised(pile.label),
                "owner": pile.owner,
                "size": pile.size,
                "cards": self._showing(machine, seats, pile.index, open_hands),
            }
            for pile in view.piles
        ]
        players = [
            {
                "name": words.player(seat),
                "colour": seat_colour(seat),
                "tokens": [[name, words.tokens(name, counts[seat])] for name, counts in view.tokens],
                "missing_turn": view.missing_turn[seat],
                "finished": seat in view.finished,
            }
            for seat in machine.seats
        ]
        return {
            "current": machine.state.current if machine.state.turn else None,
            "players": players,
            "pawns": view.pawns,
            "piles": piles,
            "box": [[name, words.tokens(name, counts[-1])] for name, counts in view.tokens],
            "values": [
                {"label": capitalised(v.label), "owner": v.owner, "value": v.value} for v in view.values
            ],
        }

    def card(self, card: int, sides: int) -> str:
        """The key in `cards` of what shows of a card. Equal sides have one key."""
        if (card, sides) not in self._keys:
            parts = self.artist.parts
            if sides & (FRONT | BACK):
                picture = card_picture(self.artist, card, "front" if sides & FRONT else "back")
            else:
                # Which set a hidden card is of is hidden too.
                picture = plain_back(self.artist, next(iter(parts.card_sets.values())))
            key = self._keys[card, sides] = sha256(repr(picture).encode()).hexdigest()[:12]
            self.cards[key] = picture_json(picture)
        return self._keys[card, sides]

    def _showing(self, machine: Machine, seats: Sequence[int], pile: int, open_hands: bool) -> list[str]:
        """A player's open pile is spread out. Of any other, the top card stands for all."""

        def sides(*, on_top: bool) -> int:
            seen = [machine.sight.sides_at(pile, seat, on_top=on_top) for seat in seats]
            return max(seen) if open_hands else reduce(and_, seen)

        lying = machine.state.piles[pile]
        shown = lying[::-1][:_MOST_CARDS_SPREAD] if sides(on_top=False) else lying[-1:]
        if machine.game.parts.piles[pile].holder.name == "game":
            shown = shown[:1]
        return [self.card(card, sides(on_top=not depth)) for depth, card in enumerate(shown)]
