"""What the builder offers: the likely first, each told apart, and nothing that could have no effect."""

import pytest

from conformance.workbench.clicking import Clicker

TESTS, ACTIONS = ("reactions", 0, "tests"), ("reactions", 0, "actions")


def offered(clicker, at, heading=None):
    return [offer["words"] for offer in clicker.opening(at)["offers"] if heading in (None, offer["heading"])]


def test_another_player_can_be_given_a_choice_of_their_own_pawns():
    clicker = Clicker("ludo").picks(
        "you capture another pawn",
        "the other pawn's owner chooses one of their pawns that has set out, and then …",
        "the chosen pawn moves ahead … spaces",
        1,
    )
    assert "other_pawn.owner chooses chosen_pawn from other_pawn.owner.pawns if" in clicker.logic
    assert clicker.logic.endswith("as pawn_of_choice:\n    move chosen_pawn by 1")
    words = offered(clicker, ACTIONS)
    assert "you choose one of your pawns, and then …" in words
    assert "the other pawn swaps places with the other pawn" not in words
    assert "you capture the other pawn" not in words
    assert {"the other pawn is waiting", "the other pawn can move"} <= {*offered(clicker, TESTS)}


def test_whoever_was_met_is_not_the_only_one_to_swap_with():
    clicker = Clicker("chutes-and-ladders").picks("you land on another pawn", "your pawn swaps places with …")
    assert "your pawn" not in offered(clicker, clicker.now["next"][0])
    assert clicker.pick("the leader's pawn").logic.endswith("pawn swaps with leader.pawn")


def test_a_missed_turn_is_among_the_first_offers_and_is_offered_once():
    clicker = Clicker("ladybug").pick("you land on another ladybug")
    assert "the other player misses a turn" in offered(clicker, ACTIONS, "The other player")[:4]
    assert offered(clicker, ACTIONS, "The next player")[0] == "the next player misses a turn"
    assert "you miss a turn" not in offered(clicker.pick("you miss a turn"), ACTIONS)
    assert "you miss a turn" in offered(clicker, (*ACTIONS, 0))


def test_the_piles_of_a_player_are_told_apart():
    words = offered(Clicker("go-fish").pick("you start a turn"), ACTIONS, "Cards")
    assert len(words) == len({*words})
    assert "you draw … cards from the pond onto your books" in words


@pytest.mark.ci
@pytest.mark.parametrize(
    ("game", "event", "words"),
    [
        ("ladybug", "you play a card", "the card says move"),
        ("crazy-eights", "you play a card", "you have the fewest cards left"),
        ("marienkaefer", "you slap a card", "the pile out of the game has at least … cards"),
    ],
)
def test_a_games_own_names_read_as_english(game, event, words):
    assert words in offered(Clicker(game).pick(event), TESTS)
