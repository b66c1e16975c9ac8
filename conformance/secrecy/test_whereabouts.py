"""Nothing on the side tells where a hidden card lies, of which set it is, or whether chance was asked."""

import pytest

from conformance.secrecy.test_side_effects import game_with, rule, what_anna_gets
from rulekit import start

GUESS = "player chooses g from {} as guess: nothing"
SETS = "cards good: every rank\ncards bad: every rank\nshown left = box.good\n"
DICE = (
    "die d8: 1 to 8\ndice sixes: 2 times d6\ndice eights: 2 times d8\npile bag face down\npile tray face up\n"
)
DICE += "shown left = box.sixes\n"
BAG = "put all sixes on bag\nput all eights on bag\n"
TAKE = BAG + "put item(bag, ben.code + 1) on ben.hand\n"
BACKS = """\
cards clues:
  | rank | back hint |
  | 1    | 7         |
  | 2    | 7         |
pile rest of clues face down
pile chest showing back
event {player} wants {card}
each player has:
  wish: card seen by owner
"""
LAY = "put item(rest, ben.code) on chest\n"
EITHER = "if ben.code is 1: put first({}) on ben.hand\nelse: put first({}) on ben.hand\n"
RULES = {
    "chance under an if": rule("set player.code = random([3]) if ben.code is 1 else 3"),
    "chance after an and": rule("let hit = ben.code is 1 and random([no])\nif hit: set player.code = 1"),
    "chance for each item": rule("set player.code = sum(random([0]) for n in 1 to ben.code)"),
    "a list of cards by chance": rule(
        "put item(deck, ben.code) on ben.hand\nlet l = random([[top(ben.hand)]])"
    ),
    "the box after a test": SETS + rule(EITHER.format("good", "bad") + GUESS.format("[box.good]")),
    "the box after a test, of dice": DICE + rule(EITHER.format("sixes", "eights")),
    "the box after a die is picked": DICE + rule("put item(sixes + eights, ben.code + 1) on ben.hand"),
    "one set in the box, or two": SETS
    + rule("put all [first(good), item(good + bad, ben.code + 3)] on ben.hand"),
    "the box after a die is chosen": DICE
    + rule("ben chooses d from [item(sixes + eights, ben.code + 1)] as taking: put d on ben.hand"),
    "the dice of one set": DICE + rule(TAKE + GUESS.format("eights")),
    "a count of the dice of one set": DICE
    + rule(TAKE + "let n = count(d in ben.hand for d in eights)\n" + GUESS.format("[n]")),
    "the back of a card in state": BACKS + rule("set player.wish = first(clues)\n" + LAY),
    "the back of a card that goes into state": BACKS + rule(LAY + "set player.wish = first(clues)"),
    "the back of a card in an event": BACKS + rule(LAY + "announce player wants first(clues)"),
    "the back of a card by chance": BACKS + rule(LAY + "let c = random([first(clues)])"),
    "the back of an option": BACKS + rule(LAY + GUESS.format("[first(clues), top(deck)]")),
}


@pytest.mark.parametrize("name", RULES)
def test_anna_cannot_tell_bens_code(write, name):
    one, other = (what_anna_gets(game_with(write, RULES[name], code)) for code in (1, 2))
    assert one and one == other


def test_the_dice_of_one_set_in_an_open_pile_are_offered_openly(write):
    lines = BAG + "draw 3 from bag onto tray\n" + GUESS.format("eights if g in tray")
    assert [option.value["face"] for option in start(game_with(write, DICE + rule(lines))).options] == [1, 1]


def test_the_back_of_a_top_card_is_still_told(write):
    view = start(game_with(write, BACKS + rule(LAY + "announce player wants top(chest)"))).view(1)
    assert "Player 1 wants a card with [hint 7] on its back." in view.story
