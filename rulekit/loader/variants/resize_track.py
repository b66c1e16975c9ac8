"""Applies `end TRACK at N`: the last space, with its name and its cells, moves to the new end."""

from collections.abc import Mapping

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.variants.declarations import Declaration
from rulekit.sheets.cells import Cell
from rulekit.sheets.tables import Table
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.tree import Node


def move_end(track: Declaration, new_end: Node, mistakes: Mistakes) -> None:
    """Tables that came before it are rewritten, so that later ones can use the new numbers."""
    first, old, new = int(track.node[1].text), int(track.last_space.text), int(new_end.text)
    if new > limits.SPACE_NUMBER:
        mistakes.too_much("This space's number is too high.", limits.SPACE_NUMBER, new_end.span)
    if new <= first:
        mistakes.reject(
            Code.BAD_VALUE, f"`{track.name}` begins at {first}, and must end after that.", new_end.span
        )

    def is_cut(row: Mapping[str, Cell]) -> bool:
        return "space" in row and row["space"].text.isdecimal() and new <= int(row["space"].text) < old

    def moved(table: Table) -> Table:
        spaces = {
            n
            for n, h in table.headings.items()
            if n == "space" or (h.type_name and h.type_name.name == "space")
        }
        for row in filter(is_cut, table.rows):
            if name := row.get("name"):
                mistakes.dropped["_".join(name.text.lower().split())] = new_end.span
        rows = (
            {
                name: evolve(c, text=str(new)) if name in spaces and c.text == str(old) else c
                for name, c in row.items()
            }
            for row in table.rows
            if not is_cut(row)
        )
        return evolve(table, rows=tuple(rows))

    track.table = track.table and moved(track.table)
    for edit in track.edits:
        edit.table = edit.table and moved(edit.table)
    track.new_end = new_end
