"""Reads where the spaces of a map lie, and which of them are linked."""

from collections.abc import Mapping

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.components.rows import Row
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Track
from rulekit.model.types import NUMBER, SPACE, list_of

COLUMNS = {"x": NUMBER, "y": NUMBER, "links": list_of(SPACE)}
_SAMPLE = "| space | x | y | links |\n| 1     | 0 | 0 | 2 3   |"


def require_columns(names: Names, declaration: Declaration) -> None:
    table = declaration.table
    if missing := [name for name in COLUMNS if not table or name not in table.headings]:
        title = f"A map needs a table with the column `{missing[0]}`."
        hint = f"Give each space a row that says where it lies and what it is linked to:\n{_SAMPLE}"
        names.mistakes.reject(Code.TABLE_SHAPE, title, table.span if table else declaration.node.span, hint)


def cleared(row: Row) -> Row:
    """A space that is made plain stays where it is."""
    return evolve(row, cells={name: cell for name, cell in row.cells.items() if name in COLUMNS})


def mapped(names: Names, track: Track, declared: Mapping[int, Row], rows: Mapping[int, Row]) -> Track:
    """`declared` are the rows of the declaration, and `rows` those after every edit."""
    return evolve(track, places=_places(names, track, rows), links=_links(names, track, declared, rows))


def _places(names: Names, track: Track, rows: Mapping[int, Row]) -> dict[int, tuple[int, int]]:
    mistakes, lying = names.mistakes, dict[tuple[int, int], int]()
    for number in track.spaces:
        if number not in rows:
            # A row with a bad cell has been reported, and left out.
            if not mistakes.has(Code.TABLE_CELL):
                title = f"Space {number} has no place on the map `{track.name}`."
                hint = "Give it a row with its `x` and `y`."
                mistakes.add(Code.TABLE_SHAPE, title, names.track_ends.get(track.name, track.span), hint)
            break
        row = rows[number]
        place = row.cells.get("x", 0), row.cells.get("y", 0)
        if max(map(abs, place)) > limits.MAP_EXTENT:
            mistakes.too_much("This space lies too far out.", limits.MAP_EXTENT, row.span)
        if (other := lying.setdefault(place, number)) != number:
            title = f"Spaces {other} and {number} both lie at x {place[0]}, y {place[1]}."
            related = [(f"Space {other} is listed", rows[other].span)]
            mistakes.add(Code.TABLE_CELL, title, row.span, "Move one of them.", related)
    return {number: place for place, number in lying.items()}


def _links(
    names: Names, track: Track, declared: Mapping[int, Row], rows: Mapping[int, Row]
) -> dict[int, tuple[int, ...]]:
    """A link that an edit takes out of one end's cell is gone, even if the other end still lists it."""

    def listed(table: Mapping[int, Row]) -> set[tuple[int, int]]:
        ends = ((one, other) for one, row in table.items() for other in row.cells.get("links") or ())
        return {(one, other) for one, other in ends if other is not None and one in track.spaces}

    before, now = listed(declared), listed(rows)
    cut = {(other, one) for one, other in before - now} & before
    linked: dict[int, set[int]] = {number: set() for number in track.spaces}
    for one, other in sorted(now - cut):
        if one == other:
            names.mistakes.add(Code.TABLE_CELL, f"Space {one} is linked to itself.", rows[one].span)
        elif other not in linked:
            title = f"Space {other} is not on `{track.name}`, and a link stays on its map."
            hint = "For a way to another track, add a column such as `ferry: space`, and a rule that jumps."
            names.mistakes.add(Code.TABLE_CELL, title, rows[one].span, hint)
        else:
            linked[one].add(other)
            linked[other].add(one)
    return {number: tuple(sorted(others)) for number, others in linked.items()}
