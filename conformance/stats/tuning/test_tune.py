"""`rulekit tune`, and the margins and player counts of `compare`."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from rulekit import InputError, Seat, Simulation, compare, load, run_suite, tune
from rulekit.batch.tallies import Tally
from rulekit.stats.tuning import search
from rulekit.stats.verdicts import FALSE_ALARM, judge_fairness

# Each player has exactly `rounds` turns. Of two, seat 1 wins `luck` games in 10.
GAME = """
    game "Waiting"
    players 2 to 3
    setting rounds = 6
    setting luck = 8
    die die: 1 to 10
    rule ending "After {rounds} rounds, the die decides.":
      when round ends if turn_number >= rounds * size(players):
        roll pips with die
        if pips <= luck: seat(1) wins
        else: seat(2) wins
    report spare = 60 / rounds
    law long_enough "A game has two rounds or more.":
      when the game ends:
        expect turn_number >= 2 * size(players)
"""


@pytest.fixture
def waiting(write, monkeypatch):
    monkeypatch.setattr(
        search, "run_suite", lambda game, **_: run_suite(game, games=10, engine="python", jobs=1)
    )
    return write("waiting.rules", GAME)


def test_the_nearest_values_that_meet_the_goals_are_confirmed_on_fresh_games(waiting):
    ranges = {"rounds": range(3, 7), "luck": [5, 8]}
    found = tune(load(waiting), ranges, turns_each=(None, 4), gap=0.05, seed=7, jobs=2)
    assert (found.ok, found.settings, found.tried) == (True, {"rounds": "4", "luck": "5"}, 7)
    (fresh,) = found.simulations
    assert (fresh.seed, fresh.turns_each.value) == (8, 4) and fresh.gap.high <= 0.05
    # The six that plainly miss got 200 games each.
    assert found.games - fresh.games - 6 * 200 in (800, 3200, 12_800)


def test_the_variant_is_written_to_a_new_file_and_never_over_an_old_one(waiting, cli):
    words = (
        "tune",
        waiting,
        "--set",
        "rounds=4..6",
        "--set",
        "luck=5",
        "--report",
        "spare=12..13",
        "--out",
        "mine",
    )
    ran = cli(*words, "--players", "2..3", "--json")
    text = Path("mine.rules").read_text()
    assert text == 'variant "Mine" of waiting\n\nset luck = 5\nset rounds = 5\n' == ran.json["variant"]
    assert (ran.code, ran.json["conform"]["ok"], [r["players"] for r in ran.json["results"]]) == (
        0,
        True,
        [2, 3],
    )
    assert load("mine.rules").parts.settings["rounds"].value == 5
    Path("mine.rules").write_text("my own")
    assert cli(*words).code == 2 and Path("mine.rules").read_text() == "my own"


def test_if_nothing_meets_the_goals_the_nearest_is_shown_and_nothing_is_written(waiting, cli):
    ran = cli("tune", waiting, "--set", "rounds=4..6", "--turns-each", "..2", "--out", "mine.rules")
    assert ran.code == 1 and not Path("mine.rules").exists()
    assert "No combination meets the goals. The nearest is rounds = 4." in ran.out


def test_a_winner_that_breaks_a_law_is_a_failure(waiting, cli):
    ran = cli("tune", waiting, "--set", "rounds=1,6", "--turns-each", "..1")
    assert ran.code == 1 and "these settings break the game" in ran.out and "long_enough" in ran.out


def test_too_few_games_meet_no_goal(waiting):
    found = tune(load(waiting), {"luck": [5]}, gap=0.02, games=505, jobs=1)
    assert (found.met, found.unsettled, found.conformance) == (False, ("luck=5",), None)


def test_values_that_fault_or_never_end_do_not_win(waiting):
    found = tune(load(waiting), {"rounds": [0, 5000]}, turns_each=(0, 9999), games=40, jobs=1)
    assert not found.met and [*found.skipped] == ["rounds=0"]
    assert [goal.met for goal in found.goals] == [None, False]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--set rounds=1..3", "Give a goal"),
        ("--fair-within 2", "Give a range"),
        ("--set round=1..3 --fair-within 2", "Did you mean `rounds`"),
        ("--set rounds=yes,no --fair-within 2", "error"),
        ("--set rounds=1..99 --set luck=1..99 --fair-within 2", "9,801 combinations"),
        ("--set rounds=1..3 --fair-within nan", "not a number of points"),
        ("--set rounds=1..3 --turns-each 5", "not a range"),
        ("--set rounds=1..3 --turns-each 5..2", "lower number first"),
        ("--set rounds=1..3 --report spar=1..2", "Did you mean `spare`"),
        ("--set rounds=1..3 --fair-within 2 --players 2..4", "not 4"),
        ("--set rounds=1..3 --fair-within 2 --out below/mine", "folder of its base"),
    ],
)
def test_bad_input_is_refused(waiting, cli, words, complaint):
    ran = cli("tune", waiting, *words.split())
    assert ran.code == 2 and complaint in ran.err


@pytest.mark.parametrize(
    "goal", [{"gap": 2}, {"turns_each": 5}, {"turns_each": (None, None)}, {"reports": [1]}]
)
def test_a_wrong_goal_is_an_input_error(waiting, goal):
    with pytest.raises(InputError):
        tune(load(waiting), {"rounds": [4]}, **goal)


def test_compare_plays_each_number_of_players_as_it_would_alone(waiting, cli):
    words = "compare", waiting, "--set", "rounds=3", "--games", 200, "--seed", 1, "--jobs", 1
    results = cli(*words, "--players", "2..3", "--json", "--chart", "both.svg").json["results"]
    seen = [(one["players"], one["turns_each"]["mean"], one["baseline"]) for one in results]
    assert seen == [(2, 6, 0), (2, 3, 0), (3, 6, 2), (3, 3, 2)]
    assert "waiting rounds=3, 3 players" in Path("both.svg").read_text()
    alone = " ".join(cli(*words, "--players", 3).out.split())
    assert f"3.0 ± 0.0 {results[3]['wins'][0]:.1%}" in alone
    assert "game spare waiting 10.0 ± 0.0 waiting rounds=3 20.0 ± 0.0" in alone


@pytest.mark.parametrize(("luck", "games", "is_fair"), [(5, 9000, True), (5, 100, None), (6, 2000, False)])
def test_compare_says_whether_a_game_is_fair_within_a_margin(waiting, luck, games, is_fair):
    found = compare(load(waiting, settings={"luck": luck}), games=games, fair_within=0.05, jobs=1)
    assert [fairness.is_fair for fairness in found.fairness] == [is_fair]


def test_a_gap_right_at_the_margin_is_seldom_called_either_way(waiting):
    game, luck, calls = load(waiting), Random(1), Counter()
    for _ in range(1000):
        wins = Counter(luck.choices(range(3), [0.4, 0.3, 0.3], k=500))
        found = Simulation(game, (Seat(),) * 3, 0, Tally(500, Counter({1: 500}), wins))
        calls[judge_fairness(found, 0.1).is_fair] += 1
    assert max(calls[True], calls[False]) <= 1000 * FALSE_ALARM
