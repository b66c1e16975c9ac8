"""A game is told in plain words, and nothing is told twice."""

import pytest
from attrs import evolve

from rulekit import load
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.steps import Step
from rulekit.view.layout import story_lines
from rulekit.view.phrases import Form, Phrase, saved_phrase
from rulekit.view.wording import Wording


def told(game, title):
    runs = run_examples(prepare(load(game), trace=True, examples=True))
    return [
        line.strip() for line in story_lines(next(run for run in runs if run.example.title == title).steps)
    ]


def test_each_step_names_its_rule():
    assert told("ladybug", "No pass for the Mantis") == [
        "Turn 1, Player 1:",
        "Player 1 draws [Ahead 5] and plays it.  (draw_a_card)",
        "Player 1's ladybug moves from space 8 to MANTIS (9).  (moving_card)",
        "Stop at the Mantis and at the Ants, however high your card.  (must_stop)",
        "Player 1's ladybug is sent from MANTIS (9) to START (0).  (mantis)",
    ]


def test_a_move_that_is_taken_back_is_told_as_not_made():
    assert told("ladybug", "Too high for HOME")[2:] == [
        "Player 1's ladybug would move as far as HOME (41), but stays on space 39.  (exact_landing)"
    ]


def test_a_choice_is_told_by_its_event_and_a_default_order_not_at_all():
    assert told("marienkaefer", "A right slap")[1:3] == [
        "Player 1 draws [grasshopper, firebug and ant] onto the table.  (flip)",
        "Player 2 slaps [grasshopper, firebug and ant].  (flip)",
    ]


@pytest.mark.parametrize(
    ("cards", "joined"),
    [(["[a and b]", "[c]", "[d]"], "[a and b], [c] and [d]"), (["a card"] * 3, "3 cards")],
)
def test_cards_dealt_in_a_row_are_told_in_one_line(cards, joined):
    steps = [
        Step(0, 0, "draw", "").reworded(Phrase(Form.DEALT, card, "Player 1", "the deck")) for card in cards
    ]
    assert list(story_lines(steps))[1:] == [f"  Player 1 is dealt {joined} from the deck."]


@pytest.mark.parametrize("game", ["ladybug", "marienkaefer", "crazy-eights"])
def test_a_story_is_joined_by_its_phrases_and_a_saved_one_alike(game):
    machine = Machine(prepare(load(game), trace=True), 2)
    machine.start(Seeded(machine, 1))
    machine.play_turns(30)
    saved = [evolve(step, phrase=saved_phrase(step.kind, step.text)) for step in machine.steps]
    unjoined = [evolve(step, phrase=Phrase()) for step in machine.steps]
    assert list(story_lines(saved)) == list(story_lines(machine.steps)) != list(story_lines(unjoined))


def test_an_empty_turn_says_so_unless_it_may_be_under_way():
    steps = [Step(1, 0, "turn", ""), Step(2, 1, "turn", "")]
    assert list(story_lines(steps)) == ["Turn 1, Player 1:", "  Nothing happens.", "Turn 2, Player 2:"]


def test_a_cell_is_told_with_one_sign_and_one_form_of_its_label(write):
    rows = "add to ladybug_cards:\n  | gift | aphids: number |\n  | -2 | 4 |\n"
    game = load(write("mine.rules", f'variant "Mine" of ladybug\n{rows}'))
    assert Wording(game).card(len(game.parts.cards) - 1) == "[Aphids -2, aphids 4]"


def test_a_card_drawn_between_rounds_is_nobodys_draw(write):
    rule = 'rule burn "Burn one.":\n  when round ends: draw from draw_pile onto discards\n'
    example = 'example "Round":\n  when 2 turns are played\n  expect size(discards) > 2\n'
    story = told(write("mine.rules", f'variant "Mine" of ladybug\n{rule}{example}'), "Round")
    assert story[-1].endswith("] goes from the draw pile to the discard pile.  (burn)")
