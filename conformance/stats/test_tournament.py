"""`rulekit tournament`"""

from random import Random

import pytest

from rulekit import InputError, RuleFault, Seat, load, tournament
from rulekit.stats import tournaments
from rulekit.stats.scores import Schedule, Scores
from rulekit.stats.verdicts import FALSE_ALARM

GAME = """
    game "Highest"
    players 1 to 4
    setting edge = 0
    setting least = 4
    die die: 1 to 6
    each player has:
      score = 0
    define is_good(pips) = pips >= least
    rule roll_once "Roll, and you may roll once more.":
      when player takes a turn:
        roll pips with die
        set player.score = pips
        player may as again:
          roll more with die
          set player.score = more
        if player.seat is 1: add edge to player.score
    rule ending "The highest wins.":
      when round ends:
        {ending}
    bot sensible "Keeps a good roll.":
      at again accept if not is_good(player.score)
    bot contrary "Keeps a bad roll.":
      at again accept if player.score > 3
"""
HIGHEST = "leaders(p.score for p in players) wins"


@pytest.fixture
def highest(write):
    return write("highest.rules", GAME.format(ending=HIGHEST))


def scores(found):
    return {standing.name: standing.score for standing in found.standings}


def test_bots_are_ranked_and_the_score_is_the_exact_one(highest):
    found = tournament(load(highest), bots=["contrary", "random", "sensible"], games=4000, jobs=1)
    places = [(one.name, one.best_place, one.worst_place) for one in found.standings]
    assert places == [("sensible", 1, 1), ("random", 2, 2), ("contrary", 3, 3)]
    # It ends on a high face 3 times in 4. A mean of 4.25 against a fair die is worth (4.25 - 0.5) / 6.
    against = found.standings[0].against["random"]
    assert against.low < 0.625 < against.high < against.low + 0.03
    assert found.skill.startswith("Skill matters somewhat: sensible takes 6")
    assert (found.games, found.fairness) == (
        24_000,
        "Chance could explain the differences between the seats.",
    )


@pytest.mark.parametrize("players", [2, 3])
def test_a_seat_that_always_wins_gives_no_bot_an_edge(highest, players):
    game = load(highest, settings={"edge": 6})
    found = tournament(game, bots=["sensible", "random"], players=players, games=500, jobs=1)
    assert [(one.score.value, one.beats) for one in found.standings] == [(0.5, ())] * 2
    assert [seat.value for seat in found.seats] == [1] + [0] * (players - 1)
    assert found.fairness == "Seat 1 does measurably better than seat 2."
    assert found.skill.startswith("Skill makes no measurable difference")


def test_every_seating_gets_the_same_deals(highest):
    found = tournament(load(highest), bots=["random", "random"], players=3, games=99, jobs=1)
    assert {name: score.value for name, score in scores(found).items()} == {"random": 0.5, "random #2": 0.5}


@pytest.mark.parametrize(
    ("copies", "deals"), [(2, 10), (2, 40), pytest.param(4, 300, marks=pytest.mark.slow)]
)
def test_copies_of_one_bot_are_called_different_no_more_often_than_stated(
    highest, monkeypatch, copies, deals
):
    """Exact copies would tie on every deal. One that could err draws more numbers, and has other luck."""
    game, runs = load(highest), 200
    bots = [Seat("sensible", errors=n * 1e-15) for n in range(copies)]
    compiled = tournaments.BatchPlayer(tournaments.setups_for([game], 2, (), 0, "python")[0], deals=True)
    monkeypatch.setattr(tournaments, "BatchPlayer", lambda *_, **__: compiled)
    monkeypatch.setattr(tournaments, "_is_played_together", lambda _: False)
    found = [tournament(game, bots=bots, games=deals, seed=seed, jobs=1) for seed in range(runs)]
    assert len({one.standings[0].score.value for one in found}) > 5
    assert sum(bool(one.standings[0].beats) for one in found) <= FALSE_ALARM * runs


def test_an_interval_holds_a_lopsided_share_as_often_as_stated():
    luck, held = Random(1), 0
    for _ in range(500):
        tally = Scores(Schedule(2, 1, together=True))
        tally.add([[luck.random() < 0.95 for _ in range(20)]] * 2)
        held += tally.bots.of(0).low <= 0.95 <= tally.bots.of(0).high
    assert held >= 475


def test_the_result_depends_on_neither_jobs_nor_engine(highest):
    game, bots = load(highest), ["sensible", Seat("contrary", errors=0.3)]
    ways = [(1, "wasm"), (2, "wasm"), (1, "python"), (2, "python")]
    assert len({tournament(game, bots=bots, games=1100, jobs=j, engine=e) for j, e in ways}) == 1


def test_a_sweep_finds_the_best_value_also_through_a_define(highest, cli):
    found = cli("tournament", highest, "--set", "least=1,4,7", "--games", 2000, "--seed", 1, "--json").json
    best, *rest = found["standings"]
    assert (best["name"], best["worst_place"], len(rest)) == ("sensible least=4", 1, 2)
    assert best["against"]["sensible least=1"]["mean"] == pytest.approx(0.625, abs=0.02)


def test_with_no_bots_named_the_declared_ones_random_and_clever_play(highest, cli):
    ran = cli("tournament", highest, "--games", 3, "--seed", 1, "--jobs", 1)
    assert "4 bots, 2 players, 3 deals in each of 12 seatings" in ran.out
    assert all(f"v {name}" in ran.out for name in ("sensible", "contrary", "random", "clever"))
    assert "The games are too few to tell whether skill matters" in ran.out


def test_where_all_win_together_each_bot_has_its_own_table(write):
    ending = "if all(p.score > 3 for p in players): everybody wins\n        else: nobody wins"
    game = load(write("team.rules", GAME.format(ending=ending)))
    found = tournament(game, bots=["random", "sensible"], games=3000, jobs=1)
    assert found.together and not found.seats
    assert [score.value for score in scores(found).values()] == pytest.approx([9 / 16, 1 / 4], abs=0.03)


def test_where_every_game_is_won_nothing_is_claimed_about_skill(highest):
    found = tournament(load(highest), bots=["random", "sensible"], players=1, games=500, jobs=1)
    assert "wins say nothing of skill" in found.skill


def test_a_fault_names_its_deal_and_bots(write):
    game = load(write("bad.rules", GAME.format(ending=HIGHEST).replace("> 3", "/ (player.score - 1) > 0")))
    with pytest.raises(RuleFault, match=r"(?s)bot contrary.*deal \d+ .* sensible, contrary"):
        tournament(game, bots=["sensible", "contrary"], games=50, jobs=2)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--set edge=1..3", "`edge` is part of the rules"),
        ("--set lest=1..3", "Did you mean `least`"),
        ("--set least=1..99", "at most 50"),
        ("--set least=1..40 --players 4", "10,920 seatings"),
        ("--set least=1..3 --bot contrary,random", "No bot in this tournament plays differently"),
        ("--bot sensible", "two bots or more"),
        ("--bot sensible,nobody", "no bot called"),
    ],
)
def test_bad_input_is_refused(highest, cli, words, complaint):
    ran = cli("tournament", highest, *words.split())
    assert ran.code == 2 and complaint in ran.err


@pytest.mark.parametrize(
    "wrong", [{"bots": "random"}, {"bots": [1, 2]}, {"sweep": {"least": 3}}, {"games": 0}]
)
def test_a_wrong_argument_is_an_input_error(highest, wrong):
    with pytest.raises(InputError):
        tournament(load(highest), **wrong)
