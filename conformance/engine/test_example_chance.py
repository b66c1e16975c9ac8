"""What an example leaves to chance comes out as in the first release, whatever generator plays the games."""

import pytest

from rulekit import load
from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare

RULES = """
    game "Chance"
    players 2 to 8
    die d6: 1 to 6
    cards numbers:
      | n | copies |
      | 1 | 4      |
      | 2 | 4      |
      | 3 | 4      |
    pile deck of numbers face down
    pile shown face up
    the game has:
      trace = 0
    define more(n) = (game.trace * 31 + n) mod 1000003
    rule all_of_it "Shuffle, roll and race.":
      when player takes a turn:
        shuffle deck
        draw card from deck onto shown
        roll face with d6
        set game.trace = more(10 * card.n + face)
        race for racer in players:
          racer may choose n from 1 to 20 as pick:
            set game.trace = more(10 * n + racer.seat)
    example "Left to chance":
      players {players}
      when 6 turns are played
      expect game.trace is {trace}
"""


@pytest.mark.parametrize(("players", "trace"), [(2, 94575), (6, 746488), (8, 432238)])
def test_shuffles_rolls_races_and_bots_give_what_they_did(write, players, trace):
    game = load(write("chance.rules", RULES.format(players=players, trace=trace)))
    assert run_example(prepare(game, examples=True), 0).passed
