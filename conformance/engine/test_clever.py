"""The clever bot plays well, alike on both back ends, and on nothing that its player cannot know."""

import io
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pytest
from attrs import evolve

from conformance.benchmark import clever as benchmark
from conformance.engine.stepping import answered, answers_to
from conformance.random_games import random_game
from rulekit import Seat, load, simulate
from rulekit.base.errors import RuleFault
from rulekit.core.state import Seen
from rulekit.engine.bots.clever.bot import Clever
from rulekit.engine.bots.clever.runner import SearchProgram
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.card_visibility import BOTH
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.moment import beginning, resume
from rulekit.engine.sources import Pick, Race, Unanswered
from rulekit.view.build import view_of
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of

FOLDER = Path(__file__).parent / "clever"
RANDOM, WEAK, CLEVER = Seat("random"), Seat("clever-weak"), Seat("clever")


@cache
def game_called(name):
    return load(FOLDER / f"{name}.rules" if (FOLDER / f"{name}.rules").exists() else name)


def wins(game, seats, games):
    return [share.value for share in simulate(game, seats=seats, games=games, jobs=1).wins]


class OnlyShuffles(Unanswered):
    decides_cards = False

    def __init__(self, luck):
        self.shuffle = luck.shuffle


def choices_of(machine, luck, most):
    """Each moment of a random game at which somebody has a choice, with that seat."""
    moment, waiting = resume(machine, beginning(machine), OnlyShuffles(luck))
    while waiting and (most := most - 1):
        request = waiting.request
        answers = answers_to(request)
        if isinstance(request, Pick | Race) and len(answers) > 1:
            yield moment, request.seat if isinstance(request, Pick) else luck.choice([*request.options])
        moment, waiting = resume(machine, answered(moment, luck.choice(answers)), OnlyShuffles(luck))


def as_seen(machine, moment, seat):
    """All that the seat has been told, sees, remembers and is offered. The machine is left there."""
    _, waiting = resume(machine, moment)
    request = waiting and waiting.request
    if isinstance(request, Pick) and request.seat == seat:
        options = request.options
    elif isinstance(request, Race) and seat in request.options:
        options = request.options[seat]
    else:
        return None
    state = machine.state
    story = [told.text for told in history_of(machine, machine.steps, [seat])]
    flags = state.arrays.get("known", ())[seat :: machine.players]
    known = [(card, state.where[card]) for card, flag in enumerate(flags) if flag]
    offered = options_of(machine, [seat], request.choice, options)
    labels = {option.index: at for at, option in enumerate(offered)}
    # The view sorts a hand, but its owner knows in which order the cards came.
    lying = [[card for card in pile if machine.sight.sides(card, seat) == BOTH] for pile in state.piles]
    return (story, view_of(machine, [seat]), known, lying, [evolve(o, index=0) for o in offered]), labels


def with_something_changed(machine, moment, seat, luck):
    """Two cards swapped, a die turned, a secret or an answer changed. It may well be one that shows."""
    state, parts, answers = machine.state, machine.game.parts, [*moment.answers]
    state.restore(moment.position)
    secrets = [name for name, array in machine.program.arrays.items() if array.seen is Seen.BY_OWNER]
    what = luck.choice(["cards"] * bool(parts.cards) * 2 + ["die"] * bool(parts.faces) + secrets + ["answer"])
    if what == "cards":
        one, other = luck.sample(range(len(parts.cards)), 2)
        state.swap(one, other)
    elif what == "die":
        state.arrays["faces"][luck.randrange(len(parts.cards))] = luck.randrange(len(parts.faces))
    elif what != "answer":
        state.arrays[what][luck.randrange(machine.players)] = luck.randrange(1, 4)
    elif answers and isinstance(answer := answers[at := luck.randrange(len(answers))], int | None):
        answers[at] = luck.choice([0, 1, 2])
    elif answers and isinstance(answer[0], tuple):
        order = [*answer[0]]
        order.insert(luck.randrange(len(order)), order.pop(luck.randrange(len(order))))
        answers[at] = tuple(order), answer[1]
    return evolve(moment, position=state.position(), answers=tuple(answers))


