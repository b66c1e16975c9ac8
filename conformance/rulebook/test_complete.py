"""A rulebook says all that a first game needs, and nothing that the logic does not bear out."""

import json
from pathlib import Path

import pytest

from conformance.rulebook.test_pages import Page
from rulekit import load
from rulekit.hosts.cli.main import main
from rulekit.loader.library import shipped_games
from rulekit.pictures.layout import boards_of
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.legend import legend_of
from rulekit.rulebook.outline import outline_of
from rulekit.view.english.grammar import indented_lines

GAMES = Path(__file__).with_name("games")
POINTS = """game "Points"
players 2 to 4
die d6: 1 to 6
each player has:
  points = 3
event {player} opens
rule gain "Roll, and gain that much.":
  when player takes a turn:
    roll n with d6
    add n to player.points
"""
END = 'rule end "When a round ends, the most points win.":\n  when round ends:\n    '
BEST = "leaders(p.points for p in players)"
MOST = f"{END}{BEST} wins\n"


def in_short(game):
    return {
        step.heading: " ".join([*(rule.sentence for rule in step.rules), *indented_lines(step.derived)])
        for step in outline_of(game).in_short
    }


def setup(sentence, line):
    return f'rule first "{sentence}":\n  when setup: {line}\n'


@pytest.mark.parametrize(
    ("rules", "said", "not_said"),
    [
        ("", "Start each player's points at 3. Player 1 begins. Turns go round in seat order", "unless"),
        ('rule r "The first player to rest is rested."\n', "Player 1 begins.", "Whoever"),
        ('rule r "The youngest begins."\n', "Whoever begins is Player 1.", "Player 1 begins"),
        ('rule r "Play goes anticlockwise."\n', "Player 1 begins.", "usually"),
        (setup("Sit down.", "turn passes to seat(2)"), "Player 2 begins.", "Player 1 begins"),
        (setup("Sit down.", "turn passes to random(players)"), "begins.", "Player 1 begins"),
        (setup("Sit down.", "seat(1) misses a turn"), "Player 1 misses a turn", "Player 1 begins"),
        (setup("Sit down.", "turn order reverses"), "unless a rule says otherwise", "who is next"),
        (setup("Sit down.", "set seat(1).points = 0"), "Player 1 begins.", "points at 3"),
        ("tokens gems = 9\n" + setup("Sit down.", "give 2 gems to seat(1)"), "takes 2 gems", "unless"),
        (
            'rule back "Back.":\n  when player ends a turn: turn passes to previous(player)\n',
            "Turns do not simply go round",
            "seat order",
        ),
    ],
)
def test_it_says_how_to_begin_and_who_is_next(write, rules, said, not_said):
    told = in_short(load(write("points.rules", POINTS + rules + MOST)))["To begin"]
    assert said in told and not_said not in told


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (MOST, "Players who tie share the win."),
        (f"define best = {BEST}\n{END}best wins\n", "Players who tie share the win."),
        (f"{END}first({BEST}) wins\n", "A tie goes to the lowest seat number."),
        (f"{END}let best = {BEST}\n    last(best) wins\n", "A tie goes to the highest seat number."),
        (f"{END}random({BEST}) wins\n", "chance picks the winner"),
        (f"{END}for p in players if p.points > 9: p wins\n", "A tie goes to the lowest seat number."),
        (f"{END}if seat(1).points > seat(2).points: seat(1) wins\n    else: seat(2) wins\n", "Otherwise:"),
        (f'rule end "Count.":\n  when round ends if round_number is 7: {BEST} wins\n', "is 7"),
        (
            'rule end "With 9 you win.":\n  when player ends a turn if player.points > 8: player wins\n',
            "no ties",
        ),
        (
            'rule end "Stop at 9.":\n  when player ends a turn if player.points > 8: player finishes\n',
            "first wins",
        ),
    ],
)
def test_it_says_how_the_game_ends_and_what_a_tie_means(write, rules, said):
    game = load(write("points.rules", POINTS + rules))
    told = in_short(game)["The end"]
    assert said in told and ("no ties" in told) == (said == "no ties")
    assert not outline_of(game).warnings


@pytest.mark.parametrize(
    ("rules", "missing"),
    [
        ("", "how the game ends"),
        (f"{END}first(reversed({BEST})) wins\n", "what a tie means"),
        (
            setup("Sit down.", "announce seat(2) opens")
            + f'rule go "Go.":\n  when player opens: turn passes to next(player)\n{MOST}',
            "who begins",
        ),
    ],
)
def test_what_cannot_be_told_is_named(write, rules, missing):
    [warning] = outline_of(load(write("points.rules", POINTS + rules))).warnings
    assert f"cannot say plainly {missing}" in warning


