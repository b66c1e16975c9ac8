"""Splits a written row, or a spreadsheet's file, into cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from attrs import frozen

from rulekit.diagnostics import Code, Diagnostic
from rulekit.spans import SourceFile, Span
from rulekit.syntax.mistakes import Mistakes

_NUMERIC = re.compile(r"[-−–+]? ?\d[\d.,]*(?:[eE]\+\d\d)?%?")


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


def looks_numeric(text: str) -> bool:
    return bool(_NUMERIC.fullmatch(text))


def name_of(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def first_rows(file: SourceFile, delimiter: str, count: int) -> list[list[str]]:
    """As many as can be read."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, count):
            rows.append([cell.strip() for cell in row])
    return rows


def stray_quotes(file: SourceFile, delimiter: str) -> Iterator[Diagnostic]:
    """A quotation mark that is left open joins all rows up to the next one."""
    reader = csv.reader(io.StringIO(file.text), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > line + 1:
                start = file.line_starts[line]
                title = f"Lines {line + 1} to {reader.line_num} are read as one row."
                hint = 'Is a quotation mark left open? Inside a cell it is written twice: "a ""big"" hut".'
                yield Diagnostic(Code.DOUBTFUL_TABLE, title, Span(file, start, start + 1), hint)
                return


def split_file(file: SourceFile, delimiter: str, mistakes: Mistakes) -> list[list[Cell]]:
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
