"""Stories, questions and tables are in a family's words, with `looks` and without."""

import re

import pytest

from rulekit import LoadError, load
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.replay.compare import retell
from rulekit.play.decision import decision_for
from rulekit.view.build import Onlooker, view_of
from rulekit.view.data import PawnView, PileView, ShownValue, TokenView, ValueView
from rulekit.view.english.grammar import indented_lines
from rulekit.view.english.rules import rule_in_words
from rulekit.view.narrator import as_recalled, as_saved, history_of, replay_of
from rulekit.view.questions import question
from rulekit.view.story_text import story_lines
from rulekit.view.wording import Wording
from rulekit.workbench.tabletop import Tabletop

GAME = """game "Trial"
players 2
setting goal = 9 "Points to win."
kind rank: 2, 3, king
kind suit: hearts, spades
cards pack: every rank, suit
cards maps:
  | front land: number | back hint: number |
  | 1                  | 7                 |
tokens coins = 5
pile deck of pack face down
pile chest of maps showing back
pile limbo face up
track board 1 to 4 in rows of 2
each space has:
  disc: player
each player has:
  pile hand seen by owner
  plan = 0 seen by owner
  points = 4
  paid_the_toll = no
the game has:
  dealer: player
  came_from = 0
  best: card
rule deal "Deal.":
  when setup:
    shuffle deck
    for p in players: draw 3 from deck onto p.hand
rule act "Act.":
  when player takes a turn:
    {lines}
"""


class Asked(Seeded):
    """Keeps the first seat's questions, each with the view at that moment. It `declines` where it may."""

    def __init__(self, machine, *, declines=False):
        super().__init__(machine, 3)
        self.machine, self.declines, self.decisions, self.views = machine, declines, [], []

    def pick(self, request):
        if request.seat == 0:
            self.decisions.append(decision_for(self.machine, request))
            self.views.append(view_of(self.machine, [0], request))
        return None if self.declines and request.optional else super().pick(request)


def played(game, turns=1, **options):
    game = load(game)
    machine = Machine(prepare(game, trace=True), max(2, game.players[0]))
    machine.names = ("Anna", "Ben", "Cleo", "Dan")
    machine.start(source := Asked(machine, **options))
    machine.play_turns(turns)
    return machine, source


def story(machine, steps=None):
    lines = story_lines(history_of(machine, steps or machine.steps, [0]))
    return [line.strip().partition("  (")[0] for line in lines]


@pytest.fixture
def trial(write):
    def trial(lines="nothing", looks=""):
        table = "".join(f"  | {row} |\n" for row in looks.split("\n"))
        text = GAME.replace("{lines}", lines.replace("; ", "\n    ")) + f"looks:\n{table}" * bool(looks)
        return write("trial.rules", text)

    return trial


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("set dealer = seat(2)", "Ben is now the dealer."),
        ("set dealer = player; set dealer = none", "There is no dealer now."),
        ("set came_from = 3", "Came from: 3."),
        ("set b2.disc = seat(2)", "Ben now has b2."),
        ("set b2.disc = player; set b2.disc = none", "Nobody now has b2."),
        ("set player.paid_the_toll = yes", "Anna has paid the toll."),
        ("draw from chest onto player.hand", "Anna draws [land 1 / hint 7] from the chest."),
        ("set best = top(chest)", "The best is now a card with [hint 7] on its back."),
        ("player chooses n from [4] as stake: nothing", "Anna chooses 4 as the stake."),
        ("player chooses n from [4] as bid: nothing", "Anna chooses to bid 4."),
        ("player may as knock: nothing", "Anna chooses not to knock."),
        ("player may choose n from [4] as stake: nothing", "Anna passes."),
        ("give 1 coins to a1; give 1 coins to b1", "Each of a1 and b1 gets 1 coin."),
    ],
)
def test_a_file_with_no_looks_is_told_in_plain_words(trial, lines, told):
    assert story(played(trial(lines), declines=True)[0])[-1] == told


@pytest.mark.parametrize(
    ("line", "asked"),
    [
        ("chooses c from player.hand as play", "Choose a card to play."),
        ("chooses 1 to 2 c from player.hand as discard", "Choose cards to discard."),
        ("chooses c from player.hand as first_card", "Choose the first card."),
        ("chooses n from 1 to 3 as how_many", "How many?"),
        ("chooses p from players as accuse", "Choose a player to accuse."),
        ("may as draw_again", "Do you want to draw again?"),
        ("may as insurance", "Insurance?"),
    ],
)
def test_a_choice_with_no_looks_is_asked_in_plain_words(trial, line, asked):
    assert played(trial(f"player {line}: nothing"))[1].decisions[0].text.startswith(f"Anna: {asked}")


