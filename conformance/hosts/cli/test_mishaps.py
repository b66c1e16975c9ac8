"""Commands that are stopped, or cannot write, say so and leave nothing in the way."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulekit.rulebook.publish import publish

posix = pytest.mark.skipif(os.name != "posix", reason="it sends a signal to a group of processes")
FALSE_LAW = """
game "Wrong"
players 1
rule r "Win.":
  when player takes a turn: player wins
law never "It never ends.":
  always not game_over
"""
# Nobody knows whether three cubes can add up to 114, so the solver works on this for as long as it may.
CUBES = """
game "Cubes"
players 1
the game has:
  a = 0
  b = 0
  c = 0
rule r "Walk.":
  when player takes a turn:
    add random(-1 to 1) to a
    add random(-1 to 1) to b
    add random(-1 to 1) to c
    if random(1 to 6) is 1: player wins
law no_cubes "No three cubes make 114.":
  always max([abs(a), abs(b), abs(c)]) > 9999 or a * a * a + b * b * b + c * c * c is not 114
"""


def started(*words, before=""):
    script = f"import sys\n{before}\nfrom rulekit.hosts.cli.main import main\nsys.exit(main())"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", script, *words], text=True, start_new_session=True, **pipes
    )


def interrupted(running):
    """As a terminal does it, to the whole group. Gives the exit code and standard error."""
    os.killpg(running.pid, signal.SIGINT)
    try:
        errors = running.communicate(timeout=100)[1]
    finally:
        running.kill()
    return running.returncode, errors.strip()


@posix
def test_ctrl_c_stops_prove_while_the_solver_works(write):
    before = """
import threading, z3
from functools import partial
from rulekit.prove import induction, proof
proof.MOST_POSITIONS = proof._FEW_POSITIONS = 10
induction._FIRST = induction.Allowance(*[10**12] * 5, thorough=False)
def check(*arguments, usual=z3.Z3_solver_check_assumptions):
    (slow := threading.Timer(0.5, partial(print, "working", flush=True))).start()
    answer = usual(*arguments)
    slow.cancel()
    return answer
z3.Z3_solver_check_assumptions = check
"""
    with started(
        "prove", write("cubes.rules", CUBES), "--json", "--time", "600000", before=before
    ) as running:
        assert running.stdout.readline() == "working\n"
        assert interrupted(running) == (130, "Stopped.")


@posix
def test_ctrl_c_stops_a_workbench_that_has_just_started(folder):
    with started("workbench", "--no-browser", "--port", "0") as running:
        assert "The workbench is at" in running.stdout.readline()
        time.sleep(0.4)
        assert interrupted(running) == (0, "")


@posix
@pytest.mark.parametrize(
    "mishap",
    [
        "signal.raise_signal(signal.SIGINT)",
        "type('Lost', (), {'__del__': lambda _: signal.raise_signal(signal.SIGINT)})(); "
        "[threading.Event().wait(0.01) for _ in range(5000)]",
        "try: signal.raise_signal(signal.SIGINT)\n        except BaseException: raise ImportError from None",
    ],
    ids=["plain", "in a finaliser", "turned into an error"],
)
def test_ctrl_c_stops_a_command_that_is_being_imported(folder, mishap):
    before = f"""
import signal, threading
def hear(event, arguments):
    if event == "import" and arguments[0] == "rulekit.base.errors":
        {mishap}
sys.addaudithook(hear)
"""
    with started("list", before=before) as running:
        assert (running.communicate()[1].strip(), running.returncode) == ("Stopped.", 130)


@pytest.fixture
def read_only(monkeypatch):
    """Permissions would not stop root."""

    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("rulekit.base.files._temporary_beside", refuse)


@pytest.mark.parametrize(
    ("typed", "words"), [("quit\n", ()), ("", ()), ("", ("--seats", "bot", "--save", "over.json"))]
)
def test_a_game_that_cannot_be_saved_is_no_success(cli, monkeypatch, read_only, typed, words):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    ran = cli("play", "pig", "--seed", 1, *words)
    assert ran.code == 2
    assert "could not be saved" in ran.out


@pytest.mark.parametrize("command", [("conform", "--games", 5), ("prove",)])
def test_a_failure_that_cannot_be_saved_says_so(cli, write, read_only, command):
    ran = cli(*command, write("wrong.rules", FALSE_LAW))
    assert ran.code == 1
    assert "No replay was saved." in ran.out and "Read-only file system" in ran.out


def test_a_site_is_built_over_a_write_that_was_killed(write):
    left = Path(write("site/.rulekit-0123456789abcdef.tmp", "half"))
    publish({"index.html": b"whole"}, Path("site"))
    assert Path("site/index.html").read_bytes() == b"whole"
    assert not left.exists()


@pytest.mark.parametrize("version", ["2", 2.0, True, None, [2]])
def test_a_version_that_is_no_whole_number_is_named(cli, write, version):
    ran = cli("replay", write("odd.json", json.dumps({"format": "rulekit replay", "version": version})))
    assert ran.code == 2
    assert (
        f"`version` is {'missing' if version is None else json.dumps(version)}, but must be a whole"
        in ran.err
    )
