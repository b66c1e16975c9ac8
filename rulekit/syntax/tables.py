"""Tables, written in a rule file or saved by a spreadsheet, as headings and rows of cells."""

import re
from collections.abc import Collection
from pathlib import Path

from attrs import frozen

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.spans import SourceFile, Span
from rulekit.syntax.cells import Cell, read_csv, split_row
from rulekit.syntax.decoding import printable, read_file
from rulekit.syntax.locating import path_inside
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parsing import parse_heading
from rulekit.syntax.tree import Node

_SEPARATOR_CELL = re.compile(r":?[-–—=]+:?")
_SUFFIXES = (".csv", ".tsv", ".txt")


@frozen
class Heading:
    """`type_name` is absent where the cells decide; `count` is 0 for a cell with one value."""

    name: str
    span: Span
    side: str = ""
    type_name: Node | None = None
    count: int = 0


@frozen
class Table:
    span: Span
    file: SourceFile
    headings: dict[str, Heading]
    rows: tuple[dict[str, Cell], ...]


def read_table(
    node: Node, mistakes: Mistakes, *, expected: Collection[str] = (), known: Collection[str] = ()
) -> Table:
    """Reads a `rows` or `file` node. `expected` columns help to find the header below a title.

    `known` are the columns of the table that this one replaces or edits.
    """
    if node.kind == "rows":
        return _assemble([split_row(row.span) for row in node], {}, known, node.span, mistakes)
    declared = {
        heading.name: heading for heading in (_heading(c, known, mistakes) for c in node.children[1:])
    }
    file = read_file(*_locate(node[0], mistakes), mistakes, node[0].span)
    table = _assemble(
        read_csv(file, {*expected, *declared}, mistakes), declared, known, node[0].span, mistakes
    )
    for heading in declared.values():
        if heading.name not in table.headings:
            hint = "Its columns are: " + ", ".join(table.headings) + "."
            mistakes.reject(
                Code.TABLE_SHAPE, f"{file.name} has no column `{heading.name}`.", heading.span, hint
            )
    return table


def _locate(name: Node, mistakes: Mistakes) -> tuple[Path, str]:
    """The table's path, and what messages call it."""
    owner, written = name.span.file, name.text[1:-1].strip()
    path = path_inside(owner.path.parent, written) if owner.path else None
    if path is None or owner.path is None:
        title = "A table must lie in the rule file's own folder, or below it."
        mistakes.reject(Code.OUTSIDE_FOLDER, title, name.span, "Copy the table next to the rule file.")
    if path.suffix.lower() not in _SUFFIXES:
        title = "The name of a table's file ends in .csv, .tsv or .txt."
        mistakes.reject(Code.UNREADABLE_FILE, title, name.span, "From a spreadsheet, save it as CSV.")
    return path, printable(str(Path(owner.name).parent / path.relative_to(owner.path.parent)))


def _heading(column: Node, known: Collection[str], mistakes: Mistakes) -> Heading:
    first, second, count, type_name = column
    if second and first.name not in ("front", "back"):
        joined = f"{first.name}_{second.name}"
        meant = next((word for word in (joined, second.name, first.name) if word in known), None)
        hint = (f"Did you mean `{meant}`?" if meant else f"Join the words: `{joined}`.") + _listed(known)
        mistakes.reject(Code.TABLE_SHAPE, "A column's name is one word.", column.span, hint)
    return Heading(
        name=(second or first).name,
        span=column.span,
        side=first.name if second else "",
        type_name=type_name or None,
        count=int(count.text) if count else 0,
    )


def _listed(known: Collection[str]) -> str:
    return f" The rules know these columns: {', '.join(known)}." if known else ""


def _headings(
    header: list[Cell], declared: dict[str, Heading], known: Collection[str], mistakes: Mistakes
) -> dict[int, Heading]:
    if sum(bool(cell.text) for cell in header) > limits.COLUMNS:
        mistakes.too_much("This table has too many columns.", limits.COLUMNS, header[0].span)
    headings: dict[int, Heading] = {}
    for index, cell in enumerate(header):
        if not cell.text:
            continue
        column = parse_heading(cell.text, cell.span, mistakes)
        if column is None:
            hint = "The first row names the columns, with one word each, such as `steps` or `slide: space`."
            mistakes.reject(
                Code.TABLE_SHAPE, f"`{cell.text}` cannot name a column.", cell.span, hint + _listed(known)
            )
        heading = _heading(column, known, mistakes)
        if any(heading.name == earlier.name for earlier in headings.values()):
            mistakes.reject(Code.TABLE_SHAPE, f"Two columns are called `{heading.name}`.", cell.span)
        headings[index] = declared.get(heading.name, heading)
    return headings


def _assemble(
    lines: list[list[Cell]],
    declared: dict[str, Heading],
    known: Collection[str],
    span: Span,
    mistakes: Mistakes,
) -> Table:
    lines = [line for line in lines if not all(not c.text or _SEPARATOR_CELL.fullmatch(c.text) for c in line)]
    if not lines:
        mistakes.reject(Code.TABLE_SHAPE, "This table is empty.", span, "Its first row names the columns.")
    headings = _headings(lines[0], declared, known, mistakes)
    file = lines[0][0].span.file
    written_here = file is span.file

    def read_row(line: list[Cell]) -> dict[str, Cell]:
        for index, cell in enumerate(line):
            if cell.text and index not in headings:
                hint = "Give its column a heading, or take the cell out."
                mistakes.add(Code.TABLE_SHAPE, "This cell is under no column.", cell.span, hint)
                mistakes.excuse(" ".join(other.text for other in line))
                raise Rejected
        # Spreadsheets leave out empty cells at the end. Typed by hand, a short row has lost a bar.
        if written_here and len(line) <= max(headings):
            title = f"This row has {len(line)} of the table's {len(lines[0])} cells."
            mistakes.excuse(" ".join(cell.text for cell in line))
            mistakes.reject(
                Code.TABLE_SHAPE, title, line[-1].span, "Give every column a cell, even an empty one."
            )
        blank = Cell("", line[-1].span)
        return {
            heading.name: line[index] if index < len(line) else blank for index, heading in headings.items()
        }

    rows = tuple(mistakes.sound(read_row, lines[1:]))
    untyped = (h for h in headings.values() if not h.type_name and not any(row[h.name].text for row in rows))
    # The rows that were lost may be the only ones to show a column's type.
    if len(rows) < len(lines) - 1 and any(untyped):
        mistakes.excuse(" ".join(cell.text for line in lines for cell in line))
        raise Rejected
    return Table(span, file, {h.name: h for h in headings.values()}, rows)