@pytest.mark.parametrize(
    "name", ["guess-the-card", "under-the-cup", "fists", "tricks", "crazy-eights", "marienkaefer"]
)
def test_its_choice_does_not_change_when_only_hidden_things_do(name):
    game, luck, compared, chosen = game_called(name), Random(1), 0, set()
    machine = Machine(prepare(game, trace=True), game.players[0])
    # With so few playouts, the least difference in what it goes by would show.
    clever = Clever(machine, 12)
    for _ in range(40):
        for moment, seat in [*choices_of(machine, luck, 14)]:
            seen, labels = as_seen(machine, moment, seat)
            choice = labels.get(clever.choose(seat, seed := luck.randrange(1000)))
            changed = moment
            for _ in range(8):
                trial = with_something_changed(machine, changed, seat, luck)
                try:
                    found = as_seen(machine, trial, seat)
                except (IndexError, TypeError, ValueError):  # The answers no longer fit the questions.
                    continue
                if found and found[0] == seen and trial != moment:
                    assert found[1].get(clever.choose(seat, seed)) == choice
                    changed, compared = trial, compared + 1
            chosen.add(choice)
        if compared > 60:
            break
    assert compared > 50 and len(chosen) > 1


def test_it_cannot_read_a_card_that_the_rule_under_way_holds_but_uses_one_that_it_is_shown():
    assert wins(game_called("guess-the-card"), [WEAK], 200)[0] == pytest.approx(0.25, abs=0.09)
    assert wins(load(FOLDER / "guess-the-card.rules", settings={"peeks": 1}), [WEAK], 30) == [1]


def test_it_cannot_read_a_hidden_card_that_state_holds(write):
    rules = """kind suit: clubs, diamonds, hearts, spades
cards pack: every suit
pile deck of pack face down
the game has:
  prize: card
rule guess "Name the top card.":
  when setup:
    shuffle deck
    set game.prize = top(deck)
  when player takes a turn:
    player chooses named from every suit as guess:
      if game.prize.suit is named:
        player wins
    nobody wins
"""
    assert wins(small_game(write, rules), [WEAK, RANDOM], 100)[0] == pytest.approx(0.25, abs=0.13)


CODES = """each player has:
  code = 0 seen by owner
rule guess "Name a code.":
  when player takes a turn:
    for p in [next(player), player]:
      set p.code = random(1 to 6) + 10 * sum(random(1 to 6) for n in 1 to 6 if p is player)
    {}
    player chooses n from 1 to 6 as guess:
      if n is {}.code mod 10: player wins
    next(player) wins
"""


@pytest.mark.parametrize(
    ("look", "whose", "chance"),
    [
        ("nothing", "next(player)", pytest.approx(1 / 6, abs=0.17)),
        ("nothing", "player", 1),
        ("player sees next(player).code", "next(player)", 1),
    ],
)
def test_of_secret_chance_it_knows_only_its_own_and_what_it_is_shown(write, look, whose, chance):
    game = small_game(write, CODES.format(look, whose))
    found = simulate(
        game, seats=[WEAK, RANDOM], games=30, jobs=1, engine="wasm" if look == "nothing" else "python"
    )
    assert found.wins[0].value == chance


def test_it_remembers_a_top_card_that_it_was_shown_in_an_earlier_turn(write):
    rules = """kind suit: clubs, diamonds, hearts, spades
cards pack: every suit
pile deck of pack face down
rule peek "See the top card, and later name it.":
  when setup:
    shuffle deck
    everybody sees top(deck)
  when player takes a turn:
    player chooses named from every suit as guess:
      if top(deck).suit is named:
        player wins
    nobody wins
"""
    assert wins(small_game(write, rules), [WEAK, RANDOM], 20) == [1, 0]


