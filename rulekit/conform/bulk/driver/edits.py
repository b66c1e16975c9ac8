"""Takes a kept tape, and changes it a little. Changes near its end are the likeliest to help."""

from rulekit.backends.generator import DRAW, DRAW_BITS
from rulekit.backends.wasm.runtime.primitives import generator, scratch, state
from rulekit.conform.bulk.driver.corpus import DEALT, DRAWS, HEADER, ORDER_CELLS, TAPE_CELLS, TURN

MOST_ECHOES = 64


def any_below(number: int) -> int:
    bits = generator.draw()
    return bits * number >> DRAW_BITS


def small_below(number: int) -> int:
    """Each size, as counted in binary digits, is about as likely as any other."""
    digits = 1
    while 1 << digits < number:
        digits += 1
    digits = any_below(digits)
    return any_below(min(number, 2 << digits))


def edited_tape(kept: int) -> int:
    """Gives the turn in which the tape now ends."""
    last_turn: int = scratch.kept[kept + TURN]
    dice = generator.draw()
    since = 0
    shift = 0
    if dice & 7 == 0 and scratch.kept[kept + DRAWS] > 0:
        # A round or two are played twice, or left out.
        since = small_below(last_turn + 1)
        since = last_turn - since
        shift = state.players * (1 + (dice >> 3 & 1)) * (1 - (dice >> 3 & 2))
        shift = min(shift, since)
    load_tape(kept, since, shift)
    scratch.echoes = 0
    if dice >> 5 & 3 == 0:
        echoes = small_below(MOST_ECHOES)
        gap = small_below(MOST_ECHOES // 4)
        scratch.echoes = 2 + echoes
        scratch.echo_gap = 1 + gap
    if scratch.taped_order_cells > 0 and dice >> 7 & 3 != 0:
        at = some_order(True)
        shuffle_beneath(at, scratch.kept[kept + DEALT])
    edits = 0 if shift != 0 or dice >> 9 & 7 == 0 else 1 + (dice >> 12 & 1) * (dice >> 13 & 3)
    for _ in range(0, edits):
        coin = generator.draw()
        if scratch.taped_order_cells > 0 and (scratch.taped_draw_count == 0 or coin & 1 == 0):
            edit_order(scratch.kept[kept + DEALT])
        elif scratch.taped_draw_count > 0:
            edit_draws()
    return last_turn + shift


def load_tape(kept: int, since: int, shift: int) -> None:
    """After turn `since`, each turn gets the draws of the one `shift` before it."""
    draws = scratch.kept[kept + DRAWS]
    count = 0
    for at in range(kept + HEADER, kept + HEADER + draws):
        if scratch.kept[at] >> DRAW_BITS <= since:
            scratch.taped_draws[count] = scratch.kept[at]
            count += 1
    for at in range(kept + HEADER, kept + HEADER + draws):
        if scratch.kept[at] >> DRAW_BITS > since - shift and count < TAPE_CELLS:
            scratch.taped_draws[count] = scratch.kept[at] + (shift << DRAW_BITS)
            count += 1
    scratch.taped_draw_count = count
    scratch.taped_order_cells = scratch.kept[kept + ORDER_CELLS]
    for at in range(0, scratch.taped_order_cells):
        scratch.taped_orders[at] = scratch.kept[kept + HEADER + draws + at]
    scratch.effort += 2 * draws + scratch.taped_order_cells


def place_before(end: int) -> int:
    coin = generator.draw()
    if coin & 1 == 0:
        return any_below(end)
    back = small_below(end)
    return end - 1 - back


def edit_draws() -> None:
    count = scratch.taped_draw_count
    way = any_below(8)
    at = place_before(count)
    if way < 2:
        at = small_below(count)
        scratch.taped_draw_count = count - 1 - at
        return
    bits = generator.draw()
    if way == 2:
        other = place_before(count)
        bits = scratch.taped_draws[other] & DRAW
    elif way == 3:
        # The first option or the last, such as a die's lowest face or its highest.
        bits = DRAW * (bits >> (DRAW_BITS - 1))
    scratch.taped_draws[at] += bits - (scratch.taped_draws[at] & DRAW)


def some_order(last: bool) -> int:
    at = 0
    seen = 0
    chosen = 0
    while at < scratch.taped_order_cells:
        seen += 1
        lot = any_below(seen)
        if last or lot == 0:
            chosen = at
        at += scratch.taped_orders[at] + 1
    return chosen


def edit_order(dealt: int) -> None:
    """Depths count from the top card. Of the last order, only the cards that were `dealt` have mattered."""
    dice = generator.draw()
    at = some_order(dice & 3 == 0)
    size = scratch.taped_orders[at]
    if size < 2:
        return
    if at + size + 1 < scratch.taped_order_cells or not 0 < dealt < size:
        dealt = size
    depth = place_before(dealt)
    if dealt == size and dice >> 2 & 3 == 0:
        depth = small_below(size)
    way = dice >> 4 & 7
    other = any_below(size)
    top = at + size
    if way == 0:
        shuffle_beneath(at, depth)
    elif way < 3:
        # One card moves, and those between close up.
        step = 1 if other > depth else -1
        while depth != other:
            swap_cards(top - depth, top - depth - step)
            depth += step
    else:
        swap_cards(top - depth, top - other)


def swap_cards(one: int, other: int) -> None:
    card = scratch.taped_orders[one]
    scratch.taped_orders[one] = scratch.taped_orders[other]
    scratch.taped_orders[other] = card


def shuffle_beneath(at: int, depth: int) -> None:
    for place in range(1, scratch.taped_orders[at] - max(0, depth)):
        other = any_below(place + 1)
        swap_cards(at + 1 + place, at + 1 + other)
