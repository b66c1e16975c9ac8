"""A game's table as it stands, for a spreadsheet, and the line with which a variant reads it back."""

import csv
import io
from collections.abc import Iterable, Mapping
from itertools import groupby

from attrs import frozen

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.base.spreadsheets import as_text
from rulekit.loader import library
from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.model.components import CHEQUERED, HEXAGONS, MAP, CardSet, Cells, Column, Components, Track
from rulekit.model.types import TEXT, empty_value

_Rows = list[list[int | str]]


@frozen
class Exported:
    file_name: str
    text: str
    line: str


def exported(parts: Components, table: str, variant: str) -> Exported:
    """`variant` is the name of the variant's file, without its suffix."""
    name = table.lower()
    card_sets = {name: cards for name, cards in parts.card_sets.items() if not cards.faces}
    if cards := card_sets.get(name):
        head, rows = f"cards {name}", _card_rows(parts, cards)
    elif track := parts.tracks.get(name):
        head, rows = _track_head(parts, track), _space_rows(parts, track)
    else:
        hint = suggest(name, [*card_sets, *parts.tracks])
        raise InputError(f"The game has no cards, track or path called `{table}`. {hint}".strip())
    csv.writer(out := io.StringIO(), lineterminator="\n").writerows(rows)
    file_name = f"{variant}-{name}.csv"
    return Exported(file_name, out.getvalue(), f"replace {head} from {library.quoted(file_name)}")


def _cells(parts: Components, cells: Cells, columns: Iterable[Column]) -> list[int | str]:
    written: list[int | str] = []
    for column in columns:
        value = cells[column.name]
        text = "" if value == empty_value(column.type) else spelling(parts, column.type, value)
        number = None if column.type == TEXT else whole_number(text)
        written.append(as_text(text) if number is None else number)
    return written


def _card_rows(parts: Components, cards: CardSet) -> _Rows:
    each = (_cells(parts, parts.cards[card].cells, cards.columns.values()) for card in cards.cards)
    return [["copies", *cards.columns], *([len(list(equal)), *row] for row, equal in groupby(each))]


def _space_rows(parts: Components, track: Track) -> _Rows:
    """Plain spaces get a row too, ready to be filled in."""
    is_map = track.shape == MAP
    rows: _Rows = [["space", "name", *["x", "y", "links"] * is_map, *track.columns]]
    for space in map(parts.spaces.__getitem__, track.spaces):
        row: list[int | str] = [space.number, as_text(space.name)]
        if is_map:
            row += [
                *track.places[space.number],
                " ".join(str(n) for n in track.links[space.number] if n > space.number),
            ]
        rows.append([*row, *_cells(parts, space.cells, track.columns.values())])
    return rows


def _track_head(parts: Components, track: Track) -> str:
    frame = track.frame or track.spaces
    numbers = f"{track.name} {frame[0]} to {frame[-1]}"
    if track.leaves is None:
        rows = f" in rows of {track.row_length}" if track.row_length else ""
        shape = {MAP: " as a map", HEXAGONS: " as hexagons", CHEQUERED: " chequered"}.get(track.shape, "")
        gone = ", ".join(track.square(n) or str(n) for n in sorted({*frame} - {*track.spaces}))
        return f"track {numbers}" + " loops" * track.loops + rows + shape + (gone and f" without {gone}")
    names = {number: value_name(space.name) for number, space in parts.spaces.items()}
    joins = "" if track.joins is None else f" joins {_junction(track.joins, names)}"
    return f"path {numbers} leaves {_junction(track.leaves, names)}{joins}"


def _junction(number: int, names: Mapping[int, str]) -> str:
    """A name, where there is one, stays right when the space is moved."""
    name = names[number]
    return name if name.isidentifier() and list(names.values()).count(name) == 1 else str(number)