def test_a_question_has_the_values_of_the_moment_and_never_a_hidden_card(trial):
    lines = "set dealer = seat(2); set best = top(seat(2).hand); player may as knock: nothing"
    asked = "{player}, {points} of {Goal}, {coins}: {dealer} has {best}?"
    looks = f"of | question | decline\nknock | {asked} | Play on"
    _, source = played(trial(lines, looks), declines=True)
    assert source.decisions[0].text == "Anna: Anna, 4 of 9, 0: Ben has a card?"
    assert source.decisions[0].refusal == "Play on"
    assert (
        story(played(trial("player may as knock: nothing", looks), declines=True)[0])[-1]
        == 'Anna says "Play on".'
    )


@pytest.mark.parametrize(
    ("looks", "message"),
    [
        ("of | question\nknock | Is it {plan}?", "`plan` is secret"),
        ("of | question\nknock | Is it {point}?", "Did you mean `points`"),
        ("of | question\ndeck | Which?", "Only a choice has a `question`"),
        ("of | decline\nknock | Keep {points}", "cannot have a value"),
        ("of | name\npack | the {rnak}", "Did you mean `rank`"),
        ("of | name\nmaps | map {land} / map {land}", "`land` is not on the back"),
        ("of | order\nhand | suit", "Only a set of cards"),
        ("of | show\ndealer | yes", "neither `always` nor `never`"),
        ("of | show\nhand | never", "seen by its owner"),
        ("of | show\npack | never", "for state, a pile or a pawn"),
    ],
)
def test_a_cell_that_does_not_fit_is_refused_with_its_line(trial, looks, message):
    with pytest.raises(LoadError, match=rf"(?s)trial.rules:\d+:\d+: .*{re.escape(message)}"):
        load(trial("player may as knock: nothing", looks))


def test_a_variant_changes_a_question_and_may_drop_what_it_names(write):
    looks = "looks:\n  | of | question |\n  | hold | Enough, at {score}? |\n"
    decision = played(write("a.rules", f'variant "A" of pig\n{looks}'), 6)[1].decisions[0]
    assert (decision.text, decision.refusal) == ("Anna: Enough, at 0?", "Roll again")
    rule = 'replace rule roll_or_hold "Hold at once.":\n  when player takes a turn: announce player holds\n'
    assert load(write("b.rules", f'variant "B" of pig\n{rule}drop bot steady\ndrop bot timid\n')).title == "B"


def test_a_card_is_named_by_the_side_that_shows(trial):
    looks = "of | name\npack | a {suit} {rank}\nmaps | the map of {land} / an island {hint}"
    told = story(played(trial("set best = top(chest)", looks))[0])
    assert re.fullmatch(r"Anna is dealt (a \[(hearts|spades) \w+\](, | and | from the deck.)){3}", told[2])
    assert told[-1] == "The best is now an [island 7]."


def hand_of(view, seat=0):
    return next(pile for pile in view.all(PileView) if (pile.name, pile.seat) == ("hand", seat))


@pytest.mark.parametrize(("order", "cells"), [("", ("suit", "rank")), ("rank suit", ("rank", "suit"))])
def test_a_hand_is_sorted_and_its_options_point_to_the_sorted_cards(trial, order, cells):
    lines = "put all seat(2).hand on player.hand; player chooses c from player.hand as play: nothing"
    machine, source = played(trial(lines, f"of | order\npack | {order}"))
    hand, cards = hand_of(source.views[0]), machine.game.parts.cards
    keys = [[cards[card.like].cells[name] for name in cells] for card in hand.cards]
    assert len(keys) == 6 and keys == sorted(keys)
    options = [(option.label, option.thing) for option in source.decisions[0].options]
    assert options == [(card.text, f"card {hand.index} {at}") for at, card in enumerate(hand.cards)]


def test_a_hand_that_is_played_from_the_top_keeps_its_order(trial):
    machine, _ = played(trial("put all seat(2).hand on player.hand; draw from player.hand onto limbo"))
    hand = hand_of(view_of(machine, [0]))
    assert [card.like for card in hand.cards] == machine.state.piles[hand.index][::-1] and not hand.is_sorted


def test_bookkeeping_is_neither_told_nor_drawn_but_a_failure_shows_it(trial):
    lines = "set dealer = player; draw from chest onto limbo; shuffle limbo; put all limbo on player.hand"
    machine, _ = played(trial(lines, "of | show\ndealer | never\nlimbo | never"))
    assert story(machine)[-3:-1] == ["Turn 1, Anna:", "Anna draws [land 1 / hint 7]."]
    assert not re.search("dealer|limbo", str([story(machine), as_saved(replay_of(machine, ()))]))
    for viewer, names in (([0], set()), (Onlooker.OPEN_HANDS, set()), (Onlooker.ALL, {"dealer", "limbo"})):
        assert {item.name for item in view_of(machine, viewer).items} & {"dealer", "limbo"} == names


