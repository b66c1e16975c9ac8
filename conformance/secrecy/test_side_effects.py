"""Rules that use a secret and leave the same table whatever it is. Nothing on the side may tell it."""

import pytest

from conformance.secrecy.worlds import NotSearching
from rulekit import RuleFault, load, simulate, start
from rulekit.play.decision import decision_for
from rulekit.play.stepping import machine_of, request_of

GAME = """\
game "Codes"
players 2
setting secret_code = 1
tokens coins = 9
die d6: 1 to 6
kind rank: 1 to 4
cards pack: every rank
cards twins: 2 times every rank
pile deck of pack face down
pile spare of twins face down
pile heap showing front
track road 0 to 3
each player has:
  pile hand seen by owner
  pile stock face down
  pawn on road
  code = 0 seen by owner
the game has:
  flag = no
define ben = seat(2)
define is_high(p) = p.code > 0
rule deal "Deal.":
  when setup: set ben.code = secret_code
{}
rule last "Last.":
  when player ends a turn:
    seat(1) may as close: nothing
    nobody wins
"""


def rule(lines, name="act", trigger="when player takes a turn"):
    return f'rule {name} "The {name}.":\n  {trigger}:\n    ' + lines.replace("\n", "\n    ") + "\n"


def game_with(write, rules, code=1):
    return load(write("codes.rules", GAME.format(rules)), settings={"secret_code": code})


def what_anna_gets(game):
    """She takes the first option, and Ben declines what he may."""
    match, got = start(game), []
    while not match.over:
        machine = machine_of(match)
        if match.to_act == 1:
            got.append((match.view(1), match.options, decision(machine, request_of(match))))
        match.choose(match.options[0 if match.to_act == 1 else -1])
    return got


def decision(machine, request):
    found = decision_for(machine, request)
    return found.text, found.rule


RING = "race for racer in [player]:\n  racer may as ring:\n    if {}: give 1 coin to racer"
SEEN = "shown seen = size(known(player, ben.hand))\n"
DEAL_TWINS = "put all [c for c in twins if c.rank is 1] on ben.hand\nplayer sees top(ben.hand)\n"
OVERSHOOTS = rule("nothing", "far", "when player overshoots")
COUNTED = rule("nothing", "tally", "when player takes a turn if ben.code is 2 and times is 5")
VOTE = "chooses x from 1 to 2 as vote in secret: nothing"
RULES = {
    "tokens that run short": rule("give 1 coin to ben\ntake ben.code coins from ben"),
    "no tokens to take": rule("take (ben.code - 1) coins from ben"),
    "no tokens to take, under a test": rule("if ben.code is 2: take 1 coin from ben"),
    "a pawn that is stuck": rule("place ben.pawn on 3\nmove ben.pawn by ben.code - 1"),
    "steps to spare": rule("move ben.pawn by ben.code + 2") + OVERSHOOTS,
    "steps to spare, under a test": rule("if ben.code is 1: move ben.pawn by 3\nelse: move ben.pawn by 4")
    + OVERSHOOTS,
    "a race that nobody takes up": rule(
        "if ben.code is 2:\n  race for racer in [ben]:\n    racer may as grab: give 1 coin to racer"
    ),
    "declining what a hook offers": "event weighs {n: number}\nhooks weighs\n"
    + rule("announce weighs (ben.code)")
    + rule("ben may as boost if n > 1: give 1 coin to ben", "extra", "when weighs n"),
    "how many there are to draw by lot": rule(
        "let n = ben.code\nseat(1) chooses 1 to 3 xs from 1 to n as some in secret: nothing"
    ),
    "the order of several numbers": rule("ben chooses 2 xs from [ben.code, 3 - ben.code] as pair: nothing"),
    "the order of the cards of a search": rule(
        "put item(deck, ben.code) on deck\nplayer chooses 2 cs from deck if cs.rank < 3 as pair: nothing"
    ),
    "a search of another's pile": rule(
        "put item(deck, ben.code) on ben.stock\n"
        "player chooses c from ben.stock if c.rank < 4 as pick: nothing"
    ),
    "the reason for a call": rule("set flag = ben.code > 0\n" + RING.format("ben.code > 0")),
    "the reason for a call, in a define": rule("set flag = is_high(ben)\n" + RING.format("is_high(ben)")),
    "the sentence of another rule with that choice": "event night falls\n"
    + rule(f"announce night falls\nplayer {VOTE}")
    + rule(f"ben {VOTE}", "wolves", "when night falls if ben.code is 2"),
    "the state of a covered card": "each card has:\n  mark = 0\n"
    + rule(
        "draw 2 from deck onto heap\nset bottom(heap).mark = ben.code\n"
        "player chooses x from [c.mark for c in heap] as pick: nothing"
    ),
    "a twin that is shown": SEEN + rule(DEAL_TWINS + "player sees item(ben.hand, ben.code)"),
    "a twin that is shown under a test": SEEN
    + rule(DEAL_TWINS + "if ben.code is 1: player sees top(ben.hand)\nelse: player sees bottom(ben.hand)"),
    "a count of times": COUNTED,
    "a count of times this turn": COUNTED.replace("times", "times_this_turn"),
    "a shown count of times": COUNTED + "shown so_far = player.tally_times\n",
    "options from a count of times": COUNTED
    + rule("player chooses x from [0, player.tally_times] as pick: nothing"),
}


