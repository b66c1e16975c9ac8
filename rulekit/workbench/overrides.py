"""Where a rule file overrides a spreadsheet, so that a change to the sheet has no effect."""

from collections.abc import Iterator, Mapping

from rulekit.base.spans import Span
from rulekit.loader import library
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.loader.variants.declarations import TABLES, Declaration
from rulekit.loader.variants.merge import Merged
from rulekit.sheets.cells import Cell
from rulekit.sheets.tables import Table
from rulekit.workbench.request import Json, source_json


def overrides(merged: Merged) -> list[Json]:
    return [
        {"message": message, "source": source_json(span)}
        for found in merged.all(*TABLES)
        if found.table and found.table.is_sheet and not library.is_shipped(found.table.file)
        for message, span in _overrides_of(found, found.table)
    ]


def _overrides_of(declaration: Declaration, sheet: Table) -> Iterator[tuple[str, Span]]:
    is_track = declaration.node.kind in ("track", "path")
    for edit in declaration.edits:
        if edit.node.kind == "remove_rows":
            condition = " ".join(edit.node[1].text.split())
            yield f"This overrides {sheet.file.name}: its rows are left out if `{condition}`.", edit.node.span
        if edit.node.kind != "change" or not edit.table:
            continue
        key = "space" if is_track else next(iter(edit.table.headings))
        names = ("space", "name") if is_track else (key,)
        for row in edit.table.rows:
            rows = [old for old in sheet.rows if _is_named(old, names, row[key])]
            for column in row if rows or is_track else ():
                if column != key and column in sheet.headings:
                    theirs = " and ".join(dict.fromkeys(_quoted(old[column]) for old in rows)) or "nothing"
                    ours = f"for {key} {row[key].text}, `{column}` is {_quoted(row[column])}"
                    yield (
                        f"This overrides {sheet.file.name}: {ours}, and the sheet has {theirs}.",
                        row[column].span,
                    )


def _is_named(row: Mapping[str, Cell], columns: tuple[str, ...], name: Cell) -> bool:
    return any(_comparable(row[column]) == _comparable(name) for column in columns if column in row)


def _comparable(cell: Cell) -> int | str:
    return value_name(cell.text) if (number := whole_number(cell.text)) is None else number


def _quoted(cell: Cell) -> str:
    return f"`{cell.text}`" if cell.text else "nothing"
