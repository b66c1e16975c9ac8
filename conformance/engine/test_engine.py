"""The engine plays one and the same game, whatever is switched on and whichever shortcuts it takes."""

import copy
import pickle
from collections import Counter

import pytest

from rulekit.base.errors import LimitReached, RuleFault
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.loader.library import shipped_games
from rulekit.loader.load import load

MODES = [
    {},
    {"coverage": True},
    {"laws": True, "coverage": True},
    {"trace": True, "laws": True, "coverage": True},
]
TURNS = 60

CARDS = """
    game "Cards"
    players 2
    kind mark: dot, ring, star
    cards pack:
      | copies | marks: 2 mark |
      | 2      | dot ring      |
      | 2      | ring star     |
    pile stock face down
    pile table face up
    define starred(card) = any(m is star for m in card.marks)
"""
TRACK = """
    game "Track"
    players 1 to 2
    track lane 0 to 12:
      | space | name |
      | 5     | WELL |
    each player has:
      pawn on lane
      count = 0
"""


def machine_of(write, text, players=2, **mode):
    return Machine(prepare(load(write("game.rules", text)), **mode), players)


def positions(machine, seed, seats=(), *, recorded=False):
    """The position after each turn, but for the unseen cards, which only some sources keep open."""
    source = Seeded(machine, seed, seats)
    machine.start(Recorder(machine, source) if recorded else source)
    seen = []
    while not machine.over and machine.state.turn < TURNS:
        machine.play_turns(1)
        now = machine.state.position()
        seen.append((now.piles, now.pawns, now.tokens, now.variables, now.missing_turn, now.next, now.round))
    return seen, machine.outcome(), machine.reports(), source.random()


@pytest.mark.parametrize("name", shipped_games())
def test_every_mode_plays_the_same_game_with_and_without_a_recorder(name):
    game = load(name)
    programs = [prepare(game, **mode) for mode in MODES]
    fewest, most = game.players[0], game.players[-1]
    mixed = [Seat("random"), Seat(speed=2, errors=0.2), Seat()] * most
    for seed, players, seats in ((1, max(fewest, most - 2), ()), (2, most, mixed[:most])):
        machines = [
            (Machine(program, players), recorded) for program in programs for recorded in (False, True)
        ]
        plain, *others = [
            positions(machine, seed, seats, recorded=recorded) for machine, recorded in machines
        ]
        assert plain[0]
        assert others == [plain] * len(others)
        rules = [n for n, point in enumerate(programs[0].points) if point.kind == "rule"]
        assert len({tuple(machine.hits[n] for n in rules) for machine, _ in machines[2:]}) == 1


@pytest.mark.parametrize("name", shipped_games())
@pytest.mark.parametrize("recorded", [False, True])
def test_a_copied_position_plays_on_alike_on_another_machine(name, recorded):
    game = load(name)
    program = prepare(game)
    one, other = Machine(program, game.players[-1]), Machine(program, game.players[-1])

    def source_of(machine, seed):
        return Recorder(machine, Seeded(machine, seed)) if recorded else Seeded(machine, seed)

    one.start(source_of(one, 1))
    one.play_turns(2)
    saved = one.state.position()
    other.start(source_of(other, 2))
    other.play_turns(9)
    other.state.restore(pickle.loads(pickle.dumps(saved)))
    assert other.state.position() == saved
    for machine in (one, other):
        machine.source = source_of(machine, 3)
        machine.play_turns(30)
    assert one.state.position() == other.state.position()
    assert one.outcome() == other.outcome()


def test_a_position_is_a_value_that_later_play_leaves_alone():
    machine = Machine(prepare(load("ladybug")), 2)
    machine.start(Seeded(machine, 1))
    start = machine.state.position()
    kept = copy.deepcopy(start)
    machine.play_turns(4)
    assert machine.state.position() != start
    assert {start, kept} == {kept}
    machine.state.restore(start)
    assert (machine.state.position(), machine.state.turn) == (kept, 0)


def test_positions_are_equal_whatever_turn_it_is(write):
    machine = machine_of(write, TRACK)
    machine.start(Seeded(machine, 0))
    seen = []
    for _ in range(3):
        seen.append(machine.state.position())
        machine.play_turns(1)
    assert seen[0] == seen[2] != seen[1]


def test_a_law_on_other_spaces_does_not_change_what_a_guard_draws_by_chance(write):
    rules = """
    rule step "Step.":
      when player takes a turn:
        move player.pawn by 1
        add random([1, 2, 3]) to player.count
    rule wish "Wish.":
      when player lands on space if random([yes, no]) and space is WELL:
        add 100 to player.count
    law anywhere "Counts are never negative.":
      when player lands on space:
        expect player.count >= 0
    """
    plain, watched = (machine_of(write, TRACK + rules, laws=laws) for laws in (False, True))
    assert positions(plain, 1) == positions(watched, 1)


