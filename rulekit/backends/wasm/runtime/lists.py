"""The core's operations on lists. `depth` says how many levels of lists the items are."""

from typing import Any

from rulekit.backends.wasm.runtime.primitives import (
    cut_list,
    list_copy,
    lowest_bit,
    new_list,
    scratch,
    shifted,
    zeros,
)
from rulekit.core.prelude.primitives import NONE

HEADER_BYTES = 24
# Every card and space is a number of so many bits.
SMALL_BITS = 14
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


def list_contains(items: list[int], wanted: int) -> bool:
    """This and the next go through every item, as a branch that is guessed wrong costs more."""
    found = False
    for item in items:
        found |= item == wanted
    return found


def list_remove(items: list[int], item: int) -> None:
    passed = False
    for at in range(0, len(items) - 1):
        passed |= items[at] == item
        items[at] = items[at + passed]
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
    kept = new_list(len(items))
    count = 0
    scratch.distinct_calls += 1
    stamp = scratch.distinct_calls
    for item in items:
        if shifted(item, SMALL_BITS) != 0 or depth > 0:
            return distinct_by_hash(items, depth)
        kept[count] = item
        count += scratch.last_seen[item] != stamp
        scratch.last_seen[item] = stamp
    cut_list(kept, count)
    return kept


def distinct_by_hash(items: list[Any], depth: int) -> list[Any]:
    kept: list[Any] = []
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
    """Different small numbers, such as cards, are read off in order from a set of bits."""
    every = 0
    bits = 0
    for item in items:
        every |= item
        bits |= 1 << (item & 63)
    if shifted(every, SMALL_BITS) != 0 or every >> 6 > len(items):
        return shell_sort(items)
    result = new_list(len(items))
    count = 0
    if every < 64:
        count = put_bits(bits, 0, result, 0)
    else:
        words = zeros((every >> 6) + 1)
        for item in items:
            words[item >> 6] |= 1 << (item & 63)
        for at in range(0, len(words)):
            count = put_bits(words[at], 64 * at, result, count)
    if count < len(items):
        return shell_sort(items)
    return result


def put_bits(bits: int, first: int, numbers: list[int], at: int) -> int:
    while bits != 0:
        bit = lowest_bit(bits)
        numbers[at] = first + bit
        at += 1
        bits &= bits - 1
    return at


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
