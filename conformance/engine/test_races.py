"""`until`, `sits out` and `may as ... if` in every command, and the warnings that lead to them."""

import io
import json
from pathlib import Path

import pytest

from rulekit.conform.mutants import mutants_of
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import prepare
from rulekit.loader.load import load
from rulekit.syntax.continuations import keywords_after

BELL = """\
game "Race guard"
players 2
the game has:
  rung = no
  rings = 0
rule bell "Only the first to ring counts.":
  when player takes a turn:
    race for racer in players if not rung:
      racer may as ring:
        set rung = yes
        add 1 to rings
    everybody wins
law once "The bell rings once.":
  always rings <= 1
"""
SIT_OUT = """\
variant "Sit one out" of marienkaefer
rule sit_out "After a wrong slap, you miss a turn.":
  when player pays a penalty: player misses a turn
example "Sitting out" for sit_out:
  given:
    seat(2) misses a turn
    stack seat(2).stack with (sought ant bumblebee, crossed cockchafer)
    stack deck with (shows grasshopper firebug ant)
    seat(2) answers slap with yes
  when player takes a turn
  expect size(seat(2).stack) is 1
"""
TIRING = """\
game "Tiring"
players 2
each player has:
  rings = 0
the game has:
  rung = no
  last: player
rule bell "The first to ring scores, and sits out the next race.":
  when player takes a turn:
    set rung = no
    set last = none
    race for racer in players until rung:
      racer may as ring if racer.rings < 3:
        set rung = yes
        set last = racer
        add 1 to racer.rings
        racer sits out
    if turn_number is 4: leaders(p.rings for p in players) wins
law rested "Nobody rings in two races running.":
  after player takes a turn:
    expect last is none or last is not old(last)
bot eager "Rings.":
  at ring accept
"""


def fixed(write, text):
    """The text after the quick fix of its one warning."""
    (warning,) = load(write("game.rules", text)).warnings
    assert warning.code == "W614" and not warning.upgrade
    for fix in sorted(warning.fixes, key=lambda fix: -fix.span.start):
        text = text[: fix.span.start] + fix.text + text[fix.span.end :]
    assert not load(write("game.rules", text)).warnings
    return text


def test_a_races_if_keeps_its_meaning_and_its_fix_ends_the_race(cli, write):
    ran = cli("conform", write("game.rules", BELL), "--games", 200, "--seed", 1)
    assert ran.code == 1 and "W614" in ran.out + ran.err
    assert "in players until rung:" in fixed(write, BELL)
    assert cli("conform", "game.rules", "--games", 200, "--seed", 1).code == 0


def test_a_condition_on_the_racer_moves_to_the_choice(write):
    text = fixed(write, BELL.replace("if not rung", "if not rung or racer is player"))
    assert "in players:\n      racer may as ring if not rung or racer is player:" in text


def test_who_misses_a_turn_still_slaps_and_who_sits_out_does_not(write):

    def is_left_out():
        return run_examples(prepare(load("game.rules"), examples=True))[-1].passed

    write("game.rules", SIT_OUT)
    assert not is_left_out()
    assert "penalty: player sits out" in fixed(write, SIT_OUT)
    assert is_left_out()


@pytest.mark.parametrize(
    "said",
    [
        ("if not rung:", "if not racer.missing_turn:"),
        ("if not rung:\n", "until rung:\n", "set rung = yes", "racer sits out\n        set rung = yes"),
    ],
)
def test_a_file_that_knows_the_difference_is_not_warned(write, said):
    text = BELL.replace("add 1 to rings", "racer misses a turn")
    for old, new in zip(said[::2], said[1::2], strict=True):
        text = text.replace(old, new)
    assert not load(write("game.rules", text)).warnings


def test_sitting_out_needs_a_race(write):
    text = 'game "G"\nplayers 2\nrule r "R.":\n  when player takes a turn: next_player sits out\n'
    assert "next_player misses a turn" in fixed(write, text)


@pytest.mark.ci
@pytest.mark.parametrize("without", ["", "        racer sits out\n"])
def test_the_prover_follows_sitting_out(cli, write, without):
    ran = cli("prove", write("game.rules", TIRING.replace(without, "")), "--seed", 1)
    assert ran.code == bool(without), ran.out


def test_both_engines_and_the_clever_bot_take_turns_at_the_bell(cli, write):
    words = "simulate", write("game.rules", TIRING), "--games", 20, "--seed", 1, "--json"
    for engine in ("python", "wasm"):
        assert [score["mean"] for score in cli(*words, "--engine", engine).json["scores"]] == [2, 2]
    assert all(score["mean"] <= 2 for score in cli(*words, "--bot", "clever-weak").json["scores"])


def test_it_is_told_shown_and_replayed(cli, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 20))
    out = cli("play", write("game.rules", TIRING), "--seats", "Anna,bot", "--seed", 1, "--save", "g.json").out
    assert out.count("Anna: Do you want to ring?") == 2
    for words in ("Anna will sit out the next race", "Anna sits out this race", "sits out the next race"):
        assert words in out
    assert "left_out" in Path("g.json").read_text(encoding="utf-8")
    again = cli("replay", "g.json")
    assert again.code == 0 and "sits out this race" in again.out


def test_a_log_carries_it(cli, write):
    log = cli("vectors", write("game.rules", TIRING), "--games", 3, "--seed", 1).out
    assert cli("conform", "game.rules", "--log", write("good.jsonl", log)).code == 0
    lines = [*map(json.loads, log.splitlines())]
    next(line for line in lines if True in line.get("state", {}).get("sitting_out", ()))["state"][
        "sitting_out"
    ] = [False, False]
    assert (
        cli("conform", "game.rules", "--log", write("bad.jsonl", "\n".join(map(json.dumps, lines)))).code == 1
    )


def test_each_new_word_has_a_mutant(write):
    changes = {mutant.change for mutant in mutants_of(load(write("game.rules", TIRING)))}
    wanted = "`until rung` is dropped", "`rung` is negated", "`racer sits out` is dropped", "3 becomes 4"
    assert changes >= {*wanted, "`racer.rings < 3` is negated"}


def test_an_editor_offers_the_new_words():
    head = 'rule r "R.":\n  when player takes a turn:\n    '
    assert "until" in keywords_after(head + "race for racer in players ")
    assert {"sits out", "sits in"} <= {*keywords_after(head + "player ")}
    assert "shown" in keywords_after("")
