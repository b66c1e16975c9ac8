"""What a seat is shown must not be taken for more than it is. Anna gets the same with either code."""

import pytest

from conformance.secrecy.test_side_effects import game_with, rule
from rulekit import start

GUESS = "seat(1) chooses g from [{}] as guess: nothing"
SEARCH = "seat(1) chooses c from deck if {} as guess: nothing"
STIR = "put item(deck, ben.code) on deck\n"
STIR_TWINS = "put item(spare, ben.code) on spare\n"
CUP = "die d99: 1 to 99\ndice cubes: 2 times d99\npile cup of cubes face down\n"
EITHER = "let a = item(deck, ben.code)\n"
RULES = {
    "a search by the first of the pile": rule(STIR + SEARCH.format("c.rank is first(d.rank for d in deck)")),
    "a search by the first that fits": rule(
        f"{STIR}let m = first(d for d in deck if d.rank < 3)\n" + SEARCH.format("c.rank > m.rank")
    ),
    "a search by each in turn": rule(f"{STIR}for d in deck:\n  " + SEARCH.format("c.rank is d.rank")),
    "a search by the order": rule(
        f"{STIR}let same = [d.rank.number for d in deck] is [1, 2, 3, 4]\n"
        + SEARCH.format("c.rank is 1 or same")
    ),
    "the order of several": rule(
        "ben chooses 2 xs from [ben.code, 3 - ben.code] as both:\n  " + GUESS.format("first(xs)")
    ),
    "a part of a sum": "the game has:\n  pot = 0\n"
    + rule("let a = ben.code - 1\nlet b = 1 - a\nadd a to pot\nadd b to pot\n" + GUESS.format("a")),
    "one of the cards shown": rule(
        f"{EITHER}seat(1) sees [top(deck), item(deck, 2), a]\nlet n = a.rank\n" + GUESS.format("n")
    ),
    "one of the cards taken": rule(
        f"{EITHER}put all [top(deck), item(deck, 2), a] on seat(1).hand\nlet n = a.rank\n" + GUESS.format("n")
    ),
    "the same card or its twin": rule(
        f"let a = top(spare)\nseat(1) sees a\n{STIR_TWINS}let b = top(spare)\nseat(1) sees b\n"
        + f"let s = a is b\n{GUESS.format('s')}"
    ),
    "the memory of a card or its twin": "shown seen = size(known(player, spare))\n"
    + rule(f"player sees top(spare)\n{STIR_TWINS}player sees top(spare)"),
    "a card of one's hand that is named and kept": "each player has:\n  wish: card seen by owner\n"
    + rule(
        "put all deck on seat(1).hand\n"
        "ben chooses c from pack if c.rank.number is ben.code as wishing: set ben.wish = c"
    ),
    "a die that may have stayed on top": CUP + rule("everybody sees cup\nput item(cup, ben.code) on cup"),
    "dice that may have changed places": CUP
    + rule("roll cup\neverybody sees cup\nput all [item(cup, ben.code), item(cup, 3 - ben.code)] on cup"),
}


def at_annas_question(game, seed=0):
    match = start(game, seed=seed)
    while match.to_act != 1:
        match.choose(match.options[0])
    return match.view(1), [option.label for option in match.options]


@pytest.mark.parametrize("name", RULES)
def test_anna_gets_the_same_with_either_code(write, name):
    one, other = (at_annas_question(game_with(write, RULES[name], code)) for code in (1, 2))
    assert one == other


@pytest.mark.parametrize(
    "rules",
    [
        rule("roll n with d6\nset ben.code = n\nannounce guessing\nmove ben.pawn by n")
        + "event guessing\n"
        + rule(GUESS.format(0), "ask", "when guessing"),
        rule("roll n with d6\nset ben.code = n\nmove ben.pawn by 1\ngive n coins to ben")
        + rule(GUESS.format(0), "ask", "when player lands on space"),
        rule("let n = random(1 to ben.code + 5)\neverybody sees ben.code\n" + GUESS.format("n")),
    ],
    ids=["an event asks first", "a landing asks first", "a list that is shown later"],
)
def test_secret_chance_is_not_told_or_offered(write, rules):
    game = game_with(write, rules)
    assert all(at_annas_question(game, seed) == at_annas_question(game) for seed in range(1, 5))


def test_dice_that_were_shown_are_hidden_again_by_a_shuffle(write):
    view, _ = at_annas_question(game_with(write, CUP + rule("roll cup\neverybody sees cup\nshuffle cup")))
    assert view.shared["cup"] == [None, None]


def test_a_card_that_is_offered_without_its_place_does_not_tell_which_lay_higher(write):
    lines = "let a = first(d for d in deck if d.rank is 1)\nlet b = first(d for d in deck if d.rank is 2)\n"
    lines += STIR + "seat(1) chooses c from [a, b] as guess: put c on seat(1).hand"

    def taken(code, seed):
        match = start(game_with(write, rule(lines), code), seed=seed)
        match.choose(match.options[0])
        return match.view(1).mine["hand"][0]["rank"]

    one, other = ([taken(code, seed) for seed in range(8)] for code in (1, 2))
    assert one == other and len(set(one)) == 2
