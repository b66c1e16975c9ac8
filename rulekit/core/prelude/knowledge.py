"""What players saw and can still be sure of. `known` has a flag for each card and seat.

A bot gets a remembered card as its number plus `card_count`, which gives its face and nothing else.
It gets a hidden card that is offered by its face as its number plus twice that, which it may also compare.
"""

from rulekit.core.prelude.budget import spend
from rulekit.core.prelude.primitives import NONE, RaisedFault, distinct, ordered, state, tell
from rulekit.core.state import EVERY_CARD, TOP_CARD


def show(viewers: list[int], cards: list[int], is_unplaced: bool, site: int) -> None:
    """Without its place, a card that looks like a known one may be that one again."""
    spend(len(viewers) * len(cards), site)
    for seat in viewers:
        if is_unplaced:
            for card in distinct(cards):
                forget_one_like(card, seat)
        for card in cards:
            state.known[card * state.players + seat] = True
    tell("sees", viewers, cards)


def known(seat: int, pile: int, viewer: int, site: int) -> list[int]:
    """In the order of the set. `viewer` is the seat of the bot that asks, or NONE."""
    if viewer != NONE and viewer != seat:
        raise RaisedFault(site, "memory")
    spend(len(state.piles[pile]), site)
    cards = []
    for card in ordered(state.piles[pile]):
        if state.known[card * state.players + seat]:
            cards.append(card if viewer == NONE else card + state.card_count)
    return cards


def swap_known(one: int, other: int) -> None:
    """For two cards of an open shuffle that change places: what was seen on top is the card in that place.

    In any other way, a player comes to know the very card, wherever it turns out to lie.
    """
    for seat in state.seats:
        was_known = state.known[one * state.players + seat]
        state.known[one * state.players + seat] = state.known[other * state.players + seat]
        state.known[other * state.players + seat] = was_known


def forget_pile(pile: int) -> None:
    for seat in state.seats:
        forget(pile, seat)


def forget(pile: int, seat: int) -> None:
    for card in state.piles[pile]:
        state.known[card * state.players + seat] = False


def note_leaving(card: int, target: int, ends_on_top: bool) -> None:
    """It goes by faces. To follow the very card would betray whether its twin is still there."""
    source = state.where[card]
    if source == target:
        return
    for seat in state.seats:
        before = state.front_shown[source][seat]
        after = state.front_shown[target][seat]
        was_seen = before == EVERY_CARD or (before == TOP_CARD and state.piles[source][-1] == card)
        if not (was_seen or after == EVERY_CARD or (after == TOP_CARD and ends_on_top)):
            forget(source, seat)
        else:
            forget_one_like(card, seat)


def note_arriving(card: int, target: int, ends_on_top: bool) -> None:
    """Call it after `note_leaving` for all the cards that move. To know a card is to know both its sides."""
    source = state.where[card]
    if source == target:
        return
    for seat in state.seats:
        before = state.front_shown[source][seat]
        after = state.front_shown[target][seat]
        was_top = before == TOP_CARD and state.piles[source][-1] == card
        shows_front = was_top or (after == TOP_CARD and ends_on_top)
        if after != EVERY_CARD and (before == EVERY_CARD or (shows_front and not state.has_back[card])):
            state.known[card * state.players + seat] = True


def forget_one_like(card: int, seat: int) -> None:
    if state.known[card * state.players + seat]:
        state.known[card * state.players + seat] = False
        return
    for other in ordered(state.piles[state.where[card]]):
        is_twin = (
            state.first_twin[other] == state.first_twin[card] and state.faces[other] == state.faces[card]
        )
        if is_twin and state.known[other * state.players + seat]:
            state.known[other * state.players + seat] = False
            return