@pytest.mark.parametrize("name", ["under-the-cup", "fists", "tricks", "marienkaefer", "five-dice", "kalah"])
def test_both_back_ends_choose_alike_and_find_guesses_that_fit(name):
    game, luck = game_called(name), Random(2)
    machine = Machine(prepare(game), game.players[0])
    fast, slow = Clever(machine, 10), Clever(machine, 10, "python")
    for number, (moment, seat) in enumerate([*choices_of(machine, luck, 14)]):
        resume(machine, moment)
        assert fast.choose(seat, number) == slow.choose(seat, number)
        assert fast._runner.search(10) == slow._runner.search(10) >= 0
    assert type(fast._runner) is not type(slow._runner)


def test_it_beats_random_play():
    assert wins(game_called("four-in-a-row"), [RANDOM, CLEVER], 10) == [0, 1]


@pytest.mark.slow
def test_it_wins_98_of_100_against_random_and_holds_its_own_against_openspiel():
    assert benchmark.wins_against_random(100) >= 98
    pytest.importorskip("pyspiel", reason="OpenSpiel is not installed: it is the `benchmark` extra")
    tally = benchmark.against_openspiel(200)
    assert tally["won"] + tally["drawn"] / 2 >= 90


def test_it_plays_a_small_game_of_skill_perfectly_on_both_back_ends(write):
    rules = """the game has:
  left = 10
rule take "Take up to three. Whoever takes the last wins.":
  when player takes a turn:
    player chooses n from 1 to min(3, game.left) as amount:
      set game.left = game.left - n
    if game.left is 0:
      player wins
"""
    for engine in ("wasm", "python"):
        found = simulate(small_game(write, rules), seats=CLEVER, games=2, engine=engine)
        assert found.wins[0].value == 1 and found.lengths == {5: 2}


def small_game(write, rules, players=2):
    return load(write("small.rules", f'game "Small"\nplayers {players}\n{rules}'))


def test_it_would_rather_win_alone_than_share_and_share_than_have_nobody_win(write):
    for best in (1, 2, 3):
        rule = f"""rule end "Choose how it ends.":
  when player takes a turn:
    player chooses n from {best} to 4 as ending:
      set game.way = n
      if n is 1:
        player wins
      if n is 2:
        [player, next(player)] wins
      if n is 3:
        nobody wins
      next(player) wins
report way = game.way
"""
        game = small_game(write, "the game has:\n  way = 0\n" + rule, 3)
        assert simulate(game, players=3, seats=WEAK, games=5).reports["way"].value == best


TOGETHER = """the game has:
  right = 0
rule code "All win if each names their turn's number.":
  when player takes a turn:
    player chooses n from 1 to 3 as number:
      if n is turn_number:
        add 1 to game.right
    if game.right is 3:
      players wins
    if turn_number is 3:
      nobody wins
"""


def test_it_plays_together_and_errs_as_its_seat_says(write):
    game = small_game(write, TOGETHER)
    assert wins(game, [CLEVER] * 2, 10) == [1, 1]
    assert wins(game, [CLEVER, Seat("clever", errors=1)], 10) == [0, 0]


def test_a_declared_bot_of_its_name_hides_it(write):
    game = small_game(write, TOGETHER + 'bot clever "Is not.":\n  at number choose n if n is 2\n')
    assert wins(game, [CLEVER] * 2, 10) == [0, 0]
    assert wins(game, [Seat("clever-strong")] * 2, 2) == [1, 1]


def test_it_chooses_several(write):
    rule = """rule pick "Name the three.":
  when player takes a turn:
    player chooses 1 to 4 picks from 1 to 5 as numbers:
      if picks is [1, 3, 4]:
        player wins
    next(player) wins
"""
    assert wins(small_game(write, rule), [CLEVER, RANDOM], 10) == [1, 0]


def test_in_a_race_it_picks_well_but_is_only_as_fast_as_its_seat(write):
    rule = """rule grab "The first to take the three wins.":
  when player takes a turn:
    race for p in players:
      p chooses n from 1 to 3 as prize:
        if n is 3:
          p wins
        next(p) wins
"""
    game = small_game(write, rule)
    assert wins(game, [WEAK, WEAK], 300)[0] == pytest.approx(1 / 2, abs=0.09)
    assert wins(game, [Seat("clever-weak", speed=3), WEAK], 300)[0] == pytest.approx(3 / 4, abs=0.08)


