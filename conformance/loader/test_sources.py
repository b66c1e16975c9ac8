"""A game that is loaded from memory is the game of the same files on disk."""

import pickle
from pathlib import Path

import pytest

from rulekit import LoadError, load, run_suite, simulate
from rulekit.conform.mutants import mutants_of
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import analyse, load_again, load_with_overrides
from rulekit.loader.partial import game_without, top_layer

FILES = {
    "games/race.rules": """game "Race"
players 2
setting goal = 6 "Points to win."
die dice from "Dice.csv"
each player has:
  score = 0
rule rolling "Roll.":
  when player takes a turn:
    roll face with dice
    add face.pips to player.score
rule winning "Reach {goal}.":
  when player ends a turn if player.score >= goal:
    player wins
example "Not yet":
  given: set player.score = 3
  when player ends a turn
  expect not game_over
""",
    "games/dice.csv": b"name,pips\none,1\ntwo,2\n",
    "short.rules": 'variant "Short" of games/race\nset goal = 3\n',
}


def from_memory(reference="short", folder=None, **changed):
    return load_with_overrides(reference, sources=MemorySources(FILES | changed, folder))


def save(folder):
    (folder / "games").mkdir(parents=True)
    for name, content in FILES.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_it_plays_and_conforms_as_from_disk(folder):
    game = from_memory()
    figures, verdict = simulate(game, games=50, seed=1), run_suite(game, games=20)
    save(folder)
    assert [file.name for file in game.files] == [file.name for file in load("short").files]
    assert figures == simulate(load("short"), games=50, seed=1)
    assert [c.accept_line for c in verdict.changes] == ['accept example "Not yet"']


def test_it_is_loaded_again_from_memory_also_in_another_process():
    game = pickle.loads(pickle.dumps(from_memory()))
    assert load_again(game, ["goal=9"]).parts.settings["goal"].value == 9
    assert load_with_overrides(str(game.base), sources=game.sources).title == "Race"
    top = top_layer(game)
    assert game_without(top, top.items).parts.settings["goal"].value == 6
    assert "3 becomes 4" in [mutant.change for mutant in mutants_of(game)]


def test_a_broken_law_gets_its_example_to_paste():
    law = 'law slow "Nobody scores.":\n  always all(p.score is 0 for p in players)\n'
    (failure,) = run_suite(from_memory(**{"short.rules": FILES["short.rules"] + law}), games=5).failures
    assert failure.example.startswith('example "Keeps slow":')


def test_memory_hides_the_disk_and_the_rest_shows_through(folder):
    save(folder / "mine")
    sources = MemorySources({"games/dice.csv": "name,pips\nnine,9\n"}, folder / "mine")
    game = load_with_overrides("short.rules", sources=sources)
    assert game.parts.kinds["dice"].values == ("nine",)
    assert game.files[1].name == "short.rules"
    assert (folder / "mine/games/dice.csv").read_bytes() == FILES["games/dice.csv"]


def test_a_shipped_base_is_found():
    assert from_memory("mine", **{"mine.rules": 'variant "Mine" of pig'}).base.name == "pig.rules"


@pytest.mark.parametrize("reference", ["../other/short", "{}/other/short", "link/short", "a\0b"])
def test_nothing_outside_the_folder_is_seen(folder, reference):
    save(folder / "other")
    (folder / "mine").mkdir()
    (folder / "mine/link").symlink_to(folder / "other")
    for over in (folder / "mine", None):
        with pytest.raises(LoadError, match="neither a shipped game nor a rule file"):
            load_with_overrides(reference.format(folder), sources=MemorySources({}, over))


@pytest.mark.parametrize(
    "text",
    [
        'variant "V" of shrot',
        'variant "V" of short\nset gaol = 2',
        'variant "V" of short\ncards c from "none.csv"',
        'variant "V" of "../short"',
        "\0",
    ],
)
def test_messages_are_those_of_the_disk(folder, text):
    analysis = analyse("v", sources=MemorySources(FILES | {"v.rules": text}))
    save(folder)
    Path("v.rules").write_text(text)
    with pytest.raises(LoadError) as caught:
        load("v")
    assert (analysis.game, str(LoadError(analysis.diagnostics))) == (None, str(caught.value))


def test_an_analysis_keeps_what_could_be_checked():
    text = FILES["games/race.rules"].replace("player wins", "playr wins")
    analysis = analyse("games/race", sources=MemorySources(FILES | {"games/race.rules": text}))
    assert [found.span.text for found in analysis.diagnostics] == ["playr"]
    assert [len(list(rule.statements())) for rule in analysis.checked.rules] == [2, 0]
