"""Splits a written row, or a spreadsheet's file, into cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

from attrs import frozen

from rulekit.base.diagnostics import Code
from rulekit.base.spans import SourceFile, Span
from rulekit.syntax.mistakes import Mistakes

SEPARATOR_CELL = re.compile(r":?[-–—=]+:?")
_NUMERIC = re.compile(r"[-−–+]? ?\d[\d.,]*(?:[eE]\+\d\d)?%?")
_PLACEHOLDER = re.compile(r"[-−–—_]+|[./∅]|n[/.]? ?a\.?|k\. ?a\.|none|null|nil", re.IGNORECASE)


@frozen
class Cell:
    """`shown` is how a workbook's format shows the value, such as `25%` for `0.25`."""

    text: str
    span: Span
    shown: str = ""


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


def is_blank(line: list[Cell]) -> bool:
    return all(not cell.text or SEPARATOR_CELL.fullmatch(cell.text) for cell in line)


def looks_numeric(text: str) -> bool:
    return bool(_NUMERIC.fullmatch(text))


def is_placeholder(text: str) -> bool:
    """What people write for an empty cell."""
    return bool(_PLACEHOLDER.fullmatch(text))


def is_leftover(text: str) -> bool:
    """A formula, or the error that one gave."""
    return bool(re.match(r"=\w+\(|#[A-Z/0]+[!?]$|#N/A$|#NV$|Err:\d+$", text))


def is_figure(text: str) -> bool:
    """A number, or what stands in the place of one."""
    return looks_numeric(text) or is_leftover(text) or (is_placeholder(text) and not text.isalpha())


def name_of(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def first_rows(file: SourceFile, delimiter: str, most: int) -> list[list[str]]:
    """As many as can be read."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, most):
            rows.append([cell.strip() for cell in row])
    return rows


def joined_rows(file: SourceFile, delimiter: str) -> Iterator[int]:
    """The index of each row in which an open quotation mark joins the lines up to the next one."""
    reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True, strict=True)
    for index in count():
        line = reader.line_num
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > line + 1:
                yield index


def split_file(file: SourceFile, delimiter: str, mistakes: Mistakes) -> list[list[Cell]]:
    # Only a quotation mark that is never closed takes in the added empty line.
    reader = csv.reader(io.StringIO(file.text + "\n"), delimiter=delimiter, skipinitialspace=True)
    rows = []
    start = 0
    try:
        for row in reader:
            if reader.line_num == len(file.line_starts):
                if row:
                    raise csv.Error
                break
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