def test_it_answers_in_a_game_that_never_ends_or_that_faults(write):
    for body in ("nothing", "let x = 1 / (n - n)"):
        rule = f"""rule idle "Idle.":
  when player takes a turn:
    player chooses n from 1 to 2 as number:
      {body}
"""
        machine = Machine(prepare(small_game(write, rule)), 2)
        clever = Clever(machine, 20)
        resume(machine, beginning(machine))
        assert clever.choose(0, 1) in (0, 1)


def test_a_seed_fixes_its_play_on_any_host():
    game, stories = game_called("crazy-eights"), []
    for is_resumed in (False, True):
        machine = Machine(prepare(game, trace=True), 2)
        source = Seeded(machine, 5, [WEAK, RANDOM])
        resume(machine, beginning(machine), source) if is_resumed else machine.play(source)
        stories.append([told.text for told in history_of(machine, machine.steps)])
    assert machine.over and stories[0] == stories[1]


def test_a_person_plays_it_and_asks_it_for_a_hint(cli, write, monkeypatch):
    small_game(write, TOGETHER)
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n1\nhint\n3\n"))
    ran = cli("play", "small.rules", "--bot", "clever")
    assert [line[-2] for line in ran.out.splitlines() if line.startswith("Hint")] == ["1", "3"]
    assert "Player 1 and Bot 2 win" in ran.out


@pytest.mark.parametrize(
    "seed", [4, 5, 10, *(pytest.param(n, marks=pytest.mark.slow) for n in range(11, 100))]
)
def test_both_back_ends_choose_alike_in_random_games(write, seed):
    game = evolve(load(write("random.rules", random_game(seed))), turn_limit=8)
    machine = Machine(prepare(game), game.players[-1])
    fast, slow, choices = Clever(machine, 6), Clever(machine, 6, "python"), []
    with suppress(RuleFault):
        choices += choices_of(machine, Random(seed), 25)
    for moment, seat in choices:
        resume(machine, moment)
        assert fast.choose(seat, seed) == slow.choose(seat, seed)


@pytest.mark.parametrize(
    "name",
    [
        "tricks",
        *(
            pytest.param(name, marks=pytest.mark.ci)
            for name in ("go-fish", "five-dice", "hex", "marienkaefer")
        ),
    ],
)
def test_it_searches_alike_with_shortcuts(name):
    game = game_called(name)
    machine = Machine(prepare(game), game.players[0])
    plain, quick = Clever(machine, 30), Clever(machine, 30)
    quick._program = SearchProgram(plain._program.survey)
    quick._program.turns_played = 10**9
    for number, (moment, seat) in enumerate([*choices_of(machine, Random(2), 20)]):
        resume(machine, moment)
        assert plain.choose(seat, number) == quick.choose(seat, number)
        assert plain._runner._instance.scratch("seed") == quick._runner._quick.scratch("seed")
    assert quick._program.shortcuts_serve


def test_a_playout_that_faults_with_shortcuts_is_searched_again_without(write):
    rules = """
rule risk "Name a number to divide by.":
  when player takes a turn:
    player chooses n from 0 to 3 as number:
      if turn_number > 4 and 6 / n is 2: player wins
"""
    game = small_game(write, rules)
    machine = Machine(prepare(game), 2)
    plain, quick = Clever(machine, 30), Clever(machine, 30)
    quick._program = SearchProgram(plain._program.survey)
    quick._program.turns_played = 10**9
    ((moment, seat),) = choices_of(machine, Random(2), 2)
    resume(machine, moment)
    assert plain.choose(seat, 1) == quick.choose(seat, 1)
    assert plain._runner._instance.scratch("seed") == quick._runner._instance.scratch("seed")
    assert not quick._program.shortcuts_serve
