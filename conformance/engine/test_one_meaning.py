"""Nothing about a game depends on Python, on the command, or on whether laws are checked."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from rulekit import load
from rulekit.base import limits
from rulekit.base.errors import LimitReached, LoadError, RuleFault
from rulekit.conform.cases import Case, opening
from rulekit.conform.referee import Referee
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.view.narrator import history_of

MODES = [{}, {"trace": True, "laws": True, "coverage": True}]
in_every_mode = pytest.mark.parametrize("mode", MODES, ids=["plain", "watched"])
PARTS = """\
game "Parts"
players 2
tokens coins = 9
kind rank: 1 to 6
cards pack: every rank
pile deck of pack
pile table face up
track ring 0 to 9 loops
each player has:
  pawn on ring
  score = 0
the game has:
  n = 0
event {player} calls {k: number}
event {player} whispers
define same(x) = x
rule hear "Hear.":
  when player calls k if k > 0:
    announce player calls (k - 1)
law listen "Listen.":
  when player whispers:
    expect all(card in pack for card in deck)
  when player enters space:
    expect steps in [1, 2, 3] or steps > 0
"""


@pytest.fixture(autouse=True)
def samples(folder):
    shutil.copytree(Path(__file__).parent / "play", folder, dirs_exist_ok=True)


def with_turn(lines, more=""):
    body = "".join(f"    {line}\n" for line in lines.split("; "))
    return f'{PARTS}rule act "Act.":\n  when player takes a turn:\n{body}{more}'


def one_turn(write, lines, mode, more=""):
    machine = Machine(prepare(load(write("game.rules", with_turn(lines, more))), **mode), 2)
    machine.start(Recorder(machine, Seeded(machine, 1)))
    machine.play_turns(1)
    return machine


def answers(machine):
    return [answer.kind for answer in machine.source.answers]


@pytest.mark.parametrize("name", ["add-random", "lists", "law-work"])
def test_a_sound_game_conforms(cli, name):
    assert cli("conform", f"{name}.rules", "--games", 2, "--seed", 1).code == 0


@in_every_mode
@pytest.mark.parametrize(
    "line",
    [
        "add 1 to random(players).score",
        "subtract 1 from random(players).score",
        "set random(players).score = 1",
        "take all coins from random(players)",
        "random(players) misses a turn",
        "move random(players).pawn by 1",
    ],
)
def test_a_target_is_worked_out_once(write, mode, line):
    assert answers(one_turn(write, line, mode)) == ["chance"]


@in_every_mode
@pytest.mark.parametrize(
    ("line", "picks"),
    [
        ("if random([1]) in random([2]) to random([3]): nothing", ["1", "2", "3"]),
        ("add random([1]) to seat(random([2])).score", ["2", "1"]),
        ("set seat(random([2])).score = random([1])", ["1", "2"]),
        ("set n = random([1]) if random([yes]) else random([2])", ["yes", "1"]),
        ("take random([3]) coins from seat(random([1])) to seat(random([2]))", ["3", "1", "2"]),
    ],
)
def test_the_order_of_evaluation_is_as_stated(write, mode, line, picks):
    assert [answer.value for answer in one_turn(write, line, mode).source.answers] == picks


@in_every_mode
def test_equal_lists_are_equal_however_they_were_made(write, mode):
    ways = ["[1, 2]", "sorted([2, 1])", "(x for x in 1 to 2)", "same(1 to 2)", "([1] + [2])"]
    ways += ["reversed([2, 1])", "distinct([1, 2, 1])", "leaders(0 for x in [1, 2])"]
    every = f"[{', '.join(ways)}]"
    tests = [f"size(distinct({every})) is 1", f"size(leaders(0 for x in {every})) is 1"]
    tests += [f"all(a is b and a in [b] and [[a]] is [[b]] for a in {every} for b in {every})"]
    tests += [
        "[pack] is [reversed(reversed(deck))]",
        "size(distinct([player.pawns, [first(player.pawns)]])) is 1",
    ]
    tests += ["[(s for s in ring)] is [ring]", "[(p for p in players)] is [players]"]
    assert one_turn(write, f"if {' and '.join(tests)}: player wins", mode).over


def test_a_straight_wins_two_games_in_nine(cli):
    wins = cli("simulate", "straight.rules", "--games", 4000, "--seed", 1, "--json").json["wins"]
    assert wins == [pytest.approx(2 / 9, abs=0.02)]


def test_lists_can_lead(cli):
    assert cli("simulate", "leaders-list.rules", "--games", 2, "--json").json["wins"] == [1]


@in_every_mode
def test_a_list_that_is_none_is_a_fault_to_use(write, mode):
    with pytest.raises(RuleFault, match="is none here"):
        one_turn(write, "set n = size(item([[1]], 2))", mode)
    assert one_turn(write, "if item([[1]], 2) is not [1]: player wins", mode).over


@in_every_mode
def test_events_nest_exactly_as_deep_as_stated(write, mode):
    frames = sys.getrecursionlimit()
    one_turn(write, f"repeat 2 times: announce player calls {limits.EVENT_DEPTH - 1}", mode)
    with pytest.raises(LimitReached, match=r"limit of 3,000\. .*: hear -> hear\.") as caught:
        one_turn(write, f"announce player calls {limits.EVENT_DEPTH}", mode)
    assert ("for ever" in str(caught.value), sys.getrecursionlimit()) == (False, frames)


@in_every_mode
@pytest.mark.parametrize(
    ("event", "again"),
    [
        ("player lands on space", "move pawn by 1"),
        ("player lands on space", "jump pawn to 1"),
        ("player enters space", "move pawn by 1"),
        ("player leaves space", "move pawn by 1"),
        ("table runs out", "draw 2 from table under deck"),
    ],
)
def test_every_sort_of_event_has_the_same_limit_on_depth(write, mode, event, again):
    def nest(depth):
        rule = f'rule on "On.":\n  when {event}:\n    add 1 to n\n'
        rule += f"    if n is {depth}: everybody wins\n    {again}\n"
        return one_turn(write, again.replace("pawn", "player.pawn"), mode, rule)

    assert nest(limits.EVENT_DEPTH).over
    with pytest.raises(LimitReached, match="limit of 3,000"):
        nest(limits.EVENT_DEPTH + 1)


def test_deep_games_are_played_by_every_command(cli):
    assert cli("conform", "deep.rules", "--set", "depth=600", "--games", 2).code == 0
    assert cli("simulate", "chain.rules", "--set", "len=1000", "--games", 2).code == 0
    ran = cli("play", "chain.rules", "--set", "len=250", "--seats", "bot,bot")
    assert (ran.code, "1 wins" in ran.out) == (0, True)


def test_a_number_is_limited_in_an_events_slot_too(cli):
    ran = cli("conform", "slot.rules", "--games", 2)
    assert (ran.code, f"limit of {limits.NUMBER:,}" in ran.out) == (1, True)


@in_every_mode
@pytest.mark.parametrize("number", ["big + 1 - 1", "0 - big - 1", "big * 2 / 2", "sum([big, 1, -1])"])
def test_every_step_of_a_sum_is_limited(write, mode, number):
    big = f"let big = {limits.NUMBER}; "
    assert one_turn(write, big + "if sum([big, -big, big]) + 0 is 0 - -big * 1: player wins", mode).over
    with pytest.raises(LimitReached, match="A number has grown"):
        one_turn(write, big + f"if {number} > 0: nothing", mode)


def test_every_step_of_a_constant_is_limited(write):
    with pytest.raises(LoadError, match="too large"):
        load(write("game.rules", f"{PARTS}setting big = {limits.NUMBER} + 1 - 1\n"))


@in_every_mode
@pytest.mark.parametrize(
    ("lines", "units"),
    [
        ("set n = size(deck) + size(pack) * item([1], 1)", 0),
        ("repeat 3 times: nothing", 750),
        ("for p in players: nothing", 500),
        ("for k in 1 to 3 if k > 1: nothing", 30 + 30 + 500),
        ("while n < 2: add 1 to n", 500),
        ("add 1 to n; if n < 3: go again", 500),
        ("race for p in players:;   p chooses k from [1] as grab: nothing", 500),
        ("announce player calls 2", 30),
        ("announce player whispers", 0),
        ("set n = same(same(1))", 20),
        ("if any(yes for card in pack): nothing", 60),
        ("draw from deck onto table", 0),
        ("draw 2 from deck onto table", 20),
        ("shuffle deck", 60),
        ("move player.pawn by 25", 25),
        ("put all deck on table", 6),
        ("draw from deck onto table; put all table on deck", 1),
        ("set n = size(deck + deck)", 12 + 12),
        ("set n = sum(sorted(reversed(distinct([1, 2]))))", 8),
        ("if 1 in [1, 2, 3] and [1] is [1, 2]: nothing", 3),
        ("if 1 in reversed([1, 2, 3]): nothing", 3 + 3),
        ("if [1] in [[1, 2], [3]]: nothing", 2 + 20 + 3),
    ],
)
def test_a_step_costs_what_the_manual_says(write, mode, lines, units):
    assert limits.WORK_PER_TURN - one_turn(write, lines, mode).state.work == units


def doubling(name, first="[1, 2]"):
    return "; ".join(
        [f"let {name}0 = {first}", *(f"let {name}{n + 1} = [{name}{n}, {name}{n}]" for n in range(40))]
    )


@pytest.mark.parametrize(
    "use", ["a40 is b40", "a39 in b40", "size(distinct(a40)) > 0", "size(leaders(0 for x in a40)) > 0"]
)
def test_lists_that_hold_each_other_many_times_reach_the_limit_on_work(write, use):
    with pytest.raises(LimitReached, match="units of work"):
        one_turn(write, f"{doubling('a')}; {doubling('b')}; if {use}: nothing", {})


def test_reading_a_pile_counts_as_work(cli):
    ran = cli("simulate", "readpile.rules", "--games", 1)
    assert (ran.code, "units of work" in ran.out + ran.err) == (1, True)


def test_a_list_has_a_limit(write):
    with pytest.raises(LimitReached, match="5,000,000 items"):
        one_turn(write, "let all_of = [1]; repeat 23 times: set all_of = all_of + all_of", {})


def test_defines_that_multiply_are_refused_once(write):
    defines = "define d0 = n\n" + "".join(f"define d{k + 1} = d{k} + d{k} + d{k}\n" for k in range(19))
    with pytest.raises(LoadError) as caught:
        load(write("game.rules", with_turn("set n = d19", defines)))
    assert ["too many parts" in found.title for found in caught.value.diagnostics] == [True]


def test_laws_bots_and_reports_have_work_of_their_own(write):
    more = """\
