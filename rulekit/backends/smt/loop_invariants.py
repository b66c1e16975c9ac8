"""Finds what holds whenever a pass of a loop begins: guesses that hold on entry, and that each pass keeps."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress, product

from rulekit.backends.smt.branches import BUDGETS, Branch
from rulekit.backends.smt.formulas import Formula, Num, high, low
from rulekit.backends.smt.summaries import LoopSummary, Place
from rulekit.backends.smt.values import Algebra, Items, Symbolic, is_none, number, present
from rulekit.base import limits

Test = Callable[[Branch], Num]
_MOST_PLACES = 60


def loop_invariants(
    v: Algebra,
    entry: Branch,
    summary: LoopSummary,
    rehearse: Callable[[Branch], Branch | None],
    impossible: Callable[[Sequence[Num], Sequence[Num]], list[bool]],
    hints: Sequence[Test],
) -> list[Test]:
    """`impossible` is given some tests and what may be assumed, and says of each whether it cannot hold."""
    f, changed = v.f, [p for p in summary.changed if isinstance(p, str) or p[0] not in BUDGETS]
    if len(changed) > _MOST_PLACES or all(isinstance(place, str) for place in changed):
        return []
    start = summary.bare_start(1)
    if not (end := rehearse(start.given(1))):
        return []
    places = [p for p in changed if all(_size(v, branch, p) is not None for branch in (entry, start, end))]

    def still_holds(hint: Test, branch: Branch) -> Num:
        return f.implies(hint(entry), hint(branch))

    guesses = [*_guesses(v, entry, places)]
    guesses += (partial(still_holds, hint) for hint in hints if hint(start) != hint(entry))
    guesses = [guess for guess in guesses if guess(start) != 1]
    guesses = [*compress(guesses, impossible([f.no(guess(entry)) for guess in guesses], entry.tests))]
    while True:
        given = [*end.tests, *(guess(start) for guess in guesses)]
        kept = [*compress(guesses, impossible([f.no(guess(end)) for guess in guesses], given))]
        if len(kept) == len(guesses):
            return kept
        guesses = kept


def _size(v: Algebra, branch: Branch, place: Place) -> Num | None:
    """A number, or the length of a list in an array. None for anything else."""
    value = present(_value(v, branch, place))
    if isinstance(value, Items) and not isinstance(place, str):
        return value.length
    return v.amount(_value(v, branch, place)) if isinstance(value, int | Formula) else None


def _value(v: Algebra, branch: Branch, place: Place) -> Symbolic:
    return branch.locals.get(place) if isinstance(place, str) else v.load(branch.arrays[place[0]], place[1])


def _guesses(v: Algebra, entry: Branch, places: Sequence[Place]) -> Iterator[Test]:
    f = v.f

    def growth(branch: Branch, of: Sequence[Place]) -> Num:
        return f.total(f.sub(number(_size(v, branch, p)), number(_size(v, entry, p))) for p in of)

    def is_there(place: Place, branch: Branch) -> Num:
        return f.no(is_none(_value(v, branch, place)))

    def moves_one_way(place: Place, sign: int, branch: Branch) -> Num:
        return f.at_most(0, f.times(growth(branch, [place]), sign))

    def move_together(ones: Sequence[Place], others: Sequence[Place], sign: int, branch: Branch) -> Num:
        return f.equal(growth(branch, ones), f.times(growth(branch, others), sign))

    def stays_in_turn_of(seat: int, place: Place, branch: Branch) -> Num:
        return f.implies(f.equal(current, seat), f.equal(growth(branch, [place]), 0))

    current = number(v.load(entry.arrays["current"], 0))
    seats = range(max(0, low(current)), min(high(current), limits.PLAYERS) + 1)
    arrays: dict[str, list[Place]] = {}
    for place in places:
        yield partial(is_there, place)
        yield from (partial(moves_one_way, place, sign) for sign in (1, -1))
        if not isinstance(place, str):
            arrays.setdefault(place[0], []).append(place)
    for cells in arrays.values():
        yield partial(move_together, cells, (), 1)
        if len(cells) <= len(seats) + 1:
            yield from (partial(stays_in_turn_of, *pair) for pair in product(seats, cells))
        for name, sign in product((place for place in places if isinstance(place, str)), (1, -1)):
            yield partial(move_together, cells, [name], sign)
