"""What is in the box, and where things can be: the checked parts of a game that are not logic."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from attrs import Factory, define, frozen

from rulekit.base.spans import Span
from rulekit.model.types import CARD, GAME, PAWN, PLAYER, SPACE, Type

Cells = Mapping[str, Any]
# The built-in kind of a game that has rows, with how far each of its values goes across and up.
DIRECTION = "direction"
DIRECTIONS = {
    **{"north": (0, 1), "north_east": (1, 1), "east": (1, 0), "south_east": (1, -1)},
    **{"south": (0, -1), "south_west": (-1, -1), "west": (-1, 0), "north_west": (-1, 1)},
}
# Each row of hexagons lies half a space to the right of the one below.
HEXAGON_DIRECTIONS = {
    **{"north_east": (0, 1), "east": (1, 0), "south_east": (1, -1)},
    **{"south_west": (0, -1), "west": (-1, 0), "north_west": (-1, 1)},
}
# The shapes of a track, by the names of their rules in the grammar.
MAP, HEXAGONS, CHEQUERED = "as_map", "as_hexagons", "chequered"
SIDES_OF_A_GRID = ("bottom", "right", "top", "left")


@frozen
class Setting:
    """`by_seat` has every seat's value, if some seat has one of its own."""

    name: str
    type: Type
    value: int
    sentence: str
    span: Span
    by_seat: tuple[int, ...] = ()


@frozen
class Tokens:
    """If it depends on how many play, `by_players` has each count, and `count` is the highest."""

    name: str
    count: int
    span: Span
    by_players: Mapping[int, int] = {}

    def count_for(self, players: int) -> int:
        return self.by_players.get(players, self.count)


@frozen
class Column:
    """`side` is front or back, and matters only on cards."""

    name: str
    type: Type
    side: str = "front"


@frozen
class Kind:
    """`values` are spelt as in the file; `rows` hold each value's cells."""

    name: str
    values: tuple[str, ...]
    columns: Mapping[str, Column]
    rows: tuple[Cells, ...]
    span: Span
    is_built_in: bool = False


@frozen
class Card:
    """One physical card. `face` is its filled cells as text, and is equal for equal cards."""

    set_name: str
    cells: Cells
    face: str


@frozen
class CardSet:
    """`cards` are indices into the game's cards; they begin in the pile `box`.

    A set of dice has `faces`: for each face of its die, an index into the game's faces.
    """

    name: str
    columns: Mapping[str, Column]
    cards: range
    box: int
    span: Span
    faces: tuple[int, ...] = ()


@frozen
class Face:
    """What a die in a pile can show. `cells` are what rules read through it."""

    die: str
    value: int
    cells: Cells


@frozen
class Space:
    """`ahead` and `behind` are where a step leads if no rule sends it elsewhere.

    A space that is a seat's own has an `owner`, and its `track` is the name of the route that made it.
    """

    number: int
    name: str
    track: str
    cells: Cells
    ahead: int | None
    behind: int | None
    owner: int | None = None


@frozen
class Track:
    """A track, or a path if it `leaves` one.

    A grid's `frame` has its numbers, with those that it is without. A map has `places` and `links`.
    """

    name: str
    spaces: Sequence[int]
    columns: Mapping[str, Column]
    span: Span
    loops: bool = False
    leaves: int | None = None
    joins: int | None = None
    row_length: int = 0
    frame: range = range(0)
    shape: str = ""
    places: Mapping[int, tuple[int, int]] = {}
    links: Mapping[int, tuple[int, ...]] = {}

    @property
    def is_laid_out(self) -> bool:
        """Whether the file says where its spaces lie."""
        return bool(self.row_length) or self.shape == MAP

    @property
    def row_count(self) -> int:
        return len(self.frame) // self.row_length

    @property
    def directions(self) -> Mapping[str, tuple[int, int]]:
        return HEXAGON_DIRECTIONS if self.shape == HEXAGONS else DIRECTIONS if self.row_length else {}

    def beyond(self, space: int, direction: str) -> int | None:
        if direction not in self.directions:
            return None
        (column, row), (across, up) = self.place_of(space), self.directions[direction]
        return self.space_at(column + across, row + up)

    def neighbours(self, space: int) -> tuple[int, ...]:
        """On a grid or a map."""
        if self.shape == MAP:
            return self.links[space]
        ways = (way for way, step in self.directions.items() if self.shape == HEXAGONS or 0 in step)
        return tuple(sorted(found for way in ways if (found := self.beyond(space, way)) is not None))

    @cached_property
    def _present(self) -> frozenset[int]:
        return frozenset(self.spaces)

    def place_of(self, space: int) -> tuple[int, int]:
        """Its column and its row, from 1 at the bottom left. Both are 0 on a track without rows."""
        if not self.row_length:
            return 0, 0
        row, column = divmod(space - self.frame[0], self.row_length)
        return column + 1, row + 1

    def space_at(self, column: int, row: int) -> int | None:
        number = self.frame.start + (row - 1) * self.row_length + column - 1
        return number if 1 <= column <= self.row_length and number in self._present else None

    def square(self, space: int) -> str:
        """A name such as `c4`, if the track has rows and the letters are enough."""
        column, row = self.place_of(space)
        return f"{ascii_lowercase[column - 1]}{row}" if 0 < self.row_length <= len(ascii_lowercase) else ""


@frozen
class Route:
    """`ways` has each seat's spaces in order."""

    name: str
    ways: tuple[tuple[int, ...], ...]
    loops: bool
    span: Span


@frozen
class Die:
    name: str
    type: Type
    faces: tuple[int, ...]
    span: Span


