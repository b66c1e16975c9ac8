"""Maps and hexagons are drawn as the file lays them out, and a picked piece can be put down."""

import io
import re
from itertools import combinations
from math import dist
from pathlib import Path

import pytest

from conformance.rulebook.test_grids_and_sheets import chapter_of
from rulekit import load
from rulekit.hosts.terminal.maps import map_lines
from rulekit.loader.table_export import exported
from rulekit.pictures.board import board_picture
from rulekit.pictures.layout import boards_of
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.print_and_play import piece_sheets

MAPS = Path(__file__).parents[1] / "language" / "maps"
SLIDE = """\
game "Slide"
players 2
track board 1 to 4 in rows of 2
each space has:
  man: player
rule begin "Begin.":
  when setup:
    for s in [a1, b2]: set s.man = seat(1)
rule slide "Slide a man, and then name a square.":
  when player takes a turn:
    player chooses start from board if start.man is player as lifting:
      set start.man = none
      player chooses end from neighbours(start) as landing: set end.man = player
    player chooses other from board as naming: nothing
"""


def board_of(game):
    return board_picture(Theme(game), boards_of(game.parts)[0])


def test_hexagons_touch_just_their_neighbours():
    game = load(MAPS / "hexagons-have-six-directions.rules")
    track, spaces = game.parts.tracks["field"], board_of(game).spaces
    assert sorted(spaces) == [*range(1, 16)] and spaces[5].x - spaces[1].x == pytest.approx(49)
    for one, other in combinations(spaces, 2):
        apart = dist((spaces[one].x, spaces[one].y), (spaces[other].x, spaces[other].y))
        assert (apart < 100) == (other in track.neighbours(one))


def test_a_map_has_a_line_for_each_link_and_y_goes_up():
    picture = board_of(load("morris"))
    at = {(round(box.x), round(box.y)): number for number, box in picture.spaces.items()}
    ends = re.findall(r'd="M([\d.]+) ([\d.]+)Q[\d.]+ [\d.]+ ([\d.]+) ([\d.]+)"', picture.body)
    nearest = [[min(at, key=lambda p: dist(p, map(float, xy))) for xy in (e[:2], e[2:])] for e in ends]
    links = load("morris").parts.tracks["board"].links
    assert sorted((at[one], at[other]) for one, other in nearest) == [
        (one, other) for one in links for other in links[one] if one < other
    ]
    assert len(ends) == 32 and picture.spaces[1].y < picture.spaces[22].y


def test_the_terminal_draws_each_link_or_lists_it():
    track = load(MAPS / "a-variant-changes-a-map.rules").parts.tracks["isles"]
    labels = {space: str(space) for space in track.spaces}
    picture, rest = map_lines(track, labels, 80)
    assert "".join(picture).count("/") == 3 and rest == ["3 - 4;"]
    assert map_lines(track, labels, 20)[1][:2] == ["1 - 2, 3;", "2 - 1, 3;"]


@pytest.mark.parametrize(
    ("name", "table"), [("a-variant-changes-a-map", "isles"), ("a-grid-may-lack-spaces", "cross")]
)
def test_an_exported_board_is_the_same_board(write, name, table):
    game = load(MAPS / f"{name}.rules")
    found, before = exported(game.parts, table, "mine"), game.parts.tracks[table]
    write(found.file_name, found.text)
    line = found.line.removeprefix("replace ")
    after = load(write("mine.rules", f'game "Mine"\nplayers 2\n{line}\n')).parts.tracks[table]
    assert (after.spaces, after.shape, after.places, after.links) == (
        before.spaces,
        before.shape,
        before.places,
        before.links,
    )


@pytest.mark.parametrize(("name", "each"), [("morris", 9), ("hex", 61)])
def test_the_pieces_are_printed_in_their_numbers(name, each):
    assert sum(sheet.pawns for sheet in piece_sheets(Theme(load(name)))) == 2 * each


@pytest.mark.parametrize(("shared", "boards"), [("", 0), ("each space has:\n  buoy = no\n", 1)])
def test_a_grid_that_is_only_each_players_own_is_printed_for_each_and_not_once_more(write, shared, boards):
    own = "track sea 1 to 4 in rows of 2\neach player has:\n  ship for each sea = no seen by owner\n"
    printed = chapter_of(load(write("sea.rules", f'game "Sea"\nplayers 2\n{own}{shared}'))).files[
        "print/game.html"
    ]
    assert (printed.count('class="board"'), printed.count("a grid to fill in")) == (boards, 2)


def test_a_picked_piece_can_be_put_down_until_it_has_its_place(cli, write, monkeypatch):
    write("slide.rules", SLIDE)
    monkeypatch.setattr("sys.stdin", io.StringIO("back\na1\nback\nb2\nb1\nback\n"))
    told = cli("play", "slide.rules", "--seed", "1").out
    assert re.findall(r"You have picked (\w+)", told) == ["a1", "b2"]
    assert told.count("`back` is not one of") == 2 and told.count("Undone.") == 1
