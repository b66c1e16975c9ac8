import csv
import io
import re
from collections import Counter
from math import comb
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest

from rulekit.batch.tallies import Sums, Tally
from rulekit.engine.bots.seeded import Seat
from rulekit.loader.load import load
from rulekit.stats.comparison import compare
from rulekit.stats.estimates import cutoff, mean_of, share
from rulekit.stats.simulation import Simulation
from rulekit.stats.verdicts import best_and_worst, fairness_in_words, judge

SAME = "no measurable change in length; no measurable change in fairness"
COIN = """
    game "Coin"
    players 2
    limit 9 turns
    setting odds = 50 "Games in 100 for seat 1."
    setting length = 4 "Turns."
    setting stuck = 0 "Games in 100 that never end."
    setting lost = 0 "Games in 100 that nobody wins."
    define hundred = [n for n in 1 to 100]
    rule decide "Chance decides.":
      when player takes a turn if turn_number is length and random(hundred) > stuck:
        if random(hundred) <= lost:
          nobody wins
        seat(1 if random(hundred) <= odds else 2) wins
"""


@pytest.fixture
def coin(write):
    write("coin.rules", COIN)
    return lambda **settings: load("coin.rules", settings=settings)


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({}, {}, SAME),
        ({}, {"length": 3}, "25% shorter; no measurable change in fairness"),
        ({}, {"length": 8}, "100% longer; no measurable change in fairness"),
        ({}, {"odds": 70}, r"seat 1 now wins [67].%, was [45].%; seat 2 now .*; less fair \(.*length"),
        ({"odds": 80}, {"odds": 55}, r"seat 2 now wins 4.%, was ..%; seat 1 now .*; fairer \(.*length"),
        ({"odds": 70}, {"odds": 30}, "seat 2 now [^;]*; seat 1 now [^;]*; no measurable change in length"),
        ({}, {"lost": 30}, "(seat . now wins 3.%, was ..%; ){2}nobody wins [^;]*; no measurable [^;]*length"),
        ({}, {"stuck": 100}, r"100% of games do not finish \(was 0%\); too few finished games.* fairness"),
    ],
)
def test_a_verdict_names_what_changed_and_nothing_else(coin, before, after, words):
    [verdict] = compare(coin(**before), coin(**after), games=20_000, jobs=1).verdicts
    assert re.fullmatch(words, verdict.text)


def test_a_handicap_is_told_by_what_the_seat_now_wins(cli, write):
    text = """
        variant "The youngest pays less" of ladybug
        rule youngest "The youngest pays the Ants only 5 aphids.":
          instead of player lands on ANTS if player.seat is 1 and player.aphids >= 5:
            take 5 aphids from player
            set player.paid = yes
            go again
    """
    words = ("compare", write("handicap.rules", text), "--players", 4, "--seed", 1, "--games")
    assert re.search(r"handicap:  seat 1 now wins 3.%, was 2.%; .*\b.% shorter", cli(*words, 10_000).out)
    few = cli(*words, 40).out
    assert "but the games are too few to tell: about " in few
    assert "no measurable change" not in few


def test_a_game_that_often_does_not_finish_is_not_simply_called_shorter(coin):
    [verdict] = compare(coin(), coin(length=2, stuck=30), games=1000, jobs=1).verdicts
    assert "of games do not finish (was 0%); finished games are 50% shorter" in verdict.text
    assert (verdict.length, verdict.gap) == (-0.5, None)
    assert verdict.unfinished == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("settings", [{}, {"odds": 90}, {"stuck": 30, "lost": 30}])
def test_a_verdict_can_give_every_share_with_its_margin(coin, settings):
    found = compare(coin(), coin(**settings), games=300, jobs=1)
    text = judge(found.first, found.others[0], margins=True).text
    assert text.count("%") == len(re.findall(r"%\xa0±[1-9]\b", text)) >= 2


def test_a_few_games_get_no_verdict(coin):
    [verdict] = compare(coin(), coin(length=8), games=29).verdicts
    assert verdict.text == "too few finished games to compare length or fairness: try about 6,000"


def drawn(game, generator, games, weights):
    """A result from one fixed distribution, with a long tail, and some games lost or unfinished."""
    tally = Tally(games)
    for _ in range(games):
        if generator.random() > 0.04:
            tally.lengths[1 + int(generator.expovariate(0.1))] += 1
    endings = [1 << seat for seat in range(len(weights))]
    for winners, count in Counter(
        generator.choices([*endings, 0], [*weights, 0.3], k=tally.lengths.total())
    ).items():
        tally.count_winners(winners, count)
    return Simulation(game, (Seat(),) * len(weights), 0, tally)


@pytest.mark.parametrize(("games", "weights"), [(40, (1, 1)), (300, (1, 1, 1, 1)), (300, (5, 2, 1))])
def test_noise_is_called_a_difference_in_at_most_one_sweep_in_a_hundred(games, weights):
    game, generator, alarms = load("ladybug"), Random(1), 0
    for _ in range(200):
        first, *others = (drawn(game, generator, games, weights) for _ in range(6))
        verdicts = [judge(first, other, comparisons=5) for other in others]
        alarms += any(
            v.length or v.gap or v.unfinished or v.nobody_wins or "now wins" in v.text for v in verdicts
        )
    assert alarms <= 2


@pytest.mark.parametrize("weights", [(1, 1), (11, 10), (1, 1, 1, 1), (12, 10, 10, 10), (9, 1, 1)])
def test_as_many_games_as_are_asked_for_settle_a_doubt(weights):
    game, generator = load("ladybug"), Random(1)

    def texts(games):
        first, other = (drawn(game, generator, games, weights) for _ in range(2))
        even = drawn(game, generator, games, (10,) * len(weights))
        return judge(first, other).text, judge(even, other).text, fairness_in_words(other)

    asked = [re.search(r"bout ([\d,]+) would settle it", text) for text in texts(100)]
    assert asked[0]
    for place, found in enumerate(asked):
        if found:
            assert "settle" not in texts(int(found[1].replace(",", "")))[place]


