"""`prove` and `odds` say what playing every game says, on random games and on those made to trap them."""

from fractions import Fraction
from pathlib import Path

import pytest

from conformance.prove.judge import judge_seeds
from rulekit import InputError, RuleFault, load, odds
from rulekit.engine.sources import Chance, Reveal
from rulekit.model.types import NUMBER
from rulekit.prove.exhaustive import Witness, visit_all
from rulekit.prove.proof import prove_laws
from rulekit.rulebook.how_it_plays import how_it_plays


def trap(name, **settings):
    return load(Path(__file__).with_name("traps") / f"{name}.rules", settings=settings)


def test_a_few_random_games(tmp_path):
    wrong, counts = judge_seeds(range(2, 10), tmp_path)
    assert not wrong
    assert counts["odds"] and counts["best"] and counts["proved by visit"]


@pytest.mark.parametrize(
    "first",
    [pytest.param(n, marks=pytest.mark.ci if n < 400 else pytest.mark.slow) for n in range(0, 5000, 100)],
)
def test_a_hundred_random_games(tmp_path, first):
    wrong, counts = judge_seeds(range(first, first + 100), tmp_path)
    assert not wrong
    # To refuse or to leave open is never wrong, so it must not be what passes the test.
    least = {
        "odds": 150,
        "best": 20,
        "proved by visit": 150,
        "broken by visit": 25,
        "proved by induction": 5,
    }
    assert {kind: counts[kind] for kind in least if counts[kind] < least[kind]} == {}


@pytest.mark.parametrize(("name", "fault"), [("bot-several", "divided by 0"), ("bot-top", "may not see")])
def test_a_rare_fault_of_a_bot_is_not_proved_away(name, fault):
    found = prove_laws(trap(name, rare=12), seconds=600, seed=1)
    assert "no_faults" not in found.proved
    with pytest.raises(RuleFault, match=fault):
        odds(trap(name, rare=1))


def test_rules_that_set_each_other_off_break_no_faults():
    assert "no_faults" in visit_all(trap("slides"), 1, seconds=600).broken


def test_a_count_is_added_once_though_a_report_reveals_a_card():
    assert odds(trap("counter-twice")).fractions["reports"] == {"points": 5, "on_top": Fraction(3, 2)}


def test_a_card_that_is_shown_after_a_shuffle_is_remembered_wherever_it_lies():
    assert odds(trap("known-named", rare=1)).fractions["wins"] == (1,)
    visit = visit_all(trap("known-named"), 1, seconds=600)
    assert {*visit.broken} == {"on_top"}
    assert "the_same" in visit.holds
    assert not visit.met


def test_a_twin_that_is_forgotten_takes_no_other_card_with_it():
    assert odds(trap("known-twin")).fractions["wins"] == (1,)


def test_a_known_pile_tells_copies_apart_that_have_another_card_in_between():
    assert odds(trap("known-order")).fractions["wins"] == (Fraction(1, 3),)


def test_a_law_tells_copies_apart_by_where_they_were():
    assert {*visit_all(trap("old-place"), 1, seconds=600).broken} == {"from_deck", "from_hand"}


def test_best_play_takes_an_answer_that_is_only_just_better():
    found = odds(trap("close-call"), players=1, best=True).fractions
    assert (found["score"], found["turns"]) == (1, 9)


def test_best_play_gives_no_figure_that_hangs_on_a_close_call(monkeypatch):
    monkeypatch.setattr("rulekit.probability.odds._SHARE_FOR_FRACTIONS", 0)
    found = odds(trap("close-call"), players=1, best=True)
    assert abs(found.score - 1) <= found.error < 1e-9
    assert (found.turns, found.reports) == (None, {})
    with pytest.raises(InputError, match="too close to tell apart"):
        odds(trap("close-call"), players=2, best=True)


def test_best_play_refuses_three_sides_though_the_setup_decides(write):
    text = 'game "Over"\nplayers 3\nrule r "The last seat wins.":\n  when setup: seat(3) wins\n'
    with pytest.raises(InputError, match="do not all win or lose together"):
        odds(load(write("over.rules", text)), best=True)


