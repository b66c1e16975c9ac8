"""Secrets that would leave a trace in how open things are told. Each game is played with either wolf."""

from contextlib import nullcontext

import pytest

from conformance.secrecy.test_roles import FIRST, GAME, GUESS, HUNT, SETUP, SHY, START, rule
from rulekit import Seat, load, start
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.play.match import Match
from rulekit.play.players import Given
from rulekit.play.seating import Seating, sitters_from
from rulekit.view.build import view_of
from rulekit.view.narrator import replay_of
from rulekit.view.story_text import story_lines
from rulekit.workbench.play_frames import frames, story
from rulekit.workbench.play_prompts import prompt_for
from rulekit.workbench.tabletop import Tabletop

MORE = """\
track road 0 to 20
pile stock showing front
the game has:
  ghost on road
  clue = 0
"""
TRAP = rule("add 1 to seat(2).other", "trap", "when player {} space if space.number is seat(2).code")
CODE = rule("set seat(2).code = den", "code", SETUP)
STOCK = rule("put all deck on stock\nput bottom(stock) on stock", "stocking", SETUP)
WOLF = "let w = random(q for q in players if q.wolf)\n"
DEALER = "the game has:\n  dealer: player\n"
CUP = "dice cubes: 2 times d6\npile cup of cubes face down\n"
FLEET = "each player has:\n  fleet for each size_of = 0 seen by owner\n"
ASK = "{} chooses g from [{}] as guess: nothing\n"
RULES = {
    "the secret of the last dealer": CODE
    + DEALER
    + rule("set dealer = seat(2)\nlet n = dealer.code\nset dealer = seat(1)\n" + ASK.format("dealer", "n")),
    "what the last dealer saw": DEALER
    + rule(
        "set dealer = seat(3)\ndealer sees top(deck)\nset dealer = next(dealer)\n"
        + ASK.format("dealer", "worth(top(deck))")
    ),
    "the secret of the last pass of a loop": CODE
    + rule(f"let n = 0\nfor p in [seat(2), seat(1)]:\n  {ASK.format('p', 'n')}  set n = p.code"),
    "the secret of the last player of a name": CODE
    + rule(
        "let n = 0\nlet p = seat(3)\nrepeat 2 times:\n  set p = previous(p)\n"
        f"  {ASK.format('p', 'n')}  set n = p.code"
    ),
    "the secret of the last seat of a number": CODE
    + rule("set clue = 2\nlet n = seat(clue).code\nset clue = 1\n" + ASK.format("seat(clue)", "n")),
    "another cell than the one shown": FLEET
    + rule(
        "set seat(2).fleet(3) = den\nseat(1) sees seat(2).fleet(1)\nlet n = seat(2).fleet(3)\n"
        + GUESS.format("n")
    ),
    "the value before the one shown": CODE
    + rule("let n = seat(2).code\nset seat(2).code = 0\neverybody sees seat(2).code\n" + GUESS.format("n")),
    "dice that were shown, and a secret roll": CUP
    + rule("everybody sees cup\nif seat(2).wolf:\n  roll n with d6\n  set seat(2).code = n\nadd 1 to clue"),
    "a walk over a trap": CODE + TRAP.format("enters") + rule("move ghost by 5"),
    "a walk back from a trap": CODE + TRAP.format("leaves") + rule("place ghost on 6\nmove ghost by -5"),
    "a walk past a secret choice": CODE
    + rule("move ghost by 5")
    + rule(
        "seat(2) may as howl in secret: set seat(2).other = 1",
        "trap",
        "when player enters space if space.number is seat(2).code",
    ),
    "a walk round a ring": CODE
    + "track ring 31 to 34 loops\nthe game has:\n  runner on ring\n"
    + TRAP.format("enters").replace("code", "code + 30")
    + rule("move runner by 4\nmove runner by 6"),
    "a turn that is kept": rule(
        "if seat(2).wolf: add 1 to seat(2).code\nturn passes to player", trigger=START
    ),
    "a turn that is kept after a decline": rule(
        "seat(2) may as howl if seat(2).wolf: nothing\nturn passes to player", trigger=START
    )
    + SHY,
    "a rule that does nothing, replaced": rule("nothing")
    + rule("add 1 to seat(2).code", "prowl", "instead of player takes a turn if seat(2).wolf"),
    "a declined choice, replaced": rule("seat(2) may as howl: nothing")
    + rule("add 1 to seat(2).code", "prowl", "instead of player takes a turn if seat(2).wolf")
    + SHY,
    "a wolf by chance chooses": rule(f"let p = random(q for q in players if q.wolf)\n{HUNT}"),
    "a wolf by chance sees": rule(f"{WOLF}w sees top(deck)"),
    "a wolf by chance, by way of a name": rule(
        "let pack_of = (q for q in players if q.wolf)\nlet w = random(pack_of)\nw sees top(deck)"
    ),
    "a wolf by chance gives a clue": rule(f"let me = seat(1)\n{WOLF}set me.code = min(w.seat, 2)"),
    "a wolf by chance is tested": rule(f"{WOLF}if w is seat(1): add 1 to clue"),
    "a roll for Anna, if there is a wolf": rule(
        "let me = seat(1)\nif seat(2).wolf:\n  roll n with d6\n  if n > 6: set me.code = 1"
    ),
    "chance for Anna, if there is a wolf": rule("if seat(2).wolf: set seat(1).code = random(1 to 6) / 7"),
    "who races": rule(
        "race for p in players if p.seat is 1 or (p.wolf and p.seat is 2):\n  p may as howl: nothing"
    )
    + SHY,
    "undoing a race of wolves": rule("race for p in [seat(2)] if p.wolf:\n  p may as howl: nothing") + SHY,
    "a name of which a part was told": CODE
    + rule("let n = seat(2).code\nset clue = n / 2\n" + GUESS.format("n")),
    "a card of which a part was told": rule(
        "let n = worth(top(deck))\nset clue = min(worth(top(deck)), 1)\n" + GUESS.format("n")
    ),
    "a call, when a part was told": CODE
    + rule(
        "let n = seat(2).code\nset clue = n / 2\nrace for p in [seat(3)]:\n"
        "  p chooses g from [9] as guess:\n    if g > n: add 1 to p.score"
    ),
    "a call after a secret choice": rule(
        "race for p in [seat(3)]:\n  p chooses g from [9] as guess:\n"
        "    seat(2) may as howl in secret if seat(2).wolf: set seat(2).code = 1\n"
        "    if g > clue: add 1 to p.score"
    )
    + 'bot keen "Always.":\n  at howl accept\n',
    "under the card that shows": STOCK + rule("let n = worth(item(stock, 2))\n" + GUESS.format("n")),
    "a search under the card that shows": STOCK
    + rule("seat(1) chooses c from stock if worth(c) is 4 as guess: nothing"),
    "how many options there are": CODE
    + rule("let n = seat(2).code\nseat(1) chooses g from 1 to n as guess: nothing"),
    "how many of many": CODE
    + rule("let n = seat(2).code * 50\nseat(1) chooses g from 1 to n as guess: nothing"),
    "how many to choose": CODE
    + rule("let n = seat(2).code\nseat(1) may choose 1 to n gs from [1, 2] as guess: nothing"),
    "how many in a race": CODE
    + rule(
        "let n = seat(2).code * 4\nrace for p in [seat(1)]:\n  p may choose g from 1 to n as guess: nothing"
    ),
    "what a look ahead supposes": CODE
    + rule(
        "seat(2) may as howl in secret: set seat(2).code = 0\n"
        "if seat(2).code is 2:\n  seat(1) may as go: nothing",
        trigger=START,
    )
    + 'bot keen "Always.":\n  at howl accept\n',
    "a piece that is taken up": rule(
        "seat(1) chooses s from road as lift:\n  nothing\nif seat(2).wolf: add 1 to seat(2).code\n"
        "seat(1) chooses t from road as lay: nothing"
    ),
    "a blind yes or no": rule("let w = seat(2).wolf\nseat(1) may choose g from [w] as guess: nothing"),
}
HIDDEN = {
    "not an open one": "roll n with d6\n"
    "put first(c for c in pack if worth(c) is n and c not in table) on envelope",
    "among open ones": "roll n with d6\nput item(table + pack, n) on envelope",
    "to a pile that an open one picks": "roll n with d6\nput item(pack, n) on seat(size(table) + 2).hand",
    "under a card that shows": "roll n with d6\nput top(deck) on stock\nput item(pack, n) under stock",
    "in a loop": "let n = random(3 to 6)\nfor c in deck:\n  if worth(c) is n: put c on envelope",
    "by a count": "roll n with d6\nlet i = 0\nfor c in deck:\n  add 1 to i\n  if i is n: put c on envelope",
    "to a pile that may be open": "roll n with d6\nput item(pack, n) on (table if clue > 0 else envelope)",
    "of open ones and a name": "roll n with d6\nlet cs = [c for c in deck]\n"
    "put item(table + cs, n) on envelope",
    "either": "roll n with d6\nif n > 3: put first(pack) on envelope\nelse: put last(pack) on envelope",
}


