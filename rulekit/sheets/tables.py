"""Tables, written in a rule file or saved by a spreadsheet, as headings and rows of cells."""

from pathlib import Path

from attrs import evolve, frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import SourceFile, Span
from rulekit.sheets.cells import (
    SEPARATOR_CELL,
    Cell,
    first_rows,
    is_blank,
    joined_rows,
    split_file,
    split_row,
)
from rulekit.sheets.doubts import RowChoices, added_to_block
from rulekit.sheets.headings import (
    Expected,
    Heading,
    evidence,
    find_header,
    heading_of,
    sheet_headings,
    written_headings,
)
from rulekit.sheets.margins import clear_margins, missing_header, rows_above
from rulekit.sheets.stray_rows import without_stray_rows
from rulekit.sheets.workbook_cells import as_in_workbook, workbook_doubts
from rulekit.sheets.workbooks import WORKBOOK_SUFFIXES, SheetText, read_sheet
from rulekit.syntax.decoding import printable, read_file
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources, path_inside
from rulekit.syntax.tree import Node

_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 51


@frozen
class Table:
    """`source` is its `rows` or `file` node. `remarks` are notes on how it was read, and doubts."""

    source: Node
    file: SourceFile
    headings: dict[str, Heading]
    rows: tuple[dict[str, Cell], ...]
    remarks: tuple[Diagnostic, ...] = ()

    @property
    def span(self) -> Span:
        return self.source[0].span if self.source.kind == "file" else self.source.span

    @property
    def is_sheet(self) -> bool:
        """A sheet is kept for other ends too, so it is read more leniently than rows in a rule file."""
        return self.file is not self.span.file

    def stating(self, heading: Heading, type_name: str) -> Fix:
        """The edit of the rule file that gives a column this type."""
        line = f"{heading.side} {heading.name}: {type_name}".strip()
        is_in_sheet = heading.span.file is not self.span.file
        return added_to_block(self.source, [line]) if is_in_sheet else Fix(heading.span, line)


def read_table(node: Node, mistakes: Mistakes, expected: Expected, sources: Sources) -> Table:
    """Reads a `rows` or `file` node."""
    if node.kind == "rows":
        lines = [line for row in node if not is_blank(line := split_row(row.span))]
        _refuse_empty(lines, node.span, mistakes)
        return _assemble(lines, written_headings(lines[0], expected.known, mistakes), node, mistakes)
    columns = (heading_of(each, expected.known, mistakes) for each in node if each.kind == "column")
    declared = {heading.name: heading for heading in columns}
    expected = evolve(expected, keys={*expected.keys, *declared}, read={*expected.read, *declared})
    sheet, delimiter, at = _open_sheet(node, expected, mistakes, sources)
    lines = split_file(sheet.file, delimiter, mistakes)
    _refuse_empty(lines[at:], node[0].span, mistakes)
    header, body, remarks = lines[at], lines[at + 1 :], list(sheet.doubts)
    headings = sheet_headings(header, expected, mistakes, remarks)
    names = {index: heading.name for index, heading in headings.items()}
    for heading in declared.values():
        if heading.name not in names.values():
            title = f"{sheet.file.name} has no column `{heading.name}`."
            mistakes.reject(
                Code.TABLE_SHAPE, title, heading.span, f"Its columns are: {', '.join(names.values())}."
            )
    headings = _as_declared(headings, declared, expected, mistakes)
    remarks += clear_margins(header, body, headings, expected)
    names = {index: heading.name for index, heading in headings.items()}
    choices = RowChoices(node, lines, mistakes)
    remarks += rows_above(lines[:at], header, body, expected, choices)
    remarks += missing_header(header, body, headings, expected, node)
    joined = [lines[index] for index in joined_rows(sheet.file, delimiter) if index < len(lines)]
    if joined := [line for line in joined if not choices.of(line)]:
        advice = 'Inside a cell, one is written twice: "a ""big"" hut".'
        remarks.append(choices.doubt("A quotation mark joins this row to those below.", joined, advice))
    body = [[] if is_blank(line) else line for line in body]
    kept = without_stray_rows(header, body, names, remarks, expected, choices)
    rows = {at + 1 + position: body[position] for position in kept}
    remarks += workbook_doubts(sheet, rows, names, expected, choices)
    filled = [as_in_workbook(sheet, index, rows, names) for index in rows]
    return evolve(_assemble([header, *filled], headings, node, mistakes), remarks=tuple(remarks))


def _as_declared(
    headings: dict[int, Heading], declared: dict[str, Heading], expected: Expected, mistakes: Mistakes
) -> dict[int, Heading]:
    """In the block after `from`, `amount: copies` makes that column the copies."""
    headings = {index: declared.get(heading.name, heading) for index, heading in headings.items()}
    for index, heading in headings.items():
        if heading.type_name and heading.type_name.name == "copies" and "copies" not in expected.types:
            if any(other.name == "copies" for other in headings.values() if other is not heading):
                mistakes.reject(Code.TABLE_SHAPE, "Another column is the copies already.", heading.span)
            headings[index] = Heading("copies", heading.span)
    return headings


def _refuse_empty(lines: list[list[Cell]], span: Span, mistakes: Mistakes) -> None:
    if not lines or is_blank(lines[0]):
        mistakes.reject(Code.TABLE_SHAPE, "This table is empty.", span, "Its first row names the columns.")
    if sum(bool(cell.text) for cell in lines[0]) > limits.COLUMNS:
        mistakes.too_much("This table has too many columns.", limits.COLUMNS, lines[0][0].span)


def _open_sheet(
    source: Node, expected: Expected, mistakes: Mistakes, sources: Sources
) -> tuple[SheetText, str, int]:
    """With the delimiter that gives the most convincing header, and that header's index."""
    name, title = source[0], source[1]
    path, shown = _locate(name, mistakes, sources)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheet, delimiters = read_sheet(sources, path, shown, name, title, mistakes), ","
    elif title:
        mistakes.reject(
            Code.MISPLACED, "Only a workbook has sheets.", title.span, "Leave out `sheet` and its name."
        )
    else:
        sheet, delimiters = SheetText(read_file(sources, path, shown, mistakes, name.span)), _DELIMITERS

    def trial(delimiter: str) -> tuple[tuple[int, ...], str, int]:
        rows = first_rows(sheet.file, delimiter, _HEADER_WITHIN) or [[]]
        filled = [[c for c in row if c and not SEPARATOR_CELL.fullmatch(c)] for row in rows]
        at = find_header(filled, expected)
        fitting = sum(1 < len(row) <= len(rows[at]) for row in rows[at + 1 :])
        return (evidence(filled[at], expected), fitting, len(filled[at])), delimiter, at

    _, delimiter, at = max(map(trial, delimiters), key=lambda found: found[0])
    return sheet, delimiter, at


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


def _assemble(
    lines: list[list[Cell]], headings: dict[int, Heading], source: Node, mistakes: Mistakes
) -> Table:
    file = lines[0][0].span.file
    written_here = file is source.span.file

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
    return Table(source, file, {h.name: h for h in headings.values()}, rows)
