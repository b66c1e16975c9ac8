"""A position forgets the order of a pile only where nothing can tell it."""

from pathlib import Path
from random import Random

import pytest

from conformance.prove.judge import Case
from rulekit import load, odds
from rulekit.explore.piles import orderless_piles

GAME = """\
game "Heaps"
players 1
cards pack:
  | copies | pips | huge                |
  | 2      | 1    | 900000000000000000  |
  | 1      | 2    | -900000000000000000 |
  | 1      | 3    | 0                   |
pile deck of pack face down
pile hand face {sight}
pile heap face {sight}
the game has:
  n = 0
  turns = 0
report n "N."
define dear(c) = size(1 to 100 * c.pips) > 150
rule deal "Deal.":
  when setup: shuffle deck
rule go "A turn.":
  when player takes a turn:
    {turn}
    add 1 to turns
    if turns is 2:
      if n mod 2 is 0: player wins
      nobody wins
rule refill "Refill.":
  when deck runs out:
    put all heap on deck
    shuffle deck
law small "It stays small.":
  always n < 4
"""
BLIND = [
    "add size(hand) to n",
    "add sum(c.pips for c in hand) to n",
    "if any(c.pips is 2 for c in hand): add 1 to n",
    "if all(c.pips < 3 for c in hand if c.pips > 1): add 1 to n",
    "if 3 in [c.pips for c in hand]: add 1 to n",
    "if hand is not empty and max(c.pips for c in hand) is 2: add 1 to n",
    "put all hand on heap",
]
BY_PLACE = [
    "player may choose c from hand as play:\n  add c.pips to n\n  put c on heap",
    "player chooses c from hand if c.pips > 1 as lay: put c under heap",
    "if hand is not empty: put random(hand) on heap",
]
TELLING = [
    "if hand is not empty: add top(hand).pips to n",
    "if hand is not empty: add last([c.pips for c in hand]) to n",
    "if hand is not empty: draw from hand onto heap",
    "for c in hand: set n = c.pips",
    "if any(6 / (c.pips - 1) > 1 or c.pips is 3 for c in hand): add 1 to n",
    "if any(dear(c) for c in hand): add 1 to n",
    "if sum(c.huge for c in hand) > 0: add 1 to n",
    "if size([c for c in hand if random(1 to c.pips) is 1]) is 1: add 1 to n",
    "put all hand under deck",
    "put all hand on heap\nif heap is not empty: add bottom(heap).pips to n",
    "let p = hand\nif p is not empty: add top(p).pips to n",
    "player may choose 1 to 2 cs from hand as some: add first(cs).pips to n",
]
MOVING = [
    "draw from deck onto hand",
    "draw from deck under hand",
    "draw 2 from deck onto hand",
    "shuffle hand",
]


def game_with(write, *statements, sight="up"):
    return write("heaps.rules", GAME.format(sight=sight, turn="\n".join(statements).replace("\n", "\n    ")))


@pytest.mark.parametrize("chooses_by_place", [False, True])
def test_only_uses_that_cannot_tell_the_order_leave_a_pile_orderless(write, chooses_by_place):
    def is_orderless(use):
        game = load(game_with(write, MOVING[0], use))
        piles = orderless_piles(game, chooses_by_place=chooses_by_place, may_be_shuffled=True)
        return "hand" in [game.parts.piles[number].name for number in piles]

    assert [*filter(is_orderless, BLIND + BY_PLACE + TELLING)] == BLIND + BY_PLACE * (not chooses_by_place)


@pytest.mark.parametrize(
    "seeds",
    [
        range(2, 6),
        pytest.param(range(6, 40), marks=pytest.mark.ci),
        pytest.param(range(40, 2000), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_games_with_orderless_piles_come_out_as_the_judge_says(write, seeds):
    for seed in seeds:
        random = Random(seed)
        uses = random.choices(BLIND + BY_PLACE, k=2) + random.choices(TELLING, k=seed % 2)
        random.shuffle(uses := [*uses, random.choice([MOVING[-1], "nothing", "nothing"])])
        path = game_with(write, random.choice(MOVING[:-1]), *uses, sight=random.choice(["up", "up", "down"]))
        # With these numbers the judge leaves induction out, and takes each back end in turn.
        (case := Case(Path(path), 20 * seed + 2 + 2 * (seed // 2 % 2))).judge()
        assert not case.wrong, seed
        assert not case.counts["odds refused as too large"], seed


def test_best_play_shuts_the_box_as_often_as_is_published():
    found = odds(load(Path(__file__).with_name("shut-pile.rules")), best=True)
    assert (round(100 * found.score, 4), found.error) == (9.7614, 0)
    assert found.positions < 2 * 2**9
