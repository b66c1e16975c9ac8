"""Each card of a log goes where the log says, and each choice happens when it says."""

import json
import random

import pytest

from rulekit.loader.load import load
from rulekit.logs.check import Checker, Origin
from rulekit.logs.report import findings_lines

TABLE = """
    game "Table"
    players 1 to 3
    kind rank: 1 to 40
    cards pack: every rank
    pile shoe of pack face down
    pile dealer face up
    pile hole face down
    each player has:
      pile hand face up
    define total(h) = sum(c.rank.number for c in h)
    rule deal "Deal.":
      when setup:
        shuffle shoe
        for p in players:
          draw 2 from shoe onto p.hand
        draw from shoe onto dealer
        draw from shoe onto hole
    rule hit "You may take a card.":
      when player takes a turn:
        player may as hit:
          draw from shoe onto player.hand
    rule showdown "The dealer draws one more. Beat the dealer.":
      when round ends:
        put all hole on dealer
        let sofar = total(dealer)
        draw last from shoe onto dealer
        [p for p in players if total(p.hand) > sofar + last.rank.number] wins
"""
PEEK = """
    rule peek "A hole card of 20 ends the game.":
      when setup if top(hole).rank is 20:
        nobody wins
"""
BATTLE = """
    game "Battle"
    players 2
    kind rank: 1 to 6
    cards pack: every rank
    pile deck of pack face down
    pile pot face down
    each player has:
      pile hand face down
    rule deal "Deal.":
      when setup:
        shuffle deck
        for p in players:
          draw 2 from deck onto p.hand
    rule fight "You take both top cards, shuffled.":
      when player takes a turn:
        for p in players:
          draw from p.hand onto pot
        shuffle pot
        put all pot under player.hand
        if turn_number is 2:
          player wins
"""
BOARD = """
    game "Board"
    players 2
    die d6: 1 to 6
    track road 0 to 9:
      | space | name   |
      | 2     | Chance |
      | 4     | Inn    |
      | 6     | Chance |
    each player has:
      2 pawns on road
    the game has:
      spot: space
    rule go "Play once.":
      when player takes a turn:
        {}
        player wins
"""


@pytest.fixture
def check(write):
    def findings(rules, *games):
        checker = Checker(load(write("game.rules", rules)))
        list(checker.check((json.dumps(line) for lines in games for line in lines), Origin("log")))
        return checker.findings()

    return findings


def head(players):
    return {"rulekit_log": 1, "players": players}


def card(rank, player=None, pile=None):
    return (
        {"card": {"rank": rank}} | ({"player": player} if player else {}) | ({"from": pile} if pile else {})
    )


def choice(name, player, value=True):
    return {"choice": name, "player": player, "value": value}


def won(*seats, **state):
    return {"winners": list(seats), "state": state}


def board(*statements):
    return BOARD.format("\n        ".join(statements))


def table_game(style, seed, *, hits=0.5):
    chance = random.Random(seed)
    players, shoe = seed % 3 + 1, chance.sample(range(1, 41), 40)
    lines, hands = [head(players)], [[] for _ in range(players)]
    up, hole, last = shoe.pop(), shoe.pop(), shoe.pop()

    def deal(seat, *, marked=True):
        hands[seat].append(shoe.pop())
        lines.append(card(hands[seat][-1], marked and seat + 1))

    shared = [card(up, pile="named" in style and "dealer"), card(hole, pile="named" in style and "hole")]
    late = [shared.pop()] if "late" in style else []
    if "unmarked" in style:
        for seat in sorted([*range(players)] * 2):
            deal(seat, marked=False)
        lines += shared
    else:
        for lap in range(2):
            lines += shared[lap : lap + 1] * ("first" in style)
            for seat in range(players):
                deal(seat)
            lines += shared[lap : lap + 1] * ("first" not in style)
    for seat in range(players):
        if chance.random() < hits:
            lines.append(choice("hit", seat + 1))
            deal(seat)
        lines += [*late, card(last)] * (seat == players - 1)
        lines.append({"turn": seat + 1})
    return [*lines, won(*(seat + 1 for seat, hand in enumerate(hands) if sum(hand) > up + hole + last))]


STYLES = ["last", "first", "named", "first named", "late", "late named", "unmarked"]


@pytest.mark.parametrize("style", STYLES)
def test_a_dealer_may_be_dealt_in_turn_with_the_players_or_show_a_card_late(check, style):
    findings = check(TABLE, *(table_game(style, seed) for seed in range(20)))
    assert (findings.failures, findings.complete) == ((), 20)


