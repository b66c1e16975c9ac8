"""Tables, written in a rule file or saved by a spreadsheet, as headings and rows of cells."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import evolve, frozen

from rulekit import limits
from rulekit.diagnostics import Code, Diagnostic, Fix
from rulekit.sheets.cells import Cell, first_rows, joined_rows, looks_numeric, split_file, split_row
from rulekit.sheets.doubts import RowChoices, added_to_block, doubt
from rulekit.sheets.headings import (
    COPIES_NAME,
    Expected,
    Heading,
    evidence,
    find_header,
    heading_of,
    sheet_headings,
    written_headings,
)
from rulekit.sheets.stray_rows import HAS_TOTAL, NAMING, without_stray_rows
from rulekit.sheets.workbooks import WORKBOOK_SUFFIXES, SheetText, read_sheet
from rulekit.spans import SourceFile, Span
from rulekit.syntax.decoding import printable, read_file
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources, path_inside
from rulekit.syntax.tree import Node

_SEPARATOR_CELL = re.compile(r":?[-–—=]+:?")
_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 51
_LIST_HEADING = re.compile(
    r"(\w+_)?(word|question|answer|prompt|clue|term|phrase|topic|category|item|role|task|wort|frage|begriff)s?"
)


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
        lines = [line for row in node if not _is_blank(line := split_row(row.span))]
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
    remarks += _clear_margins(header, body, headings, expected)
    names = {index: heading.name for index, heading in headings.items()}
    choices = RowChoices(node, lines, mistakes)
    remarks += _rows_above(lines[:at], header, body, expected, choices)
    remarks += _missing_header(header, body, headings, expected, node)
    joined = [lines[index] for index in joined_rows(sheet.file, delimiter) if index < len(lines)]
    if joined := [line for line in joined if not choices.of(line)]:
        advice = 'Inside a cell, one is written twice: "a ""big"" hut".'
        remarks.append(choices.doubt("A quotation mark joins this row to those below.", joined, advice))
    body = [[] if _is_blank(line) else line for line in body]
    kept = without_stray_rows(header, body, names, remarks, expected, choices)
    rows = {at + 1 + position: body[position] for position in kept}
    remarks += _workbook_doubts(sheet, rows, names, expected, choices)
    filled = [_as_in_workbook(sheet, index, rows, names) for index in rows]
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


def _is_blank(line: list[Cell]) -> bool:
    return all(not cell.text or _SEPARATOR_CELL.fullmatch(cell.text) for cell in line)


def _refuse_empty(lines: list[list[Cell]], span: Span, mistakes: Mistakes) -> None:
    if not lines or _is_blank(lines[0]):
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
        filled = [[c for c in row if c and not _SEPARATOR_CELL.fullmatch(c)] for row in rows]
        at = find_header(filled, expected)
        fitting = sum(1 < len(row) <= len(rows[at]) for row in rows[at + 1 :])
        return (evidence(filled[at], expected), fitting, len(filled[at])), delimiter, at

    _, delimiter, at = max(map(trial, delimiters), key=lambda found: found[0])
    return sheet, delimiter, at


def _missing_header(
    header: list[Cell], body: list[list[Cell]], headings: dict[int, Heading], expected: Expected, source: Node
) -> Iterator[Diagnostic]:
    """In a table of words alone, nothing but its words sets the header apart."""
    tops, rows = [cell.text for cell in header], [[cell.text for cell in line] for line in body]
    if evidence(tops, expected) or any(looks_numeric(cell) for row in rows for cell in row):
        return
    if any(h.name in expected.keys or _LIST_HEADING.fullmatch(h.name) for h in headings.values()):
        return
    recurs = any(cell and cell == top for row in rows for cell, top in zip(row, tops, strict=False))
    if recurs or len(headings) == 1 or any(len(top.split()) > 3 for top in tops):
        first = next(iter(headings.values()))
        line = f"{first.side} {first.name}".strip()
        hint = f"If the header is missing, add one. If this is it, write `{line}` in a block after `from`."
        title = "This row may be the header, or the table's first row."
        yield doubt(title, first.span, hint, added_to_block(source, [line]))


def _rows_above(
    above: list[list[Cell]],
    header: list[Cell],
    body: list[list[Cell]],
    expected: Expected,
    choices: RowChoices,
) -> Iterator[Diagnostic]:
    """A title needs no mention. A row like those of the table may have been sorted above its header."""

    def numbers_in(line: list[Cell]) -> tuple[int, ...]:
        return tuple(index for index, cell in enumerate(line) if looks_numeric(cell.text))

    least = max(1, sum(bool(cell.text) for cell in header) // 2)
    wide = [line for line in above if sum(bool(c.text) for c in line) > least and not _is_blank(line)]
    if not (wide := [line for line in wide if choices.of(line) != "skip"]):
        return
    shapes, is_sure = set(map(numbers_in, body)), evidence([cell.text for cell in header], expected)
    figured = (line for line in wide if numbers_in(line) and sum(bool(cell.text) for cell in line) > 2)
    title = f"Line {header[0].span.line} is read as the header"
    if alike := [line for line in figured if numbers_in(line) in shapes or not is_sure]:
        hint = (
            f'Move it below the header, or write `skip "{choices.label(alike[0])}"` in a block after `from`.'
        )
        found = choices.doubt(f"{title}, but this row may belong to the table.", alike, word="skip")
        yield evolve(found, hint=hint)
    else:
        place = next(cell.span for cell in wide[0] if cell.text)
        hint = "If this row belongs to the table, put a header above it, with a column `name`."
        yield Diagnostic(Code.TABLE_READING, f"{title}, and all above it is left out.", place, hint)


def _clear_margins(
    header: list[Cell], body: list[list[Cell]], headings: dict[int, Heading], expected: Expected
) -> Iterator[Diagnostic]:
    """Empties the cells that are under no heading, or in a table of sums beside this one."""
    cells = (
        cell for line in body for cell, top in zip(line, header, strict=False) if cell.text and not top.text
    )
    if first := next(cells, None):
        hint = "If they matter, give their column a heading."
        yield Diagnostic(
            Code.TABLE_READING, "Cells under no heading are left out, such as this one.", first.span, hint
        )
    if beside := _sums_beside(body, headings, expected):
        title = "This column and those after it are left out, as sums beside the table."
        hint = "If they are part of it, take out the empty column before them."
        yield Diagnostic(Code.TABLE_READING, title, headings[beside[0]].span, hint)
        for index in beside:
            del headings[index]
    for line in body:
        line[: len(header)] = [
            cell if index in headings else Cell("", cell.span)
            for index, cell in enumerate(line[: len(header)])
        ]


def _sums_beside(body: list[list[Cell]], headings: dict[int, Heading], expected: Expected) -> list[int]:
    """They stand after an empty column, and count something in rows of their own."""
    gap = next((index for index in headings if index > min(headings) and index - 1 not in headings), None)
    beside = [index for index in headings if gap and index >= gap]
    names = [headings[index].name for index in beside]
    if not any(COPIES_NAME.fullmatch(name) or HAS_TOTAL.search(name) for name in names):
        return []
    if any(name in (*expected.keys, *expected.read, *expected.known) for name in names):
        return []
    rows = {i: {at for at, line in enumerate(body) if i < len(line) and line[i].text} for i in headings}
    theirs, own = (set().union(*(rows[i] for i in rows if (i in beside) is side)) for side in (True, False))
    if len(beside) == 1:
        is_apart = len(theirs) == 1 < len(own) and bool(HAS_TOTAL.search(names[0]))
    else:
        has_labels = not any(looks_numeric(body[at][beside[0]].text) for at in rows[beside[0]])
        is_apart = has_labels and theirs != own and rows[beside[0]] == rows[beside[1]]
    return beside if is_apart else []


def _is_shared(name: str) -> bool:
    """Whether a cell that is merged over several rows plainly holds for each of them."""
    return not (name == "space" or NAMING.fullmatch(name) or COPIES_NAME.fullmatch(name))


def _as_in_workbook(
    sheet: SheetText, at: int, rows: dict[int, list[Cell]], names: dict[int, str]
) -> list[Cell]:
    """The row at that index, with its formats and with the cells that it shares with rows above."""
    line = list(rows[at])
    for index, name in names.items() if sheet.shown or sheet.merged else ():
        top = sheet.merged.get((at, index), at)
        top = top if top in rows and _is_shared(name) and not line[index].text else at
        line[index] = evolve(rows[top][index], shown=sheet.shown.get((top, index), ""))
    return line


def _workbook_doubts(
    sheet: SheetText,
    rows: dict[int, list[Cell]],
    names: dict[int, str],
    expected: Expected,
    choices: RowChoices,
) -> Iterator[Diagnostic]:
    def unsettled(places: Iterable[int]) -> list[list[Cell]]:
        return [rows[at] for at in sorted(set(places)) if not choices.of(rows[at])]

    unsaved = [(at, names[index]) for at, index in sheet.unsaved_formulas if at in rows and index in names]
    title = "A formula in this row was saved without its result."
    advice = "Open the workbook in your spreadsheet, and save it again. Until then the cell is empty."
    if lines := unsettled(at for at, name in unsaved if name in expected.read or not _is_shared(name)):
        yield choices.doubt(title, lines, advice)
    elif lines := unsettled(at for at, _ in unsaved):
        yield Diagnostic(Code.TABLE_READING, title, lines[0][0].span, advice)
    if lines := unsettled(
        at
        for (at, index), top in sheet.merged.items()
        if at in rows and top in rows and index in names and rows[top][index].text
        if not _is_shared(names[index])
    ):
        title = "This row's name or number is merged with the one above, so it may be no row of its own."
        yield choices.doubt(
            title, lines, "Unmerge the cells, and fill in each. Until then this one is empty."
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
