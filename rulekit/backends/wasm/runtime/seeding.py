"""Seeds the generator as `random.Random` does with a text: by its bytes and their SHA-512 (FIPS 180-4)."""

from rulekit.backends.wasm.runtime.primitives import (
    list_copy,
    rotated,
    scratch,
    seed_four,
    shifted,
    take_seeded,
    zeros,
)


def _root_bits(degree: int, count: int) -> tuple[int, ...]:
    """The first 64 bits after the point, of that root of each of the first primes."""
    primes = [n for n in range(2, 410) if all(n % factor for factor in range(2, min(n, 21)))]
    found = []
    for prime in primes[:count]:
        power, root = prime << 64 * degree, 5 << 66
        while (better := ((degree - 1) * root + power // root ** (degree - 1)) // degree) < root:
            root = better
        found.append((root + 2**63) % 2**64 - 2**63)
    return tuple(found)


FIRST_HASH, ROUND_CONSTANTS = _root_bits(2, 8), _root_bits(3, 80)
# With 19 digits after it, a prefix must fit into one block of the hash.
MOST_PREFIX_BYTES = 92
LOW_HALF = 2**32 - 1


def seed_generator(number: int) -> None:
    """As `Random(f"{prefix}{number}")`, for the prefix that the host has set and a number from 0.

    Each word of a seeding waits for the one before, so four numbers in a row take little longer than one.
    """
    if not 0 <= number - scratch.first_seeded < scratch.seeded_count:
        size = text_size(number)
        keys = zeros(2 * (16 + (size + 3) // 4))
        scratch.first_seeded = number
        scratch.seeded_count = 0
        for lane in range(0, 4):
            next_size = text_size(number + lane)
            if next_size == size:
                write_key(keys, lane, number + lane, size)
                scratch.seeded_count += 1
        seed_four(keys)
    take_seeded(number - scratch.first_seeded)


def text_size(number: int) -> int:
    size: int = scratch.seed_prefix_length + 1
    while number > 9:
        number //= 10
        size += 1
    return size


def write_key(keys: list[int], lane: int, number: int, size: int) -> None:
    cell = lane // 2
    shift = 32 * (lane % 2)
    block = zeros(80)
    for back in range(0, size):
        at = size - 1 - back
        if at < scratch.seed_prefix_length:
            byte = scratch.seed_prefix[at]
        else:
            byte = 48 + number % 10
            number //= 10
        block[at // 8] |= byte << (56 - 8 * (at % 8))
        keys[2 * (16 + back // 4) + cell] |= byte << (8 * (back % 4) + shift)
    block[size // 8] |= 128 << (56 - 8 * (size % 8))
    block[15] = 8 * size
    digest = sha512_of_block(block)
    for at in range(0, 8):
        keys[4 * at + cell] |= (digest[7 - at] & LOW_HALF) << shift
        keys[4 * at + 2 + cell] |= shifted(digest[7 - at], 32) << shift


def sha512_of_block(words: list[int]) -> list[int]:
    """`words` are the 16 of the padded block, with room for 64 more. The letters are the standard's."""
    for t in range(16, 80):
        x = words[t - 15]
        y = words[t - 2]
        x = rotated(x, 1) ^ rotated(x, 8) ^ shifted(x, 7)
        y = rotated(y, 19) ^ rotated(y, 61) ^ shifted(y, 6)
        words[t] = words[t - 16] + x + words[t - 7] + y
    digest = list_copy(FIRST_HASH)
    a = digest[0]
    b = digest[1]
    c = digest[2]
    d = digest[3]
    e = digest[4]
    f = digest[5]
    g = digest[6]
    h = digest[7]
    for t in range(0, 80):
        x = h + (rotated(e, 14) ^ rotated(e, 18) ^ rotated(e, 41)) + (g ^ (e & (f ^ g)))
        x += ROUND_CONSTANTS[t] + words[t]
        y = (rotated(a, 28) ^ rotated(a, 34) ^ rotated(a, 39)) + ((a & b) | (c & (a | b)))
        h = g
        g = f
        f = e
        e = d + x
        d = c
        c = b
        b = a
        a = x + y
    t = 0
    for x in [a, b, c, d, e, f, g, h]:
        digest[t] += x
        t += 1  # noqa: SIM113
    return digest
