"""Packs a position's cells into a key, and gives each key a number.

A key is a header and some words of 63 bits, in which each cell has a code of Elias's: so many zeros, a one,
and as many more bits. The host says which number gets which. One that has none follows in full.
Keys are compared whole, so the hash only ever saves time.
"""

from rulekit.backends.wasm.runtime.primitives import lowest_bit, scratch
from rulekit.core.prelude.primitives import NONE
from rulekit.explore.driver.frames import FULL, POINT

LEAST_CODED, MOST_CODED, SIZE_BITS, WORD_BITS = -256, 1787, 6, 63
# What the codes come to of `none`, of a number of WIDE_BITS, and of any other that has no code of its own.
NONE_VALUE, WIDE_VALUE, ESCAPE_VALUE, WIDE_BITS = 3, 7, 2047, 32
# Each is its bits, over how many they are.
NONE_CODE, ESCAPE_CODE = 0b110 << SIZE_BITS | 3, ESCAPE_VALUE << 10 + SIZE_BITS | 21
WIDE_CODE, WIDE_SHIFT = 0b11100 << SIZE_BITS | 5 + WIDE_BITS, 5 + SIZE_BITS
# A header has the position's number, how many words follow, and whether it is between turns or at the end.
NUMBER_SHIFT, WORDS = 24, 2**23 - 1
# An entry of the table has the place of a key, under the high bits of its hash.
PLACE, HASH, FACTOR = 2**28 - 1, 2**62 - 1, 0x2545F4914F6CDD1D
# What each point is.
WITHIN, PICKS, REVEALS, BETWEEN, ENDS = range(5)


def pack(header: int) -> int:
    """Writes `cells` as a key to that place of `staged`, and gives the place after it."""
    at = header + 1
    word = 0
    used = 0
    for index in range(0, scratch.top):
        cell = scratch.cells[index]
        code = NONE_CODE
        if cell != NONE:
            if LEAST_CODED <= cell <= MOST_CODED:
                code = scratch.codes[cell - LEAST_CODED]
            else:
                code = cell << WIDE_SHIFT | WIDE_CODE if cell >> WIDE_BITS == 0 else ESCAPE_CODE
        size = code & (1 << SIZE_BITS) - 1
        if used + size > WORD_BITS:
            scratch.staged[at] = word
            at += 1
            word = 0
            used = 0
        word |= code >> SIZE_BITS << used
        used += size
        if code == ESCAPE_CODE:
            scratch.staged[at] = word
            scratch.staged[at + 1] = cell
            at += 2
            word = 0
            used = 0
    scratch.staged[at] = word
    scratch.staged[header] = (at - header) << 1 | (scratch.kinds[scratch.cells[POINT]] >= BETWEEN)
    return at + 1


def unpack(header: int) -> None:
    """Writes the key at that place of `keys` to `kept`."""
    at = header + 1
    end = at + (scratch.keys[header] >> 1 & WORDS)
    count = 0
    while at < end:
        word = scratch.keys[at]
        at += 1
        while word != 0:
            zeros = lowest_bit(word)
            word >>= zeros + 1
            value = 1 << zeros | word & (1 << zeros) - 1
            word >>= zeros
            if value == WIDE_VALUE:
                scratch.kept[count] = word & (1 << WIDE_BITS) - 1
                word >>= WIDE_BITS
            elif value == ESCAPE_VALUE:
                scratch.kept[count] = scratch.keys[at]
                at += 1
            else:
                scratch.kept[count] = NONE if value == NONE_VALUE else scratch.values[value]
            count += 1
    scratch.kept_count = count


def mixed(hashed: int, word: int) -> int:
    hashed = (hashed ^ word) * FACTOR & HASH
    return hashed ^ hashed >> 31


def hash_of_staged(header: int) -> int:
    hashed = 0
    for at in range(header + 1, header + 1 + (scratch.staged[header] >> 1)):
        hashed = mixed(hashed, scratch.staged[at])
    return mixed(hashed, 0)


def find(header: int, hashed: int) -> int:
    """The place in `keys` of a staged key. A new one is added, if there is room."""
    slot = hashed & scratch.table_mask
    entry: int = scratch.table[slot]
    words = scratch.staged[header] >> 1
    while entry != 0:
        if entry ^ hashed <= PLACE and scratch.keys[entry & PLACE] >> 1 & WORDS == words:
            differing = 0
            for at in range(1, words + 1):
                differing |= scratch.keys[(entry & PLACE) + at] ^ scratch.staged[header + at]
            if differing == 0:
                return entry & PLACE
        slot = slot + 1 & scratch.table_mask
        entry = scratch.table[slot]
    place: int = scratch.keys_end
    if place + words >= scratch.most_words or scratch.size >= scratch.most_positions:
        scratch.status = FULL
        return 0
    add_key(header)
    scratch.table[slot] = hashed - (hashed & PLACE) + place
    scratch.waiting += scratch.staged[header] & 1
    scratch.size += 1
    if 8 * scratch.size > 5 * scratch.table_mask:
        grow_table()
    return place


def add_key(header: int) -> None:
    place = scratch.keys_end
    words = scratch.staged[header] >> 1
    scratch.keys[place] = scratch.size << NUMBER_SHIFT | scratch.staged[header]
    for at in range(1, words + 1):
        scratch.keys[place + at] = scratch.staged[header + at]
    scratch.keys_end = place + words + 1


def after_key(place: int) -> int:
    words: int = scratch.keys[place] >> 1 & WORDS
    return place + 1 + words


def grow_table() -> None:
    """The key at place 0 is the game before its setup, and is not in the table."""
    for slot in range(0, scratch.table_mask + 1):
        scratch.table[slot] = 0
    mask = min(4 * scratch.table_mask + 3, scratch.largest_mask)
    if mask >> 22 > 0:
        mask = 2 * scratch.table_mask + 1
    scratch.table_mask = mask
    place = after_key(0)
    while place < scratch.keys_end:
        end = after_key(place)
        hashed = 0
        for at in range(place + 1, end):
            hashed = mixed(hashed, scratch.keys[at])
        hashed = mixed(hashed, 0)
        slot = hashed & mask
        while scratch.table[slot] != 0:
            slot = slot + 1 & mask
        scratch.table[slot] = hashed - (hashed & PLACE) + place
        place = end
