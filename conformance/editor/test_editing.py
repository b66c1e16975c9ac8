"""The editor's services. In a text, ‸ marks the cursor."""

import re
from random import Random

import pytest

from rulekit.editor.document import Document
from rulekit.editor.positions import TextPosition
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.library import shipped_games
from rulekit.syntax.continuations import keywords_after

BASE = """game "Market"
players 2 to 4
setting fare = 2 "The ferry costs {fare}."
tokens coins = 30
die d6: 1 to 6
kind suit: hearts, spades
cards pack: every suit
pile deck of pack
track road 0 to 20:
  | space | name  | gift |
  | 10    | FERRY | 2    |
each player has:
  pawn on road
  score = 0
event {player} robs {victim: player}
define rich(p) = p.coins > fare
rule walk "Walk, for {fare} coins.":
  when player takes a turn:
    roll n with d6
    move player.pawn by n
    player may as walk:
      announce player robs player
law calm "Nobody is rich.":
  always not any(rich(p) for p in players)
"""
HEAD = 'variant "Mine" of market\n'
RULE = 'rule mine "Mine.":\n  when player lands on space:\n    let gain = 1\n    '


def document(text, base=BASE, **others):
    return Document("mine.rules", MemorySources({"market.rules": base, "mine.rules": text, **others}))


def at_cursor(text):
    lines = re.split(r"\r\n|\r|\n", text.partition("‸")[0])
    return document(text.replace("‸", "")), TextPosition(
        len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2
    )


def applied(text, edits):
    """As an editor does it, in units of UTF-16."""
    units = text.encode("utf-16-le")
    starts = [0, *(len(text[: m.end()].encode("utf-16-le")) for m in re.finditer(r"\r\n|\r|\n", text))]
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (starts[at.line] + 2 * at.character for at in (edit.range.start, edit.range.end))
        units = units[:start] + edit.text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def covered(text, place):
    return re.split(r"\r\n|\n", text)[place.start.line][place.start.character : place.end.character]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("prose", ["plain", "🐞🐞", "Ka\u0308fer\u200b", "a\u2028 b", "\xa0\xad"])
def test_a_fix_lands_on_its_word_however_the_text_is_spelt(line_break, prose):
    text = f'{HEAD}note a "{prose}"\nexample "{prose}" for wlak:\n  expect fare is 2'.replace(
        "\n", line_break
    )
    (problem,) = document(text).problems()
    assert (problem.code, problem.severity, problem.fix.title) == ("E401", "error", "Write `walk`")
    assert applied(text, problem.fix.edits) == text.replace("wlak", "walk")


def test_a_missing_colon_is_underlined_and_added():
    text = HEAD + RULE + "if gain > 0\n      go again"
    (problem,) = document(text).problems()
    assert covered(text, problem.range)
    assert applied(text, problem.fix.edits) == text.replace("> 0", "> 0:")


