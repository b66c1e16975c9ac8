"""Python's code for a function is kept between programs, and is used only for the very same function."""

from attrs import evolve

from rulekit import load
from rulekit.backends.python.compiler import Compiled
from rulekit.core import nodes as core
from rulekit.engine.machine import prepare


def entry(program, *body, arrays=None):
    program = evolve(program, functions={"f": core.Function("f", (), body)}, entries=("f",))
    return Compiled(program).instance(arrays or {}, None, None, None)["f"]


def test_equal_functions_share_their_code_and_yes_is_not_taken_for_one():
    program, values = prepare(load("pig")), [1, True, (1,), (True,), 1]
    entries = [entry(program, core.Return(core.Const(value))) for value in values]
    assert [repr(found()) for found in entries] == ["1", "True", "[1]", "[True]", "1"]
    assert entries[0].__code__ is entries[-1].__code__


def test_a_store_follows_the_type_that_its_array_has_in_this_program():
    program, store = prepare(load("pig")), core.Store("it", core.ZERO, core.Const((7,)))
    for like, is_in_place in (("turn", False), ("winners", True)):
        values = [held := []]
        entry(evolve(program, arrays={"it": program.arrays[like]}), store, arrays={"it": values})()
        assert values == [[7]] and (values[0] is held) == is_in_place
