"""A table out to a spreadsheet, and back in. What comes in is written into the text, so it can be undone."""

import binascii
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.base.errors import InputError, LoadError
from rulekit.base.files import csv_bytes
from rulekit.base.spreadsheets import without_guards
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import analyse
from rulekit.loader.table_export import TableRows, table_rows
from rulekit.loader.variants.layers import LayerReader
from rulekit.loader.variants.merge import Merged
from rulekit.model.components import Components
from rulekit.sheets.workbooks import WORKBOOK_SUFFIXES
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.workbench.board_edits import WantedBoard, can_be_reshaped, reordered, with_spaces, with_tracks
from rulekit.workbench.edits import Inquiry, analysed, edit, errors_of, game_of, loaded, name_in
from rulekit.workbench.request import Handler, Json, Request
from rulekit.workbench.table_text import declaration_of, minding_sheets, with_whole_table

# It and its spreadsheet lie beside the rule file, but only in memory.
_VARIANT = ".brought-in.rules"
_LONGEST_SHEET_NAME = 31


def _export(request: Request) -> Json:
    """`content` is in base64."""
    name, suffix = name_in(request, "table"), request.get("format", str)
    table = table_rows(request.load().parts, name)
    if suffix not in ("xlsx", "csv"):
        raise InputError("`format` is xlsx or csv.")
    content = csv_bytes(table.as_csv()) if suffix == "csv" else _workbook(name, table)
    return {"name": f"{Path(request.game).stem}-{name}.{suffix}", "content": b64encode(content).decode()}


def _workbook(name: str, table: TableRows) -> bytes:
    try:
        import ironcalc
    except ImportError:
        raise InputError(
            "Excel files cannot be made here. Choose CSV, which every spreadsheet opens."
        ) from None
    book = ironcalc.create(name, "en", "UTC", "en")
    book.rename_sheet(0, name[:_LONGEST_SHEET_NAME])
    book.set_frozen_rows_count(0, 1)
    for row, cells in enumerate(table.for_spreadsheet(), 1):
        for column, cell in enumerate(cells, 1):
            # A spreadsheet keeps only 15 digits of a number.
            if isinstance(cell, int) and abs(cell) < 10**15:
                book.update_cell_with_number(0, row, column, cell)
            elif cell:
                book.update_cell_with_text(0, row, column, str(cell))
    return bytes(book.to_xlsx())


def _import(request: Request, text: RuleText) -> RuleText | Inquiry:
    """`file` is the spreadsheet's name, and `content` its bytes in base64."""
    name, parts = name_in(request, "table"), game_of(request).parts
    declaration = declaration_of(analysed(request, text), name)
    file = PureWindowsPath(request.get("file", str))
    path = Path(f".brought-in{file.suffix.lower()}")
    try:
        content = b64decode(request.get("content", str), validate=True)
    except binascii.Error:
        raise InputError("`content` must be in base64.") from None
    wanted = WantedBoard(parts)
    if name in parts.tracks and can_be_reshaped(parts):
        wanted = _with_room(
            parts, name, _spaces_listed(_with_sheet(request, parts, name, path, content), name)
        )
        moved = [
            n
            for n, track in wanted.parts.tracks.items()
            if n != name and track.spaces[0] != parts.tracks[n].spaces[0]
        ]
        text = with_tracks(request, text, wanted, moved)
    analysis = analyse(
        _VARIANT, sources=_with_sheet(request.with_text(text.text), wanted.parts, name, path, content)
    )
    if not analysis.game:
        _refuse_lost_names(parts, errors_of(analysis)[0], name, file.name)
        raise InputError(f"Nothing was changed. {_told(errors_of(analysis)[0], path, file.name)}")
    table = table_rows(analysis.game.parts, name)
    if path.suffix not in WORKBOOK_SUFFIXES:
        table = evolve(table, rows=tuple(tuple(map(without_guards, row)) for row in table.rows))
    if (table.head, table.rows) == (table_rows(parts, name).head, table_rows(parts, name).rows):
        return RuleText(request.text)
    loaded(request, text := with_whole_table(text, declaration, table))
    notes = [_told(found, path, file.name) for found in analysis.diagnostics if _is_in(found, path)]
    asked = minding_sheets(text, [declaration])
    notes += [asked.words] if isinstance(asked, Inquiry) else []
    return Inquiry("Use this spreadsheet?", "\n".join(notes), {"Use it": text}) if notes else text


def _with_sheet(request: Request, parts: Components, name: str, path: Path, content: bytes) -> MemorySources:
    """The sheet is read by one more variant, so that its columns have the types of the table's."""
    text = (
        f'variant "" of {library.quoted(request.game)}\n'
        f"replace {table_rows(parts, name).head} from {library.quoted(path.name)}\n"
    )
    return request.sources.with_file(path, content).with_file(Path(_VARIANT), text)


def _spaces_listed(sources: MemorySources, name: str) -> dict[int, bool]:
    """The sheet's spaces, and whether each has a name. A sheet with a mistake has none."""
    mistakes = Mistakes()
    with suppress(Rejected, LoadError):
        top = LayerReader(mistakes, sources).from_reference(_VARIANT, (), "")
        tracks = Merged(top, mistakes, ColumnUse()).all("track", "path")
        table = next((found.table for found in tracks if found.name == name and found.layer is top), None)
        return {
            number: "name" in row and bool(row["name"].text)
            for row in (table.rows if table and "space" in table.headings else ())
            if (number := whole_number(row["space"].text)) is not None
        }
    return {}


def _with_room(parts: Components, name: str, listed: dict[int, bool]) -> WantedBoard:
    """The track ends where the sheet does, unless that may only have left out plain spaces."""
    spaces = parts.tracks[name].spaces
    last = max(listed, default=spaces[-1])
    is_whole = listed.get(last) or len(listed) == last + 1 - spaces[0]
    if not spaces[0] <= last <= limits.SPACE_NUMBER or (last < spaces[-1] and not is_whole):
        return WantedBoard(parts)
    if last > spaces[-1]:
        return reordered(parts, name, [*spaces, *[None] * (last - spaces[-1])])
    shorter = with_spaces(parts.tracks[name], range(spaces[0], last + 1))
    return WantedBoard(evolve(parts, tracks={**parts.tracks, name: shorter}))


def _refuse_lost_names(parts: Components, error: Diagnostic, track: str, called: str) -> None:
    names = (space.name for space in parts.spaces.values() if space.name and space.track == track)
    for name in names if error.code == Code.UNKNOWN_NAME else ():
        if f"`{value_name(name)}`" in error.title.lower():
            raise InputError(
                f"Nothing was changed, as the rules need a space named {name}, and {called} has none."
            )


def _is_in(found: Diagnostic, path: Path) -> bool:
    return bool(found.span and found.span.file.path and found.span.file.path.name in (path.name, _VARIANT))


def _told(found: Diagnostic, path: Path, called: str) -> str:
    """With the spreadsheet's own name and row."""
    is_row = found.span and found.span.file.path and found.span.file.path.name == path.name
    place = f"In {called}, row {found.span.line}: " if found.span and is_row else ""
    return place + found.title.replace(path.name, called)


HANDLERS: dict[str, Handler] = {"export_table": _export, "import_table": edit(_import)}
