"""Answers for chance and for the bots, in place of the runtime's. Each is logged, and may come from a tape.

A draw is a cell with its turn above DRAW_BITS random bits. A tape's draws are used only in their own turns,
so that an edit to one turn leaves the others as they were. An order is its length, and then its cards.
"""

from rulekit.backends.generator import DRAW, DRAW_BITS
from rulekit.backends.wasm.runtime.primitives import generator, scratch, state

LOG_CELLS = 2**21
DRAW_EFFORT, CARD_EFFORT = 15, 20


def begin_tape() -> None:
    scratch.draw_count = 0
    scratch.order_cells = 0
    scratch.draw_cursor = 0
    scratch.order_cursor = 0
    scratch.shuffled_count = 0


def next_draw(ways: int) -> int:
    bits = -1
    if scratch.is_steered:
        bits = taped_draw()
    if bits < 0:
        bits = generator.draw()
        if bits * ways & DRAW < ways:
            bits = generator.evened(bits, ways)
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
        coin = generator.draw()
        if coin & 7 != 0:
            bits = scratch.draws[(scratch.draw_count - scratch.echo_gap) & (LOG_CELLS - 1)] & DRAW
    return bits


def below(number: int) -> int:
    bits = next_draw(number)
    return bits * number >> DRAW_BITS


def misjudges(seat: int) -> bool:
    bits = next_draw(1)
    return bits < generator.error_bits[seat]


def ask_shuffle(question: int, cards: list[int]) -> bool:
    generator.shuffle(cards)
    if scratch.is_steered and scratch.order_cursor < scratch.taped_order_cells:
        keep_taped_order(cards)
    log_order(cards)
    return False


def keep_taped_order(cards: list[int]) -> None:
    """Cards of the tape's next order are put into that order, and any others stay where they fell."""
    first = scratch.order_cursor + 1
    scratch.order_cursor = first + scratch.taped_orders[first - 1]
    scratch.shuffles += 1
    for card in cards:
        scratch.shuffled_in[card] = scratch.shuffles
    for at in range(first, scratch.order_cursor):
        scratch.taped_in[scratch.taped_orders[at]] = scratch.shuffles
    for place in range(0, len(cards)):
        if scratch.taped_in[cards[place]] == scratch.shuffles:
            while scratch.shuffled_in[scratch.taped_orders[first]] != scratch.shuffles:
                first += 1
            cards[place] = scratch.taped_orders[first]
            first += 1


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