def test_a_change_that_matters_is_seldom_called_none():
    game, generator = load("ladybug"), Random(1)
    for games in (50, 400, 1500):
        pairs = ([drawn(game, generator, games, w) for w in ((50, 50), (56, 44))] for _ in range(60))
        assert sum("no measurable change in fairness" in judge(*pair).text for pair in pairs) <= 2


def test_equal_seats_are_hardly_ever_called_unequal_and_unequal_ones_are():
    game, generator = load("ladybug"), Random(1)
    # At 1 in 100, more than 12 alarms in 500 would come with one seed in 500.
    assert sum(bool(best_and_worst(drawn(game, generator, 200, (1,) * 4))) for _ in range(500)) <= 12
    assert best_and_worst(drawn(game, generator, 2000, (3, 4, 3, 2))) == (1, 3)


def test_intervals_hold_the_truth_about_95_times_in_100():
    generator = Random(1)
    means = [mean_of(Sums.of([generator.randint(1, 6) for _ in range(12)])) for _ in range(3000)]
    assert sum(mean.low <= 3.5 <= mean.high for mean in means) / 3000 == pytest.approx(0.95, abs=0.012)
    for truth in (0.03, 0.25, 0.5):
        holding = (k for k in range(201) if share(k, 200).low <= truth <= share(k, 200).high)
        chance = sum(comb(200, k) * truth**k * (1 - truth) ** (200 - k) for k in holding)
        assert chance == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("tail", "freedom", "tabled"),
    [(0.025, 1, 12.706), (0.025, 2, 4.303), (0.025, 3, 3.182), (0.025, 10, 2.228), (0.0005, 30, 3.646)],
)
def test_students_t_agrees_with_the_tables(tail, freedom, tabled):
    assert cutoff(tail, freedom) == pytest.approx(tabled, abs=0.005)


def compared(cli, *words):
    data = cli("compare", *words, "--games", 40, "--seed", 7, "--json").json
    return [" ".join([row["game"], *row["set"]]) for row in data["results"]], data["baseline"]


@pytest.mark.parametrize(
    ("words", "rows", "baseline"),
    [
        ("ladybug-young", ["ladybug", "ladybug-young"], 0),
        ("ladybug --set toll=5", ["ladybug", "ladybug toll=5"], 0),
        ("ladybug ladybug-young --set toll=5", ["ladybug toll=5", "ladybug-young toll=5"], 0),
        ("ladybug --set toll=9..11", ["ladybug toll=9", "ladybug toll=10", "ladybug toll=11"], 1),
        ("ladybug --set toll=8..3:4", ["ladybug", "ladybug toll=8", "ladybug toll=4"], 0),
        ("ladybug --set toll=2,10,2", ["ladybug toll=2", "ladybug toll=10"], 1),
    ],
)
def test_the_arguments_say_which_games_are_compared(cli, words, rows, baseline):
    assert compared(cli, *words.split()) == (rows, baseline)


def test_two_sweeps_give_every_combination(cli, coin):
    rows, baseline = compared(cli, "coin.rules", "--set", "odds=40,50", "--set", "length=3..4")
    assert (len(set(rows)), rows[baseline]) == (4, "coin odds=50 length=4")


def test_a_row_is_what_simulate_gives_with_that_rows_seed(cli):
    row = cli("compare", "ladybug-young", "--games", 50, "--seed", 7, "--json").json["results"][1]
    alone = cli("simulate", "ladybug-young", "--games", 50, "--seed", row["seed"], "--json").json
    assert (row["seed"], row["turns"], row["wins"]) == (8, alone["turns"], alone["wins"])


def test_the_table_and_the_csv_carry_the_verdict(cli):
    words = ("compare", "ladybug", "ladybug-young", "--players", 4, "--games", 2000, "--seed", 1)
    verdict = list(csv.DictReader(io.StringIO(cli(*words, "--csv").out)))[1]["verdict"]
    assert verdict.partition("% ")[2] == "shorter; no measurable change in fairness"
    assert f"Against ladybug:\n  ladybug-young:  {verdict}\n" in cli(*words).out


def test_the_chart_has_a_point_for_each_figure_and_keeps_names_as_text(cli, write):
    name = write("a<b>&c.rules", COIN)
    assert cli("compare", name, "--set", "stuck=0,100", "--games", 40, "--chart", "chart.svg").code == 0
    svg = ElementTree.parse("chart.svg")
    assert "a<b>&c stuck=100" in [text.text for text in svg.findall("{*}text")]
    assert len(svg.findall("{*}circle")) == 1 + 2 + 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ladybug", "is no variant"),
        ("ladybug --set toll=1..999999999999", "the limit is 200"),
        ("ladybug --set toll=4..", "is not a sweep"),
        ("ladybug --set toll=4..8:0", "is not a sweep"),
        ("ladybug --set toll=1,000", "is not a sweep"),
        ("ladybug --set tol=4..8", "toll"),
        ("ladybug marienkaefer --players 5", "is for 2 to 4 players"),
        ("ladybug-young --chart chart.png", "must end in .svg"),
        ("ladybug-young --chart mine.svg", "exists already"),
    ],
)
def test_unusable_arguments_are_refused_before_any_game(cli, write, words, message):
    write("mine.svg", "mine")
    ran = cli("compare", *words.split(), "--games", 10**9)
    assert ran.code == 2
    assert message in ran.err
    assert Path("mine.svg").read_text() == "mine"
