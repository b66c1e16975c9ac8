"""From the same seed, the two back ends play the same games, down to every cell and random number."""

from pathlib import Path
from random import Random

import pytest
from attrs import evolve

from conformance.backends.memory import read_array
from conformance.random_games import random_game
from rulekit import load
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import WasmModule
from rulekit.backends.wasm.runtime.games import FAULTED, FINISHED, UNFINISHED
from rulekit.base.errors import RuleFault
from rulekit.batch.numbered_games import BatchPlayer
from rulekit.batch.setups import Setup
from rulekit.core.state import Lifetime
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare

SPEC = Path(__file__).parents[2] / "spec"
GAMES = 10
WHOLE_GAMES = Driver((), ("seek_game", "draw", "reset_state", "play_game"))


def random_seats(game, seed):
    luck = Random(seed)
    speeds, errors = luck.choice([[1], [0.5, 1, 3]]), luck.choice([[0], [0, 0.2]])
    return tuple(
        Seat(luck.choice(game.bot_names), luck.choice(speeds), luck.choice(errors))
        for _ in range(luck.choice(game.players))
    )


def assert_agreement(game, seed, games, *, laws=True):
    """Gives how the games ended."""
    seats = random_seats(game, seed)
    program = prepare(game, laws=laws, coverage=True, seeded=True)
    machine = Machine(program, len(seats))
    source = Seeded(machine, seed, seats)
    instance = WasmModule(program, len(seats), WHOLE_GAMES).instance()
    instance.seat([seat.bot for seat in seats], source.generator)
    changing = [name for name, array in program.arrays.items() if array.lifetime is not Lifetime.CONSTANT]
    endings = []
    for number in range(games):
        source.generator.seek_game(number)
        instance.call("seek_game", number)
        try:
            endings.append(FINISHED if machine.play(source).finished else UNFINISHED)
        except RuleFault:
            endings.append(FAULTED)
        instance.call("reset_state")
        assert instance.call("play_game", game.turn_limit) == endings[-1]
        assert {name: read_array(instance, name) for name in changing} == {
            name: machine.state.arrays[name] for name in changing
        }
        assert instance.call("draw") == source.generator.draw()
    return endings


def assert_same_tally(game, seed, deals=False):
    """Counting cuts the program down. It must still play every game that does not fault, and no other."""
    setup = Setup(game, random_seats(game, seed), seed)
    counted = BatchPlayer(setup, deals).batch(range(GAMES)).begin()
    reference = BatchPlayer(evolve(setup, engine="python"), deals)
    assert counted == reference.batch(range(counted.games)).play()
    if counted.games < GAMES:
        with pytest.raises(RuleFault):
            reference.batch(range(counted.games, counted.games + 1)).play()
    return counted.games


@pytest.mark.parametrize("path", sorted(SPEC.rglob("*.rules")), ids=lambda path: path.stem)
def test_on_every_shipped_game(path):
    assert FAULTED not in assert_agreement(load(path), path.stem, 2)


def assert_agreement_on_random_games(write, seeds):
    endings = set()
    for seed in seeds:
        game = load(write("random.rules", random_game(seed)))
        try:
            endings.update(assert_agreement(game, seed, 4, laws=seed % 2 == 0))
        except Exception as error:
            error.add_note(f"This is random game {seed}.")
            raise
    return endings


def test_on_random_games(write):
    assert assert_agreement_on_random_games(write, range(40)) == {UNFINISHED, FINISHED, FAULTED}


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 10_000, 100))
def test_on_many_random_games(write, first):
    assert assert_agreement_on_random_games(write, range(first, first + 100))


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(25, 10_000, 25))]
)
def test_on_the_tallies_of_random_games(write, first):
    seeds = range(first, first + 25)
    assert GAMES in {
        assert_same_tally(load(write("random.rules", random_game(n))), n, n % 4 == 3) for n in seeds
    }


@pytest.mark.ci
@pytest.mark.parametrize("path", sorted(SPEC.rglob("*.rules")), ids=lambda path: path.stem)
def test_on_the_tallies_of_every_shipped_game(path):
    assert assert_same_tally(load(path), 1) == GAMES


@pytest.mark.parametrize("cards", [1, 2, 17, 700, 5_000])
def test_on_shuffles_of_every_size(write, cards):
    rules = f"""
        game "Shuffling"
        players 1
        cards pack:
          | worth | copies  |
          | 1     | {cards} |
        pile deck face down
        rule mix "Shuffle, and win.":
          when player takes a turn:
            put all pack on deck
            shuffle deck
            shuffle deck
            player wins
    """
    assert set(assert_agreement(load(write("shuffling.rules", rules)), cards, 30)) == {FINISHED}