def test_what_play_turns_on_is_named_by_the_view(trial):
    assert view_of(played(trial())[0], [0]).central == {"chest", "limbo", "dealer", "came_from", "best"}
    assert view_of(played(trial(looks="of | show\npoints | always"))[0], [0]).central == {"points"}


def test_new_wording_makes_no_replay_differ(trial):
    lines = "set dealer = player; player may as knock: draw from chest onto limbo"
    machine = Machine(prepare(load(trial(lines)), trace=True), 2)
    machine.start(recorder := Recorder(machine, Seeded(machine, 1)))
    machine.play_turns(1)
    game = load(trial(lines, "of | show | name\ndealer | never |\nlimbo | never |\npack | | a {rank}"))
    retelling = retell(Machine(prepare(game, trace=True), 2), replay_of(machine, recorder.answers), 1)
    assert (retelling.differs, retelling.stopped) == (None, "")


def test_liars_dice_deals_dice_by_number_and_asks_about_the_bidder():
    machine, source = played("liars-dice", 3, declines=True)
    assert story(machine)[1] == "Anna is dealt 5 dice."
    assert "spare" not in {pile.name for pile in source.views[-1].all(PileView)}
    call = next(decision for decision in source.decisions if decision.refusal)
    assert (call.text, call.options[0].label, call.refusal) == ("Anna: Call Ben a liar?", "yes", "Bid higher")
    assert "bidder" not in {value.name for value in source.views[-1].all(ValueView)} | {
        *str(story(machine)).split()
    }


def test_marienkaefer_deals_a_search_card():
    assert story(played("marienkaefer")[0])[3].startswith("Anna is dealt a [search card for ")


def test_kalah_has_no_marker_and_no_empty_hands_and_its_stores_have_names():
    machine, _ = played("kalah", 2)
    view = view_of(machine, [0])
    assert not view.all(PawnView) and not view.all(TokenView) and "hand" not in str(story(machine))
    board = Tabletop(machine.game, machine.names).art()["boards"][0]["svg"]
    assert "Anna" in board and "Player" not in board


def test_memory_leaves_earlier_cards_to_be_remembered():
    machine, _ = played("memory", 4)
    told = history_of(machine, as_recalled(machine, machine.steps), [0])
    assert {(each.turn, "[" in each.text) for each in told if each.kind == "sees"} == {
        *((turn, False) for turn in (1, 2)),
        *((turn, True) for turn in (3, 4)),
    }


def test_where_0_is_on_offer_declining_is_typed_alike_in_every_game(trial):
    game = trial(
        "player may choose n from 0 to 2 as stake: nothing", "of | decline\nstake | Sit this one out"
    )
    assert played(game)[1].decisions[0].numbered()["pass"] == ("Sit this one out", None)


def test_a_card_that_is_played_is_named_once():
    for game in ("crazy-eights", "switch"):
        told = story(played(game, 12)[0])
        own = [
            card
            for line in told
            if re.match("Anna (plays|lays)", line)
            for card in re.findall(r"\[.*\]", line)
        ]
        assert len(own) == sum(line.startswith("Anna plays") for line in told) > 1


def test_a_change_is_left_out_only_if_the_choice_has_just_told_all_of_it(trial):
    told = story(played(trial("player chooses p from [seat(2)] as dealer_to_be: set dealer = p"))[0])
    assert told[-1] == "Anna chooses Ben as the dealer to be."
    told = story(played(trial("player chooses n from [7] as points: set seat(2).points = n"))[0])
    assert told[-2:] == ["Anna chooses 7 as the points.", "Ben's points are now 7."]


def test_the_verb_of_an_event_is_known_as_a_verb():
    assert question(Wording(load("marienkaefer")), "slap", dict) == "Choose a card to slap."


def test_what_is_picked_at_random_is_told_once(trial):
    kept = story(played(trial("let n = random([7]); set player.points = n"))[0])
    assert kept[-2:] == ["Turn 1, Anna:", "Anna's points are now 7."]
    changed = story(played(trial("let n = random([7]); set player.points = n + 1"))[0])
    assert changed[-2:] == ["7 is picked at random.", "Anna's points are now 8."]


def test_a_spinner_is_spun():
    machine, _ = played("chutes-and-ladders")
    assert any(re.fullmatch(r"Anna spins \d\.", line) for line in story(machine))
    rule = next(rule for rule in machine.game.rules if rule.name == "spin_and_move")
    told = " ".join(indented_lines(rule_in_words(machine.game, rule))).lower()
    assert "spin the spinner" in told and "roll" not in told


def test_the_points_of_a_team_are_not_shown_again_in_each_seat():
    scores = view_of(played("whist")[0], [0]).all(ShownValue)
    assert [score.is_repeat for score in scores] == [True] * 4
