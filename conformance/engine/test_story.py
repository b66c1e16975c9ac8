"""A game is told in plain words, and nothing is told twice."""

import pytest

from rulekit import load
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.view.narrator import Passage, history_of, narrated, replay_of
from rulekit.view.story_text import story_lines
from rulekit.view.wording import Wording


def told(game, title):
    game = load(game)
    runs = run_examples(prepare(game, trace=True, examples=True))
    steps = next(run for run in runs if run.example.title == title).steps
    return [line.strip() for line in story_lines(narrated(Wording(game), steps))]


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
        "Player 1's ladybug would go past HOME (41), so it stays on space 39.  (exact_landing)"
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
    deal, sentence = Passage(0, 0, "", "draw", "", form="dealt"), "{who} is dealt {what} from {where}"
    steps = [deal.reworded(sentence, who="Player 1", what=card, where="the deck") for card in cards]
    assert list(story_lines(steps))[1:] == [f"  Player 1 is dealt {joined} from the deck."]


def test_an_empty_turn_says_so_unless_it_may_be_under_way():
    steps = [Passage(1, 0, "Player 1", "turn", ""), Passage(2, 1, "Player 2", "turn", "")]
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


NAMED = """game "Names"
players 2
cards notes:
  | label: text |
  | Player 2    |
pile deck of notes face up
each player has:
  pile hand face up
rule take_one "Player 1 and Player 2 each take one.":
  when player starts a turn: nothing
rule win "Draw and win.":
  when player takes a turn:
    draw from deck onto player.hand
    player wins
"""


@pytest.mark.parametrize("name", ["Anna", "Player 2", "{what}", "Zoë 🐞"])
def test_a_name_goes_where_a_player_is_meant_and_nowhere_else(write, name):
    machine = Machine(prepare(load(write("names.rules", NAMED)), trace=True), 2)
    machine.names = (name, "Ben")
    machine.play(Seeded(machine, 1))
    assert list(story_lines(history_of(machine, machine.steps, [1])))[-4:] == [
        f"Turn 1, {name}:",
        "  Player 1 and Player 2 each take one.  (take_one)",
        f"  {name} draws [Player 2] from the deck.  (win)",
        f"  {name} wins.  (win)",
    ]
    assert replay_of(machine, ()).steps[-1].written == "Player 1 wins."
