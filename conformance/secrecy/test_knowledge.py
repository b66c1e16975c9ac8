"""Options are plain only where the chooser is sure to know all that they are worked out from."""

import pytest

from conformance.secrecy.test_roles import GAME, SETUP, rule
from rulekit import load
from rulekit.loader.secrets import values
from rulekit.loader.secrets.offers import Offer, offers

MORE = """\
track road 0 to 20
tokens coins = 2
pile stock showing front
event {player} echoes {amount: number}
each player has:
  pawn on road
  fleet for each size_of = 0 seen by owner
  debt for each player = 0 seen by owner
the game has:
  clue = 0
  dealer: player
define best = first(leaders(q.score for q in players))
define itself(p) = first(q for q in players if q is p)
"""
ASK = "{} chooses g from [0, n] as guess: nothing"
LANDS = "when player lands on space"
ECHO, HOOK = "when player echoes amount", "hooks echoes\n"
CUP = "dice cubes: 2 times d6\npile cup of cubes face down\n"
TRAY = "dice cubes: 2 times d6\npile tray of cubes face up\n"
SECRET = "let s = seat(3).code\n"


def asked(lines, who="player", **trigger):
    """`ASK` in the lines stands for the choice, which otherwise comes last."""
    lines += "\nASK" * ("ASK" not in lines)
    return rule(lines.replace("ASK", ASK.format(who)), **trigger)


def walk(lines):
    return rule("move next(player).pawn by 1", "walk") + lines