@pytest.mark.parametrize("name", RULES)
def test_anna_cannot_tell_bens_code(write, name):
    one, other = (what_anna_gets(game_with(write, RULES[name], code)) for code in (1, 2))
    assert one and one == other


def test_covered_dice_are_not_offered_once_they_are_rolled(write):
    dice = "dice cubes: 2 times d6\npile tray of cubes showing front\n"
    lines = "roll tray\nplayer chooses x from [d.number for d in tray] as pick: nothing"
    assert [option.value for option in start(game_with(write, dice + rule(lines))).options] == [None]


def test_a_search_of_ones_own_pile_shows_its_cards(write):
    lines = "draw 2 from deck onto player.stock\n"
    lines += "player chooses c from player.stock if c.rank > 1 as pick: nothing"
    assert [option.label for option in start(game_with(write, rule(lines))).options] == ["[2]"]


def test_what_hangs_on_no_secret_is_still_told(write):
    lines = "take 1 coin from ben\nplace ben.pawn on 3\nmove ben.pawn by 1\n" + DEAL_TWINS
    counted = rule("nothing", "tally", "when player takes a turn if times is 5")
    rules = SEEN + rule(lines + "player sees bottom(ben.hand)") + counted
    view = start(game_with(write, rules)).view(1)
    assert "Player 2 pays 0 coins, as there are no more (now 0)." in view.story
    assert "Player 2's pawn stays on space 3." in view.story
    assert (view.mine["seen"], view.mine["tally_times"]) == (2, 1)


def test_the_clever_bot_does_not_know_a_secret_count(write):
    def evidence(code):
        waiting = rule("player may as begin: nothing", "wait", "when player starts a turn")
        match = start(game_with(write, waiting + COUNTED, code))
        bot = NotSearching(machine_of(match))
        match.choose("yes")
        bot.choose(0, 1)
        # Its guesses come from random games, which the setting changes too.
        return {name: [*values] for name, values in bot.evidence.items() if name != "secret_rows"}

    assert evidence(1) == evidence(2)


def test_a_declared_bot_cannot_read_a_secret_count(write):
    bot = 'bot nosy "Looks.":\n  at close accept if any(p.tally_times > 0 for p in players)\n'
    with pytest.raises(RuleFault, match="`tally_times`, which counts something secret"):
        simulate(game_with(write, COUNTED + bot), games=1, jobs=1, engine="python")
