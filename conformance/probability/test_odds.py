"""Exact odds agree with published figures and with sums done by hand."""

from fractions import Fraction
from textwrap import dedent

import pytest

from conformance.benchmark.odds import CHUTES_TURNS, FOUR_IN_A_ROW, QUESTIONS, positions_by_turn
from rulekit import InputError, RuleFault, Seat, load, odds
from rulekit.explore import chain, float_solver
from rulekit.explore.size import TooLarge
from rulekit.probability import best_play
from rulekit.probability.odds import odds_with_bots
from rulekit.rulebook.how_it_plays import how_it_plays


@pytest.fixture
def game(write):
    def small_game(players, *parts):
        head = f'game "Small"\nplayers {players}\ndie d6: 1 to 6\nthe game has:\n  n = 0\n'
        return load(write("small.rules", head + "\n".join(map(dedent, parts))))

    return small_game


def turn(body):
    return 'rule go "A turn.":\n  when player takes a turn:\n    ' + dedent(body).strip().replace(
        "\n", "\n    "
    )


def test_chutes_and_ladders_takes_the_published_number_of_turns(cli):
    found = cli("odds", "chutes-and-ladders", "--players", 1, "--json").json
    assert Fraction(found["fractions"]["turns"]) == CHUTES_TURNS
    assert (found["turns"], found["wins"], found["error"]) == (float(CHUTES_TURNS), [1], 0)
    assert (found["nobody_wins"], found["never_ends"], found["positions"]) == (0, 0, 82)


def test_four_in_a_row_has_the_published_numbers_of_positions():
    assert positions_by_turn("four-in-a-row", 2, 6) == FOUR_IN_A_ROW[:7]


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_published_answers(name):
    work_out, expected = QUESTIONS[name]
    assert work_out() == expected


CRAPS = turn("""
    roll a with d6
    roll b with d6
    add 1 to throws
    if a + b is n or (n is 0 and a + b in [7, 11]): player wins
    if a + b is 7 or (n is 0 and a + b in [2, 3, 12]): nobody wins
    if n is 0: set n = a + b
    go again
""")
# A six traps the game for ever, and a one wins.
TRAP = turn("""
    if n is 0:
      roll pips with d6
      if pips is 6: set n = 1
      if pips is 1: player wins
      subtract pips from throws
""")
THROWS = 'the game has:\n  throws = 0\nreport throws "Throws."'


def test_craps_with_a_count_of_its_throws(game):
    found = odds(game(1, THROWS, CRAPS)).fractions
    assert (found["wins"], found["reports"]) == ((Fraction(244, 495),), {"throws": Fraction(557, 165)})
    assert (found["nobody_wins"], found["turns"]) == (Fraction(251, 495), 1)


def test_means_are_of_the_games_that_end(game):
    found = odds(game(1, THROWS, TRAP)).fractions
    assert (found["never_ends"], found["turns"], found["reports"]) == (Fraction(1, 2), 3, {"throws": -7})


def test_counts_of_players_are_reported_by_seat_and_in_all(game):
    tries = 'each player has:\n  tries = 0\nreport second = seat(2).tries "Its."'
    total = 'report both = sum(p.tries for p in players) "All."'
    found = odds(game(2, tries, total, turn("add 1 to player.tries\nif random(1 to 2) is 1: player wins")))
    assert found.fractions["reports"] == {"second": Fraction(2, 3), "both": 2}


def test_a_game_that_never_ends_has_no_means(game, cli):
    found = odds(game(2, 'report n "N."', turn("nothing")))
    assert (found.wins, found.never_ends, found.turns, found.reports) == ((0, 0), 1, None, {})
    assert "It never ends  100%" in cli("odds", "small.rules").out


def test_a_counter_that_passes_the_limit_on_numbers_is_a_fault(game):
    with pytest.raises(RuleFault, match="past the limit"):
        odds(game(1, turn("add 400000000000000000 to n\nif random([yes, no]): player wins")))


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"_LARGEST_PART_SWEPT": 0, "_LARGEST_PART_FACTORED": 0},
        {"_MOST_SWEEPS": 1, "_ROUNDS_BEFORE_FACTORING": 0},
    ],
    ids=["sweeps", "BiCGSTAB", "factors"],
)
def test_decimals_lie_within_their_error(game, monkeypatch, way):
    for name, value in way.items():
        monkeypatch.setattr(float_solver, name, value)
    for played in game(1, THROWS, CRAPS), game(2, THROWS, TRAP), load("pig", settings={"goal": 25}):
        exact = odds(played)
        with monkeypatch.context() as patch:
            patch.setattr(chain, "_LARGEST_PART_IN_FRACTIONS", 0)
            found = odds_with_bots(played, exact.seats, 10**7)
        assert found.fractions is None and 0 < found.error < 1e-9
        fractions = exact.fractions
        pairs = [
            *zip(found.wins, fractions["wins"], strict=True),
            *((getattr(found, name), fractions[name]) for name in ("turns", "never_ends", "nobody_wins")),
            *((found.reports[name], mean) for name, mean in fractions["reports"].items()),
        ]
        assert all(abs(Fraction(decimal) - fraction) <= found.error for decimal, fraction in pairs)


