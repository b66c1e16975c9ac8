"""Games with hidden roles, played twice with other secrets. Anna must not be able to tell the two apart."""

import pytest

from rulekit import Seat, load, simulate
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick
from rulekit.play.decision import decision_for
from rulekit.play.match import Match
from rulekit.play.players import Given
from rulekit.play.seating import Seating, sitters_from
from rulekit.view.build import view_of
from rulekit.view.narrator import history_of, replay_of
from rulekit.workbench.play_prompts import prompt_for

# The wolf is in seat 2 or 3. That also decides the order of the deck, and of seat 2's hand.
GAME = """\
game "Wolves"
players 3
setting den = 2
die d6: 1 to 6
die spinner:
  | name | steps |
  | hawk | 1     |
  | dove | 1     |
kind size_of: 1 to 6
cards pack: every size_of
pile deck of pack face down
pile envelope face down
each player has:
  pile hand seen by owner
  wolf = no seen by owner
  code = 0 seen by owner
  other = 0 seen by owner
  bird: spinner seen by owner
  prey: player seen by owner
  score = 0
event {{player}} hides {{card}}
define worth(c) = c.size_of.number
rule deal "Deal.":
  when setup:
    set seat(den).wolf = yes
    set seat(2).prey = seat(den)
    draw 2 from deck onto seat(2).hand
    put item(deck, den) on deck
{}
rule dawn "It ends.":
  when player ends a turn if turn_number is 4:
    nobody wins
"""


def rule(lines, name="night", trigger="when player takes a turn"):
    return f'rule {name} "The {name}.":\n  {trigger}:\n    ' + lines.replace("\n", "\n    ") + "\n"


def begun(write, rules, den, names=("Anna", "bot", "bot"), seed=1):
    text = GAME.format(rules).replace("den = 2", f"den = {den}")
    machine = Machine(prepare(load(write("wolves.rules", text)), trace=True), 3)
    seating = Seating(sitters_from(names, 3), (Seat(),) * names.count("bot"))
    return Match(machine, seating, seed, replay_of(machine, ()), keys=9, animates=False)


def what_anna_gets(match):
    got = []
    while (need := match.need()).kind != "end":
        assert need.kind != "fault"
        undone, view = match.undone(), view_of(match.machine, match.viewers)
        got += prompt_for(match, need), match.story(), view, undone and undone.turns
        if match.waiting:
            match.give(Given([0]) if isinstance(match.waiting, Pick) else Given(passes=True))
        else:
            match.next_turn()
    return [*got, match.story()]


IF_WOLF, IF_NOT = "when player takes a turn if seat(2).wolf", "when player takes a turn if not seat(2).wolf"
GUESS = "seat(1) chooses g from [0, {}] as guess: nothing"
HUNT = "p chooses v from players as hunt in secret: set p.prey = v"
SHY = 'bot shy "Never.":\n  at howl decline\n'
RULES = {
    "who chooses in secret": rule(f"for p in players if p.wolf:\n  {HUNT}"),
    "a named chooser": rule(f"let p = first(q for q in players if q.wolf)\n{HUNT}"),
    "a guarded secret choice": rule(f"let p = seat(2)\n{HUNT}", trigger=IF_WOLF),
    "a secret race": rule("race for p in players if p.wolf:\n  p may as howl in secret: set p.code = 1"),
    "who sees": rule("for p in players if p.wolf:\n  p sees seat(1).code\n  p sees top(deck)"),
    "what is seen": rule("seat(2) sees seat(2).prey.wolf"),
    "a rule's name": rule("add 1 to player.score", "theft", IF_WOLF)
    + rule("add 1 to player.score", "work", IF_NOT),
    "a replaced rule": rule("add 1 to player.score")
    + rule("add 1 to player.score", "theft", "instead of player takes a turn if seat(2).wolf"),
    "a rule's sentence": rule("seat(1) may as go: nothing", "trap", IF_WOLF)
    + rule("seat(1) may as go: nothing", "gift", IF_NOT),
    "a card that was put away": rule("let c = top(deck)\nput c on envelope\n" + GUESS.format("worth(c)")),
    "a card that was dealt": rule(
        "let n = worth(top(deck))\ndraw from deck onto seat(3).hand\n" + GUESS.format("n")
    ),
    "an event's card": rule("draw c from deck onto envelope\nannounce player hides c")
    + rule(GUESS.format("worth(card)"), "guessing", "when player hides card"),
    "the card that is left": rule(
        "seat(1) sees top(seat(2).hand)\nput item(seat(2).hand, den - 1) on envelope\n" + GUESS.format(1),
        trigger="when player takes a turn if turn_number is 1",
    ),
    "the pause before a turn": rule("seat(2) may as howl if seat(2).wolf: nothing\nadd 1 to player.score")
    + SHY,
    "when a bot would react": rule(
        "race for p in players:\n  p may as howl if p.wolf or p.seat is 1: nothing"
    )
    + SHY,
    "undoing a race": rule("race for p in [seat(2)]:\n  p may as howl if p.wolf: nothing") + SHY,
    "the number of a race": rule(
        "race for p in [seat(2)]:\n  p may as howl if p.wolf: nothing\n"
        "race for p in [seat(1)]:\n  p may as run: nothing"
    )
    + SHY,
}


