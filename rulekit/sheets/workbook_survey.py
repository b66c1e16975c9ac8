"""Looks through a workbook for what python-calamine does not tell.

It lays a sheet out in memory up to the farthest cell, so the size must be known first. It knows
no formats, and gives an empty cell for an error, for a formula without a result, and below a merged cell.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from attrs import Factory, define

from rulekit.sheets.number_formats import BUILT_IN, LONGEST_CODE

# Rows and columns.
Area = tuple[range, range]


@define
class Survey:
    """Of one sheet. Rows and columns count from 0. An .xlsx has `formats`, and an .ods what is `shown`."""

    rows: int = 0
    columns: int = 0
    characters: int = 0
    errors: dict[tuple[int, int], str] = Factory(dict)
    formats: dict[tuple[int, int], tuple[float, str]] = Factory(dict)
    shown: list[tuple[Area, str]] = Factory(list)
    unsaved_formulas: list[tuple[int, int]] = Factory(list)
    merged: list[tuple[range, int]] = Factory(list)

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
    codes = _format_codes(archive, members["xl/styles.xml"]) if "xl/styles.xml" in members else {}
    # Old workbooks from a Mac count their days from 1904.
    for options in _elements(archive, members["xl/workbook.xml"], "workbookPr"):
        if _get(options, "date1904") in ("1", "true"):
            codes = {style: code for style, code in codes.items() if not re.search("[dy]|mmm", code)}
    surveys = {part: _xlsx_sheet(archive, part, lengths, codes) for part in set(parts.values())}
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


def _format_codes(archive: ZipFile, member: str) -> dict[str, str]:
    """By the number of a cell's style."""
    codes, styles = dict(BUILT_IN), []
    for listed in _elements(archive, member, "numFmts", "cellXfs"):
        if _local(listed.tag) == "numFmts":
            codes |= {int(_get(each, "numFmtId")): _get(each, "formatCode") for each in listed}
        else:
            styles = [codes.get(int(_get(each, "numFmtId", "0")), "") for each in listed]
    return {
        str(style): code
        for style, code in enumerate(styles)
        if code.lower() not in ("", "general", "@") and len(code) <= LONGEST_CODE
    }


def _xlsx_sheet(archive: ZipFile, member: str, lengths: list[int], codes: dict[str, str]) -> Survey:
    found, row = Survey(), -1
    for element in _elements(archive, member, "row", "mergeCell"):
        if _local(element.tag) == "mergeCell":
            corners = [_position(corner) for corner in element.get("ref", "").split(":")]
            found.merged.append((range(corners[0][0], corners[-1][0] + 1), corners[0][1]))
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
            elif "f" in parts and not value and sort != "str":
                found.unsaved_formulas.append((at, column))
            elif value and sort in (None, "n") and (code := codes.get(cell.get("s", "0"))):
                with suppress(ValueError):
                    found.formats[at, column] = float(value), code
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
            sort = _get(cell, "value-type")
            if has_formula and re.match(r"#\D|Err:", text):
                found.errors[row, column] = text
            elif has_formula and not len(cell) and not sort:
                found.unsaved_formulas.append((row, column))
            elif sort in ("float", "percentage", "currency", "date", "time"):
                shown = " ".join(_text(part) for part in cell if _local(part.tag) == "p")
                found.shown.append(((range(row, row + height), range(column, column + width)), shown))
            if (spanned := int(_get(cell, "number-rows-spanned", "1"))) > 1:
                found.merged.append((range(row, row + spanned), column))
            column += width
        row += height
    return found
