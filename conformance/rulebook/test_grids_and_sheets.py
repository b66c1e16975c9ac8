"""Grids, routes, dice in piles, score sheets and secrets, as a rulebook draws and tells them."""

import re
from html import unescape
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conformance.random_games import random_game
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import prepare
from rulekit.loader.load import load
from rulekit.pictures.board import board_picture
from rulekit.pictures.layout import boards_of
from rulekit.pictures.pieces import pieces_on
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.rulebook.changes import changes_of
from rulekit.rulebook.chapter import write_chapter
from rulekit.rulebook.examples import worked_examples
from rulekit.rulebook.focus import ExampleViews
from rulekit.rulebook.measurements import HowItPlays, LawsTried
from rulekit.rulebook.print_and_play import piece_sheets

HARBOUR = """
game "Harbour"
players 2 to 3
setting toll = 10 "What the harbour costs."
set toll = 5 for seat 1
tokens coins = 10 * size(players)
kind vessel: boat, raft
kind shape: rock, paper
kind heap: pot, coop
kind crop: corn, hay
die d6: 1 to 6
dice cubes: 3 times d6
pile tray of cubes face up
track sea 1 to 12 in rows of 4
track quay 20 to 25
each space has:
  grown: crop
  depth = 0
  lit = no
each player has:
  fist: shape seen by owner
  ship for each sea: vessel seen by owner
  score for each shape = 0
  plan for each heap = 0 seen by owner
  pawn on quay
rule act "Do it all.":
  when player takes a turn:
    roll tray
    everybody sees tray
    set player.fist = paper
    set player.ship(b2) = raft
    set player.score(paper) = 7
    set player.plan(coop) = 4
    set c3.grown = hay
    set a1.depth = 12
    set b1.lit = yes
    give 2 coins to game
    give 3 coins to pot
    give 5 coins to d1
    move player.pawn by 1
    give 4 coins to player.pawn.space
    turn order reverses
    if turn_number > 1: player wins
example "Everything" for act:
  players 3
  given:
    stack d6 with 2, 5, 6
  when player takes a turn
  expect player.fist is paper
"""
UNPLAYED = HowItPlays("random", 1, (), LawsTried(0, frozenset(), frozenset(), frozenset()))


def chapter_of(game):
    """Without playing any games."""
    return write_chapter("game", game, None, {}, "", UNPLAYED, [])


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def words_in(picture):
    return list(ElementTree.fromstring(picture.document()).itertext())


def board_of(game):
    return board_picture(Theme(game), boards_of(game.parts)[0])


def runs_of(game):
    return {run.example.title: run for run in run_examples(prepare(game, trace=True, examples=True))}


def example_of(game):
    found = worked_examples(game, Theme(game), list(runs_of(game).values()))
    return next(iter(found.of_rule.values()))[0]


def with_routes(tracks, ways, loops=False):
    rows = "".join(f"  | {seat} | {', '.join(map(str, way))} |\n" for seat, way in enumerate(ways, start=1))
    route = f"route way{' loops' * loops}:\n  | seat | spaces |\n{rows}"
    return f'game "Ways"\nplayers {len(ways)}\n{tracks}\n{route}each player has:\n  4 pawns on way\n'


