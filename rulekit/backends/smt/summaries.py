"""Stands in for a loop that is too long to unroll: one pass, from a state that may be that of any pass.

What a pass changes is made unknown, and ever more so until a pass stays within that.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from rulekit.backends.smt.branches import BUDGETS, Branch
from rulekit.backends.smt.formulas import HUGE, Formula, Num, high, low
from rulekit.backends.smt.piles import PILES, WHERE
from rulekit.backends.smt.program import KNOWN
from rulekit.backends.smt.values import (
    Algebra,
    Anything,
    Cells,
    Items,
    Symbolic,
    is_none,
    maybe,
    number,
    present,
)

# Whether a value may be `none`, whether it may be other than a number, and the interval of the number.
Shape = tuple[bool, bool, int, int]
# A cell of an array, or a local.
Place = tuple[str, int] | str
_FAR = 2**40


def any_value(v: Algebra, place: Place, shape: Shape, cards: int) -> Symbolic:
    may_be_none, is_other, least, most = shape
    if not isinstance(place, str) and place[0] == PILES:
        return v.any_list(cards, lambda: v.f.unknown(0, cards - 1))
    return maybe(v.f.flag() if may_be_none else 0, Anything(v) if is_other else v.f.unknown(least, most))


def any_cells(v: Algebra, size: int) -> Cells:
    """An array of any numbers."""
    cells = v.f.name()
    return Cells(size, lambda at: v.f.apply(cells, (at,), -HUGE, HUGE))


class LoopSummary:
    """`rehearse` runs one pass and keeps nothing of it but the branch that would go round again.

    There are at most so many `passes`, if that is known. `gathered` are lists that the loop only appends to.
    `prepare` gives the locals and arrays in `prepared` their values at the start of a pass. `floors`
    has the least that some locals are in any pass.
    """

    def __init__(
        self,
        values: Algebra,
        entry: Branch,
        rehearse: Callable[[Branch], Branch | None],
        passes: int | None,
        gathered: Collection[str],
        cards: int,
        prepare: Callable[[Branch], None] = lambda _: None,
        prepared: Collection[str] = (),
        floors: Mapping[str, int] = {},
        possible: Callable[[Branch, Num], bool] = lambda *_: True,
    ) -> None:
        self._floors, self._possible = floors, possible
        # Arrays with a cell for each card. Nothing is kept of one that a pass changes.
        self._lost: list[str] = []
        self._v, self._entry, self._rehearse, self._cards = values, entry, rehearse, cards
        self._gathered, self._prepare, self._prepared = sorted(gathered), prepare, prepared
        self.passes = passes
        # Tests of the start of a pass, which have been shown to hold of each.
        self.invariants: Sequence[Callable[[Branch], Num]] = ()
        # What the loop has appended so far to each list, in the start that `any_start` gave last.
        self.appended: dict[str, Items] = {}
        falls_from = self._settle()
        if passes is None and falls_from is not None:
            self.passes = falls_from
            self._settle()

    def _settle(self) -> int | None:
        """Gives a bound on the passes, if a pile or a number goes down in each of them and cannot go far."""
        self._shapes: dict[Place, Shape] = {}
        # By how much one pass can move a number down and up.
        self._drifts: dict[Place, tuple[int, int]] = {}
        while True:
            start = self.bare_start(1)
            end = self._rehearse(start.given(1))
            changed = (n for n in (WHERE, KNOWN) if end and start.arrays.get(n) is not end.arrays.get(n))
            self._lost += (lost := [n for n in changed if n not in (*self._lost, *self._prepared)])
            changes = list(self._changes(start, end)) if end else []
            if not sum(self._widen(*change) for change in changes) and not lost:
                break
        self._added = {
            name: high(self._v.items(end.locals[name]).length) if end else 0 for name in self._gathered
        }
        sizes = [(a.length, b.length) for _, a, b in changes if isinstance(a, Items) and isinstance(b, Items)]
        sizes += [(a, b) for _, a, b in changes if isinstance(a, Formula) and isinstance(b, Formula)]
        spans = [high(a) - low(a) + 1 for a, b in sizes if high(self._v.f.sub(b, a)) < 0]
        for name, floor in self._floors.items() if end and self.passes is None else ():
            before, after = (number(branch.locals.get(name)) for branch in (start, end or start))
            if not self._possible(end or start, self._v.f.at_most(before, after)):
                spans.append(max(0, high(number(self._at_entry(name))) - floor) + 1)
        return min((span for span in spans if span < _FAR), default=None)

    def _widen(self, place: Place, before: Symbolic, after: Symbolic) -> bool:
        """Says whether the start of a pass must allow more than it did."""
        are_numbers = isinstance(before, int | Formula) and isinstance(after, int | Formula)
        if self.passes is not None and are_numbers and place not in self._shapes:
            a, b = number(before), number(after)
            moved = self._v.f.sub(b, a)
            # Work is only ever taken off, by amounts that do not depend on how much is left.
            is_budget = not isinstance(place, str) and place[0] in BUDGETS
            down, up = (low(b) - low(a), 0) if is_budget else (low(moved), high(moved))
            known = self._drifts.get(place)
            if known and known[0] <= down and up <= known[1]:
                return False
            if (is_budget or not known) and max(-down, up) < _FAR and not (low(b) >= 0 and high(b) <= 1):
                self._drifts[place] = min(0, down), max(0, up)
                return True
        old = self._shapes.get(place)
        self._shapes[place] = _widened(old or _shape(before), _shape(after))
        return self._shapes[place] != old

    def _at_entry(self, place: Place) -> Symbolic:
        if isinstance(place, str):
            return self._entry.locals.get(place)
        return self._v.load(self._entry.arrays[place[0]], place[1])

    def bare_start(self, test: Num) -> Branch:
        """The gathered lists are empty, so that after a pass they have what it appended."""
        v, start, passes = self._v, self._entry.given(test), self.passes or 0
        values: dict[Place, Symbolic] = dict.fromkeys(self._gathered, v.empty)
        for place, (down, up) in self._drifts.items():
            first = number(self._at_entry(place))
            values[place] = v.f.unknown(low(first) + passes * down, high(first) + passes * up)
        values |= {place: any_value(v, place, shape, self._cards) for place, shape in self._shapes.items()}
        for place, value in values.items():
            if isinstance(place, str):
                start.locals[place] = value
            else:
                start.arrays[place[0]] = v.stored(start.arrays[place[0]], place[1], value)
        for name in self._lost:
            start.arrays[name] = any_cells(v, start.arrays[name].size)
        self._prepare(start)
        return start.given(v.f.both(*(holds(start) for holds in self.invariants)))

    @property
    def changed(self) -> list[Place]:
        return [*{**self._drifts, **self._shapes}]

    def any_start(self) -> Branch:
        start = self.bare_start(1)
        for name, added in self._added.items():
            self.appended[name] = self._so_far(name, added)
            start.locals[name] = self._v.joined(self._v.items(self._at_entry(name)), self.appended[name])
        return start

    def _so_far(self, name: str, added: int) -> Items:
        """Each item is one that some pass appends."""
        v, f = self._v, self._v.f
        length = f.unknown(0, HUGE if self.passes is None else added * self.passes)

        def at(index: Num) -> Symbolic:
            is_read = f.both(f.at_most(0, index), f.less(index, length))
            end = self._rehearse(self.bare_start(is_read)) if is_read != 0 else None
            if not end:
                return None
            items = v.items(end.locals[name])
            place = f.unknown(0, high(items.length) - 1)
            appended = f.both(*end.tests, f.less(place, items.length))
            f.note(length, f.implies(f.both(*self._entry.tests, is_read), appended))
            return items.at(place)

        holder = f.name()
        return Items(length, at, lambda x: f.truth(f.apply(holder, (x,), 0, 1)))

    def _changes(self, start: Branch, end: Branch) -> Iterator[tuple[Place, Symbolic, Symbolic]]:
        for name, value in end.locals.items():
            if name not in (*self._gathered, *self._prepared) and value != start.locals.get(name):
                yield name, start.locals.get(name), value
        for name, cells in start.arrays.items():
            is_followed = cells is not end.arrays[name] and name not in (*self._prepared, WHERE, KNOWN)
            for at in range(cells.size if is_followed else 0):
                before, after = self._v.load(cells, at), self._v.load(end.arrays[name], at)
                if before != after:
                    yield (name, at), before, after


def _shape(value: Symbolic) -> Shape:
    inner, may_be_none = present(value), is_none(value) != 0
    if isinstance(inner, int | Formula):
        return may_be_none, False, max(-HUGE, low(inner)), min(HUGE, high(inner))
    return may_be_none, inner is not None, HUGE, -HUGE


def _widened(old: Shape, new: Shape) -> Shape:
    """A bound that has moved is given up, so that this cannot go on for long."""
    may_be_none, is_other = old[0] or new[0], old[1] or new[1]
    if old[2] > old[3]:
        return may_be_none, is_other or new[2] > new[3], new[2], new[3]
    least = old[2] if new[2] >= old[2] else 0 if new[2] >= 0 else -HUGE
    most = old[3] if new[3] <= old[3] else 1 if new[3] <= 1 else HUGE
    return may_be_none, is_other, least, most
