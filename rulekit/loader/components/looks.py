"""Builds labels, colours, symbols and drawings. They never change how a game plays."""

import re
from collections.abc import Collection
from typing import Any

from attrs import evolve

from rulekit.base.diagnostics import Code
from rulekit.loader.components.cells import read_value, value_name
from rulekit.loader.components.look_wording import WORDING_COLUMNS, read_wording
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import PLACES, SIDES_OF_A_GRID, CardSet, Components, Kind, Look, Stroke
from rulekit.model.types import NUMBER, PLAYER, SPACE
from rulekit.sheets.cells import Cell
from rulekit.sheets.tables import Table

COLOURS = {
    "black": "#222222",
    "blue": "#1e6fd0",
    "brown": "#8d5a34",
    "gray": "#808080",
    "green": "#3c9a3f",
    "grey": "#808080",
    "orange": "#f08a1d",
    "pink": "#ec7fb0",
    "purple": "#8a4fc0",
    "red": "#d83030",
    "white": "#ffffff",
    "yellow": "#f2c81d",
}
_LOOK_FIELDS = {
    "label": "label",
    "negative": "negative_label",
    "colour": "colour",
    "color": "colour",
    "symbol": "symbol",
}
_PATH_DATA = re.compile(r"[Mm][MmLlHhVvCcSsQqTtAaZz0-9eE ,.+-]*")


def build_drawings(names: Names, declaration: Declaration) -> None:
    table = _with_columns(names, declaration, ("drawing", "path"), ("fill", "stroke", "width"))
    drawn: dict[str, list[Stroke]] = {}
    for row in table.rows:
        if not _PATH_DATA.fullmatch(row["path"].text):
            hint = "It is the `d` of an SVG path, such as `M 10 10 L 90 90`."
            names.mistakes.reject(
                Code.TABLE_CELL, "This is not the outline of a shape.", row["path"].span, hint
            )
        fill, stroke = (_colour(names, row[part]) if part in row else "" for part in ("fill", "stroke"))
        width = row.get("width")
        thickness = read_value(names, NUMBER, width.text, width.span) if width and width.text else 1
        drawn.setdefault(row["drawing"].text.lower(), []).append(
            Stroke(row["path"].text, fill, stroke, thickness)
        )
    names.parts.drawings |= {name: tuple(strokes) for name, strokes in drawn.items()}


def build_looks(names: Names, declaration: Declaration, shown: Collection[str], *, inherited: bool) -> None:
    """`shown` has the names of the shown values."""
    parts = names.parts
    known = _things_with_looks(parts) | names.choices.keys()
    names.mistakes.spend(len(known), declaration.node.span)
    for row in _with_columns(
        names, declaration, ("of",), [*_LOOK_FIELDS, *WORDING_COLUMNS, "place", "pieces"]
    ).rows:
        thing = ".".join(value_name(word) for word in row["of"].text.split("."))
        with names.mistakes.declaring(row["of"].span):
            if thing not in known and not inherited:
                names.mistakes.unknown(
                    f"The game has nothing called `{row['of'].text}`.", row["of"].span, known
                )
            given: dict[str, Any] = {
                field: _colour(names, row[column]) if field == "colour" else row[column].text
                for column, field in _LOOK_FIELDS.items()
                if column in row
            }
            if "place" in row:
                given["place"] = _place(names, thing, row["place"], inherited=inherited)
            if "pieces" in row:
                given["pieces"] = _pieces(names, thing, row["pieces"], inherited=inherited)
            wording = read_wording(names, thing, row, shown, inherited=inherited)
            parts.looks[thing] = evolve(parts.looks.get(thing, Look()), **given, **wording)


