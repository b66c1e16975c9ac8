"""What a driver may use beside the prelude's part of Python. It is declared for mypy and for the reader.

A driver also has `try` with `except RaisedFault:` or `except GameOver:`, and `&`, `|`, `^`, `<<` and `>>`.
Numbers wrap round at 64 bits, and nothing checks an index. It may call any function of its own modules or of
the runtime's, and those below, as a whole statement or as the whole right side of one.
"""

from collections.abc import Callable
from typing import Any, cast

# The program's arrays, as in the prelude.
state = cast(Any, None)
# The driver's arrays, which begin as zeros. With no index, the first cell is meant.
scratch = cast(Any, None)
# `program.NAME(...)` calls an entry of the program, or one of the driver's core `functions`.
program = cast(Any, None)

# The state of the game is every array but the tallies, the seating and the constants. Save it between steps.
reset_state = cast(Callable[[], None], None)
save_state = restore_state = cast(Callable[[int], None], None)
# 64 bits, of the arrays whose lifetime is POSITION.
hash_position = cast(Callable[[], int], None)

# The generator is Python's. These are `random() * 2**53` and `floor(random() * n)`.
random_bits = cast(Callable[[], int], None)
below = cast(Callable[[int], int], None)
# That many `random_bits`.
random_list = cast(Callable[[int], list[int]], None)
save_generator = restore_generator = cast(Callable[[int], None], None)
# Seeds four spare generators, by four keys whose words of 32 bits take turns, two to a cell and the lowest
# first. `take_seeded` makes one of them the generator. See also `seed_generator` in seeding.py.
seed_four = cast(Callable[[list[int]], None], None)
take_seeded = cast(Callable[[int], None], None)
# Takes the bits of a float, and gives those of `-log(1 - random()) / speed`, which sort as the floats do.
reaction_time = cast(Callable[[int], int], None)

# Lists of that length. What a `new_list` holds at first is not known.
new_list = zeros = cast(Callable[[int], list[Any]], None)
list_copy = cast(Callable[[Any], list[Any]], None)
# Sorts from 1 to 256 items in place by their `random_bits`. If two keys are too close, it does nothing and
# gives no.
sort_by_rank = cast(Callable[[list[int], list[int]], bool], None)
lowest_bit = cast(Callable[[int], int], None)

# These two may stand anywhere in an expression. They move the 64 bits to the right, with no regard to sign.
rotated = shifted = cast(Callable[[int, int], int], None)
