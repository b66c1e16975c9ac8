"""A designer's sheet gives the right deck, or a message that names the doubt."""

from pathlib import Path

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load
from rulekit.loader.upgrade import upgrade

HEAD = "Name,Copies,Steps\nHop,5,1\nLeap,3,4\n"
WIDE = "Name,Side,Power,Cost,Worth\nOtter,river,2,1,2\nPike,river,3,2,1\nOwl,wood,1,2,1\n"
STEPS = "report steps = sum(card.steps for card in pack)"


@pytest.fixture
def sheet(write):
    def loaded(text, rules=""):
        Path("cards.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(write("g.rules", f'game "G"\nplayers 2\ncards pack from "cards.csv"\n{rules}\n'))

    return loaded


@pytest.fixture
def reading(sheet):
    """The outcome. Where there is a doubt, it is that of the rule file after `check --fix`, and `E303`."""

    def read(text, rules=""):
        try:
            return outcome(sheet(text, rules))
        except LoadError as error:
            assert {str(found.code) for found in error.diagnostics} == {"E303"}
        assert [file.name for file in upgrade("g.rules")] == ["g.rules"]
        return len(load("g.rules").parts.cards), "E303"

    return read


def outcome(game):
    return len(game.parts.cards), " ".join(str(found.code) for found in game.warnings)


@pytest.mark.parametrize(
    "heading",
    [
        "Qty",
        "QTY.",
        "quantity",
        "Count",
        "@count",
        "Anzahl",
        "Stück",
        "Card Count",
        "# of copies",
        "No. of cards",
        "# in deck",
        "Sztuk",
    ],
)
def test_a_usual_name_is_the_copies(sheet, heading):
    game = sheet(HEAD.replace("Copies", heading))
    assert outcome(game) == (8, "N701")
    assert list(game.parts.card_columns) == ["name", "steps"]


@pytest.mark.parametrize("heading", ["num", "Number", "#", "Amount", "Count (2p)", "Quanity", "copys"])
def test_a_doubtful_name_is_refused(reading, heading):
    assert reading(HEAD.replace("Copies", heading)) == (2, "E303")


@pytest.mark.parametrize("heading", ["Player Count", "Quality", "Multiplier"])
def test_a_name_that_only_sounds_so_is_not(reading, heading):
    assert reading(HEAD.replace("Copies", heading)) == (2, "")


def test_the_rule_file_can_say_what_was_meant(write):
    write("cards.csv", "Name,Amount,Steps\nHop,4,1\nOld,9,9\nLeap,2,3\nRest,,\nSpare,,\n")
    block = '  amount: copies\n  skip "old"\n  keep "Rest"\n  skip "Spare"\n'
    text = f'game "G"\nplayers 2\ncards pack from "cards.csv":\n{block}'
    game = load(write("g.rules", text))
    assert [card.cells["name"] for card in game.parts.cards] == ["Hop"] * 4 + ["Leap"] * 2 + ["Rest"]
    with pytest.raises(LoadError, match="rules:5:8: error E302: The table has no row `olde`"):
        load(write("g.rules", text.replace("old", "olde")))


def test_keep_and_skip_are_still_free_as_names(write):
    write("c.csv", "keep,skip\n1,1\n")
    text = 'game "G"\nplayers 2\ncards pack from "c.csv":\n  keep\n  skip: yesno\n'
    assert load(write("g.rules", text)).parts.cards[0].cells == {"keep": 1, "skip": True}


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("report n = sum(card.count for card in pack)", (2, "")),
        ("remove from pack if count > 4", (1, "")),
        ("each player has:\n  count = 0\nreport n = first(players).count", (8, "N701")),
        ("looks:\n  | of | label |\n  | count | Pips |", (2, "")),
    ],
)
def test_a_column_that_the_rules_use_is_not_the_copies(sheet, rules, expected):
    assert outcome(sheet(HEAD.replace("Copies", "Count"), rules)) == expected


