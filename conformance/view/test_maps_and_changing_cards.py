"""People and programs can tell pawns, places and copies of a card apart."""

import io
from pathlib import Path

import pytest

import rulekit
from conformance.rulebook.test_complete import in_short
from rulekit.pictures.layout import boards_of
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.legend import legend_of

TOWN = Path(__file__).parents[1] / "language" / "maps" / "_town.rules"
DUEL = """\
game "Duel"
players 2
tokens wounds = 9
cards pack:
  | copies | name   | attack | flying |
  | 6      | Knight | 2      | yes    |
pile stock of pack face down
each card has:
  tired = no
each player has:
  pile arena face up
  pile deck face down known to owner
rule deal "Deal.":
  when setup:
    for p in players:
      draw 2 from stock onto p.arena
      draw from stock onto p.deck
rule fight "Wound a rival, and tire both.":
  when player takes a turn:
    player chooses foe from next(player).arena as target:
      give 1 wound to foe
      set foe.tired = yes
      set top(player.arena).tired = yes
    if turn_number is 4: player wins
law fresh "Nobody tires.":
  always all(not c.tired for c in seat(2).arena)
"""


@pytest.fixture
def duel(write):
    return write("duel.rules", DUEL)


@pytest.fixture
def play(cli, monkeypatch):
    def run(game, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", game, "--seed", 1).out

    return run


def test_a_map_shows_whole_names_which_pawn_is_which_and_only_the_tokens_that_are_there(play):
    told = play(TOWN)
    assert "1 Old Station @tr-" in told and "2 Bank (1)\n" in told and "3 Den\n" in told
    assert "Thief @t on Old Station (1)" in told and "Tramp @r on Old Station (1)" in told


def test_an_option_can_be_typed_by_its_name(play, duel):
    assert "Player 1 chooses Den (3)" in play(TOWN, "Den\n")
    told = play(duel, "knight\nknight\n")
    assert told.count("Player 1 chooses [Knight]") == 1 and "`knight` could be 1 or 2." in told


def test_a_named_card_is_offered_with_what_is_printed_on_it(play, duel):
    assert "1  [Knight] attack 2, flying\n" in play(duel)


def test_tokens_that_only_lie_on_cards_are_not_counted_for_players(play, duel):
    assert "0 wounds" not in play(duel)


def test_a_change_to_another_players_card_says_whose_it_is(play, duel):
    told = [line.strip().removesuffix("  (fight)") for line in play(duel, "1\n").splitlines()]
    at = told.index("Bot 2's [Knight] gets 1 wound (now 1).")
    assert told[at + 1 : at + 3] == ["Bot 2's [Knight] is now tired.", "[Knight] is now tired."]


def test_a_failure_names_a_card_as_it_was_then(duel):
    (failure,) = rulekit.run_suite(rulekit.load(duel), games=1, engine="python", jobs=1).failures
    assert "[Knight: tired, 1 wound]" in failure.problem


def test_a_program_reads_every_count_of_tokens_and_only_its_own_decks_contents(duel):
    view = rulekit.start(rulekit.load(duel)).view(1)
    assert len(view.mine["deck_contents"]) == 1 and "deck_contents" not in view.players[2]
    assert view.mine["wounds"] == rulekit.start(rulekit.load(TOWN)).view(1).mine["jewels"] == 0


def test_a_maps_legend_leaves_out_places_of_which_there_is_nothing_to_say():
    game = rulekit.load(TOWN)
    assert all(entry.meaning for entry in legend_of(game, Theme(game), boards_of(game.parts)[0]))


def test_a_jump_along_a_link_is_told_as_a_move(play):
    assert "The thief moves from Old Station (1) to Den (3)." in play(TOWN, "3\n")


@pytest.mark.parametrize(
    ("before", "after", "is_brief"),
    [("    shuffle stock\n", "", True), ("", "    shuffle stock\n", False)],
)
def test_a_first_shuffle_that_no_sentence_tells_is_told_alone(write, before, after, is_brief):
    text = DUEL.replace("  when setup:\n", "  when setup:\n" + before).replace(
        "rule fight", after + "rule fight"
    )
    told = in_short(rulekit.load(write("duel.rules", text)))["To begin"]
    assert ("Before anything else, shuffle the stock." in told, "For each player" in told) == (
        is_brief,
        not is_brief,
    )
