"""A lane that skims with shortcuts finds all that one without them does, in the same games."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from conformance.conform.test_search import DICE
from conformance.random_games import random_game
from rulekit import LoadError, load
from rulekit.batch.runner import SERIAL, TaskRunner
from rulekit.conform.bulk import pool as pools
from rulekit.conform.bulk.plan import quotas_of
from rulekit.loader.library import shipped_games

CHOOSING = """
    each player has:
      busy = no
    rule pause "Now and then, a choice is put.":
      when player takes a turn if player.run is 4:
        set player.busy = yes
        player chooses n from 1 to 3 as pause: nothing
        set player.busy = no
"""
SELDOM = {
    "at a choice": (
        CHOOSING + '    law it "Never busy.":\n      always all(not p.busy for p in players)',
        "it",
    ),
    "old": (
        '    law it "No.":\n      after player takes a turn: expect player.run + old(player.run) < 7',
        "it",
    ),
    "old in a loop": (
        '    law it "No.":\n'
        "      after player takes a turn: expect all(p.run + old(p.run) < 7 for p in players)",
        "it",
    ),
    "a law's fault": ('    law it "No.":\n      always all(1 / (p.run - 4) < 2 for p in players)', "it"),
    "a fault": (
        '    rule it "No.":\n      when player ends a turn if 1 / (player.run - 4) > 2: nothing',
        "no_faults",
    ),
    "a hope": ('    law it "Yes.":\n      sometimes any(p.run is 4 for p in players)', None),
    "a part": (
        '    rule it "Odd.":\n      when player ends a turn if player.run is 4 or player.last > 1: nothing',
        None,
    ),
}


def both_ways(game, players, games, monkeypatch):
    """What each shows, and how many games were skimmed."""
    monkeypatch.setattr(pools, "_FIRST_ROUND_GAMES", 1)
    monkeypatch.setattr(pools, "_SECOND_ROUND_SHARE", 0)
    shown = []
    for worth in (2**62, -1):
        monkeypatch.setattr(pools, "_WORTH_SHORTCUTS", worth)
        pool = pools.Pool(game, quotas_of(game, [players], 1, 2 * games)[:1], SERIAL)
        assert [*pool.sample(lambda: None, exactly=True)][-1] == 1
        parts = pool.program.conditions
        outcomes = {(n, way) for n, way in pool.outcomes() if parts[n].is_part and parts[n].role == "rule"}
        shown.append(
            {
                "broken": [(found.law, found.case) for found in pool.take_candidates()],
                "totals": [pool.games, *map(pool.total, ("turns", "finished", "cut_short"))],
                "hit": [*map(bool, pool.hits())],
                "outcomes": {(n, way) for n, way in outcomes if way or not parts[n].is_trigger},
            }
        )
    assert shown[0] == shown[1]
    return shown[1], pool.total("skimmed")


@pytest.mark.ci
def test_lanes_of_several_numbers_of_players_skim_alike_on_an_executor(write, monkeypatch):
    monkeypatch.setattr(pools, "_WORTH_SHORTCUTS", -1)
    game, totals = load(write("game.rules", DICE)), []
    with ThreadPoolExecutor(2) as threads:
        for runner in (SERIAL, TaskRunner(2, threads)):
            pool = pools.Pool(game, quotas_of(game, [1, 2], 1, 4_000), runner)
            assert [*pool.sample(lambda: None, exactly=True)][-1] == 1
            totals.append([pool.games, pool.total("turns"), pool.total("skimmed")])
    assert totals == [[4_000, 2_000 * (12 + 24), 2_600]] * 2


@pytest.mark.parametrize("what", SELDOM)
def test_what_is_seldom_is_found_in_the_same_game(write, monkeypatch, what):
    lines, law = SELDOM[what]
    shown, skimmed = both_ways(load(write("game.rules", DICE + lines + "\n")), 2, 2_000, monkeypatch)
    assert [found for found, _ in shown["broken"]] == [law] * bool(law)
    assert skimmed > 1_900


@pytest.mark.parametrize(
    "seed",
    [
        *(pytest.param(n, marks=pytest.mark.ci) for n in range(20)),
        *(pytest.param(n, marks=pytest.mark.slow) for n in range(20, 500)),
    ],
)
def test_on_random_games(write, monkeypatch, seed):
    with suppress(LoadError):
        game = load(write("random.rules", random_game(seed)))
        both_ways(game, game.players[-1], 60, monkeypatch)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            name,
            marks=pytest.mark.ci
            if name in ("marienkaefer", "ladybug", "whist", "go-fish")
            else pytest.mark.slow,
        )
        for name in shipped_games()
    ],
)
def test_a_real_game_is_skimmed(monkeypatch, name):
    game = load(name)
    assert both_ways(game, game.players[-1], 300, monkeypatch)[1] > 200