HIDDEN = {
    "the lander's, for the player on turn": walk(
        asked("let n = player.code", "current_player", trigger=LANDS)
    ),
    "the player on turn's, for the lander": walk(asked("let n = current_player.code", trigger=LANDS)),
    "the player on turn's, in an event inside itself": rule("announce player echoes 1", "echo")
    + asked(
        "let n = current_player.code\nASK\nif amount > 0: announce next(player) echoes 0",
        trigger="when player echoes amount",
    ),
    "shown in a loop that may not run": asked(
        "for p in players if p.score > 9: player sees seat(3).code\nlet n = seat(3).code"
    ),
    "shown in a repeat that may not run": asked(
        "repeat clue times: player sees seat(3).code\nlet n = seat(3).code"
    ),
    "shown of some players": asked("for p in [seat(1), seat(2)]: player sees p.code\nlet n = seat(3).code"),
    "shown of some cells": asked(
        "for k in [first(every size_of)]: player sees seat(3).fleet(k)\nlet n = seat(3).fleet(3)"
    ),
    "shown along the diagonal": asked(
        "for p in players: player sees p.debt(p)\nlet n = seat(3).debt(seat(2))"
    ),
    "shown in an earlier pass": asked(
        "let n = 0\nfor p in players:\n  set n = next(p).code\n  player sees p.code"
        "\n  set p.code = p.other\nset n = seat(3).code"
    ),
    "shown to each, of their own": asked("for p in players: p sees p.code\nlet n = next(player).code"),
    "shown in a turn that may be missed": rule(
        "player sees seat(3).code", "peek", "when player starts a turn"
    )
    + rule("next(player) misses a turn", "miss")
    + asked("let n = seat(3).code", trigger="when player ends a turn"),
    "shown in a rule that may be skipped": walk(rule("player sees seat(3).code", "peek", LANDS))
    + asked("let n = seat(3).code", trigger="when player ends a turn"),
    "the earlier leader's": asked("let n = best.code\nadd 1 to player.score", "best"),
    "the earlier neighbour's": asked(
        "let n = previous(player).code\nturn order reverses", "previous(player)"
    ),
    "that of a neighbour who has finished": asked(
        "let n = next(player).code\nnext(player) finishes", "next(player)"
    ),
    "the earlier next player's": asked("let n = next_player.code\nturn passes to seat(1)", "next_player"),
    "another use of a define": asked("let n = itself(seat(3)).code", "itself(seat(1))"),
    "that of an earlier choice": asked(
        "let n = 0\nrepeat 2 times:\n  player chooses p from players as whom:\n    ASK\n    set n = p.code",
        "p",
    ),
    "changed under another name": asked(
        "player sees seat(3).code\nset dealer.code = dealer.other\nlet n = seat(3).code"
    ),
    "changed on landing": rule("add 1 to player.code", "trap", LANDS)
    + asked("player sees seat(3).code\nmove seat(3).pawn by 1\nlet n = seat(3).code"),
    "changed when a pile runs out": rule("add 1 to seat(3).code", "trap", "when deck runs out")
    + asked("player sees seat(3).code\ndraw from deck onto table\nlet n = seat(3).code"),
    "changed in a further go": rule("player sees seat(3).code", "peek", "when player starts a turn")
    + asked("let n = seat(3).code\nASK\nadd seat(3).other to seat(3).code\ngo again"),
    "given, as far as there are any": asked("let n = seat(3).code\ngive n coins to player"),
    "walked, as far as the road goes": asked("let n = seat(3).code\nmove player.pawn by n"),
    "the steps of such a walk": rule("move player.pawn by seat(3).code", "walk")
    + asked("let n = steps", trigger=LANDS),
    "passed along names in a loop": asked(
        f"{SECRET}let n = 0\nlet a = 0\nlet b = 0\nlet c = 0\n"
        "repeat 9 times:\n  set n = a\n  set a = b\n  set b = c\n  set c = s"
    ),
    "counted out": asked(f"{SECRET}let n = 0\nwhile n < s: add 1 to n"),
    "told only if it holds": asked(f"{SECRET}let n = 0\nif s > 1:\n  set n = 1\n  set clue = n"),
    "the pass in which a test holds": asked(f"{SECRET}for n in 1 to 6:\n  if n is s:\n    ASK"),
    "a count of the passes until it holds": asked(
        f"{SECRET}let n = 0\nrepeat 6 times:\n  if n is s:\n    ASK\n  add 1 to n"
    ),
    "a hook's slot": HOOK
    + rule("announce player echoes (seat(3).code)", "echo")
    + asked("let n = amount", trigger=ECHO),
    "a hook's value": HOOK + asked("let n = seat(3).code\nannounce player echoes n"),
    "a pile that shows, less another's pick": asked(
        "draw 3 from deck onto stock\nnext(player) chooses c from stock as pick: put c on envelope\n"
        "let n = worth(bottom(stock))"
    ),
    "a buried card in secret state": "each player has:\n  bet: card seen by owner\n"
    + asked(
        "seat(3) chooses c from table as pick in secret: set seat(3).bet = c\nput all table on deck\n"
        "player sees seat(3).bet\nlet n = worth(seat(3).bet)"
    ),
    "a blind answer": asked(f"{SECRET}player chooses n from [1, s] as first_guess:\n  ASK"),
    "a blind answer under a shared name": asked(f"{SECRET}player chooses n from [1, 2] as x:\n  ASK")
    + rule(f"{SECRET}player chooses n from [1, s] as x: nothing", "later"),
    "a roll that is hidden later": asked("roll n with d6\nASK\nset next(player).code = n"),
    "one of two cards": asked(
        "player sees (top(deck) if clue is 1 else top(envelope))\nlet n = worth(top(deck))"
    ),
    "another's pick of shown cards": asked(
        "player sees deck\nnext(player) chooses c from deck as pick:\n  let n = worth(c)\n  ASK"
    ),
    "another's pick of covered cards": asked(
        "draw 2 from deck onto stock\nnext(player) chooses c from stock as pick:\n  let n = worth(c)\n  ASK"
    ),
    "where another's pick lies": asked(
        "next(player) chooses c from deck as pick:\n  let n = 1 if c is top(deck) else 2\n  ASK"
    ),
    "a random one of shown cards": asked("player sees deck\nlet n = worth(random(deck))"),
    "a secret one of shown cards, in state": asked(
        "player sees deck\nset prize = item(deck, seat(3).code)\nlet n = worth(prize)"
    ),
    "a card that is shuffled among open ones": asked(
        "let c = top(deck)\nshuffle deck\nput all deck on table\nlet n = worth(c)"
    ),
    "whether a named card is in a pile": asked("let n = size(distinct(envelope + [first(pack)]))"),
    "how many of some cards are in a pile": asked(
        "let n = size([c for c in [first(pack)] if c in envelope])"
    ),
    "the face of a card in secret state": "each player has:\n  bet: card seen by owner\n"
    + asked("set seat(3).bet = top(deck)\nplayer sees seat(3).bet\nlet n = worth(seat(3).bet)"),
    "hidden dice, by their set": CUP + asked("roll cup\nlet n = first(cubes).number"),
    "a die that was rolled again": CUP + asked("let d = top(cup)\nplayer sees d\nroll cup\nlet n = d.number"),
    "a die before it was rolled": CUP + asked("let d = top(cup)\nlet n = d.number\nroll cup\nplayer sees d"),
    "a die that was put away and rolled": TRAY
    + asked("let d = top(tray)\nput d on envelope\nroll envelope\nlet n = d.number"),
    "shown in a rule that may go on as usual": rule(
        "add 1 to seat(3).code\ngo on as usual", "twist", "instead of player takes a turn"
    )
    + rule("player sees seat(3).code", "peek", "when player starts a turn")
    + asked("let n = seat(3).code"),
    "the set of a hidden card": "cards reds: every size_of\ncards blues: every size_of\n"
    + asked("put random(reds + blues) on envelope\nlet n = box.reds"),
}
KNOWN = {
    "the lander's own": walk(asked("let n = player.code", trigger=LANDS)),
    "the leader's own": asked("let n = best.code", "best"),
    "a wolf's own": asked("for p in players if p.wolf:\n  let n = p.code\n  ASK", "p"),
    "one's own roll": asked("roll n with d6\nset player.code = n"),
    "one's own secret answer": rule(
        "player chooses n from 1 to 3 as x in secret:\n  "
        "player chooses g from [n] as guess in secret: nothing"
    ),
    "shown to each in the setup": rule("for p in players: p sees envelope", "peek", SETUP)
    + asked("draw from deck onto table\nlet n = worth(top(envelope))"),
    "each one's own card in state": rule(
        "for p in players:\n  draw c from deck onto envelope\n  set p.kept = c\n  p sees p.kept",
        "roles",
        SETUP,
    )
    + asked("let n = worth(player.kept)"),
    "shown before a walk that changes nothing secret": rule("add 1 to player.score", "gain", LANDS)
    + asked("player sees seat(3).code\nmove player.pawn by 1\nlet n = seat(3).code"),
    "shown, while other cards move": asked(
        "player sees next(player).hand\ndraw from deck onto table\nlet n = worth(top(next(player).hand))"
    ),
    "shown if there": asked("if deck is not empty: player sees top(deck)\nlet n = worth(top(deck))"),
    "shown on either way": asked(
        f"{SECRET}if clue > 0: player sees seat(3).code\nelse: set clue = s\nlet n = s"
    ),
    "announced": asked("let n = seat(3).code\nannounce player echoes n"),
    "a sum, under a later test": asked(
        f"{SECRET}let n = 0\nfor p in players: add p.score to n\nif s > 1:\n  ASK"
    ),
    "shown on landing, for an event": asked("let n = seat(3).code", trigger=ECHO)
    + walk(rule("player sees seat(3).code\nannounce player echoes 1", "peek", LANDS)),
    "a loop under a test": asked(f"{SECRET}if s > 1:\n  for n in 1 to 3:\n    ASK"),
    "drawn from a pile that is made up again": rule(
        "put all table on deck\nshuffle deck", "again", "when deck runs out"
    )
    + asked("draw a from deck onto player.hand\ndraw b from deck onto table\nlet n = worth(a) + worth(b)"),
    "open dice": TRAY + asked("for d in tray:\n  roll d\n  let n = d.number + first(cubes).number\n  ASK"),
    "the cards of one set in the box": "cards reds: every size_of\ncards blues: every size_of\n"
    + asked("put random(reds) on envelope\nlet n = box.reds"),
}