def test_a_rulebook_calls_no_rough_mean_exact():
    (row,) = how_it_plays(trap("long-tail"), None).rows
    assert not row.is_exact or row.turns == pytest.approx(1_500_001, abs=0.001)


def test_a_shuffled_card_may_lie_on_top_as_it_leaves():
    assert odds(trap("known-top")).fractions["wins"] == (Fraction(1, 3),)


def test_best_play_does_not_know_a_card_that_showed_only_later():
    with pytest.raises(InputError, match="not all can see"):
        odds(trap("best-leak"), best=True)


@pytest.mark.parametrize("name", ["best-die", "best-mixed-dice"])
def test_best_play_knows_no_more_of_a_die_than_shows(name):
    assert odds(trap(name)).fractions["wins"] == (Fraction(1, 2),)
    with pytest.raises(InputError, match="not all can see"):
        odds(trap(name), best=True)


@pytest.mark.parametrize("test", ["x in reds", "x is red"])
@pytest.mark.parametrize("made", ["cards {}: every mark", "dice {}: 1 times coin"])
def test_best_play_cannot_tell_two_sets_that_look_alike(write, made, test):
    text = f"""\
game "Two sets"
players 1
kind mark: spot
die coin: 0 to 1
{made.format("reds")}
{made.format("blues")}
pile tray of reds face up
pile spare of blues face up
rule pick "Find the red one.":
  when player takes a turn:
    let red = top(tray)
    put all spare on tray
    shuffle tray
    player chooses x from tray as pick:
      if {test}: player wins
    nobody wins
"""
    game = load(write("sets.rules", text))
    assert odds(game).fractions["wins"] == (Fraction(1, 2),)
    with pytest.raises(InputError, match="look alike"):
        odds(game, best=True)


def test_best_play_tells_dice_apart_until_they_are_shuffled():
    assert odds(trap("best-mixed-dice", shaken=False), best=True).fractions["score"] == Fraction(3, 4)


def test_no_position_breaks_a_law_that_read_a_card_before_it_was_drawn():
    visit = visit_all(trap("law-reads-ahead"), 1, seconds=600)
    assert {*visit.broken} == {"never_first"}
    assert "top_is_drawn" in visit.unknown


@pytest.mark.parametrize("best", [False, True])
def test_work_adds_up_over_the_rolls_of_a_turn(best):
    with pytest.raises(RuleFault, match="units of work"):
        odds(trap("work-odds"), best=best)


def test_best_play_reports_a_fault_beside_a_win_on_the_spot():
    with pytest.raises(RuleFault, match="divided by 0"):
        odds(trap("best-fault"), best=True)


_SMALL = """\
game "Small"
players {players}
cards pack:
  | copies | pips |
  | 2      | 1    |
  | 1      | 2    |
dice cubes: 2 times coin
die coin: 0 to 1
pile deck of pack {sight}
pile table face up
pile away face down
pile tray of cubes face up
the game has:
  points = 0
report points
rule go "A turn.":
  when player takes a turn:
    {turn}
"""
_GUESS = "chooses n from 1 to 2 as guess:\n  if n is top(away).pips: everybody wins\nnobody wins"


@pytest.fixture
def small(write):
    def small_game(turn, sight="face down", players=1):
        text = _SMALL.format(players=players, sight=sight, turn=turn.replace("\n", "\n    "))
        return load(write("small.rules", text))

    return small_game


def test_a_count_is_added_once_though_its_amount_is_rolled(small):
    game = small("add 5 to points\nadd random(0 to 1) to points\nplayer wins")
    assert odds(game).fractions["reports"] == {"points": Fraction(11, 2)}


def test_a_large_amount_counts_though_small_ones_take_it_away(small):
    turn = "add 1000000000005 to points\nrepeat 100000 times:\n" + "  subtract 1000000 from points\n" * 10
    assert odds(small(turn + "player wins")).fractions["reports"] == {"points": 5}


