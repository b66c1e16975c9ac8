"""`rulekit.pettingzoo_env`"""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from rulekit import InputError, load, pettingzoo_env
from rulekit.play.stepping import machine_of

SHIPPED = sorted(path.stem for path in (Path(__file__).parents[2] / "spec").rglob("*.rules"))
USUAL = ("five-dice", "marienkaefer")
BIDS = """
game "Bids"
players 2
rule bid "Bid 777 to win.":
  when player takes a turn:
    player chooses n from 1 to 1000 as bid:
      if n is 777: player wins
limit 3 turns
"""


# It advises against an observation that is a dictionary, which is how its own games give their masks.
@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in USUAL else pytest.mark.ci) for n in SHIPPED]
)
def test_pettingzoos_own_tests_pass_for_every_shipped_game_with_a_choice(name):
    if not (game := load(name)).choices:
        with pytest.raises(InputError, match="Nobody has a choice"):
            pettingzoo_env(game)
        return
    api_test(pettingzoo_env(game), num_cycles=100)
    seed_test(partial(pettingzoo_env, game), num_cycles=50)


def take(env, label):
    env.step(next(action for action, options in env.actions.items() if label in map(str, options)))


def test_an_action_keeps_its_meaning_and_the_winner_is_rewarded():
    env = pettingzoo_env(load("four-in-a-row"))
    env.reset(seed=0)
    first = env.actions
    take(env, "a1")
    assert [env.actions[action] for action in first if action in env.actions] == [*first.values()][1:]
    seen = dict(zip(env.observation_names, env.observe("player_1")["observation"], strict=True))
    assert seen["the disc of a1 is Player 1"] == seen["I am Player 2"] == 1
    assert not env.observe("player_0")["action_mask"].any()
    with pytest.raises(InputError, match="player_1 cannot take action"):
        env.step(next(iter(first)))
    for label in ("b1", "a2", "b2", "a3", "b3", "a4"):
        take(env, label)
    assert env.rewards == {"player_0": 1, "player_1": -1} and all(env.terminations.values())


def test_every_one_of_many_numbers_can_be_chosen_and_the_turn_limit_truncates(write):
    env = pettingzoo_env(load(write("bids.rules", BIDS)))
    env.reset()
    while not env.match.over:
        take(env, "777")
    assert env.rewards == {"player_0": 1, "player_1": -1}
    env.reset()
    for _ in range(3):
        take(env, "5")
    assert all(env.truncations.values()) and not any(env.terminations.values())


def test_an_observation_does_not_change_with_what_is_hidden():
    env = pettingzoo_env(load("go-fish"))
    env.reset(seed=1)
    state, before = machine_of(env.match).state, [env.observe(agent)["observation"] for agent in env.agents]
    piles = {(pile.name, pile.owner): state.piles[at] for at, pile in enumerate(env.match.game.parts.piles)}
    state.swap(piles["hand", 1][0], piles["pond", 0][0])
    after = [env.observe(agent)["observation"] for agent in env.agents]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [True, False]
