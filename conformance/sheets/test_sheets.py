"""A designer's sheet gives the right deck, or a message that names the doubt."""

from pathlib import Path

import pytest

from rulekit.errors import LoadError
from rulekit.loader.load import load

HEAD = "Name,Copies,Steps\nHop,5,1\nLeap,3,4\n"
STEPS = "report steps = sum(card.steps for card in pack)"


@pytest.fixture
def sheet(write):
    def loaded(text, rules=""):
        Path("cards.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(write("g.rules", f'game "G"\nplayers 2\ncards pack from "cards.csv"\n{rules}\n'))

    return loaded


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
    ],
)
def test_a_usual_name_is_the_copies(sheet, heading):
    game = sheet(HEAD.replace("Copies", heading))
    assert outcome(game) == (8, "N701")
    assert list(game.parts.card_columns) == ["name", "steps"]


@pytest.mark.parametrize("heading", ["num", "Number", "#", "Amount", "Count (2p)", "Quanity", "copys"])
def test_a_doubtful_name_gets_a_warning(sheet, heading):
    assert outcome(sheet(HEAD.replace("Copies", heading))) == (2, "W611")


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("report n = sum(card.count for card in pack)", (2, "")),
        ("remove from pack if count > 4", (1, "")),
        ("each player has:\n  count = 0\nreport n = first(players).count", (8, "N701")),
        ("looks:\n  | of | label |\n  | count | Pips |", (2, "W611")),
    ],
)
def test_a_column_that_the_rules_use_is_not_the_copies(sheet, rules, expected):
    assert outcome(sheet(HEAD.replace("Copies", "Count"), rules)) == expected


SHEETS = {
    "3x": ("Name,Qty\nHop,5x\nLeap,x3\n", 8, "N701"),
    "no count": ("Name,Qty\nHop,5\nLeap,2-4\n", 2, "W611"),
    "two counts": ("Name,Qty,Count\nHop,5,1\nLeap,3,2\n", 8, "N701 W611"),
    "said to be text": ("Name,Qty: text\nHop,5\nLeap,3\n", 2, ""),
    "serial numbers": ("No,Name\n1,A\n2,B\n3,C\n4,D\n5,E\n", 5, ""),
    "totals after a gap": (HEAD + ",,\nTotal,8,\n", 8, "N701"),
    "totals": (HEAD + "TOTAL:,8,5\n", 8, "N701"),
    "totals by copies": (HEAD + "Summe,,17\n", 8, "N701"),
    "totals as formulas": (HEAD + "Total cards,=SUM(B2:B3),\n", 8, "N701"),
    "totals without a label": (HEAD + ",8,\n", 8, "N701"),
    "totals with another label": (HEAD + "\nDeck size,8,\n", 8, "N701"),
    "totals with another label, close": (HEAD + "All,8,\n", 16, "W611"),
    "totals on top": ("Name,Copies,Steps\nTotal,8,\nHop,5,1\nLeap,3,4\n", 8, "N701"),
    "totals on top without a label": ("Name,Copies,Steps\n,8,\nHop,5,1\nLeap,3,4\n", 8, "N701"),
    "totals beside the label": ("Copies,Name\n5,Hop\n3,Leap\n8,Total\n", 8, "N701"),
    "totals and a mean": (HEAD + "Total,8,5\nAverage,4,2.5\n", 8, "N701"),
    "totals that are stale": (HEAD + "Total,9,\n", 8, "W611"),
    "totals that are stale, without a label": (HEAD + ",9,\n", 17, "W611"),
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
    "a remark with a number": (HEAD + "\nVersion,3,\n", 11, "W611"),
    "sums and a mean under another name": (HEAD + "Rest,2,1\nDeck,10,2\n", 20, "W611"),
    "a card that is a long sentence": ("Text\nDraw a card.\n\nMove on by two spaces.\n", 2, "W611"),
    "a long name in a sparse table": ("Name,Again\nHop,yes\nGo to jail now,\n", 2, "W611"),
    "a fence from Markdown": (f"```csv\n{HEAD}```\n", 8, "N701"),
    "a comment": (HEAD.replace("Leap", "# the big ones\nLeap"), 8, "N701"),
    "a section's heading": (HEAD.replace("Leap", "Big ones,,\nLeap"), 9, "W611"),
    "a name alone": (HEAD + "Get Out of Jail Free,,\n", 9, "W611"),
    "the header again": (HEAD + HEAD, 16, "N701"),
    "a second table": ("Name,Cost\nHop,1\nLeap,2\n\nToken,Colour\nCoin,gold\n", 4, "W611"),
    "a row of types": ("Name,Cost,Steps\nstring,int,int\nHop,1,1\nLeap,2,4\n", 3, "W611"),
    "a column without a heading": ("Name,Copies,\nHop,5,new\nLeap,3,\n,,later\n", 8, "N701"),
    "a heading twice": ("Name,Copies,Icon,Icon\nHop,5,a,b\n", 5, "N701"),
    "headings in groups": (",,Costs,\nName,Copies,Wood,Gold\nHop,5,1,2\n", 5, ""),
    "cards called like headings": ("Title,Sort\nDeep Space,Place\nCount,Noble\n", 2, ""),
    "a title with a count": ("My deck,8,\n" + HEAD, 8, "N701"),
    "names without a header": ("The Hut\nThe Well\nThe Mill\n", 2, "W611"),
    "on its side": ("Name,Hop,Leap\nCopies,5,3\nSteps,1,4\n", 2, "W611"),
    "an open quotation mark": ('Name,Copies\n"Hop,5\nLeap,3\n"Rest",1\n', 1, "W611"),
    "split by spaces": ("name copies\nHop 5\n", 1, "W611 W611"),
    "prose with commas": ("Karte;Wirkung\nHut;eins, zwei, drei, vier\nTor;nichts\n", 2, ""),
}


@pytest.mark.parametrize(("text", "cards", "codes"), SHEETS.values(), ids=SHEETS)
def test_the_deck_is_right_or_the_doubt_is_named(sheet, text, cards, codes):
    assert outcome(sheet(text)) == (cards, codes)


def test_a_row_that_a_rule_names_stays(sheet):
    Path("boxes.csv").write_text("Name,Points\nOnes,1\nTwos,2\nTotal,3\n")
    game = sheet(HEAD, 'kind line from "boxes.csv"\nreport n = total.points')
    assert (game.parts.kinds["line"].values, outcome(game)) == (("Ones", "Twos", "Total"), (8, "W611"))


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
