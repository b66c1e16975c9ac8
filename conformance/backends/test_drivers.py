"""What the WebAssembly back end offers to the loops that tools run inside it."""

from itertools import product
from random import Random

import pytest

from conformance.backends import sample_driver
from rulekit import load
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import OutOfRoom, compile_program
from rulekit.engine.machine import prepare


@pytest.fixture(scope="module")
def module():
    entries = ("play_on_twice", "divide", "seed_generator", "random_bits", "save_state")
    scratch = dict.fromkeys(("before", "after", "turns"), 2)
    driver = Driver((sample_driver,), entries, scratch, state_slots=2, generator_slots=1)
    return compile_program(prepare(load("crazy-eights"), seeded=True), 3, driver)


@pytest.mark.parametrize("same_luck", [True, False])
def test_a_saved_game_goes_on_the_same_way_only_with_the_same_luck(module, same_luck):
    ends_alike = []
    for seed in range(10):
        instance = module.instance()
        instance.seat(["random"] * 3, [0] * 3, [1] * 3)
        instance.set_generator(Random(seed))
        instance.call("play_on_twice", 5, same_luck)
        before, after, turns = (set(instance.scratch(name)) for name in ("before", "after", "turns"))
        assert len(before) == 1 and before.isdisjoint(after)
        ends_alike.append(len(after) == len(turns) == 1)
    assert all(ends_alike) == same_luck


def test_a_slot_that_is_not_there_is_refused(module):
    with pytest.raises(OutOfRoom):
        module.instance().call("save_state", 2)


@pytest.mark.parametrize(("prefix", "first"), [("", 0), ("77/", 7), ("é/", 99_997), ("x" * 92, 2**63 - 7)])
def test_the_generator_is_seeded_as_pythons_is(module, prefix, first):
    """Four numbers are seeded at once, unless the next has a digit more."""
    instance = module.instance()
    instance.call("seed_generator", first)
    instance.set_seed_prefix(prefix)
    for number in [*range(first, first + 7), first + 5, first]:
        instance.call("seed_generator", number)
        assert instance.generator().getstate() == Random(f"{prefix}{number}").getstate()


def test_a_generator_is_taken_over_in_mid_stream(module):
    instance, generator = module.instance(), Random(3)
    for _ in range(310):
        generator.random()
    instance.set_generator(generator)
    assert [instance.call("random_bits") / 2**53 for _ in range(5)] == [generator.random() for _ in range(5)]


def test_division_rounds_down(module):
    instance = module.instance()
    for left, right in product([0, 6, -6, 13, -13, 10**18, -(10**18)], [1, -1, 3, -3, 10**18]):
        instance.call("divide", left, right)
        assert [*instance.scratch("before")] == [*divmod(left, right)]
        assert [*instance.scratch("after")] == [left // 7 + left // 8, left % 7 * 8 + left % 8]
