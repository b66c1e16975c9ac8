"""What is said of a law that stays open is true, whatever the solver came up with."""

from random import Random

import pytest

from rulekit import load, prove_laws
from rulekit.backends.smt.effects import Footprints
from rulekit.backends.smt.program import solver_program
from rulekit.backends.smt.solver import Effort
from rulekit.backends.smt.steps import CHANGING, SymbolicStep
from rulekit.conform.search import Search
from rulekit.core.state import STARTS
from rulekit.engine.machine import prepare
from rulekit.explore.size import TooLarge
from rulekit.prove.induction import induct
from rulekit.prove.reasons import position_lines

AMPLE = 600_000
DIGGING = """
game "Digging"
players 2 to 4
die d3: 1 to 3
dice cubes: 2 times d3
tokens coins = 9
kind rank: 1 to 3
cards pack: every rank
pile deck of pack face up
pile tray of cubes face up
track road 0 to 9
path lane 21 to 23 leaves 3 joins 6
the game has:
  n = 0
  boss: player
  goal: space
  lead: pawn
  store: pile
  best: card
each card has:
  tired = no
each player has:
  pawn on road
  pile hand face up
event {player} digs {depth: number}
rule turn "Dig.":
  when player takes a turn:
    roll pips with d3
    announce player digs (pips * 3)
    if turn_number > 5: player wins
rule deeper "Dig on.":
  when player digs depth if depth > 0:
    DEED
    announce player digs (depth - 1)
law hard "It is true, but the chain of events is too deep to follow.":
  when player takes a turn:
    expect n >= 0 and all(p.pawn in road for p in players)
"""


@pytest.fixture
def verdicts(write, monkeypatch):
    def too_large(*_, **__):
        raise TooLarge(0)

    monkeypatch.setattr("rulekit.prove.proof.Search", lambda *a, **k: Search(*a, **k | {"games": 3}))
    monkeypatch.setattr("rulekit.prove.proof.visit_all", too_large)

    def by_induction(text, players=None):
        proof = prove_laws(load(write("game.rules", text)), players=players, seconds=AMPLE, seed=1, jobs=1)
        return {found.law: found for found in proof.laws}

    return by_induction


def test_a_deep_chain_of_events_leaves_a_position_that_can_be_shown(verdicts):
    deed = "set n = depth\n    give 1 coin to player\n    turn passes to player"
    found = verdicts(DIGGING.replace("DEED", deed), 2)["hard"]
    assert found.verdict == "open"
    assert found.position[0] in ("It is the turn of Player 1.", "It is the turn of Player 2.")


def test_any_numbers_are_shown_as_a_position_of_that_table(write):
    deed = "give 1 coin to top(deck)\n    give 1 coin to player.pawn.space\n    turn order reverses"
    program, random = prepare(load(write("game.rules", DIGGING.replace("DEED", deed))), laws=True), Random(0)
    arrays = [array for array in program.arrays.values() if array.lifetime in CHANGING]
    for _ in range(150):
        example = {
            array.name: [random.choice([None, -1, 0, 0, 1, 2, 3, 5, 15]) for _ in array.initial(2)]
            for array in arrays
            if array.name != "where"
        }
        example |= {"over": [0], "piles": [2] * len(example["piles"])}
        text = " ".join(position_lines(program, 2, example, "hard"))
        assert "Player 3" not in text and "Player 4" not in text and "space 15" not in text
        # The solver's position has only the sizes of the piles.
        assert "The deck has 2 cards." in text


def test_a_column_that_is_empty_on_many_scattered_spaces_is_followed(write):
    rows = "".join(f"  | {space} | {space + 1} |\n" for space in range(2, 98, 3))
    text = f"""
game "Slides"
players 2
track road 0 to 99:
  | space | slide: space |
{rows}
each player has:
  pawn on road
rule turn "Walk, and slide.":
  when player takes a turn:
    move player.pawn by random(1 to 3)
    if player.pawn.slide is not none: place player.pawn on player.pawn.slide
law slid "Nobody stays at the top of a slide.":
  always all(p.pawn.slide is none for p in players)
law early "Nobody comes to 99.":
  always all(p.pawn is not 99 for p in players)
"""
    assert induct(load(write("game.rules", text)), 2, ["slid", "early"]).proved == {"slid"}


def test_a_sometimes_is_not_called_proved_for_players_who_cannot_meet_it(verdicts):
    found = verdicts("""
game "Three"
players 2 to 3
the game has:
  n = 0
rule turn "Count, very seldom.":
  when player takes a turn:
    if random(1 to 1000) is 11 and random(1 to 1000) is 7: set n = 1
    player wins
law both "Three may play, and then nobody counts.":
  sometimes size(players) is 3
  always size(players) is 2 or n is 0
""")["both"]
    assert (found.verdict, found.proved_for) == ("open", ())


def test_to_follow_the_end_of_a_game_changes_no_way_to_it(write):
    text = """
game "Halting"
players 2
the game has:
  n = 0
rule turn "Win.":
  when player starts a turn if n > 3:
    player wins
law last "Last.":
  when the game ends if n > 7:
    expect n > 2
"""
    program = solver_program(load(write("game.rules", text)))[0]
    step = SymbolicStep(program, 2, STARTS, (), Footprints(program), Effort(10**9))
    ways = [*map(step.run.reached, step.run.halts)]
    assert ways and step.ended
    assert [*map(step.run.reached, step.run.halts)] == ways
