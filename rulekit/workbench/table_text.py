"""Writes a table into a rule file: a few cells as a `change`, or all of it anew."""

from collections.abc import Iterable, Mapping

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText, table_lines
from rulekit.loader import library
from rulekit.loader.analysis import Analysis
from rulekit.loader.table_export import TableRows
from rulekit.loader.variants.declarations import TABLES, Declaration
from rulekit.model.components import Column
from rulekit.model.types import NUMBER, TEXT, YESNO
from rulekit.view.wording import listed
from rulekit.workbench.edits import Inquiry

Row = Mapping[str, str]
DECLARING = (*TABLES, "route")
_EDITS = ("change", "add_rows", "remove_rows", "end_at")
# Their types are given.
_OF_ANY_TABLE = ("copies", "space", "name", "seat", "spaces", "links")


def declaration_of(analysis: Analysis, table: str) -> Declaration:
    for found in analysis.merged.all(*DECLARING) if analysis.merged else ():
        if found.name == table:
            return found
    raise InputError(f"The game no longer has the table `{table}`.")


def values_in_a_cell(declaration: Declaration, column: str) -> int:
    """For a column of lists."""
    tables = [*declaration.tables(), *declaration.replaced_tables()]
    return next(
        (t.headings[column].count for t in tables if column in t.headings and t.headings[column].count), 0
    )


def with_cells(text: RuleText, table: str, key: str, spellings: list[str], cells: Row) -> RuleText:
    """Rewrites a cell that the file has already, or else adds a row to a `change`, or else a new `change`."""
    known = {spelt.lower() for spelt in spellings if spelt}
    new: dict[str, str] = {}
    for column, value in cells.items():
        tables = (t for t in text.tables("change", "track", "path", named=table) if column in t.headings)
        rows = (row for t in tables if t.headings[0] == key for row in t.rows)
        if row := next((row for row in rows if row[key].text.strip().lower() in known), None):
            text = text.with_cell(row[column], value)
        else:
            new[column] = value
    if not new:
        return text
    new = {key: spellings[0], **new}
    fitting = next((t for t in text.tables("change", named=table) if t.headings == tuple(new)), None)
    return text.with_row(fitting, [*new.values()]) if fitting else text.with_table(f"change {table}", new)


def without_edits(text: RuleText, table: str) -> RuleText:
    while lines := text.find(*_EDITS, named=table):
        text = text.without(lines[0])
    return text


def declared_as(text: RuleText, table: str, lines: str) -> RuleText:
    """`lines` take the place of all that the file says of the table."""
    text = without_edits(text, table)
    if not (own := text.find(*DECLARING, named=table)):
        return text.appended(f"replace {lines}")
    line = own[0].span.file.line_text(own[0].span.line)
    return text.rewritten(own[0], "replace " * line.lower().startswith("replace") + lines)


def with_whole_table(text: RuleText, declaration: Declaration, table: TableRows) -> RuleText:
    """Plain spaces are left out."""
    rows = [row for row in table.rows if table.columns[0].name != "space" or any(row[1:])]
    if odd := next((cell for row in rows for cell in row if "|" in cell), None):
        raise InputError(f"Nothing was changed, as a cell cannot have | in it: {odd}")
    headings = [
        _heading(declaration, column, is_filled=any(row[at] for row in rows))
        for at, column in enumerate(table.columns)
    ]
    is_bare = not rows and headings == ["space", "name"]
    return declared_as(
        text, declaration.name, table.head if is_bare else table_lines(table.head, [headings, *rows])
    )


def _heading(declaration: Declaration, column: Column, *, is_filled: bool) -> str:
    """With the type, unless the cells show it."""
    of, name = column.type, f"{'back ' * (column.side == 'back')}{column.name}"
    if of.item:
        return f"{name}: {values_in_a_cell(declaration, column.name)} {of.item.name}"
    is_given = column.name in _OF_ANY_TABLE and (of == TEXT or column.name != "name")
    is_plain = is_given or of == NUMBER or (is_filled and of == YESNO) or of.name == column.name
    return name if is_plain else f"{name}: {of.name}"


def minding_sheets(text: RuleText, rewritten: Iterable[Declaration]) -> RuleText | Inquiry:
    """A table that is written anew no longer follows the user's spreadsheet, so that is asked first."""
    tables = (table for found in rewritten for table in found.tables())
    sheets = [t.file.name for t in tables if t.is_sheet and not library.is_shipped(t.file)]
    if not sheets:
        return text
    words = f"The table will stand in the rule file. Changes to {listed(sheets)} then no longer count here."
    return Inquiry("Stop following the spreadsheet?", words, {"Write it into the rule file": text})
