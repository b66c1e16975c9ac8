"""Builds routes: each seat's own way over shared spaces, and over spaces of its own."""

import re
from collections.abc import Iterator

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.components.cells import read_value, whole_number
from rulekit.loader.scope import Names, anyone
from rulekit.loader.variants.declarations import Declaration
from rulekit.model import logic
from rulekit.model.components import Route, Space
from rulekit.model.types import NUMBER, PLAYER, SPACE, list_of
from rulekit.sheets.cells import Cell


def build_route(names: Names, declaration: Declaration) -> None:
    name, loops = declaration.node[0], bool(declaration.node[1])
    if track := names.parts.tracks.get(name.name):
        names.refuse_twice(name.name, name.span, track.span)
    cells = _cells_by_seat(names, declaration)
    if missing := [seat for seat in range(1, names.most_players + 1) if seat not in cells]:
        title = f"`{name.text}` has no row for seat {missing[0]}, and up to {names.most_players} can play."
        hint = f"Give it a row for every seat. A variant adds one with `add to {name.text}:`."
        names.mistakes.reject(Code.TABLE_SHAPE, title, name.span, hint)
    ways = names.mistakes.each(lambda seat: _way(names, name.name, seat - 1, cells[seat]), sorted(cells))
    names.parts.routes[name.name] = Route(name.name, tuple(ways), loops, declaration.node.span)
    meaning = logic.ForSeat(list_of(SPACE), name.span, anyone(PLAYER, name.span), name.name, tuple(ways))
    names.declare_member(PLAYER, name.name, meaning)


def _cells_by_seat(names: Names, declaration: Declaration) -> dict[int, Cell]:
    mistakes, cells = names.mistakes, dict[int, Cell]()
    for verb, table in [
        ("add_rows", declaration.table),
        *((e.node.kind, e.table) for e in declaration.edits),
    ]:
        if table is None:
            title = "Rows cannot be removed from a route."
            mistakes.reject(
                Code.MISPLACED, title, declaration.edits[-1].node.span, "Use `change` or `replace route`."
            )
        if set(table.headings) != {"seat", "spaces"}:
            mistakes.reject(
                Code.TABLE_SHAPE, "A route's table has the columns `seat` and `spaces`.", table.span
            )
        for row in table.rows:
            seat = read_value(names, NUMBER, row["seat"].text, row["seat"].span)
            if not 1 <= seat <= limits.PLAYERS:
                mistakes.reject(Code.TABLE_CELL, f"A seat is from 1 to {limits.PLAYERS}.", row["seat"].span)
            if verb == "add_rows" and seat in cells:
                hint = "To give it another way, use `change`."
                mistakes.reject(Code.DECLARED_TWICE, f"Seat {seat} is listed twice.", row["seat"].span, hint)
            cells[seat] = row["spaces"]
    return cells


def _way(names: Names, route: str, seat: int, cell: Cell) -> tuple[int, ...]:
    parts, way = names.parts, dict[int, None]()
    for number in _numbers(names, cell):
        if number in way:
            names.mistakes.reject(Code.DECLARED_TWICE, f"This way has space {number} twice.", cell.span)
        space = parts.spaces.setdefault(number, Space(number, "", route, {}, None, None, owner=seat))
        if space.owner not in (None, seat):
            title = f"Space {number} is on no track, so it is seat {(space.owner or 0) + 1}'s own."
            hint = "Give this seat another number, or put the space on a track to share it."
            names.mistakes.reject(Code.DECLARED_TWICE, title, cell.span, hint)
        names.space_numbers[str(number)] = number
        way[number] = None
    if not way:
        names.mistakes.reject(
            Code.TABLE_CELL, "A way needs spaces, as in `100, 1 to 40, 101 to 104`.", cell.span
        )
    return tuple(way)


def _numbers(names: Names, cell: Cell) -> Iterator[int]:
    """A run such as `40 to 31` counts down."""
    for run in filter(None, map(str.strip, re.split("[,;]", cell.text))):
        ends = [
            _space(names, end, cell) for end in re.split(r"\s+to\s+", run, maxsplit=1, flags=re.IGNORECASE)
        ]
        names.mistakes.spend(abs(ends[-1] - ends[0]), cell.span)
        step = 1 if ends[0] <= ends[-1] else -1
        yield from range(ends[0], ends[-1] + step, step)


def _space(names: Names, text: str, cell: Cell) -> int:
    number = whole_number(text)
    if number is None:
        number = read_value(names, SPACE, text, cell.span)
    if number is None or not 0 <= number <= limits.SPACE_NUMBER:
        names.mistakes.reject(
            Code.TABLE_CELL, f"A space's number is from 0 to {limits.SPACE_NUMBER:,}.", cell.span
        )
    return number
