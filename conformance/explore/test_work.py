"""A turn that runs out of work is a fault in the odds too, wherever it lies."""

from pathlib import Path

import pytest

from rulekit import RuleFault, load, odds


def best_play(**settings):
    return odds(load(Path(__file__).with_name("work-past-a-win.rules"), settings=settings), best=True)


@pytest.mark.parametrize(("before", "after"), [(0, 70_000), (110_000, 40_000)])
def test_best_play_meets_a_turn_that_runs_out_of_work_past_a_win(before, after):
    with pytest.raises(RuleFault, match="This turn takes more than the limit"):
        best_play(before=before, after=after)
    assert best_play(before=before, after=after // 2).score == 1


def test_best_play_meets_work_that_is_done_again_past_a_win(write):
    rules = """
        game "Again"
        players 1
        rule r "Work, and then win or go again.":
          when player takes a turn:
            let n = random(0 to 1)
            repeat 110000 times: nothing
            player may as dare: player wins
            go again
    """
    with pytest.raises(RuleFault, match="50,000,000"):
        odds(load(write("again.rules", rules)), best=True)