def test_speeds_and_errors_count(game):
    racing = game(
        2, turn("race for p in players:\n  p may as grab: p wins"), 'bot keen "Grabs.":\n  at grab accept'
    )
    assert odds(racing, seats=[Seat(speed=2), Seat()]).fractions["wins"] == (Fraction(2, 3), Fraction(1, 3))
    assert odds(racing, seats=[Seat(errors=0.1), Seat()]).fractions["wins"][0] == Fraction(9, 20)


CARDS = """
    cards pack:
      | copies | back pips |
      | 2      | 1         |
      | 1      | 2         |
    pile deck of pack {sight}
    pile aside face down
    pile table face up
    rule deal "Shuffle.":
      when setup: shuffle deck
"""
GUESS = """
    player chooses guess from 1 to 2 as guessing:
      if guess is top({pile}).pips: player wins
    nobody wins
"""


@pytest.mark.parametrize(
    ("sight", "chance"), [("face down", Fraction(2, 3)), ("face up", 1), ("showing back", 1)]
)
def test_best_play_knows_just_the_cards_that_show(game, sight, chance):
    guessing = game(1, CARDS.format(sight=sight), turn(GUESS.format(pile="deck")))
    assert odds(guessing, best=True).fractions["score"] == chance


def test_a_bot_reads_a_shuffled_card_as_it_turns_out(game):
    bot = 'bot reader "Reads.":\n  at guessing choose guess if guess is top(deck).pips'
    assert odds(game(1, CARDS.format(sight="showing back"), turn(GUESS.format(pile="deck")), bot)).wins == (
        1,
    )


HIDDEN_DIE = "dice cubes: 1 times d6\npile cup of cubes face down"


@pytest.mark.parametrize(
    ("players", "parts", "reason"),
    [
        (3, [turn("player wins")], "3 players do not all win or lose together"),
        (2, ["each player has:\n  pile hand seen by owner", turn("player wins")], "only its owner"),
        (2, [turn("race for p in players:\n  p may as grab: p wins")], "race"),
        (2, [turn("player may as bluff in secret: nothing\nplayer wins")], "in secret"),
        (
            1,
            [CARDS.format(sight=""), turn("draw from deck onto aside" + dedent(GUESS).format(pile="aside"))],
            "not all can see",
        ),
        (
            1,
            [HIDDEN_DIE, turn("roll cup" + dedent(GUESS).format(pile="cup").replace("pips", "number"))],
            "not all can see",
        ),
    ],
)
def test_best_play_refuses_with_the_reason(game, players, parts, reason):
    with pytest.raises(InputError, match=reason):
        odds(game(players, *parts), best=True)


def test_best_play_refuses_a_blind_pick_but_takes_a_draw(game):
    def taking(how):
        return game(
            1, CARDS.format(sight="face down"), turn(how + " if card.pips is 2: player wins\nnobody wins")
        )

    with pytest.raises(InputError, match="Without `--best`"):
        odds(taking("player chooses card from deck as pick:\n "), best=True)
    assert odds(taking("if yes:\n  draw card from deck onto table\n "), best=True).fractions[
        "score"
    ] == Fraction(1, 3)


@pytest.mark.parametrize(("pile", "wins"), [(8, (0, 1)), (9, (1, 0))])
def test_nim_is_won_by_leaving_a_multiple_of_four(game, pile, wins):
    nim = turn(
        f"player chooses k from 1 to 3 if n + k <= {pile} as taking: add k to n\nif n is {pile}: player wins"
    )
    assert odds(game(2, nim), best=True).fractions["wins"] == wins


DARE = """
    player may as dare:
      roll pips with d6
      if pips <= {good}: {winners} wins
      else: {losers} wins
"""


