"""However a file was saved, it gives the same game, or a message that names the cause."""

import re
import unicodedata
from pathlib import Path

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load
from rulekit.model.logic import expressions_in

GAME = """\
game "Käferrennen"
players 2 to 4
setting rückweg = -2 "How far it's back."
kind tier: käfer, ameise

track wiese 0 to 9:
  | space | name  | steps | rest |
  | 3     | Blüte | -1    | yes  |

each player has:
  pawn on wiese

rule laufen "Walk, or go back by {rückweg}.":
  when player takes a turn:
    move player.pawn by 3  # always the same
  when player lands on Blüte:
    move pawn by rückweg - space.steps
"""
VARIANT = """\
variant "Größer" of ladybug
set toll = 6
change garden:
  | space | steps |
  | 7     | -2    |
rule zurück "Go back.":
  when player lands on 8:
    move pawn by -1
"""
TABLE = """\
name,copies,steps,again
Käfer,2,3,yes
"Back, back",,-1,
Rest,1,12,no
"""


def quotes(opening, closing):
    return lambda text: re.sub(r'"(.*?)"', rf"{opening}\1{closing}", text).encode()


def replacing(old, new):
    return lambda text: text.replace(old, new).encode()


ANY_FILE = {
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-16 little-endian without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": replacing("\n", "\r\n"),
    "CR": replacing("\n", "\r"),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n  \n{text}\n \n\t".encode(),
    "trailing spaces": replacing("\n", "  \n"),
    "non-breaking spaces": replacing(" ", "\xa0"),
    "a Unicode minus": replacing("-", "\u2212"),
    "a dash for the minus": replacing("-", "\u2013"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "capitals": lambda text: text.replace("ß", "ẞ").upper().encode(),
}
RULE_FILES = {
    "curly quotes": quotes("“", "”"),
    "German quotes": quotes("„", "“"),
    "German quotes in Windows-1252": lambda text: quotes("„", "“")(text).decode().encode("cp1252"),
    "guillemets": quotes("»", "«"),
    "one straight and one curly quote": quotes('"', "”"),
    "tabs": lambda text: re.sub(r"(?m)^( +)", lambda spaces: "\t" * (len(spaces[1]) // 2), text).encode(),
    "four spaces": lambda text: re.sub(r"(?m)^( +)", r"\1\1", text).encode(),
    "Markdown separator rows": lambda text: re.sub(r"(\| space.*\n)", r"\1  |:--|--:|\n", text).encode(),
    "tables at the left edge": replacing("  |", "|"),
}
TABLES = {
    "semicolons": lambda text: re.sub(r",(?! )", ";", text).encode(),
    "tabs": lambda text: re.sub(r",(?! )", "\t", text).encode(),
    "a separator line": lambda text: ("sep=;\n" + re.sub(r",(?! )", ";", text)).encode(),
    "a title above the header": lambda text: f"My cards,,,\n,,,\n{text}".encode(),
    "empty rows": replacing("\n", "\n,,,\n\n"),
    "an empty column": replacing("\n", ",\n"),
    "short rows": replacing(",\n", "\n"),
    "spaces after the commas": lambda text: re.sub(r",(?! )", ", ", text).encode(),
    "TRUE and FALSE": lambda text: text.replace("yes", "TRUE").replace("no", "FALSE").encode(),
    "x for yes": lambda text: text.replace("yes", "x").replace("no", "").encode(),
    "3.0 for 3": lambda text: re.sub(r"(\d+)", r"\1.0", text).encode(),
    "3,00 for 3": lambda text: re.sub(r"(-?\d+)", r'"\1,00"', text).encode(),
    "exponents": replacing("12", "1.20E+01"),
}


def meaning(path):
    """All that play and the rulebook take from the game, in lower case."""
    game = load(path)
    logic = [
        (rule.name, rule.sentence, [part.outline for part in expressions_in(reaction.body)])
        for rule, reaction in game.reactions()
    ]
    parts = game.parts
    settings = [(setting.name, setting.value, setting.sentence) for setting in parts.settings.values()]
    return repr([game.title, game.players, settings, parts.spaces, parts.cards, logic, game.warnings]).lower()


@pytest.fixture
def with_table(folder, write):
    """Saves a table, and returns the name of a game that reads it."""

    def save(data, name="cards.csv"):
        (folder / name).write_bytes(data)
        return write("game.rules", 'game "Cards"\nplayers 2\ncards pack from "cards.csv"\n')

    return save


def refusal(path):
    with pytest.raises(LoadError) as raised:
        load(path)
    return str(raised.value)


@pytest.mark.parametrize("text", [GAME, VARIANT], ids=["game", "variant"])
@pytest.mark.parametrize("form", [*ANY_FILE, *RULE_FILES])
def test_a_rule_file_gives_the_same_game(folder, text, form):
    path = folder / "saved.rules"
    path.write_bytes(text.encode())
    expected = meaning(path)
    path.write_bytes((ANY_FILE | RULE_FILES)[form](text))
    assert path.read_bytes() != text.encode()
    assert meaning(path) == expected


@pytest.mark.parametrize("form", [*ANY_FILE, *TABLES])
def test_a_table_gives_the_same_cards(with_table, form):
    cards = load(with_table((ANY_FILE | TABLES)[form](TABLE))).parts.cards
    found = [(card.cells["name"].lower(), card.cells["steps"], card.cells["again"]) for card in cards]
    assert found == [("käfer", 3, True), ("käfer", 3, True), ("back, back", -1, False), ("rest", 12, False)]


LANGUAGES = {
    "cp1252 mac_roman cp850": "Käfer;Zieh zwei Felder vor|Blüte;Würfle noch einmal|Größe;Gehe zurück auf Los",
    "cp1252 mac_roman": "Épée;Avancez de deux cases|Forêt;Retournez à la case départ|Flèche;Relancez le dé",
    "cp1252": "Dragón;Avanza dos casillas|Niño;Vuelve a tirar el dado|Poción;Roba una carta más",
    "cp1250 iso8859-2": "Mrówka;Wróć na początek|Łąka;Rzuć kostką jeszcze raz|Ślimak;Tracisz kolejkę",
    "cp1250": "Rytíř;Postup o dvě pole|Meč;Házej ještě jednou|Město;Vrať se na začátek",
    "cp1251": "Дракон;Вперёд на два поля|Меч;Бросьте кубик ещё раз",
    "cp932": "ドラゴン;二マス進む|町;スタートに戻る",
}


@pytest.mark.parametrize(
    ("rows", "encoding"),
    [(rows, each) for encodings, rows in LANGUAGES.items() for each in encodings.split()],
)
def test_a_table_in_an_older_encoding_keeps_its_letters(with_table, rows, encoding):
    game = load(with_table(f"name;text|{rows}|".replace("|", "\r\n").encode(encoding)))
    found = "|".join(";".join(card.cells.values()) for card in game.parts.cards)
    assert (found, game.warnings) == (rows, ())


def test_an_accent_far_down_a_file_counts(with_table):
    data = ("name,text\n" + f"Hop,{'on and ' * 500}\n" * 80 + "Käfer,\n").encode()
    assert len(data) > 200_000 and load(with_table(data)).parts.cards[-1].cells["name"] == "Käfer"


def test_a_column_of_remarks_does_no_harm(with_table):
    cards = load(with_table(b"steps,remarks\n1,checked\n2,see 3\n")).parts.cards
    assert [card.face for card in cards] == ["steps 1", "steps 2"]


def test_a_header_of_kinds_is_told_from_a_title_of_the_same_width(write):
    write("cards.csv", "Pack,Draft\nrank,suit\nace,clubs\n")
    kinds = "kind rank: ace\nkind suit: clubs"
    game = load(write("game.rules", f'game "Cards"\nplayers 2\n{kinds}\ncards pack from "cards.csv"'))
    assert [card.face for card in game.parts.cards] == ["rank ace, suit clubs"]


def test_a_table_is_found_whatever_the_case_of_its_name(with_table):
    assert len(load(with_table(TABLE.encode(), name="Cards.CSV")).parts.cards) == 4


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"steps\n1.000\n", "cards.csv:2:1: error E302: `1.000` is not a plain whole number"),
        (b'steps\n"1,200"\n', "cards.csv:2:2: error E302: `1,200` is not a plain whole number"),
        (b"steps\n2.5\n", "`2.5` is not a plain whole number"),
        (b"steps\n1\n#REF!\n", "cards.csv:3:1: error E302: `#REF!`"),
        (b"steps,gift\n1,2,3\n", "cards.csv:2:5: error E301: This cell is under no column"),
        (b'name\n"Open\nLost\n', "cards.csv:2:1: error E301: This row cannot be read"),
        (b"", "This table is empty"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x21\xff", "is not a plain text file"),
    ],
)
def test_an_unclear_table_gets_a_message_that_names_the_cause(with_table, data, words):
    with Path(with_table(data)).open("a", encoding="utf-8") as game:
        game.write("report steps = sum(card.steps for card in pack)\n" * data.startswith(b"steps"))
    assert words in refusal("game.rules")


def test_a_word_processors_file_is_refused(write):
    assert "Save it as plain text" in refusal(write("house.rules", r'{\rtf1\ansi variant "X" of ladybug}'))


def test_an_added_txt_ending_is_pointed_out(write):
    write("house.rules.txt", VARIANT)
    assert "Your editor has added `.txt`" in refusal("house.rules")


def test_an_edit_shows_at_the_next_load(write):
    assert load(write("house.rules", VARIANT)).parts.settings["toll"].value == 6
    assert load(write("house.rules", VARIANT.replace("6", "7"))).parts.settings["toll"].value == 7


@pytest.mark.parametrize(
    ("written", "read"), [(r'"Say \"may\" twice"', 'Say "may" twice'), (r'"Up \"', "Up \\")]
)
def test_a_backslash_keeps_a_quotation_mark_inside_a_sentence(write, written, read):
    assert load(write("g.rules", f"game {written}\nplayers 2\n")).title == read
