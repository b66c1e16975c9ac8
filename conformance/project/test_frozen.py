"""What users stored with an earlier release still opens whole. Never edit the samples."""

import shutil
from pathlib import Path

import pytest
from attrs import evolve

from conformance.workbench.test_storage import ask
from rulekit import load, run_suite
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import read_replay
from rulekit.workbench.storage import DiskStorage

FROZEN = Path(__file__).parent / "frozen"


def test_a_rule_file_and_a_table_of_language_1_mean_what_they_did():
    game = load(FROZEN / "rules-1.rules")
    result = run_suite(game, games=20)
    assert (result.ok, len(result.examples), len(game.parts.cards), game.warnings) == (True, 2, 18, ())


def test_a_link_of_version_1_gives_its_files(tmp_path):
    opened = ask(DiskStorage(tmp_path), "open_link", link=(FROZEN / "link-1.txt").read_text(), keep=True)
    names = ["rules-1.rules", "log-1.rules", "rules-1.csv"]
    assert opened["game"] == names[0]
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == {
        name: (FROZEN / name).read_text(encoding="utf-8") for name in names
    }


def test_a_replay_of_version_1_plays_to_the_same_end():
    replay = read_replay(FROZEN / "replay-1.replay.json")
    machine = Machine(prepare(load(replay.game), trace=True), replay.players)
    retelling = retell(machine, replay, replay.turns)
    assert (retelling.stopped, retelling.fault, machine.state.turn) == ("", None, 9)
    assert [f"Player {seat + 1} wins." for seat in machine.state.winners] == [replay.steps[-1].written]


def test_a_replay_of_version_1_is_told(cli):
    ran = cli("replay", FROZEN / "replay-1.replay.json")
    assert (ran.code, "Player 1 wins." in ran.out) == (0, True)


def retold(replay):
    machine = Machine(prepare(load(replay.game), trace=True), replay.players)
    return retell(machine, replay, replay.turns)


@pytest.mark.parametrize("version", [1, 2])
def test_a_replay_is_the_same_game_whatever_its_labels(cli, write, folder, version):
    shutil.copytree(FROZEN, folder, dirs_exist_ok=True)
    looks = (
        'variant "Looks" of rules-1\nlooks:\n  | of | label |\n  | deck | heap 2 |\n  | coins | ducats |\n'
    )
    ran = cli("replay", f"replay-{version}.replay.json", "--game", write("looks.rules", looks))
    assert (ran.code, "ducats" in ran.out, "differs" in ran.out) == (0, True, False)


@pytest.mark.parametrize("version", [1, 2])
def test_a_replay_differs_where_only_an_amount_does(cli, write, folder, version):
    shutil.copytree(FROZEN, folder, dirs_exist_ok=True)
    richer = 'variant "Richer" of rules-1\nchange road:\n  | space | tip |\n  | 2 | 4 |\n'
    ran = cli("replay", f"replay-{version}.replay.json", "--game", write("richer.rules", richer))
    assert "Under today's rules it differs" in ran.out


def test_a_replay_of_version_2_has_the_same_events_without_its_words():
    replay = read_replay(FROZEN / "replay-2.replay.json")
    retelling = retold(evolve(replay, steps=tuple(evolve(step, written="") for step in replay.steps)))
    assert (retelling.differs, retelling.stopped, retelling.fault) == (None, "", None)
    assert [step.event for step in retelling.steps if step.event] == [
        s.event for s in replay.steps if s.event
    ]
