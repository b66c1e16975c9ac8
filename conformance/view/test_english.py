"""Logic is told in plain sentences, which hold no code and change whenever the logic does."""

import re

import pytest

from conformance.random_games import random_game
from rulekit import load
from rulekit.conform.mutants import mutants_of
from rulekit.loader.library import shipped_games
from rulekit.model.logic import UseDefine, is_local
from rulekit.view.english.grammar import indented_lines
from rulekit.view.english.rules import law_in_words, rule_in_words
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import Wording

CODE = re.compile(r"[_`=<>{}]|\w\.\w|\w\(|\b(None|True|False|yesno|mod|announce)\b|  |\b(the|a) (the|a)\b")
TABLE = """
    game "Table"
    players 2 to 3
    setting fare = 2
    tokens coins = 30
    kind suit: clubs, hearts
    cards pack: every suit
    pile deck of pack face down
    track road 0 to 9
    each player has:
      pawn on road
      pile hand seen by owner
      score = 0
    define rich(p) = p.coins >= fare
    define lead(p) = p.score - next(p).score
    rule mine "Mine.":
"""


def told_rules(game):
    return [line for rule in game.rules for line in indented_lines(rule_in_words(game, rule))]


def assert_no_code(game):
    laws = [sentence for law in game.laws for sentence in law_in_words(game, law)]
    steps = [
        line for example in game.examples for line in StatementTeller(Wording(game)).block(example.steps)
    ]
    lines = [line.strip() for line in (*told_rules(game), *indented_lines([*laws, *steps]))]
    assert lines
    assert [line for line in lines if CODE.search(line) or line[-1] not in ".:"] == []


def is_unread(game, place):
    """Whether it is in an argument that its define never reads, and so makes no difference."""
    parts = game.with_defines(part for rule in game.rules for part in rule.expressions())
    return any(
        argument.span.start <= place.start < argument.span.end
        and not any(is_local(part, parameter) for part in game.defines[use.define].body.walk())
        for use in parts
        if isinstance(use, UseDefine)
        for parameter, argument in zip(game.defines[use.define].parameters, use.arguments, strict=True)
    )


def assert_mutants_read_differently(game):
    words = told_rules(game)
    # A count of tokens is in no rule, and a setting may be in a table or a law only.
    mutants = [found for found in mutants_of(game) if found.owner.split()[0] in ("rule", "define")]
    assert mutants
    alike = (found for found in mutants if told_rules(found.game) == words)
    assert [(found.owner, found.change) for found in alike if not is_unread(game, found.place)] == []


@pytest.mark.parametrize("name", shipped_games())
def test_a_shipped_game_is_told_without_code(name):
    assert_no_code(load(name))


@pytest.mark.parametrize("seed", range(20))
def test_a_random_game_is_told_without_code(write, seed):
    assert_no_code(load(write("random.rules", random_game(seed))))


@pytest.mark.slow_after(3)
@pytest.mark.parametrize("name", dict.fromkeys(["ladybug", "whist", "ludo", "five-dice", *shipped_games()]))
def test_a_change_to_a_shipped_game_changes_the_words(name):
    assert_mutants_read_differently(load(name))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("seed", range(20))
def test_a_change_to_a_random_game_changes_the_words(write, seed):
    assert_mutants_read_differently(load(write("random.rules", random_game(seed))))


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("not player.coins >= 20", "you have fewer than 20 coins"),
        ("not rich(next(player))", "the player after you has fewer than 2 coins (the fare)"),
        ("1 < player.coins", "you have more than 1 coin"),
        ("not (deck is empty or player.score is 3)", "the deck is not empty and your score is not 3"),
        ("not any(p.finished for p in players)", "no player has finished"),
        ("not all(p.finished for p in players)", "some player has not finished"),
        ("any(c.suit is clubs for c in player.hand)", "the suit of some card in your hand is clubs"),
        ("count(p.score > 1 for p in players) is 1", "there is exactly 1 player whose score is more than 1"),
        ("player.pawn not in [3, 4]", "your pawn is on neither space 3 nor space 4"),
        (
            "player.finished is not rich(player)",
            "you have finished exactly when you have fewer than 2 coins (the fare)",
        ),
        (
            "player.score - (1 - turn_number) > 0",
            "your score minus (1 minus the number of the turn) is more than 0",
        ),
    ],
)
def test_a_condition_is_told_with_its_negations_pushed_inward(write, condition, words):
    game = load(write("table.rules", f"{TABLE}      when player takes a turn if {condition}: player wins"))
    assert told_rules(game) == [f"When you take a turn, if {words}:", "  The game ends, and you win."]


def test_blocks_and_mixed_conditions_are_lists_and_a_term_is_explained(write):
    logic = """
      when player lands on 5:
        for p in players if p is not player:
          if lead(p) > 3 and (rich(p) or deck is empty):
            take 1 coin from p to player
          else:
            p misses a turn
    """
    assert told_rules(load(write("table.rules", TABLE + logic))) == [
        "When you land on space 5:",
        "  For each player who is not you:",
        "    If all of these are so:",
        '      That player\'s "lead" is more than 3.',
        "      That player has at least 2 coins (the fare) or the deck is empty.",
        "    Then:",
        "      That player gives 1 coin to you, if there is one.",
        "    Otherwise:",
        "      That player misses a turn.",
        "Here, a player's \"lead\" means the player's score minus the score of the player after the player.",
    ]


@pytest.mark.parametrize(
    "shell",
    [
        "count(p for p in players if {}) > 1",
        "first(p for p in (q for q in players if {})) is player",
        "(player.finished if {} else deck is empty)",
    ],
)
def test_deep_nesting_does_not_multiply_the_work_or_the_words(write, shell):
    condition = "player.finished"
    for _ in range(14):
        condition = shell.format(condition)
    game = load(write("table.rules", f"{TABLE}      when player takes a turn if {condition}: player wins"))
    assert len("".join(told_rules(game))) < 3000


def test_show_tells_rules_and_laws_in_words(cli):
    out = cli("show", "ladybug", "--words", "--set", "toll=20").out
    assert "      If you have at least 20 aphids (the toll):\n" in out
    assert "At all times, every player whose ladybug is beyond ANTS (31) has paid the Ants." in out
    assert "player." not in out.replace('player."', "")
