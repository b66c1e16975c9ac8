"""A ratio means something only if both sides play the same game."""

from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from conformance.benchmark import plain_ladybug, plain_marienkaefer
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load
from rulekit.stats.simulation import simulate


def test_plain_ladybug_takes_as_many_turns_as_the_engine_with_the_same_shuffles():
    game = load("ladybug")
    faces = [tuple(card.cells[name] for name in ("steps", "gift", "again")) for card in game.parts.cards]
    assert sorted(faces) == sorted(plain_ladybug.CARDS)

    class SameShuffles(Seeded):
        def shuffle(self, cards):
            cards.sort(key=lambda card: plain_ladybug.CARDS.index(faces[card]))
            self.generator.shuffle(cards)

    machine = Machine(prepare(game), 4)
    for seed in range(300):
        assert plain_ladybug.play(4, Random(seed)) == machine.play(SameShuffles(machine, seed)).turns


def test_plain_marienkaefer_shares_the_win_as_often_as_the_engine():
    generator = Random(1)
    plain = sum(len(plain_marienkaefer.play(4, generator)) for _ in range(4000)) / 4000
    found = simulate(load("marienkaefer"), players=4, games=4000, jobs=1)
    assert sum(wins.value for wins in found.wins) == pytest.approx(plain, abs=0.03)


def test_the_pig_variant_takes_as_many_moves_as_openspiels_pig():
    twin = load(Path(__file__).with_name("pig-as-openspiel.rules"))
    pytest.importorskip("pyspiel", reason="OpenSpiel is not installed: it is the `benchmark` extra")
    play, generator = import_module("conformance.benchmark.openspiel_pig").play, Random(1)
    theirs = sum(play(2, generator) for _ in range(3000)) / 3000
    rules = simulate(twin, games=3000, seats=[Seat("random")], jobs=1).rules
    # A roll is two moves there: the choice, and the die.
    assert 2 * rules["roll"].value + rules["bank"].value == pytest.approx(theirs, abs=3)
