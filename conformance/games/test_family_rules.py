"""House rules as families say them. Each is short, needs no loop, and has an example that needs the rule."""

import re
from pathlib import Path

import pytest

from rulekit import load, run_suite
from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare

FILES = sorted((Path(__file__).parent / "family_rules").glob("*.rules"))
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


def logic_of(path):
    """Triggers, statements and `set` lines."""
    head = path.read_text(encoding="utf-8").partition("\nexample ")[0]
    return [line for line in head.splitlines() if line.startswith((" ", "set "))]


def passes(game):
    (number,) = (n for n, example in enumerate(game.examples) if not example.inherited)
    return run_example(prepare(game, examples=True), number).passed


def test_all_are_there():
    assert len(FILES) == 24


@each_file
def test_it_is_short_and_plain(path):
    logic = logic_of(path)
    assert 1 <= len(logic) <= 6
    assert [line for line in logic if re.search(r"\b(for|while|repeat|let)\b", line)] in (
        [],
        ["    for p in players:"],
    )


@each_file
def test_its_example_fails_without_it(path, write):
    text = path.read_text(encoding="utf-8")
    example = re.sub(r'(?m)^(example ".*") for \w+', r"\1", text[text.index("\nexample ") :])
    example = re.sub(r".* answers (swap|ignore|answer) .*\n", "", example)
    assert not passes(load(write("without.rules", text.partition("\n")[0] + example)))


@each_file
def test_its_example_comes_out_as_written(path):
    game = load(path)
    assert game.warnings == ()
    assert passes(game)


@pytest.mark.ci
@each_file
def test_it_breaks_only_the_laws_that_it_waives(path):
    assert [failure.law for failure in run_suite(load(path), games=30, seed=1).failures] == []


def test_an_older_variant_keeps_names_that_the_game_has_since_taken_for_hooks(write):
    older = """
        variant "Older" of five-dice
        setting rerolls = 0 "Mine."
        each player has:
          extra_points = 7
        rule mine "Count down by {rerolls}.":
          when player ends a turn: subtract rerolls + 1 from player.extra_points
        example "They are mine alone":
          given:
            stack d6 with 1, 1, 1, 1, 2, 1
            player answers reroll with 2, no, no
            player answers box with ones
          when player takes a turn
          expect player.score is 5 and player.extra_points is 6
    """
    game = load(write("older.rules", older))
    assert game.warnings == ()
    assert passes(game)
    sentences = {rule.name: rule.sentence for rule in game.rules}
    assert "up to 2 times" in sentences["throw"] and sentences["mine"] == "Count down by 0."
    both = load(write("both.rules", 'variant "Both" of older, five-dice-encore'))
    assert run_suite(both, games=1).examples[-2:] == ("They are mine alone", "Twice five alike")