SHEETS = {
    "3x": ("Name,Qty\nHop,5x\nLeap,x3\n", 8, "N701"),
    "no count": ("Name,Qty\nHop,5\nLeap,2-4\n", 2, "E303"),
    "two counts": ("Name,Qty,Count\nHop,5,1\nLeap,3,2\n", 8, "E303"),
    "said to be text": ("Name,Qty: text\nHop,5\nLeap,3\n", 2, ""),
    "serial numbers": ("No,Name\n1,A\n2,B\n3,C\n4,D\n5,E\n", 5, ""),
    "totals after a gap": (HEAD + ",,\nTotal,8,\n", 8, "N701"),
    "totals": (HEAD + "TOTAL:,8,5\n", 8, "N701"),
    "totals by copies": (HEAD + "Summe,,17\n", 8, "N701"),
    "totals as formulas": (HEAD + "Total cards,=SUM(B2:B3),\n", 8, "N701"),
    "totals without a label": (HEAD + ",8,\n", 8, "N701"),
    "totals with another label": (HEAD + "\nDeck size,8,\n", 8, "N701"),
    "totals with another label, close": (HEAD + "All,8,\n", 16, "E303"),
    "totals on top": ("Name,Copies,Steps\nTotal,8,\nHop,5,1\nLeap,3,4\n", 8, "N701"),
    "totals on top without a label": ("Name,Copies,Steps\n,8,\nHop,5,1\nLeap,3,4\n", 8, "N701"),
    "totals beside the label": ("Copies,Name\n5,Hop\n3,Leap\n8,Total\n", 8, "N701"),
    "totals and a mean": (HEAD + "Total,8,5\nAverage,4,2.5\n", 8, "N701"),
    "totals that are stale": (HEAD + "Total,9,\n", 8, "N701"),
    "totals that are stale, without a label": (HEAD + ",9,\n", 17, "E303"),
    "totals of rows": ("Name,Steps\nHop,1\nLeap,4\nTotal,2\n", 2, "N701"),
    "totals of numbers alone": ("Copies,Steps\n5,1\n3,4\n\n8,5\n", 8, "N701"),
    "subtotals": (HEAD + "Subtotal,8,\nRest,1,0\nNap,2,0\nSubtotal,3,\nTotal,11,\n", 11, "N701"),
    "a card called Total Eclipse": (HEAD + "Total Eclipse,2,1\n", 10, ""),
    "a sum by chance": ("Name,Copies,Steps\nA,1,1\nB,1,2\nC,2,7\n", 4, ""),
    "a blank card": (HEAD + ",1,\n", 9, ""),
    "a footnote": (HEAD + "* Leap is new,,\n", 8, "N701"),
    "a footnote after a gap": (HEAD + ",,\nPrint on thick paper,,\n", 8, "N701"),
    "a footnote under numbers": ("Copies,Name\n5,Hop\n3,Leap\n\nDraft\n", 8, "N701"),
    "a footnote in two cells": (HEAD + "\nNote:,steps are new,\n", 8, "N701"),
    "a footnote with commas": (HEAD + "\nPrint these on paper, cut, and fold, please\n", 8, "N701"),
    "totals and a footnote": (HEAD + "Total,8,\nDraft,,\n", 8, "N701 N701"),
    "a sentence close below": (HEAD + "All steps are forwards,,\n", 8, "N701"),
    "a remark with a number": (HEAD + "\nVersion,3,\n", 11, "E303"),
    "sums and a mean under another name": (HEAD + "Rest,2,1\nDeck,10,2\n", 20, "E303"),
    "a card that is a long sentence": ("Text\nDraw a card.\n\nMove on by two spaces.\n", 2, ""),
    "a long name in a sparse table": ("Name,Again\nHop,yes\nGo to jail now,\n", 2, ""),
    "a fence from Markdown": (f"```csv\n{HEAD}```\n", 8, "N701"),
    "a comment": (HEAD.replace("Leap", "# the big ones\nLeap"), 8, "N701"),
    "a section's heading": (HEAD.replace("Leap", "Big ones,,\nLeap"), 9, "E303"),
    "a name alone": (HEAD + "Get Out of Jail Free,,\n", 9, "E303"),
    "the header again": (HEAD + HEAD, 16, "N701"),
    "a second table": ("Name,Cost\nHop,1\nLeap,2\n\nToken,Colour\nCoin,gold\n", 4, "E303"),
    "a row of types": ("Name,Cost,Steps\nstring,int,int\nHop,1,1\nLeap,2,4\n", 3, "E303"),
    "a column without a heading": ("Name,Copies,\nHop,5,new\nLeap,3,\n,,later\n", 8, "N701"),
    "a heading twice": ("Name,Copies,Icon,Icon\nHop,5,a,b\n", 5, "N701"),
    "headings in groups": (",,Costs,\nName,Copies,Wood,Gold\nHop,5,1,2\n", 5, ""),
    "cards called like headings": ("Title,Sort\nDeep Space,Place\nCount,Noble\n", 2, ""),
    "a title with a count": ("My deck,8,\n" + HEAD, 8, "N701"),
    "names without a header": ("The Hut\nThe Well\nThe Mill\n", 2, "E303"),
    "on its side": ("Name,Hop,Leap\nCopies,5,3\nSteps,1,4\n", 2, "E303"),
    "an open quotation mark": ('Name,Copies\n"Hop,5\nLeap,3\n"Rest",1\n', 1, "E303"),
    "split by spaces": ("name copies\nHop 5\n", 1, "E303"),
    "sums at the side": (
        WIDE + ",,,,0\nRest,wood,1,1,1\n,,,,\n,,,River total,5\n,,,Wood total,5\n",
        4,
        "N701 N701",
    ),
    "sums at the side without a word for it": (WIDE + "\n,,,River,5\n,,,Wood,4\n", 5, "E303"),
    "sums by sort": (WIDE + "\nRiver total,,5\nWood total,,4\n", 3, "N701"),
    "sums by sort without a word for it": (WIDE + "\nRiver,,2\nWood,,1\n", 5, "E303"),
    "a table of sums beside": ("Name,Cost,,Sort,Count\nA,1,,Spell,2\nB,2,,Item,7\nC,1\n", 3, "N701"),
    "one sum beside": ("Name,Cost,,Total\nA,1,,4\nB,2\nC,1\n", 3, "N701"),
    "copies after an empty column": ("Name,,Sort,Qty\nA,,Spell,2\nB,,Item,7\n", 9, "N701"),
    "a sum in each row": ("Name,Hit,Guard,Total\nA,1,2,3\nB,2,2,4\n", 2, ""),
    "sums by sort under their own header": (WIDE + "\nSide,Count\nriver,2\nwood,1\n", 6, "E303"),
    "sums without a name after a gap": (WIDE + "\n,river,5,3,3\n,wood,1,2,1\n", 5, "E303"),
    "a part's sum under the copies": ("Name,Side,Copies\nA,x,2\nB,y,3\n,River total,4\n", 5, "N701"),
    "the least and the most": (WIDE + "Max,,3,2,2\nMin,,1,1,1\n", 3, "N701"),
    "a card called Max": (WIDE + "Max,,3,2,2\n", 4, ""),
    "a mean alone": (WIDE + "Average,,2,1.67,1.33\n", 3, "N701"),
    "formulas filled down": (WIDE + ",,,,#DIV/0!\n,,,0.00,FALSE\n" * 5, 3, "N701"),
    "numbered ahead": ("ID,Name,Cost\n1,Hop,1\n2,Leap,2\n3,,\n4,,\n", 2, "N701"),
    "a sort that is written once": ("Sort,Steps\nHop,1\n,2\nLeap,4\n,0\n", 4, ""),
    "sections": ("Name,Copies,Steps\nSmall,,\nHop,5,1\n\nBig,,\nLeap,3,4\n", 8, "N701"),
    "a section between dashes": (HEAD.replace("Leap", "--- Big ---,,\nLeap"), 8, "N701"),
    "a section in capitals": (HEAD.replace("Leap", "BIG ONES,,\nLeap"), 8, "N701"),
    "a section that is called so": (HEAD + "Section B,,\n", 8, "N701"),
    "a section among numbers": ("Copies,Name\n5,Hop\nBig,\n3,Leap\n", 8, "N701"),
    "a card that costs nothing": ("Name,Cost\nAura,\nShield,2\nSword,3\n", 3, ""),
    "a card that costs X": ("Name,Cost,Hit\nA,1,2\nB,2,5\nC,3,1\nFireball,X,X\n", 4, ""),
    "a card with placeholders": (WIDE + "Aura,n/a,n/a,-,n/a\n", 4, ""),
    "a named card that adds up by chance": ("Name,Copies\nA,2\nB,2\nC,2\nD,6\n", 12, ""),
    "a few serial numbers": ("#,Name\n1,A\n2,B\n3,C\n", 3, ""),
    "a list of words": ("Word\nHut\nWell\n", 2, ""),
    "a card sorted above the header": ("Jump,2,2\n" + HEAD, 8, "E303"),
    "a line break alone in a cell": ('Name,Flavour,copies\nOtter,"\n",2\nPike,Lurks,3\n', 5, ""),
    "a line break that ends the last cell": ('Name,Flavour\nOtter,"Dives\n"\nPike,"Dives\n"', 2, ""),
    "prose with commas": ("Karte;Wirkung\nHut;eins, zwei, drei, vier\nTor;nichts\n", 2, ""),
}


