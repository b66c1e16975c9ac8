"""`rulekit mutate` tests the suite itself."""

import pytest

from rulekit import load
from rulekit.conform.cell_mutants import cell_mutants
from rulekit.conform.mutants import mutants_of

RACE = """
    game "Race"
    players 1
    limit 50 turns
    each player has:
      score = 0
    rule step "Gain two.":
      when player takes a turn:
        let gain = 2
        add gain to player.score
    rule win "More than three wins.":
      when player ends a turn if player.score > 3:
        player wins
"""
PINNED = """
    example "One turn":
      when player takes a turn
      expect player.score is 2 and not game_over
"""


def test_each_kind_of_change_is_made_but_none_that_would_not_load(write):
    assert [mutant.change for mutant in mutants_of(load(write("race.rules", RACE)))] == [
        "the rule is dropped",
        "2 becomes 3",
        "2 becomes 1",
        "`add gain to player.score` is dropped",
        "the rule is dropped",
        "`player.score > 3` is negated",
        "`player.score > 3` becomes `player.score < 3`",
        "3 becomes 4",
        "3 becomes 2",
    ]


def test_parts_are_left_out_and_opposites_are_swapped(write):
    rule = """
    cards chips:
      | copies | n |
      | 2      | 4 |
    pile heap of chips face up
    rule odd "Odd.":
      when player ends a turn if any(p.score is max(top(heap).n, p.score) for p in players) or game_over:
        nothing
    """
    game = load(write("race.rules", RACE + rule))
    assert {
        *("`any` becomes `all`", "`max` becomes `min`", "`top` becomes `bottom`", "`game_over` is left out")
    } <= {mutant.change for mutant in mutants_of(game)}
    assert [[card.cells["n"] for card in m.game.parts.cards] for m in cell_mutants(game)] == [[5, 5], [3, 3]]


def test_tables_adds_the_cells_and_an_example_notices_them(cli, write):
    table = "    track road 1 to 3:\n      | space | gift |\n      | 1     | 2    |\n      | 2     | 7    |\n"
    text = RACE.replace("gain = 2", "gain = player.pawn.gift") + PINNED + table
    text = text.replace("score = 0", "score = 0\n      pawn on road")
    ran = cli("mutate", write("race.rules", text), "--games", 3, "--tables", "--json")
    assert [s["change"] for s in ran.json["survivors"] if s["in"] == "track road"] == [
        "on space 2, `gift` 7 becomes 8",
        "on space 2, `gift` 7 becomes 6",
    ]


def test_survivors_are_listed_with_their_lines_and_endless_mutants_are_stopped(cli, write):
    ran = cli("mutate", write("race.rules", RACE + PINNED), "--games", 3, "--json")
    assert (ran.code, ran.json["mutants"], ran.json["killed"]) == (0, 9, 7)
    assert [(s["line"], s["change"]) for s in ran.json["survivors"]] == [
        (11, "3 becomes 4"),
        (11, "3 becomes 2"),
    ]


@pytest.mark.ci
def test_the_brief_search_of_a_default_run_notices_a_seldom_breach_and_a_lost_hope(cli, write):
    text = """
    game "Lot"
    players 1
    the game has:
      prize = 0
    rule draw "One lot in 1,000 wins.":
      when player takes a turn:
        if random([n for n in 1 to 1000]) is 7: set prize = 5
        player wins
    law small "No prize is large.":
      always prize <= 5
    law won "A prize can be won.":
      sometimes prize > 0
    """
    changes = {
        s["change"] for s in cli("mutate", write("lot.rules", text), "--seed", 1, "--json").json["survivors"]
    }
    assert "5 becomes 4" in changes
    assert changes.isdisjoint(["5 becomes 6", "`set prize = 5` is dropped"])


def test_a_game_that_fails_as_it_is_is_not_mutated(cli, write):
    ran = cli("mutate", write("race.rules", RACE + PINNED.replace("is 2", "is 5")), "--games", 3)
    assert (ran.code, "fails as it is (One turn)" in ran.err) == (1, True)


@pytest.mark.parametrize(
    "game",
    [
        "marienkaefer",
        *(
            pytest.param(game, marks=pytest.mark.slow)
            for game in ("ladybug", "ladybug-young", "marienkaefer-young", "marienkaefer-second")
        ),
    ],
)
def test_the_suites_of_the_main_games_kill_95_in_100(cli, game):
    result = cli("mutate", game, "--games", 500 if "ladybug" not in game else 200, "--seed", 1, "--json").json
    assert result["killed"] >= 0.95 * result["mutants"] > 0
