"""`rulekit play` saves as it goes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from rulekit.base.errors import InputError


@pytest.fixture
def play(cli, monkeypatch):
    """An answer may be a function, which is called while the game waits."""

    def run(words, *answers):
        class Keyboard:
            left = iter(answers)

            def isatty(self):
                return False

            def readline(self, size):
                while callable(answer := next(self.left, "quit")):
                    answer()
                return f"{answer}\n"

        monkeypatch.setattr("sys.stdin", Keyboard())
        return cli("play", *words.split())

    monkeypatch.setattr("rulekit.hosts.terminal.session._REST_PER_SECOND", 0)
    return run


def files():
    return {path.name: path.read_bytes() for path in Path().glob("*.*")}


def test_a_process_that_is_killed_leaves_a_game_to_go_on_with(play):
    command = [sys.executable, "-m", "rulekit", "play", "pig", "--seed", "7"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"Type a number"))
        process.kill()
    assert list(files()) == ["pig.replay.json"]
    resumed, whole = play("pig.replay.json", *[1] * 500), play("pig --seed 7", *[1] * 500)
    assert "wins" in whole.out.splitlines()[-1] and resumed.out.splitlines()[-1] == whole.out.splitlines()[-1]


@pytest.mark.parametrize("game", ["ladybug", "pig", "crazy-eights --seats Anna,bot,Ben", "marienkaefer"])
@pytest.mark.parametrize("answers", [[], [1], [1] * 6, [1, 1, 1, "undo"]])
def test_the_file_always_holds_what_quitting_would_save(play, game, answers):
    waiting = {}
    play(f"{game} --seed 7 --save g.json", *answers, lambda: waiting.update(files()))
    assert waiting == files() and list(waiting) == ["g.json"]


def test_a_game_that_was_saved_or_resumed_from_is_never_replaced(play):
    seen = {}
    play("ladybug --seed 1", 1, "save", lambda: seen.update(files()), *[1] * 500)
    assert files() == seen and list(seen) == ["ladybug.replay.json"]
    play("ladybug.replay.json", *[1] * 500)
    assert files() == seen


def test_an_autosave_that_somebody_changed_is_left_alone(play):
    play("ladybug --seed 1", 1, lambda: Path("ladybug.replay.json").write_text("mine"), *[1] * 500)
    assert files() == {"ladybug.replay.json": b"mine"}


def test_an_autosave_that_cannot_be_replaced_moves_to_a_new_name(play, monkeypatch):
    def locked(*_):
        raise PermissionError

    monkeypatch.setattr("rulekit.hosts.terminal.saving.write_over", locked)
    play("ladybug --seed 1", 1, 1, 1)
    assert [json.loads(content)["turns"] for content in files().values()] == [6]


def test_a_game_that_cannot_be_saved_says_so_once_and_goes_on(play, monkeypatch):
    def full(*_):
        raise InputError("The disk is full.")

    monkeypatch.setattr("rulekit.hosts.terminal.saving.write_new", full)
    ran = play("ladybug --seed 1", *[1] * 500)
    assert ran.code == 0 and ran.out.count("cannot be saved as it goes. The disk is full.") == 1
