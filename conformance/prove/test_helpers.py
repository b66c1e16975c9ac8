"""Each kind of helper proves a true law, and leaves open its twin that only a rare game breaks."""

from textwrap import dedent, indent

import pytest

from rulekit import load, prove_laws
from rulekit.conform.report import players_in_words
from rulekit.conform.search import Search
from rulekit.prove.exhaustive import visit_all
from rulekit.prove.induction import induct

RARELY = "random(1 to 1000) is 11 and random(1 to 1000) is 7"
AMPLE = 600_000
HEAD = """
game "Helped"
players 2
die d6: 1 to 6
kind rank: 1 to 10
kind suit: clubs, hearts
cards pack: every rank, suit
pile deck of pack face up
pile heap face up
each player has:
  score = 0
the game has:
  a = 0
  b = 0
event {player} plays {card}
"""
DRAWN = """
shuffle deck
repeat 7 times:
  if deck is not empty: draw from deck onto heap
"""
# A turn, in which SLIP stands for a test that is never or rarely true, and a law.
CASES = {
    "an equation": (
        "roll n with d6\nadd n to a\nadd 2 * n to b\nif SLIP: add 1 to a",
        "when player takes a turn if a > 5:\n  expect b > 11",
    ),
    "a multiple": ("add 3 to a\nif SLIP: add 1 to a", "when player takes a turn:\n  expect a is not 3001"),
    "whose turn it is": (
        "set player.score = 1\nset next(player).score = 1 if SLIP else 0",
        "when player takes a turn:\n  expect player.score is 0",
    ),
    "the end as an invariant": (
        "add random(1 to 9) to player.score\nif player.score >= 40 and not (SLIP): player wins",
        "when the game ends:\n  expect all((p in winners) is (p.score >= 40) for p in players)",
    ),
    "every item of a list": (
        DRAWN + "let has = any(c.suit is clubs for c in heap) and not (SLIP)\n"
        "player chooses card from heap if card.suit is clubs or not has as play:\n"
        "  announce player plays card",
        "when player plays card if card.suit is hearts:\n  expect not any(c.suit is clubs for c in heap)",
    ),
    "many cards put at once": (
        DRAWN + "if size(heap) > 15:\n  let slips = SLIP\n"
        "  put all [c for c in heap if slips or c is not top(heap)] on deck",
        "after player takes a turn:\n  expect heap is not empty",
    ),
    "a long loop": (
        "set a = random(1 to 40)\nset b = 0\nlet slips = SLIP\n"
        "repeat a times:\n  add 1 to b\n  if slips and b is 30: set b = -99",
        "after player takes a turn:\n  expect b >= 0",
    ),
}


def helped(write, turn, law):
    rule = f'rule r "A turn.":\n  when player takes a turn:\n{indent(turn.strip(), "    ")}\n'
    return load(write("helped.rules", f'{HEAD}{rule}law wanted "Wanted.":\n{indent(law, "  ")}\n'))


@pytest.mark.parametrize(
    ("slip", "is_true"), [("turn_number < 0", True), (RARELY, False)], ids=["true", "false"]
)
@pytest.mark.parametrize("case", CASES)
def test_a_helper_counts_only_once_it_is_proved(write, case, slip, is_true):
    turn, law = CASES[case]
    result = induct(helped(write, turn.replace("SLIP", slip), law), 2, ["wanted"])
    assert ("wanted" in result.proved) == is_true


RACE = """
game "Race"
players 1 to 2
limit {limit} turns
die d2: 1 to 2
track road 0 to 8:
  | space | slide: space |
  | 5     | 1            |
  | 7     | 2            |
each player has:
  pawn on road
rule go "Roll and move.":
  when player takes a turn:
    roll n with d2
    move player.pawn by n
  when player lands on space if space.slide is not none: jump pawn to space.slide
  when player lands on space if space.number is 8: {finish}
"""


