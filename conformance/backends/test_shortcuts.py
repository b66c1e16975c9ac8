"""Shortcuts play the same games. They may stop early or count more work, and never the reverse."""

from collections import Counter
from contextlib import suppress
from math import inf
from pathlib import Path
from unittest.mock import patch

import pytest
from attrs import evolve

from conformance.backends.memory import read_array
from conformance.backends.test_agreement import SPEC, random_seats
from conformance.backends.wordy_games import wordy_game
from conformance.core.test_passes import DEEPEST, HEAD
from conformance.random_games import random_game
from rulekit import Seat, load, simulate
from rulekit.backends.wasm import host
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import WasmModule
from rulekit.backends.wasm.runtime.games import FAULTED, UNFINISHED
from rulekit.backends.wasm.shortcuts import loops
from rulekit.backends.wasm.shortcuts.program import with_shortcuts
from rulekit.base.errors import LoadError, RuleFault
from rulekit.batch import batching, numbered_games
from rulekit.batch.numbered_games import BatchPlayer
from rulekit.batch.setups import Setup
from rulekit.core.state import Lifetime
from rulekit.engine.bots.seeded import generator_for
from rulekit.engine.machine import prepare

STEPS = Driver((), ("seek_game", "draw", "reset_state", "play_step"))
BENCHMARK = Path(__file__).parents[1] / "benchmark"


def compare(game, seed, games=3, steps=60):
    """Step by step, cell by cell. Counts how the games ended."""
    seats = random_seats(game, seed) if seed % 4 else (Seat("random"),) * game.players[0]
    plain = prepare(game, coverage=True, seeded=True)
    compared = [n for n, a in plain.arrays.items() if a.lifetime in (Lifetime.POSITION, Lifetime.CLOCK)]
    compared = [name for name in (*compared, "hits") if name != "again"]
    seating = {"bot_of": [game.bot_names.index(s.bot) for s in seats], "errs": [s.errors > 0 for s in seats]}
    # Few random defines are long enough to stay functions by themselves.
    with patch.object(loops, "MOST_WRITTEN_OUT", loops.MOST_WRITTEN_OUT if seed % 3 else 0):
        quick = with_shortcuts(plain, len(seats), seating if seed % 5 else {}, compared)
    both = [WasmModule(program, len(seats), STEPS).instance() for program in (plain, quick)]
    endings = Counter()
    for number in range(games):
        for instance in both:
            instance.seat([seat.bot for seat in seats], generator_for(seed, seats))
            instance.call("seek_game", number)
            instance.call("reset_state")
            instance.cells("hits")[:] = memoryview(bytes(8 * len(plain.points))).cast("q")
        for _ in range(steps):
            ending, shortened = (instance.call("play_step") for instance in both)
            if shortened == FAULTED:
                break
            assert shortened == ending, seed
            cells = [{name: read_array(instance, name) for name in compared} for instance in both]
            assert cells[0] == cells[1], seed
            assert both[0].cells("work")[0] >= both[1].cells("work")[0], seed
            assert both[0].call("draw") == both[1].call("draw"), seed
            if ending != UNFINISHED:
                break
        endings["faulted" if ending == FAULTED else "stopped" if shortened == FAULTED else "played"] += 1
    return endings


def compare_all(write, text_of, seeds):
    endings = Counter()
    for seed in seeds:
        # What a random rule offers may give a secret away.
        with suppress(LoadError):
            endings += compare(load(write("random.rules", text_of(seed))), seed)
    return endings


def batches(size, quick, ci, slow):
    marks = [[]] * quick + [[pytest.mark.ci]] * ci + [[pytest.mark.slow]] * slow
    return [
        pytest.param(range(n * size, n * size + size), marks=m, id=str(n * size)) for n, m in enumerate(marks)
    ]


@pytest.mark.parametrize("seeds", batches(4, 1, 10, 500))
def test_on_games_that_go_through_boards_and_hands(write, seeds):
    assert compare_all(write, wordy_game, seeds)["played"]


@pytest.mark.parametrize("seeds", batches(4, 1, 6, 500))
def test_on_random_games(write, seeds):
    assert compare_all(write, random_game, seeds)["played"]


@pytest.mark.ci
@pytest.mark.parametrize(
    "path",
    sorted([*SPEC.glob("examples/*.rules"), *SPEC.glob("*.rules"), *BENCHMARK.glob("*.rules")]),
    ids=lambda p: p.stem,
)
def test_no_real_game_is_stopped(path):
    assert set(compare(load(path), 1, games=2)) == {"played"}


@pytest.mark.ci
@pytest.mark.parametrize("what", [what for what in DEEPEST if what != "a law"])
def test_on_the_deepest_nesting(write, what):
    assert "stopped" not in compare(load(write("deep.rules", f"{HEAD}{DEEPEST[what]}\n")), 1, games=1)


@pytest.fixture
def always(monkeypatch):
    monkeypatch.setattr(BatchPlayer, "expect", lambda player, _: player.speed_up())
    monkeypatch.setattr(batching, "_TRUSTED_SECONDS", 0)


NEAR_THE_LIMIT = """
    game "Near the limit"
    players 2
    setting passes = 1
    track board 1 to 100
    each space has:
      lit = no
    the game has:
      total = 0
    rule count "Count, and later win.":
      when player takes a turn:
        if turn_number is 2 and random(1 to 20) is 1:
          repeat passes times:
            if any(not s.lit and s.number * s.number > 0 for s in board): add 1 to total
          player wins
    limit 3 turns
"""


def test_the_limit_on_work_is_met_at_the_same_pass(write, always):
    def playing(passes, engine="wasm"):
        game = load(write("near.rules", NEAR_THE_LIMIT), settings={"passes": passes})
        return simulate(game, games=60, jobs=1, engine=engine)

    # Each pass costs 250 and the board 1,000. Making `1 to 20` costs 200.
    most = (50_000_000 - 200) // 1_250
    assert playing(most) == playing(most, "python")
    with pytest.raises(RuleFault, match="50,000,000 units"):
        playing(most + 1)


def test_a_score_that_cannot_be_worked_out_stops_no_game(write):
    score = """
        variant "Scored" of crazy-eights
        replace shown score = top(player.hand).rank.number "The top card"
    """
    setup = Setup(load(write("scored.rules", score)), (Seat(),) * 2, 1)
    player, expected = BatchPlayer(setup), BatchPlayer(evolve(setup, engine="python")).batch(range(20)).play()
    assert 0 < expected.scores[0].count < 20
    assert player.batch(range(20)).begin() == expected
    player.speed_up()
    assert player.batch(range(20)).begin() == expected


def test_shortcuts_that_are_too_long_are_left_out_and_it_is_said(monkeypatch, caplog):
    player = BatchPlayer(Setup(load("pig"), (Seat(),) * 2, 1))
    expected = player.batch(range(20)).play()
    monkeypatch.setattr(host, "_MOST_TEXT", 0)
    player.speed_up()
    assert player.batch(range(20)).begin() == expected
    assert ["without shortcuts" in message for message in caplog.messages] == [True]


def test_a_long_run_takes_shortcuts_and_a_short_one_does_not(monkeypatch):
    setup = Setup(load("crazy-eights"), (Seat(), Seat("random")), 3)
    player, reference = BatchPlayer(setup), BatchPlayer(evolve(setup, engine="python"))
    player.expect(0)
    assert not player._quick
    player.expect(inf)
    player.module = player._quick
    assert player.batch(range(20)).begin() == reference.batch(range(20)).play()
    assert numbered_games._unpacked(*player.__reduce__()[1])._quick
