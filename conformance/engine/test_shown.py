"""Shown values: who sees them, where they stand, and that they never touch the game."""

import io

import pytest

from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load
from rulekit.model.rule_analysis import logic_of
from rulekit.pictures.score_sheets import blank_sheets, score_sheets
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.examples import worked_examples
from rulekit.view.build import view_of
from rulekit.view.data import ShownValue

GAME = """\
game "Hands"
players 2
cards pack:
  | copies | worth | back hint |
  | 3      | 1     | 71        |
  | 3      | 5     | 75        |
pile deck of pack face down
pile top_card showing front
each player has:
  pile hand seen by owner
  bid = 4 seen by owner
  turns = 0
rule deal "Deal.":
  when setup:
    shuffle deck
    draw from deck onto top_card
    for p in players: draw from deck onto p.hand
rule count "Count your turns.":
  when player takes a turn:
    roll n with d2
    add n to player.turns
    if turn_number is 3: ENDING
die d2: 1 to 2
"""
SHOWN = """\
shown held = sum(c.worth for c in player.hand)
shown double = 2 * player.bid
shown cards_left = size(deck)
shown next_worth = top(deck).worth
shown upcard = top(top_card)
shown score = 6 / (player.turns - 1) "Total"
shown heavy = sum(a * b for a in 1 to 4000 for b in 1 to 4000) if turn_number is 2 else 0
"""


def game_of(write, more="", ending="everybody wins"):
    return load(write("game.rules", GAME.replace("ENDING", ending) + more))


def test_only_those_who_may_see_all_that_it_reads_are_shown_it(write):
    machine = Machine(prepare(game_of(write, SHOWN), trace=True), 2)
    machine.start(Seeded(machine, 1))

    def seen(*seats):
        return {(value.name, value.seat): value.text for value in view_of(machine, seats).all(ShownValue)}

    everybody = {("cards_left", None), ("upcard", None), ("heavy", None), ("score", 0), ("score", 1)}
    assert seen(0, 1).keys() == everybody
    for seat in (0, 1):
        assert seen(seat).keys() == everybody | {("held", seat), ("double", seat)}
    assert (seen(1)["double", 1], seen(0)["cards_left", None], seen(0)["score", 1]) == ("8", "3", "-6")
    assert "7" not in seen(0)["upcard", None]


def test_a_fault_in_one_leaves_it_out_and_the_game_as_it_is(write):
    courses, left_out = [], set()
    for more in ("", SHOWN):
        machine = Machine(prepare(game_of(write, more), trace=True), 2)
        machine.start(Seeded(machine, 2))
        courses.append([])
        while not machine.over:
            machine.play_turns(1)
            shown = {(value.name, value.seat) for value in view_of(machine, (0,)).all(ShownValue)}
            left_out |= {("heavy", None)} - shown if more else set()
            turns = machine.state.variables[1]
            assert not more or [("score", seat) in shown for seat in (0, 1)] == [n != 1 for n in turns]
            courses[-1].append((machine.state.position(), machine.state.work, len(machine.steps)))
    assert courses[0] == courses[1] and left_out


def test_simulate_gives_the_mean_of_the_games_that_have_one(cli, write):
    game_of(write, "shown score = 6 / (player.turns - 1)\n")
    words = "simulate", "game.rules", "--games", 100, "--seed", 1
    python, wasm = (cli(*words, "--json", "--engine", name).json["scores"] for name in ("python", "wasm"))
    assert python == wasm and 2 < python[0]["mean"] < 6 and python[1]["mean"] == 6
    out = cli(*words).out
    assert "Score at the end, on average" in out and out.count("could not be worked out") == 1


@pytest.mark.parametrize(
    ("ending", "banner"),
    [
        ("leaders(10 * p.seat for p in players) wins", "Score: Bot 1 has 10, Bot 2 has 20.\n"),
        ("leaders(p.bid for p in players) wins", ""),
        ("leaders(p.seat + n for p in players) wins", ""),
        ("leaders(p.seat for p in leaders(q.turns for q in players)) wins", ""),
        ("leaders(p.seat for p in players) wins\n    if no: leaders(p.turns for p in players) wins", ""),
        ("everybody wins", ""),
    ],
)
def test_a_game_without_a_score_takes_that_of_its_one_ranking(cli, write, ending, banner):
    game_of(write, ending=ending)
    out = cli("play", "game.rules", "--seats", "bot,bot", "--seed", 1).out
    assert banner in out and ("Score" in out) == bool(banner)


def test_the_terminal_has_them_on_the_table(cli, write, monkeypatch):
    game_of(write, SHOWN.rpartition("shown heavy")[0])
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    out = cli("play", "game.rules", "--seats", "Anna,bot", "--seed", 1).out
    assert "Cards left: 3" in out and out.count("Double: 8") == 1 and "Next worth" not in out


def test_the_rulebook_has_them_under_the_sheet_and_in_examples():
    game = load("five-dice")
    theme = Theme(game)
    (blank,) = blank_sheets(theme, score_sheets(game.parts)[0], 2)
    assert ">Bonus<" in blank.body and ">Total<" in blank.body
    runs = run_examples(prepare(game, trace=True, examples=True))
    (worked,) = worked_examples(game, theme, runs).of_rule["highest"]
    assert all(f">{number}<" in worked.after.picture.body for number in (63, 35, 98))


def test_a_rule_that_reads_one_is_printed_with_it(write):
    game = game_of(write, "shown score = 2 * player.turns\n", "leaders(p.score for p in players) wins")
    assert logic_of(game, game.rules[1]).endswith("shown score = 2 * player.turns")
