"""A driver that makes up a game which fits the evidence. See `backends/wasm` for what a driver is.

It deals the hidden cards as the step began, and then answers the step's questions as the script says. A guess
that comes to another choice, or shows the player another table, is a misfit and raises a fault.
"""

from rulekit.backends.wasm.runtime.primitives import program, reset_state, save_state, scratch, state
from rulekit.base import limits
from rulekit.core.prelude.primitives import NONE, RaisedFault

# A line of the script has the label of a question, a seat, how the answer is given, and a value.
LINE = 4
BY_INDEX, BY_VALUE, BY_PLACE, ANY_OPTION, DECLINED, TO_DECIDE = range(6)
# A place is a pile times PLACES, plus an index into it.
PLACES = limits.CARDS
# A pattern is a look times SIDE_SETS, plus the sides that were seen. 0 fits every card.
SIDE_SETS = 4
# Park and Miller's generator, which needs no more than the core's own arithmetic.
MODULUS, MULTIPLIER, SPAN = 2**31 - 1, 48271, 2**31


def random_below(count: int) -> int:
    seed: int = scratch.seed * MULTIPLIER % MODULUS
    scratch.seed = seed
    return seed * count // SPAN


def save_start() -> None:
    """Saves the start of the step, with its gaps, to slot 0."""
    reset_state()
    for at in range(0, scratch.start_cells_length):
        program.set_cell(at, scratch.start_cells[at])
    at = 0
    for pile in range(0, scratch.start_sizes_length):
        state.piles[pile] = []
        for _ in range(0, scratch.start_sizes[pile]):
            state.piles[pile].append(scratch.start_cards[at])
            at += 1
    save_state(0)


def deal() -> None:
    at = 0
    while at < scratch.lots_length:
        at = deal_lot(at)
    at = 0
    while at < scratch.mixes_length:
        at = mix_places(at)
    for at in range(0, scratch.pointers_length // 2):
        place = scratch.pointers[2 * at + 1]
        if place == NONE:
            place = random_below(scratch.unseen_places_length)
            place = scratch.unseen_places[place]
        program.set_cell(scratch.pointers[2 * at], state.piles[place // PLACES][place % PLACES])
    for at in range(0, scratch.heaps_length // 3):
        place = scratch.heaps[3 * at + 1]
        card = state.piles[place // PLACES][place % PLACES]
        program.set_cell(scratch.heaps[3 * at] + card, scratch.heaps[3 * at + 2])
    at = 0
    while at < scratch.dice_length:
        face = random_below(scratch.dice[at + 2])
        program.set_cell(scratch.dice[at], scratch.die_faces[scratch.dice[at + 1] + face])
        at += 3
    count = scratch.secret_cells_length
    if count > 0:
        row = random_below(scratch.secret_rows_length // count)
        for at in range(0, count):
            program.set_cell(scratch.secret_cells[at], scratch.secret_rows[row * count + at])


def deal_lot(start: int) -> int:
    """A lot is a count, and that many cards, places and patterns. Gives where the next one starts."""
    count: int = scratch.lots[start]
    cards = []
    for at in range(0, count):
        cards.append(scratch.lots[start + 1 + at])
    for at in range(0, count):
        bring_forward(cards, at, scratch.lots[start + 1 + 2 * count + at])
        place = scratch.lots[start + 1 + count + at]
        state.piles[place // PLACES][place % PLACES] = cards[at]
        state.where[cards[at]] = place // PLACES
    return start + 1 + 3 * count


def mix_places(start: int) -> int:
    """A mix is a count, a pile, and that many indices into it. Gives where the next one starts."""
    count: int = scratch.mixes[start]
    pile = scratch.mixes[start + 1]
    for at in range(0, count):
        other = random_below(at + 1)
        one = scratch.mixes[start + 2 + at]
        other = scratch.mixes[start + 2 + other]
        card = state.piles[pile][one]
        state.piles[pile][one] = state.piles[pile][other]
        state.piles[pile][other] = card
    return start + 2 + count


def bring_forward(cards: list[int], first: int, pattern: int) -> None:
    """Swaps into place `first` any card from there on that fits the pattern."""
    for at in range(first, len(cards)):
        other = random_below(len(cards) - at)
        card = cards[at + other]
        cards[at + other] = cards[at]
        cards[at] = cards[first]
        cards[first] = card
        if scratch.looks[card * SIDE_SETS + pattern % SIDE_SETS] == pattern // SIDE_SETS:
            return
    raise RaisedFault(0, "misfit")


def shuffle_as_seen(question: int, cards: list[int]) -> None:
    """The line's value points to an index and a pattern for each card, the most telling first."""
    fits = comes_next(question, len(cards))
    if not fits:
        raise RaisedFault(0, "misfit")
    start = scratch.script[scratch.line + 3]
    scratch.line += LINE
    left = []
    for card in cards:
        left.append(card)
    for at in range(0, len(cards)):
        bring_forward(left, at, scratch.shuffles[start + 2 * at + 1])
        cards[scratch.shuffles[start + 2 * at]] = left[at]


def comes_next(question: int, seat: int) -> bool:
    line = scratch.line
    fits: bool = scratch.script[line] == scratch.labels[question] and scratch.script[line + 1] == seat
    return fits


def scripted_answer(options: list[int]) -> int:
    line = scratch.line
    scratch.line = line + LINE
    return find_option(options, scratch.script[line + 2], scratch.script[line + 3])


def find_option(options: list[int], how: int, value: int) -> int:
    if how == DECLINED:
        return NONE
    if how == ANY_OPTION:
        scratch.is_certain = False
        return random_below(len(options))
    if how == BY_INDEX and value < len(options):
        return value
    if how == BY_VALUE and value in options:
        return options.index(value)
    if how == BY_PLACE and value % PLACES < len(state.piles[value // PLACES]):
        card = state.piles[value // PLACES][value % PLACES]
        if card in options:
            return options.index(card)
    raise RaisedFault(0, "misfit")


def check_view(options: list[int]) -> None:
    """At the choice to decide: the player must see what it really sees."""
    if 2 * len(options) != scratch.root_options_length:
        raise RaisedFault(0, "misfit")
    for at in range(0, len(options)):
        find_option(options, scratch.root_options[2 * at], scratch.root_options[2 * at + 1])
    for at in range(0, scratch.view_sizes_length):
        if len(state.piles[at]) != scratch.view_sizes[at]:
            raise RaisedFault(0, "misfit")
    for at in range(0, scratch.view_cells_length // 2):
        value = program.cell(scratch.view_cells[2 * at])
        if value != scratch.view_cells[2 * at + 1]:
            raise RaisedFault(0, "misfit")
    for at in range(0, scratch.view_cards_length // 2):
        place = scratch.view_cards[2 * at]
        pattern = scratch.view_cards[2 * at + 1]
        card = state.piles[place // PLACES][place % PLACES]
        if scratch.looks[card * SIDE_SETS + pattern % SIDE_SETS] != pattern // SIDE_SETS:
            raise RaisedFault(0, "misfit")
