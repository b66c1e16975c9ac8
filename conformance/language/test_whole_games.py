"""What the language promises and no single example can show: chance, bots, and how laws are inherited."""

from collections import Counter

import pytest

from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load

PICKING = """
    game "Picking"
    players 2
    setting must = no
    setting lowest = 2
    the game has:
      picked = 0
    rule picking "Pick.":
      when player takes a turn:
        if must:
          player chooses n from 1 to 3 as number: set picked = n
        else:
          player may choose n from 1 to 3 as number: set picked = n
        player wins
    bot high "Picks high.":
      at number choose n if n >= lowest
    bot low "Picks low.":
      at number choose n if n is 1
    report picked
"""
COUNTING = """
    game "Counting"
    players 2
    setting step = 1 "Count by {step}."
    the game has:
      total = 0
    rule counting "Add {step}.":
      when player takes a turn:
        add step to total
        if total >= 4: player wins
    law exact "The total never passes 4.":
      always total <= 4
    law odd "Some game sees 3.":
      sometimes total is 3
    example "One turn":
      when player takes a turn
      expect total is 1
"""
GAMES = 2000
ENOUGH_FOR_SOMETIMES = 500


def shares(game, *, bot=None):
    """How often each value of the game's report comes out."""
    machine = Machine(prepare(game), 2)
    source, counts = Seeded(machine, 1, [Seat(bot)] * 2), Counter()
    for _ in range(GAMES):
        machine.play(source)
        counts[machine.reports()[0]] += 1
    return {value: count / GAMES for value, count in counts.items()}


def evenly(*values):
    return pytest.approx(dict.fromkeys(values, 1 / len(values)), abs=0.04)


def broken_laws(cli, *words, games=20):
    ran = cli("conform", *words, "--json", "--seed", 1, "--games", games)
    laws = [failure["law"] for failure in ran.json["failures"]]
    assert ran.code == bool(laws)
    return laws


@pytest.mark.parametrize(
    ("bot", "settings", "picks"),
    [
        pytest.param("random", {}, (0, 1, 2, 3), id="random counts declining as one option"),
        pytest.param("high", {}, (2, 3), id="a declared bot picks among what it accepts"),
        pytest.param("high", {"lowest": 4}, (0,), id="it declines if it accepts none"),
        pytest.param("high", {"lowest": 4, "must": True}, (1, 2, 3), id="or picks at random if it must"),
        pytest.param(None, {}, (2, 3), id="the first declared bot is the default"),
    ],
)
def test_bots_pick_evenly(write, bot, settings, picks):
    assert shares(load(write("picking.rules", PICKING), settings=settings), bot=bot) == evenly(*picks)


def test_bots_are_equally_fast(write):
    race = """
        variant "Race" of picking
        replace rule picking "Race.":
          when player takes a turn:
            race for racer in players:
              racer chooses n from 1 to 3 as number:
                set picked = racer.seat
                racer wins
    """
    write("picking.rules", PICKING)
    assert shares(load(write("race.rules", race))) == evenly(1, 2)


def test_copies_weigh_a_die(write):
    spinner = """
        variant "Spinner" of picking
        die spinner:
          | copies | steps |
          | 3      | 1     |
          |        | 2     |
        replace rule picking "Spin.":
          when setup:
            roll face with spinner
            set picked = face.steps
            nobody wins
    """
    write("picking.rules", PICKING)
    assert shares(load(write("spinner.rules", spinner))) == pytest.approx({1: 0.75, 2: 0.25}, abs=0.04)


def test_conform_uses_every_bot_and_random_too(write, cli):
    laws = "".join(
        f'    law saw_{n} "Seen.":\n      sometimes game_over and picked is {n}\n' for n in range(4)
    )
    assert broken_laws(cli, write("picking.rules", PICKING + laws), games=ENOUGH_FOR_SOMETIMES) == []


def test_a_sometimes_that_no_game_meets_fails(write, cli):
    never = write("counting.rules", COUNTING.replace("total is 3", "total is 9"))
    assert broken_laws(cli, never, games=ENOUGH_FOR_SOMETIMES) == ["odd"]


