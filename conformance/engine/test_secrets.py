"""What a player cannot see changes nothing that they are shown, and nothing that their bot does."""

import io
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit import load
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Source
from rulekit.view.build import view_of
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of

# Rules read every secret here, and put none into the open.
GAME = """\
game "Behind the screen"
players 2 to 3
setting salt = 0
kind shape: rock, paper, scissors
die d6: 1 to 6
dice cubes: 6 times d6
pile tray of cubes face up
track sea 1 to 4 in rows of 2
each player has:
  pile cup seen by owner
  fist: shape seen by owner
  total = 0 seen by owner
  ship for each sea = no seen by owner
  score = 0
define lucky(p) = p.total mod 2 is 0

rule cups "Two dice each.":
  when setup:
    for p in players:
      draw 2 from tray onto p.cup
rule hide "Roll, pick and place in secret.":
  when player takes a turn:
    roll player.cup
    set player.total = sum(d.number for d in player.cup) + salt * (player.seat - 1)
    player may choose s from every shape if lucky(player) as pick in secret:
      set player.fist = s
      player chooses 1 to 2 spots from sea as fleet in secret:
        for spot in spots:
          set player.ship(spot) = not player.ship(spot)
    else:
      set player.fist = none
rule tell "Only a lucky player's total grows.":
  when player ends a turn if lucky(player):
    add 1 to player.total
rule peek "Everybody looks at their own dice and fist, and bids.":
  when player ends a turn:
    player sees player.cup
    player sees player.fist
    player chooses n from 1 to 3 as bid:
      add n to player.score
    if turn_number is 6: leaders(p.score for p in players) wins
bot careful "Goes by its own secrets.":
  at pick choose s if s is not player.fist
  at fleet choose spot if not player.ship(spot)
  at bid choose n if n > size(known(player, next(player).cup)) + player.total mod 2
"""


class Watching(Source):
    """Notes all that `seat` is shown and does. The others' secrets come from `hidden`."""

    decides_cards = False

    def __init__(self, machine, seat, seed, hidden):
        self.machine, self.seat, self.notes = machine, seat, []
        self.bot, self.open, self.hidden = Seeded(machine, seed), Random(seed), Random(hidden)

    def chance(self, request):
        luck = self.open if self.machine.state.current == self.seat else self.hidden
        return luck.randrange(len(request.options))

    def pick(self, request):
        self.look()
        if request.seat == self.seat:
            answer = self.bot.pick(request)
            self.notes.append(
                (options_of(self.machine, [self.seat], request.choice, request.options), answer)
            )
            return answer
        luck = self.open if request.choice == "bid" else self.hidden
        return luck.choice([*range(len(request.options)), *[None] * request.optional])

    def race(self, request):
        raise AssertionError("The game has no race.")

    def look(self):
        view = view_of(self.machine, [self.seat])
        if view not in self.notes[-1:]:
            self.notes.append(view)


def test_other_secrets_give_the_same_views_story_options_and_bot(write):
    program, differed = prepare(load(write("screen.rules", GAME)), trace=True), []

    def played(players, seat, seed, hidden):
        machine = Machine(program, players)
        watching = Watching(machine, seat, seed, hidden)
        machine.play(watching)
        return (watching.notes, history_of(machine, machine.steps, [seat])), machine.state.position()

    @settings(max_examples=40)
    @given(st.integers(2, 3), st.integers(0, 5), st.integers(0, 999), st.integers(1, 999))
    def check(players, seat, seed, hidden):
        (one, end), (other, other_end) = (played(players, seat % players, seed, n) for n in (0, hidden))
        assert one == other
        differed.append(end != other_end)

    check()
    assert all(differed)


LUCK = """\
game "Luck"
players 2
kind hole: left, right
each player has:
  code = 0 seen by owner
  peg for each hole = no seen by owner
  score = 0
define rival(p) = next(p)
die d6: 1 to 6
event {{player}} gets {{amount: number}}
rule gets "It is noted in secret.":
  when player gets amount: set player.code = amount
rule luck "Chance has a say.":
  when player takes a turn:
    {}
    player wins
"""


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("set next(player).code = random(1 to 6)", [1]),
        ("set player.code = sum(random(1 to 6) for h in hole)", [0]),
        ("subtract random(1 to 6) from rival(player).code", [1]),
        ("set seat(2).peg(random(every hole)) = yes", [1]),
        ("set random(players).code = 1", []),
        ("set player.code = 1\n    set player.score = random(1 to 6)", [0, 1]),
        ("let n = random(1 to 6)\n    set player.code = n", [0]),
        ("for p in [rival(player)]:\n      roll n with d6\n      set p.code = 2 * n", [1]),
        ("roll n with d6\n    announce player gets n", []),
        ("roll n with d6\n    if n > 3: set player.peg(left) = yes", [0]),
        ("repeat random(1 to 6) times: add 1 to player.code", []),
        ("let h = random(every hole)\n    set player.peg(h) = yes", [0]),
        ("let p = random(players)\n    set p.code = 1", []),
        ("roll n with d6\n    set player.code = n\n    set player.score = n mod 2", [0]),
        ("roll n with d6\n    set player.code = n\n    set player.score = n + 1", [0, 1]),
        ("roll n with d6\n    if n > 3:\n      set player.code = 1\n      add 1 to player.score", [0, 1]),
    ],
)
def test_chance_that_goes_into_secret_state_is_told_to_its_owner_alone(write, line, told):
    machine = Machine(prepare(load(write("luck.rules", LUCK.format(line))), trace=True), 2)
    machine.play(Seeded(machine, 1))

    def hears(*seats):
        return any(step.kind == "roll" for step in history_of(machine, machine.steps, seats))

    assert [seat for seat in (0, 1) if hears(seat)] == told and hears(0, 1) == (told == [0, 1])
    assert any(step.kind == "roll" for step in machine.steps)
    assert not any(step.kind == "event" for step in history_of(machine, machine.steps, [1]))


@pytest.mark.parametrize("seed", range(4))
def test_at_the_terminal_undo_gives_no_secret_away(cli, write, monkeypatch, seed):
    write("screen.rules", GAME.replace("  at bid choose n if n >", "  at bid choose n if n is 1 #"))
    answers = "\n".join(Random(seed).choices(["1", "2", "0", "a1", "b2", "undo"], k=60))

    def shown(salt):
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        ran = cli(
            "play", "screen.rules", "--seed", str(seed), "--set", f"salt={salt}", "--save", f"{salt}.json"
        )
        return ran.out.replace(f"{salt}.json", "").partition("Turn 1")[2]

    assert shown(0) == shown(1) and "Undone." in shown(2) and "Bot 2 chooses in secret" in shown(3)
