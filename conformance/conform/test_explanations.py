"""Failures, changes and games that cannot end are explained in words."""

import pytest

from rulekit import load
from rulekit.conform.report import result_lines
from rulekit.conform.suite import run_suite

SAVING = """
    game "Saving"
    players 2
    limit 40 turns
    setting price = 3
    tokens coins = 8
    pile deck face down
    each player has:
      score = 0
    rule earn "Take a coin.":
      when player takes a turn: give 1 coin to player
    rule buy "Buy the prize.":
      when player ends a turn if player.coins >= price: player wins
    example "Soon over":
      when 5 turns are played
      expect game_over
"""
SPENDING = 'rule spend "Spend.":\n  when player starts a turn: take all coins from player'
SCORING = 'replace rule buy "Score.":\n  when player ends a turn if player.score > 4: player wins'


@pytest.fixture
def result_of(write):
    write("saving.rules", SAVING)
    return lambda lines: run_suite(load(write("mine.rules", f'variant "Mine" of saving\n{lines}\n')), games=5)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (
            "set price = 5",
            "Nobody can gather 5 coins, because the box is empty and each player holds fewer: 4 and 4.",
        ),
        ("set price = 9", "Nobody can gather 9 coins, because the game has only 8."),
        (
            SPENDING,
            "Nobody gathers 3 coins: after any turn of the game's second half nobody has more than 1.",
        ),
        (
            SCORING,
            '"score" has to reach 5, but after any turn of the game\'s second half it is never above 0.',
        ),
    ],
)
def test_a_game_that_cannot_end_says_what_it_lacks(result_of, lines, reason):
    (failure,) = result_of(lines).failures
    assert failure.explanation[-1] == f"  {reason}"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("set price = 4", 'The setting "price" is 4, and no longer 3.'),
        ("set price = 4 for seat 1", 'The setting "price" is 3 (4 for Player 1), and no longer 3.'),
        ("set coins = 4", 'The setting "coins" is 4, and no longer 8.'),
        ("drop rule earn", 'This rule is dropped: "Take a coin."'),
        (SPENDING, 'This rule is new: "Spend."'),
        (SCORING, 'This rule now reads: "Score."'),
    ],
)
def test_the_cause_of_a_change_is_told_in_words(result_of, lines, cause):
    result = result_of(lines)
    assert f"  Cause:    {cause} (mine.rules:2)" in result_lines(result)
    first_line = lines.splitlines()[0]
    assert [first_line in "\n".join(result_lines(result, code=code)) for code in (False, True)] == [
        False,
        True,
    ]


def test_a_fault_and_a_hope_that_is_never_met_quote_no_code(result_of, write):
    result = result_of('rule odd "Odd.":\n  when setup: put top(deck) on deck')
    assert "The top card of the deck does not exist here" in result.failures[0].problem
    hopeful = SAVING + '    law rich "Some get rich.":\n      sometimes any(p.coins > 7 for p in players)\n'
    (failure,) = run_suite(load(write("hope.rules", hopeful)), games=500).failures
    assert failure.explanation[0].endswith("it was never true that some player has more than 7 coins.")


def test_a_bots_look_is_blamed_on_the_variants_line_and_names_the_card(write):
    lines = """
        variant "Both" of marienkaefer
        define is_first(search) = search in seat(1).stack
        replace define wanted(search, card) = is_first(search)
    """
    failures = run_suite(load(write("both.rules", lines)), games=5).failures
    failure = next(found for found in failures if found.law == "no_faults")
    assert (failure.line.file.name, failure.line.text) == ("both.rules", "search in seat(1).stack")
    assert "The bot looks at the front of the top card of Player" in failure.problem


def test_dice_in_a_pile_are_called_dice(write):
    lines = """
        game "Bag"
        players 1
        die d6: 1 to 6
        dice cubes: 20 times d6
        pile bag of cubes face up
        rule stop "The game ends at once.":
          when player takes a turn: player wins
        law few "The bag has few.":
          when player starts a turn: expect size(bag) < 3
    """
    (failure,) = run_suite(load(write("bag.rules", lines)), games=2).failures
    assert failure.position[0].startswith("The bag has 20 dice")
    assert failure.problem == "The bag has 20 dice, but should have fewer than 3 dice."


def test_an_endless_game_says_which_bots_played_it(write):
    rules = """game "Idle"
players 2
limit 20 turns
rule act "Win, if you like.":
  when player takes a turn:
    player may choose n from [1] as go: player wins
bot keen "Wins at once.":
  at go choose n
bot idle "Never tries.":
  at go choose n if n > 1
"""
    (failure,) = run_suite(load(write("idle.rules", rules)), games=20, seed=1).failures
    assert 'Every seat was played by the bot "idle" (Never tries).' in failure.explanation[0]
    assert 'figures come from the bot "keen"' in failure.explanation[0]
