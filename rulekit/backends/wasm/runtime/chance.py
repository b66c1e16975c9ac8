"""The answers of `engine/bots/seeded.py`, drawn from the generator in the same order."""

from itertools import permutations

from rulekit.backends.wasm.runtime.primitives import (
    below,
    list_copy,
    new_list,
    random_bits,
    random_list,
    reaction_time,
    scratch,
    sort_by_rank,
    zeros,
)

MOST_RACERS_LISTED = 6
# For each number of racers, every order of them, with three bits for each place.
ORDERS = tuple(
    tuple(
        sum(racer << 3 * place for place, racer in enumerate(order)) for order in permutations(range(count))
    )
    for count in range(MOST_RACERS_LISTED + 1)
)
MOST_RANKED = 160


def ask_shuffle(question: int, cards: list[int]) -> bool:
    keys = random_list(len(cards))
    is_sorted = False
    if 0 < len(cards) <= MOST_RANKED:
        is_sorted = sort_by_rank(cards, keys)
    if not is_sorted:
        sort_by_buckets(cards, keys)
    return False


def sort_by_buckets(items: list[int], keys: list[int]) -> None:
    """As the keys are evenly spread, a bucket for each item leaves little to sort."""
    count = len(keys)
    starts = zeros(count + 1)
    for key in keys:
        starts[((key >> 21) * count >> 32) + 1] += 1
    for bucket in range(1, count):
        starts[bucket] += starts[bucket - 1]
    unsorted = list_copy(items)
    placed = new_list(count)
    for at in range(0, count):
        bucket = (keys[at] >> 21) * count >> 32
        placed[starts[bucket]] = keys[at]
        items[starts[bucket]] = unsorted[at]
        starts[bucket] += 1
    sort_by_keys(items, placed)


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
    count = len(racers)
    if scratch.speeds_differ or count > MOST_RACERS_LISTED:
        return by_reaction_time(racers)
    number = below(len(ORDERS[count]))
    places = ORDERS[count][number]
    order = new_list(count)
    for at in range(0, count):
        order[at] = racers[places & 7]
        places >>= 3
    return order


def by_reaction_time(racers: list[int]) -> list[int]:
    order = list_copy(racers)
    times = new_list(len(order))
    for at in range(0, len(order)):
        time = reaction_time(scratch.speed_bits[order[at]])
        times[at] = time
    sort_by_keys(order, times)
    return order
