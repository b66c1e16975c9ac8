"""Boards and cards, drawn from the model alone."""

from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.loader.load import load
from rulekit.model.components import Track
from rulekit.pictures import svg
from rulekit.pictures.board import board_picture
from rulekit.pictures.cards import card_picture
from rulekit.pictures.layout import boards_of, lay_out
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.legend import legend_of
from rulekit.rulebook.print_and_play import card_sheets, piece_sheets

SHAPES = """
    game "Shapes"
    players 1
    kind shape: wedge, block
    cards tiles:
      | front shows: shape | back wanted: shape | back banned: shape |
      | wedge              | block              |                    |
      | block              |                    | wedge              |
    drawings:
      | drawing | path                | fill    |
      | wedge   | M 0 0 L 99 0 L 0 99 | #00aa00 |
      | block   | M 0 0 H 99 V 99 H 0 | #0000aa |
    looks:
      | of     | symbol      |
      | wanted | silhouette  |
      | banned | crossed-out |
"""


def elements(picture, name):
    return list(ElementTree.fromstring(picture.document()).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


@st.composite
def boards(draw):
    board = [Track("main", range(draw(st.integers(1, 120))), {}, None, loops=draw(st.booleans()))]
    for _ in range(draw(st.integers(0, 3))):
        first = board[-1].spaces.stop
        earlier = st.integers(0, first - 1)
        spaces = range(first, first + draw(st.integers(1, 30)))
        board.append(Track("side", spaces, {}, None, leaves=draw(earlier), joins=draw(st.none() | earlier)))
    return board


@settings(max_examples=60)
@given(boards(), st.sampled_from([5, 20]))
def test_every_space_has_a_place_of_its_own_on_the_board(board, widest):
    layout = lay_out(board, [], widest=widest)
    assert sorted(layout.spots) == list(range(board[-1].spaces.stop))
    assert all(-1e-9 <= spot.column <= layout.columns - 1 + 1e-9 for spot in layout.spots.values())
    for one, other in combinations(layout.spots.values(), 2):
        assert one.row != other.row or abs(one.column - other.column) > 0.999


def test_a_hundred_spaces_lie_in_rows_of_ten_above_the_start():
    layout = lay_out(boards_of(load("chutes-and-ladders").parts)[0], [])
    assert [layout.spots[number].row for number in (0, 1, 10, 11, 100)] == [0, 1, 1, 2, 10]


def test_a_board_without_looks_names_its_columns(write):
    rules = """
        game "Plain"
        players 1
        track ring 1 to 9 loops:
          | space | name | bonus | wait_here | warp: space |
          | 2     | Well | -2    |           |             |
          | 4     |      |       | yes       |             |
          | 6     |      |       |           | 5           |
    """
    game = load(write("plain.rules", rules))
    picture = board_picture(Theme(game), boards_of(game.parts)[0])
    words = " ".join(text.text for text in elements(picture, "text"))
    for expected in ("Well", "−2", "Bonus", "Wait here", "to 5"):
        assert expected in words


def test_a_column_can_show_its_values_as_silhouettes_or_crossed_out(write):
    theme = Theme(load(write("shapes.rules", SHAPES)))

    def fills(card, side):
        return [path.get("fill") for path in elements(card_picture(theme, card, side), "path")]

    assert fills(0, "front") == ["#00aa00"]
    assert fills(0, "back") == [svg.INK]
    assert fills(1, "back") == ["none", svg.INK, "none"]


def test_backs_are_mirrored_to_lie_behind_their_fronts(write):
    theme = Theme(load(write("shapes.rules", SHAPES)))
    fronts, backs = card_sheets(theme, 54, two_sided=True)
    assert list(fronts.pictures) == [card_picture(theme, card, "front") for card in (0, 1)]
    assert list(backs.pictures) == [None, *(card_picture(theme, card, "back") for card in (1, 0))]


def test_the_sheets_hold_every_card_and_piece():
    theme = Theme(load("ladybug"))
    assert sum(len(sheet.pictures) for sheet in card_sheets(theme, 54, two_sided=False)) == 38
    assert sum(len(sheet.pictures) for sheet in piece_sheets(theme)) == 4 + 61 + 8


@pytest.mark.parametrize(
    "text", ["Go", "Go straight to the old mill", "W" * 300, "長い名前 " * 40, "<b>&\ufffe"]
)
def test_words_stay_inside_their_box(text):
    lines = elements(svg.Picture(svg.words(text, svg.Box(40, 15, 80, 30), 20), 80, 30), "text")
    assert lines
    for line in lines:
        size = float(line.get("font-size"))
        assert svg.text_width(line.text) * size <= 80.1
        assert size / 2 <= float(line.get("y")) <= 30


LANE = """
game "Lane"
players 1
kind ground: mud, ice
track lane 0 to 20:
  | space | leads: space | hops | ground: ground |
  | 3     | 12           |      |                |
  | 5     |              | 2    |                |
  | 7     |              | -1   |                |
  | 8     |              |      | mud            |
  | 9     |              |      | ice            |
  | 14    | 2            |      |                |
  | 16    | 4            |      |                |
path spur 21 to 22 leaves 10
each player has:
  pawn on lane
rule ahead "Hop ahead.":
  when player lands on space if space.hops > 0:
    move pawn by space.hops
rule back "Hop back.":
  when player lands on space if space.hops < 0:
    move pawn by space.hops
rule stuck "Mud holds you.":
  when player lands on space if space.ground is mud:
    player misses a turn
rule slip "Ice speeds you.":
  when player lands on space if space.ground is ice:
    go again
"""


def legend(reference):
    game = load(reference)
    return {entry.title: entry for entry in legend_of(game, Theme(game), boards_of(game.parts)[0])}


def test_the_legend_tells_every_rule_of_a_space_and_what_a_path_is():
    entries = legend("ladybug")
    assert all(entries[name].meaning.startswith("Stop at the Mantis") for name in ("MANTIS", "ANTS"))
    assert "Give the Ants 10 aphids" in entries["ANTS"].meaning
    assert entries["The Ants' loop"].meaning.startswith(
        "It leaves from ANTS (31) and comes out at space 26. If you could not pay the Ants"
    )


def test_the_legend_has_an_entry_for_each_sort_of_space_with_its_own_rule(write):
    entries = legend(write("lane.rules", LANE))
    assert {title: entry.meaning for title, entry in entries.items()} == {
        "Leads to another space": "",
        "Hops 2": "Hop ahead.",
        "Hops −1": "Hop back.",
        "Mud": "Mud holds you.",
        "Ice": "Ice speeds you.",
        "Spur": "It leaves from space 10 and is a dead end.",
    }
    assert " ".join(entries["Leads to another space"].where.split()) == "From 3 to 12, 14 to 2 and 16 to 4"


def test_arrows_that_lead_back_are_an_entry_of_their_own_if_they_have_a_label(write):
    looks = "looks:\n  | of | label | negative |\n  | leads | Ladder | Snake |\n"
    assert {"Ladder to 12", "Snake"} <= legend(write("lane.rules", LANE + looks)).keys()
