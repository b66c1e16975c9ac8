"""The answers to a question are numbered from 0, each by its place. These work out the less plain ones."""

from rulekit.backends.wasm.runtime.primitives import scratch
from rulekit.base import limits
from rulekit.core.prelude.primitives import NONE, joined
from rulekit.explore.driver.frames import TOO_MANY_ORDERS

MOST_PUT_IN_ORDER = 8
SEAT_BITS = 5


def count_orders(items: list[int]) -> int:
    if len(items) > MOST_PUT_IN_ORDER:
        scratch.status = TOO_MANY_ORDERS
        return 0
    orders = 1
    for size in range(2, len(items) + 1):
        orders *= size
    return orders


def order_at(items: list[int], place: int) -> list[int]:
    """They come as from `itertools.permutations`."""
    left = joined(items, [])
    order = []
    each = count_orders(items)
    while len(left) > 0:
        each //= len(left)
        item = left[place // each]
        order.append(item)
        left.remove(item)
        place %= each
    return order


def seats_as_number(seats: list[int]) -> int:
    """A digit for each, counted from 1, the first one highest."""
    number = 0
    for at in range(0, min(len(seats), MOST_PUT_IN_ORDER)):
        number = number << SEAT_BITS | seats[at] + 1
    return number


def seats_as_bits(seats: list[int]) -> int:
    bits = 0
    for seat in seats:
        bits |= 1 << seat
    return bits


def acts_in_race(passed: list[int], able: list[int], offers: list[list[int]], optional: bool) -> list[int]:
    """Each is `index * limits.PLAYERS + seat`, or NONE if nobody acts."""
    acts = []
    # A racer's one try may have come at a moment with nothing to choose.
    all_passed = True
    for at in range(0, len(able)):
        all_passed = all_passed and able[at] in passed
        for index in range(0, len(offers[at % len(offers)])):
            acts.append(index * limits.PLAYERS + able[at])
    if optional or all_passed:
        acts.append(NONE)
    return acts
