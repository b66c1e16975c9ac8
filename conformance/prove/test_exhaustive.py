"""Pausing plays the same game as a machine, and a visit to every position claims only what it saw."""

from contextlib import suppress
from random import Random
from textwrap import dedent

import pytest

from conformance.random_games import random_game
from rulekit import RuleFault, load
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.engine.machine import Machine, prepare
from rulekit.explore.questions import Boundary
from rulekit.explore.size import TooLarge
from rulekit.explore.stepper import Stepper
from rulekit.explore.walk import Walk
from rulekit.model.types import CARD
from rulekit.prove.exhaustive import visit_all, witness_of


def batches(quick, slow, size):
    marks = {True: (), False: pytest.mark.slow}
    return [pytest.param(range(n, n + size), marks=marks[n < quick], id=str(n)) for n in range(0, slow, size)]


def table_of(state, program, names):
    """Up to which copy is which, and the order of unseen cards."""
    faces = [card.face for card in program.game.parts.cards]

    def shown(value):
        if isinstance(value, list):
            return [*map(shown, value)]
        return value if value is None else "unseen" if state.unseen[value] else faces[value]

    arrays = (program.arrays[name] for name in names if name not in ("moves", "trail"))
    return {
        array.name: shown(state.arrays[array.name])
        if array.type.innermost == CARD
        else state.arrays[array.name]
        for array in arrays
        if array.holder != CARD and array.name != "open_shuffles"
    }


@pytest.mark.parametrize("seeds", batches(10, 1000, 10))
def test_pausing_plays_the_same_game_as_a_machine(write, seeds):
    for seed in seeds:
        game, random = load(write(f"random-{seed}.rules", random_game(seed))), Random(seed)
        program, players = lower(game, Mode(explores=True, laws=True)), game.players[0]
        walk, places = Walk(Stepper(program, players)), []
        walk.take(0)
        while walk.count and not (len(places) > 60 and walk.pause.question is Boundary.TURN):
            places.append(random.randrange(walk.count))
            walk.take(places[-1])
        witness, machine, faulted = witness_of(walk, places), Machine(prepare(game), players), True
        with suppress(RuleFault):
            machine.start(witness.source())
            machine.play_turns(witness.turns)
            machine.over and machine.reports()
            faulted = False
        assert faulted == bool(walk.fault), seed
        if not faulted:
            pause = walk.pause
            assert machine.over == (pause.question is Boundary.END), seed
            live = [
                name
                for name in pause.live
                if name in machine.program.arrays and name not in ("hits", "broken")
            ]
            assert table_of(walk.state, program, live) == table_of(machine.state, program, live), seed


@pytest.fixture
def visit(write):
    def visit_game(text, **budget):
        head = 'game "Small"\nplayers 1\ndie d6: 1 to 6\nthe game has:\n  n = 0\n'
        return visit_all(load(write("small.rules", head + dedent(text))), 1, **budget)

    return visit_game


def test_a_position_that_can_never_end_breaks_game_ends(visit):
    found = visit("""
        rule go "Two sixes running are a trap.":
          when player takes a turn if n < 2:
            roll pips with d6
            set n = n + 1 if pips is 6 else 0
            if pips is 1: player wins
    """)
    assert found.holds == {"no_faults"}
    assert found.broken["game_ends"].answers == (5, 5)


def test_work_adds_up_over_the_goes_of_a_turn(visit):
    rules = """
        rule toil "Each go takes 20,000,000 units.":
          when player takes a turn:
            roll pips with d6
            if size(1 to 2000000) > 0: add 1 to n
            if n < GOES: go again
            else: player wins
    """.replace("d6", "one")
    assert "no_faults" in visit("die one: 1\n" + dedent(rules).replace("GOES", "2")).holds
    assert "limit on work" in visit("die one: 1\n" + dedent(rules).replace("GOES", "3")).unknown["no_faults"]


@pytest.mark.parametrize(("items", "holds"), [(2, True), (200, False)])
def test_a_turn_without_a_bound_may_use_up_the_work_of_rules_or_laws(visit, items, holds):
    found = visit(f"""
        rule go "Roll until it is no six.":
          when player takes a turn:
            roll pips with d6
            if pips is 6: go again
            else: player wins
        law busy "It takes work.":
          when player takes a turn:
            expect all(k > n for k in 1 to {items})
    """)
    assert found.holds == {"game_ends", *["busy"] * holds}
    assert not found.broken


def test_a_law_that_reads_a_large_shuffled_deck_is_not_proved(visit):
    found = visit("""
        kind rank: 1 to 12
        cards pack: every rank
        pile deck of pack
        rule deal "Shuffle, and win.":
          when setup: shuffle deck
          when player takes a turn: player wins
        law lucky "Not these two.":
          always not (top(deck).rank is 3 and bottom(deck).rank is 7)
    """)
    assert found.holds == {"no_faults", "game_ends"}
    assert "shuffled cards" in found.unknown["lucky"]


def test_the_faults_of_reports_and_bots_count(visit):
    rules = 'rule go "Roll.":\n  when player takes a turn:\n    roll pips with d6\n    set n = pips - 3\n'
    rules += "    player may as rest: nothing\n    player wins\n"
    assert "no_faults" in visit(rules).holds
    assert "no_faults" in visit(rules + 'report part = 6 / n "A part."').broken
    assert (
        "bot rash"
        in visit(rules + 'bot rash "Divides.":\n  at rest accept if 6 / n > 1').unknown["no_faults"]
    )


def test_the_turn_number_is_kept_only_where_it_is_read(visit):
    rules = 'rule go "A six wins.":\n  when player takes a turn if random(1 to 6) is 6: player wins\n'
    assert visit(rules).positions == 3
    with pytest.raises(TooLarge):
        visit(rules + 'law soon "It is soon over.":\n  always turn_number < 100000', positions=2000)
