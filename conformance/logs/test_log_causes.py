"""A wrong log is told by its causes, with a hint of what was meant."""

import json

import pytest

from rulekit import load
from rulekit.logs.values import Unreadable, Values
from rulekit.model.types import CARD


def card(**cells):
    return {"card": cells}


def turn(number, **state):
    return {"turn": number, "state": state}


def game(*lines):
    return [{"rulekit_log": 1, "players": 2}, *lines, {"winners": [1]}]


NO_SUCH_CARD = game(card(gift=-1), turn(1))
PAST_THE_MANTIS = game(card(steps=5), turn(1), card(gift=2), turn(2), card(steps=6), turn(3, pawn=[11, 0]))
PAST_THE_MANTIS_LATER = game(
    *(card(gift=1), turn(1), card(steps=5), turn(2), card(gift=2), turn(3)),
    *(card(steps=5), turn(4, pawn=[0, 10])),
)
NO_SLIDE = game(card(steps=6), turn(1, pawn=[6, 0]))


@pytest.fixture
def check(cli, write):
    def run(*games, flags=()):
        text = "\n".join(json.dumps(line) for lines in games for line in lines)
        return cli("conform", "ladybug", "--log", write("log.jsonl", text), *flags)

    return run


def test_each_cause_is_shown_once_with_how_many_games_it_spoilt(check):
    games = [PAST_THE_MANTIS_LATER, *[NO_SUCH_CARD] * 3, PAST_THE_MANTIS]
    failures = check(*games, flags=["--json"]).json["failures"]
    assert [(f["law"], f["games"], f["turns"]) for f in failures] == [("card", 3, 1), ("state", 2, 3)]
    out = check(*games).out
    assert "Cause 1 spoilt 3 games. The shortest:" in out
    assert "Cause 2 spoilt 2 games, probably at the rule `" in out
    assert "5 went wrong, from 2 likely causes." in out


def test_two_rules_that_spoil_the_same_field_are_two_causes(check):
    failures = check(PAST_THE_MANTIS, NO_SLIDE, PAST_THE_MANTIS_LATER, flags=["--json"]).json["failures"]
    assert [(f["games"], f["turns"]) for f in failures] == [(1, 1), (2, 3)]


def test_of_many_causes_the_commonest_are_shown_and_the_rest_counted(check):
    games = [game(card(steps=steps), turn(1)) for steps in [*range(10, 25), 24]]
    out = check(*games).out
    assert out.count("\nCause ") == 10
    assert 'no card {"steps": 24}' in out
    assert "16 went wrong, 5 of them from causes that are not shown." in out


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        ([card(steps=1), card(steps=3)], "a `turn` line may be missing before line 3"),
        ([card(steps=1), card(steps=3), turn(1)], "a `turn` line may be missing before line 3"),
        ([card(steps=2, again=True), turn(1)], "A line for it may be missing before line 3"),
        ([card(steps=1), {"turn": 1, "player": 2}], "A `turn` line may be missing"),
    ],
)
def test_a_line_that_may_be_missing_is_named(check, lines, hint):
    assert hint in check(game(*lines)).out


@pytest.mark.parametrize(
    ("written", "nearest"),
    [
        ({"steps": -1, "again": False}, {"steps": -1, "again": True}),
        ({"steps": 6, "again": True}, {"steps": 6}),
        ({"steps": 10**12}, None),
        ({"steps": 9}, {"steps": 6}),
        ({"gift": -1}, {"gift": 1}),
    ],
)
def test_the_nearest_card_is_named_and_can_be_used(written, nearest):
    values = Values(load("ladybug"))
    with pytest.raises(Unreadable) as error:
        values.read(CARD, written)
    named = json.loads(str(error.value).partition("The nearest is ")[2].rstrip("."))
    assert values.read(CARD, named)
    assert nearest in (None, named)


def test_a_misspelt_name_gives_the_card_that_is_spelt_most_like_it(write):
    text = """
        game "Zoo"
        players 2
        cards animals:
          | name     |
          | Lion     |
          | Elephant |
          | Zebra    |
    """
    with pytest.raises(Unreadable, match=r'The nearest is {"name": "Elephant"}'):
        Values(load(write("zoo.rules", text))).read(CARD, {"name": "elefant"})
