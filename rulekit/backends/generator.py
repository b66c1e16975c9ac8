"""The random numbers of every seeded game: SplitMix64 (Steele, Lea and Flood, 2014), and what is made of it.

The Python back end runs this file, and the WebAssembly one reads it as a driver, with `self` as its scratch.
Numbers wrap round at 64 bits only there, so in Python they are cut to that by hand.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from math import ceil
from operator import rshift

# As many random bits as can be multiplied by the length of any list, within 64.
DRAW_BITS = 39
DRAWS, DRAW, LOW_64 = 1 << DRAW_BITS, (1 << DRAW_BITS) - 1, 2**64 - 1
STEP, FIRST_FACTOR, SECOND_FACTOR = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_SPEED_UNIT = 1e-6
# As a driver knows it: with no regard to sign.
shifted: Callable[[int, int], int] = rshift


def scrambled(bits: int, mask: int) -> int:
    """Only the bits under the mask count, going in and coming out."""
    bits &= mask
    bits = ((bits ^ shifted(bits, 30)) & mask) * FIRST_FACTOR & mask
    bits = ((bits ^ shifted(bits, 27)) & mask) * SECOND_FACTOR & mask
    return bits ^ shifted(bits, 31)


def _key(seed: int | str) -> int:
    """64 bits, with a sign. A number that fits is its own key."""
    if isinstance(seed, int) and -(2**63) <= seed < 2**63:
        return seed
    text = seed if isinstance(seed, str) else hex(seed)
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Generator:
    """It stands at the start of the seed's game 0. `errors` and `speeds` have a number for each seat."""

    def __init__(self, seed: int | str, errors: Sequence[float] = (), speeds: Sequence[float] = ()) -> None:
        self.seed_key = _key(seed)
        self.error_bits = [ceil(rate * DRAWS) for rate in errors]
        self.speeds = [round(speed / _SPEED_UNIT) for speed in speeds]
        self.speeds_differ = len(set(self.speeds)) > 1
        self.seek_game(0)

    def seek_game(self, number: int) -> None:
        """Each game of each seed begins at a place of its own, far from all others."""
        first = scrambled(self.seed_key, LOW_64)
        start = scrambled(first + (number + 1) * STEP, LOW_64)
        self.counter = start

    def draw(self) -> int:
        self.counter += STEP
        bits = scrambled(self.counter, LOW_64)
        return bits & DRAW

    def evened(self, bits: int, ways: int) -> int:
        """Draws again in place of the few draws that would favour some of the ways (Lemire, 2019).

        There is no need to ask unless `bits * ways & DRAW < ways`, which is seldom.
        """
        while bits * ways & DRAW < DRAWS % ways:
            bits = self.draw()
        return bits

    def below(self, number: int) -> int:
        bits = self.draw()
        if bits * number & DRAW < number:
            bits = self.evened(bits, number)
        return bits * number >> DRAW_BITS

    def misjudges(self, seat: int) -> bool:
        bits = self.draw()
        return bits < self.error_bits[seat]

    def shuffle(self, items: list[int]) -> None:
        """Fisher and Yates's. It does not call `below`, which a search replaces to steer rolls and bots."""
        for place in range(1, len(items)):
            ways = place + 1
            bits = self.draw()
            if bits * ways & DRAW < ways:
                bits = self.evened(bits, ways)
            other = bits * ways >> DRAW_BITS
            item = items[other]
            items[other] = items[place]
            items[place] = item

    def fastest_first(self, racers: list[int]) -> list[int]:
        """Reorders the list, and gives it back."""
        for place in range(0, len(racers) - 1):
            if self.speeds_differ:
                other = self.fastest_from(place, racers)
            else:
                other = self.below(len(racers) - place)
                other += place
            seat = racers[other]
            racers[other] = racers[place]
            racers[place] = seat
        return racers

    def fastest_from(self, place: int, racers: list[int]) -> int:
        """Each racer from that place on has a chance in proportion to its speed."""
        total = 0
        for at in range(place, len(racers)):
            total += self.speeds[racers[at]]
        high = self.draw()
        low = self.draw()
        lot = (high << 63 - DRAW_BITS ^ low) % total
        while lot >= self.speeds[racers[place]]:
            lot -= self.speeds[racers[place]]
            place += 1
        return place