def _pieces(names: Names, thing: str, cell: Cell, *, inherited: bool) -> int:
    if not cell.text:
        return 0
    marking = (v for v in names.parts.variables if v.holder == SPACE and (v.type == PLAYER or v.type.is_kind))
    of_cards = (variable for _, variable in names.parts.card_variables if not variable.tokens)
    if thing not in {variable.name for variable in (*marking, *of_cards)} and not inherited:
        hint = "State of cards has, and state of spaces that holds a player or a value of a kind."
        names.mistakes.reject(Code.TABLE_CELL, f"`{thing}` has no `pieces`.", cell.span, hint)
    if cell.text.lower() == "share" and "share" not in names.parts.settings:
        return -(-len(names.parts.spaces) // names.most_players)
    count: int = read_value(names, NUMBER, cell.text, cell.span)
    if count < 1:
        names.mistakes.reject(Code.TABLE_CELL, "There is at least 1 piece of each sort.", cell.span)
    return count


def _place(names: Names, thing: str, cell: Cell, *, inherited: bool) -> str:
    """A kind's column is on the cards that show its values."""
    parts, place = names.parts, cell.text.lower()
    tables: list[CardSet | Kind] = [*parts.card_sets.values()]
    tables += [parts.kinds[c.type.name] for c in parts.card_columns.values() if c.type.is_kind]
    columns = {
        known for table in tables for name in table.columns for known in (name, f"{table.name}.{name}")
    }
    if place and thing not in columns and not inherited:
        title = f"Only a column of cards has a `place`, and `{thing}` is none."
        names.mistakes.reject(Code.TABLE_CELL, title, cell.span, "Leave this cell empty.")
    if place and place not in PLACES:
        hint = f"Write one of: {', '.join(PLACES)}."
        names.mistakes.reject(Code.TABLE_CELL, f"`{cell.text}` is no place on a card.", cell.span, hint)
    return place


def looks_from_tables(parts: Components) -> None:
    """A kind's or a track's own table may have the columns `label`, `colour` and `symbol`."""
    rows = [(f"space.{number}", space.cells) for number, space in parts.spaces.items()]
    for kind in parts.kinds.values():
        rows += [
            (f"{kind.name}.{value_name(v)}", cells) for v, cells in zip(kind.values, kind.rows, strict=True)
        ]
    for thing, cells in rows:
        texts = {column: cell for column, cell in cells.items() if cell and isinstance(cell, str)}
        given: dict[str, Any] = {field: texts[name] for name, field in _LOOK_FIELDS.items() if name in texts}
        if given:
            parts.looks[thing] = evolve(Look(**given), colour=as_hex(given.get("colour", "")) or "")


def _things_with_looks(parts: Components) -> set[str]:
    things = {
        "pawn",
        *parts.tokens,
        *parts.dice,
        *parts.card_sets,
        *parts.tracks,
        *parts.kinds,
        *parts.routes,
    }
    things |= {
        holding.name for holdings in (parts.piles, parts.pawns, parts.variables) for holding in holdings
    }
    members = [(table.name, list(table.columns)) for table in parts.card_sets.values()]
    members += [(table.name, list(table.columns)) for table in parts.tracks.values()]
    members += [(kind.name, [*kind.columns, *map(value_name, kind.values)]) for kind in parts.kinds.values()]
    things |= {f"{t.name}.{side}" for t in parts.tracks.values() if t.row_length for side in SIDES_OF_A_GRID}
    things |= {thing for table, inside in members for name in inside for thing in (name, f"{table}.{name}")}
    things |= {value_name(space.name) for space in parts.spaces.values() if space.name}
    return things | {f"space.{number}" for number in parts.spaces}


def _with_columns(
    names: Names, declaration: Declaration, needed: Collection[str], allowed: Collection[str]
) -> Table:
    table = declaration.table
    assert table
    for heading in table.headings.values():
        if heading.name not in (*needed, *allowed):
            names.mistakes.unknown(
                f"This table has no use for `{heading.name}`.", heading.span, [*needed, *allowed]
            )
    for column in needed:
        if column not in table.headings:
            names.mistakes.reject(Code.TABLE_SHAPE, f"This table needs a column `{column}`.", table.span)
    return table


def as_hex(text: str) -> str | None:
    if re.fullmatch(r"#[0-9a-fA-F]{3}", text):
        text = "#" + "".join(digit * 2 for digit in text[1:])
    return text.lower() if re.fullmatch(r"(#[0-9a-fA-F]{6})?", text) else COLOURS.get(text.lower())


def _colour(names: Names, cell: Cell) -> str:
    colour = as_hex(cell.text)
    if colour is None:
        hint = "Write it like `#d83030`, or as one of: " + ", ".join(COLOURS) + "."
        names.mistakes.reject(Code.TABLE_CELL, f"`{cell.text}` is not a colour.", cell.span, hint)
    return colour
