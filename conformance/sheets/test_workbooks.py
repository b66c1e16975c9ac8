"""Tables in .xlsx and .ods workbooks."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from rulekit.base.errors import LoadError
from rulekit.loader.load import load

DECK = [["Our cards"], [], ["Name", "Copies", "Gold Cost"], ["Käfer,\nbig", 5, 1], ["Leap", 3, -4]]
PRICE = {"valuetype": "currency", "value": 3}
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
                if isinstance(value, tuple):
                    kind, value = value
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
        loaded = game(save({"Deck": DECK, "Empty": [], "Notes": [["Print it"]]}))
        found = [(card.cells["name"], card.cells["gold_cost"]) for card in loaded.parts.cards]
        assert (found, loaded.warnings) == ([("Käfer, big", 1)] * 5 + [("Leap", -4)] * 3, ())

    def test_a_sheet_can_be_named(self, game, save):
        name = save({"Old": DECK[:4], "New deck": DECK})
        assert (len((named := game(name, 'sheet "new deck"')).parts.cards), named.warnings) == (8, ())
        with pytest.raises(LoadError, match=r"E303: .* several sheets: Old, New deck"):
            game(name)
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


def test_a_formula_without_a_result_and_merged_copies_are_doubts(game):
    name = xlsx({"Deck": [*DECK, ["Rest", "=1+1", 1]]}, lambda sheet: sheet.merge_cells("B4:B5"))
    with pytest.raises(LoadError) as raised:
        game(name)
    assert [(found.span.line, str(found.code)) for found in raised.value.diagnostics] == [
        (5, "E303"),
        (6, "E303"),
    ]


def test_a_merged_cell_holds_for_all_its_rows(game):
    loaded = game(xlsx({"Deck": DECK}, lambda sheet: sheet.merge_cells("C4:C5")))
    assert ([card.cells["gold_cost"] for card in loaded.parts.cards], loaded.warnings) == ([1] * 8, ())


FORMATS = [
    (0.25, "0%", "25%"),
    (0.125, "0%", "13%"),
    (7, "000", "007"),
    (1.25, "[h]:mm", "30:00"),
    (90 / 86_400, "mm:ss", "01:30"),
    (0.5, "h:mm AM/PM", "12:00 PM"),
    (45_293, "d-mmm", "2-Jan"),
    (45_293, r"[$-407]dd\.mm\.yyyy;@", "02.01.2024"),
    (45_293, "mm-dd-yy", "2024-01-02"),
    (1.5, "# ?/?", "1 1/2"),
    (0.75, "?/8", "6/8"),
    (3, '"$"#,##0.00', "$3.00"),
    (3, r"#,##0.00\ [$€-407]", "3.00 €"),
    (3, "+0;-0;0", "+3"),
    (3, 'General" gold"', "3 gold"),
    (2.5, "General", "2.5"),
]


def test_text_is_as_the_format_shows_it_and_a_number_is_its_value(game):
    def formatted(sheet):
        for row, (_, code, _) in enumerate(FORMATS, 2):
            sheet.cell(row, 2).number_format, sheet.cell(row, 3).number_format = code, '"$"#,##0.00'

    rows = [["Name", "Label", "Gold Cost"], *(["Hut", value, 1200] for value, _, _ in FORMATS)]
    cards = game(xlsx({"Deck": rows}, formatted)).parts.cards
    assert [(card.cells["label"], card.cells["gold_cost"]) for card in cards] == [
        (s, 1200) for *_, s in FORMATS
    ]


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        ({"valuetype": "percentage", "value": 0.25}, "25%"),
        ({"valuetype": "float", "value": 7}, "007"),
        ({"valuetype": "float", "value": 1, "formula": "of:=1"}, "#1"),
        ({"valuetype": "time", "timevalue": "PT30H00M00S"}, "30:00"),
        ({"valuetype": "date", "datevalue": "2026-01-02"}, "02.01.26"),
    ],
)
def test_an_ods_file_says_itself_what_it_shows(game, kind, shown):
    card = game(ods({"Deck": [["Label", "Gold Cost"], [(kind, shown), (PRICE, "3,00 €")]]})).parts.cards[0]
    assert card.cells == {"label": shown, "gold_cost": 3}


def test_sheet_is_still_free_as_a_name(write):
    text = 'game "G"\nplayers 2\ncards sheet from "c.csv":\n  sheet: number\neach player has:\n  sheet = 0'
    write("c.csv", "sheet\n1\n")
    assert load(write("g.rules", text)).parts.cards[0].cells == {"sheet": 1}