@pytest.mark.parametrize(("text", "cards", "codes"), SHEETS.values(), ids=SHEETS)
def test_the_deck_is_right_or_the_doubt_is_named(reading, text, cards, codes):
    assert reading(text) == (cards, codes)


@pytest.mark.parametrize("empty", ["-", "–", "—", "n/a", "N/A", "none"])
@pytest.mark.parametrize("more", [0, 5])
def test_a_placeholder_is_an_empty_cell(sheet, empty, more):
    text = "Name,Steps,Again\nShield,$2,yes\nSword,3 €,no\n" + f"Aura,{empty},{empty}\n" * (1 + more)
    cards = sheet(text, STEPS + "\nreport again = any(card.again for card in pack)").parts.cards
    assert [(c.cells["steps"], c.cells["again"]) for c in cards[:3]] == [(2, True), (3, False), (0, False)]
    assert sheet(text).parts.cards[2].cells["steps"] == empty


@pytest.mark.parametrize("heading", ["Space", "Sort"])
def test_a_track_whose_numbers_have_another_heading_is_one_mistake(write, heading):
    write("town.csv", f"Name,{heading},Price,Position\nHarbour,Start,0,0\nMill,Street,3,1\nGate,Tax,9,2\n")
    with pytest.raises(LoadError) as raised:
        load(
            write("g.rules", 'game "G"\nplayers 2\ntrack town 0 to 2 from "town.csv"\nreport n = mill.price')
        )
    assert [found.span.text for found in raised.value.diagnostics] == ["Position"]