def ring_game(length, seats, home):
    ways = [
        [100 * seat + 100, *((seat * length // seats + n) % length + 1 for n in range(length))]
        + [100 * seat + 101 + n for n in range(home)]
        for seat in range(seats)
    ]
    return with_routes(f"track ring 1 to {length} loops", ways)


def apart(one, other):
    return abs(complex(one.x - other.x, one.y - other.y))


@pytest.fixture
def harbour(write):
    return load(write("harbour.rules", HARBOUR))


def test_a_grid_begins_at_the_bottom_left_and_is_lettered_and_numbered(harbour):
    picture = board_of(harbour)
    a1, d1, a2, d3 = (picture.spaces[number] for number in (1, 4, 5, 12))
    assert a1.x == a2.x < d1.x == d3.x
    assert a1.y == d1.y > a2.y > d3.y
    assert {*"abcd123", "a1", "d3"} <= set(words_in(picture))


def test_what_a_space_holds_is_drawn_inside_it(harbour):
    after, spaces = ExampleViews(harbour, runs_of(harbour)["Everything"]).after, board_of(harbour).spaces
    drawn = {n: words_in(Picture(pieces_on(Theme(harbour), {n: spaces[n]}, after), 1, 1)) for n in spaces}
    assert {number: words for number, words in drawn.items() if words} == {1: ["12"], 4: ["5"], 11: ["hay"]}


def test_a_player_on_a_space_is_a_disc_and_a_pile_shows_no_hidden_card():
    game = load("four-in-a-row")
    run = next(iter(runs_of(game).values()))
    picture = board_picture(Theme(game), boards_of(game.parts)[0], view=ExampleViews(game, run).after)
    assert seat_colour(0) in picture.body
    assert seat_colour(0) not in board_of(game).body
    game = load("memory")
    run = next(iter(runs_of(game).values()))
    lying = pieces_on(Theme(game), board_of(game).spaces, ExampleViews(game, run).after)
    assert lying
    assert words_in(Picture(lying, 1, 1)) == []


@pytest.mark.parametrize(("length", "home", "side"), [(40, 4, 11), (52, 6, 15)])
def test_four_seats_round_a_ring_make_a_cross(write, length, home, side):
    game = load(write("ways.rules", ring_game(length, 4, home)))
    picture = board_of(game)
    spaces = picture.spaces
    assert len({round(spaces[number].x) for number in range(1, length + 1)}) == side
    assert picture.width == pytest.approx(picture.height)
    for yard, *way in game.parts.routes["way"].ways:
        assert spaces[yard].width > 3 * spaces[way[0]].width
        assert min((100, 200, 300, 400), key=lambda n: apart(spaces[n], spaces[way[0]])) == yard
        assert all(apart(spaces[one], spaces[other]) < 140 for one, other in pairwise(way))


@pytest.mark.parametrize(("length", "seats"), [(28, 4), (36, 3), (48, 6), (40, 2), (41, 3)])
def test_on_any_ring_a_way_goes_from_neighbour_to_neighbour(write, length, seats):
    game = load(write("ways.rules", ring_game(length, seats, 4)))
    spaces = board_of(game).spaces
    for yard, *way in game.parts.routes["way"].ways:
        assert spaces[yard].width > 2 * spaces[way[0]].width
        assert all(apart(spaces[one], spaces[other]) < 140 for one, other in pairwise(way))


def test_stores_stand_at_the_ends_of_the_pits():
    game = load("kalah")
    spaces = board_of(game).spaces
    first, second = (spaces[n] for n, space in game.parts.spaces.items() if space.owner is not None)
    assert second.x < spaces[1].x < spaces[6].x < first.x
    assert first.height > 2 * spaces[1].height
    assert not Theme(game).rules_of_spaces


@st.composite
def games_with_routes(draw):
    shapes = ["", " loops", " in rows of 1", " in rows of 6", ":\n  | space | to: space |\n  | 2 | 9 |"]
    tracks = "track main 1 to 12" + draw(st.sampled_from(shapes))
    tracks += draw(st.sampled_from(["", "\npath side 13 to 15 leaves 4 joins 9", "\ntrack other 13 to 15"]))
    shared = range(1, 16 if "15" in tracks else 13)
    ways = [
        draw(st.lists(st.sampled_from([*shared, *range(own, own + 8)]), min_size=1, unique=True))
        for own in (100, 200, 300)[: draw(st.integers(1, 3))]
    ]
    return with_routes(tracks.replace("to: space", "leads: space"), ways, draw(st.booleans()))


@pytest.mark.slow
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(games_with_routes())
def test_every_space_of_any_route_has_a_place_of_its_own(write, text):
    game = load(write("ways.rules", text))
    pictures = [board_picture(Theme(game), board) for board in boards_of(game.parts)]
    assert sorted(number for picture in pictures for number in picture.spaces) == sorted(game.parts.spaces)
    for picture in pictures:
        assert all(apart(one, other) >= 84 for one, other in combinations(picture.spaces.values(), 2))
        for box in picture.spaces.values():
            assert box.width / 2 <= box.x <= picture.width - box.width / 2
            assert box.height / 2 <= box.y <= picture.height - box.height / 2
    assert chapter_of(game).files["print/game.html"].count('<section class="board">') == len(pictures)


def test_the_contents_count_dice_as_dice_and_leave_out_directions(harbour):
    chapter = chapter_of(harbour)
    page, sheets = text_of(chapter.markdown), text_of(chapter.files["print/game.html"])
    for expected in (
        "3 dice (1 to 6)",
        "30 coins (only 20 for 2 players)",
        "10 (Player 1: 5)",
        "A screen for each player, to hide their fist, ship and plan",
        "There is a row for each shape, and a column for each player.",
        "There is a grid like this for each player. Keep yours secret.",
        "a rule can turn it round",
    ):
        assert expected in page
    assert not re.search("card|direction|A die", page + sheets)
    assert "You also need: 3 dice (1 to 6)." in sheets


def test_every_player_gets_sheets_to_print_and_their_discs(harbour):
    printed = re.findall('alt="([^"]* to fill in)"', unescape(chapter_of(harbour).files["print/game.html"]))
    grids = [f"Player {seat}'s ship: a grid to fill in" for seat in (1, 2, 3)]
    assert printed == [*grids, "Score: a sheet to fill in", *["Plan: a sheet to fill in"] * 3]
    assert sum(sheet.pawns for sheet in piece_sheets(Theme(load("four-in-a-row")))) == 2 * 21


def test_an_example_shows_sheets_secrets_heaps_and_the_faces_of_dice(harbour):
    worked, run = example_of(harbour), runs_of(harbour)["Everything"]
    assert {"Secret", "raft", "paper", "7", "3 coins", "The pot", "3 dice"} <= set(
        words_in(worked.after.picture)
    )
    assert not {"raft", "7", "3 coins"} & set(words_in(worked.before.picture))
    assert "Player 1's score for paper is 7." in worked.after.words
    assert any(line.text.startswith("d1 gets 5 coins") for line in worked.lines)
    focus = ExampleViews(harbour, run).focus
    assert [harbour.parts.faces[face].value for _, face in focus.seen] == [2, 5, 6]
    assert focus.turn_order


def test_dice_are_dealt_as_dice():
    assert example_of(load("liars-dice")).lines[0].text.startswith("Each player is dealt 5 dice")


@pytest.mark.parametrize(
    ("base", "change", "told"),
    [
        ("harbour", "replace dice cubes: 4 times d6", "Play with 4 dice (1 to 6)."),
        ("harbour", "set toll = 2 for seat 2", "What the harbour costs: 10 (Player 1: 5, Player 2: 2)."),
        ("harbour", "replace track sea 1 to 12 in rows of 3", "Sea: spaces a1 to c4, in 4 rows of 3."),
        (
            "ways",
            "change way:\n  | seat | spaces |\n  | 2 | 200, 30 to 21 |",
            "Player 2's way, in order: 200, 30 to 21.",
        ),
    ],
)
def test_a_variant_tells_what_it_changes(write, base, change, told):
    text = HARBOUR.replace("d1", "a2") if base == "harbour" else ring_game(40, 2, 4)
    before = load(write(f"{base}.rules", text))
    game = load(write("mine.rules", f'variant "Mine" of {base}\n{change}'))
    assert [novelty.text for novelty in changes_of(game, before, ()).listed] == [told]


def test_markup_in_the_labels_of_the_new_parts_stays_text(write):
    trap = "</text><img src=x onerror=alert(1)>"
    names = ["sea", "way", "cubes", "space.100", "shape", "paper", "raft", "hay", "pot"]
    names += ["ship", "score", "plan", "fist", "grown", "lit"]
    rows = "".join(f"  | {name} | {trap} | {trap} |\n" for name in names)
    route = "route way:\n  | seat | spaces |\n  | 1 | 4, 100, 8 |\n  | 2 | 1 |\n  | 3 | 2 |\n"
    chapter = chapter_of(
        load(write("trap.rules", f"{HARBOUR}{route}looks:\n  | of | label | symbol |\n{rows}"))
    )
    assert trap in text_of(chapter.markdown)
    for text in (chapter.markdown, *chapter.files.values()):
        assert "<img src=x" not in text


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 60))]
)
def test_a_random_game_has_a_rulebook_with_sound_pictures(write, seed):
    chapter = chapter_of(load(write("random.rules", random_game(seed))))
    pictures = [text for name, text in chapter.files.items() if name.endswith(".svg")]
    assert pictures
    assert all(ElementTree.fromstring(text).tag.endswith("svg") for text in pictures)