@pytest.mark.parametrize("name", RULES)
def test_anna_cannot_tell_who_the_wolf_is(write, name):
    one, other = (what_anna_gets(begun(write, RULES[name], den)) for den in (2, 3))
    if name == "the number of a race":
        # It differs as luck does, and counts nothing.
        numbers = [
            [got.pop("number") for got in all if isinstance(got, dict) and "number" in got]
            for all in (one, other)
        ]
        assert all(len(set(own)) == 4 and min(own) > 99 for own in numbers)
    assert one == other


def test_the_wolf_is_told_and_a_look_that_hangs_on_no_secret_is_told_to_all(write):
    match = begun(write, RULES["who sees"] + rule("seat(3) sees seat(1).code", "visit"), 2)
    match.next_turn()
    told = (history_of(match.machine, match.machine.steps, [seat]) for seat in range(3))
    assert [[each.rule for each in own if each.kind == "sees"] for own in told] == [
        ["visit"],
        ["night", "night", "visit"],
        ["visit"],
    ]


def test_a_race_does_not_show_two_people_which_of_them_can_act(write):
    rules = rule("race for p in players:\n  p may as howl if p.wolf: nothing")
    match = begun(write, rules, 2, ("Anna", "Ben", "bot"))
    match.next_turn()
    assert isinstance(match.waiting, Pick) and match.need().kind == "pass"


def test_a_card_that_the_chooser_was_shown_or_given_is_offered_openly(write):
    for lines in (
        "seat(1) sees top(deck)\nput c on envelope",
        "put c on seat(1).hand",
        "put c on envelope\nseat(1) sees c",
    ):
        match = begun(write, rule(f"let c = top(deck)\n{lines}\n" + GUESS.format("worth(c)")), 2)
        match.next_turn()
        assert [option.label for option in decision_for(match.machine, match.waiting).options] == ["0", "4"]


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("roll a with d6\nroll b with d6\nset p.code = a\nset p.other = b\nset p.score = a + b", 0),
        ("roll a with d6\nset p.code = a\nset p.score = a + p.other", 0),
        ("roll a with d6\nset p.code = a\nset p.score = a * p.score", 0),
        ("roll a with d6\nlet k = a\nset p.code = k\nset k = k mod 2\nset p.score = k", 0),
        ("roll f with spinner\nset p.bird = f\nset p.score = f.steps", 0),
        ("roll a with d6\nset p.code = a\nset p.score = p.score + 2 * a", 1),
    ],
)
def test_a_roll_that_is_kept_secret_is_told_only_if_it_can_be_worked_out(write, lines, told):
    match = begun(write, rule(f"let p = seat(2)\n{lines}"), 2)
    match.next_turn()
    assert sum(each.kind == "roll" for each in match.story()) == told


DICE = """\
game "Cups"
players 2
die coin: 1 to 2
dice coins: 2 times coin
pile tray of coins face up
each player has:
  pile cup seen by owner
rule deal "Player 2 has both coins.":
  when setup: put all tray on seat(2).cup
rule guess "Look at one coin. Both are tossed, and you guess that one.":
  when player takes a turn:
    player sees top(seat(2).cup)
    let other = seat(2)
    roll other.cup
    player chooses n from 1 to 2 as guess:
      if n is top(seat(2).cup).number: player wins
    nobody wins
"""


def test_the_clever_bot_does_not_know_a_die_that_was_rolled_after_it_was_shown(write):
    seats = [Seat("clever-weak"), Seat("random")]
    result = simulate(load(write("cups.rules", DICE)), seats=seats, games=100, seed=1, jobs=1)
    assert result.wins[0].value == pytest.approx(1 / 2, abs=0.15)
