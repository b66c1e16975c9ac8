"""The example games against figures that other people worked out."""

from collections import Counter
from math import sqrt
from statistics import fmean, stdev

import pytest

from rulekit import simulate
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load

CHUTE_ON_48 = """
    variant "The chute on 48" of chutes-and-ladders
    change board:
      | space | chute |
      | 47    |       |
      | 48    | 26    |
"""

CARDS_COUNTED = """
    variant "With the cards counted" of beggar-my-neighbour
    the game has:
      laid = 0
    rule tally "Count the cards.":
      before player lays card: add 1 to laid
    report laid
"""

# Hands are top card first, and `-` is a plain card. From github.com/matthewmayer/beggarmypython.
PAULHUS_1999 = ("------------KAQ----J------", "-JQQK---K----JK--QA-A-JA--")
NESSLER_2022 = ("---AJ--Q---------QAKQJJ-QK", "-----A----KJ-K--------A---")
CASELLA_2024 = ("---K---Q-KQAJ-----AAJ--J--", "----------Q----KQ-J-----KA")


def table_for(game, players):
    return Machine(prepare(load(game)), players)


def simulated(game, players):
    return simulate(load(game), players=players, games=50_000, seed=1)


def assert_within_sampling_error(estimate, published):
    """Three standard errors, of which a 95% interval spans 3.92."""
    assert estimate.value == pytest.approx(published, abs=3 * (estimate.high - estimate.low) / 3.92)


class Spin(Seeded):
    """Gives every die the face that `face` says."""

    face = 0

    def chance(self, request):
        return self.face


def exact_mean_length(game):
    """Asks the engine where each spin leads from each space, and sums the chances of still playing."""
    machine = table_for(game, 1)
    spin = Spin(machine, 0)
    machine.start(spin)
    start = machine.state.position()
    onward, pending = {}, [start]
    while pending:
        if (position := pending.pop()) not in onward:
            onward[position] = []
            for face in range(6):
                machine.state.restore(position)
                spin.face = face
                machine.play_turns(1)
                onward[position] += [] if machine.over else [machine.state.position()]
            pending += onward[position]
    spaces = {position.pawns: [after.pawns for after in onward[position]] for position in onward}
    mean, chances = 0, Counter({start.pawns: 1})
    while (still_playing := chances.total()) > 1e-9:
        mean += still_playing
        before, chances = chances, Counter()
        for space, chance in before.items():
            for after in spaces[space]:
                chances[after] += chance / 6
    return mean


def test_one_player_needs_39_2251_turns_at_chutes_and_ladders():
    """Althoen, King and Schilling, Mathematical Gazette 77, 1993, as reported at futilitycloset.com."""
    assert_within_sampling_error(simulated("chutes-and-ladders", 1).turns, 39.2251)
    assert round(exact_mean_length("chutes-and-ladders"), 4) == 39.2251


def test_one_player_needs_39_5984_turns_with_the_chute_on_48(write):
    """From math.byu.edu/~jeffh. Sampling alone can hardly tell the two boards apart."""
    variant = write("chute-on-48.rules", CHUTE_ON_48)
    assert_within_sampling_error(simulated(variant, 1).turns, 39.5984)
    assert round(exact_mean_length(variant), 4) == 39.5984


def test_the_first_of_two_pig_players_wins_0_5347_of_games():
    """Todd Neller, nifty.stanford.edu/2010/neller-pig."""
    assert_within_sampling_error(simulated("pig", 2).wins[0], 0.5347)


def test_a_pig_turn_scores_nothing_with_chance_0_624541():
    """Todd Neller, nifty.stanford.edu/2010/neller-pig."""
    machine = Machine(prepare(load("pig", settings={"goal": 10**9})), 1)
    machine.start(Seeded(machine, 1))
    fruitless = []
    for _ in range(50_000):
        before = machine.state.variables[0][0]
        machine.play_turns(1)
        fruitless.append(machine.state.variables[0][0] == before)
    assert fmean(fruitless) == pytest.approx(0.624541, abs=3 * stdev(fruitless) / sqrt(len(fruitless)))


class Deal(Seeded):
    """Shuffles the pack into the given hands."""

    def __init__(self, machine, hands):
        super().__init__(machine, 0)
        parts = machine.game.parts
        ranks = parts.kinds["rank"].rows
        self.letters = ["-JQKA"[ranks[card.cells["rank"]]["demands"]] for card in parts.cards]
        self.hands = hands

    def shuffle(self, cards):
        spare = {letter: [card for card in cards if self.letters[card] == letter] for letter in "-JQKA"}
        cards[:] = [spare[letter].pop() for letter in self.hands[1] + self.hands[0]]

    def spelt(self, pile):
        return "".join(self.letters[card] for card in reversed(pile))


@pytest.mark.parametrize(
    ("hands", "cards", "tricks"), [(PAULHUS_1999, 4791, 670), (NESSLER_2022, 8344, 1164)]
)
def test_the_record_deals_of_beggar_my_neighbour_take_the_published_cards_and_tricks(
    hands, cards, tricks, write
):
    machine = table_for(write("counted.rules", CARDS_COUNTED), 2)
    assert machine.play(Deal(machine, hands)).finished
    assert machine.reports() == [tricks, cards]


def test_the_endless_deal_of_beggar_my_neighbour_comes_round_to_an_earlier_position():
    machine = table_for("beggar-my-neighbour", 2)
    deal, state = Deal(machine, CASELLA_2024), machine.state
    machine.start(deal)
    first_seen = {}
    while not machine.over and state.turn < machine.game.turn_limit:
        [tricks] = machine.reports()
        debts = tuple(state.variables[0])
        position = (*map(deal.spelt, state.piles), debts, state.next)
        if position in first_seen:
            break
        first_seen[position] = tricks
        machine.play_turns(1)
    assert tricks - first_seen[position] == 62
