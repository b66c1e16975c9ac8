"""Reads one sheet of an .xlsx or .ods workbook as CSV text, in which each line is the row of that number."""

import csv
import io
import re
from datetime import date, time, timedelta
from itertools import product
from pathlib import Path

from attrs import Factory, frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix, suggest
from rulekit.base.errors import LoadError
from rulekit.base.spans import SourceFile
from rulekit.sheets.cells import name_of
from rulekit.sheets.doubts import doubt
from rulekit.syntax.decoding import printable, read_bytes, tidy
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources
from rulekit.syntax.tree import Node

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")
WORKBOOK_BYTES = 20_000_000
WORKBOOK_CELLS = 1_000_000
_BESIDE_THE_TABLE = re.compile(
    r"notes?|read_?me|about|help|instructions|rules|ideas|to_?do|change_?log|summary|totals|stats|statistics"
    r"|charts?|legend|notizen|regeln|statistik"
)


@frozen
class SheetText:
    """A table's file, and what CSV cannot say of a workbook's cells. Rows and columns count from 0."""

    file: SourceFile
    doubts: list[Diagnostic] = Factory(list)
    shown: dict[tuple[int, int], str] = Factory(dict)
    unsaved_formulas: list[tuple[int, int]] = Factory(list)
    # For each cell that is merged with one above it, the row of that one.
    merged: dict[tuple[int, int], int] = Factory(dict)


def read_sheet(
    sources: Sources, path: Path, name: str, named_at: Node, sheet: Node, mistakes: Mistakes
) -> SheetText:
    data = read_bytes(sources, path, name, WORKBOOK_BYTES, mistakes, named_at.span)
    try:
        return _read(data, path, name, named_at, sheet, mistakes)
    except (Rejected, LoadError, KeyboardInterrupt, SystemExit):
        raise
    except ImportError as error:
        hint = "Save the sheet as CSV, or install rulekit anew on a computer."
        title = f"Reading {name} needs {error.name}, which is missing here."
        mistakes.reject(Code.UNREADABLE_FILE, title, named_at.span, hint)
    # A damaged archive can raise nearly anything, and a panic in the reader is no Exception.
    except BaseException:
        title = f"Cannot read {name}: it is damaged, has a password, or is no workbook."
        hint = "Open it in your spreadsheet, and save it again without a password, or save it as CSV."
        mistakes.reject(Code.UNREADABLE_FILE, title, named_at.span, hint)


def _read(data: bytes, path: Path, name: str, named_at: Node, sheet: Node, mistakes: Mistakes) -> SheetText:
    # Most games have no workbook, and need not wait for these.
    from zipfile import ZipFile

    from python_calamine import CalamineWorkbook

    from rulekit.sheets.number_formats import Formatter
    from rulekit.sheets.workbook_survey import survey

    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > WORKBOOK_BYTES:
        mistakes.too_much(f"Unpacked, {name} has too many bytes.", WORKBOOK_BYTES, named_at.span)
    if archive.testzip():
        raise ValueError("a member is not what the archive says")
    sheets = survey(archive)
    if sum(each.rows * each.columns for each in sheets.values()) > WORKBOOK_CELLS:
        mistakes.too_much(f"The sheets of {name} span too many cells.", WORKBOOK_CELLS, named_at.span)
    if sum(each.characters for each in sheets.values()) > WORKBOOK_BYTES:
        mistakes.too_much(f"The cells of {name} have too many letters.", WORKBOOK_BYTES, named_at.span)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    visible = [each.name for each in book.sheets_metadata if each.visible == type(each.visible).Visible]
    filled = [title for title in visible if title in sheets and sheets[title].rows] or [*sheets]
    chosen = _named_sheet(sheet, [*sheets], name, mistakes) if sheet else filled[0]
    found, rows = sheets[chosen], []
    if found.rows:
        rows = book.get_sheet_by_name(chosen, load_merged_cells=False).to_python(skip_empty_area=False)
    cells = [[_text(value) for value in row] for row in rows]
    for (row, column), error in found.errors.items():
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = _text(error)
    csv.writer(out := io.StringIO(), lineterminator="\n").writerows(cells)
    if (size := len(out.getvalue().encode())) > limits.FILE_BYTES:
        mistakes.too_much(
            f"As text, this sheet of {name} has too many bytes.", limits.FILE_BYTES, named_at.span
        )
    mistakes.count_file(size, named_at.span)
    file = SourceFile(f"{name}[{_text(chosen)}]" if len(sheets) > 1 else name, tidy(out.getvalue()), path)

    read = SheetText(file, unsaved_formulas=found.unsaved_formulas)
    rivals = [title for title in filled[1:] if not _BESIDE_THE_TABLE.fullmatch(name_of(title))]
    if not sheet and rivals:
        choice = f'{named_at.text} sheet "{_escaped(_text(chosen))}"'
        title = (
            f"{name} has several sheets: {', '.join(map(_text, filled[:20]))}{', ...' * (len(filled) > 20)}."
        )
        hint = f"Say which you mean: from {choice}"
        read.doubts.append(doubt(title, named_at.span, hint, Fix(named_at.span, choice)))
    if found.formats:
        formatter = Formatter()
        read.shown.update({at: _text(formatter.shown(*number)) for at, number in found.formats.items()})
    for area, text in found.shown:
        read.shown.update(dict.fromkeys(product(*area), _text(text)))
    for spanned, column in found.merged:
        below = range(spanned.start + 1, min(spanned.stop, found.rows))
        mistakes.spend(len(below), named_at.span)
        read.merged.update({(row, column): spanned.start for row in below})
    return read


def _named_sheet(sheet: Node, titles: list[str], name: str, mistakes: Mistakes) -> str:
    found = next((title for title in titles if _text(title).lower() == sheet.string.lower()), None)
    if found is None:
        hint = suggest(sheet.string, map(_text, titles))
        mistakes.reject(Code.UNKNOWN_NAME, f"{name} has no sheet `{sheet.string}`.", sheet.span, hint)
    return found


def _escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", text)


def _text(value: float | str | date | time | timedelta) -> str:
    """The value without its format, on one line."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else printable(" ".join(str(value).split()))
