"""The one play loop, and that both hosts follow it."""

import io
import json
import re
import shutil
from pathlib import Path

import pytest

from conformance.workbench.test_play_requests import Sofa
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load
from rulekit.play.match import TURNS_RECALLED, Match, Need
from rulekit.play.players import Given
from rulekit.play.seating import Seating
from rulekit.view.narrator import replay_of

SAVED = Path(__file__).parent / "saved"
GAME = """\
game "Shows"
players 2 to 3
cards fruit:
  | name    |
  | Apricot |
  | Bramble |
  | Currant |
  | Damson  |
pile deck of fruit face down
each player has:
  pile hand seen by owner
rule deal "Deal.":
  when setup:
    shuffle deck
    for p in players:
      draw from deck onto p.hand
rule act "Act.":
  when player takes a turn:
    player chooses n from 1 to 2 as opening:
      ACTION
    player chooses n from 1 to 2 as closing: nothing
"""


@pytest.fixture
def prompts(cli, monkeypatch):
    def run(words, *answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return cli("play", *words.split())

    return run


def match_of(game, *people, seed=1):
    machine = Machine(prepare(load(str(game)), trace=True), len(people))
    return Match(machine, Seating(people, ()), seed, replay_of(machine, ()), keys=5, animates=False)


def test_a_public_showing_lowers_the_curtain_for_whoever_is_asked_next(write, prompts):
    write("shows.rules", GAME.replace("ACTION", "everybody sees top(deck)"))
    out = prompts("shows.rules --seats Anna,Ben", 1, 1).out
    for_all = out.rsplit("\n" * 60, 1)[1]
    assert re.search(r"(?i)everybody sees \[.*Anna's cards come next", for_all, re.DOTALL)
    assert "hand (1): [" not in for_all and "closing?" not in out


def test_all_who_are_shown_a_secret_get_their_curtain_at_once(write, prompts):
    write("shows.rules", GAME.replace("ACTION", "[seat(2), seat(3)] sees top(deck)"))
    out = prompts("shows.rules --seats Anna,Ben,Cy", *[1] * 7).out
    assert re.findall(r"(\w+)'s cards come next", out) == ["Anna", "Ben", "Cy", "Anna"]
    screens = out.split("\n" * 60)
    assert [re.findall(r"(\w+): have you seen it", s) for s in screens if " see [" in s] == [["Ben"], ["Cy"]]


def test_the_page_owes_those_curtains_even_after_a_restart(tmp_path, monkeypatch):
    (tmp_path / "shows.rules").write_text(GAME.replace("ACTION", "[seat(2), seat(3)] sees top(deck)"))
    sofa, needs = Sofa(tmp_path, "shows.rules", "Anna", "Ben", "Cy"), []
    sofa.until("choice")
    for _ in range(6):
        monkeypatch.setattr("rulekit.workbench.play._latest", {})
        needs.append((sofa.go_on(), sofa.prompt["seat"]))
    assert needs == [("pass", 1), ("hide", 1), ("pass", 2), ("hide", 2), ("pass", 0), ("choice", 0)]


def test_a_hint_is_the_same_whatever_is_hidden(write):
    """Nothing tells the options apart, so the hint is all luck."""
    game = write(
        "shows.rules", GAME.replace("ACTION", "nothing").replace("1 to 2", "1 to 9") + "limit 2 turns\n"
    )
    hints = {}
    for seed in range(16):
        match = match_of(game, "Anna", "Ben", seed=seed)
        match.look(0)
        hints.setdefault(match.machine.state.piles[1][0], []).append(match.hint())
    assert max(map(len, hints.values())) > 3 and all(len({*alike}) == 1 for alike in hints.values())


def test_the_page_gives_a_hint_and_the_game_stays_as_it_was(tmp_path):
    (tmp_path / "three.rules").write_text(
        'game "Three"\nplayers 2\nrule r "R.":\n  when player takes a turn:\n'
        "    player chooses n from 1 to 4 as bid:\n      if n is 3:\n        player wins\n      else:\n"
        "        seat(2) wins\n"
    )
    sofa = Sofa(tmp_path, "three.rules", "Anna", "random")
    sofa.until("choice")
    hinted = sofa.send("hint")
    assert hinted["remark"] == "Hint: the clever bot would answer 3."
    assert (hinted["version"], hinted["prompt"]) == (sofa.state["version"], sofa.prompt)


def test_a_hint_names_a_number_that_is_offered_twice(write, prompts):
    write(
        "shows.rules",
        GAME.replace("1 to 2 as opening", "[5, 5, 5, 5] as opening").replace("ACTION", "player wins"),
    )
    assert "Hint: the clever bot would answer 5." in prompts("shows.rules", "hint").out


def test_a_saved_story_has_the_words_of_every_step_however_often_it_was_saved(write):
    match = match_of(write("shows.rules", GAME.replace("ACTION", "nothing")), "Anna", "Ben")
    for move in [match.next_turn, lambda: match.give(Given([0])), lambda: match.give(Given([1]))] * 3:
        move()
        assert match.replay().steps == replay_of(match.machine, ()).steps
    assert all(step.written for step in match.replay().steps)


def test_a_move_in_a_long_game_handles_only_the_latest_turns(write):
    match = match_of(write("shows.rules", GAME.replace("ACTION", "nothing")), "Anna", "Ben")
    for _ in range(5 * TURNS_RECALLED):
        match.next_turn()
        match.give(Given([0]))
        match.give(Given([1]))
    assert len({step.turn for step in match.machine.steps}) <= TURNS_RECALLED + 1
    assert {step.turn for step in match.replay().steps} == set(range(5 * TURNS_RECALLED + 1))
    assert match.at(match.undone()).need() == Need("pass", 1)


@pytest.mark.parametrize("name", ["crazy-eights", "marienkaefer"])
def test_a_game_saved_at_the_terminal_of_the_first_release_goes_on(prompts, folder, name):
    old = json.loads(shutil.copy(SAVED / f"terminal-{name}.json", folder / "old.json").read_text("utf-8"))
    ran = prompts("old.json --save new.json", *[1] * 6)
    new = json.loads(Path("new.json").read_text("utf-8"))
    assert ran.code == 0 and "have changed" not in ran.out and "Ben" in ran.out
    assert new["answers"][: len(old["answers"])] == old["answers"] != new["answers"]


@pytest.mark.parametrize(("name", "kind"), [("crazy-eights", "pass"), ("marienkaefer", "race")])
def test_a_game_under_way_in_the_workbench_of_the_first_release_goes_on(tmp_path, name, kind):
    sofa = Sofa(tmp_path, name, "Zoe", "Yan")
    kept = shutil.copy(SAVED / f"workbench-{name}.json", tmp_path / f".{name}.playing.replay.json")
    old = json.loads(kept.read_text("utf-8"))
    assert sofa.act("look") == kind and "Anna" in " ".join(sofa.story)
    for _ in range(4):
        sofa.go_on()
    new = json.loads(kept.read_text("utf-8"))
    assert new["answers"][: len(old["answers"])] == old["answers"] != new["answers"]
