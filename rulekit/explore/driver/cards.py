"""Gives one form to positions that differ only in ways that nothing can tell. See `explore/cards.py`.

It leaves `where` out of date, as a position does not hold that.
"""

from rulekit.backends.wasm.runtime.primitives import program, scratch, state
from rulekit.core.prelude.primitives import NONE, ordered


def sort_pile(pile: int) -> None:
    """Not while it has unseen cards, as a reveal may be going through it."""
    is_sorted = True
    last = -1
    for card in state.piles[pile]:
        if state.unseen[card] > 0:
            return
        is_sorted = is_sorted and last < card
        last = card
    if not is_sorted:
        state.piles[pile] = ordered(state.piles[pile])


def sort_unseen(spared: int) -> None:
    """Any order of a shuffle's unseen cards is as likely as any other. `spared` stays where it lies."""
    shuffles = [0]
    for pile in range(0, scratch.pile_count):
        last = 0
        for card in state.piles[pile]:
            if state.unseen[card] != last:
                last = state.unseen[card]
                if last not in shuffles:
                    shuffles.append(last)
    for number in range(1, len(shuffles)):
        lay_in_order(shuffles[number], spared)
    if len(shuffles) > 2 or shuffles[-1] > 1:
        for card in range(0, scratch.card_count):
            state.unseen[card] = shuffles.index(state.unseen[card])
    state.open_shuffles = len(shuffles) - 1


def lay_in_order(shuffle: int, spared: int) -> None:
    count = 0
    for card in range(0, scratch.card_count):
        scratch.by_card[count] = card
        count += state.unseen[card] == shuffle and card != spared
    count = 0
    for pile in range(0, scratch.pile_count):
        for depth in range(0, len(state.piles[pile])):
            card = state.piles[pile][depth]
            if state.unseen[card] == shuffle and card != spared:
                state.piles[pile][depth] = scratch.by_card[count]
                count += 1


def rename_copies() -> None:
    """Numbers the copies of each card in the order in which they lie, and notes each one's new number.

    Only for between turns, when no local can hold a card.
    """
    for card in range(0, scratch.card_count):
        scratch.by_card[card] = card
        scratch.was_unseen[card] = state.unseen[card]
    for pile in range(0, scratch.pile_count):
        for depth in range(0, len(state.piles[pile])):
            card = state.piles[pile][depth]
            first = scratch.first_copy[card]
            new = scratch.by_card[first]
            scratch.by_card[first] = scratch.next_copy[new]
            scratch.renamed[card] = new
            state.piles[pile][depth] = new
            state.unseen[new] = scratch.was_unseen[card]
    program.rename_in_state()


def find_candidates(lying: int) -> int:
    """What an unseen card may turn out to be, with one copy standing for each of the others. Gives how many.

    Any number in the cells from `named_from` may name a copy, which then stands only for itself.
    """
    for card in range(0, scratch.card_count):
        scratch.times_named[card] = 0
        scratch.by_card[card] = -1
        scratch.stands_for[card] = 0
    for at in range(scratch.named_from, scratch.kept_count):
        cell = scratch.kept[at]
        if cell != NONE and 0 <= cell < scratch.card_count:
            scratch.times_named[cell] += 1
    # The reveal itself holds it, only to swap it.
    scratch.times_named[lying] -= 1
    for card in range(0, scratch.card_count):
        if state.unseen[card] == state.unseen[lying]:
            standing = card
            if scratch.times_named[card] == 0:
                first = scratch.first_copy[card]
                if scratch.by_card[first] < 0:
                    scratch.by_card[first] = card
                standing = scratch.by_card[first]
            scratch.stands_for[standing] += 1
    count = 0
    for card in range(0, scratch.card_count):
        for _ in range(0, scratch.stands_for[card]):
            scratch.candidates[count] = card
            count += 1
    return count
