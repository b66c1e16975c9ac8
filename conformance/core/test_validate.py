"""Every program that lowering writes is valid, and the validator knows a bad one."""

from typing import get_args

import pytest
from attrs import evolve

from conformance.core.printer import printed
from conformance.core.validate import problems_in
from conformance.random_games import random_game
from rulekit import load
from rulekit.core import nodes as core
from rulekit.core.nodes import ONE, YES, ZERO, AskKind, Assign, Const, EditOp, Function, If, Local, Return
from rulekit.engine.machine import prepare
from rulekit.loader.library import shipped_games
from rulekit.model import logic

MODES = [
    {},
    {"seeded": True, "laws": True, "coverage": True},
    {"trace": True, "laws": True, "coverage": True, "examples": True},
]
X, SET_X = Local("x"), Assign("x", ONE)
UNSET = "x may be read before it has a value"
BAD = {
    "never assigned": ([Return(X)], UNSET),
    "assigned from itself": ([Assign("x", X)], UNSET),
    "assigned in one branch": ([If(YES, (SET_X,)), Return(X)], UNSET),
    "assigned in a loop": ([core.While(YES, (SET_X,)), Return(X)], UNSET),
    "a loop's own local": ([core.For("x", Const((1,)), ()), Return(X)], UNSET),
    "assigned in a try": ([core.Try((SET_X,), None, ()), Return(X)], UNSET),
    "a fault before it is caught": ([core.Try((Return(X),), "x", ())], UNSET),
    "a fault after its handler": ([core.Try((Return(),), "x", ()), Return(X)], UNSET),
    "unknown array": ([Return(core.scalar("lost"))], "there is no array lost"),
    "unknown copy": ([Return(core.Copy("lost"))], "there is no array lost"),
    "unknown store": ([core.Store("lost", ZERO, ONE)], "lost cannot be changed"),
    "constant array": ([core.Store("players", ZERO, ONE)], "players cannot be changed"),
    "list in a constant array": ([core.Mutate(EditOp.POP, core.scalar("seats"))], "seats cannot be changed"),
    "constant list": ([core.Mutate(EditOp.POP, Const((1,)))], "a constant list is changed"),
    "stray break": ([If(YES, (core.Break(),))], "a break stands outside any loop"),
    "unknown function": ([core.Call(None, "lost", ())], "there is no function lost of 0 parameters"),
    "extra argument": ([core.Call(None, "step", (ONE,))], "there is no function step of 1 parameters"),
    "wrong kind of question": ([core.Ask(("x",), AskKind.CHANCE, 0, (ONE,))], "question 0 is asked wrongly"),
    "no answer": ([core.Ask((), AskKind.SHUFFLE, 0, (ONE,))], "question 0 is asked wrongly"),
    "unknown question": ([core.Ask(("x",), AskKind.CHANCE, 99, (ONE,))], "question 99 is asked wrongly"),
}


@pytest.fixture(scope="module")
def program():
    return prepare(load("pig"))


def problems_with(program, *commands):
    return problems_in(evolve(program, functions={**program.functions, "f": Function("f", (), commands)}))


def check_every_mode(game):
    for mode in MODES:
        program = prepare(game, **mode)
        assert problems_in(program) == [], mode
        assert printed(program).count("\ndef ") == len(program.functions)


@pytest.mark.parametrize("name", shipped_games())
def test_a_shipped_game_is_valid(name):
    check_every_mode(load(name))


@pytest.mark.parametrize("seed", range(500, 510))
def test_a_random_game_is_valid(write, seed):
    check_every_mode(load(write("random.rules", random_game(seed))))


@pytest.mark.parametrize("what", BAD)
def test_a_bad_function_is_caught(program, what):
    commands, problem = BAD[what]
    assert problems_with(program, *commands) == [f"in f: {problem}"]


def test_a_missing_entry_is_caught(program):
    assert problems_in(evolve(program, entries=("lost",))) == ["there is no entry lost"]


@pytest.mark.parametrize("otherwise", [SET_X, Return(), core.Halt(), core.Fault(ZERO, "work")])
def test_a_local_needs_a_value_only_on_the_ways_that_lead_on(program, otherwise):
    assert problems_with(program, If(YES, (SET_X,), (otherwise,)), Return(X)) == []


def test_the_walks_know_every_node_of_the_core():
    assert set(core.INNER_TERMS) == {*get_args(core.Term), *get_args(core.Command)}


def test_every_node_and_built_in_has_one_row_of_effects():
    classes = {*get_args(logic.Expr), *get_args(logic.Stmt)} - {logic.Apply, logic.Status}
    listed = [kind for _, kinds in logic.EFFECTS for kind in kinds]
    assert set(listed) == {*classes, *logic.Builtin, *logic.Fact}
    assert len(listed) == len(set(listed))
