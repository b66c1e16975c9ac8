"""`prove` and `odds` say what playing every game says, on random games and on those made to trap them."""

from fractions import Fraction
from pathlib import Path

import pytest

from conformance.prove.judge import judge_seeds
from rulekit import InputError, RuleFault, load, odds
from rulekit.prove.exhaustive import visit_all
from rulekit.prove.proof import prove_laws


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


def test_a_shuffled_card_may_lie_on_top_as_it_leaves():
    assert odds(trap("known-top")).fractions["wins"] == (Fraction(1, 3),)


def test_best_play_does_not_know_a_card_that_showed_only_later():
    with pytest.raises(InputError, match="not all can see"):
        odds(trap("best-leak"), best=True)


@pytest.mark.parametrize("best", [False, True])
def test_work_adds_up_over_the_rolls_of_a_turn(best):
    with pytest.raises(RuleFault, match="units of work"):
        odds(trap("work-odds"), best=best)


def test_best_play_reports_a_fault_beside_a_win_on_the_spot():
    with pytest.raises(RuleFault, match="divided by 0"):
        odds(trap("best-fault"), best=True)
