"""Lays a track out in rows, and gives such a game its directions and the names of its squares."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.scope import Names
from rulekit.model import logic
from rulekit.model.components import (
    DIRECTION,
    DIRECTIONS,
    HEXAGON_DIRECTIONS,
    HEXAGONS,
    MAP,
    Column,
    Kind,
    Track,
)
from rulekit.model.types import NUMBER, SPACE, YESNO, kind_type, list_of
from rulekit.syntax.tree import Node


def laid_out(names: Names, track: Track, node: Node) -> Track:
    """The track with the rows and the shape that its line gives it, and without the spaces that it lacks."""
    loops, rows_of, shape, without = node.children[3:7]
    mistakes, frame = names.mistakes, range(track.spaces[0], track.spaces[-1] + 1)
    if shape.kind == MAP and (wrong := loops or rows_of or without):
        hint = "Its table says where the spaces lie and how they are linked."
        mistakes.reject(Code.MISPLACED, f"`{wrong.text}` is not for a map.", wrong.span, hint)
    if shape.kind != MAP and not rows_of and (wrong := shape or without):
        hint = f"Write: track {node[0].text} {node[1].text} to {node[2].text} in rows of 5 {wrong.text}"
        mistakes.reject(Code.MISPLACED, f"`{wrong.text}` needs a track in rows.", wrong.span, hint)
    length = _row_length(names, rows_of, frame)
    track = evolve(track, row_length=length, frame=frame, shape=shape.kind if shape else "")
    track = evolve(track, spaces=_without(names, track, without)) if without else track
    linked = (found for found in (*names.parts.tracks.values(), track) if found.shape in (MAP, HEXAGONS))
    if sum(len(found.spaces) for found in linked) > limits.LINKED_SPACES:
        mistakes.too_much("Too many spaces are on maps and hexagons.", limits.LINKED_SPACES, node[2].span)
    return track


def _without(names: Names, grid: Track, without: Node) -> Sequence[int]:
    known = {name: number for number in grid.spaces for name in (str(number), grid.square(number))}
    first, last = (grid.square(number) or number for number in (grid.spaces[0], grid.spaces[-1]))
    for square in without:
        if square.name not in known:
            title = f"`{grid.name}` has no space `{square.text}` to leave out."
            names.mistakes.reject(Code.BAD_VALUE, title, square.span, f"It goes from {first} to {last}.")
    gone = {known[square.name] for square in without}
    if len(gone) == len(grid.spaces):
        names.mistakes.reject(Code.BAD_VALUE, f"This leaves nothing of `{grid.name}`.", without.span)
    return tuple(number for number in grid.spaces if number not in gone)


def _row_length(names: Names, rows_of: Node, spaces: range) -> int:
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


def declare_directions(names: Names, tracks: Sequence[Node]) -> None:
    """For a game that has rows. A kind of its own that is called so hides this one."""
    grids = [track for track in tracks if track[4]]
    if not grids or DIRECTION in names.kind_values:
        return
    of, span = kind_type(DIRECTION), grids[0].span
    steps = HEXAGON_DIRECTIONS if all(grid[5].kind == HEXAGONS for grid in grids) else DIRECTIONS
    columns = [Column("across", NUMBER), Column("up", NUMBER), Column("diagonal", YESNO)]
    rows = tuple(
        {"number": number, "across": across, "up": up, "diagonal": all(DIRECTIONS[name])}
        for number, (name, (across, up)) in enumerate(steps.items(), start=1)
    )
    names.kind_values[DIRECTION] = values = {name: index for index, name in enumerate(steps)}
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
