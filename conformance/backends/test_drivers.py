"""What the WebAssembly back end offers to the loops that tools run inside it."""

from itertools import product

import pytest

from conformance.backends import sample_driver
from rulekit import load
from rulekit.backends.generator import Generator
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import OutOfRoom, WasmModule
from rulekit.engine.machine import prepare


@pytest.fixture(scope="module")
def module():
    entries = ("play_on_twice", "divide", "save_state")
    scratch = dict.fromkeys(("before", "after"), 2)
    driver = Driver((sample_driver,), entries, scratch, state_slots=2)
    return WasmModule(prepare(load("crazy-eights"), seeded=True), 3, driver)


@pytest.mark.parametrize("same_luck", [True, False])
def test_a_saved_game_goes_on_the_same_way_only_with_the_same_luck(module, same_luck):
    ends_alike = []
    for seed in range(10):
        instance = module.instance()
        instance.seat(["random"] * 3, Generator(seed, [0] * 3))
        instance.call("play_on_twice", 5, same_luck)
        before, after = (set(instance.scratch(name)) for name in ("before", "after"))
        assert len(before) == 1 and before.isdisjoint(after)
        ends_alike.append(len(after) == 1)
    assert all(ends_alike) == same_luck


def test_a_slot_that_is_not_there_is_refused(module):
    with pytest.raises(OutOfRoom):
        module.instance().call("save_state", 2)


def test_division_rounds_down(module):
    instance = module.instance()
    for left, right in product([0, 6, -6, 13, -13, 10**18, -(10**18)], [1, -1, 3, -3, 10**18]):
        instance.call("divide", left, right)
        assert [*instance.scratch("before")] == [*divmod(left, right)]
        assert [*instance.scratch("after")] == [left // 7 + left // 8, left % 7 * 8 + left % 8]