@frozen
class Pile:
    """One physical pile. `sight` is down, up, owner, or the side that its top card shows.

    `holder` is the game, a player, a space or a kind, and `owner` says which one. Piles and
    pawns exist for the most players that the game allows. The owner of a pile that `is_known` knows
    its cards, but not their order.
    """

    name: str
    holder: Type
    owner: int
    sight: str
    span: Span
    starts_with: str | None = None
    is_box: bool = False
    is_known: bool = False


@frozen
class Pawn:
    """`owner` is None for a pawn that belongs to the game. `ordinal` counts from 1 among several.

    `track` is the name of a track or of a route.
    """

    name: str
    owner: int | None
    track: str
    start: int
    span: Span
    ordinal: int = 0


@frozen
class Variable:
    """State. With `each`, every holder has a cell for each of the `keys`, which are values of that type.

    `secret` state is seen by its owner alone. With `tokens`, it counts the tokens of that name.
    """

    name: str
    holder: Type
    type: Type
    initial: int | None
    span: Span
    each: Type | None = None
    keys: Sequence[int] = range(1)
    secret: bool = False
    tokens: bool = False

    def cell(self, slot: int) -> tuple[int, int]:
        """The holder and the key of a place in its array."""
        holder, place = divmod(slot, len(self.keys))
        return holder, self.keys[place]


ALWAYS, NEVER = "always", "never"
PLACES = TITLE, CORNER, PICTURE, PROSE = "title", "corner", "picture", "text"
IN_BRACES = re.compile(r"\{ *([^{}]*?) *\}")


@frozen
class Look:
    """How a thing is shown. In the labels of a number column, `{n}` is the number without its sign.

    A choice has a `question` and words to `decline`. A set of cards has a `name`, for its front and perhaps
    its back, and the columns that give a hand its `order`. Names in braces stand for values.
    State, a pile or a pawn may `show` ALWAYS, as play turns on it, or NEVER, as it is bookkeeping.
    A column of cards has its `place` on them, which is one of PLACES.
    State of spaces has so many `pieces` of each sort in the box, if that is said.
    """

    label: str = ""
    negative_label: str = ""
    colour: str = ""
    symbol: str = ""
    question: str = ""
    decline: str = ""
    name: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    show: str = ""
    place: str = ""
    pieces: int = 0


@frozen
class Stroke:
    """One path of a drawing, in a box of 100 by 100. All fields are checked to be plain SVG values."""

    path: str
    fill: str
    stroke: str
    width: int


@define(eq=False)
class Components:
    """Filled in while a game loads, and never changed afterwards."""

    settings: dict[str, Setting] = Factory(dict)
    tokens: dict[str, Tokens] = Factory(dict)
    kinds: dict[str, Kind] = Factory(dict)
    card_sets: dict[str, CardSet] = Factory(dict)
    cards: list[Card] = Factory(list)
    card_columns: dict[str, Column] = Factory(dict)
    tracks: dict[str, Track] = Factory(dict)
    spaces: dict[int, Space] = Factory(dict)
    space_columns: dict[str, Column] = Factory(dict)
    routes: dict[str, Route] = Factory(dict)
    dice: dict[str, Die] = Factory(dict)
    faces: list[Face] = Factory(list)
    # What can be read through a die in a pile, with its types on the game's different dice.
    face_columns: dict[str, set[Type]] = Factory(dict)
    piles: list[Pile] = Factory(list)
    pawns: list[Pawn] = Factory(list)
    variables: list[Variable] = Factory(list)
    looks: dict[str, Look] = Factory(dict)
    drawings: dict[str, tuple[Stroke, ...]] = Factory(dict)

    def columns_of(self, holder: Type) -> Mapping[str, Column]:
        if holder.is_kind:
            return self.kinds[holder.name].columns
        return {CARD: self.card_columns, SPACE: self.space_columns}.get(holder, {})

    def rows_of(self, holder: Type) -> Mapping[int, Cells]:
        """The cells of every card, every space or every value of a kind."""
        if holder.is_kind:
            return dict(enumerate(self.kinds[holder.name].rows))
        if holder == CARD:
            return {index: card.cells for index, card in enumerate(self.cards)}
        return {number: space.cells for number, space in self.spaces.items()}

    def first_faces(self) -> list[int | None]:
        """For each card, the face that it begins on if it is a die."""
        return [next(iter(self.card_sets[card.set_name].faces), None) for card in self.cards]

    def heap(self, holder: Type, tokens: str) -> int | None:
        """The variable that counts those tokens for a holder other than a player or the box."""
        found = (
            n for n, v in enumerate(self.variables) if v.tokens and (v.holder, v.name) == (holder, tokens)
        )
        return next(found, None)

    @property
    def card_variables(self) -> list[tuple[int, Variable]]:
        """The state of cards and the tokens on them, each with its index."""
        return [(index, found) for index, found in enumerate(self.variables) if found.holder == CARD]

    def pawns_in_play(self, players: int) -> list[int]:
        return [index for index, pawn in enumerate(self.pawns) if (pawn.owner or 0) < players]

    def look(self, name: str, within: str = "") -> Look:
        """`within` is the table of a column, or the kind of a value; a look given for it comes first."""
        return self.looks.get(f"{within}.{name}".lower()) or self.looks.get(name.lower()) or Look()

    def is_bookkeeping(self, name: str) -> bool:
        """Such state, piles and pawns are neither told nor drawn."""
        return self.look(name).show == NEVER


def holder_count(parts: Components, holder: Type, players: int) -> int:
    """How many slots it takes to give each holder one, indexed by the holder's value."""
    if holder.is_kind:
        return len(parts.kinds[holder.name].values)
    if holder == SPACE:
        return max(parts.spaces, default=-1) + 1
    return {GAME: 1, PLAYER: players, PAWN: len(parts.pawns), CARD: len(parts.cards)}[holder]
