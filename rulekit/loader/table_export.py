"""A game's table as it stands, for a spreadsheet, and the line with which a variant reads it back."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from attrs import frozen

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.base.spreadsheets import as_text
from rulekit.loader import library
from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.model.components import CHEQUERED, HEXAGONS, MAP, Cells, Column, Components, Track
from rulekit.model.types import NUMBER, SPACE, TEXT, empty_value

_COPIES, _SEAT = Column("copies", NUMBER), Column("seat", NUMBER)
_SPACE, _NAME = Column("space", SPACE), Column("name", TEXT)
_OF_A_MAP = (Column("x", NUMBER), Column("y", NUMBER), Column("links", TEXT))


@frozen
class TableRows:
    """`head` is the line that declares it, up to the colon. Cells are spelt as in a rule file."""

    head: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[str, ...], ...]

    def for_spreadsheet(self) -> list[list[int | str]]:
        """With the headings first. Only in a column that is not text is a number a number."""

        def typed(column: Column, cell: str) -> int | str:
            return cell if column.type == TEXT or (number := whole_number(cell)) is None else number

        return [[c.name for c in self.columns], *([*map(typed, self.columns, row)] for row in self.rows)]

    def as_csv(self) -> str:
        rows = ([as_text(c) if isinstance(c, str) else c for c in row] for row in self.for_spreadsheet())
        csv.writer(out := io.StringIO(), lineterminator="\n").writerows(rows)
        return out.getvalue()


@frozen
class Exported:
    file_name: str
    text: str
    line: str


def exported(parts: Components, table: str, variant: str) -> Exported:
    """`variant` is the name of the variant's file, without its suffix."""
    found, file_name = table_rows(parts, table), f"{variant}-{table.lower()}.csv"
    return Exported(file_name, found.as_csv(), f"replace {found.head} from {library.quoted(file_name)}")


def table_names(parts: Components) -> list[str]:
    cards = (name for name, found in parts.card_sets.items() if not found.faces)
    kinds = (name for name, kind in parts.kinds.items() if not kind.is_built_in)
    return list(dict.fromkeys([*cards, *parts.tracks, *parts.routes, *kinds]))


def table_rows(parts: Components, table: str) -> TableRows:
    name = table.lower()
    if name not in (known := table_names(parts)):
        raise InputError(f"The game has no table called `{table}`. {suggest(name, known)}".strip())
    if cards := parts.card_sets.get(name):
        each = (_cells(parts, parts.cards[card].cells, cards.columns) for card in cards.cards)
        return TableRows(f"cards {name}", (_COPIES, *cards.columns.values()), _counted(each))
    if track := parts.tracks.get(name):
        return _space_rows(parts, track)
    rows: tuple[tuple[str, ...], ...]
    if route := parts.routes.get(name):
        rows = tuple((str(seat + 1), _runs(way)) for seat, way in enumerate(route.ways))
        return TableRows(f"route {name}" + " loops" * route.loops, (_SEAT, Column("spaces", TEXT)), rows)
    kind = parts.kinds[name]
    rows = tuple(
        (v, *_cells(parts, row, kind.columns)) for v, row in zip(kind.values, kind.rows, strict=True)
    )
    if (die := parts.dice.get(name)) and die.span == kind.span:
        rows = tuple((str(die.faces.count(value)), *row) for value, row in enumerate(rows))
        return TableRows(f"die {name}", (_COPIES, _NAME, *kind.columns.values()), rows)
    return TableRows(f"kind {name}", (_NAME, *kind.columns.values()), rows)


def cell_text(parts: Components, column: Column, cells: Cells) -> str:
    value = cells.get(column.name, empty := empty_value(column.type))
    return "" if value == empty else spelling(parts, column.type, value)


def _cells(parts: Components, cells: Cells, columns: Mapping[str, Column]) -> tuple[str, ...]:
    return tuple(cell_text(parts, column, cells) for column in columns.values())


def _space_rows(parts: Components, track: Track) -> TableRows:
    """Plain spaces get a row too, ready to be filled in."""
    is_map, rows = track.shape == MAP, []
    for space in map(parts.spaces.__getitem__, track.spaces):
        row = [str(space.number), space.name]
        if is_map:
            links = (str(n) for n in track.links[space.number] if n > space.number)
            row += [*map(str, track.places[space.number]), " ".join(links)]
        rows.append((*row, *_cells(parts, space.cells, track.columns)))
    columns = (_SPACE, _NAME, *_OF_A_MAP * is_map, *track.columns.values())
    return TableRows(_track_head(parts, track), columns, tuple(rows))


def _counted(rows: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    return tuple((str(len(list(equal))), *row) for row, equal in groupby(rows))


def _runs(way: Sequence[int]) -> str:
    """As in `100, 1 to 40`."""
    runs = ([space for _, space in run] for _, run in groupby(enumerate(way), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)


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
