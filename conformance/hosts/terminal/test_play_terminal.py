"""`rulekit play` as a process on a real pseudo-terminal."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest

termios = pytest.importorskip("termios", reason="Pseudo-terminals need a Unix system.")

PATIENCE = 60
MAIN_SCREEN, CURSOR_SHOWN = b"\x1b[?1049l", b"\x1b[?25h"


class Terminal:
    def __init__(self, *words):
        self.near, self.far = os.openpty()
        termios.tcsetwinsize(self.far, (24, 80))
        self.modes = termios.tcgetattr(self.far)
        self.output, self._read_to = b"", 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "rulekit", "play", *words],
            stdin=self.far,
            stdout=self.far,
            stderr=subprocess.PIPE,
            env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True,
        )

    def wait_for(self, text):
        while (found := self.output.find(text.encode(), self._read_to)) < 0:
            ready = select.select([self.near, self.process.stderr], [], [], PATIENCE)[0]
            assert self.near in ready, self.process.stderr.read() if ready else self.output[-2000:]
            self.output += os.read(self.near, 65536)
        self._read_to = found + len(text)

    def press(self, keys):
        os.write(self.near, keys.encode())

    def exit_code(self):
        assert self.process.communicate(timeout=PATIENCE)[1] == b""
        return self.process.returncode


@pytest.fixture
def start(folder):
    started = []

    def terminal(*words):
        started.append(Terminal(*words))
        return started[-1]

    yield terminal
    for each in started:
        each.process.kill()
        os.close(each.far)
        if each.near is not None:
            os.close(each.near)


@pytest.mark.parametrize(("stop", "code"), [("\x03", 130), ("\x04", 0), ("q", 0), (signal.SIGTERM, 130)])
def test_however_play_is_stopped_the_terminal_is_left_sound_and_the_game_saved(start, folder, stop, code):
    terminal = start("ladybug", "--seed", "1")
    terminal.wait_for("Space go on")
    assert termios.tcgetattr(terminal.far) != terminal.modes
    if isinstance(stop, str):
        terminal.press(stop)
    else:
        terminal.process.send_signal(stop)
    terminal.wait_for("rulekit play ladybug.replay.json")
    assert terminal.exit_code() == code
    assert termios.tcgetattr(terminal.far) == terminal.modes
    assert MAIN_SCREEN in terminal.output and CURSOR_SHOWN in terminal.output
    assert (folder / "ladybug.replay.json").exists()


def test_the_game_is_saved_when_the_terminal_goes_away(start, folder):
    terminal = start("pig", "--seed", "1")
    terminal.wait_for("Space go on")
    terminal.press(" ")
    terminal.wait_for("rolls")
    os.close(terminal.near)
    terminal.near = None
    assert terminal.exit_code() == 0
    assert json.loads((folder / "pig.replay.json").read_text())["turns"] >= 1


def test_a_real_key_wins_a_race_and_one_pressed_before_the_flip_does_not(start, folder):
    terminal = start("marienkaefer", "--seats", "Anna,Ben", "--seed", "1")
    terminal.wait_for("Press Space")
    terminal.press(" 111")
    terminal.wait_for("NOW")
    terminal.press("G")
    terminal.wait_for("Press Space")
    terminal.press("\x03")
    terminal.wait_for("is saved")
    answers = json.loads((folder / "marienkaefer.replay.json").read_text(encoding="utf-8"))["answers"]
    assert [seat for _, kind, _, _, seat in answers if kind == "race"] == [2]
