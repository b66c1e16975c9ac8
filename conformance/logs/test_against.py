"""How `rulekit conform --against` runs a program, and what it says of one that misbehaves."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulekit.logs import process

FROZEN = Path(__file__).parents[1] / "project" / "frozen"
RULES = FROZEN / "log-1.rules"
PRELUDE = f"""
import os, subprocess, sys, time
lines = open({str(FROZEN / "log-1.jsonl")!r}, encoding="utf-8").read().splitlines()
def show(some): print(*some, sep="\\n", flush=True)
"""
# The child holds a lock for as long as it lives.
START_CHILD = """
child = "import fcntl, time; f = open('lock', 'w'); fcntl.flock(f, fcntl.LOCK_EX); "
child += "open('up', 'w'); time.sleep(60)"
subprocess.Popen([sys.executable, "-c", child])
while not os.path.exists("up"): time.sleep(0.01)
"""

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs process groups and signals")


@pytest.fixture
def program(write):
    return lambda body: shlex.join([sys.executable, "-S", write("program.py", PRELUDE + body)])


@pytest.fixture
def against(cli, program):
    return lambda body, *words: cli("conform", RULES, "--against", program(body), "--seed", 5, *words)


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def child_is_gone():
    import fcntl

    with Path("lock").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize(
    ("body", "law", "words"),
    [
        ("", "program", "printed nothing"),
        ("print('log', file=sys.stderr)", "program", "On standard error it said:\n  log"),
        ("print('Welcome!')", "log", "not a JSON object: Welcome!"),
        ("sys.stdout.buffer.write(bytes(range(128, 256)))", "log", "not a JSON object"),
        ("show(lines[:20])", "log", "stops in mid-game, after turn 1"),
        ("show(lines); show(lines[:20])", "log", "stops in mid-game"),
        ("show(lines[:20]); print('{\"tu', end=''); 1 / 0", "program", "ZeroDivisionError"),
        ("show(lines); sys.exit(3)", "program", "exit code 3"),
        ("input()", "program", "EOFError"),
        ("while True: show(lines)", "program", "printed more than 100,000 bytes"),
        ("while True: print('x' * 999, file=sys.stderr)", "program", "printed more than 100,000 bytes"),
    ],
)
def test_a_program_that_misbehaves_never_passes_and_is_told_why(against, monkeypatch, body, law, words):
    monkeypatch.setattr(process, "OUTPUT_BYTES", 100_000)
    ran = against(body, "--json")
    (failure,) = ran.json["failures"]
    assert (ran.code, ran.json["ok"], ran.json["seed"]) == (1, False, 5)
    assert (failure["game"], failure["law"], failure["turns"]) == ("log-1", law, 0)
    assert words in failure["message"]


def test_a_wrong_turn_before_a_crash_is_reported_too(against):
    ran = against("show(line.replace('28', '27') for line in lines[:20]); 1 / 0", "--json")
    assert [(f["law"], f["turns"]) for f in ran.json["failures"]] == [("state", 1), ("program", 0)]


@on_posix
def test_a_program_that_hangs_is_stopped_with_all_its_children(against):
    ran = against(f"show(lines){START_CHILD}time.sleep(60)", "--timeout", 2)
    assert ran.code == 1
    assert "had not ended after 2 s" in ran.out
    assert soon(child_is_gone)


@on_posix
def test_a_child_that_outlives_its_program_is_neither_waited_for_nor_left(against):
    assert against(f"show(lines){START_CHILD}", "--games", 1).code == 0
    assert soon(child_is_gone)


@on_posix
def test_ending_rulekit_ends_the_program(program, folder):
    command = program(f"{START_CHILD}time.sleep(60)")
    with subprocess.Popen(
        [sys.executable, "-m", "rulekit", "conform", RULES, "--against", command]
    ) as rulekit:
        started = soon((folder / "up").exists)
        rulekit.terminate()
    assert started
    assert soon(child_is_gone)


@on_posix
def test_a_command_that_does_not_exist_cannot_be_used(cli):
    ran = cli("conform", RULES, "--against", "./no-such-program")
    assert ran.code == 2
    assert "Cannot run `./no-such-program`" in ran.err


def test_a_program_that_plays_one_game_is_run_again_with_new_seeds(against, folder):
    body = """
asked = [os.environ["RULEKIT_" + name] for name in ("PLAYERS", "GAMES", "SEED")]
print(*asked, file=open("asked", "a"))
show([lines[0].replace("every", asked[2]), *lines[1:]])
"""
    assert against(body, "--games", 3, "--json").json["games"] == 3
    assert (folder / "asked").read_text().splitlines() == ["2 2 5", "2 1 6", "3 1 7"]


def test_the_same_output_is_not_counted_twice(against):
    ran = against("show(lines)")
    assert ran.code == 0
    assert "Followed 1 game of 2 players" in ran.out
    assert "Numbers of players never seen: 3." in ran.out


def test_a_program_that_ignores_players_fails(against):
    ran = against("show(lines)", "--players", 3)
    assert ran.code == 1
    assert "This game has 2 players, not 3." in ran.out


@pytest.mark.parametrize("games", [[], ["pig", "ladybug"]])
def test_exactly_one_game_must_be_named(cli, games):
    ran = cli("conform", *games, "--against", "exit")
    assert ran.code == 2
    assert "Name one game" in ran.err
