"""Every shipped game's laws and examples, as `rulekit conform` runs them."""

from functools import cache

import pytest

from rulekit import load, run_suite
from rulekit.conform.report import failure_lines
from rulekit.loader.library import shipped_games

GAMES = {name: load(name) for name in shipped_games()}
MAIN = ["ladybug", "ladybug-young", "marienkaefer", "marienkaefer-young", "marienkaefer-second"]

# House rules of the example games. `test_house_rules.py` plays them for longer.
SMALL = [name for name, game in GAMES.items() if game.base and game.base.parent.name == "examples"]


@cache
def result_of(name):
    games = 3_000 if name in MAIN else 1_000
    return run_suite(GAMES[name], games=20 if name in SMALL else games, seed=1)


def failures_of(name, title):
    return [line for found in result_of(name).failures if found.law == title for line in failure_lines(found)]


@pytest.mark.parametrize(
    ("name", "law"), [(name, law) for name in GAMES for law in GAMES[name].law_sentences]
)
def test_a_law_holds(name, law):
    assert not failures_of(name, law)
    assert law not in result_of(name).unmet


@pytest.mark.parametrize(
    ("name", "title"), [(name, e.title) for name in GAMES for e in GAMES[name].examples if not e.inherited]
)
def test_an_example_comes_out_as_written(name, title):
    assert title in result_of(name).examples, "\n".join(failures_of(name, title))


@pytest.mark.parametrize("name", GAMES)
def test_a_game_passes_strictly_and_accepts_nothing_needlessly(name):
    result = result_of(name)
    assert [change.accept_line for change in result.changes if not change.accepted] == []
    assert (result.to_look_at, result.needless_accepts, result.untried) == (0, (), ())


@pytest.mark.parametrize("name", GAMES)
def test_a_game_loads_without_warnings(name):
    assert GAMES[name].warnings == ()


@pytest.mark.parametrize("name", MAIN)
def test_every_rule_and_ruling_has_an_example(name):
    right = result_of(name).examples
    shown = {rule for example in GAMES[name].examples if example.title in right for rule in example.subjects}
    assert {rule.name for rule in GAMES[name].rules} <= shown


@pytest.mark.parametrize("name", MAIN)
def test_play_reaches_every_rule_branch_and_law(name):
    assert result_of(name).gaps == ()


def test_the_second_game_is_seen_not_to_end():
    assert [(w.law, w.seen_to_fail) for w in result_of("marienkaefer-second").waived] == [("game_ends", True)]


@pytest.mark.slow_after(5)
@pytest.mark.parametrize(
    ("base", "lines"),
    [
        ("ladybug", "set toll = 6"),
        ("ladybug", "set toll = 0"),
        ("ladybug", "set aphids = 100\nset toll = 20"),
        ("ladybug", "set passes = 1"),
        ("ladybug", 'rule gate "From 40, hop HOME.":\n  when player lands on 40: jump pawn to HOME'),
        *(
            ("ladybug", f"drop rule {rule}")
            for rule in ("lose_a_turn", "move_space", "rose_branch", "go_again")
        ),
        *(("ladybug", f"drop rule {rule}") for rule in ("aphid_card", "aphid_space", "pass_space")),
        *(("marienkaefer", f"drop rule {rule}") for rule in ("penalty", "claimer_flips", "first_player")),
        ("marienkaefer-second", "set hand_size = 5"),
    ],
)
def test_a_harmless_house_rule_passes_without_waivers(write, base, lines):
    result = run_suite(load(write("mine.rules", f'variant "Mine" of {base}\n{lines}\n')), games=150)
    assert [failure.law for failure in result.failures] == []
