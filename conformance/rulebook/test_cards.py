"""A card is printed with its title, its corner values, a picture and its whole text."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from rulekit import load
from rulekit.base.errors import LoadError
from rulekit.hosts.cli.main import main
from rulekit.pictures import svg
from rulekit.pictures.cards import card_picture
from rulekit.pictures.spaces import space_picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import box_items, galleries
from rulekit.rulebook.print_and_play import card_sheets, card_width, piece_sheets

GAMES = Path(__file__).with_name("games")
DECK = """game "Deck"
players 1
cards pack:
  | name    | cost | power | effect |
  | Lantern | 7    | 4     | EFFECT |
  | Rope    | 1    |       | Climb. |
pile deck of pack
rule stop "You win.":
  when player takes a turn: player wins
"""


def rows(picture):
    """Each row of words, with its place."""
    found = ElementTree.fromstring(picture.document()).iter("{http://www.w3.org/2000/svg}text")
    return [(text.text, float(text.get("x")), float(text.get("y"))) for text in found]


def said(picture):
    return " ".join(text for text, _, _ in rows(picture))


def place_of(word, picture):
    x, y = next((x, y) for text, x, y in rows(picture) if word in text.split())
    return "corner" if not 30 < x < 90 else "title" if y < 40 else "text" if y > 125 else "picture"


def front(path):
    return card_picture(Theme(load(path)), 0, "front")


def test_a_card_has_its_whole_text():
    card = front(GAMES / "print-cut.rules")
    assert (GAMES / "print-cut.csv").read_text().split('"')[1] in said(card)
    assert [place_of(word, card) for word in ("Lantern", "2", "1")] == ["title", "corner", "corner"]


def test_a_card_has_the_cells_of_the_value_that_it_shows():
    card = front(GAMES / "card-face.rules")
    assert [place_of(word, card) for word in ("Heron", "5", "fish.")] == ["title", "corner", "text"]
    assert "Everybody else loses a fish" in card.alt


@pytest.mark.parametrize("place", ["title", "corner", "picture", "text"])
def test_looks_give_a_column_its_place(write, place):
    looks = f"looks:\n  | of | place |\n  | power | {place} |\n"
    assert place_of("4", front(write("deck.rules", DECK + looks))) == place


@pytest.mark.parametrize(
    ("row", "error"), [("cost | edge", "no place on a card"), ("deck | title", "is none")]
)
def test_a_place_that_means_nothing_is_refused(write, row, error):
    with pytest.raises(LoadError, match=error):
        load(write("deck.rules", f"{DECK}looks:\n  | of | place |\n  | {row} |\n"))


def test_no_column_is_left_off_a_card(write):
    heads, cells = (" | ".join(form.format(n) for n in range(20, 32)) for form in ("stat{}", "1{}"))
    rules = f'game "Wide"\nplayers 1\ncards pack:\n  | {heads} |\n  | {cells} |\n'
    assert set(cells.split(" | ")) <= set(said(front(write("wide.rules", rules))).split())


@pytest.mark.parametrize(
    ("text", "width", "on_a_sheet"),
    [("Walk on. " * 60, 54, 9), ("Walk on. " * 170, 82, 4), ("長い名前" * 70, 54, 9)],
    ids=["smaller type", "a larger card", "no spaces"],
)
def test_long_text_gets_smaller_type_and_then_a_larger_card(write, text, width, on_a_sheet):
    rules = DECK.replace("EFFECT", text) + "add to pack:\n  | name | copies |\n  | Moor | 9 |\n"
    theme = Theme(load(write("deck.rules", rules)))
    assert card_width(theme) == width
    pictures = next(card_sheets(theme, width, two_sided=False)).pictures
    assert len(pictures) == on_a_sheet
    assert text.replace(" ", "") in said(pictures[0]).replace(" ", "")


def test_docs_fails_on_a_card_that_no_size_holds_and_names_it(write, tmp_path, capsys):
    path = write("deck.rules", DECK.replace("EFFECT", "Walk on. " * 400))
    assert main(["docs", str(path), "--out", str(tmp_path / "site")]) == 2
    error = capsys.readouterr().err
    assert "deck.rules:3" in error and "Lantern" in error and "Rope" not in error


def test_docs_names_any_other_text_that_has_no_room(write, tmp_path, capsys):
    road = f"track road 0 to 2:\n  | space | label |\n  | 1 | {'Marsh & mud ' * 60} |\n"
    assert main(["docs", str(write("deck.rules", DECK + road)), "--out", str(tmp_path / "site")]) == 0
    assert 'no room for all of "Marsh & mud' in capsys.readouterr().err


def test_a_text_is_whole_or_known_to_be_cut():
    for length in (*range(0, 400, 7), 5_000):
        text = ("ab cde fghij " * length)[:length]
        body = svg.words(text, svg.Box(40, 15, 80, 30), 20)
        is_whole = said(svg.Picture(body, 80, 30)).replace(" ", "") == text.replace(" ", "")
        assert is_whole != bool(svg.cut_texts(body))


def test_a_space_counts_the_cells_that_it_has_no_room_for(write):
    heads = " | ".join(f"sort{n}" for n in range(8))
    road = f"track road 0 to 2:\n  | space | {heads} |\n  | 1 |{' yes |' * 8}\n"
    assert "and 4 more" in said(space_picture(Theme(load(write("deck.rules", DECK + road))), 1))


def test_a_sign_that_the_rules_name_has_a_key():
    [key] = galleries(Theme(load("switch")))
    assert {(item.text, said(item.pictures[0])) for item in key.items} >= {("Wild", "★"), ("Skip", "⊘")}


def test_bookkeeping_is_no_piece(write):
    rules = (
        "track road 0 to 2\neach player has:\n  hand on road\nlooks:\n  | of | show |\n  | hand | never |\n"
    )
    theme = Theme(load(write("deck.rules", DECK + rules)))
    assert not [item for item in box_items(theme) if "hand" in item.text] and not list(piece_sheets(theme))