def what_anna_gets(write, rules, den=2):
    text = GAME.format(MORE + rules).replace("den = 2", f"den = {den}")
    machine = Machine(prepare(load(write("wolves.rules", text)), trace=True), 3)
    seating = Seating(sitters_from(("Anna", "bot", "bot"), 3), (Seat(),) * 2)
    match = Match(machine, seating, 1, replay_of(machine, ()), keys=9, animates=True)
    table, got = Tabletop(machine.game, seating.names), []
    while (need := match.need()).kind != "end":
        assert need.kind != "fault", match.fault
        undone = match.undone()
        got += story(match), prompt_for(match, need), frames(match, table), undone and undone.turns
        got += story_lines(match.news())
        if match.waiting:
            match.give(Given([0]) if isinstance(match.waiting, Pick) else Given(passes=True))
        else:
            match.next_turn()
    return [*got, story(match)]


@pytest.mark.parametrize("name", RULES)
def test_anna_cannot_tell_who_the_wolf_is(write, name):
    assert what_anna_gets(write, RULES[name], 2) == what_anna_gets(write, RULES[name], 3)


@pytest.mark.parametrize("name", HIDDEN)
def test_chance_that_picks_a_card_to_hide_is_not_told(write, name):
    told = what_anna_gets(write, rule(HIDDEN[name], trigger=FIRST))[-1]
    assert "roll" not in {line["kind"] for line in told}


