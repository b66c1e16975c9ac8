"""What a seat gets does not change when only what it may not see does."""

import pytest

from conformance.secrecy.worlds import compare_random_game, compare_worlds
from rulekit import load


def compare_random_games(seeds, folder):
    compared = [compare_random_game(seed, folder) for seed in seeds]
    assert sum(map(bool, compared)) > len(compared) / 2


def test_a_few_random_games(folder):
    compare_random_games([*range(1, 20), 106, 157, 506, 1210, 4256, 4695], folder)


@pytest.mark.ci
@pytest.mark.parametrize("first", range(100, 600, 100))
def test_hundreds_of_random_games(folder, first):
    compare_random_games(range(first, first + 100), folder)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 5000, 250))
def test_thousands_of_random_games(folder, first):
    compare_random_games(range(first, first + 250), folder)


@pytest.mark.parametrize(
    "seeds", [range(3, 7), pytest.param(range(7, 19), marks=pytest.mark.ci)], ids=["few", "more"]
)
@pytest.mark.parametrize(
    "name", ["crazy-eights", "go-fish", "liars-dice", "marienkaefer", "memory", "orchard", "switch", "whist"]
)
def test_shipped_games(name, seeds):
    game = load(name)
    assert sum(compare_worlds(game, seed, searching=seed == 7, turns=4) for seed in seeds) > 0
