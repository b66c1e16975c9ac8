"""What differs between systems: shells, and the way that Python starts a process."""

import json
import multiprocessing
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from rulekit import load, simulate
from rulekit.base.quoting import command_line
from rulekit.logs.process import is_start_failure

FOR_EVERY_SHELL = [
    *(
        "a.rules",
        "a+b",
        "goal=7",
        "toll=4..16",
        "Käfer",
        "--seed",
        "-a.b",
        "Anna,Ben",
        "10%",
        "@a",
        "#1",
        "*",
    ),
    *("my game.rules", "Anna's", "a&b", "a|b", "(1)", "a;b", "a^b", "<a>", "{a}", "~", "C:\\my games\\a"),
]
FOR_THE_SYSTEMS_SHELL = ["$HOME", "`a`", "wow!", "%PATH%", 'say "hi" & go', "a b\\", "\\\\a\\b c"]


def echoing(words):
    Path("echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    return command_line([Path(sys.executable), "echo.py", *words])


def test_the_systems_shell_reads_a_suggested_command_as_it_is_meant(folder):
    words = FOR_EVERY_SHELL + FOR_THE_SYSTEMS_SHELL
    assert json.loads(subprocess.check_output(echoing(words), shell=True)) == words


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_powershell_reads_a_suggested_command_as_it_is_meant(folder):
    Path("run.ps1").write_text(f"& {echoing(FOR_EVERY_SHELL)}", encoding="utf-8-sig")
    assert json.loads(subprocess.check_output(["pwsh", "-NoProfile", "-File", "run.ps1"])) == FOR_EVERY_SHELL


def test_words_are_quoted_only_where_needed_and_never_in_single_quotes():
    words = ["a+b", "Anna's", "", PureWindowsPath("my games\\a.json"), PurePosixPath("-a.json")]
    assert command_line(words) == 'a+b "Anna\'s" "" "my games/a.json" ./-a.json'


def test_commands_suggest_double_quotes(cli):
    assert 'rulekit conform "friday night.rules"' in cli("new", "friday night", "--from", "pig").out
    saved = cli("simulate", "pig", "--games", 2, "--save-longest", "so long.json")
    assert 'rulekit replay "so long.json"' in saved.out


@pytest.mark.parametrize(
    ("command", "code", "platform", "expected"),
    [
        ("pyhton game.py", 127, "linux", True),
        ("pyhton game.py", 9009, "win32", True),
        ("pyhton game.py", 1, "win32", True),
        ('"no such folder\\game.exe" --log', 1, "win32", True),
        (f'"{sys.executable}" game.py', 1, "win32", False),
        (f'"{sys.executable}" game.py', 127, "win32", False),
        ("SET X=1&& game", 1, "win32", False),
    ],
    ids=range(7),
)
def test_a_mistyped_command_is_told_from_a_crash(command, code, platform, expected):
    assert is_start_failure(command, code, platform) == expected


def test_a_mistyped_command_is_not_blamed_on_the_program(cli):
    ran = cli("conform", "pig", "--against", "pyhton game.py")
    assert ran.code == 2 and "Cannot run `pyhton game.py`" in ran.err


@pytest.mark.parametrize("method", sorted(set(multiprocessing.get_all_start_methods()) - {"fork"}))
def test_a_script_needs_no_main_guard(write, method):
    script = f"""
        import multiprocessing, rulekit, rulekit.batch.batching as spreading
        print("began")
        multiprocessing.set_start_method("{method}")
        spreading._WORTH_PROCESSES_SECONDS = 0
        print(rulekit.simulate(rulekit.load("pig"), games=600, seed=1, jobs=2, engine="python").turns.value)
    """
    ran = subprocess.run([sys.executable, write("s.py", script)], capture_output=True, text=True, timeout=60)
    alone = simulate(load("pig"), games=600, seed=1, jobs=1)
    assert (ran.stdout, ran.stderr) == (f"began\n{alone.turns.value}\n", "")


def test_a_daemon_process_plays_the_games_itself(monkeypatch):
    monkeypatch.setattr("rulekit.batch.batching._WORTH_PROCESSES_SECONDS", 0)
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert simulate(load("pig"), games=600, jobs=2, engine="python").games == 600
