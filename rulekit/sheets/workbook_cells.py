"""Gives a table's rows what only a workbook has: formats, merged cells and formulas."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.sheets.cells import Cell
from rulekit.sheets.doubts import RowChoices
from rulekit.sheets.headings import (
    COPIES_NAME,
    Expected,
)
from rulekit.sheets.stray_rows import NAMING
from rulekit.sheets.workbooks import SheetText


def _is_shared(name: str) -> bool:
    """Whether a cell that is merged over several rows plainly holds for each of them."""
    return not (name == "space" or NAMING.fullmatch(name) or COPIES_NAME.fullmatch(name))


def as_in_workbook(
    sheet: SheetText, at: int, rows: dict[int, list[Cell]], names: dict[int, str]
) -> list[Cell]:
    """The row at that index, with its formats and with the cells that it shares with rows above."""
    line = list(rows[at])
    for index, name in names.items() if sheet.shown or sheet.merged else ():
        top = sheet.merged.get((at, index), at)
        top = top if top in rows and _is_shared(name) and not line[index].text else at
        line[index] = evolve(rows[top][index], shown=sheet.shown.get((top, index), ""))
    return line


def workbook_doubts(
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
