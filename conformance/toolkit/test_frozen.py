"""What users stored with the first release still opens whole. Never edit the samples."""

from pathlib import Path

from rulekit import load, run_suite
from rulekit.engine.compiler.program import prepare
from rulekit.engine.machine import Machine
from rulekit.engine.replays import read_replay
from rulekit.engine.retelling import retell

FROZEN = Path(__file__).parent / "frozen"


def test_a_rule_file_and_a_table_of_language_1_mean_what_they_did():
    game = load(FROZEN / "rules-1.rules")
    result = run_suite(game, games=20)
    assert (result.ok, len(result.examples), len(game.parts.cards), game.warnings) == (True, 2, 18, ())


def test_a_replay_of_version_1_plays_to_the_same_end():
    replay = read_replay(FROZEN / "replay-1.replay.json")
    machine = Machine(prepare(load(replay.game), trace=True), replay.players)
    retelling = retell(machine, replay, replay.turns)
    assert (retelling.stopped, retelling.fault, machine.state.turn) == ("", None, 9)
    assert [f"Player {seat + 1} wins." for seat in machine.state.winners] == [replay.steps[-1].text]


def test_a_replay_of_version_1_is_told(cli):
    ran = cli("replay", FROZEN / "replay-1.replay.json")
    assert (ran.code, "Player 1 wins." in ran.out) == (0, True)