law heavy "Heavy.":
  always size(1 to 3000000) > 0
bot keen "Keen.":
  at pick choose k if size(1 to 3000000) > 0
report large = size(1 to 3000000)
"""
    machine = one_turn(
        write, "player chooses k from [1, 2] as pick: set n = size(1 to 4999999)", MODES[1], more
    )
    assert (machine.state.work, machine.reports()) == (10, [3_000_000])
    assert [found.problem.split(" take ")[0] for found in machine.breaches] == ["The laws of this turn"]


@in_every_mode
def test_only_a_rule_that_reads_a_card_reveals_it(write, mode):
    more = """\
law look "Look.":
  always top(deck) in pack and bottom(deck) in pack and deck is not empty
report lowest = bottom(deck).rank.number
"""
    machine = one_turn(write, "shuffle deck; if deck is empty or size(deck) is 0: nothing", mode, more)
    assert (len(machine.reports()), answers(machine)) == (1, ["shuffle"])
    assert answers(one_turn(write, "shuffle deck; let card = top(deck)", mode)) == ["shuffle", "card"]


@pytest.fixture
def peeked(cli):
    assert cli("conform", "peek.rules", "--seed", 1, "--games", 60).code == 1
    return next(Path(".rulekit").glob("*never_nine*"))


@pytest.mark.parametrize("game", ["nopeek.rules", "label.rules"])
def test_a_replay_is_the_same_game_without_a_law_or_with_a_label(cli, peeked, game):
    ran = cli("replay", peeked, "--game", game)
    assert (ran.code, "differs" in ran.out, "never_nine is broken in turn 2" in ran.out) == (1, False, True)


def test_a_law_that_read_a_card_before_it_was_swapped_is_not_broken(cli, write):
    law = """
        variant "Foresight" of peek
        drop law never_nine
        law foreseen "The card drawn is the one that lay on top.":
          after player takes a turn:
            expect top(table) is old(top(deck))
    """
    referee = Referee(load(write("foresight.rules", law)))
    machine = referee.machine(2)
    source = Case((Seat(),) * 2, 1, tape=opening((30, 10, 40, 10, 50))).source(machine)
    assert (referee.play(machine, source, 9).violations, len(machine.breaches)) == ({}, 1)
    assert cli("conform", "foresight.rules", "--seed", 1, "--games", 100).code == 0


def test_a_replay_without_its_shuffles_gives_no_false_breach(cli, write, peeked):
    saved = json.loads(peeked.read_text())
    peeked.write_text(
        json.dumps(saved | {"answers": [row for row in saved["answers"] if row[1] != "shuffle"]})
    )
    law = """
        variant "Foresight" of peek
        law foreseen "The card drawn is the one that lay on top.":
          after player takes a turn:
            expect top(table) is old(top(deck))
    """
    ran = cli("replay", peeked, "--game", write("foresight.rules", law))
    assert ("never_nine is broken" in ran.out, "foreseen" in ran.out) == (True, False)


def test_a_gathered_pack_is_not_told(cli):
    ran = cli("play", "deck-to-deck.rules", "--seats", "bot,bot")
    assert ("wins" in ran.out, "cards go" in ran.out) == (True, False)


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("put all deck on deck; draw from deck onto deck", []),
        # Silence would tell that a hidden card lay on top already.
        ("put top(deck) on deck", ["[1] goes to the top of the deck."]),
        ("put first(pack) under table; put all pack on deck", ["A card goes from the table to the deck."]),
        ("put top(deck) under deck", ["[1] goes to the bottom of the deck."]),
    ],
)
def test_only_cards_that_move_are_told(write, lines, told):
    machine = one_turn(write, lines, MODES[1])
    texts = [step.text for step in history_of(machine, machine.steps) if step.kind in ("cards", "draw")]
    assert texts[-1:] == told


def test_a_replay_of_a_turn_that_was_cut_short_is_not_said_to_differ(cli, write):
    game = write("game.rules", with_turn("add 1 to n; set n = size(1 to 5000); go again"))
    assert cli("conform", game, "--games", 1, "--seed", 1).code == 1
    saved = next(Path(".rulekit").glob("*no_faults*"))
    data = json.loads(saved.read_text())
    saved.write_text(
        json.dumps(data | {"story": data["story"][:9], "extra": {"law": "no_faults", "cut": True}})
    )
    ran = cli("replay", saved)
    assert (ran.code, "differs" in ran.out, '"go again" is still said' in ran.out) == (1, False, True)
    assert len(ran.out.splitlines()) < 30
    write(game, with_turn("add 1 to n"))
    ran = cli("replay", saved)
    assert (ran.code, "`rulekit conform` tells whether it is mended" in ran.out) == (0, True)
