"""The rule builder's requests: whatever can be clicked loads, and whatever is written opens again."""

from random import Random

import pytest

from conformance.workbench.clicking import Clicker
from rulekit import load
from rulekit.editor.rule_text import RuleText
from rulekit.loader.library import shipped_games

GAMES = sorted(shipped_games())
ORIGINALS = [name for name in GAMES if not load(name).base]


def shape(node):
    """What a parse tree says, however it is spaced and bracketed."""
    if node.kind.isupper():
        return node.string if node.kind == "STRING" else node.name
    parts = [*map(shape, node)]
    if node.kind in ("give", "take"):
        parts[1] = parts[1].rstrip("es")
    return node.kind, *parts


def click_about(game, seed, sort):
    random, refusals = Random(f"{game} {seed}"), []
    names = [None, None, *([random.choice(load(game).rules).name] if sort == "rule" else [])]
    clicker = Clicker(game, sort, random.choice(names))
    for step in range(60):
        openings, missing = clicker.now["openings"], clicker.now["next"]
        if step >= 10 and not missing:
            break
        is_asked = missing and (step >= 10 or random.random() < 0.7)
        opening = clicker.opening(missing[0]) if is_asked else random.choice(openings)
        offers = [offer["pick"] for offer in opening["offers"]]
        if opening["takes_numbers"] and (step >= 10 or random.random() < 0.6):
            offers = [{"is": str(random.choice([0, 1, 2, 6, 100])), "with": {}}]
        assert offers or not opening["is_missing"], (clicker.now["sentence"], opening["at"])
        pick = (
            None
            if not is_asked and opening["now"] and random.random() < 0.2
            else offers and random.choice(offers)
        )
        if pick != [] and (refusal := clicker.click(opening["at"], pick)):
            refusals.append((refusal, clicker.now["lines"], pick))
    return clicker, refusals


def check_clicking(game, seeds):
    for seed in seeds:
        sort = "law" if seed % 4 == 3 else "rule"
        clicker, refusals = click_about(game, seed, sort)
        # Only a line that could do nothing where it stands may be turned down.
        assert [
            found for found in refusals if "has no effect" not in found[0] and "never reached" not in found[0]
        ] == []
        if clicker.now["next"]:
            continue
        assert not set("{}~«°…") & set(clicker.now["made_sentence"]), clicker.now["made_sentence"]
        text = clicker.written()
        again = Clicker(game, sort, RuleText(text).items[-1][0].name, text)
        assert again.written() == text


@pytest.mark.parametrize("game", ["ladybug", "switch"])
def test_whatever_is_clicked_loads_and_opens_again(game):
    check_clicking(game, [0, 3])


@pytest.mark.ci
@pytest.mark.parametrize("game", ORIGINALS)
def test_whatever_is_clicked_loads_in_every_game(game):
    check_clicking(game, [1, 7])


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_whatever_is_clicked_loads_in_every_variant(game):
    check_clicking(game, range(8, 24))


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(
            name, marks=[] if name == "pig" else pytest.mark.ci if name in ORIGINALS else pytest.mark.slow
        )
        for name in GAMES
    ],
)
def test_every_shipped_rule_opens_as_a_replace_with_the_same_logic(game):
    loaded = load(game)
    for sort, found in [
        *(("rule", rule) for rule in loaded.rules if rule.reactions),
        *(("law", law) for law in loaded.laws),
    ]:
        clicker = Clicker(game, sort, found.name)
        assert clicker.now["next"] == [], clicker.now["lines"]
        assert clicker.now["lines"].startswith("replace ")
        written = RuleText(found.span.file.text).find("rule", "ruling", "law", named=found.name)[0]
        assert shape(RuleText(clicker.written()).items[-1]) == shape(written), clicker.now["lines"]
