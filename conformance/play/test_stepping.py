"""`rulekit.start`, and Python functions as bots."""

import copy
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import asdict

import rulekit
from rulekit import InputError, RuleFault, Seat, load, start
from rulekit.play.stepping import machine_of

SLAP = """
game "Bell"
players 3
rule ring "The first to ring wins.":
  when player takes a turn:
    race for racer in players:
      racer may as ring: racer wins
"""


def played_on(match, seed, most=60):
    """All that the seats get, in order."""
    luck, seen = random.Random(seed), []
    while not match.over and len(seen) < most:
        seen.append((match.to_act, match.options, match.view(match.to_act)))
        match.choose(luck.choice(match.options))
    return seen, match.winners


def test_four_discs_in_a_column_win():
    match = start(load("four-in-a-row"))
    assert (match.to_act, match.over, match.winners) == (1, False, ())
    assert [option.label for option in match.options] == [f"{column}1" for column in "abcdefg"]
    for label in ("a1", "b1", "a2", "b2", "a3", "b3", "a4"):
        match.choose(label)
    assert (match.to_act, match.options, match.over, match.finished, match.winners) == (
        None,
        [],
        True,
        True,
        (1,),
    )
    assert [match.view(2).spaces[space]["disc"] for space in (1, 2, 3)] == [1, 2, None]
    with pytest.raises(InputError, match="is over"):
        match.choose("c1")


@pytest.mark.parametrize("wrong", ["a2", 0, None, [], rulekit.SeatOption("h1", 8)])
def test_a_wrong_option_is_an_error_and_the_match_goes_on(wrong):
    match = start(load("four-in-a-row"))
    with pytest.raises(InputError, match=r"Player 1 cannot choose .* The options are 'a1', 'b1'"):
        match.choose(wrong)
    match.choose("a1")
    assert match.to_act == 2


@pytest.mark.parametrize("name", ["switch", "five-dice", "marienkaefer"])
def test_a_seed_a_copy_and_a_pickle_all_go_on_alike_and_apart(name):
    match, again = start(game := load(name), 3, seed=4), start(game, 3, seed=4)
    assert played_on(match, 1, 7) == played_on(again, 1, 7) != played_on(start(game, 3, seed=5), 1, 7)
    twins = match.copy(), copy.deepcopy(match), pickle.loads(pickle.dumps(match))
    played_on(match.copy(), 3, 20)
    expected = played_on(again, 2, 20)
    assert all(played_on(twin, 2, 20) == expected for twin in (*twins, match))
    assert json.dumps([asdict(view) for _, _, view in expected[0]])


def test_a_view_holds_a_seats_own_cards_and_nothing_of_the_others():
    match = start(load("go-fish"), 3)
    view, state = match.view(1), machine_of(match).state
    assert {card["rank"] for card in view.mine["hand"]} == {option.value for option in match.options}
    assert view.players[2]["hand"] == [None] * 5 and set(view.shared["pond"]) == {None}
    assert (match.view(2).choice, view.choice) == (None, "which_rank")
    piles = {(pile.name, pile.owner): state.piles[at] for at, pile in enumerate(match.game.parts.piles)}
    before = match.view(2)
    state.swap(piles["hand", 1][0], piles["pond", 0][0])
    assert match.view(1) == view and match.view(2) != before
    with pytest.raises(InputError, match="from 1 to 3, not 0"):
        match.view(0)


def test_a_race_asks_each_racer_once_in_an_order_that_the_seed_gives(write):
    game = load(write("bell.rules", SLAP))

    def asked(seed):
        match, seats = start(game, seed=seed), []
        for answer in ("no", "no", "yes"):
            seats.append(match.to_act)
            match = match.copy()
            match.choose(answer)
        assert match.winners == (seats[-1],)
        return tuple(seats)

    orders = {asked(seed) for seed in range(30)}
    assert len(orders) == 6 and {frozenset(order) for order in orders} == {frozenset({1, 2, 3})}


def test_a_game_with_no_choice_is_over_at_once_and_the_turn_limit_ends_a_match(write):
    assert start(load("chutes-and-ladders")).finished
    match = start(load(write("bell.rules", SLAP + "limit 2 turns\n")))
    while not match.over:
        match.choose("no")
    assert (match.finished, match.winners, match.view(1).turn) == (False, (), 2)


def test_a_fault_is_raised_and_is_never_taken_for_an_end(write):
    match = start(load(write("bad.rules", SLAP.replace("racer wins", "item(players, 9) wins"))))
    with pytest.raises(RuleFault):
        match.choose("yes")
    with pytest.raises(RuleFault):
        assert match.over


def hold_at_20(view, options):
    return "yes" if view.mine["turn_total"] >= 20 else "no"


def test_a_function_plays_as_the_declared_bot_that_does_the_same(write):
    game = load(
        write(
            "mine.rules",
            'variant "Mine" of pig\nbot twenty "At 20.":\n  at hold accept if player.turn_total >= 20\n',
        )
    )
    own, declared = (rulekit.simulate(game, games=10, seats=Seat(bot)) for bot in (hold_at_20, "twenty"))
    assert (own.lengths, own.wins) == (declared.lengths, declared.wins)
    ranked = rulekit.tournament(game, bots=[Seat(hold_at_20), "timid"], games=5)
    assert [entrant.name for entrant in ranked.standings] == ["hold_at_20", "timid"]
    with ThreadPoolExecutor(1) as executor, pytest.raises(InputError, match="`<lambda>` cannot be sent"):
        rulekit.simulate(game, seats=Seat(lambda view, options: options[0]), executor=executor)


def test_a_function_is_told_each_game_from_its_start_and_races_too(write):
    views = []

    def first(view, options):
        views.append(view)
        return options[0]

    found = rulekit.simulate(
        load(write("bell.rules", SLAP)), games=12, seats=[Seat(first), Seat(first), Seat()]
    )
    assert {view.seat for view in views} == {1, 2} and len(views) == round(12 * (1 - found.wins[2].value))
    views.clear()
    rulekit.simulate(load("go-fish"), games=3, seats=[Seat(first), Seat("random")])
    assert sum("shuffle" in view.story[0] for view in views if view.story) == 3


def test_a_function_that_gives_no_option_or_sits_where_it_cannot_is_named():
    with pytest.raises(InputError, match="At `hold`, the bot `<lambda>` gave 7, which is not an option"):
        rulekit.simulate(load("pig"), seats=Seat(lambda view, options: 7))
    with pytest.raises(InputError, match="function can be a bot only in"):
        rulekit.odds(load("pig"), seats=Seat(hold_at_20))