def offer(write, rules):
    return offers(load(write("wolves.rules", GAME.format(MORE + rules))))["guess"]


@pytest.mark.parametrize("name", HIDDEN)
def test_what_the_chooser_may_not_know_is_offered_blind(write, name):
    assert offer(write, HIDDEN[name]) is Offer.BLIND


@pytest.mark.parametrize("name", KNOWN)
def test_what_the_chooser_knows_is_offered_plainly(write, name):
    assert offer(write, KNOWN[name]) is Offer.PLAIN


@pytest.mark.ci
@pytest.mark.parametrize("name", HIDDEN)
def test_a_game_too_large_to_follow_keeps_its_secrets(write, monkeypatch, name):
    monkeypatch.setattr(values, "_MOST_PARTS", 0)
    assert offer(write, HIDDEN[name]) is Offer.BLIND


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("worth(c) > 2", Offer.BY_FACE),
        ("c in leaders(worth(k) for k in deck)", Offer.BY_FACE),
        ("worth(top(deck)) > 2", Offer.BLIND),
        ("worth(c) > worth(item(deck, 2)) or c is prize", Offer.BLIND),
    ],
)
def test_only_a_look_at_all_of_a_pile_is_a_search(write, test, expected):
    lines = f"set prize = top(deck)\nplayer chooses c from deck if {test} as guess: nothing"
    assert offer(write, rule(lines)) is expected
