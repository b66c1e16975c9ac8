"""Laws that look true and are not, or say nothing, are not called proved."""

from textwrap import dedent, indent

import pytest

from rulekit import Seat, load, odds, prove_laws, run_suite
from rulekit.conform.search import Search
from rulekit.explore.size import TooLarge
from rulekit.prove.induction import induct

AMPLE = 600_000
RARELY = "random(1 to 20) is 11 and random(1 to 20) is 7 and random(1 to 20) is 6"
DRAWING = "if n > 10:\n  draw card from deck onto used\n  "
DECK = """
cards pack:
  | copies | again |
  | 3      | yes   |
  | 1      | no    |
pile deck of pack face down
pile used face up
pile aside face up
rule refill "Shuffle.":
  when deck runs out:
    put all used on deck
    shuffle deck
"""


@pytest.fixture
def game(write):
    def small_game(turn, rest=""):
        head = 'game "Small"\nplayers 1\ndie d6: 1 to 6\nthe game has:\n  n = 0\n  m = 1\n  stuck = no\n'
        rule = f'rule r "A turn.":\n  when player takes a turn:\n{indent(dedent(turn).strip(), "    ")}\n'
        return load(write("small.rules", head + rule + dedent(rest)))

    return small_game


@pytest.fixture(autouse=True)
def few_games(monkeypatch):
    """A game that breaks a law would hide a false proof of it."""
    monkeypatch.setattr("rulekit.prove.proof.Search", lambda *a, **k: Search(*a, **k | {"games": 3}))


@pytest.fixture(params=["every position", "induction"])
def route(request, monkeypatch):
    def too_large(*_, **__):
        raise TooLarge(0)

    if request.param == "induction":
        monkeypatch.setattr("rulekit.prove.proof.visit_all", too_large)
    return request.param


def verdicts(game):
    return {found.law: found for found in prove_laws(game, seconds=AMPLE, seed=1).laws}


def proved(game):
    return induct(game, 1, game.law_sentences).proved


@pytest.mark.parametrize("part", ["sometimes game_over", "always n >= 0"])
@pytest.mark.parametrize(("law", "harm"), [("game_ends", "set stuck = yes"), ("no_faults", "set m = 1 / n")])
def test_a_declared_law_does_not_switch_off_the_built_in_one(game, route, law, harm, part):
    found = game(f"if {RARELY}: {harm}\nif not stuck: player wins", f'law {law} "Mine.":\n  {part}')
    assert not found.warnings
    assert verdicts(found)[law].verdict != "proved"


@pytest.mark.parametrize("law", ["game_ends", "no_faults", "components_conserved"])
def test_a_declared_law_with_a_built_in_name_is_broken_like_any_other(cli, game, law):
    found = game("add 1 to n\nif n is 3: player wins", f'law {law} "Mine.":\n  always n < 2')
    assert verdicts(found)[law].reason == "A game of 1 player breaks it."
    ran = cli("conform", "small.rules", "--games", 5, "--json")
    (failure,) = ran.json["failures"]
    assert (ran.code, failure["law"], failure["turns"]) == (1, law, 2)
    assert "should be less than 2" in cli("replay", failure["replay"]).out
    assert run_suite(found, games=5).laws.count(law) == 1


@pytest.mark.parametrize(
    "trigger",
    [
        "when player cheats:\n    expect n is 2",
        "after player takes a turn if n > 7:\n    expect n > 6",
        "when player takes a turn:\n    if n > 7: expect n > 6",
        "when player takes a turn:\n    for x in 1 to n: expect x > 0",
    ],
)
def test_a_law_that_never_comes_up_is_not_proved(game, route, trigger):
    found = game(
        "if n > 0: announce player cheats\nroll pips with d6\nplayer wins",
        f'event {{player}} cheats\nlaw idle "Idle.":\n  {trigger}',
    )
    verdict = verdicts(found)["idle"]
    assert verdict.verdict == "open"
    assert ("never comes up" if route == "every position" else "came up in no game") in verdict.reason


def test_a_law_that_comes_up_seldom_is_proved(game):
    found = game(
        f"if {RARELY}: announce player cheats\nplayer wins",
        'event {player} cheats\nlaw seldom "Seldom.":\n  when player cheats:\n    expect n is 0',
    )
    assert verdicts(found)["seldom"].verdict == "proved"


@pytest.mark.parametrize(
    ("going_on", "rest"),
    [
        ("if n > 10: go again", ""),
        ("if n > 10 and random(1 to 1000000) > 1: go again", ""),
        ("if n > 10:\n  player may as more: go again", ""),
        (
            DRAWING + "if card.again: go again\n  else: put card on aside",
            DECK,
        ),
        (DRAWING + "put card on deck\n  if card.again: go again", DECK),
        (
            "if n > 10:\n  if size(deck) <= 1: put all used on deck\n  draw card from deck onto used\n"
            "  if card.again: go again",
            DECK,
        ),
    ],
    ids=["always", "nearly always", "by choice", "the last card leaves", "the same card", "the bottom card"],
)
def test_goes_without_a_way_out_prove_neither_an_end_nor_no_fault(game, going_on, rest):
    turn = f"add 1 to n\nif n is 10 and {RARELY}: add 1 to n\nif n is 10: player wins\n{going_on}"
    assert not {"game_ends", "no_faults"} & proved(game(turn, rest))