@pytest.mark.parametrize("mode", MODES)
def test_a_walk_over_unwatched_spaces_still_stops_and_lands_in_both_directions(write, mode):
    rules = """
    rule step "Step.":
      when player takes a turn:
        move player.pawn by item([9, 6, -2, -9, -9, -1, 0, 2], turn_number)
    rule halt "Halt.":
      when player enters WELL:
        stop
    rule tally "Tally.":
      when player lands on space:
        add 1 to player.count
    """
    machine = machine_of(write, TRACK + rules, 1, **mode)
    machine.start(Seeded(machine, 0))
    spaces = []
    for _ in range(8):
        machine.play_turns(1)
        spaces += machine.state.pawns[:1]
    assert spaces == [5, 11, 9, 5, 0, 0, 0, 2]
    assert machine.state.variables[0][0] == 6


@pytest.mark.parametrize("mode", MODES)
def test_a_circle_names_all_its_rules_in_every_mode(write, mode):
    rules = """
    event {player} calls
    event {player} echoes
    rule begin "Begin.":
      when player takes a turn:
        announce player calls
    rule call "Call.":
      when player calls:
        announce player echoes
    rule echo "Echo.":
      when player echoes:
        announce player calls
    """
    machine = machine_of(write, TRACK + rules, **mode)
    with pytest.raises(RuleFault, match="set each other off: call -> echo -> call"):
        machine.play(Seeded(machine, 0))


@pytest.mark.parametrize("mode", MODES)
def test_a_fault_in_an_announced_event_has_the_inner_rule_and_line(write, mode):
    rules = """
    event {player} shares
    rule begin "Begin.":
      when player takes a turn:
        announce player shares
    rule divide "Divide.":
      when player shares:
        set player.count = 1 / player.count
    """
    machine = machine_of(write, TRACK + rules, **mode)
    with pytest.raises(RuleFault) as caught:
        machine.play(Seeded(machine, 0))
    assert (caught.value.owner, caught.value.span.text) == (
        "rule divide",
        "set player.count = 1 / player.count",
    )


def test_events_that_double_at_each_step_reach_the_limit_on_work(write):
    rules = "".join(
        f"""
    event {{player}} step{n}
    rule on{n} "On.":
      when player {f"step{n - 1}" if n else "takes a turn"}:
        announce player step{n}
        announce player step{n}
    """
        for n in range(40)
    )
    machine = machine_of(write, TRACK + rules)
    with pytest.raises(LimitReached):
        machine.play(Seeded(machine, 0))


def test_a_remembered_define_does_not_show_a_bot_a_hidden_card(write):
    rules = """
    rule deal "Deal.":
      when setup:
        put all pack on stock
    rule ask "Ask.":
      when player takes a turn if any(starred(card) for card in pack):
        player may as guess:
          player wins
    bot cheat "Peeks.":
      at guess accept if starred(top(stock))
    """
    machine = machine_of(write, CARDS + rules)
    with pytest.raises(RuleFault, match="may not see"):
        machine.play(Seeded(machine, 0))


def test_a_define_that_reads_the_game_is_not_remembered(write):
    rules = """
    define matched(card) = any(m in top(table).marks for m in card.marks if m is not ring)
    rule deal "Deal.":
      when setup:
        put first(pack) on table
        if matched(first(pack)):
          put last(pack) on table
          if not matched(first(pack)):
            seat(2) wins
    """
    machine = machine_of(write, CARDS + rules)
    assert machine.play(Seeded(machine, 0)).winners == (1,)


@pytest.mark.parametrize(
    ("seats", "share"),
    [
        ([Seat(), Seat()], 1 / 2),
        ([Seat(speed=2), Seat()], 2 / 3),
        ([Seat(errors=0.5), Seat()], 1 / 4),
        ([Seat(speed=3, errors=0.2), Seat()], 3 / 4 * 0.8),
    ],
)
def test_speed_and_errors_give_the_stated_share_of_races(write, seats, share):
    rules = """
    rule grab "Grab.":
      when player takes a turn:
        race for racer in players:
          racer may as grab:
            racer wins
    bot keen "Always grabs.":
      at grab accept
    """
    machine = machine_of(write, TRACK + rules)
    source = Seeded(machine, 1, seats)
    wins = Counter(machine.play(source).winners for _ in range(4000))
    assert wins[(0,)] / 4000 == pytest.approx(share, abs=0.025)
