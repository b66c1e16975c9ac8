"""Lays a track out in rows, and gives such a game its directions and the names of its squares."""

from rulekit.base.diagnostics import Code
from rulekit.base.spans import Span
from rulekit.loader.scope import Names
from rulekit.model import logic
from rulekit.model.components import DIRECTION, DIRECTIONS, Column, Kind
from rulekit.model.types import NUMBER, SPACE, YESNO, kind_type, list_of
from rulekit.syntax.tree import Node


def row_length(names: Names, rows_of: Node, spaces: range) -> int:
    """0 for a track without rows."""
    if not rows_of:
        return 0
    length = int(rows_of[0].text)
    if length < 1:
        names.mistakes.reject(Code.BAD_VALUE, "A row has at least 1 space.", rows_of[0].span)
    if spare := len(spaces) % length:
        title = f"{len(spaces)} spaces do not fill rows of {length}: the last row would have {spare}."
        hint = f"End the track at {spaces[-1] + length - spare}, or give the rows another length."
        names.mistakes.reject(Code.BAD_VALUE, title, rows_of.span, hint)
    return length


def declare_directions(names: Names, span: Span) -> None:
    """For a game that has rows. A kind of its own that is called so hides this one."""
    if DIRECTION in names.kind_values:
        return
    of = kind_type(DIRECTION)
    columns = [Column("across", NUMBER), Column("up", NUMBER), Column("diagonal", YESNO)]
    rows = tuple(
        {"number": number, "across": across, "up": up, "diagonal": bool(across and up)}
        for number, (across, up) in enumerate(DIRECTIONS.values(), start=1)
    )
    names.kind_values[DIRECTION] = values = {name: index for index, name in enumerate(DIRECTIONS)}
    names.parts.kinds[DIRECTION] = Kind(
        DIRECTION, tuple(values), {c.name: c for c in columns}, rows, span, True
    )
    names.built_in |= {name: logic.Literal(of, span, index) for name, index in values.items()}
    names.built_in[DIRECTION] = logic.Literal(list_of(of), span, tuple(values.values()))


def declare_squares(names: Names) -> None:
    """Rules can say `c4` for a space of the first track in rows."""
    grid = next((track for track in names.parts.tracks.values() if track.row_length), None)
    for number in grid.spaces if grid else ():
        if grid and (name := grid.square(number)):
            names.built_in[name] = logic.Literal(SPACE, grid.span, number)
            names.space_numbers.setdefault(name, number)