@pytest.mark.parametrize(
    ("turn", "rest"),
    [
        ("roll a with d6\nroll b with d6\nif a is b: go again", ""),
        ("draw card from deck onto used\nif card.again: go again", DECK),
        ("add 1 to n\nif n >= 9: player wins\ngo again", ""),
    ],
    ids=["dice", "cards", "a count"],
)
def test_goes_with_a_way_out_have_no_fault(game, turn, rest):
    assert "no_faults" in proved(game(turn, rest))


def test_a_law_that_endless_goes_leave_without_work_is_not_proved(game):
    laws = 'law dear "Dear.":\n  after player takes a turn:\n    expect all(x + m > 0 for x in 1 to 99)'
    assert "dear" in proved(game(f"if {RARELY}: set stuck = yes", laws))
    assert "dear" not in proved(game(f"if {RARELY}: set stuck = yes\nif stuck: go again", laws))


@pytest.mark.parametrize(
    ("growth", "is_safe"),
    [
        ("add 7 to n\n  add n to m", True),
        ("set m = 2 * m", False),
        ("add m to n\n  add n to m", False),
        ("add 1000000000000000 to m", False),
    ],
)
def test_a_number_must_stay_within_the_limit_for_a_whole_game(game, growth, is_safe):
    turn = f"if {RARELY}: set stuck = yes\nif stuck:\n  {growth}\nelse: player wins"
    assert ("no_faults" in proved(game(turn))) == is_safe


LATE = """
limit 10 turns
law small "Small.":
  always n is not {0}
law big "Big.":
  sometimes n is {0}
waive law game_ends "It is stopped."
"""


@pytest.mark.parametrize(("turn", "small", "big"), [(10, "broken", "proved"), (11, "proved", "open")])
def test_what_comes_after_the_turn_limit_counts_as_in_conform(game, turn, small, big):
    found = game("add 1 to n\nif n is 20: player wins", LATE.format(turn))
    laws, tested = verdicts(found), run_suite(found, games=3)
    assert (laws["small"].verdict, laws["big"].verdict) == (small, big)
    assert ("small" in tested.broken, "big" in tested.unmet) == (small == "broken", big == "open")
    assert odds(found).past_limit == 1


@pytest.mark.parametrize("back", ["player wins", "set stuck = no"], ids=["ends", "comes back"])
@pytest.mark.parametrize(("limit", "is_proved"), [(9, False), (10, True)])
def test_a_rare_game_that_is_longer_than_the_limit_keeps_the_end_unproved(game, back, limit, is_proved):
    turn = f"""
        if n is 0 and {RARELY}: set stuck = yes
        if not stuck: player wins
        add 1 to n
        if n is {10 if back == "player wins" else 9}:
          set n = 0
          {back}
    """
    assert (verdicts(game(turn, f"limit {limit} turns"))["game_ends"].verdict == "proved") == is_proved


def test_a_report_that_may_fault_is_named(game):
    found = game(f"if {RARELY}: set m = 0\nplayer wins", "report share = 1 / m")
    assert "report share faults" in verdicts(found)["no_faults"].reason


def test_odds_say_how_many_games_end_only_after_the_limit(cli, game):
    found = game(
        "if n is 0:\n  roll pips with d6\n  if pips is 1: player wins\n  if pips is 6: set n = 1",
        "limit 3 turns",
    )
    assert odds(found).past_limit == pytest.approx((4 / 6) ** 3 / 2)
    assert "About 14.8% of all games end only then" in cli("odds", "small.rules").out
    assert odds(game("roll pips with d6\nif pips is 1: player wins")).past_limit == 0


STREAK = """
set m = (m + random(1 to 2)) mod {1}
set n = n + 1 if random(1 to 2) is 2 else 0
if n >= {0}: player wins
"""


def test_a_large_exact_figure_has_all_its_digits(cli, game):
    game(STREAK.format(70, 1))
    assert f"Turns on average  {2**71 - 2:,}\n" in cli("odds", "small.rules").out


@pytest.mark.parametrize(("streak", "ring"), [(700, 2), (100, 15), (1100, 1)])
def test_an_end_too_rare_to_work_out_is_refused_as_lost_precision(cli, game, monkeypatch, streak, ring):
    monkeypatch.setattr("rulekit.probability.odds._SHARE_FOR_FRACTIONS", 0 if ring > 1 else 1)
    game(STREAK.format(streak, ring))
    ran = cli("odds", "small.rules")
    assert (ran.code, ran.out) == (2, "")
    assert "precision is lost" in ran.err


def test_a_decimal_shows_no_digit_that_is_in_doubt(cli, game, monkeypatch):
    monkeypatch.setattr("rulekit.probability.odds._SHARE_FOR_FRACTIONS", 0)
    game(STREAK.format(25, 1))
    (shown,) = (line.split()[-1] for line in cli("odds", "small.rules").out.splitlines() if "Turns" in line)
    assert shown.endswith("000") and int(shown.replace(",", "")) == pytest.approx(2**26 - 2, rel=1e-3)


def test_a_bot_that_always_errs_never_takes_its_win(game):
    found = game("player may as quit: player wins", 'bot keen "Quits.":\n  at quit accept')
    assert odds(found, seats=Seat(errors=1)).fractions["never_ends"] == 1
