"""Stands in for a race of many players, whose orders are too many for the solver to go through.

One racer acts, from a state that may follow any others. Guesses about how far the piles have changed by then
are all true as the race begins, and those that a racer can make false are dropped.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import product

from rulekit.backends.smt.branches import Branch
from rulekit.backends.smt.formulas import HUGE, Num, high
from rulekit.backends.smt.piles import PILES, WHERE, any_piles, sizes_of
from rulekit.backends.smt.summaries import LoopSummary
from rulekit.backends.smt.values import Algebra
from rulekit.model.components import Components
from rulekit.model.types import PLAYER

# A pile, and the interval of: its "size", its "growth", its size unless it was "empty" at first, or its
# growth while a seat is "waiting".
_Guess = tuple[int, str, int, int, int]


def race_summary(
    v: Algebra,
    entry: Branch,
    waiting: Collection[str],
    rehearse: Callable[[Branch], Branch | None],
    possible: Callable[[Branch, Num], bool],
    players: int,
    parts: Components,
    counters: Sequence[str],
) -> LoopSummary:
    """`waiting` are the short lists that the loop only takes from. `counters` are arrays of one number."""
    f, first, cards, waiting = v.f, sizes_of(v, entry.arrays[PILES]), len(parts.cards), sorted(waiting)
    owned = dict.fromkeys(pile.name for pile in parts.piles if pile.holder == PLAYER)
    # A counter may have gone up by no more than the number of piles of one name that have grown.
    tallies = [*product(counters, owned)]

    def counts_growth(tally: tuple[str, str], branch: Branch) -> Num:
        now, then = (v.amount(v.load(found.arrays[tally[0]], 0)) for found in (branch, entry))
        sizes = zip(parts.piles, first, sizes_of(v, branch.arrays[PILES]), strict=True)
        return f.at_most(
            f.sub(now, then), f.total(f.less(a, b) for pile, a, b in sizes if pile.name == tally[1])
        )

    growths = ((0, HUGE), (-HUGE, 0), (-1, HUGE), (-HUGE, 1))
    guesses: list[_Guess] = []
    for pile, size in enumerate(first):
        guesses += [(pile, "size", 0, high(size), 0), (pile, "empty", 1, HUGE, 0)]
        guesses += [(pile, "growth", *interval, 0) for interval in growths]
        guesses += [(pile, "waiting", 0, 0, seat) for seat in range(players)]

    def holds(guess: _Guess, branch: Branch) -> Num:
        pile, what, least, most, seat = guess
        size = sizes_of(v, branch.arrays[PILES])[pile]
        inside = f.between(least, size if what in ("size", "empty") else f.sub(size, first[pile]), most)
        if what == "waiting":
            return f.implies(f.both(*(v.items(branch.locals[name]).has(seat) for name in waiting)), inside)
        return f.implies(f.less(0, first[pile]), inside) if what == "empty" else inside

    def any_size(pile: int) -> Num:
        if all((pile, "growth", *interval, 0) in guesses for interval in growths):
            return first[pile]
        return f.unknown(
            0, high(first[pile]) if (pile, "size", 0, high(first[pile]), 0) in guesses else cards
        )

    def prepare(start: Branch) -> None:
        for name in waiting:
            entries = v.items(entry.locals[name]).entries or ()
            start.locals[name] = v.listed((f.both(test, f.flag()), item) for test, item in entries)
        sizes = [*map(any_size, range(len(first)))]
        start.arrays |= any_piles(v, sizes, cards, f.both(*start.tests, is_real := f.flag()))
        tests = [*(holds(guess, start) for guess in guesses), *(counts_growth(t, start) for t in tallies)]
        start.tests = (*start.tests, is_real, f.both(*tests))

    while True:
        summary = LoopSummary(v, entry, rehearse, players, (), cards, prepare, {*waiting, PILES, WHERE})
        end = rehearse(summary.any_start())
        kept = [guess for guess in guesses if not (end and possible(end, f.no(holds(guess, end))))]
        true = [tally for tally in tallies if not (end and possible(end, f.no(counts_growth(tally, end))))]
        if (kept, true) == (guesses, tallies):
            return summary
        guesses[:], tallies[:] = kept, true
