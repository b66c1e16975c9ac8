"""Reads one sheet of an .xlsx or .ods workbook as CSV text, in which each line is the row of that number."""

import csv
import io
from datetime import date, time, timedelta
from pathlib import Path

from rulekit import limits
from rulekit.diagnostics import Code, Diagnostic, suggest
from rulekit.errors import LoadError
from rulekit.spans import SourceFile, Span
from rulekit.syntax.decoding import printable, read_bytes, tidy
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources
from rulekit.syntax.tree import Node

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")
WORKBOOK_BYTES = 20_000_000
WORKBOOK_CELLS = 1_000_000


def read_sheet(
    sources: Sources, path: Path, name: str, named_at: Node, sheet: Node, mistakes: Mistakes
) -> tuple[SourceFile, list[Diagnostic]]:
    """The sheet, and the doubts about it."""
    data = read_bytes(sources, path, name, WORKBOOK_BYTES, mistakes, named_at.span)
    try:
        return _read(data, path, name, named_at, sheet, mistakes)
    except (Rejected, LoadError, KeyboardInterrupt, SystemExit):
        raise
    except ImportError:
        hint = "Install it with `pip install python-calamine`, or save the sheet as CSV."
        mistakes.reject(
            Code.UNREADABLE_FILE, "Reading a workbook needs python-calamine.", named_at.span, hint
        )
    # A damaged archive can raise nearly anything, and a panic in the reader is no Exception.
    except BaseException:
        title = f"Cannot read {name}: it is damaged, has a password, or is no workbook."
        hint = "Open it in your spreadsheet, and save it again without a password, or save it as CSV."
        mistakes.reject(Code.UNREADABLE_FILE, title, named_at.span, hint)


def _read(
    data: bytes, path: Path, name: str, named_at: Node, sheet: Node, mistakes: Mistakes
) -> tuple[SourceFile, list[Diagnostic]]:
    # Most games have no workbook, and need not wait for these.
    from zipfile import ZipFile

    from python_calamine import CalamineWorkbook

    from rulekit.sheets.workbook_survey import survey

    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > WORKBOOK_BYTES:
        mistakes.too_much(f"Unpacked, {name} has too many bytes.", WORKBOOK_BYTES, named_at.span)
    if archive.testzip():
        raise ValueError("a member is not what the archive says")
    sheets = survey(archive)
    if sum(found.rows * found.columns for found in sheets.values()) > WORKBOOK_CELLS:
        mistakes.too_much(f"The sheets of {name} span too many cells.", WORKBOOK_CELLS, named_at.span)
    if sum(found.characters for found in sheets.values()) > WORKBOOK_BYTES:
        mistakes.too_much(f"The cells of {name} have too many letters.", WORKBOOK_BYTES, named_at.span)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    shown = [each.name for each in book.sheets_metadata if each.visible == type(each.visible).Visible]
    filled = [title for title in shown if title in sheets and sheets[title].rows] or [*sheets]
    chosen = _named_sheet(sheet, [*sheets], name, mistakes) if sheet else filled[0]
    rows = []
    if sheets[chosen].rows:
        rows = book.get_sheet_by_name(chosen, load_merged_cells=False).to_python(skip_empty_area=False)
    cells = [[_text(value) for value in row] for row in rows]
    for (row, column), error in sheets[chosen].errors.items():
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = _text(error)
    csv.writer(out := io.StringIO(), lineterminator="\n").writerows(cells)
    if (size := len(out.getvalue().encode())) > limits.FILE_BYTES:
        mistakes.too_much(
            f"As text, this sheet of {name} has too many bytes.", limits.FILE_BYTES, named_at.span
        )
    mistakes.count_file(size, named_at.span)
    file = SourceFile(f"{name}[{_text(chosen)}]" if len(sheets) > 1 else name, tidy(out.getvalue()), path)

    doubts = []
    if not sheet and len(filled) > 1:
        title = f"{name} has several sheets, and the first is read: {', '.join(map(_text, filled[:20]))}."
        hint = f'Say which you mean: from {named_at.text} sheet "{_text(chosen)}"'
        doubts.append(Diagnostic(Code.DOUBTFUL_TABLE, title, named_at.span, hint))
    if (at := sheets[chosen].unsaved_formula) is not None:
        title = "A formula in this row was saved without its result, and is read as empty."
        hint = "Open the workbook in your spreadsheet, and save it again."
        doubts.append(Diagnostic(Code.DOUBTFUL_TABLE, title, _row_span(file, at), hint))
    if (at := sheets[chosen].merged_rows) is not None:
        title = "A cell in this row is merged with those below it, and counts only for this row."
        hint = "Unmerge the cells, and fill in each."
        doubts.append(Diagnostic(Code.DOUBTFUL_TABLE, title, _row_span(file, at), hint))
    return file, doubts


def _named_sheet(sheet: Node, titles: list[str], name: str, mistakes: Mistakes) -> str:
    found = next((title for title in titles if _text(title).lower() == sheet.string.lower()), None)
    if found is None:
        hint = suggest(sheet.string, map(_text, titles))
        mistakes.reject(Code.UNKNOWN_NAME, f"{name} has no sheet `{sheet.string}`.", sheet.span, hint)
    return found


def _row_span(file: SourceFile, row: int) -> Span:
    start = file.line_starts[min(row, len(file.line_starts) - 2)]
    return Span(file, start, start + 1)


def _text(value: float | str | date | time | timedelta) -> str:
    """As a spreadsheet shows it, on one line."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else printable(" ".join(str(value).split()))
