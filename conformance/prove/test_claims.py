"""A proof or an exact figure claims nothing that the game does not bear out."""

import pytest

from rulekit import InputError, load, odds
from rulekit.conform.search import Search
from rulekit.prove.induction import induct
from rulekit.rulebook.how_it_plays import how_it_plays

RARELY = "random(1 to 20) is 11 and random(1 to 20) is 7 and random(1 to 20) is 6"


@pytest.fixture
def game(write):
    def small_game(parts, *turn, players=1):
        rule = "\n    ".join(['rule r "A turn.":\n  when player takes a turn:', *turn])
        return load(write("small.rules", f'game "Small"\nplayers {players}\n{parts}\n{rule}\n'))

    return small_game


THIRTY = """
cards pack:
  | copies | v |
  | 30     | 1 |
pile deck of pack face up
pile up face up
rule s "Lay out the cards.":
  when setup:
    if {}: put all deck on up
rule e "The turn wins.":
  when player ends a turn: player wins
"""


def test_a_roll_in_a_long_loop_is_no_way_out_of_a_turn(game):
    """Only thirty ones end the turn. The divisor is always 30."""
    turn = "if any(random([1, 2, 3, 4, 5, 6]) > 30 / (size(deck) + size(up)) for x in up): go again"
    (search := Search(game(THIRTY.format("yes"), turn), [1], 1, games=1)).run()
    assert "no_faults" in search.found
    rare = game(THIRTY.format(RARELY), turn)
    assert "no_faults" not in induct(rare, 1, ["no_faults"]).proved


THREE = """
cards pack:
  | v |
  | 1 |
  | 2 |
  | 3 |
pile deck face down
pile up face up
pile heap showing front
"""


def guessing(game, moves):
    """The player is to name the card `c`."""
    guess = "player chooses n from 1 to 3 as guess:", "  if c.v is n: player wins", "nobody wins"
    return game(THREE, *moves.split("; "), *guess)


@pytest.mark.parametrize(
    "moves",
    [
        "put all pack on up; shuffle up; put all up on deck; let c = top(deck)",
        "put all pack on heap; shuffle heap; put all heap on deck; let c = top(deck)",
        "put all pack on deck; shuffle deck; put all deck on up; put all up on deck; let c = top(deck)",
        "put all pack on up; shuffle up; let c = top(up); shuffle up",
        "put all pack on up; shuffle up; put all reversed(up) on deck; let c = top(deck)",
        "put all pack on heap; draw from heap onto up; shuffle heap; let c = top(heap); put top(up) on heap",
    ],
)
def test_best_play_does_not_know_what_showed_while_nobody_could_look(game, moves):
    with pytest.raises(InputError, match="not all can see"):
        odds(guessing(game, moves), best=True)


@pytest.mark.parametrize(
    "moves",
    [
        "put all pack on up; shuffle up; let c = bottom(up)",
        "put all pack on up; shuffle up; draw c from up onto deck",
        "put all pack on up; shuffle up; player may as wait: nothing; put all up on deck; let c = top(deck)",
        "put all pack on heap; shuffle heap; let c = top(heap); put c on deck",
        "put all pack on heap; draw x from heap onto up; shuffle heap; put x under heap; let c = top(heap)",
    ],
)
def test_best_play_knows_what_stays_in_view_or_is_told(game, moves):
    assert odds(guessing(game, moves), best=True).fractions["wins"] == (1,)


def test_a_rulebook_does_not_round_a_tiny_chance_away(game):
    hardly = " and ".join([RARELY] * 3)
    rarely = f"if {hardly}:", "  if size(players) is 1: nobody wins", "  if size(players) is 2: player wins"
    alone, two, three = how_it_plays(game("", *rarely, "random(players) wins", players="1 to 3"), None).rows
    assert (alone.wins[0].text, alone.nobody_wins.text) == ("over 99.99%", "under 0.01%")
    assert two.fairness == "Seat 1 wins more often than seat 2."
    assert three.fairness == "No seat has an advantage."
