"""Tables, written in a rule file or saved by a spreadsheet, as headings and rows of cells."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.spans import SourceFile, Span
from rulekit.syntax.decoding import read_file
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.parsing import parse_heading
from rulekit.syntax.tree import Node

_SEPARATOR_CELL = re.compile(r":?[-–—=]+:?")
_HEADING = re.compile(r"[^\W\d]\w*( +\w+)?( *: *(\d+ +)?\w+)?")
_DELIMITERS = ",;\t|"


@frozen
class Cell:
    text: str
    span: Span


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


def read_table(node: Node, mistakes: Mistakes, *, expected: Collection[str] = ()) -> Table:
    """Reads a `rows` or `file` node. `expected` columns help to find the header below a title."""
    if node.kind == "rows":
        return _assemble([_split_row(row.span) for row in node], {}, node.span, mistakes)
    declared = {heading.name: heading for heading in (_heading(c, mistakes) for c in node.children[1:])}
    file = read_file(*_locate(node[0], mistakes), mistakes, node[0].span)
    table = _assemble(_read_csv(file, {*expected, *declared}, mistakes), declared, node[0].span, mistakes)
    for heading in declared.values():
        if heading.name not in table.headings:
            hint = "Its columns are: " + ", ".join(table.headings) + "."
            mistakes.reject(
                Code.TABLE_SHAPE, f"{file.name} has no column `{heading.name}`.", heading.span, hint
            )
    return table


def _locate(name: Node, mistakes: Mistakes) -> tuple[Path, str]:
    owner = name.span.file
    relative = name.text[1:-1].strip().replace("\\", "/")
    with suppress(OSError, RuntimeError, ValueError):
        if owner.path and (path := (owner.path.parent / relative).resolve()).is_relative_to(
            owner.path.parent
        ):
            return path, str(Path(owner.name).parent / relative)
    mistakes.reject(
        Code.OUTSIDE_FOLDER,
        "A table must lie in the rule file's own folder, or below it.",
        name.span,
        "Copy the table next to the rule file.",
    )


def _split_row(row: Span) -> list[Cell]:
    text = row.file.text
    start = text.index("|", text.rindex("\n", row.start, row.end)) + 1
    cells = []
    for part in text[start : row.end].split("|"):
        cells.append(_cell(part, row.file, start))
        start += len(part) + 1
    if re.match(r"#(?![0-9a-fA-F]{3,6}$)|$", cells[-1].text):
        cells.pop()
    return cells


def _cell(raw: str, file: SourceFile, start: int) -> Cell:
    text = raw.strip()
    start += len(raw) - len(raw.lstrip()) if text else 0
    return Cell(" ".join(text.split()), Span(file, start, start + len(text)))


def _read_csv(file: SourceFile, expected: set[str], mistakes: Mistakes) -> list[list[Cell]]:
    """The rows from the header on, split at whichever delimiter gives the most convincing header."""
    best: tuple[tuple[int, ...], str, int] = ((0, 0), ",", 0)
    for delimiter in _DELIMITERS:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            for row in csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True):
                rows.append([cell.strip().lower() for cell in row if cell.strip()])
                if len(rows) > 50:
                    break
        for index, row in enumerate(rows):
            if row and all(_HEADING.fullmatch(cell) or index == 0 for cell in row):
                known = sum(cell.partition(":")[0].split()[-1] in expected for cell in row if cell[0] != ":")
                best = max(best, ((known, len(row)), delimiter, index), key=lambda found: found[0])
    _, delimiter, header = best
    return _csv_cells(file, delimiter, mistakes)[header:]


def _csv_cells(file: SourceFile, delimiter: str, mistakes: Mistakes) -> list[list[Cell]]:
    reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    start = 0
    try:
        for row in reader:
            end = file.line_starts[reader.line_num]
            cells = []
            for raw in row:
                found = file.text.find(raw, start, end)
                cells.append(_cell(raw, file, max(found, start)))
                start = min(end - 1, found + len(raw) + 1) if found >= 0 else start
            rows.append(cells)
            start = end
    except csv.Error:
        title = "This row cannot be read. Is a quotation mark left open?"
        mistakes.reject(Code.TABLE_SHAPE, title, Span(file, start, start + 1))
    return rows


def _heading(column: Node, mistakes: Mistakes) -> Heading:
    first, second, count, type_name = column
    if second and first.name not in ("front", "back"):
        hint = f"Join the words: `{first.name}_{second.name}`."
        mistakes.reject(Code.TABLE_SHAPE, "A column's name is one word.", column.span, hint)
    return Heading(
        name=(second or first).name,
        span=column.span,
        side=first.name if second else "",
        type_name=type_name or None,
        count=int(count.text) if count else 0,
    )


def _headings(header: list[Cell], declared: dict[str, Heading], mistakes: Mistakes) -> dict[int, Heading]:
    if sum(bool(cell.text) for cell in header) > limits.COLUMNS:
        mistakes.too_much("This table has too many columns.", limits.COLUMNS, header[0].span)
    headings: dict[int, Heading] = {}
    for index, cell in enumerate(header):
        if not cell.text:
            continue
        column = parse_heading(cell.text, cell.span, mistakes)
        if column is None:
            hint = "The first row names the columns, with one word each, such as `steps` or `slide: space`."
            mistakes.reject(Code.TABLE_SHAPE, f"`{cell.text[:40]}` cannot name a column.", cell.span, hint)
        heading = _heading(column, mistakes)
        if any(heading.name == earlier.name for earlier in headings.values()):
            mistakes.reject(Code.TABLE_SHAPE, f"Two columns are called `{heading.name}`.", cell.span)
        headings[index] = declared.get(heading.name, heading)
    return headings


def _assemble(lines: list[list[Cell]], declared: dict[str, Heading], span: Span, mistakes: Mistakes) -> Table:
    lines = [line for line in lines if not all(not c.text or _SEPARATOR_CELL.fullmatch(c.text) for c in line)]
    if not lines:
        mistakes.reject(Code.TABLE_SHAPE, "This table is empty.", span, "Its first row names the columns.")
    headings = _headings(lines[0], declared, mistakes)
    file = lines[0][0].span.file
    written_here = file is span.file

    def read_row(line: list[Cell]) -> dict[str, Cell]:
        for index, cell in enumerate(line):
            if cell.text and index not in headings:
                mistakes.reject(Code.TABLE_SHAPE, "This cell is under no column.", cell.span)
        # Spreadsheets leave out empty cells at the end. Typed by hand, a short row has lost a bar.
        if written_here and len(line) <= max(headings):
            title = f"This row has {len(line)} of the table's {len(lines[0])} cells."
            mistakes.reject(
                Code.TABLE_SHAPE, title, line[-1].span, "Give every column a cell, even an empty one."
            )
        blank = Cell("", line[-1].span)
        return {
            heading.name: line[index] if index < len(line) else blank for index, heading in headings.items()
        }

    return Table(
        span, file, {h.name: h for h in headings.values()}, tuple(mistakes.each(read_row, lines[1:]))
    )
