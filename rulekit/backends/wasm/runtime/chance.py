"""The answers of `engine/bots/seeded.py`, drawn from the generator in the same order."""

from rulekit.backends.wasm.runtime.lists import counts_to_places
from rulekit.backends.wasm.runtime.primitives import (
    below,
    list_copy,
    new_list,
    random_bits,
    reaction_time,
    scratch,
    zeros,
)

MOST_RACERS_LISTED = 6


def ask_shuffle(question: int, cards: list[int]) -> bool:
    """Sorts by random keys. As they are evenly spread, buckets leave little to sort."""
    count = len(cards)
    keys = new_list(count)
    places = zeros(2 * count)
    for at in range(0, count):
        key = random_bits()
        keys[at] = key
        places[((key >> 21) * count) >> 31] += 1
    counts_to_places(places)
    unshuffled = list_copy(cards)
    bucketed = new_list(count)
    for at in range(0, count):
        key = keys[at]
        bucket = ((key >> 21) * count) >> 31
        place = places[bucket]
        places[bucket] = place + 1
        bucketed[place] = key
        cards[place] = unshuffled[at]
    sort_by_keys(cards, bucketed)
    return False


def sort_by_keys(items: list[int], keys: list[int]) -> None:
    """Both in place, and equal keys keep their order. It is quick only if little is out of place."""
    for start in range(1, len(keys)):
        key = keys[start]
        if keys[start - 1] > key:
            item = items[start]
            at = start
            while at > 0 and keys[at - 1] > key:
                keys[at] = keys[at - 1]
                items[at] = items[at - 1]
                at -= 1
            keys[at] = key
            items[at] = item


def ask_misjudges(question: int, seat: int) -> bool:
    bits = random_bits()
    is_wrong: bool = bits < scratch.error_bits[seat]
    return is_wrong


def ask_order(question: int, racers: list[int]) -> list[int]:
    order = list_copy(racers)
    count = len(order)
    if scratch.speeds_differ or count > MOST_RACERS_LISTED:
        times = new_list(count)
        for at in range(0, count):
            time = reaction_time(scratch.speed_bits[order[at]])
            times[at] = time
        sort_by_keys(order, times)
        return order
    orders = 1
    for factor in range(2, count + 1):
        orders *= factor
    # That one of all the orders, as `itertools.permutations` lists them.
    number = below(orders)
    for first in range(0, count - 1):
        orders //= count - first
        at = first
        while number >= orders:
            number -= orders
            at += 1
            seat = order[at]
            order[at] = order[first]
            order[first] = seat
    return order