@pytest.mark.parametrize("style", STYLES)
def test_a_wrong_winner_is_found_however_the_deal_is_told(check, style):
    games = [table_game(style, seed) for seed in range(20)]
    for lines in games:
        lines[-1] = won(*{1} ^ set(lines[-1]["winners"]))
    findings = check(TABLE, *games)
    assert (findings.wrong, findings.failures[0].law) == (20, "winners")


def test_a_late_card_is_accepted_though_the_first_games_do_not_show_it(check):
    alike = [table_game("late", 3 * seed, hits=0) for seed in range(6)]
    assert check(TABLE, *alike, table_game("late", 1, hits=1)).failures == ()


def test_a_log_may_not_change_its_way_of_telling_the_deal(check):
    games = [table_game("first", seed, hits=1) for seed in range(4)]
    assert check(TABLE, *games).failures == ()
    assert check(TABLE, *games, table_game("late", 1, hits=1)).wrong == 1


@pytest.mark.parametrize(
    "lines",
    [
        [card(1, 1), card(30), card(2, 1), card(4), card(5), won(1)],
        [card(30, 1), card(31, 1), card(1, 1), card(2), card(3), won(1)],
        [card(30, 1), card(31, 1), card(1), card(2), card(3, 1), won(1)],
        [card(30, 1), card(31, 1), card(1, pile="hand"), card(2), card(3), won(1)],
        [
            card(30, 1),
            card(31, 1),
            card(1),
            card(2),
            choice("hit", 1),
            card(3, pile="dealer"),
            card(4, pile="dealer"),
            won(1),
        ],
    ],
)
def test_a_marked_card_never_goes_elsewhere(check, lines):
    assert check(TABLE, [head(1), *lines]).wrong == 1


@pytest.mark.parametrize(("marks", "wrong"), [((1, 2), 0), ((2, 1), 1)])
def test_a_card_that_is_dealt_with_put_must_reach_its_player_too(check, marks, wrong):
    rules = TABLE.replace("draw 2 from shoe onto p.hand", "put top(shoe) on p.hand")
    deal = [card(1, marks[0]), card(2, marks[1]), card(3), card(4)]
    assert check(rules, [head(2), *deal, {"turn": 1}, card(5), won()]).wrong == wrong


@pytest.mark.parametrize(("player", "wrong"), [(2, 0), (1, 1)])
def test_a_mark_may_say_who_turns_a_card_up_where_nobody_is_dealt_one(check, player, wrong):
    rules = TABLE.replace("draw from shoe onto player.hand", "nothing")
    deal = [card(1, 1), card(2, 1), card(3, 2), card(4, 2), card(5), card(6)]
    assert check(rules, [head(2), *deal, {"turn": 1}, card(7, player), won()]).wrong == wrong


@pytest.mark.parametrize(
    "rules",
    [
        TABLE + PEEK,
        TABLE.replace(
            "draw from shoe onto hole", "draw c from shoe onto hole\n        if c.rank is 20: nobody wins"
        ),
    ],
    ids=["top", "named"],
)
def test_a_card_that_the_setup_looks_at_cannot_be_named_late(check, rules):
    lines = [
        head(1),
        card(39, 1),
        card(38, 1),
        card(1),
        choice("hit", 1),
        card(3, 1),
        card(20),
        card(2),
        won(1),
    ]
    assert (check(TABLE, lines).wrong, check(rules, lines).wrong) == (0, 1)


def test_the_report_shows_the_deal_and_the_line_to_blame_however_long_the_turn(check):
    lines = [head(1), card(1, 1), card(2, 1), card(3), card(4), *map(card, range(5, 41)), won()]
    findings = check(TABLE, lines)
    report = "\n".join(findings_lines(load("game.rules"), findings))
    assert findings.failures[0].line == 7
    assert all(words in report for words in ("2: {", "7: {", "Player 1 is dealt"))


DEAL = [head(2), card(1, 1), card(2, 2), card(3, 1), card(4, 2)]


@pytest.mark.parametrize(
    ("told", "wrong"),
    [
        ([], 0),
        ([card(3, 1), card(4, 2)], 0),
        ([card(3, 2)], 1),
        ([card(1, 2)], 1),
        ([card(5)], 1),
    ],
)
def test_a_known_card_may_be_told_again_for_its_owner_though_it_is_then_shuffled(check, told, wrong):
    assert check(BATTLE, [*DEAL, *told, {"turn": 1}, won(2)]).wrong == wrong


