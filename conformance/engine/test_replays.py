"""A saved game can be told again, whatever has become of its rules."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from rulekit.base.errors import InputError
from rulekit.base.files import write_beside, write_new
from rulekit.hosts.cli.main import main

BROKEN = 'variant "Mine" of ladybug\ndrop rule must_stop\n'
SAVED = ".rulekit/mine-nobody_walks_past.replay.json"


@pytest.fixture(scope="module")
def failed_run(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("failed")):
        Path("mine.rules").write_text(BROKEN, encoding="utf-8")
        assert main(["conform", "mine.rules", "--games", "20", "--seed", "1"]) == 1
    return folder


@pytest.fixture
def saved(failed_run, folder):
    shutil.copytree(failed_run, folder, dirs_exist_ok=True)
    return Path(SAVED)


def test_a_failure_repeats(cli, saved):
    ran = cli("replay", saved)
    assert ran.code == 1
    assert "Turn 1, Player 1:" in ran.out
    assert "Law nobody_walks_past is broken in turn 1" in ran.out
    assert "differs" not in ran.out


def test_after_a_mend_it_says_where_the_game_differs_and_that_the_law_holds(cli, saved, write):
    write("mine.rules", 'variant "Mine" of ladybug\nset toll = 7\n')
    ran = cli("replay", saved)
    assert ran.code == 0
    assert "it differs from turn 1 on" in ran.out
    assert "The setting toll was 10, and is now 7." in ran.out
    assert "Law nobody_walks_past holds for as long as the saved game fits." in ran.out


def test_it_can_be_played_under_other_rules(cli, saved):
    assert cli("replay", saved, "--game", "ladybug").code == 0


def test_it_is_still_told_when_its_cards_have_left_the_deck(cli, saved, write):
    write("mine.rules", BROKEN + "remove from ladybug_cards if again\n")
    ran = cli("replay", saved)
    assert (ran.code, "Go Again" in ran.out, "does not fit" in ran.out) == (0, True, True)


def test_it_is_still_told_when_its_rules_are_gone(cli, saved):
    Path("mine.rules").unlink()
    ran = cli("replay", saved)
    assert (ran.code, "Turn 1, Player 1:" in ran.out, "as it was saved" in ran.err) == (0, True, True)


def test_it_finds_its_rules_from_another_folder_and_beside_itself(cli, saved, folder, monkeypatch):
    (folder / "a/b").mkdir(parents=True)
    for file in (saved, "mine.rules"):
        shutil.copy(file, "a/b")
    monkeypatch.chdir("a")
    assert cli("replay", folder / saved).code == 1
    assert cli("replay", f"b/{saved.name}").code == 1


@pytest.mark.slow
def test_an_endless_game_repeats(cli):
    cli("conform", "ladybug", "--set", "toll=40", "--players", 2, "--games", 4, "--seed", 1)
    ran = cli("replay", ".rulekit/ladybug-game_ends.replay.json")
    assert (ran.code, "Law game_ends is broken in turn 2,000" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("version", 3, "version 3"),
        ("format", "other", "not a rulekit replay"),
        *(
            (key, value, "damaged")
            for key in ("answers", "story", "game", "players")
            for value in (None, [[1]])
        ),
        ("turns", -1, "damaged"),
    ],
)
def test_a_damaged_replay_is_refused(cli, saved, key, value, message):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {key: value}))
    ran = cli("replay", saved)
    assert (ran.code, message in ran.err) == (2, True)


def test_a_cut_off_replay_is_refused_with_its_line(cli, write):
    ran = cli("replay", write("cut.json", '{\n"format": '))
    assert (ran.code, "cut.json:2:" in ran.err) == (2, True)


def test_text_in_a_replay_cannot_command_the_terminal(cli, saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"title": "\x1b[2J"}))
    assert "\x1b" not in cli("replay", saved).out


def test_no_file_is_ever_replaced(folder):
    path = write_new(folder / "a.replay.json", "first")
    with pytest.raises(InputError, match="exists already"):
        write_new(path, "second")
    assert write_beside(path, "second").name == "a-2.replay.json"
    assert write_beside(path, "first") == path
    assert path.read_text() == "first"