def test_a_mistake_in_another_file_stands_where_that_is_named():
    text = HEAD + 'add to road from "more.csv"\n'
    broken = BASE.replace("by n", "by m")
    in_base, in_table = document(text, broken, **{"more.csv": "space,gift\n99,1\n"}).problems()
    assert (covered(text, in_base.range), covered(text, in_table.range)) == ("market", '"more.csv"')
    assert in_base.message.startswith("In market.rules, line 20: ")
    assert (covered(broken, in_base.related[0].location.range), in_base.fix) == ("m", None)


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        ("‸", "rule, replace, waive law, the game has", "move, fare"),
        ("ru‸\nset fare = 1", "rule", "move"),
        ("set ‸", "fare, coins", "walk, deck, rule"),
        ("set fare = ‸", "fare, yes", "players, size"),
        ("drop ‸", "example, event, rule, setting", "fare"),
        ("drop rule ‸", "walk", "calm, fare"),
        ("replace rule w‸", "walk", "calm"),
        ("waive law ‸", "calm, game_ends", "walk"),
        ("change ‸", "road, pack", "fare"),
        ('example "E" for ‸', "walk", "fare"),
        ('bot b "B.":\n  at ‸', "walk", "fare"),
        ('rule r "R.":\n  ‸', "when, instead of", "move, always"),
        ('rule r "R.":\n  when ‸', "setup, player takes a turn, player robs victim", "fare"),
        ('rule r "R.":\n  when player ‸', "lands on space, robs victim", "setup"),
        ('rule r "R.":\n  when player lands on ‸', "space, ferry", "fare"),
        (RULE + "‸", "move, go again, player, gain", "rule"),
        (RULE + "player ‸", "wins, misses a turn", "move, fare"),
        (RULE + "if player.‸", "score, coins, pawn, seat", "gift, fare, if"),
        (RULE + "if player.pawn.‸", "gift, owner, space", "score"),
        (RULE + "give space.g‸ coins to player", "gift, number", "score"),
        (RULE + "move player.pawn ‸", "by", "to, fare"),
        (RULE + "move player.pawn by ‸", "gain, steps, fare, size, rich, turn_number", "n, walk"),
        (RULE + "if size(‸", "deck", "walk"),
        ("define double(n) = 2 * ‸", "n, fare", "walk"),
        ('example "E":\n  given:\n    stack ‸', "d6, deck", "walk"),
        (RULE + "roll x with ‸", "d6", "fare"),
        (RULE + "give 2 ‸", "coins", "deck"),
        (RULE + "draw from ‸", "deck", "walk"),
        (RULE + "if any(q.‸ for q in players)", "score", "gift"),
        (RULE + "if top(deck).suit is ‸", "hearts", "walk"),
        (RULE + "move by by\n    add ‸", "gain", "walk"),
        (RULE + "if yes:\n      let inner = 1\n    add ‸", "gain", "inner"),
        ("add to pack:\n  | suit |\n  | ‸ |", "hearts, spades", "rule, fare"),
    ],
)
def test_completion_knows_the_place(text, offered, not_offered):
    doc, cursor = at_cursor(HEAD + text)
    labels = {item.label for item in doc.completions(cursor).items}
    assert set(offered.split(", ")) - labels == set()
    assert set(not_offered.split(", ")) & labels == set()


@pytest.mark.parametrize(
    "text", ["# set ‸", 'about "Be ‸', 'about "Be ‸ first."', "set fare = 1‸", "setting ‸"]
)
def test_nothing_is_offered_in_prose_in_a_number_or_for_a_new_name(text):
    doc, cursor = at_cursor(HEAD + text)
    assert doc.completions(cursor).items == ()


def test_a_base_is_completed_as_one_word():
    doc, cursor = at_cursor('variant "V" of marienkaefer-y‸')
    found = doc.completions(cursor)
    assert {"market", "marienkaefer-young"} <= {item.label for item in found.items}
    assert found.range.start.character == len('variant "V" of ')


def test_names_that_fit_come_before_others():
    doc, cursor = at_cursor(HEAD + RULE + "shuffle ‸")
    labels = [item.label for item in doc.completions(cursor).items]
    assert labels.index("deck") < labels.index("fare")


def test_keywords_come_with_the_words_that_must_follow():
    assert {"accept example", "add to", "remove from"} <= set(keywords_after(""))


