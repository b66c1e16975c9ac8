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
pile table face up
each player has:
  pile hand seen by owner
  wolf = no seen by owner
  code = 0 seen by owner
  other = 0 seen by owner
  bird: spinner seen by owner
  prey: player seen by owner
  score = 0
  kept: card
the game has:
  prize: card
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
START, SETUP, HIDES = "when player starts a turn", "when setup", "when player hides card"
FIRST = "when player takes a turn if turn_number is 1"
PRIZE, CARD, TOP = (GUESS.format(f"worth({card})") for card in ("prize", "card", "top(deck)"))
KEEP, HIDE = (
    rule("set prize = top(deck)", "keep", SETUP),
    rule("announce player hides (top(deck))", "hide", FIRST),
)
# The top card of the deck is the same for either wolf, and the next one is not.
COVER = rule("put bottom(deck) on deck", "cover", SETUP)
PEEK = (
    "if worth({}) is 4:\n  seat(2) sees seat(1).code\n  seat(3) may as howl in secret: set seat(3).code = 1"
)
CODE = rule("set seat(2).code = den", "code", SETUP)
RULES = {
    "a card in state": rule(f"set prize = top(deck)\n{PRIZE}"),
    "a card in state since the setup": KEEP + rule(PRIZE),
    "a card in state since the last turn": rule(f"if prize is not none:\n  {PRIZE}\nset prize = top(deck)"),
    "a card in a player's state": rule(
        "set seat(1).kept = top(deck)\n" + GUESS.format("worth(seat(1).kept)")
    ),
    "a card in state that an open one may replace": KEEP
    + rule(f"if table is not empty:\n  set prize = top(table)\n{PRIZE}"),
    "a card copied in state": KEEP + rule("set seat(1).kept = prize\n" + GUESS.format("worth(seat(1).kept)")),
    "a card in state that another saw": KEEP + rule(f"seat(2) sees prize\n{PRIZE}"),
    "a card in state that is shown too late": KEEP
    + rule(f"{PRIZE}\nif turn_number > 9: everybody sees prize"),
    "a card in state that may be shown": KEEP + rule(f"if turn_number > 9: everybody sees prize\n{PRIZE}"),
    "a card in state, when another is turned up": KEEP
    + rule(f"put bottom(deck) on table\n{PRIZE}", trigger=FIRST),
    "a card in state from another's hand": rule("set prize = item(seat(2).hand, den - 1)", "keep", SETUP)
    + rule(PRIZE),
    "an event that moves another card": HIDE + rule(f"put bottom(deck) on table\n{CARD}", trigger=HIDES),
    "an event that shows another": HIDE + rule(f"seat(2) sees card\n{CARD}", trigger=HIDES),
    "an event that may show": HIDE
    + rule("everybody sees card", "show", f"{HIDES} if turn_number > 9")
    + rule(CARD, trigger=HIDES),
    "an event that is passed on": HIDE
    + "event {player} passes {card}\n"
    + rule("announce player passes card", "relay", HIDES)
    + rule(CARD, trigger="when player passes card"),
    "an event that comes again": HIDE
    + rule(f"{CARD}\nif player.seat is 1: announce next(player) hides card", trigger=HIDES),
    "a name across an event": rule("let c = top(deck)\nannounce player hides c\n" + GUESS.format("worth(c)")),
    "the card under a shown one": COVER
    + rule(f"seat(1) sees top(deck)\ndraw from deck onto envelope\n{TOP}", trigger=FIRST),
    "the card over a shown one": COVER
    + rule(
        "let c = item(deck, 2)\nseat(1) sees top(deck)\n" + GUESS.format("worth(c)"),
        trigger=FIRST,
    ),
    "the card before a shown one": rule(
        "let n = worth(top(deck))\ndraw from deck onto envelope\nseat(1) sees bottom(deck)\n"
        + GUESS.format("n"),
        trigger=FIRST,
    ),
    "a shown top card in a loop": COVER
    + rule(
        f"seat(1) sees top(deck)\nrepeat 2 times:\n  {TOP}\n  draw from deck onto envelope", trigger=FIRST
    ),
    "an event's pile": "event {player} opens {heap: pile}\n"
    + rule("announce player opens deck", "opening")
    + rule(GUESS.format("worth(top(heap))"), trigger="when player opens heap"),
    "who sees, by a card in state": KEEP + rule(PEEK.format("prize")),
    "who sees, by an event's card": HIDE
    + rule("put bottom(deck) on table\n" + PEEK.format("card"), trigger=HIDES),
    "a rule's name, by a card in state": KEEP
    + rule("add 1 to player.score", "theft", "when player takes a turn if worth(prize) is 4")
    + rule("add 1 to player.score", "work", "when player takes a turn if worth(prize) is not 4"),
    "state that another saw": CODE
    + rule("seat(3) sees seat(2).code", "peek", START)
    + rule("let n = seat(2).code\n" + GUESS.format("n")),
    "state that some saw": CODE
    + rule("for p in players if p.seat > 1: p sees seat(2).code\nlet n = seat(2).code\n" + GUESS.format("n")),
    "another's state than was shown": CODE
    + rule("seat(1) sees seat(3).code\nlet n = seat(2).code\n" + GUESS.format("n")),
    "state that has changed since": rule(
        "seat(1) sees seat(2).other\nset seat(2).other = den\nlet n = seat(2).other\n" + GUESS.format("n"),
        trigger=FIRST,
    ),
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


SHOWN = {
    "state, turned up": rule("set prize = top(deck)\ndraw from deck onto table", "keep", SETUP) + rule(PRIZE),
    "state, shown in the setup": KEEP + rule("everybody sees prize", "show", SETUP) + rule(PRIZE),
    "state, shown to the chooser": KEEP + rule("seat(1) sees prize", "show", START) + rule(PRIZE),
    "state, shown if there": KEEP + rule(f"if prize is not none: everybody sees prize\n{PRIZE}"),
    "state, laid down and turned over": KEEP
    + rule("put prize on envelope", "lay", SETUP)
    + rule("put all envelope on table", "show", START)
    + rule(PRIZE),
    "state, in the chooser's hand": KEEP + rule("put prize on seat(1).hand", "give", SETUP) + rule(PRIZE),
    "state, open and then put away": KEEP
    + rule(f"put prize on table\nput all table on deck\nshuffle deck\n{PRIZE}"),
    "an event's, laid by an earlier rule": HIDE
    + rule("put card on table", "lay", HIDES)
    + rule(CARD, trigger=HIDES),
    "an event's, shown": HIDE + rule(f"seat(1) sees card\n{CARD}", trigger=HIDES),
    "the next of a shown pile": COVER + rule(f"seat(1) sees deck\ndraw from deck onto envelope\n{TOP}"),
    "each sees the next": rule("set seat(2).code = 4\nfor p in players: p sees next(p).code", "show", SETUP)
    + rule("let n = next(player).code\nplayer chooses g from [0, n] as guess: nothing"),
    "shown at the start of the turn": rule(
        "set seat(2).code = 4\nplayer sees next(player).code", "show", START
    )
    + rule("let n = next(player).code\nplayer chooses g from [0, n] as guess: nothing"),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_another_rule_has_shown_is_offered_openly(write, name):
    match = begun(write, SHOWN[name], 2)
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
