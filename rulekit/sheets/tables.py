"""Tables, written in a rule file or saved by a spreadsheet, as headings and rows of cells."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve, frozen

from rulekit import limits
from rulekit.diagnostics import Code, Diagnostic
from rulekit.sheets.cells import Cell, first_rows, looks_numeric, split_file, split_row, stray_quotes
from rulekit.sheets.headings import (
    Expected,
    Heading,
    evidence,
    find_header,
    heading_of,
    sheet_headings,
    written_headings,
)
from rulekit.sheets.stray_rows import without_stray_rows
from rulekit.sheets.workbooks import WORKBOOK_SUFFIXES, read_sheet
from rulekit.spans import SourceFile, Span
from rulekit.syntax.decoding import printable, read_file
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources, path_inside
from rulekit.syntax.tree import Node

_SEPARATOR_CELL = re.compile(r":?[-–—=]+:?")
_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 51


@frozen
class Table:
    """`remarks` are notes and warnings on how it was read."""

    span: Span
    file: SourceFile
    headings: dict[str, Heading]
    rows: tuple[dict[str, Cell], ...]
    remarks: tuple[Diagnostic, ...] = ()

    @property
    def is_sheet(self) -> bool:
        """A sheet is kept for other ends too, so it is read more leniently than rows in a rule file."""
        return self.file is not self.span.file


def read_table(node: Node, mistakes: Mistakes, expected: Expected, sources: Sources) -> Table:
    """Reads a `rows` or `file` node."""
    if node.kind == "rows":
        lines = [line for row in node if not _is_blank(line := split_row(row.span))]
        _refuse_empty(lines, node.span, mistakes)
        return _assemble(lines, written_headings(lines[0], expected.known, mistakes), node.span, mistakes)
    name, sheet, *columns = node
    declared = {
        heading.name: heading for heading in (heading_of(c, expected.known, mistakes) for c in columns)
    }
    expected = evolve(expected, keys={*expected.keys, *declared}, read={*expected.read, *declared})
    lines, remarks = _sheet_lines(name, sheet, expected, mistakes, sources)
    _refuse_empty(lines, name.span, mistakes)
    header, *body = lines
    headings = sheet_headings(header, expected, mistakes, remarks)
    headings = {index: declared.get(heading.name, heading) for index, heading in headings.items()}
    remarks += _unnamed_columns(header, body)
    for line in body:
        line[: len(header)] = [
            c if i in headings else Cell("", c.span) for i, c in enumerate(line[: len(header)])
        ]
    names = {index: heading.name for index, heading in headings.items()}
    body = without_stray_rows(
        header, [[] if _is_blank(row) else row for row in body], names, remarks, expected
    )
    table = _assemble([header, *body], headings, name.span, mistakes)
    for heading in declared.values():
        if heading.name not in table.headings:
            title = f"{table.file.name} has no column `{heading.name}`."
            mistakes.reject(
                Code.TABLE_SHAPE, title, heading.span, f"Its columns are: {', '.join(table.headings)}."
            )
    return evolve(table, remarks=tuple(remarks))


def _is_blank(line: list[Cell]) -> bool:
    return all(not cell.text or _SEPARATOR_CELL.fullmatch(cell.text) for cell in line)


def _refuse_empty(lines: list[list[Cell]], span: Span, mistakes: Mistakes) -> None:
    if not lines or _is_blank(lines[0]):
        mistakes.reject(Code.TABLE_SHAPE, "This table is empty.", span, "Its first row names the columns.")
    if sum(bool(cell.text) for cell in lines[0]) > limits.COLUMNS:
        mistakes.too_much("This table has too many columns.", limits.COLUMNS, lines[0][0].span)


def _sheet_lines(
    name: Node, sheet: Node, expected: Expected, mistakes: Mistakes, sources: Sources
) -> tuple[list[list[Cell]], list[Diagnostic]]:
    """The rows from the header on, split at whichever delimiter gives the most convincing header."""
    path, shown = _locate(name, mistakes, sources)
    remarks: list[Diagnostic] = []
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        (file, remarks), delimiters = read_sheet(sources, path, shown, name, sheet, mistakes), ","
    elif sheet:
        mistakes.reject(
            Code.MISPLACED, "Only a workbook has sheets.", sheet.span, "Leave out `sheet` and its name."
        )
    else:
        file, delimiters = read_file(sources, path, shown, mistakes, name.span), _DELIMITERS

    def trial(delimiter: str) -> tuple[tuple[int, ...], str, int]:
        rows = first_rows(file, delimiter, _HEADER_WITHIN) or [[]]
        filled = [[c for c in row if c and not _SEPARATOR_CELL.fullmatch(c)] for row in rows]
        at = find_header(filled, expected)
        fitting = sum(1 < len(row) <= len(rows[at]) for row in rows[at + 1 :])
        return (evidence(filled[at], expected), fitting, len(filled[at])), delimiter, at

    _, delimiter, at = max(map(trial, delimiters), key=lambda found: found[0])
    lines = split_file(file, delimiter, mistakes)
    remarks += [*stray_quotes(file, delimiter), *_rows_above(lines[:at], lines[at] if lines else [])]
    return lines[at:], [*remarks, *_missing_header(lines[at:], expected)]


def _missing_header(lines: list[list[Cell]], expected: Expected) -> Iterator[Diagnostic]:
    """In a table of words alone, nothing but its words sets the header apart."""
    header, *body = ([cell.text for cell in line] for line in lines or [[]])
    if not any(header) or evidence(header, expected) or any(looks_numeric(c) for row in body for c in row):
        return
    recurs = any(cell and cell == top for row in body for cell, top in zip(row, header, strict=False))
    if recurs or sum(map(bool, header)) == 1 or any(len(top.split()) > 3 for top in header):
        title = "This row is read as the header, but may be the table's first row."
        hint = "If the header is missing, add one. If this is it, call one of the columns `name`."
        yield Diagnostic(Code.DOUBTFUL_TABLE, title, next(c.span for c in lines[0] if c.text), hint)


def _rows_above(above: list[list[Cell]], header: list[Cell]) -> Iterator[Diagnostic]:
    """A title needs no mention. A row as wide as the table may be part of it."""
    width = sum(bool(cell.text) for cell in header)
    for line in above:
        filled = [cell for cell in line if cell.text]
        if len(filled) > max(1, width // 2) and not _is_blank(line):
            is_doubtful = len(filled) > 2 and any(looks_numeric(cell.text) for cell in filled)
            title = f"Line {header[0].span.line} is read as the header, and all above it is left out."
            hint = "If this row belongs to the table, put a header above it, with a column `name`."
            yield Diagnostic(
                Code.DOUBTFUL_TABLE if is_doubtful else Code.TABLE_READING, title, filled[0].span, hint
            )
            return


def _unnamed_columns(header: list[Cell], body: list[list[Cell]]) -> Iterator[Diagnostic]:
    cells = (
        cell for line in body for cell, top in zip(line, header, strict=False) if cell.text and not top.text
    )
    if first := next(cells, None):
        title = "Cells under no heading are left out, such as this one."
        yield Diagnostic(
            Code.TABLE_READING, title, first.span, "If they matter, give their column a heading."
        )


def _locate(name: Node, mistakes: Mistakes, sources: Sources) -> tuple[Path, str]:
    """The table's path, and what messages call it."""
    owner, written = name.span.file, name.text[1:-1].strip()
    path = path_inside(owner.path.parent, written, sources) if owner.path else None
    if path is None or owner.path is None:
        title = "A table must lie in the rule file's own folder, or below it."
        mistakes.reject(Code.OUTSIDE_FOLDER, title, name.span, "Copy the table next to the rule file.")
    if path.suffix.lower() not in _SUFFIXES:
        title = "The name of a table's file ends in .xlsx, .ods, .csv, .tsv or .txt."
        mistakes.reject(
            Code.UNREADABLE_FILE, title, name.span, "From a spreadsheet, save it as CSV or as .xlsx."
        )
    return path, printable(str(Path(owner.name).parent / path.relative_to(owner.path.parent)))


def _assemble(lines: list[list[Cell]], headings: dict[int, Heading], span: Span, mistakes: Mistakes) -> Table:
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
