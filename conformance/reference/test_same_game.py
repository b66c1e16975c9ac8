"""The rule files and the plain Python games play the same game from the same choices, turn by turn."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table import Table

from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load
from rulekit.logs.check import Checker, Origin
from rulekit.logs.values import Values
from rulekit.logs.writer import LogWriter

TABLES = [
    *((name, players) for name in ("ladybug", "ladybug-young") for players in range(2, 5)),
    *((f"marienkaefer{form}", players) for form in ("", "-young", "-second") for players in range(2, 7)),
]
SEEDS = st.integers(0, 2**32)
CARELESSNESS = st.sampled_from([0.0, 0.1, 0.5])


def reference(name):
    return import_module(name.replace("-", "_"))


@cache
def program(name):
    return prepare(load(name))


def face(card):
    return {column: sorted(cell) if isinstance(cell, list) else cell for column, cell in card.items()}


class Dictated(Table):
    """Gives a reference game the cards and slaps of the engine's game, and checks each turn against it."""

    def __init__(self, players, lines):
        super().__init__(players, 0, 0)
        self.script = [line for line in lines[1:] if line.get("turn") != 0 and line.get("value", 1)]

    def draw(self, pile):
        return self._lifted(pile, self.script.pop(0)["card"])

    def deal(self, pile, seat):
        line = next(line for line in self.script if line.get("player") == seat + 1)
        self.script.remove(line)
        return self._lifted(pile, line["card"])

    def _lifted(self, pile, card):
        return pile.pop([face(other) for other in pile].index(face(card)))

    def any_seat(self):
        return self.script.pop(0)["random"] - 1

    def next_slap(self, waiting, within_reach, fits):
        if "choice" not in self.script[0]:
            return None
        line = self.script.pop(0)
        seat = line["player"] - 1
        waiting.remove(seat)
        return seat, self._lifted(list(within_reach(seat)), line["value"])

    def end_turn(self, seat, state):
        super().end_turn(seat, state)
        line = self.script.pop(0)
        if "stack" in state:
            state["stack"] = [len(stack) for stack in state["stack"]]
        assert (line["turn"], line["player"]) == (self.turns, seat + 1)
        assert {name: line["state"][name] for name in state} == state

    def end_game(self, winners):
        assert self.script.pop(0) == {"winners": [seat + 1 for seat in winners]}

    def give_up(self):
        assert self.script.pop(0) == {"unfinished": True}


@pytest.mark.parametrize(("name", "players"), TABLES)
@settings(max_examples=4)
@given(seed=SEEDS, carelessness=CARELESSNESS)
def test_the_reference_plays_the_engines_game_from_the_engines_choices(name, players, seed, carelessness):
    machine = Machine(program(name), players)
    source = Seeded(machine, seed, [Seat(errors=carelessness)] * players)
    patience = getattr(reference(name), "PATIENCE", machine.game.turn_limit)
    table = Dictated(players, LogWriter(machine, Values(machine.game), source).play(patience))
    reference(name).play(table)
    assert table.script == []


@pytest.mark.parametrize(("name", "players"), TABLES)
@settings(max_examples=4)
@given(seed=SEEDS, carelessness=CARELESSNESS)
def test_the_engine_plays_the_references_game_from_the_references_choices(name, players, seed, carelessness):
    table = Table(players, seed, carelessness)
    reference(name).play(table)
    checker = Checker(program(name).game)
    assert len(list(checker.check(map(json.dumps, table.lines), Origin(name)))) == 1
    assert checker.findings().failures == ()


def test_the_reference_games_share_no_code_with_the_engine():
    games = [path for path in Path(__file__).parent.glob("*.py") if "test" not in path.name]
    assert len(games) >= 5
    for path in games:
        text = path.read_text(encoding="utf-8")
        assert "import rulekit" not in text
        assert "from rulekit" not in text
