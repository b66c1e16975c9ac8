import re

import pytest

from rulekit.model.library import shipped_games
from rulekit.model.loading import load

GAME = 'game "Mine"\nplayers 2\nrule winning "Win.":\n  when player takes a turn: player wins\n'


@pytest.mark.parametrize("base", shipped_games())
def test_a_new_variant_loads_as_written_and_lists_its_bases_settings_and_rules(cli, folder, base):
    assert cli("new", "mine", "--from", base).code == 0
    text, original, variant = (folder / "mine.rules").read_text(encoding="utf-8"), load(base), load("mine")
    assert [rule.name for rule in variant.rules] == [rule.name for rule in original.rules]
    assert re.findall(r"(?m)^#drop \w+ (\w+)", text) == [rule.name for rule in original.rules]
    assert re.findall(r"(?m)^#set (\w+)", text) == [*original.parts.settings, *original.parts.tokens]


def test_every_offered_line_works_once_its_mark_is_removed(cli, folder):
    cli("new", "friday-night", "--from", "ladybug")
    path = folder / "friday-night.rules"
    path.write_text(re.sub(r"(?m)^#(?=\w|  )", "", path.read_text(encoding="utf-8")), encoding="utf-8")
    game = load(path)
    assert (game.title, [rule.name for rule in game.rules]) == ("Friday night", ["late_start"])


def test_a_file_is_never_overwritten(cli, folder, write):
    ran = cli("new", write("mine.rules", "precious"), "--from", "ladybug")
    assert (ran.code, (folder / "mine.rules").read_text()) == (2, "precious")


@pytest.mark.parametrize(
    ("name", "base", "head"),
    [
        ("house", "mine.rules", "of mine"),
        ("house", "games/My game.rules", 'of "games/My game"'),
        ("games/house", "games/mine.rules", "of mine"),
    ],
)
def test_the_base_may_be_a_users_file(cli, folder, write, name, base, head):
    assert cli("new", name, "--from", write(base, GAME)).code == 0
    assert (folder / f"{name}.rules").read_text().startswith(f'variant "House" {head}\n')
    assert load(name).base == folder / base


def test_the_base_may_be_a_combination(cli, write):
    write("cheap.rules", 'variant "Cheap" of ladybug\nset toll = 6')
    cli("new", "both", "--from", "cheap+ladybug-young")
    game = load("both")
    assert game.parts.settings["toll"].value == 6 and "exact_landing_on_home" in game.waivers


@pytest.mark.parametrize(
    ("name", "base", "words"),
    [
        ("below/house", "mine.rules", "must lie in the folder of its base"),
        ("house", "pig", "would mean the file pig.rules"),
        ("house", "ladybg", "Did you mean `ladybug`?"),
        ("", "ladybug", "cannot name a variant"),
    ],
)
def test_nothing_is_written_that_would_not_load_as_meant(cli, folder, write, name, base, words):
    before = {write("mine.rules", GAME), write("pig.rules", GAME)}
    ran = cli("new", name, "--from", base)
    assert ran.code == 2 and words in ran.err
    assert {path.name for path in folder.iterdir()} == before