def test_a_row_that_a_rule_names_stays(sheet):
    Path("boxes.csv").write_text("Name,Points\nOnes,1\nTwos,2\nTotal,3\n")
    game = sheet(HEAD, 'kind line from "boxes.csv"\nreport n = total.points')
    assert (game.parts.kinds["line"].values, outcome(game)) == (("Ones", "Twos", "Total"), (8, ""))


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Name,Effect\nHut,Draw a card\nWell,+1 Action\nMill,2 coins\n", {"effect": "Draw a card"}),
        (
            "Name,Price,Corner,Zoom\nHut,2W/S,A,1.5\nWell,3S,2,0.8\n",
            {"price": "2W/S", "corner": "A", "zoom": "1.5"},
        ),
        ("Name,Card Name,Gold Cost\nHut,H,3\n", {"card_name": "H", "gold_cost": 3}),
        (
            "Name,card-name,Max per 4p,Cost (gold)\nHut,H,1,2\n",
            {"card_name": "H", "max_per_4p": 1, "cost_gold": 2},
        ),
        ("Name,2p,%,Cost: wood\nHut,1,2,3\n", {"column_2p": 1, "column_3": 2, "cost_wood": 3}),
        ("Name,Front Image,Back Image\nHut,a,b\n", {"front_image": "a", "back_image": "b"}),
        ("Name,Go Again: yesno,back sign\nHut,1,2\n", {"go_again": True, "sign": 2}),
    ],
)
def test_headings_become_names_and_unread_columns_hold_anything(sheet, text, cells):
    game = sheet(text)
    assert (game.parts.cards[0].cells, game.warnings) == ({"name": "Hut"} | cells, ())


def test_state_of_the_same_name_does_not_make_a_column_read(sheet):
    game = sheet(
        "Name,Gold\nHut,1\nWell,2W\n", "each player has:\n  gold = 0\nreport n = first(players).gold"
    )
    assert [card.cells["gold"] for card in game.parts.cards] == ["1", "2W"]


def test_two_sheets_may_disagree_about_an_unread_column(sheet):
    Path("more.csv").write_text("Name,Steps\nRest,none at all\n")
    game = sheet(HEAD, 'cards more from "more.csv"')
    assert [game.parts.cards[index].cells["steps"] for index in (0, -1)] == ["1", "none at all"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hop,5,1\nLeap,3,4\n", "Is the header missing"),
        ("Name,Steps,Steps\nHop,1,2\n", "Two columns are called `steps`"),
        (HEAD + "Rest,-,2\n", "`-` may mean no copies"),
        (HEAD + "Rest,1,2W\n", "`2W` is not a plain whole number"),
    ],
)
def test_what_the_rules_need_must_be_clear(sheet, text, words):
    with pytest.raises(LoadError, match=words):
        sheet(text, STEPS)


def test_a_variants_sheet_counts_its_own_way(sheet, write):
    sheet(HEAD, STEPS)
    write("new.csv", "Name,Qty,Steps\nHop,2,1\nRun,4,2\n")
    assert outcome(load(write("v.rules", 'variant "V" of g\nreplace cards pack from "new.csv"'))) == (
        6,
        "N701",
    )


def test_a_note_is_shown_and_is_no_warning(sheet, cli):
    sheet(HEAD.replace("Copies", "Qty"))
    checked = cli("check", "g.rules")
    assert checked.out == "g.rules: no mistakes, 1 note.\n"
    assert "note N701" in checked.err
    assert "note N701" in cli("show", "g.rules").err
    assert [found["severity"] for found in cli("check", "g.rules", "--json").json["diagnostics"]] == ["note"]


def test_a_table_that_we_write_opens_in_excel_and_reads_back(sheet, cli):
    sheet("Name,Copies\nKäfer,2\n")
    assert cli("new", "mine", "--from", "g.rules", "--table", "pack").code == 0
    assert Path("mine-pack.csv").read_bytes() == "copies,name\n2,Käfer\n".encode("utf-8-sig")
    assert outcome(load("mine.rules")) == (2, "")
