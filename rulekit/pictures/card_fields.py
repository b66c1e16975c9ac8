"""Sorts the cells of a card's side by their place on it: title, corner, picture or text."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve, frozen

from rulekit.model.components import CORNER, PICTURE, PROSE, TITLE, Card, Column
from rulekit.model.types import NUMBER, TEXT, empty_value
from rulekit.pictures.spaces import LOOK_COLUMNS
from rulekit.pictures.symbols import Theme

CORNERS = 4
COLOUR_COLUMNS = ("colour", "color")
_TITLE_COLUMNS = ("label", "name", "title")
# With more than these, a card cannot show each cell large.
_MOST_NUMBERS_PICTURED, _MOST_COLUMNS_PICTURED = 2, 5


@frozen
class CardField:
    """A cell of a card, or of a value that is on it. `table` is the set or the kind with that column."""

    column: Column
    table: str
    value: Any
    place: str

    @property
    def is_filled(self) -> bool:
        return bool(self.value != empty_value(self.column.type))


def fields_of(theme: Theme, card: Card, side: str) -> list[CardField]:
    """Empty ones too, so that each column has the same place on all cards of a set.

    A side with few cells and no words is all picture, for players who cannot read yet.
    """
    fields = list(_fields(theme, card, side))
    numbers = sum(field.column.type == NUMBER for field in fields)
    is_small = numbers <= _MOST_NUMBERS_PICTURED and len(fields) <= _MOST_COLUMNS_PICTURED
    if is_small and not any(field.place not in ("", PICTURE) or _is_prose(field.column) for field in fields):
        return [evolve(field, place=PICTURE) for field in fields]
    named = [field for field in fields if field.place == TITLE]
    free = [field for field in fields if not field.place]
    worded = [
        f
        for f in free
        if f.table == card.set_name and f.column.type == TEXT and f.column.name in _TITLE_COLUMNS
    ]
    kinds = [field for field in free if field.column.type.is_kind and field.table == card.set_name]
    titles = named or [field for field in worded if field.is_filled][:1] or kinds
    corners = [field for field in fields if field.place == CORNER]
    corners = [*corners, *(field for field in free if field.column.type == NUMBER)][:CORNERS]

    def place(field: CardField) -> str:
        is_look = field.column.type == TEXT and not _is_prose(field.column) and not field.place
        if field in titles or field in corners:
            return TITLE if field in titles else CORNER
        return PICTURE if field.place == PICTURE or is_look else PROSE

    return [evolve(field, place=place(field)) for field in fields]


def _is_prose(column: Column) -> bool:
    return column.type == TEXT and column.name not in ("symbol", *COLOUR_COLUMNS)


def _fields(theme: Theme, card: Card, side: str) -> Iterator[CardField]:
    """A kind brings its columns along if it has words of its own, or is all that the side shows."""
    parts = theme.parts
    columns = [column for column in parts.card_sets[card.set_name].columns.values() if column.side == side]
    for column in columns:
        value = card.cells[column.name]
        yield CardField(column, card.set_name, value, parts.look(column.name, card.set_name).place)
        if column.type.is_kind and not (kind := parts.kinds[column.type.name]).is_built_in:
            own = [inner for inner in kind.columns.values() if inner.name not in (*LOOK_COLUMNS, "name")]
            comes_along = len(columns) == 1 or any(inner.type == TEXT for inner in own)
            for inner in own:
                if (place := parts.look(inner.name, kind.name).place) or comes_along:
                    cell = empty_value(inner.type) if value is None else kind.rows[value][inner.name]
                    yield CardField(inner, kind.name, cell, place)
