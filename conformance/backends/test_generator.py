"""The generator is SplitMix64, and all that is made of it is even."""

from collections import Counter
from itertools import permutations, product
from math import prod

import pytest
from scipy.stats import chisquare

from rulekit.backends.generator import DRAWS, LOW_64, STEP, Generator, scrambled
from rulekit.backends.python.generator import BufferedGenerator


def assert_shares(samples, shares):
    counts, total = Counter(samples), sum(shares.values())
    assert counts.keys() == shares.keys()
    expected = [counts.total() * share / total for share in shares.values()]
    assert chisquare([counts[outcome] for outcome in shares], expected).pvalue > 0.001


def assert_even(samples, outcomes):
    assert_shares(samples, dict.fromkeys(outcomes, 1))


def shuffled(generator, count):
    generator.shuffle(items := [*range(count)])
    return tuple(items)


def test_it_gives_the_known_first_numbers_of_splitmix64():
    assert [scrambled(n * STEP, LOW_64) for n in (1, 2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_rolls_in_a_row_are_even():
    roll = Generator(1).below
    assert_even(((roll(6), roll(6)) for _ in range(5_000)), product(range(6), repeat=2))


def test_neighbouring_games_and_seeds_have_nothing_in_common():
    def first_roll(seed, game):
        (generator := Generator(seed)).seek_game(game)
        return generator.below(3)

    samples = (tuple(first_roll(n + s, n + g) for s in (0, 1) for g in (0, 1)) for n in range(0, 6_000, 2))
    assert_even(samples, product(range(3), repeat=4))


def test_no_number_is_favoured_where_the_draws_do_not_divide_evenly():
    """With no second draws, each even number would have two of them and each odd one only one."""
    generator = Generator(1)
    assert_even((generator.below(DRAWS * 2 // 3) % 2 for _ in range(300)), range(2))


def test_the_buffered_generator_gives_the_same_numbers():
    plain, buffered = Generator(-7), BufferedGenerator(-7)
    for game in (0, 5, 10**12):
        plain.seek_game(game)
        buffered.seek_game(game)
        assert [buffered.draw() for _ in range(100)] == [plain.draw() for _ in range(100)]


def test_every_order_of_a_shuffle_is_as_likely():
    generator = Generator(1)
    assert_even((shuffled(generator, 5) for _ in range(6_000)), permutations(range(5)))


def test_each_card_of_a_deck_is_as_likely_in_each_place():
    generator = Generator(1)
    samples = (pair for _ in range(1_000) for pair in enumerate(shuffled(generator, 30)))
    assert_even(samples, product(range(30), repeat=2))


@pytest.mark.parametrize("speeds", [(1, 1, 1), (1, 2, 4), (0.001, 0.003, 0.002)])
def test_a_racer_is_next_in_proportion_to_its_speed(speeds):
    generator = Generator(1, speeds=speeds)
    shares = {
        order: prod(speeds[seat] / sum(speeds[s] for s in order[at:]) for at, seat in enumerate(order))
        for order in permutations(range(3))
    }
    assert_shares((tuple(generator.fastest_first([0, 1, 2])) for _ in range(3_000)), shares)


def test_any_seed_has_games_of_its_own():
    seeds = [0, 1, -1, 2**63 - 1, 2**63, -(2**63), 2**64, 2**64 + 1, 10**5_000, -(10**5_000), "1", "é"]
    assert len({shuffled(Generator(seed), 30) for seed in seeds}) == len(seeds)