def test_cards_of_the_game_before_are_not_taken_as_known(check):
    rest = [card(3), card(4), {"turn": 0}, card(9), won()]
    before = [head(1), card(1, 1), card(7, 1), *rest]
    findings = check(TABLE, before, [head(1), card(1, 1), card(2, 1), card(7, 1), *rest])
    assert (findings.complete, findings.wrong) == (1, 1)


@pytest.mark.parametrize(
    ("shoe", "wrong"),
    [({"rank": 5}, 0), ({"rank": 6}, 1), ([{"rank": rank} for rank in range(5, 41)], 0)],
)
def test_a_card_that_the_state_shows_is_the_one_that_is_drawn(check, shoe, wrong):
    deal = [head(1), card(1, 1), card(2, 1), card(3), card(4), {"turn": 0, "state": {"shoe": shoe}}]
    assert check(TABLE, [*deal, card(5), won()]).wrong == wrong


@pytest.mark.parametrize(("first", "wrong"), [(3, 0), (5, 1)])
def test_a_hidden_hand_keeps_the_cards_that_the_state_gave_it(check, first, wrong):
    setup = {"turn": 0, "state": {"hand": [[{"rank": 1}, {"rank": 3}], 2]}}
    lines = [head(2), setup, card(first, 1), card(4, 2), {"turn": 1}, card(1, 1), card(2, 2), won(2)]
    assert check(BATTLE, lines).wrong == wrong


ROLL, DARE = {"roll": 1}, "player may as dare: nothing"
BIDS = "for p in players:", "  p chooses n from 1 to 3 as bid: nothing"
PARTS = "player chooses n from 1 to 3 as bid:", "  player chooses p from players as whom: nothing"
KEEPS = "for n in 1 to 3:", "  player may choose kept from [n] as keep: nothing"


@pytest.mark.parametrize(
    ("statements", "lines", "wrong"),
    [
        (("roll n with d6", DARE), [ROLL, choice("dare", 1)], 0),
        (("roll n with d6", DARE), [choice("dare", 1), ROLL], 1),
        ((DARE, "roll n with d6"), [ROLL, choice("dare", 1)], 1),
        (BIDS, [choice("bid", 1, 2), choice("bid", 2, 3)], 0),
        (BIDS, [choice("bid", 2, 3), choice("bid", 1, 2)], 1),
        (PARTS, [choice("whom", 1, 2), choice("bid", 1, 3)], 0),
        ((DARE, *BIDS), [choice("bid", 1, 2), choice("dare", 1), choice("bid", 2, 3)], 1),
        (KEEPS, [choice("keep", 1, 3)], 0),
        (KEEPS, [choice("keep", 1, 3), choice("keep", 1, 3)], 1),
    ],
)
def test_choices_and_rolls_must_come_in_the_rules_order(check, statements, lines, wrong):
    assert check(board(*statements), [head(2), *lines, won(1)]).wrong == wrong


def test_an_option_that_never_fits_is_blamed_for_what_follows(check):
    lines = [head(2), choice("keep", 1, 4), ROLL, won(1)]
    (failure,) = check(board(*KEEPS, "roll n with d6"), lines).failures
    assert (failure.line, failure.problem) == (2, "Player 1 may not choose this at `keep`.")


@pytest.mark.parametrize(
    "lines",
    [
        [choice("where", 1, "Chance"), won(1)],
        [choice("where", 1, 6), won(1, spot="Chance")],
        [choice("where", 1, 2), won(1, pawns=[["Chance", 0], [0, 0]])],
    ],
)
def test_a_name_that_several_spaces_share_is_refused(check, lines):
    rules = board(
        "player chooses s from road as where:", "  set spot = s", "  place first(player.pawns) on s"
    )
    assert check(rules, [head(2), choice("where", 1, "Inn"), won(1, spot="Inn")]).failures == ()
    (failure,) = check(rules, [head(2), *lines]).failures
    assert failure.law == "log"
    assert 'The spaces 2 and 6 are all called "Chance"' in failure.problem


@pytest.mark.parametrize(("pawns", "wrong"), [([[0, 0], [0, 1]], 0), ([[0, 1], [0, 0]], 1)])
def test_a_pawns_short_name_means_the_choosers_own(check, pawns, wrong):
    rules = board("seat(2) chooses x from [y for p in players for y in p.pawns] as which: move x by 1")
    assert check(rules, [head(2), choice("which", 2, "pawn 2"), won(1, pawns=pawns)]).wrong == wrong