@pytest.mark.parametrize(
    "lines",
    [
        "roll n with d6\nif n > 3: put top(deck) on envelope",
        "let w = random(q for q in players if q.score is 0)\nw sees top(deck)",
    ],
)
def test_chance_that_acts_in_the_open_is_told(write, lines):
    assert "roll" in {line["kind"] for line in what_anna_gets(write, rule(lines, trigger=FIRST))[-1]}


@pytest.mark.parametrize(
    "lines",
    [
        "seat(1) sees seat(2).fleet(3)\nlet n = seat(2).fleet(3)",
        "for s in size_of:\n  everybody sees seat(2).fleet(s)\nlet n = seat(2).fleet(3)",
        "let n = seat(2).code\nseat(1) sees seat(2).code\nset seat(2).code = 0",
        "let n = 0\nfor p in players:\n  add p.code to n\nfor p in players:\n  everybody sees p.code",
        "let n = 0\nfor p in players:\n  everybody sees p.code\n  add p.code to n\n  set p.code = 0",
        "set dealer = seat(2)\nlet old = dealer\nseat(1) sees dealer.code\nset dealer = seat(3)\n"
        "let n = old.code",
    ],
)
def test_what_was_shown_is_offered_plainly(write, lines):
    text = GAME.format(MORE + FLEET + DEALER + rule(f"{lines}\n{GUESS.format('n')}"))
    assert offers(load(write("wolves.rules", text)))["guess"] is Offer.PLAIN


def test_a_showing_at_the_end_does_not_open_the_options_before_it(write):
    showing = (
        'rule showdown "Show all.":\n  when player ends a turn if turn_number is 9:\n'
        "    for p in players:\n      everybody sees p.code\n"
    )
    text = GAME.format(MORE + showing + rule(f"let n = seat(2).code\n{GUESS.format('n')}"))
    assert offers(load(write("wolves.rules", text)))["guess"] is Offer.BLIND


def test_one_option_stands_for_a_secret_number_of_them_and_may_be_any(write):
    lines = "let n = seat(2).code\nseat(1) chooses g from 0 to n as guess: set clue = g"
    game, drawn = load(write("wolves.rules", GAME.format(MORE + CODE + rule(lines)))), set()
    for seed in range(20):
        match = start(game, seed=seed)
        assert [option.label for option in match.options] == ["a hidden option, drawn by lot"]
        match.choose(match.options[0])
        drawn.add(match.view(1).shared["clue"])
    assert drawn == {0, 1, 2}


@pytest.mark.parametrize(("cards", "is_open"), [("reds", True), ("reds + blues", False)])
def test_the_box_does_not_tell_the_set_of_a_hidden_card(write, cards, is_open):
    more = 'cards reds: every size_of\ncards blues: every size_of\nshown left = box.reds "Left"\n'
    more += rule(f"put random({cards}) on envelope\nplayer may as go: nothing")
    more += 'bot counter "Counts.":\n  at go accept if box.reds > 5\n'
    machine = Machine(prepare(load(write("wolves.rules", GAME.format(more))), trace=True), 3)
    with nullcontext() if is_open else pytest.raises(RuleFault, match="set of a hidden card"):
        machine.play(Seeded(machine, 1))
    assert any(item.name == "left" for item in view_of(machine, [0]).items) == is_open
