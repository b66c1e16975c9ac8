"""Saves the piles in one form for all that differ only in ways that nothing can tell. See `explore/cards.py`.

Each pile is its entries from the bottom, and then END_OF_PILE. An entry is a card, or a set of cards that lie
together in no order: a mark with their shuffle, or 0, and then a bit for each card of the game. Any order of
a shuffle's unseen cards is as likely as any other, and the order of an `orderless` pile does not matter.
"""

from rulekit.backends.wasm.runtime.primitives import lowest_bit, program, scratch, state
from rulekit.core.prelude.primitives import NONE

END_OF_PILE, FIRST_MARK = -1, -2
# A set has so many bits in each of its cells.
CELL_SHIFT, CELL_BITS = 5, 32
CARDS_AN_EFFORT = 4


def save_piles(at: int, spared: int, renames: bool) -> int:
    """From that cell, and gives the next. The card `spared` stays where it lies.

    If it `renames`, it numbers the copies of each card in the order in which they lie, and notes each one's
    new number. That is only for between turns, when no local can hold a card.
    """
    if renames:
        for card in range(0, scratch.card_count):
            scratch.by_card[card] = card
    scratch.shuffle_count = 0
    scratch.effort += scratch.card_count // CARDS_AN_EFFORT
    for pile in range(0, scratch.pile_count):
        # The shuffle of the set that is being filled, or -1.
        filling = -1
        bits = 0
        for card in state.piles[pile]:
            shuffle = state.unseen[card]
            new = card
            if renames:
                first = scratch.first_copy[card]
                new = scratch.copies[scratch.by_card[first]]
                scratch.by_card[first] += 1
                scratch.renamed[card] = new
            if shuffle != filling or card == spared:
                if shuffle == 0 and not scratch.orderless[pile]:
                    scratch.cells[at] = new
                    at += 1
                    filling = -1
                    bits = 0
                else:
                    bits = at + 1
                    at = begin_set(at, shuffle)
                    filling = -1 if card == spared else shuffle
            if bits > 0:
                scratch.cells[bits + (new >> CELL_SHIFT)] |= 1 << (new & CELL_BITS - 1)
        scratch.cells[at] = END_OF_PILE
        at += 1
    if renames:
        program.rename_in_state()
    return at


def begin_set(at: int, shuffle: int) -> int:
    """Shuffles are numbered anew, from 1, as they are met."""
    number = 0
    if shuffle > 0:
        scratch.shuffles[scratch.shuffle_count] = shuffle
        while scratch.shuffles[number] != shuffle:
            number += 1
        number += 1
        scratch.shuffle_count = max(scratch.shuffle_count, number)
    scratch.cells[at] = FIRST_MARK - number
    end: int = at + 1 + scratch.set_cells
    for cell in range(at + 1, end):
        scratch.cells[cell] = 0
    return end


def restore_piles(at: int) -> int:
    """With where each card is, and which are unseen."""
    state.open_shuffles = 0
    for pile in range(0, scratch.pile_count):
        state.piles[pile] = []
        while scratch.kept[at] != END_OF_PILE:
            entry = scratch.kept[at]
            at += 1
            if entry >= 0:
                lay_card(entry, pile, 0)
            else:
                state.open_shuffles = max(state.open_shuffles, FIRST_MARK - entry)
                for cell in range(0, scratch.set_cells):
                    bits = scratch.kept[at + cell]
                    while bits != 0:
                        bit = lowest_bit(bits)
                        lay_card((cell << CELL_SHIFT) + bit, pile, FIRST_MARK - entry)
                        bits &= bits - 1
                at += scratch.set_cells
        at += 1
    return at


def lay_card(card: int, pile: int, shuffle: int) -> None:
    state.piles[pile].append(card)
    state.where[card] = pile
    state.unseen[card] = shuffle


def find_candidates(lying: int) -> int:
    """What an unseen card may turn out to be, with one copy standing for each of the others. Gives how many.

    Any number in the cells from `named_from` may name a copy, which then stands only for itself.
    """
    for card in range(0, scratch.card_count):
        scratch.times_named[card] = 0
        scratch.by_card[card] = -1
        scratch.stands_for[card] = 0
    if scratch.may_name_open_cards:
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
