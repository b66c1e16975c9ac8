"""A try in a race is called right or wrong, with its reason."""

import re

import pytest

from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load
from rulekit.view.narrator import history_of

BELL = """
game "Bell"
players 2
cards tiles:
  | copies | spots |
  | 6      | 1     |
  | 6      | 5     |
pile deck of tiles
pile middle {sight}
each player has:
  marks = 9
event {{player}} rings
rule mix "Shuffle.":
  when setup:
    shuffle deck
rule turn_up "Turn a tile, and race to ring.":
  when player takes a turn:
    draw from deck onto middle
    race for racer in players:
      racer may as ring:
        announce racer rings
rule judge "Ring for a five.":
{judge}
rule over "The marks decide.":
  when player ends a turn if size(deck) is 0:
    leaders({score} for p in players) wins
"""
REASONS = {
    "right": re.compile(r"the card shows (?!no)\w+( and \w+)?, and the card shows no \w+"),
    "wrong": re.compile(
        r'(Player \d.s search card says "seeks (\w+) and (\w+)", but the card shows no \2 or \3(; )?)?'
        r'(Player \d.s search card says "not (\w+)", but the card shows \6)?(?<=\w)'
    ),
}
FIVE = "top(middle).spots is 5"
GAIN = f"  when player rings:\n    if {FIVE}:\n      add 1 to player.marks"
SHED = f"  when player rings:\n    if not {FIVE}:\n      add 1 to player.marks"
GUARDS = f"""  when player rings if {FIVE}:
    add 1 to player.marks
  when player rings if not {FIVE}:
    player sits out"""


def calls_in(game, players=2):
    machine = Machine(prepare(game, trace=True), players)
    machine.play(Seeded(machine, 1, [Seat("random")] * players))
    told = history_of(machine, machine.steps, machine.seats)
    return machine, [line for line in told if line.form in ("right", "wrong")]


def bell(tmp_path, judge, score="p.marks", sight="face up"):
    (path := tmp_path / "bell.rules").write_text(BELL.format(judge=judge, score=score, sight=sight))
    return load(str(path))


@pytest.mark.parametrize(
    ("judge", "score"),
    [(GAIN, "p.marks"), (SHED, "-p.marks"), (GUARDS, "p.marks")],
    ids=["gain", "shed", "guards"],
)
def test_right_is_what_leads_to_winning(tmp_path, judge, score):
    machine, calls = calls_in(bell(tmp_path, judge, score))
    assert len(calls) == sum(step.kind == "event" for step in machine.steps)
    assert {(call.form, call.said["why"]) for call in calls} == {
        ("right", "the spots of the top card of the middle (5) are 5"),
        ("wrong", "the spots of the top card of the middle (1) are not 5"),
    }


def test_no_call_tells_of_a_hidden_card(tmp_path):
    assert calls_in(bell(tmp_path, GAIN, sight="face down"))[1] == []


@pytest.mark.parametrize("game", ["marienkaefer", "marienkaefer-second"])
def test_each_call_agrees_with_what_follows(game):
    machine, calls = calls_in(load(game), 4)
    events = [step.event for step in machine.steps if step.kind == "event"]
    outcomes = ["right" if "claims" in event else "wrong" for event in events if "slaps" not in event]
    assert [call.form for call in calls] == outcomes and {*outcomes} == {"right", "wrong"}
    assert all(REASONS[call.form].fullmatch(call.said["why"]) for call in calls)