@pytest.mark.parametrize(
    ("limit", "finish", "more", "is_proved"),
    [
        (200, "player wins", "", True),
        (6, "player wins", "", False),
        (200, "if player is seat(1) and random(1 to 2) is 1: player wins", "", False),
        (200, "player wins", f"  when player ends a turn if {RARELY}: turn passes to player", False),
        (
            200,
            "player wins",
            "  when player ends a turn if turn_number > 150: place player.pawn on first(road)",
            False,
        ),
    ],
    ids=["in time", "too long", "stuck at the end", "out of order", "by the clock"],
)
def test_a_race_that_comes_round_again_is_shown_to_end_as_by_a_visit(write, limit, finish, more, is_proved):
    text = RACE.format(limit=limit, finish=f"\n    {finish}") + more
    game = load(write("race.rules", text + "\n"))
    assert ("game_ends" in induct(game, 2, game.law_sentences).proved) == is_proved
    assert not is_proved or "game_ends" in visit_all(game, 2).holds


@pytest.mark.parametrize(
    ("turn", "is_proved"),
    [
        ("add random(0 to 1) to player.score", True),
        (f"add random(0 to 1) to player.score\nif {RARELY}: set player.score = -9000", False),
        (
            f"if player.score is not 7: add random([0, 2]) to player.score\n"
            f"if {RARELY}: set player.score = 7",
            False,
        ),
        (f"add random(0 to 1) to player.score\nif a > 0 or {RARELY}: add 1 to a", False),
    ],
    ids=["rises", "may fall far", "may stick", "something else counts on"],
)
def test_a_score_that_can_always_rise_ends_the_game(write, turn, is_proved):
    game = helped(write, f"{turn}\nif player.score >= 20: player wins", "always b is 0")
    assert ("game_ends" in induct(game, 2, game.law_sentences).proved) == is_proved


HANDS = """
game "Hands"
players 1
cards pack:
  | copies | again |
  | 6      | yes   |
  | {last} | no    |
pile deck of pack face down
pile offer face up
pile used face up
the game has:
  stuck = no
rule go "Draw two, and go again if either says so.":
  when player takes a turn:
    if {rarely}: set stuck = yes
    draw 2 from deck onto offer
    if stuck and any(c.again for c in offer): go again
    put all offer on used
  when deck runs out:
    put all used on deck
    {shuffle}
"""


@pytest.mark.ci
@pytest.mark.parametrize(
    ("last", "shuffle", "is_proved"),
    [(4, "shuffle deck", True), (1, "shuffle deck", False), (4, "nothing", False)],
)
def test_goes_of_two_cards_need_a_pair_that_a_shuffle_can_bring(write, last, shuffle, is_proved):
    game = load(write("hands.rules", HANDS.format(last=last, shuffle=shuffle, rarely=RARELY)))
    assert ("no_faults" in induct(game, 1, ["no_faults"]).proved) == is_proved


SEATS = """
    game "Seats"
    players 1 to 3
    the game has:
      n = 0
    rule r "Count.":
      when player takes a turn:
        add random(1 to 1000) to n
        if turn_number is 20: player wins
    law early "Early.":
      always n >= 0
    law crowded "Only three have a number that is out of reach.":
      always size(players) < 3 or n is not 20000
"""


def test_verdicts_come_as_they_are_settled_and_do_not_depend_on_the_cores(write, monkeypatch):
    monkeypatch.setattr("rulekit.prove.proof.visit_all", lambda *given, **_: visit_all(*given, positions=50))
    monkeypatch.setattr("rulekit.prove.proof.Search", lambda *a, **k: Search(*a, **k | {"games": 3}))
    game, told = load(write("seats.rules", dedent(SEATS))), []
    proof = prove_laws(game, seconds=AMPLE, seed=1, jobs=1, proved=told.append)
    assert sorted(found.law for laws in told for found in laws) == sorted(proof.proved)
    assert [found.law for found in told[0]] == ["components_conserved"]
    crowded = next(found for found in proof.laws if found.law == "crowded")
    assert (crowded.verdict, crowded.players, crowded.proved_for) == ("open", (3,), (1, 2))
    assert f"It is proved for {players_in_words((1, 2))}." in crowded.reason
    assert prove_laws(game, seconds=AMPLE, seed=1, jobs=2).laws == proof.laws


@pytest.mark.ci
@pytest.mark.parametrize("name", ["pig", "chutes-and-ladders"])
def test_every_law_of_a_simple_race_is_proved_for_four(name):
    game = load(name)
    assert not induct(game, 4, game.law_sentences).doubts