@pytest.mark.parametrize("in_fractions", [True, False])
@pytest.mark.parametrize(
    ("players", "good", "winners", "losers", "score", "never_ends"),
    [
        (1, 2, "player", "nobody", Fraction(1, 3), 0),
        (3, 2, "everybody", "nobody", Fraction(1, 3), 0),
        (2, 2, "player", "next(player)", Fraction(1, 2), 1),
        (2, 4, "player", "next(player)", Fraction(2, 3), 0),
    ],
)
def test_best_play_waits_for_ever_only_if_that_is_best(
    game, monkeypatch, in_fractions, players, good, winners, losers, score, never_ends
):
    if not in_fractions:
        monkeypatch.setattr(best_play.BestPlay, "_made_sure", lambda *_: None)
    found = odds(game(players, turn(DARE.format(good=good, winners=winners, losers=losers))), best=True)
    assert abs(Fraction(found.score) - score) <= (found.error or 1e-16) < 1e-9
    assert found.never_ends == never_ends
    assert found.fractions or not in_fractions


def test_best_play_at_a_short_pig_agrees_with_value_iteration():
    goal = 8
    turns = [
        (own, other, total) for own in range(goal) for other in range(goal) for total in range(goal - own)
    ]
    chance = dict.fromkeys(turns, 0.5)
    for _ in range(150):
        for own, other, total in turns:
            rolls = sum(chance.get((own, other, total + pips), 1) for pips in range(2, 7))
            holding = 1 - chance[other, own + total, 0] if total else 0
            chance[own, other, total] = max((rolls + 1 - chance[other, own, 0]) / 6, holding)
    assert odds(load("pig", settings={"goal": goal}), best=True).wins[0] == pytest.approx(
        chance[0, 0, 0], abs=1e-12
    )


def test_a_large_game_whose_steps_are_dear_is_refused_early_too():
    with pytest.raises(TooLarge) as refusal:
        odds(load("four-in-a-row"))
    assert refusal.value.positions < 10_000


def test_a_large_game_is_refused_with_a_pointer_to_simulate(cli, monkeypatch):
    monkeypatch.setattr("rulekit.probability.odds._EFFORT", 2_000_000)
    ran = cli("odds", "ladybug")
    assert ran.code == 2 and "positions were counted so far" in ran.err and "rulekit simulate" in ran.err
    assert "`turn_total` has reached" in cli("odds", "pig", "--bot", "random").err


@pytest.mark.parametrize(
    ("reader", "said"),
    [
        ('report rolls = turn_number "Rolls."', "`turn_number` has reached .* read by report `rolls`."),
        (
            'define late = round_number is 9999\nrule dusk "Dusk.":\n  when round ends if late: nobody wins',
            "`round_number` has reached .* read by rule `dusk`.",
        ),
    ],
)
def test_a_clock_without_end_is_named_with_what_reads_it(game, reader, said):
    with pytest.raises(InputError, match=said):
        odds_with_bots(game(1, turn("if random(1 to 2) is 1: player wins"), reader), (Seat("random"),), 10**6)


def test_best_play_takes_no_bots(cli):
    assert "takes no bots" in cli("odds", "pig", "--best", "--bot", "timid").err


def test_the_clever_bot_is_refused_and_never_suggested(cli, game):
    ran = cli("odds", "pig", "--bot", "random,Clever-Weak")
    assert ran.code == 2 and "no exact odds" in ran.err and len(ran.err.splitlines()) == 1
    with pytest.raises(InputError, match="no exact odds"):
        odds(load("pig"), seats=Seat("clever"))
    assert all(
        "`clever`" not in (err := cli("odds", "pig", "--bot", name).err) and "random" in err
        for name in ("nope", "clevr")
    )
    own = game(1, turn("player may as dare: player wins"), 'bot clever "Dares.":\n  at dare accept')
    assert odds(own, seats=Seat("clever")).turns == 1


RACE_TO_400 = "add random(1 to 6) to player.score\nif player.score >= 400: player wins"


def test_a_rulebook_is_exact_where_that_is_quick(game):
    (row,) = how_it_plays(game(2, turn("if random(1 to 6) is 6: player wins")), None).rows
    assert (row.is_exact, row.turns, [share.text for share in row.wins]) == (True, 6, ["54.55%", "45.45%"])
    assert row.fairness == "Seat 1 wins more often than seat 2."
    crowded = game("1 to 2", "each player has:\n  score = 0", turn(RACE_TO_400))
    assert [row.is_exact for row in how_it_plays(crowded, None).rows] == [True, False]
