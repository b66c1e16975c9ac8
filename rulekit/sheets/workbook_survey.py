"""Looks through a workbook for what python-calamine does not tell.

It lays a sheet out in memory up to the farthest cell, so the size must be known first. And it
gives an empty cell for an error, for a formula without a result, and below a merged cell.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from attrs import Factory, define


@define
class Survey:
    """Of one sheet. Rows and columns count from 0; of each doubt only the first row is kept."""

    rows: int = 0
    columns: int = 0
    characters: int = 0
    errors: dict[tuple[int, int], str] = Factory(dict)
    unsaved_formula: int | None = None
    merged_rows: int | None = None

    def include(self, rows: int, columns: int, characters: int) -> None:
        self.rows, self.columns = max(self.rows, rows), max(self.columns, columns)
        self.characters += characters


def survey(archive: ZipFile) -> dict[str, Survey]:
    """Each sheet by its name, in the workbook's order."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    if "xl/workbook.xml" not in members:
        return {
            _get(table, "name"): _ods_sheet(table) for table in _elements(archive, "content.xml", "table")
        }
    links = _elements(archive, members["xl/_rels/workbook.xml.rels"], "Relationship")
    targets = {_get(link, "Id"): re.sub("^/?(xl/)?", "xl/", _get(link, "Target").lower()) for link in links}
    strings = members.get("xl/sharedstrings.xml")
    lengths = [len(_text(item)) for item in _elements(archive, strings, "si")] if strings else []
    listed = _elements(archive, members["xl/workbook.xml"], "sheet")
    parts = {_get(sheet, "name"): members[targets[_get(sheet, "id")]] for sheet in listed}
    surveys = {part: _xlsx_sheet(archive, part, lengths) for part in set(parts.values())}
    return {name: surveys[part] for name, part in parts.items()}


def _elements(archive: ZipFile, member: str, *tags: str) -> Iterator[Element]:
    with archive.open(member) as file:
        for _, element in iterparse(file):
            if _local(element.tag) in tags:
                yield element
                element.clear()


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _get(element: Element, attribute: str, default: str = "") -> str:
    return next((value for name, value in element.items() if _local(name) == attribute), default)


def _text(element: Element) -> str:
    return "".join(element.itertext())


def _position(reference: str) -> tuple[int, int]:
    """`B3` is row 2 and column 1."""
    letters = reference.upper().rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:9])))
    return int(reference[len(letters) :]) - 1, column - 1


def _xlsx_sheet(archive: ZipFile, member: str, lengths: list[int]) -> Survey:
    found, row = Survey(), -1
    for element in _elements(archive, member, "row", "mergeCell"):
        if _local(element.tag) == "mergeCell":
            top, *bottom = (_position(corner)[0] for corner in element.get("ref", "").split(":"))
            if bottom and top < min(bottom[0], found.rows - 1) and found.merged_rows is None:
                found.merged_rows = top
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            at, column = _position(reference) if (reference := cell.get("r")) else (row, column + 1)
            parts = {_local(part.tag): _text(part) for part in cell}
            if not parts:
                continue
            value, sort = parts.get("v") or parts.get("is", ""), cell.get("t")
            found.include(at + 1, column + 1, lengths[int(value)] if sort == "s" and value else len(value))
            if sort == "e":
                found.errors[at, column] = value
            elif "f" in parts and not value and sort != "str" and found.unsaved_formula is None:
                found.unsaved_formula = at
    return found


def _ods_sheet(table: Element) -> Survey:
    found, row = Survey(), 0
    for line in (element for element in table.iter() if _local(element.tag) == "table-row"):
        height, column = max(1, int(_get(line, "number-rows-repeated", "1"))), 0
        for cell in line:
            width = max(1, int(_get(cell, "number-columns-repeated", "1")))
            text, has_formula = _text(cell), bool(_get(cell, "formula"))
            if text or has_formula or _get(cell, "value-type") or any("value" in key for key in cell.attrib):
                spaces = sum(abs(int(_get(part, "c", "0"))) for part in cell.iter())
                length = len(text) + spaces + len(_get(cell, "string-value"))
                found.include(row + height, column + width, length * width * height)
            if has_formula and text.startswith(("#", "Err:")):
                found.errors[row, column] = text
            elif (
                has_formula
                and not len(cell)
                and not _get(cell, "value-type")
                and found.unsaved_formula is None
            ):
                found.unsaved_formula = row
            if text and int(_get(cell, "number-rows-spanned", "1")) > 1 and found.merged_rows is None:
                found.merged_rows = row
            column += width
        row += height
    return found