def test_no_tie_is_made_up_where_the_order_of_finishing_decides():
    assert "tie" not in in_short(load("ladybug-all-home"))["The end"]


def test_a_variant_that_changes_who_begins_says_so(write):
    game = load(
        write("second.rules", 'variant "V" of ladybug\n' + setup("Sit down.", "turn passes to seat(2)"))
    )
    assert "Player 2 begins." in in_short(game)["To begin"]


def test_a_search_prefers_the_games_that_have_variants(write, tmp_path):
    paths = [write(f"{name}.rules", POINTS + MOST) for name in "ab"] + [write("c.rules", 'variant "C" of b')]
    assert main(["docs", *map(str, paths), "--out", str(tmp_path / "site")]) == 0
    index = json.loads((tmp_path / "site/search/search_index.json").read_bytes())
    found = sorted((e for e in index["docs"] if "setup" in e["title_aliases"]), key=lambda e: -e["boost"])
    assert [entry["location"] for entry in found] == [f"games/{name}.html#getting-ready" for name in "bac"]


def test_docs_names_what_is_missing_and_the_page_has_the_rest(write, tmp_path, capsys):
    assert main(["docs", str(write("points.rules", POINTS)), "--out", str(tmp_path / "site")]) == 0
    assert "how the game ends" in capsys.readouterr().err
    page = Page(tmp_path / "site/games/points.html")
    assert "Player 1 begins." in page.under("Getting ready")
    assert "Player 1 begins." in page.text.split("Players")[0]


def test_the_short_version_has_the_deal_and_gives_no_place_to_one_who_is_out(tmp_path):
    assert main(["docs", str(GAMES / "short-summary.rules"), "--out", str(tmp_path)]) == 0
    text = Page(tmp_path / "games/short-summary.html").text
    assert "deal one card each" in text.split("To begin:")[1].split("Each turn:")[0]
    assert "When a round ends" in text.split("The end:")[1].split("Contents")[0]
    assert "place 1" not in text and "first place" not in text and "first wins" not in text


def test_a_long_game_names_the_sections_that_its_short_version_leaves_out(write):
    odd = (
        f'section "Oddities"\nrule odd "{"Odd. " * 500}":\n  when player opens: nothing\nsection "Winning"\n'
    )
    outline = outline_of(
        load(write("points.rules", POINTS.replace("rule gain", 'section "Go"\nrule gain') + odd + MOST))
    )
    assert [section.heading for section in outline.left_out] == ["Oddities"]
    assert [step.heading for step in outline.in_short] == ["To begin", "Each turn", "The end"]


@pytest.mark.parametrize("name", [n for n, path in shipped_games().items() if path.parent.name != "house"])
def test_a_shipped_game_is_told_whole_in_plain_sentences(name):
    game = load(name)
    outline = outline_of(game)
    assert not outline.warnings and not outline.left_out
    assert {"To begin", "Each turn", "The end"} <= in_short(game).keys()
    assert {r for r in game.rules if r.reactions} <= {r for step in outline.in_short for r in step.rules}
    assert not any(told.parts for step in outline.in_short for told in step.derived)


def meanings(game):
    return {entry.title: entry.meaning for entry in legend_of(game, Theme(game), boards_of(game.parts)[0])}


def test_a_legend_has_a_rule_only_where_it_can_apply():
    told = meanings(load(GAMES / "legend.rules"))
    assert [title for title, meaning in told.items() if "stuck" in meaning] == ["Sticky"]
    assert told["Red"] == told["Blue"] == "Go to the next space of that colour."


def test_a_legend_tells_apart_numbers_that_the_rules_treat_differently(write):
    rules = """
        game "Tolls"
        players 1
        track lane 0 to 9:
          | space | name | gift |
          | 1     |      | 1    |
          | 2     |      | 2    |
          | 3     |      | 5    |
          | 4     | WELL |      |
        each player has:
          pawn on lane
          luck = 0
        define large(s) = s.gift > 3
        rule small "Small.":
          when player lands on space:
            if space.gift in 1 to 3: add 1 to player.luck
        rule big "Big.":
          when player lands on space:
            if large(space): add 2 to player.luck
        rule well "Drink.":
          when player lands on WELL: add 1 to player.luck
        rule other "Elsewhere.":
          when player lands on space if space in [WELL, 3] and space.gift > 0 and player.luck > 9: nothing
    """
    told = meanings(load(write("tolls.rules", rules)))
    assert (told["Gift 1 or 2"], told["WELL"]) == ("Small.", "Drink.")
    assert "Small." not in told["Gift 5"]
