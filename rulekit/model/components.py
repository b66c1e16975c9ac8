"""What is in the box, and where things can be: the checked parts of a game that are not logic."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, define, frozen

from rulekit.model.types import CARD, GAME, PAWN, PLAYER, SPACE, Type
from rulekit.spans import Span

Cells = Mapping[str, Any]


@frozen
class Setting:
    name: str
    type: Type
    value: int
    sentence: str
    span: Span


@frozen
class Tokens:
    name: str
    count: int
    span: Span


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


@frozen
class Card:
    """One physical card. `face` is its filled cells as text, and is equal for equal cards."""

    set_name: str
    cells: Cells
    face: str


@frozen
class CardSet:
    """`cards` are indices into the game's cards; they begin in the pile `box`."""

    name: str
    columns: Mapping[str, Column]
    cards: range
    box: int
    span: Span


@frozen
class Space:
    """`ahead` and `behind` are where a step leads if no rule sends it elsewhere."""

    number: int
    name: str
    track: str
    cells: Cells
    ahead: int | None
    behind: int | None


@frozen
class Track:
    """A track, or a path if it `leaves` one."""

    name: str
    spaces: range
    columns: Mapping[str, Column]
    span: Span
    loops: bool = False
    leaves: int | None = None
    joins: int | None = None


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
    pawns exist for the most players that the game allows.
    """

    name: str
    holder: Type
    owner: int
    sight: str
    span: Span
    starts_with: str | None = None
    is_box: bool = False


@frozen
class Pawn:
    """`owner` is None for a pawn that belongs to the game. `ordinal` counts from 1 among several."""

    name: str
    owner: int | None
    track: str
    span: Span
    ordinal: int = 0


@frozen
class Variable:
    name: str
    holder: Type
    type: Type
    initial: int | None
    span: Span


@frozen
class Look:
    """How a thing is shown. In the labels of a number column, `{n}` is the number without its sign."""

    label: str = ""
    negative_label: str = ""
    colour: str = ""
    symbol: str = ""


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
    dice: dict[str, Die] = Factory(dict)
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

    def pawns_in_play(self, players: int) -> list[int]:
        return [index for index, pawn in enumerate(self.pawns) if (pawn.owner or 0) < players]

    def look(self, name: str, within: str = "") -> Look:
        """`within` is the table of a column, or the kind of a value; a look given for it comes first."""
        return self.looks.get(f"{within}.{name}".lower()) or self.looks.get(name.lower()) or Look()


def holder_count(parts: Components, holder: Type, players: int) -> int:
    """How many slots it takes to give each holder one, indexed by the holder's value."""
    if holder.is_kind:
        return len(parts.kinds[holder.name].values)
    sizes = {GAME: 1, PLAYER: players, PAWN: len(parts.pawns), SPACE: max(parts.spaces, default=-1) + 1}
    return sizes[holder]
