"""What a driver may use beside the prelude's part of Python. It is declared for mypy and for the reader.

A driver also has `try` with `except RaisedFault:` or `except GameOver:`, and `&`, `|`, `^`, `<<` and `>>`.
`is` says whether two lists are one.
Numbers wrap round at 64 bits, and nothing checks an index. It may call any function of its own modules or of
the runtime's, and those below, as a whole statement or as the whole right side of one.
"""

from collections.abc import Callable
from typing import Any, cast

from rulekit.backends.generator import Generator

# The program's arrays, as in the prelude.
state = cast(Any, None)
# The driver's arrays, which begin as zeros. With no index, the first cell is meant.
scratch = cast(Any, None)
# `program.NAME(...)` calls an entry of the program, or one of the driver's core `functions`.
program = cast(Any, None)
# Its attributes are among the scratch arrays, and a driver's function replaces a method of the same name.
generator = cast(Generator, None)

# The state of the game is every array but the tallies, the seating and the constants. Save it between steps.
reset_state = cast(Callable[[], None], None)
save_state = restore_state = cast(Callable[[int], None], None)

# Lists of that length. What a `new_list` holds at first is not known.
new_list = zeros = cast(Callable[[int], list[Any]], None)
list_copy = cast(Callable[[Any], list[Any]], None)
cut_list = cast(Callable[[list[Any], int], None], None)
lowest_bit = cast(Callable[[int], int], None)
trap = cast(Callable[[], None], None)

# This may stand anywhere in an expression. It moves the 64 bits to the right, with no regard to sign.
shifted = cast(Callable[[int, int], int], None)
# So may this. In it, `+`, `-` and `*` take cells as floats of 64 bits. The cell 0 is the float 0, and floats
# that are not negative compare as their cells do.
real = cast(Callable[[Any], Any], None)