@pytest.mark.parametrize(
    ("text", "heading", "sentence", "declared_in"),
    [
        ("set fa‸re = 5", "setting fare = 5", "The ferry costs 5.", "setting fare"),
        ("waive law ca‸lm \"No.\"", "law calm", "Nobody is rich.", "law calm"),
        ('example "E" for wa‸lk:\n  expect yes', "rule walk", "Walk, for 2 coins.", "rule walk"),
        ("drop law ca‸lm", "law calm", "Nobody is rich.", "law calm"),
        ('replace rule wa‸lk "New.": nothing', "rule walk", "New.", 'rule walk "Walk'),
        ('bot b "B.":\n  at wa‸lk accept', "choice walk", "player may as walk", "    player may"),
        (RULE.replace("space", "sp‸ace"), "space: a space", "", "  when player lands"),
        (RULE + "add ga‸in to player.score", "gain: a number", "", "    let gain"),
        (RULE + "add 1 to pl‸ayer.score", "player: a player", "", "  when player lands"),
        (RULE + "add 1 to player.sc‸ore", "state score: a number", "score = 0", "  score"),
        (RULE + "add space.gi‸ft to player.scroe", "column gift: a number", "", "  | space"),
        (RULE + "give 1 co‸ins to player", "tokens coins = 30", "tokens coins = 30", "tokens"),
        (RULE + "roll n with d‸6\n    oops oops", "die d6", "die d6: 1 to 6", "die"),
        (RULE + "if ri‸ch(player): go again", "define rich", "define rich(p) = p.coins > fare", "define"),
        (RULE + "announce player ro‸bs player", "event player robs victim",
         "Its rules know: player, victim.", "event"),
        (RULE + "jump pawn to FE‸RRY", "ferry: a space", "| 10 | FERRY | 2 |", "  | 10"),
        (RULE + "if si‸ze(deck) > 0: go again", "function size", "As in: size(pile)", None),
    ],
)  # fmt: skip
def test_hover_and_declaration(text, heading, sentence, declared_in):
    doc, cursor = at_cursor(HEAD + text)
    hover, place = doc.hover(cursor), doc.declaration(cursor)
    assert (hover.heading, hover.sentence) == (heading, sentence)
    assert (place is None) == (declared_in is None)
    if place:
        lines = {"market.rules": BASE, "mine.rules": HEAD + text}[place.file].split("\n")
        assert lines[place.range.start.line].startswith(declared_in)


def test_a_base_leads_to_its_file():
    doc, cursor = at_cursor('variant "V" of mar‸ket')
    assert (doc.hover(cursor).sentence, doc.declaration(cursor).file) == ("Market", "market.rules")


def test_tidying_keeps_cells_and_comments():
    text = (
        HEAD
        + 'note n "a\r\n |b|"\r\nchange road:\r\n|space|name\r\n # why\r\n    |3|瓢虫  x| # slow\r\nset oops'
    )
    tidied = applied(text, document(text).tidy_tables())
    rows = "  | space | name    |\r\n # why\r\n  | 3     | 瓢虫  x |  # slow\r\n"
    assert tidied == text[: text.index("|space")] + rows + "set oops"
    assert document(tidied).tidy_tables() == []


def test_colours_stay_within_lines():
    text = 'about "One\r\n two" # so\r\nset fare = max(1, 2)'
    found = [(covered(text, colour.range), colour.kind) for colour in document(text).colours()]
    assert found[:4] == [("about", "keyword"), ('"One', "string"), (' two"', "string"), ("# so", "comment")]
    assert {("max", "function"), ("1", "number")} <= set(found)


@pytest.mark.parametrize("rounds", [25, pytest.param(600, marks=pytest.mark.slow)])
def test_a_half_typed_file_gets_answers_at_any_place(rounds):
    random = Random(rounds)
    texts = [BASE, shipped_games()["pig"].read_text(encoding="utf-8")]
    for _ in range(rounds):
        text = random.choice(texts)
        cut = random.randrange(len(text))
        before = text[:cut] + random.choice(["", "", "(", '"', ".", "🐞", "\n", "\t", "|"])
        doc, cursor = at_cursor(before + "‸" + text[cut + random.choice([0, 1, 9, 9999]) :])
        assert doc.completions(cursor).range.end == cursor
        assert (doc.analysis.game is None) == any(found.severity == "error" for found in doc.problems())
        assert doc.hover(cursor) or not doc.declaration(cursor)
        assert all(edit.text.lstrip().startswith("|") for edit in doc.tidy_tables())
