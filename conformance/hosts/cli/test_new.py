import re

import pytest

from rulekit.loader.library import shipped_games
from rulekit.loader.load import load

GAME = 'game "Mine"\nplayers 2\nrule winning "Win.":\n  when player takes a turn: player wins\n'


@pytest.mark.parametrize("base", shipped_games())
def test_a_new_variant_loads_as_written_and_lists_its_bases_settings_and_rules(cli, folder, base):
    assert cli("new", "mine", "--from", base).code == 0
    text, original, variant = (folder / "mine.rules").read_text(encoding="utf-8"), load(base), load("mine")
    assert [rule.name for rule in variant.rules] == [rule.name for rule in original.rules]
    assert re.findall(r"(?m)^#drop \w+ (\w+)", text) == [rule.name for rule in original.rules]
    assert re.findall(r"(?m)^#set (\w+)(?!.* for seat)\b", text) == [
        *original.parts.settings,
        *original.parts.tokens,
    ]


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


@pytest.mark.parametrize("base", shipped_games())
def test_tables_that_are_written_out_read_back_as_they_were(cli, base):
    before = load(base).parts
    card_sets = [name for name, cards in before.card_sets.items() if not cards.faces]
    tables = [word for name in (*card_sets, *before.tracks) for word in ("--table", name)]
    assert cli("new", "mine", "--from", base, *tables).code == 0
    after = load("mine").parts
    assert (after.cards, after.card_columns) == (before.cards, before.card_columns)
    assert [(s.name, s.ahead, s.behind) for s in after.spaces.values()] == [
        (s.name, s.ahead, s.behind) for s in before.spaces.values()
    ]
    for column in before.space_columns:
        assert [s.cells[column] for s in after.spaces.values()] == [
            s.cells[column] for s in before.spaces.values()
        ]


def test_an_edit_of_the_written_table_changes_the_game(cli, folder):
    cli("new", "mine", "--from", "ladybug", "--table", "garden")
    table = folder / "mine-garden.csv"
    table.write_text(table.read_text().replace("\n2,,,", "\n2,,7,"))
    assert load("mine").parts.spaces[2].cells["gift"] == 7
    assert "#drop reconstructed board" in (folder / "mine.rules").read_text()


def test_text_in_a_written_table_is_no_formula_and_numbers_stay_numbers(cli, folder, write):
    write("odd.rules", GAME + "cards pack:\n  | label | steps |\n  | =1+1 | -2 |\n")
    cli("new", "mine", "--from", "odd", "--table", "pack")
    assert (folder / "mine-pack.csv").read_text() == "copies,label,steps\n1,'=1+1,-2\n"


@pytest.mark.parametrize(
    ("table", "words"), [("garden", "exists already"), ("gardn", "Did you mean `garden`?")]
)
def test_nothing_is_written_if_a_table_cannot_be(cli, folder, write, table, words):
    write("mine-garden.csv", "precious")
    ran = cli("new", "mine", "--from", "ladybug", "--table", table)
    assert ran.code == 2 and words in ran.err
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("mine-garden.csv", "precious")]


def test_a_rule_without_logic_is_marked_as_words_only(cli, folder):
    cli("new", "mine", "--from", "ladybug")
    marked = re.findall(
        r"(?m)^#drop \w+ (\w+)  # Words only", (folder / "mine.rules").read_text(encoding="utf-8")
    )
    assert "sharing" in marked and "mantis" not in marked


def test_a_shipped_id_that_hides_a_file_is_pointed_out(cli, write):
    assert cli("check", "pig").err == ""
    write("pig.rules", GAME)
    assert "For your own file, write pig.rules" in cli("check", "pig").err
    assert cli("check", "pig.rules").err == ""


def test_a_set_of_dice_has_no_table_to_write_out(cli):
    ran = cli("new", "mine", "--from", "five-dice", "--table", "cubes")
    assert ran.code == 2
    assert "no table called `cubes`" in ran.err
