"""`rulekit vectors` exports games that cover the rules, and that pass as a log."""

import json
from pathlib import Path

import pytest

from rulekit.loader.library import shipped_games

ODDS_AND_ENDS = Path(__file__).parents[1] / "project" / "frozen" / "log-1.rules"
TWINS = """
    game "Twins"
    players 2

    cards pack:
      | copies | worth | label   |
      | 6      | 1     | A penny |
      | 2      | 3     |         |

    die fate:
      | gain | lose |
      | 1    |      |
      |      | yes  |

    track lane 1 to 2
    pile deck of pack face down
    pile gone face up
    each player has:
      pile shown face up
      score = 0
    each space has:
      pile heap face up
    the game has:
      score = 0

    rule deal "Four each.":
      when setup:
        shuffle deck
        for p in players:
          draw 4 from deck onto p.shown

    rule spoil "All must remove a card, from anybody.":
      when player takes a turn:
        race for racer in players:
          racer chooses card from (c for p in players for c in p.shown) as spoil:
            put card on gone
        roll face with fate
        add face.gain to player.score
        player chooses pile from (p.shown for p in players) as eye:
          add size(pile) to player.score
        player chooses answer from [yes, no] as agree:
          add (1 if answer else 2) to score
        put random(gone) on gone

    rule done "The best score wins.":
      when player ends a turn if turn_number is 3:
        leaders(p.score for p in players) wins
"""


def games_in(text):
    return [line for line in map(json.loads, text.splitlines()) if "rulekit_log" in line]


@pytest.mark.parametrize("name", [*shipped_games(), ODDS_AND_ENDS], ids=lambda name: Path(name).stem)
def test_the_vectors_of_every_shipped_game_reach_every_rule_and_pass_as_a_log(cli, monkeypatch, name):
    # The search still goes on until it has reached everything, but not to find shorter games.
    monkeypatch.setattr("rulekit.logs.vectors._FEWEST_SEARCHED", 1)
    assert cli("vectors", name, "--seed", 1, "--out", "vectors.jsonl").code == 0
    found = cli("conform", name, "--log", "vectors.jsonl", "--json").json
    assert (found["failures"], found["unreached_rules"], found["unreported_state"]) == ([], [], [])


def test_equal_cards_in_different_piles_and_every_kind_of_option_survive_the_log(cli, write):
    rules = write("twins.rules", TWINS)
    assert cli("vectors", rules, "--seed", 1, "--games", 30, "--out", "twins.jsonl").code == 0
    found = cli("conform", rules, "--log", "twins.jsonl", "--json").json
    assert (found["failures"], found["games"]) == ([], 30)


def test_standard_output_has_only_the_log_with_a_game_for_each_number_of_players(cli):
    ran = cli("vectors", ODDS_AND_ENDS, "--seed", 2)
    assert {game["players"] for game in games_in(ran.out)} == {2, 3}
    assert "Rules never reached: none." in ran.err
    assert cli("vectors", ODDS_AND_ENDS, "--seed", 2).out == ran.out


def test_vectors_carry_their_players_and_settings(cli):
    ran = cli("vectors", ODDS_AND_ENDS, "--players", 3, "--set", "rounds=1", "--games", 4, "--json")
    assert [(game[0]["players"], game[0]["settings"]) for game in ran.json["games"]] == [
        (3, {"rounds": 1})
    ] * 4


def test_a_rule_that_no_game_reaches_is_named(cli, write):
    rule = 'rule riches "Never.":\n  when player ends a turn if player.coins > 99:\n    player wins\n'
    rules = write("rich.rules", ODDS_AND_ENDS.read_text(encoding="utf-8") + rule)
    assert cli("vectors", rules, "--json").json["unreached_rules"] == ["riches"]


def test_vectors_of_a_game_that_never_ends_are_a_failure(cli, write):
    rules = write("long.rules", ODDS_AND_ENDS.read_text(encoding="utf-8") + "limit 2 turns\n")
    ran = cli("vectors", rules)
    assert ran.code == 1
    assert ran.out.endswith('{"unfinished": true}\n')


def test_vectors_never_replace_a_file(cli, write, folder):
    assert cli("vectors", ODDS_AND_ENDS, "--out", write("mine.jsonl", "mine")).code == 2
    assert (folder / "mine.jsonl").read_text() == "mine"


def test_a_game_is_judged_as_it_is_written_with_the_first_of_equal_cards(cli, write):
    """Only taking the lower penny ends this game at once, and a log cannot say that."""
    rules = write(
        "pennies.rules",
        """
        game "Pennies"
        players 1
        cards coins:
          | worth |
          | 1     |
          | 2     |
          | 1     |
        pile purse of coins face up
        pile spent face up
        rule spend "Spend a penny. You win if another is on top.":
          when player takes a turn:
            player chooses coin from purse if coin.worth is 1 as penny: put coin on spent
            if top(purse).worth is 1 or turn_number is 2: player wins
        """,
    )
    assert cli("vectors", rules, "--seed", 1, "--out", "pennies.jsonl").code == 0
    found = cli("conform", rules, "--log", "pennies.jsonl", "--json").json
    assert (found["failures"], found["unfinished"]) == ([], 0)
