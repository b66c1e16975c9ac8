"""Each way to run out of work names its own cause."""

import pytest

from rulekit.base.errors import LimitReached
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load

GAME = """\
game "Heavy"
players 2
kind rank: 1 to 13
kind suit: a, b, c, d
cards pack: every rank, suit
pile deck of pack
pile hand face up
the game has:
  many = 9999999
event bell rings
event bell swings {number}
rule heavy "Heavy.":
  when player takes a turn:
    LINES
rule bell "Bell.":
  when bell rings:
    let all_of_them = 1 to 100000
  when bell swings number if number > 0:
    repeat 200 times: announce bell swings (number - 1)
"""
CAUSES = {
    "draw 20 from deck onto hand\nplayer may choose 3 to 13 cs from hand as meld so that yes: nothing": (
        "every set of 3 to 13 of these 20 cards, and there are 987,905 sets"
    ),
    "player chooses 500 ns from 1 to 1000 as half so that yes: nothing": "there are more than 1,000,000,",
    "player chooses 2 cs from deck as pair so that size(1 to many / 100) > 0: nothing": "`so that` was tried",
    "repeat 300000 times: nothing": "This `repeat` has 300,000 passes",
    "repeat many times: nothing": "the `many` passes of this `repeat`",
    "for n in 1 to 300000: nothing": "`1 to 300000` has 300,000 items",
    "player chooses n from 1 to 9000000 as bid: nothing": "`1 to 9000000` has 9,000,000 items",
    "let n = size(1 to many)": "goes through `1 to many`",
    "let n = any(a < 0 for a in 1 to 3000 for b in 1 to 3000)": "goes through `a < 0 for a in",
    "draw many from deck onto hand": "drawing `many` cards",
    "repeat 1000 times:\n  repeat 1000 times: nothing": "in every pass of the `repeat` on line 14",
    "repeat 1000 times: announce bell rings": "set off in every pass of the `repeat` on line 14",
    "announce bell swings 4": "can set itself off again, through `bell swings number`",
    "while many > 0: nothing": "`many > 0` still holds",
    "while many > 0: announce bell rings": "does not end",
    "go again": "does not end",
}


def fault_of(write, lines, event="player takes a turn"):
    text = GAME.replace("LINES", lines.replace("\n", "\n    ")).replace("player takes a turn", event)
    machine = Machine(prepare(load(write("heavy.rules", text)), seeded=True), 2)
    with pytest.raises(LimitReached) as raised:
        machine.play(Seeded(machine, 1))
    return raised.value.problem


@pytest.mark.parametrize("lines", CAUSES)
def test_the_cause_is_named_and_only_what_may_go_on_for_ever_is_said_not_to_end(write, lines):
    problem = fault_of(write, lines)
    assert CAUSES[lines] in problem
    assert ("does not end" in problem) == lines.startswith(("while", "go again"))


def test_the_setup_is_no_turn(write):
    assert fault_of(write, "repeat many times: nothing", "setup").startswith("The setup takes more than")


def test_few_sets_of_many_options_are_still_offered(cli, write):
    lines = "player chooses 51 cs from deck as most so that size(cs) > 0: player wins"
    assert cli("simulate", write("light.rules", GAME.replace("LINES", lines)), "--games", 2).code == 0


def test_a_sometimes_that_leaves_no_work_for_other_laws_is_broken(write):
    law = 'law greedy "Heavy.":\n  sometimes size(1 to many) < 0\n'
    machine = Machine(
        prepare(load(write("heavy.rules", GAME.replace("LINES", "player wins") + law)), laws=True), 2
    )
    machine.play(Seeded(machine, 1))
    assert [breach.site.name for breach in machine.breaches] == ["greedy"]
