"""No rule file can hang the WebAssembly back end or exhaust its memory, and Python stands in for it."""

import signal
import subprocess
import sys
import threading

import pytest

from rulekit import Seat, load, simulate
from rulekit.backends.wasm import host, layout
from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.batch.batching import usual_count
from rulekit.batch.numbered_games import Batch, BatchPlayer
from rulekit.batch.runner import TaskRunner
from rulekit.batch.setups import Setup

NESTED = """
    game "Nested"
    players 1
    setting depth = 1
    event echo {level: number}
    rule begin "Call, and win.":
      when player takes a turn:
        announce echo 2
        player wins
    rule deeper "Call again.":
      when echo level if level <= depth:
        announce echo (level + 1)
"""
# Each list is gone through and dropped. Together they are far larger than the arena.
CHURNING = """
    game "Churning"
    players 1
    setting most = 1000
    each player has:
      total = 0
    rule count "Count.":
      when player takes a turn:
        repeat 20 times:
          add size(sorted(n * n for n in 1 to most)) to player.total
        if turn_number is 3:
          player wins
    report counted = sum(p.total for p in players) "The total."
"""
# A bot has a budget of its own for each option, so one turn of this takes hours.
PONDERING = """
    game "Pondering"
    players 1
    rule think "Choose.":
      when player takes a turn:
        player chooses n from 1 to 1000000 as guess:
          player wins
    bot slow "Thinks long.":
      at guess choose n if sum(a + b + n for a in 1 to 1000 for b in 1 to 1000) > 7
"""


def played_in_wasm(game, games=10):
    """How many of the games the module finishes with no help."""
    player = BatchPlayer(Setup(game, (Seat(),) * game.players[0], 0))
    assert player.module
    return player.batch(range(games)).begin().games


def assert_engines_agree(game, **asked):
    assert simulate(game, jobs=2, **asked) == simulate(game, jobs=1, engine="python", **asked)


def test_the_deepest_events_fit_and_one_more_is_the_same_fault(write):
    def nested(depth):
        return load(write("nested.rules", NESTED.replace("depth = 1", f"depth = {depth}")))

    assert played_in_wasm(nested(limits.EVENT_DEPTH)) == 10
    assert played_in_wasm(nested(limits.EVENT_DEPTH + 1)) == 0
    with pytest.raises(RuleFault, match="3,000"):
        simulate(nested(limits.EVENT_DEPTH + 1), games=10)


def test_lists_are_freed_and_a_game_that_needs_more_room_is_played_in_python(write, monkeypatch, caplog):
    monkeypatch.setattr(layout, "ARENA_BYTES", 2**17)
    assert played_in_wasm(load(write("churning.rules", CHURNING))) == 10
    large = load(write("large.rules", CHURNING.replace("1000", "8000").replace("20 times", "1 times")))
    assert played_in_wasm(large) == 0
    assert_engines_agree(large, games=25)
    assert ["memory" in message and "Python" in message for message in caplog.messages] == [True]


def test_the_largest_reports_are_summed_exactly(write):
    reports = """
        report high = 999999999999999999 - turn_number "High."
        report low = 0 - 999999999999999999 + turn_number "Low."
        report small = 0 - turn_number "Small."
    """
    game = load(write("huge.rules", '\n        variant "Huge" of pig' + reports))
    assert played_in_wasm(game) == 10
    assert_engines_agree(game, games=45)


@pytest.mark.parametrize("seed", [0, -5, 2**63, -(10**90)])
def test_any_seed_gives_the_same_games(write, seed):
    short = load(write("short.rules", 'variant "Short" of pig\nlimit 12 turns'))
    assert_engines_agree(short, games=125, seed=seed)


def test_the_default_number_of_games_is_the_same():
    game = load("pig", settings={"goal": 1000})
    players = (BatchPlayer(Setup(game, (Seat(),) * 2, 0, engine)) for engine in ("wasm", "python"))
    (count,) = {*map(usual_count, players)}
    assert count < 10_000


@pytest.mark.skipif(sys.platform == "win32", reason="there a signal cannot be sent to one thread")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_turn_that_would_take_hours(write, jobs):
    player = BatchPlayer(Setup(load(write("pondering.rules", PONDERING)), (Seat(),), 0))
    before = set(threading.enumerate())
    threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        TaskRunner(jobs).run(Batch.begin, [player.batch(range(10))] * 20, print, is_compiled=True)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
    assert set(threading.enumerate()) <= before


def test_rules_too_long_to_compile_are_played_in_python(monkeypatch, caplog):
    expected = simulate(load("pig"), games=30)
    monkeypatch.setattr(host, "_MOST_TEXT", 0)
    assert not caplog.messages
    assert simulate(load("pig"), games=30) == expected
    assert ["too long" in message and "Python" in message for message in caplog.messages] == [True]


def test_without_wasmtime_a_command_says_so_once_and_gives_the_same_figures(cli):
    words = ["compare", "pig", "--set", "goal=50,60", "--games", "30", "--seed", "1"]
    script = (
        "import runpy, sys; sys.modules['wasmtime'] = None; runpy.run_module('rulekit', None, '__main__')"
    )
    ran = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stdout) == (0, cli(*words).out)
    assert ran.stderr.count("WebAssembly cannot run here") == 1
