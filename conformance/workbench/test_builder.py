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


def test_whatever_is_clicked_loads_and_opens_again():
    check_clicking("ladybug", [0])


@pytest.mark.ci
@pytest.mark.parametrize("game", ORIGINALS)
def test_whatever_is_clicked_loads_in_every_game(game):
    check_clicking(game, [ORIGINALS.index(game)])


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_whatever_is_clicked_loads_in_every_variant(game):
    check_clicking(game, range(8, 24))


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(
            name,
            marks=[]
            if name == "pig"
            else pytest.mark.ci
            if name in ("ladybug", "switch")
            else pytest.mark.slow,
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


def test_a_rule_that_somebody_typed_opens_in_parts_and_keeps_its_words_and_comments():
    text = """variant "Mine" of ladybug
rule gifts "Sharing is caring.":
  # Grandmother's rule.
  WHEN Player lands on 15 if (player.aphids == 5): give 1 pass to player
  when round ends:  # Or each turn?
    for kid in leaders(-q.aphids for q in players):
      give 2 aphids to kid
"""
    clicker = Clicker("", name="gifts", text=text)
    assert clicker.now["made_sentence"] == (
        "When you land on space 15, if you have exactly 5 aphids, you get 1 pass. "
        "When a round ends, whoever has the fewest aphids gets 2 aphids."
    )
    written = clicker.pick(3, "reactions", 1, "actions", 0, "number").written()
    assert '# Grandmother\'s rule.\n# Or each turn?\nrule gifts "Sharing is caring.":\n' in written
    assert written.endswith("      give 3 aphids to kid\n")


def test_a_changed_rule_does_not_keep_the_sentence_that_it_inherits():
    clicker = Clicker("ladybug", name="pass_space").pick(2, "reactions", 0, "actions", 0, "number")
    assert clicker.now["sentence"] == "When you land on a space that shows Mantis pass, you get 2 passes."


def test_a_rule_about_a_space_that_sends_the_pawn_on_comes_first():
    clicker = Clicker("chutes-and-ladders").picks(
        "you land on a space", "the space has a ladder", "you go again"
    )
    assert clicker.logic == "before player lands on space if space.ladder is not none:\n  go again"


def test_another_event_takes_away_the_parts_that_need_the_old_one():
    clicker = Clicker("ladybug").picks("you land on a space", "the move goes backwards", "you miss a turn")
    clicker.pick("you start a turn", "reactions", 0, "event")
    assert clicker.logic == "when player starts a turn:\n  player misses a turn"


def test_a_joker_comes_and_goes_with_its_state_and_an_outdated_example_goes():
    clicker = Clicker("chutes-and-ladders").picks("you spin a number", "the number is …", 1)
    clicker.picks("… times in a game, you may: …", 1, "your pawn moves ahead … spaces", 10)
    shown = clicker.sure("show_built")
    assert shown["stepper"]["frames"][shown["stepper"]["seen_at"]]["rule"] == "pawn_moves_ahead_spaces"
    text = clicker.written(example=shown["example"])
    assert "each player has:\n  jokers_used = 0\n" in text
    again = Clicker("", name="pawn_moves_ahead_spaces", text=text)
    assert again.sure("remove_built")["text"] == clicker.text
    again.pick(20, "reactions", 0, "actions", 0, "actions", 0, "number")
    assert again.now["outdated"] == ["Pawn moves ahead spaces"]
    assert "may as pawn_moves_ahead_20_spaces if" in again.logic
    assert "example" not in again.written()
    assert "error" in again.ask("write_built", keeps_examples=True)


def test_show_me_tells_of_a_rule_that_sets_itself_off_for_ever():
    text = 'variant "Mine" of pig\nrule echo "Again.":\n  when player rolls n:\n    announce player rolls n\n'
    shown = Clicker("", name="echo", text=text).sure("show_built")
    assert shown["fault"] and not shown["example"]


@pytest.mark.ci
def test_an_example_can_expect_tokens_on_a_space():
    shown = Clicker("kalah").picks("you capture from a space", "you go again").sure("show_built")
    assert ").seeds is " in shown["example"]


@pytest.mark.ci
def test_show_me_says_so_if_a_rule_never_comes_up():
    clicker = Clicker("pig").picks("you roll a number", "the number is …", 7, "you win")
    assert clicker.sure("show_built") == {"stepper": None}


@pytest.mark.parametrize("draft", [7, [], {"is": "{reactions}", "with": {"reactions": [{"is": "x"}, 3]}}])
def test_a_draft_or_a_click_that_makes_no_sense_is_told_and_writes_nothing(draft):
    clicker = Clicker("pig")
    clicker.fields["draft"] = draft
    assert clicker.ask("write_built") == {"error": "A part of the rule is still missing."}
    assert clicker.click(["nowhere"], {"is": "6", "with": {}}) == "That no longer fits the rule."


def test_the_clicks_of_the_tutorial_write_its_rule():
    clicker = Clicker("ladybug").picks("you land on a space", "the space is …", "space 28")
    assert clicker.picks("your ladybug jumps to …", "space 33").now["lines"] == (
        'rule ladybug_jumps "When you land on space 28, your ladybug jumps to space 33.":\n'
        "  when player lands on space if space is 28:\n    jump pawn to 33"
    )
