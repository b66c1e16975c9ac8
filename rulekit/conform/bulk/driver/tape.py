"""Answers for chance and for the bots, in place of the runtime's. Each is logged, and may come from a tape.

A draw is a cell with its turn above DRAW_BITS random bits. A tape's draws are used only in their own turns,
so that an edit to one turn leaves the others as they were. An order is its length, and then its cards.
"""

from rulekit.backends.wasm.runtime.chance import MOST_RANKED, sort_by_buckets
from rulekit.backends.wasm.runtime.primitives import new_list, scratch, shifted, sort_by_rank, state
from rulekit.conform.cases import DRAW_BITS, MIX_FIRST, MIX_SECOND, MIX_STEP

# The runtime's keys and rates of error have 53 bits.
SPARE_BITS = 53 - DRAW_BITS
DRAW = 2**DRAW_BITS - 1
LOG_CELLS = 2**21
DRAW_EFFORT, CARD_EFFORT = 15, 20


def fresh_draw() -> int:
    """As `_split_mix` in `cases.py`."""
    bits = scratch.generator + MIX_STEP
    scratch.generator = bits
    bits = (bits ^ shifted(bits, 30)) * MIX_FIRST
    bits = (bits ^ shifted(bits, 27)) * MIX_SECOND
    return shifted(bits ^ shifted(bits, 31), 64 - DRAW_BITS)


def begin_tape() -> None:
    scratch.draw_count = 0
    scratch.order_cells = 0
    scratch.draw_cursor = 0
    scratch.order_cursor = 0
    scratch.shuffled_count = 0


def next_draw() -> int:
    bits = -1
    if scratch.is_steered:
        bits = taped_draw()
    if bits < 0:
        bits = fresh_draw()
    scratch.draws[scratch.draw_count & (LOG_CELLS - 1)] = state.turn << DRAW_BITS | bits
    scratch.draw_count += 1
    scratch.effort += DRAW_EFFORT
    return bits


def taped_draw() -> int:
    """Where the tape has none, an earlier draw may come again, which makes runs. Otherwise it is -1."""
    at = scratch.draw_cursor
    while at < scratch.taped_draw_count and scratch.taped_draws[at] >> DRAW_BITS < state.turn:
        at += 1
    scratch.draw_cursor = at
    bits: int = -1
    if at < scratch.taped_draw_count and scratch.taped_draws[at] >> DRAW_BITS == state.turn:
        scratch.draw_cursor = at + 1
        bits = scratch.taped_draws[at] & DRAW
    elif scratch.echoes > 0 and scratch.draw_count >= scratch.echo_gap:
        scratch.echoes -= 1
        coin = fresh_draw()
        if coin & 7 != 0:
            bits = scratch.draws[(scratch.draw_count - scratch.echo_gap) & (LOG_CELLS - 1)] & DRAW
    return bits


def below(number: int) -> int:
    bits = next_draw()
    return bits * number >> DRAW_BITS


def ask_below(question: int, number: int) -> int:
    bits = next_draw()
    return bits * number >> DRAW_BITS


def ask_misjudges(question: int, seat: int) -> bool:
    bits = next_draw()
    is_wrong: bool = bits << SPARE_BITS < scratch.error_bits[seat]
    return is_wrong


def reaction_time(speed: int) -> int:
    """All racers of a search are equally fast."""
    return next_draw()


def ask_shuffle(question: int, cards: list[int]) -> bool:
    """Cards of the tape's next order keep that order, and any others fall among them by chance."""
    count = len(cards)
    scratch.shuffles += 1
    if scratch.is_steered and scratch.order_cursor < scratch.taped_order_cells:
        size = scratch.taped_orders[scratch.order_cursor]
        for place in range(0, size):
            card = scratch.taped_orders[scratch.order_cursor + 1 + place]
            scratch.card_keys[card] = (place << DRAW_BITS) // size
            scratch.keyed_in[card] = scratch.shuffles
        scratch.order_cursor += size + 1
    keys = new_list(count)
    for at in range(0, count):
        key = scratch.card_keys[cards[at]]
        if scratch.keyed_in[cards[at]] != scratch.shuffles:
            key = fresh_draw()
        keys[at] = key << SPARE_BITS
    is_sorted = False
    if 0 < count <= MOST_RANKED:
        is_sorted = sort_by_rank(cards, keys)
    if not is_sorted:
        sort_by_buckets(cards, keys)
    log_order(cards)
    return False


def log_order(cards: list[int]) -> None:
    at = scratch.order_cells
    scratch.order_cells += len(cards) + 1
    scratch.effort += CARD_EFFORT * len(cards)
    scratch.shuffled_count = len(cards)
    if len(cards) > 0:
        scratch.shuffled_pile = state.where[cards[0]]
    if scratch.order_cells <= LOG_CELLS:
        scratch.orders[at] = len(cards)
        for card in cards:
            at += 1
            scratch.orders[at] = card
