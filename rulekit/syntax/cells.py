"""Splits a written row, or a spreadsheet's file, into cells."""

import csv
import io
import re
from contextlib import suppress

from attrs import frozen

from rulekit.diagnostics import Code
from rulekit.spans import SourceFile, Span
from rulekit.syntax.mistakes import Mistakes

_HEADING = re.compile(r"[^\W\d]\w*( +\w+)?( *: *(\d+ +)?\w+)?")
_DELIMITERS = ",;\t|"


@frozen
class Cell:
    text: str
    span: Span


def split_row(row: Span) -> list[Cell]:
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


def read_csv(file: SourceFile, expected: set[str], mistakes: Mistakes) -> list[list[Cell]]:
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
                if raw.endswith("\n") and file.text.endswith(raw.replace('"', '""')):
                    raise csv.Error
                found = file.text.find(raw, start, end)
                cells.append(_cell(raw, file, max(found, start)))
                start = min(end - 1, found + len(raw) + 1) if found >= 0 else start
            rows.append(cells)
            start = end
    except csv.Error:
        title = "This row cannot be read. Is a quotation mark left open?"
        mistakes.reject(Code.TABLE_SHAPE, title, Span(file, start, start + 1))
    return rows
