"""The generator for Python, where an operation on a long number costs little more than on a short one."""

from collections.abc import Sequence
from itertools import chain, count
from struct import Struct

from rulekit.backends.generator import DRAW, LOW_64, STEP, Generator, scrambled

# Counters lie side by side in one number, each in 128 bits so that its products stay its own.
_AT_ONCE = 32
_CELLS = Struct("<" + "Q8x" * _AT_ONCE)
_ONES = sum(1 << 128 * place for place in range(_AT_ONCE))
_STEPS = sum((place + 1) * STEP << 128 * place for place in range(_AT_ONCE))
_EACH_LOW_64, _EACH_DRAW = LOW_64 * _ONES, DRAW * _ONES


class BufferedGenerator(Generator):
    """Gives the same numbers, and works out several at a time."""

    def seek_game(self, number: int) -> None:
        super().seek_game(number)
        draws = chain.from_iterable(map(_draws_after, count(self.counter, _AT_ONCE * STEP)))
        self.draw = draws.__next__  # type: ignore[method-assign]


def _draws_after(counter: int) -> Sequence[int]:
    bits = scrambled((counter & LOW_64) * _ONES + _STEPS, _EACH_LOW_64)
    return _CELLS.unpack((bits & _EACH_DRAW).to_bytes(_CELLS.size, "little"))
