"""A ratio means something only if both sides play the same game."""

from statistics import fmean, stdev

import pytest

from conformance.benchmark import rivals
from rulekit import load, simulate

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


@pytest.mark.parametrize("name", ["pig", "four-in-a-row", "kalah", pytest.param("hex", marks=pytest.mark.ci)])
def test_openspiel_takes_as_many_moves(name):
    pytest.importorskip("pyspiel", reason="OpenSpiel is not installed: it is the `benchmark` extra")
    twin = rivals.OPENSPIEL_TWINS[name]
    moves = rivals.their_moves(twin, 1_500)
    margin = 4.5 * stdev(moves) / len(moves) ** 0.5
    assert rivals.our_moves(twin, 20_000) == pytest.approx(fmean(moves), abs=margin)