def test_always_is_checked_after_setup(write):
    game = load(write("counting.rules", COUNTING.replace("total = 0", "total = 5")))
    machine = Machine(prepare(game, laws=True), 2)
    machine.start(Seeded(machine, 1))
    assert [(breach.site.name, breach.turn) for breach in machine.breaches] == [("exact", 0)]


@pytest.mark.parametrize(("line", "turns"), [("", 2000), ("limit 30 turns", 30)])
def test_a_game_must_end_within_the_limit(write, cli, line, turns):
    machine = Machine(prepare(load(write("idle.rules", f'game "Idle"\nplayers 2\n{line}'))), 2)
    outcome = machine.play(Seeded(machine, 1))
    assert (outcome.turns, outcome.finished) == (turns, False)
    assert broken_laws(cli, "idle.rules") == ["game_ends"]


def test_a_fault_breaks_no_faults(write, cli):
    assert broken_laws(cli, write("seats.rules", PICKING.replace("player wins", "seat(3) wins"))) == [
        "no_faults"
    ]


def test_an_inherited_law_must_hold_or_be_waived_and_restore_undoes_that(write, cli):
    write("counting.rules", COUNTING)
    write("threes.rules", 'variant "Threes" of counting\nset step = 3')
    write("waived.rules", 'variant "Waived" of threes\nwaive law exact "We count by {step}."')
    write("restored.rules", 'variant "Restored" of waived\nrestore law exact')
    assert [broken_laws(cli, game) for game in ("threes", "waived", "restored")] == [["exact"], [], ["exact"]]
    assert load("waived").waivers["exact"].reason == "We count by 3."


def test_an_inherited_sometimes_or_example_that_changes_is_no_failure(write, cli):
    write("counting.rules", COUNTING)
    twos = write("twos.rules", 'variant "Twos" of counting\nset step = 2')
    assert broken_laws(cli, twos, games=ENOUGH_FOR_SOMETIMES) == []
    (run,) = run_examples(prepare(load("twos"), examples=True))
    assert run.example.inherited and not run.passed


def test_an_inherited_example_that_no_longer_makes_sense_does_not_stop_the_load(write):
    write("counting.rules", COUNTING)
    drops = 'drop rule counting\ndrop state total\ndrop law odd\nwaive law exact "No total."'
    (example,) = load(write("empty.rules", f'variant "Empty" of counting\n{drops}')).examples
    assert example.misfit == "The variant does away with `total`, which is still needed."


def test_sentences_follow_settings_and_can_be_changed(write):
    write("counting.rules", COUNTING)
    game = load(
        write("words.rules", 'variant "Words" of counting\nset step = 2\nchange law exact "By {step}."')
    )
    sentences = [game.parts.settings["step"].sentence, game.rules[0].sentence, game.laws[0].sentence]
    assert sentences == ["Count by 2.", "Add 2.", "By 2."]


def test_a_base_beside_the_file_comes_before_a_shipped_one(write):
    assert load(write("house.rules", 'variant "House" of pig')).files[0].name == "spec/examples/pig.rules"
    write("pig.rules", COUNTING)
    assert load("house.rules").files[0].name == "pig.rules"


def test_a_variant_may_have_the_name_of_its_shipped_base(write):
    assert load(write("pig.rules", 'variant "My pig" of pig')).title == "My pig"


def test_a_plus_combines_variants_and_set_settles_their_conflict(write, cli):
    write("counting.rules", COUNTING)
    for step in (2, 3):
        write(f"by{step}.rules", f'variant "By {step}" of counting\nset step = {step}')
    assert "by2.rules and by3.rules both change setting `step`" in cli("check", "by2+by3").err
    assert load("by2+by3", settings={"step": 4}).parts.settings["step"].value == 4


def test_waiving_conflicts_with_restoring(write, cli):
    write("counting.rules", COUNTING + '    waive law exact "Rough."')
    write("strict.rules", 'variant "Strict" of counting\nrestore law exact')
    write("loose.rules", 'variant "Loose" of counting\nwaive law exact "Rougher."')
    assert "both change the waiver of `exact`" in cli("check", "strict+loose").err


def test_a_choice_can_have_a_label(write):
    looks = "    looks:\n      | of | label |\n      | number | Pick a number |"
    assert load(write("picking.rules", PICKING + looks)).parts.look("number").label == "Pick a number"
