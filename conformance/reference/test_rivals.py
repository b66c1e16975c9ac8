"""A ratio means something only if both sides play the same game."""

from random import Random
from statistics import fmean, stdev

import pytest

from conformance.benchmark import rivals
from rulekit import Seat, load, simulate

needs_a_compiler = pytest.mark.skipif(not rivals.COMPILER, reason="there is no C compiler")


@needs_a_compiler
def test_ladybug_in_c_takes_as_many_turns(tmp_path):
    turns = rivals.in_c("ladybug", 4, tmp_path)(400_000, 1) / 400_000
    assert simulate(load("ladybug"), players=4, games=100_000).turns.value == pytest.approx(turns, abs=0.2)


@needs_a_compiler
def test_marienkaefer_in_c_has_as_many_winners(tmp_path):
    winners = rivals.in_c("marienkaefer", 4, tmp_path)(400_000, 1) / 400_000
    found = simulate(load("marienkaefer"), players=4, games=50_000)
    assert sum(wins.value for wins in found.wins) == pytest.approx(winners, abs=0.007)


@pytest.mark.parametrize(
    ("name", "moves_of_rules"),
    # A roll is two moves there: the choice, and the die.
    [("pig", {"roll": 2, "bank": 1}), ("four-in-a-row", {"drop_a_disc": 1}), ("kalah", {"pick_up": 1})],
)
def test_openspiel_takes_as_many_moves(name, moves_of_rules):
    ours, theirs = rivals.OPENSPIEL_TWINS[name]
    found = simulate(load(ours), games=20_000, seats=Seat("random"))
    pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel is not installed: it is the `benchmark` extra")
    game, generator, moves = pyspiel.load_game(theirs), Random(1), []
    for _ in range(2_500):
        state = game.new_initial_state()
        while actions := state.legal_actions():
            state.apply_action(generator.choice(actions))
        moves.append(state.move_number())
    our_moves = sum(count * found.rules[rule].value for rule, count in moves_of_rules.items())
    assert our_moves == pytest.approx(fmean(moves), abs=4 * stdev(moves) / len(moves) ** 0.5)
