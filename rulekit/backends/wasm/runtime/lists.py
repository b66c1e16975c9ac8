"""The core's operations on lists. `depth` says how many levels of lists the items are."""

from typing import Any

from rulekit.backends.wasm.runtime.primitives import list_copy, new_list, shifted, zeros
from rulekit.core.prelude.primitives import NONE

HEADER_BYTES = 24
FEW = 12
SCRAMBLER = 0x2545F4914F6CDD1D


def list_range(start: int, stop: int) -> list[int]:
    numbers = new_list(max(0, stop - start))
    for at in range(0, stop - start):
        numbers[at] = start + at
    return numbers


def list_reversed(items: list[int]) -> list[int]:
    at = len(items)
    turned = new_list(at)
    for item in items:
        at -= 1
        turned[at] = item
    return turned


def list_copies(first: int, count: int) -> list[list[int]]:
    """Of the lists whose headers lie in a row from that address."""
    copies = new_list(count)
    for at in range(0, count):
        copy = list_copy(first + at * HEADER_BYTES)
        copies[at] = copy
    return copies


def list_find(items: list[int], wanted: int) -> int:
    """Its first index, or -1."""
    at = 0
    for item in items:
        if item == wanted:
            return at
        at += 1  # noqa: SIM113
    return -1


def list_find_deep(items: list[Any], wanted: Any, depth: int) -> int:
    for at in range(0, len(items)):
        same = values_equal(items[at], wanted, depth)
        if same:
            return at
    return -1


def list_remove(items: list[int], item: int) -> None:
    found = list_find(items, item)
    for at in range(found + 1, len(items)):
        items[at - 1] = items[at]
    items.pop()


def values_equal(one: Any, other: Any, depth: int) -> bool:
    if one == other:
        return True
    if depth == 0 or one == NONE or other == NONE or len(one) != len(other):
        return False
    for at in range(0, len(one)):
        if one[at] != other[at]:
            same = values_equal(one[at], other[at], depth - 1)
            if not same:
                return False
    return True


def value_hash(value: Any, depth: int) -> int:
    mixed: int = value
    if depth > 0 and value != NONE:
        mixed = len(value)
        for item in value:
            inner = value_hash(item, depth - 1)
            mixed = (mixed ^ inner) * SCRAMBLER
    mixed = (mixed ^ shifted(mixed, 32)) * SCRAMBLER
    return mixed ^ shifted(mixed, 32)


def list_distinct(items: list[Any], depth: int) -> list[Any]:
    kept: list[Any] = []
    if depth == 0 and len(items) <= FEW:
        for item in items:
            if not item in kept:  # noqa: E713
                kept.append(item)
        return kept
    mask = 1
    while mask < 2 * len(items):
        mask = 2 * mask + 1
    # A hash table of places in `kept`, counted from 1.
    places = zeros(mask + 1)
    for item in items:
        at = value_hash(item, depth)
        while places[at & mask] != 0:
            same = values_equal(kept[places[at & mask] - 1], item, depth)
            if same:
                break
            at += 1
        if places[at & mask] == 0:
            kept.append(item)
            places[at & mask] = len(kept)
    return kept


def list_sorted(items: list[int]) -> list[int]:
    if len(items) > FEW:
        low = items[0]
        high = low
        for item in items:
            low = min(low, item)
            high = max(high, item)
        if high - low < 4 * len(items):
            return counting_sort(items, low, high)
    return shell_sort(items)


def counting_sort(items: list[int], low: int, high: int) -> list[int]:
    places = zeros(high - low + 1)
    for item in items:
        places[item - low] += 1
    counts_to_places(places)
    result = new_list(len(items))
    for item in items:
        place = places[item - low]
        result[place] = item
        places[item - low] = place + 1
    return result


def counts_to_places(counts: list[int]) -> None:
    """Each becomes the sum of those before it."""
    total = 0
    for at in range(0, len(counts)):
        count = counts[at]
        counts[at] = total
        total += count


def shell_sort(items: list[int]) -> list[int]:
    result = list_copy(items)
    gap = 1
    while 4 * gap < len(items):
        gap = 3 * gap + 1
    while gap > 0:
        for start in range(gap, len(items)):
            item = result[start]
            at = start
            while at >= gap and result[at - gap] > item:
                result[at] = result[at - gap]
                at -= gap
            result[at] = item
        gap //= 3
    return result