def test_best_play_remembers_a_card_that_was_told_as_it_was_hidden(small):
    game = small("shuffle deck\ndraw from deck onto away\nplayer " + _GUESS, "showing front")
    assert odds(game, best=True).fractions["score"] == 1


@pytest.mark.parametrize(
    ("turn", "sight", "players"),
    [
        (
            "let c = top(deck)\nshuffle deck\nplayer chooses x from deck as pick:\n"
            "  if x is c: player wins\nnobody wins",
            "face up",
            1,
        ),
        (
            "let a = top(deck)\nlet b = bottom(deck)\nshuffle deck\nplayer chooses x from [a, b] as pick:\n"
            "  if x.pips is 2: player wins\nnobody wins",
            "face down",
            1,
        ),
        ("player chooses c from pack as pick: put c on away\nnext(player) " + _GUESS, "face down", 2),
        ("let k = random(2 to 3)\nput item(pack, k) on away\nplayer " + _GUESS, "face down", 1),
    ],
    ids=["one of two alike", "by a hidden place", "hidden from the other", "a secret roll"],
)
def test_best_play_refuses_what_a_chooser_cannot_tell(small, turn, sight, players):
    with pytest.raises(InputError, match="not all can see"):
        odds(small(turn, sight, players), best=True)


@pytest.mark.parametrize(
    ("choice", "players"),
    [
        ("player chooses n from 1 to most as pick:\n  if n is 1: player wins", 1),
        ("player chooses n from 1 to most as pick:\n  if n is 1: player wins", 2),
        ("player chooses 1 to 2 ns from 1 to most as pick:\n  if ns is [1]: player wins", 1),
        ("race for p in players:\n  p chooses n from 1 to most as pick:\n    if n is 1: p wins", 1),
    ],
    ids=["alone", "of two", "several", "in a race"],
)
def test_best_play_does_not_pick_what_is_drawn_by_lot(small, choice, players):
    turn = "let most = top(deck).pips + {}\n" + choice + "\nnobody wins"
    with pytest.raises(InputError, match="drawn by lot"):
        odds(small(turn.format(2), players=players), best=True)
    assert odds(small(turn.format(0), players=players), best=True).fractions["score"] == 1


def test_two_players_may_choose_among_dice_that_look_alike(small):
    turn = "roll tray\nplayer may choose 1 to 2 ds from tray as again: roll ds\n"
    turn += "seat(2) may choose 1 to 2 ds from tray as again: roll ds\n"
    turn += "if all(d.number is 1 for d in tray): everybody wins\nnobody wins"
    assert odds(small(turn, players=2), best=True).fractions["score"] == Fraction(49, 64)


def test_a_loop_is_left_aside_only_if_it_all_but_never_runs_out_of_work(small):
    turn = "repeat {} times: nothing\nif random([yes, no]): go again\nelse: player wins"
    assert odds(small(turn.format(10))).fractions["wins"] == (1,)
    with pytest.raises(RuleFault, match="units of work"):
        odds(small(turn.format(10_000)))


def test_play_past_a_win_on_the_spot_is_searched_as_far_as_it_says(small, monkeypatch):
    monkeypatch.setattr("rulekit.explore.work._LEAST_EFFORT", 2_000)
    turn = "player may as stop_now: player wins\nset points = {}"
    assert odds(small(turn.format("min(points + 1, 9)")), best=True).all_visited
    assert not odds(small(turn.format("points + 1")), best=True).all_visited
    with pytest.raises(RuleFault, match="divided by 0"):
        odds(small(turn.format("points + 1 + 0 / (9 - points)")), best=True)


def test_a_game_given_by_whole_shuffles_spends_no_answer_on_a_reveal():
    source = Witness(1, ([1, 0], 1), open_shuffles=False).source()
    source.shuffle([0, 1])
    assert source.reveal(Reveal(0, 0, [0, 1])) == 0
    assert source.chance(Chance("coin", NUMBER, [0, 1])) == 1
