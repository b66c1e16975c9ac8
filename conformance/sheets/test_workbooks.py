"""Tables in .xlsx and .ods workbooks."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from rulekit.errors import LoadError
from rulekit.loader.load import load

DECK = [["Our cards"], [], ["Name", "Copies", "Gold Cost"], ["Käfer,\nbig", 5, 1], ["Leap", 3, -4]]
READS = "report cost = sum(card.gold_cost for card in pack)"


def xlsx(sheets, change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        change(sheet)
    book.save("cards.xlsx")
    return "cards.xlsx"


def ods(sheets, repeated=1):
    book = OpenDocumentSpreadsheet()
    for title, rows in sheets.items():
        book.spreadsheet.addElement(table := Table(name=title))
        for row in rows:
            table.addElement(line := TableRow(numberrowsrepeated=repeated))
            for value in row or [""]:
                kind = (
                    {"valuetype": "float", "value": value}
                    if isinstance(value, int)
                    else {"valuetype": "string"}
                )
                line.addElement(cell := TableCell(**kind))
                cell.addElement(P(text=str(value)))
    book.save("cards.ods")
    return "cards.ods"


@pytest.fixture
def game(write):
    return lambda name, sheet="": load(
        write("g.rules", f'game "G"\nplayers 2\ncards pack from "{name}" {sheet}\n{READS}')
    )


@pytest.mark.parametrize("save", [xlsx, ods])
class TestBothFormats:
    def test_a_workbook_is_read(self, game, save):
        loaded = game(save({"Deck": DECK, "Empty": []}))
        found = [(card.cells["name"], card.cells["gold_cost"]) for card in loaded.parts.cards]
        assert (found, loaded.warnings) == ([("Käfer, big", 1)] * 5 + [("Leap", -4)] * 3, ())

    def test_a_sheet_can_be_named(self, game, save):
        name = save({"Old": DECK[:4], "New deck": DECK})
        assert (len((named := game(name, 'sheet "new deck"')).parts.cards), named.warnings) == (8, ())
        assert len((first := game(name)).parts.cards) == 5
        assert "several sheets, and the first is read: Old, New deck" in first.warnings[0].title
        with pytest.raises(LoadError, match="has no sheet `Nwe deck`"):
            game(name, 'sheet "Nwe deck"')

    def test_a_mistake_is_told_by_its_row(self, game, save):
        with pytest.raises(LoadError, match=r":6:\d+: error E302: `lots`"):
            game(save({"Deck": [*DECK, ["Rest", 1, "lots"]]}))

    def test_a_damaged_workbook_is_refused(self, game, save):
        path = Path(save({"Deck": DECK}))
        path.write_bytes(path.read_bytes()[:-200])
        with pytest.raises(LoadError, match="damaged"):
            game(path.name)

    def test_the_unpacked_size_is_limited(self, game, save):
        with zipfile.ZipFile(name := save({"Deck": DECK}), "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("padding", bytes(20_000_000))
        with pytest.raises(LoadError, match="E104: Unpacked"):
            game(name)


def test_a_far_cell_or_a_repeated_row_is_refused_before_it_is_laid_out(game):
    for name in (
        xlsx({"Deck": DECK}, lambda sheet: sheet.cell(9_000, 9_000, 1)),
        ods({"Deck": DECK}, 900_000),
    ):
        with pytest.raises(LoadError, match="span too many cells"):
            game(name)


def test_an_error_in_a_cell_is_not_taken_for_an_empty_one(game):
    with pytest.raises(LoadError, match="`#REF!` is not a plain whole number"):
        game(xlsx({"Deck": [*DECK, ["Rest", "#REF!", 1]]}))


def test_a_formula_without_a_result_and_merged_rows_get_warnings(game):
    name = xlsx({"Deck": [*DECK, ["Rest", "=1+1", 1]]}, lambda sheet: sheet.merge_cells("B4:B5"))
    assert [(found.span.line, str(found.code)) for found in game(name).warnings] == [(4, "W611"), (6, "W611")]


def test_sheet_is_still_free_as_a_name(write):
    text = 'game "G"\nplayers 2\ncards sheet from "c.csv":\n  sheet: number\neach player has:\n  sheet = 0'
    write("c.csv", "sheet\n1\n")
    assert load(write("g.rules", text)).parts.cards[0].cells == {"sheet": 1}
