"""A second lowering, for long runs that only count games or look for a broken law. It plays the same games.

Such a run needs no words for a fault: any fault traps, and the plain program then plays that game. So this
one may fault where the plain one would not, and may count more work. It must never do the reverse. What is
skipped must be known not to fault, and is paid for all the same.

Each writer builds on the one before it, and leaves to the plain lowering whatever it does not know.

    traits.py    what an expression reads, and its rewriting    domains.py  the values that it can have
    tables.py    works out what no game changes                 bits.py     sets as bits
    lookups.py   writes such tables, and prices                 filters.py  a test on a whole set at once
    sets.py      lists that can be sets                         loops.py    comprehensions, and memory
    choices.py   choices, and `repeat`                          charges.py  pays for work in advance
    laws.py      `expect` and `old`                             context.py  what the writers share
    program.py   puts it all together
"""
